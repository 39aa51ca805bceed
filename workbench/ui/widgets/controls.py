"""Buttons, sliders and text that look and behave alike in every panel."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from imgui_bundle import ImVec2, imgui

from workbench.ui import theme
from workbench.ui.keyboard import as_labelled
from workbench.ui.theme import em

LABEL_WIDTH = 5.5
LOGARITHMIC = int(imgui.SliderFlags_.logarithmic)
RESET_HINT = "Right-click resets. Ctrl+click to type."


def printable(text: str) -> str:
    """Make any text fit for ImGui.

    It takes UTF-8 up to the first NUL, and a file name need not be valid Unicode.
    """
    return text.encode(errors="replace").decode().replace("\0", " ")


def plain(text: str) -> str:
    """Make a user's text safe as a label, where ImGui would hide whatever follows `##`."""
    return printable(text).replace("#", "#\N{ZERO WIDTH SPACE}")


def shortened(text: str, width: float) -> str:
    """Drop the middle of a text that is wider than `width`."""
    return _shortened(printable(text), width, imgui.calc_text_size("il").x)


@lru_cache(maxsize=256)
def _shortened(text: str, width: float, _font_key: float) -> str:
    kept, shown = min(len(text), 400), text
    while kept > 2 and imgui.calc_text_size(shown).x > width:
        kept -= 1 + kept // 32
        shown = f"{text[: kept // 3]}…{text[kept // 3 - kept :]}"
    return shown


def tooltip(text: str) -> None:
    """Explain the last item while the mouse rests on it."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(26))
        imgui.text_unformatted(as_labelled(printable(text)))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def caption(text: str, colour: int = theme.MUTED) -> None:
    """One line of text, level with the controls beside it."""
    imgui.align_text_to_frame_padding()
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.text_unformatted(printable(text))
    imgui.pop_style_color()


def message(text: str, colour: int = theme.MUTED) -> None:
    """A paragraph that wraps at the window's edge."""
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.push_text_wrap_pos(0)
    imgui.text_unformatted(printable(text))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def flow(width: float | str) -> None:
    """Like `same_line`, but wrap when an item of this width, or with this label, would not fit."""
    if isinstance(width, str):
        width = imgui.calc_text_size(width, hide_text_after_double_hash=True).x + em(1)
    imgui.same_line()
    if imgui.get_content_region_avail().x < width:
        imgui.new_line()


def primary(label: str, width: float = 0) -> bool:
    """A lit button: the one that a view is there for, or the chosen one of several."""
    imgui.push_style_color(imgui.Col_.button, theme.SELECTED)
    imgui.push_style_color(imgui.Col_.button_hovered, theme.SELECTED_HOVERED)
    pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color(2)
    return pressed


def tool(
    icon: str, name: str, tip: str, on: bool = False, enabled: bool = True, labelled: bool = True
) -> bool:
    """A toolbar button, lit while `on`. Its ID is `###name`, whatever it shows."""
    shown = f"{icon} {name}".strip() if labelled else icon
    imgui.begin_disabled(not enabled)
    pressed = (primary if on else imgui.button)(f"{shown}###{name}")
    imgui.end_disabled()
    tooltip(tip if labelled else f"{name}: {tip}")
    return pressed


def next_tool(icon: str, name: str, tip: str, on: bool = False) -> bool:
    """A `tool` beside the last item, or on a new row if it would not fit."""
    flow(f"M {name}")
    return tool(icon, name, tip, on)


def field(label: str) -> str:
    """Put a label in the left column, and return the ID for a control that fills the row."""
    start = imgui.get_cursor_pos_x()
    caption(label)
    imgui.same_line()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), start + em(LABEL_WIDTH)))
    imgui.set_next_item_width(-1)
    return f"##{label}"


def float_slider(
    name: str, value: float, low: float, high: float, form: str, flags: int = 0
) -> tuple[bool, float]:
    """ImGui's slider, but with its position shown below the number rather than behind it."""
    changed, value = imgui.slider_float(name, value, low, high, form, flags)
    _draw_track(value, low, high, flags)
    return changed, value


def int_slider(
    name: str, value: int, low: int, high: int, form: str, flags: int = 0
) -> tuple[bool, int]:
    changed, value = imgui.slider_int(name, value, low, high, form, flags)
    _draw_track(value, low, high, flags)
    return changed, value


def _draw_track(value: float, lowest: float, highest: float, flags: int) -> None:
    # A number that is being typed may be anything, such as the 0 of 0.5.
    value = min(max(value, lowest), highest)
    if int(flags) & LOGARITHMIC:
        value, lowest, highest = math.log(value), math.log(lowest), math.log(highest)
    low, high, unit = imgui.get_item_rect_min(), imgui.get_item_rect_max(), em(1 / 15)
    left, bottom = low.x + 3 * unit, high.y
    x = left + (high.x - 3 * unit - left) * (value - lowest) / (highest - lowest or 1)
    fill = imgui.get_window_draw_list().add_rect_filled
    fill(ImVec2(left, bottom - 2 * unit), ImVec2(x, bottom), theme.SELECTED)
    knob = ImVec2(x - 3 * unit, bottom - 4 * unit), ImVec2(x + 3 * unit, bottom + unit)
    fill(*knob, theme.ACCENT, 2 * unit)


def number_box(label: str, value: int, low: int, high: int, tip: str) -> int:
    """A short field to type a whole number into, with the ID `##label`."""
    caption(label)
    imgui.same_line()
    imgui.set_next_item_width(em(3.2))
    value = imgui.input_int(f"##{label}", value, 0)[1]
    tooltip(tip)
    return min(max(value, low), high)


def name_box(name: str, text: str, width: float, tip: str) -> str:
    """A field for a name. Returns a new one once it has been typed, or else nothing."""
    imgui.set_next_item_width(width)
    _, typed = imgui.input_text(name, printable(text), imgui.InputTextFlags_.auto_select_all)
    is_done = imgui.is_item_deactivated_after_edit()
    tooltip(tip)
    return typed.strip() if is_done and typed.strip() != text else ""


def grid(count: int, narrowest: float) -> Iterator[tuple[int, float]]:
    """Lay items of one height out in columns. Yield the index and width of each one in sight."""
    gap, room = imgui.get_style().item_spacing.x, imgui.get_content_region_avail().x
    columns = max(int((room + gap) // (narrowest + gap)), 1)
    width = max((room + gap) // columns - gap, em(2))
    clipper = imgui.ListClipper()
    clipper.begin(-(-count // columns))
    while clipper.step():
        for index in range(
            clipper.display_start * columns, min(clipper.display_end * columns, count)
        ):
            if index % columns:
                imgui.same_line()
            yield index, width


def keep_in_sight() -> None:
    """Inside a popup that grows after it has opened: move it back into the window."""
    corner, room = imgui.get_window_pos(), imgui.get_main_viewport().size - imgui.get_window_size()
    imgui.set_window_pos((max(min(corner.x, room.x), 0), max(min(corner.y, room.y), 0)))


def whole_slider(
    label: str, value: int, low: int, high: int, default: int, form: str, tip: str
) -> tuple[bool, int]:
    """A labelled row with the ID `##label`. `form` is a C format with the unit: "%d px"."""
    flags = imgui.SliderFlags_.always_clamp
    changed, value = int_slider(field(label), value, low, high, form, flags)
    tooltip(f"{tip}\n{RESET_HINT}")
    return (True, default) if imgui.is_item_clicked(1) else (changed, value)


def segmented(options: Sequence[str], chosen: str) -> str:
    """A row of joined buttons, of which one is lit. Returns the choice."""
    picked = chosen
    for index, option in enumerate(options):
        if index:
            imgui.same_line(0, 1)
        if (primary if option == chosen else imgui.button)(option):
            picked = option
    return picked


def conflict_notice() -> bool:
    """Say that a file has changed under unsaved edits. True asks to load it in their place."""
    caption("The file has changed on disk.", theme.WARNING)
    flow("Load it and discard my edits")
    return imgui.button("Load it and discard my edits")
