"""The Take apart column of an effect: its calls in order, the views, and one call's arguments."""

from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui
from numpy.typing import NDArray

from workbench.glass.party.dissection import OVERDRAW_COLOURS, Dissection, EffectView, in_view
from workbench.glass.party.mesh import MadeCall, Mesh
from workbench.glass.party.methods import is_colour
from workbench.jobs import Latest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.glass.draw_order import DrawOrder
from workbench.ui.screen import pixel_density
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

LESSONS = {
    EffectView.shaded: "Each call draws over the last. Click a shape to go to its call.",
    EffectView.wireframe: "Every shape is triangles. A thin ring of them smooths its edge.",
    EffectView.overdraw: "Times that a pixel is drawn:",
}
ARGUMENT_ROWS = 2
MOST_EDGES, MOST_POINTS = 2000, 3


def _spelled(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        more = f", … {len(value)} in all" if len(value) > MOST_POINTS else ""
        return f"({', '.join(_spelled('', each) for each in value[:MOST_POINTS])}{more})"
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    if isinstance(value, int):
        return f"0x{value:08X}" if is_colour(name) else str(value)
    return repr(value[:60])


class CallStudy:
    def __init__(self, workspace: Workspace) -> None:
        self.view = EffectView.shaded
        self.order = DrawOrder("call", "How many calls are drawn, from the first")
        self.dissection: Dissection | None = None
        # Calls count from 0. One that was clicked stays chosen until the next step.
        self.hovered: int | None = None
        self.clicked: int | None = None
        self._workspace, self._stepped_to = workspace, self.order.count
        self._part, self._border = Memo[Mesh](), Memo[tuple[NDArray[np.float64], int]]()
        self._under_mouse, self._call = Memo[int | None](), Memo[MadeCall]()
        self._viewed = Latest[tuple[EffectView, Mesh]]()

    @property
    def chosen(self) -> int | None:
        """The call that was clicked, or else the last that is drawn."""
        shown = self.order.shown if self.dissection else 0
        if self.clicked is not None and self.clicked < shown:
            return self.clicked
        return shown - 1 if shown else None

    def call(self, index: int | None) -> MadeCall | None:
        if self.dissection is None or index is None:
            return None
        calls = self.dissection.calls
        return self._call.get((self.dissection, index), lambda: calls[index])

    @property
    def subject(self) -> int | None:
        return self.chosen if self.hovered is None else self.hovered

    def picture(self, mesh: Mesh, shown: ImVec2) -> Mesh:
        """Return as much of the mesh as has been stepped to, in the chosen view."""
        if mesh.calls is None:
            self.dissection = self.hovered = None
            return mesh
        if not self.dissection or self.dissection.mesh is not mesh:
            self.dissection, self.order.total = Dissection(mesh), len(mesh.calls.ends)
            self.hovered = None
        if self.order.count != self._stepped_to:
            self._stepped_to, self.clicked = self.order.count, None
        key = self.dissection, self.order.shown
        part = self._part.get(key, partial(self.dissection.up_to, self.order.shown))
        view, viewed = self.view, self._viewed
        if view == EffectView.shaded:
            return part
        width, height = (max(round(each * pixel_density()), 1) for each in (shown.x, shown.y))
        viewed.collect()
        viewed.want(
            (key, view, width, height),
            lambda: self._workspace.start(
                "", lambda _: (view, in_view(part, view, (width, height)))
            ),
        )
        return viewed.value[1] if viewed.value and viewed.value[0] == view else part

    def mark(self, corner: ImVec2, shown: ImVec2) -> None:
        """Outline the subject. Call just after the item that takes the picture's clicks."""
        self.hovered = None
        if not (dissection := self.dissection):
            return
        zoom = shown.x / dissection.mesh.size[0]
        if imgui.is_item_hovered():
            at = (imgui.get_mouse_pos() - corner) / zoom
            where = at.x, at.y, self.order.shown
            self.hovered = self._under_mouse.get(
                (dissection, where), lambda: dissection.call_at(*where)
            )
            self.clicked = self.hovered if imgui.is_item_clicked(0) else self.clicked
        if (index := self.subject) is not None:
            draw_list = imgui.get_window_draw_list()
            draw_list.push_clip_rect(corner, corner + shown, True)
            edges = self._facts(dissection, index)[0] * zoom + (corner.x, corner.y) * 2
            for colour, width in (0xC0000000, em(0.3)), (theme.WARNING, em(0.14)):
                for x0, y0, x1, y1 in edges.tolist():
                    draw_list.add_line((x0, y0), (x1, y1), colour, width)
            draw_list.pop_clip_rect()

    def _facts(self, dissection: Dissection, index: int) -> tuple[NDArray[np.float64], int]:
        return self._border.get(
            (dissection, index),
            lambda: (dissection.border(index)[:MOST_EDGES], dissection.triangle_count(index)),
        )

    def draw(self, is_cpp: bool) -> None:
        names = [each.capitalize() for each in EffectView]
        self.view = EffectView(controls.segmented(names, self.view.capitalize()).lower())
        controls.message(LESSONS[self.view])
        if self.view == EffectView.overdraw:
            for times, colour in enumerate(OVERDRAW_COLOURS[1:], 1):
                imgui.same_line()
                imgui.text_colored(
                    theme.vec4(colour), f"{times}{'+' * (colour == OVERDRAW_COLOURS[-1])}"
                )
        self.order.draw()
        index, title = self.subject, "No call yet"
        if (call := self.call(index)) and self.dissection and index is not None:
            name = call.method.title().replace("_", "") if is_cpp else call.method
            title = (
                f"Call {index + 1:,}: {name}, {self._facts(self.dissection, index)[1]:,} triangles"
            )
        imgui.separator_text(title)
        imgui.begin_child("arguments", (0, ARGUMENT_ROWS * imgui.get_frame_height_with_spacing()))
        for number, (name, value) in enumerate(call.arguments if call else ()):
            self._draw_argument(name, value, number)
        imgui.end_child()

    @staticmethod
    def _draw_argument(name: str, value: Any, number: int) -> None:
        text, has_swatch = _spelled(name, value), is_colour(name) and isinstance(value, int)
        if number:
            controls.flow(controls.plain(f"{name}  {text}{' MM' * has_swatch}"))
        controls.caption(name)
        imgui.same_line(0, em(0.35))
        controls.caption(f"{text}  ", theme.TEXT)
        if has_swatch:
            imgui.same_line(0, 0)
            flags = imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.alpha_preview_half
            imgui.color_button(f"colour {number}", theme.vec4(value), flags)
