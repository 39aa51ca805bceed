"""The cross-section on its grid of letters, with points to drag, add and remove."""

import math
from itertools import pairwise

from imgui_bundle import ImVec2, imgui

from workbench.glass.profile import (
    FEWEST_POINTS,
    LAST_LETTER,
    MOST_POINTS,
    ProfilePoint,
    format_profile,
)
from workbench.ui import theme
from workbench.ui.theme import em

LABELLED_EVERY = 5


class SectionEditor:
    def __init__(self) -> None:
        self._held: int | None = None
        # Where the point AA is on screen, and the pixels from one letter to the next.
        self._origin = ImVec2()
        self._step = 1.0

    def to_screen(self, radius: float, height: float) -> ImVec2:
        return self._origin + ImVec2(radius * self._step, -height * self._step)

    def draw(self, points: list[ProfilePoint], height: float) -> list[ProfilePoint]:
        """Return the points, as they are after this frame's input."""
        corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        imgui.invisible_button("section", (max(width, 1), height))
        self._step = max(min(height - em(2.4), width - em(3)) / LAST_LETTER, 1)
        # Any spare width goes to the mirror image, on the left.
        left = min(width / 2, width - LAST_LETTER * self._step - em(1.6))
        self._origin = corner + ImVec2(round(left), height - em(1.6))
        points = self._edit(list(points))
        draw_list = imgui.get_window_draw_list()
        draw_list.push_clip_rect(corner, corner + ImVec2(width, height), True)
        draw_list.add_rect_filled(corner, corner + ImVec2(width, height), theme.BACKDROP, em(0.2))
        self._draw_grid(draw_list)
        self._draw_outline(draw_list, points)
        draw_list.pop_clip_rect()
        return points

    def _mouse(self) -> complex:
        offset = (imgui.get_mouse_pos() - self._origin) / self._step
        return complex(offset.x, -offset.y)

    def _snapped(self) -> ProfilePoint:
        mouse = self._mouse()
        radius, height = (
            min(max(round(each), 0), LAST_LETTER) for each in (mouse.real, mouse.imag)
        )
        return radius, height

    def _under_mouse(self, points: list[ProfilePoint]) -> int | None:
        mouse = self._mouse()
        distance, index = min((abs(complex(*p) - mouse), i) for i, p in enumerate(points))
        return index if imgui.is_item_hovered() and distance * self._step < em(0.55) else None

    def _edit(self, points: list[ProfilePoint]) -> list[ProfilePoint]:
        near = self._under_mouse(points)
        if imgui.is_item_activated():
            self._held = near
            if near is None and len(points) < MOST_POINTS:
                self._held = cheapest_place(points, self._snapped())
                points.insert(self._held, self._snapped())
        elif not imgui.is_item_active():
            self._held = None
        if self._held is not None and self._held < len(points) and imgui.is_mouse_dragging(0, 2):
            points[self._held] = self._snapped()
        if near is not None and imgui.is_item_clicked(1) and len(points) > FEWEST_POINTS:
            del points[near]
        return points

    def _draw_grid(self, draw_list: imgui.ImDrawList) -> None:
        low, high = self.to_screen(0, 0), self.to_screen(LAST_LETTER, LAST_LETTER)
        for letter in range(LAST_LETTER + 1):
            at, labelled = self.to_screen(letter, letter), letter % LABELLED_EVERY == 0
            colour = theme.RAISED if labelled else theme.SURFACE
            draw_list.add_line_v(round(at.x), high.y, low.y, colour if letter else theme.MUTED)
            draw_list.add_line_h(low.x, high.x, round(at.y), colour)
            if labelled:
                name = chr(ord("A") + letter)
                draw_list.add_text((at.x - em(0.25), low.y + em(0.4)), theme.MUTED, name)
                draw_list.add_text((high.x + em(0.5), at.y - em(0.5)), theme.MUTED, name)

    def _draw_outline(self, draw_list: imgui.ImDrawList, points: list[ProfilePoint]) -> None:
        for side, alpha in (-1, 0.25), (1, 1.0):
            line = [self.to_screen(side * radius, height) for radius, height in points]
            draw_list.add_polyline([*line], theme.faded(theme.ACCENT, alpha), em(0.12), 0)
        marked = self._under_mouse(points) if self._held is None else self._held
        for index, position in enumerate(line):
            colour, size = (theme.HIGHLIGHT, 0.36) if index == marked else (theme.TEXT, 0.24)
            draw_list.add_circle_filled(position, em(size), colour)
            if index == marked:
                letters = format_profile([points[index]])
                draw_list.add_text(position + ImVec2(em(0.6), -em(0.5)), colour, letters)


def cheapest_place(points: list[ProfilePoint], new: ProfilePoint) -> int:
    """Return where a new point lengthens the outline least, which may be at either end."""
    between = [math.dist(a, new) + math.dist(new, b) - math.dist(a, b) for a, b in pairwise(points)]
    costs = [math.dist(new, points[0]), *between, math.dist(points[-1], new)]
    return costs.index(min(costs))
