"""The one look: colours, spacing and fonts."""

import numpy as np
from imgui_bundle import ImVec2, ImVec4, hello_imgui, imgui
from numpy.typing import NDArray

from workbench.resources import asset

FONT_SIZE = 15


def rgb(code: int, alpha: float = 1.0) -> int:
    """Turn 0xRRGGBB into ImGui's packed 0xAABBGGRR."""
    return int.from_bytes(code.to_bytes(3), "little") | round(alpha * 255) << 24


def packed(colour: NDArray[np.uint8]) -> int:
    """Turn a palette's entry into ImGui's packed colour."""
    return rgb(int.from_bytes(colour.tobytes()))


def faded(colour: int, alpha: float) -> int:
    return round(alpha * 255) << 24 | colour & 0xFFFFFF


def vec4(colour: int) -> ImVec4:
    return imgui.color_convert_u32_to_float4(colour)


BACKDROP = rgb(0x101116)
SURFACE = rgb(0x1A1C23)
RAISED = rgb(0x2A2D39)
HOVERED = rgb(0x383C4D)
SELECTED = rgb(0x2F5586)
SELECTED_HOVERED = rgb(0x3B69A4)
TEXT = rgb(0xE4E6EE)
MUTED = rgb(0x9399AD)
ACCENT = rgb(0x5AAEFF)
GOOD = rgb(0x5FD68B)
WARNING = rgb(0xFFC457)
ERROR = rgb(0xFF7280)
HIGHLIGHT = rgb(0xFF8FD0)

COLOUR_USES = {
    BACKDROP: "title_bg title_bg_active title_bg_collapsed menu_bar_bg docking_empty_bg tab "
    "tab_dimmed separator",
    SURFACE: "window_bg tab_selected tab_dimmed_selected",
    rgb(0x21242E): "popup_bg table_header_bg",
    RAISED: "frame_bg button border table_border_light table_border_strong",
    rgb(0x313647): "header",
    HOVERED: "frame_bg_hovered frame_bg_active button_hovered header_hovered scrollbar_grab "
    "tab_hovered",
    SELECTED: "button_active header_active text_selected_bg plot_histogram",
    TEXT: "text",
    MUTED: "text_disabled",
    ACCENT: "check_mark tab_selected_overline separator_hovered "
    "separator_active plot_lines nav_cursor",
    rgb(0x000000, 0.55): "modal_window_dim_bg",
    rgb(0xFFFFFF, 0.03): "table_row_bg_alt",
    # `controls` draws a slider's position by itself.
    0: "slider_grab slider_grab_active scrollbar_bg tab_dimmed_selected_overline",
}


def em(count: float = 1.0) -> float:
    return imgui.get_font_size() * count


def load_fonts() -> None:
    hello_imgui.load_font("fonts/Roboto/Roboto-Regular.ttf", FONT_SIZE)
    icons = hello_imgui.FontLoadingParams()
    icons.merge_to_last_font = True
    hello_imgui.load_font("fonts/Font_Awesome_6_Free-Solid-900.otf", FONT_SIZE * 0.8, icons)
    glyphs = hello_imgui.FontLoadingParams()
    glyphs.merge_to_last_font, glyphs.inside_assets = True, False
    hello_imgui.load_font(str(asset("pico8-glyphs.ttf")), FONT_SIZE, glyphs)
    hello_imgui.load_font("fonts/Inconsolata-Medium.ttf", FONT_SIZE)
    hello_imgui.load_font(str(asset("pico8-glyphs.ttf")), FONT_SIZE, glyphs)


def push_monospace() -> None:
    """Switch to the code font, until `imgui.pop_font()`."""
    imgui.push_font(imgui.get_io().fonts.fonts[1], 0)


def apply(unit: float) -> None:
    """Set ImGui's style.

    `unit` is the size of a pixel of the design: 1.5 on a screen that is scaled to 150%.
    """
    style = imgui.get_style()
    imgui.style_colors_dark(style)
    for colour, uses in COLOUR_USES.items():
        for use in uses.split():
            style.set_color_(getattr(imgui.Col_, use), vec4(colour))
    style.indent_spacing, style.grab_min_size = 21 * unit, 2 * unit
    style.window_padding = ImVec2(8 * unit, 8 * unit)
    style.frame_padding = ImVec2(7 * unit, 4 * unit)
    style.item_spacing = ImVec2(6 * unit, 5 * unit)
    style.item_inner_spacing = ImVec2(5 * unit, 4 * unit)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 3 * unit
    style.window_rounding = style.popup_rounding = 5 * unit
    style.scrollbar_size = 10 * unit
    style.docking_separator_size = 3 * unit
    style.window_border_size = style.frame_border_size = style.tab_bar_border_size = 0
    style.separator_text_border_size = unit
    style.window_menu_button_position = imgui.Dir.none
