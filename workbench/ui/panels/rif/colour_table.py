"""The table from each of a picture's colours to its slot, in which any row can be changed."""

from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.pixels.fitting import Fitting, colours_by_use, slots_given
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.pixels.quantize import Quantized
from workbench.ui import theme
from workbench.ui.theme import em
from workbench.ui.widgets import controls

NO_PICKER = imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_drag_drop


class Row(NamedTuple):
    colour: bytes
    pixels: int
    # The slot that most of those pixels get.
    slot: int
    merged_with: list[bytes]


def rows_of(before: IndexedImage, after: Quantized) -> list[Row]:
    return [
        Row(colour, count, slot, [each for each in after.merged.get(slot, ()) if each != colour])
        for (colour, count), slot in zip(
            colours_by_use(before).items(), slots_given(before, after.image).values(), strict=True
        )
    ]


def swatch(name: str, colour: bytes) -> bool:
    return imgui.color_button(name, theme.vec4(theme.rgb(int.from_bytes(colour))), NO_PICKER)


def draw(rows: list[Row], palette: Palette, fitting: Fitting) -> Fitting:
    """Return the fitting, with any change that the user has just made."""
    choices = dict(fitting.choices)
    for index, _ in controls.grid(len(rows), imgui.FLT_MAX):
        colour, pixels, slot, merged_with = rows[index]
        imgui.push_id(index)
        swatch("source", colour)
        imgui.same_line()
        controls.caption(colour.hex().upper(), theme.TEXT)
        controls.tooltip(f"{pixels:,} pixels")
        imgui.same_line(em(6.4))
        controls.caption(icons.ICON_FA_ARROW_RIGHT)
        imgui.same_line()
        clicked = swatch("target", palette[slot].tobytes())
        imgui.same_line()
        button = controls.primary if colour in choices else imgui.button
        if button(f"slot {slot}###slot") or clicked:
            imgui.open_popup("slots")
        controls.tooltip("Choose another slot for this colour")
        if merged_with:
            imgui.same_line()
            controls.caption(icons.ICON_FA_LINK, theme.WARNING)
            controls.tooltip(f"Merged with {', '.join(each.hex().upper() for each in merged_with)}")
        if imgui.begin_popup("slots"):
            _draw_slots(colour, palette, choices)
            imgui.end_popup()
        imgui.pop_id()
    return Fitting(fitting.dither, choices)


def _draw_slots(colour: bytes, palette: Palette, choices: dict[bytes, int]) -> None:
    for slot, each in enumerate(palette):
        if slot % 8:
            imgui.same_line()
        if swatch(f"slot {slot}", each.tobytes()):
            choices[colour] = slot
            imgui.close_current_popup()
        controls.tooltip(f"Slot {slot}, Lua colour {slot + 1}")
    if imgui.menu_item_simple("Automatic", "", colour not in choices):
        choices.pop(colour, None)
