"""The buttons above a RIF. Those that open a menu name a popup, which the tab draws."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui.panels.rif.image_files import ImageFiles
from workbench.ui.panels.rif.picture_view import MODES, TOOLS, PictureView
from workbench.ui.panels.rif.sheet_view import SheetView
from workbench.ui.panels.rif.toolbar import Button


def image_buttons(
    files: ImageFiles,
    picture: PictureView,
    sheet: SheetView,
    crop: Callable[[], object],
    is_unsaved: bool,
) -> list[list[Button]]:
    """Return the groups, from left to right."""
    document = files.tab.document
    tools = _tools(picture)
    if picture.selection_in(document.image):
        tools.append(Button(icons.ICON_FA_CROP_SIMPLE, "Crop", "Keep only the selection", crop))
    history = [
        Button(
            icons.ICON_FA_ROTATE_LEFT, "Undo", "Ctrl+Z", document.undo, enabled=document.can_undo
        ),
        Button(
            icons.ICON_FA_ROTATE_RIGHT, "Redo", "Ctrl+Y", document.redo, enabled=document.can_redo
        ),
    ]
    outputs = [
        Button(icons.ICON_FA_FLOPPY_DISK, "Save", "Ctrl+S", files.save, is_unsaved),
        Button(
            icons.ICON_FA_FILE_EXPORT, "Export…", "Write another format (Ctrl+E)", files.ask_export
        ),
        _menu(icons.ICON_FA_SHARE, "Send to", "Open this picture in another panel"),
    ]
    ranked = (tools, 2), (history, 3), (_views(files, picture, sheet), 1), (outputs, 0)
    return [[each._replace(rank=rank) for each in group] for group, rank in ranked]


def _menu(icon: str, name: str, tip: str, on: bool = False) -> Button:
    return Button(icon, name, tip, partial(imgui.open_popup, name.lower()), on)


def _tools(picture: PictureView) -> list[Button]:
    tips = (f"{tool.tip} ({imgui.get_key_name(tool.key)})" for tool in TOOLS)
    return [
        Button(tool.icon, tool.name, tip, partial(picture.use, tool), tool is picture.tool)
        for tool, tip in zip(TOOLS, tips, strict=True)
    ]


def _views(files: ImageFiles, picture: PictureView, sheet: SheetView) -> list[Button]:
    view_tip = "Show the colours, the mask, or one slot alone"
    sheet_tip = "Show the picture as a sprite sheet"
    numbers_tip = "Write its slot on each pixel, when zoomed in"
    reading_tip = "Read the bytes with another width, offset or nibble order"
    return [
        _menu(icons.ICON_FA_EYE, "View", view_tip, picture.mode != MODES[0]),
        Button(icons.ICON_FA_TABLE_CELLS, "Sheet", sheet_tip, sheet.toggle, sheet.is_on),
        Button(
            icons.ICON_FA_LIST_OL,
            "Numbers",
            numbers_tip,
            picture.toggle_numbers,
            picture.shows_numbers,
        ),
        _menu(icons.ICON_FA_SLIDERS, "Read as", reading_tip, bool(files.tab.document.override)),
        _menu(icons.ICON_FA_PALETTE, "Palette", files.tab.palette.name),
        _menu(icons.ICON_FA_CODE_COMPARE, "Compare", "Show where another picture differs"),
    ]
