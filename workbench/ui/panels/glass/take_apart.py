"""The glass's Take apart column: painter's order, the views, and the numbers behind one quad."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from workbench.glass.model import tone
from workbench.glass.scene import Look, Scene, packed
from workbench.glass.settings import Glass
from workbench.glass.shapes import CLOSED, unpack
from workbench.ui import theme
from workbench.ui.panels.glass.draw_order import DrawOrder
from workbench.ui.theme import em
from workbench.ui.widgets import controls

LESSONS = {
    Look.shaded: "There is no depth buffer. Quads are drawn far to near, each over the last.",
    Look.wireframe: "Each edge of the cross-section, swept round the axis, is a ring of quads.",
    Look.normals: "Red faces right, green up, blue the camera. Normals that face away are flipped.",
    Look.depth: "Near is light and far is dark. Quads are sorted by their corners' sum of 1/depth.",
    Look.lighting: "N·L is the cosine of the angle between a quad's normal and the light.",
}
PLOTTED_LIGHT = np.linspace(-1, 1, 81)
CHANNEL_COLOURS = theme.ERROR, theme.GOOD, theme.ACCENT


class TakeApart:
    def __init__(self) -> None:
        self.view = Look.shaded
        self.order = DrawOrder("quad", "How many quads are drawn, from the farthest")
        self.hovered: int | None = None

    def mark(self, scene: Scene, hovering: bool) -> None:
        """Outline the quad under the mouse, or else the newest, and show its normal."""
        self.order.total = len(scene.quads)
        mouse = imgui.get_mouse_pos()
        self.hovered = scene.quads.at(mouse.x, mouse.y, self.order.shown) if hovering else None
        if (index := self._subject()) is not None:
            corners, draw_list = scene.quads.corners[index], imgui.get_window_draw_list()
            draw_list.add_polyline(corners.tolist(), theme.WARNING, em(0.16), CLOSED)
            middle = corners.mean(axis=0)
            tip = middle + scene.quads.normals[index, :2] * scene.size[1] / 12
            draw_list.add_line(middle.tolist(), tip.tolist(), theme.WARNING, em(0.12))
            draw_list.add_circle_filled(tip.tolist(), em(0.22), theme.WARNING)

    def draw_view_choice(self) -> None:
        views = list(Look)
        names = [view.capitalize() for view in views]
        self.view = views[imgui.combo(controls.field("View"), views.index(self.view), names)[1]]

    def draw(self, glass: Glass, scene: Scene) -> None:
        picked = controls.segmented([view.capitalize() for view in Look], self.view.capitalize())
        self.view = Look(picked.lower())
        controls.message(LESSONS[self.view])
        imgui.separator_text("Painter's order")
        self.order.draw()
        index = self._subject()
        imgui.separator_text("No quad yet" if index is None else f"Quad {index + 1}")
        if index is not None:
            self._draw_numbers(glass, scene, index)
        imgui.separator_text("Tone curve")
        draw_tone_curve(glass, None if index is None else float(scene.quads.light[index]))
        controls.message("Hover a quad to see where it sits on the curve.")

    def _subject(self) -> int | None:
        if self.hovered is not None:
            return self.hovered
        return self.order.shown - 1 if self.order.shown else None

    def _draw_numbers(self, glass: Glass, scene: Scene, index: int) -> None:
        quads = scene.quads
        colour = int(packed(tone(glass, quads.light[index : index + 1]), glass.alpha)[0])
        for label, text in {
            "Distance": f"{quads.depth[index]:.2f}",
            "Normal": "{:+.2f}, {:+.2f}, {:+.2f}".format(*quads.normals[index]),
            "N·L": f"{quads.light[index]:+.3f}",
            "Colour": "{}, {}, {}, alpha {}".format(*unpack(colour)),
        }.items():
            controls.field(label)
            controls.caption(text, theme.TEXT)
        imgui.same_line()
        imgui.color_button(
            "colour", theme.vec4(theme.faded(colour, 1)), imgui.ColorEditFlags_.no_tooltip
        )


def draw_tone_curve(glass: Glass, light: float | None) -> None:
    """Plot red, green and blue against N·L, over a strip of the colours that they make."""
    corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
    size = ImVec2(room.x, min(max(room.y - em(2), em(8)), em(15)))
    imgui.dummy(size)
    draw_list = imgui.get_window_draw_list()
    draw_list.add_rect_filled(corner, corner + size, theme.BACKDROP, em(0.2))

    def place(x: float, y: float) -> ImVec2:
        width, height = size.x - em(3.4), size.y - em(3.4)
        return corner + ImVec2(em(2.4) + (x + 1) / 2 * width, em(0.9) + (1 - y) * height)

    for x, name in (-1, "-1"), (0, "N·L = 0"), (1, "1"):
        draw_list.add_line(place(x, 0), place(x, 1), theme.RAISED)
        offset = ImVec2(-imgui.calc_text_size(name).x / 2, em(1.2))
        draw_list.add_text(place(x, 0) + offset, theme.MUTED, name)
    for y, name in (0, "0"), (0.5, "128"), (1, "255"):
        draw_list.add_line(place(-1, y), place(1, y), theme.RAISED)
        offset = ImVec2(-imgui.calc_text_size(name).x - em(0.4), -em(0.5))
        draw_list.add_text(place(-1, y) + offset, theme.MUTED, name)
    curves = tone(glass, PLOTTED_LIGHT)
    for channel, colour in enumerate(CHANNEL_COLOURS):
        line = list(map(place, PLOTTED_LIGHT.tolist(), curves[:, channel].tolist()))
        draw_list.add_polyline([*line], colour, em(0.12), 0)
    top, colours = place(0, 0).y + em(0.3), packed(curves, 1).tolist()
    for start, end, colour in zip(line, line[1:], colours, strict=False):
        draw_list.add_rect_filled((round(start.x), top), (round(end.x), top + em(0.7)), colour)
    if light is not None:
        draw_list.add_line(place(light, 0) + ImVec2(0, em(1)), place(light, 1), theme.WARNING)
        for value, colour in zip(tone(glass, np.array([light]))[0], CHANNEL_COLOURS, strict=True):
            draw_list.add_circle_filled(place(light, value), em(0.3), colour)
