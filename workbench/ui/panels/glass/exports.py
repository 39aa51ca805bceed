"""The Export column: stills, loops and baked sprites."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.glass import bake, export
from workbench.glass.party.protocol import CONTEST_SIZE
from workbench.glass.scene import Look
from workbench.glass.settings import Glass, require_within, whole_turns
from workbench.glass.shot import EFFECT_EXPORTS, EXPORTS, Shot
from workbench.glass.video import ENCODERS, require_video
from workbench.jobs import Latest
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.progress import Report
from workbench.ui import theme
from workbench.ui.commands import Command
from workbench.ui.panel import Panel
from workbench.ui.panels.glass.bench import Bench
from workbench.ui.panels.glass.effect_loop import EffectLoop
from workbench.ui.panels.glass.form import Form
from workbench.ui.state import chosen_outputs
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas
from workbench.ui.widgets.controls import LOGARITHMIC
from workbench.ui.widgets.send_to import send_to_button

if TYPE_CHECKING:
    from workbench.glass.party.take import Take

SIDE_RANGE = 1, 8192
PREVIEWS_PER_SECOND = 8


@dataclass(frozen=True)
class PictureSize:
    width: int
    height: int

    def __post_init__(self) -> None:
        require_within("width", self.width, *SIDE_RANGE)
        require_within("height", self.height, *SIDE_RANGE)


@dataclass(frozen=True)
class Subject:
    """What the panel shows, taken at the moment when an export is asked for."""

    glass: Glass
    view: Look
    time: float
    # The bench, if its effect is on show.
    bench: Bench | None


class ExportColumn:
    def __init__(self, panel: Panel, subject: Callable[[], Subject]) -> None:
        self.loop, self.bake = Form(export.Loop()), Form(bake.SpriteLoop())
        self.picture = Form(PictureSize(640, 360))
        self.effect_loop = EffectLoop(panel.workspace, self.loop)
        self.preview = PixelCanvas()
        self._panel, self._subject = panel, subject
        self._baked: Latest[IndexedImage] = Latest()

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.value.width, self.picture.value.height

    def draw(self) -> None:
        subject = self._subject()
        imgui.separator_text("Picture")
        for name in "width", "height":
            tip = f"The picture's {name}"
            self.picture.number(name.capitalize(), name, SIDE_RANGE, "%d px", tip, LOGARITHMIC)
        if subject.bench:
            controls.field("Canvas")
            subject.bench.stage.draw_canvas_choice()
        self._button(icons.ICON_FA_IMAGE, "PNG", "png", "Save this frame as a picture")
        imgui.same_line()
        self._button(icons.ICON_FA_VECTOR_SQUARE, "SVG", "svg", "Save this frame as vectors")

        imgui.separator_text("Loop")
        if take := self._take(subject):
            self.effect_loop.draw(take, subject.time, self._draw_length)
        elif not subject.bench:
            self._draw_length()
            y, z, x = (whole_turns(rate, self.loop.value.seconds) for rate in subject.glass.spins)
            controls.message(f"Whole turns: Y {y}, Z {z}, X {x}.")
        rate = "%d frames a second"
        self.loop.number("GIF", "fps", export.FPS_RANGE, rate, "The GIF's rate")
        self.loop.number("Video", "video_fps", export.VIDEO_FPS_RANGE, rate, "A video's rate")
        self._button(icons.ICON_FA_FILM, "GIF", "gif", "Save a loop that starts at this frame")
        for label in "MP4", "WebM":
            controls.flow(f"M {label}…")
            self._button(icons.ICON_FA_VIDEO, label, label.lower(), "Save the loop as a video")
        if not subject.bench:
            imgui.separator_text("16-colour sprites")
            self._draw_baking(subject)
        for form in self.picture, self.loop, self.bake:
            form.settle()

    def commands(self, of_effect: bool) -> list[Command]:
        kinds = EFFECT_EXPORTS if of_effect else EXPORTS
        return [Command(f"Export {kind.upper()}…", partial(self.ask, kind)) for kind in kinds]

    def ask(self, kind: str) -> None:
        """Ask where to save, then export in the background."""
        subject = self._subject()
        take, workspace = self._take(subject), self._panel.workspace
        if subject.bench and not take:
            raise WorkbenchError("there is nothing to export until the effect is running")
        if kind == "p8":
            self.bake.value.require_fits_sheet()
        if kind in ENCODERS:
            require_video(self.size)
        settings = self.size, self.loop.value, self.bake.value
        shot = Shot(subject.glass, subject.view, subject.time, *settings, take)
        is_loop = kind in ("gif", *ENCODERS)
        plan = self.effect_loop.planned(take, subject.time) if take and is_loop else None

        def render(path: Path, report: Report) -> dict[Path, bytes]:
            return {path: EXPORTS[kind](replace(shot, loop=plan(report)) if plan else shot, report)}

        def start(path: Path) -> None:
            outputs = chosen_outputs(path, [take.effect.path] if take else [], is_cart=kind == "p8")
            workspace.start(
                f"Exporting {kind.upper()}", partial(render, path), partial(workspace.save, outputs)
            )

        name = take.effect.path.stem if take else "glass"
        workspace.ask_save(f"Export {kind.upper()}", start, f"{name}.{kind}", [f".{kind}"])

    def _take(self, subject: Subject) -> "Take | None":
        """Return the version that is playing, if any. The user has not agreed to run any other."""
        if not (subject.bench and (effect := subject.bench.player.playing)):
            return None
        # Imported late, since loading numba would slow the window's start.
        from workbench.glass.party.take import Take

        stage = subject.bench.stage
        return Take(effect, self.size if stage.fills else CONTEST_SIZE, stage.values, stage.mouse)

    def sprite(self) -> tuple[IndexedImage, str]:
        subject = self._subject()
        return bake.bake_frame(subject.glass, subject.time, self.bake.value.cell, PICO8), "glass"

    def _button(self, icon: str, label: str, kind: str, tip: str, enabled: bool = True) -> None:
        if controls.tool(icon, f"{label}…", tip, enabled=enabled):
            self.ask(kind)

    def _draw_length(self) -> None:
        self.loop.number(
            "Length", "seconds", export.SECONDS_RANGE, "%.1f s", "One loop", LOGARITHMIC
        )

    def _draw_baking(self, subject: Subject) -> None:
        self.bake.number("Cell", "cell", bake.CELL_RANGE, "%d px", "The side of one frame")
        self.bake.number("Frames", "frames", bake.FRAMES_RANGE, "%d", "In one loop", LOGARITHMIC)
        fits = True
        try:
            self.bake.value.require_fits_sheet()
        except WorkbenchError as error:
            fits = False
            controls.message(str(error), theme.WARNING)
        self._button(icons.ICON_FA_TABLE_CELLS, "RIF", "rif", "Save the frames in Riko4's colours")
        imgui.same_line()
        self._button(
            icons.ICON_FA_GAMEPAD, "PICO-8 cart", "p8", "Save a cart that plays them", fits
        )
        imgui.same_line()
        send_to_button(self._panel.workspace, self._panel.key, self.sprite)
        wanted = subject.glass, self.bake.value.cell, round(subject.time * PREVIEWS_PER_SECOND)
        if self._baked.collect() and self._baked.value:
            self.preview.show(self._baked.value)
        self._baked.want(
            wanted, lambda: self._panel.workspace.start("", lambda _: self.sprite()[0])
        )
        if self.preview.image is not None:
            height = min(max(imgui.get_content_region_avail().y, em(7)), em(18))
            self.preview.draw("sprite", (0, height), still=True)
