"""Pictures from along the run. A click goes back to one."""

from imgui_bundle import imgui

from workbench.recordings.history import unpack
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.panels.console.timeline import clock
from workbench.ui.screen import pixel_density
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

MOST_MOMENTS = 24
# In em. A picture that is wider than this at true size is halved.
WIDEST = 12


def spread(first: int, end: int, count: int) -> list[int]:
    """Choose this many frames of a range. The gap only ever doubles, so most of them stay put."""
    gap = 1
    while len(even := range(end // gap * gap - 1, first - 1, -gap)) > count:
        gap *= 2
    # The places that are left go to the latest frames half way between those.
    halves = [frame - gap // 2 for frame in even if frame - gap // 2 >= first]
    return sorted({*even, *halves[: count - len(even)]})


class Moments:
    def __init__(self, session: Session) -> None:
        self._session = session
        # By frame: the checksum of its picture, and the canvas that shows it.
        self._shown: dict[int, tuple[int, PixelCanvas]] = {}

    def draw(self, height: float) -> None:
        session, history = self._session, self._session.history
        if not session.frame:
            return
        down, across = (side / pixel_density() for side in session.frame.pixels.shape)
        shrink = 1 + (across > em(WIDEST))
        size, gap = (across // shrink, down // shrink), imgui.get_style().item_spacing
        columns = int((imgui.get_content_region_avail().x + gap.x) // (size[0] + gap.x))
        rows = int((height - imgui.get_frame_height_with_spacing()) // (size[1] + gap.y))
        if min(columns, rows) < 1:
            return
        imgui.separator_text("Earlier in this run")
        frames = spread(history.first_still, len(history), min(columns * rows, MOST_MOMENTS))
        self._shown = {frame: self._shown[frame] for frame in frames if frame in self._shown}
        for number, frame in enumerate(frames):
            if number % columns:
                imgui.same_line()
            with self._canvas(frame).view(f"moment {number}", size, still=True) as view:
                if frame == session.cursor and not session.playing:
                    corners = imgui.get_item_rect_min(), imgui.get_item_rect_max()
                    view.draw_list.add_rect(*corners, theme.ACCENT, thickness=em(0.2))
                if view.pressed:
                    session.seek(frame)
            controls.tooltip(f"Go back to {clock(history.time_of(frame))}")

    def _canvas(self, frame: int) -> PixelCanvas:
        history = self._session.history
        look, canvas = self._shown.get(frame) or (-1, PixelCanvas())
        if look != history.looks[frame]:
            canvas.show(unpack(history.still(frame)))
            self._shown[frame] = history.looks[frame], canvas
        return canvas
