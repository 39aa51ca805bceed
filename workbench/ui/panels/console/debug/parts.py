"""Small pieces that several of the debugger's views draw."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec2, imgui

from workbench.console import SourceLine
from workbench.console.debugging import Bits, Mention
from workbench.pixels.palettes import PICO8_ALL
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.theme import packed
from workbench.ui.widgets import controls

# The colour of the bars that show cycles.
COST = theme.rgb(0x9B8CFF)
TABLE = imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y | imgui.TableFlags_.pad_outer_x
WHOLE_ROW = imgui.SelectableFlags_.span_all_columns | imgui.SelectableFlags_.allow_overlap


def location(where: SourceLine) -> str:
    return f"{where.path.name}:{where.line}"


def rows_in_sight(count: int) -> Iterator[int]:
    """Start each visible row of a table, under an ID of its own."""
    clipper = imgui.ListClipper()
    clipper.begin(count)
    while clipper.step():
        for index in range(clipper.display_start, clipper.display_end):
            imgui.table_next_row()
            imgui.table_next_column()
            imgui.push_id(index)
            yield index
            imgui.pop_id()


@contextmanager
def table(name: str, columns: dict[str, float], headed: bool = True) -> Iterator[bool]:
    """Fill the window with a table. Widths are in em, and 0 takes what is left."""
    if not imgui.begin_table(name, len(columns), TABLE):
        yield False
        return
    fixed, stretched = imgui.TableColumnFlags_.width_fixed, imgui.TableColumnFlags_.width_stretch
    for title, width in columns.items():
        imgui.table_setup_column(title, fixed if width else stretched, theme.em(width))
    if headed:
        imgui.table_setup_scroll_freeze(0, 1)
        imgui.table_headers_row()
    imgui.push_style_color(imgui.Col_.header, theme.faded(theme.SELECTED, 0.7))
    yield True
    imgui.pop_style_color()
    imgui.end_table()


def text(words: str, colour: int = theme.TEXT, right: bool = False) -> None:
    """Draw one line. Unlike a caption, this is no taller than its letters."""
    words = controls.printable(words)
    if right:
        spare = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.text_unformatted(words)
    imgui.pop_style_color()


def swatch(colour: int, side: float) -> ImVec2:
    """Draw one of the 32 colours as an item, and return its corner."""
    low = imgui.get_cursor_screen_pos()
    imgui.dummy((side, side))
    draw_list, high = imgui.get_window_draw_list(), low + ImVec2(side, side)
    draw_list.add_rect_filled(low, high, packed(PICO8_ALL[colour]))
    draw_list.add_rect(low, high, theme.rgb(0xFFFFFF, 0.18))
    return low


def value_menu(debug: Controls, what: Mention | Bits, name: str, pin: str) -> None:
    """The items of the menu for a value. `pin` is its expression between frames, if it has one."""
    text(name, theme.MUTED)
    if imgui.menu_item_simple("Who wrote this?"):
        debug.find_write(what, name)
    if imgui.menu_item_simple("Pin to the timeline", enabled=pin not in ("", *debug.pins)):
        debug.pins.append(pin)
    if not pin:
        controls.tooltip("A pin is read between frames, when a function's variables are gone")


def memory_menu(debug: Controls, bits: Bits, name: str) -> None:
    byte = f"@{bits.address:#06x}"
    shifted = f"({byte}>>{bits.shift})" if bits.shift else byte
    value_menu(debug, bits, name, byte if bits.mask == 0xFF else f"{shifted}&{bits.mask}")
