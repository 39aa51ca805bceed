"""Several pictures at once, laid out so that they are as large as they can be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from workbench.pixels.compare import size_of
from workbench.ui import theme
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas


class Pane(NamedTuple):
    title: str
    canvas: PixelCanvas
    colour: int = theme.MUTED
    overlay: Callable[[CanvasView], object] | None = None


def draw_panes(panes: Sequence[Pane]) -> tuple[int, int] | None:
    """Fill the window with titled canvases that pan and zoom as one. Return the hovered pixel."""
    gap, room = imgui.get_style().item_spacing, imgui.get_content_region_avail()
    title_height = imgui.get_frame_height_with_spacing()
    sizes = [size_of(pane.canvas.image) for pane in panes if pane.canvas.image is not None]

    def cell(columns: int) -> tuple[float, float]:
        rows = -(-len(panes) // columns)
        width, height = (room.x + gap.x) // columns - gap.x, (room.y + gap.y) // rows - gap.y
        return max(width, 1), max(height - title_height, 1)

    def zoom(columns: int) -> float:
        width, height = cell(columns)
        return sum(min(width / across, height / down) for across, down in sizes)

    columns = max(range(len(panes), 0, -1), key=zoom)
    last_views = [pane.canvas.last_view for pane in panes]
    marked = next((view.hovered for view in last_views if view and view.hovered), None)
    for index, (title, canvas, colour, overlay) in enumerate(panes):
        if index % columns:
            imgui.same_line()
        imgui.begin_group()
        controls.caption(controls.shortened(title, cell(columns)[0]), colour)
        before = canvas.zoom, canvas.centre
        with canvas.view(f"pane {index}", cell(columns), left_pans=True) as view:
            if view.zoom >= 12:
                view.grid()
            if overlay:
                overlay(view)
            if marked:
                view.outline(*marked, 1, 1, 0xFFFFFFFF)
        if before != (canvas.zoom, canvas.centre):
            for other in panes:
                other.canvas.zoom, other.canvas.centre = canvas.zoom, canvas.centre
        imgui.end_group()
    return marked
