"""A row of buttons that shows as many of their names as there is room for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from workbench.ui.theme import em
from workbench.ui.widgets import controls

GAP, GROUP_GAP_EM = 2, 0.6


class Button(NamedTuple):
    icon: str
    name: str
    tip: str
    press: Callable[[], object]
    on: bool = False
    enabled: bool = True
    # Buttons of the highest rank are the first to lose their names.
    rank: int = 0


def draw(groups: Sequence[Sequence[Button]]) -> None:
    row = [
        (button, GAP if index else em(GROUP_GAP_EM))
        for group in groups
        for index, button in enumerate(group)
    ]
    room, padding = imgui.get_content_region_avail().x, 2 * imgui.get_style().frame_padding.x

    def width(button: Button, last_named: int) -> float:
        label = f"{button.icon} {button.name}" if button.rank <= last_named else button.icon
        return imgui.calc_text_size(label).x + padding

    def fits(last_named: int) -> bool:
        return sum(width(button, last_named) + gap for button, gap in row) - row[0][1] <= room

    last_named = next(filter(fits, range(max(button.rank for button, _ in row), -1, -1)), -1)
    for index, (button, gap) in enumerate(row):
        if index:
            imgui.same_line(0, gap)
            if imgui.get_content_region_avail().x < width(button, last_named) - 1:
                imgui.new_line()
        icon, name, tip, press, on, enabled, rank = button
        if controls.tool(icon, name, tip, on, enabled, labelled=rank <= last_named):
            press()
