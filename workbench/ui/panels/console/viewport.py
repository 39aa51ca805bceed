"""The machine's screen, and the banner over it that says why it is not moving."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.screen import Screen, pixel_density
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas

BLANK = IndexedImage(np.zeros((128, 128), np.uint8), PICO8)
# Work that is over sooner than this is not worth a progress bar.
NOTICEABLE_SECONDS = 0.2
USUAL_START_SECONDS = 2
MESSAGE_LENGTH = 600


class Viewport:
    """A pixel canvas, which zooms and pans while the game has no use for the mouse."""

    def __init__(self) -> None:
        self.canvas = PixelCanvas()
        self.canvas.show(BLANK)
        self.image = BLANK
        self._tube = Screen()
        self._on_tube: tuple[IndexedImage, int] | None = None

    @contextmanager
    def view(self, size: tuple[float, float], playing: bool, crt: bool) -> Iterator[CanvasView]:
        canvas, image = self.canvas, self.image
        if playing:
            canvas.fit()
        crt = crt and canvas.zoom is None and image.mask is None
        assert isinstance(canvas.image, IndexedImage)
        # Under the tube the canvas only places the picture, so any of the right size will do.
        covered = crt and canvas.last_view is not None and canvas.last_view.zoom >= 1
        if image is not canvas.image and not (
            covered and image.pixels.shape == canvas.image.pixels.shape
        ):
            canvas.show(image)
        with canvas.view("screen", size, still=playing) as view:
            if crt and (scale := int(view.zoom * pixel_density())):
                if self._on_tube != (image, scale):
                    self._on_tube = image, scale
                    self._tube.render(image, scale, fragment="crt.frag")
                self._tube.draw(view.origin)
            yield view


@contextmanager
def banner(low: ImVec2, high: ImVec2) -> Iterator[None]:
    """Lay a strip of controls over the foot of an area, which must be in a group."""
    imgui.set_next_window_pos((low.x, high.y), pivot=(0, 1))
    imgui.set_next_window_size_constraints((0, 0), (high.x - low.x, high.y - low.y))
    imgui.set_cursor_screen_pos(low)
    imgui.push_style_color(imgui.Col_.child_bg, theme.faded(theme.BACKDROP, 0.92))
    flags = imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_use_window_padding
    imgui.begin_child("banner", (high.x - low.x, 0), flags)
    imgui.pop_style_color()
    yield
    imgui.end_child()


class Status:
    """Says what the console is busy with, or what has gone wrong."""

    def __init__(self, session: Session, restart: Callable[[], None]) -> None:
        self.session = session
        self._restart = restart
        self._dismissed: object = None

    def draw(self, low: ImVec2, high: ImVec2, debug: Callable[[], None] | None) -> None:
        session, task = self.session, self.session.task
        age = task.age if task else 0
        divergence = id(session.history), session.divergence
        if session.preparing and (age > NOTICEABLE_SECONDS or not session.launch):
            with banner(low, high):
                controls.message("Preparing the console…", theme.TEXT)
                if age > USUAL_START_SECONDS:
                    controls.message("The first run compiles it. Later starts are quick.")
        elif task and task.label and age > NOTICEABLE_SECONDS:
            with banner(low, high):
                controls.message(task.label, theme.TEXT)
                imgui.progress_bar(task.fraction, (-em(4.5), 0))
                imgui.same_line()
                if imgui.button("Cancel"):
                    session.cancel()
        elif stopped := session.problem or session.failure or session.fault:
            with banner(low, high):
                controls.message(str(stopped)[:MESSAGE_LENGTH], theme.ERROR)
                self._draw_remedies(debug)
        elif session.divergence is not None and divergence != self._dismissed:
            with banner(low, high):
                text = f"The replay differs from the first run at frame {session.divergence:,}."
                controls.message(text, theme.WARNING)
                if imgui.button("Dismiss"):
                    self._dismissed = divergence

    def _draw_remedies(self, debug: Callable[[], None] | None) -> None:
        session = self.session
        if session.problem and session.name and not session.failure:
            controls.message("The old version is still loaded. Save again to reload.")
            return
        if controls.primary(f"{icons.ICON_FA_ROTATE_LEFT} Restart###Restart"):
            self._restart()
        if debug and not session.failure:
            imgui.same_line()
            if controls.tool(icons.ICON_FA_BUG, "Debug", "See the line and what led to it"):
                debug()
