"""One RIF: its picture beside its bytes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.pixels.image import IndexedImage
from workbench.ui import theme
from workbench.ui.commands import CTRL, SHIFT, Command
from workbench.ui.panels.rif import details, findings, swatches
from workbench.ui.panels.rif.bytes_view import BytesView
from workbench.ui.panels.rif.compare_tab import ask_to_compare, draw_compare_choices
from workbench.ui.panels.rif.image_files import EXPORTS, ImageFiles
from workbench.ui.panels.rif.picture_view import MODES, TOOLS, PictureView
from workbench.ui.panels.rif.sheet_view import SheetView, plain_grid
from workbench.ui.panels.rif.tab import DocumentTab, Tabs
from workbench.ui.theme import em
from workbench.ui.widgets import controls, hex_view
from workbench.ui.widgets.canvas import Box
from workbench.ui.widgets.send_to import send_to_button

# In em: the least room in which the details get a column, and that column's width.
ROOMY = 70, 26
DETAILS_WIDTH = 17
LABELLED_FROM = 92
# The most of the width that the bytes may take, and the least height that holds both tables.
BYTES_SHARE, TABLES_HEIGHT = 0.34, 38


class ImageTab(DocumentTab):
    def __init__(self, tabs: Tabs, name: str, data: bytes, source: Path | None = None) -> None:
        super().__init__(tabs, name, data, source)
        self.files = ImageFiles(self)
        self.picture = PictureView()
        self.sheet = SheetView(plain_grid(self.document.image))
        self.bytes = BytesView()
        self.strip = swatches.Strip()
        self.reading = details.ReadAs()

    @property
    def selection(self) -> Box | None:
        return self.picture.selection_in(self.document.image)

    def crop(self) -> None:
        if selection := self.selection:
            self.document.crop(*selection)
            self.picture.deselect()
            self.picture.canvas.fit()

    def send_cells(self) -> None:
        cells = self.sheet.cells(self.document.image, self.selection)
        if not cells.numbers:
            raise WorkbenchError("no cell of this grid is drawn on")
        self.workspace.send(self.document.picture(), self.name, "rotation", cells)

    def update(self) -> None:
        self.files.update()

    def draw_picture(self) -> None:
        if self.picture.canvas.image is None:
            self.draw()
        else:
            self.picture.canvas.draw("picture")

    def reload(self) -> None:
        self.files.reload()

    def to_send(self) -> tuple[IndexedImage, str]:
        """Return the selection, or without one the whole picture."""
        image = self.document.picture()
        if selection := self.picture.selection_in(image):
            return image.crop(*selection), f"part of {self.name}"
        return image, self.name

    def commands(self) -> Sequence[Command]:
        document, files, picture = self.document, self.files, self.picture
        others = [key for key in ("rotation", "console") if key in self.workspace.panels]
        return (
            Command("Save", files.save, CTRL + imgui.Key.s),
            Command("Save as…", files.save_as, CTRL + SHIFT + imgui.Key.s),
            Command("Export…", partial(files.ask_export, "PNG"), CTRL + imgui.Key.e),
            Command("Export in the old layout…", partial(files.ask_export, "RIF, old layout")),
            Command("Compare with a file…", partial(ask_to_compare, self)),
            *(
                Command(f"Send to {self.workspace.panels[key].title}", partial(self._send, key))
                for key in others
            ),
            Command("Undo", document.undo, CTRL + imgui.Key.z, document.can_undo),
            Command("Redo", document.redo, CTRL + imgui.Key.y, document.can_redo),
            *(Command(tool.name, partial(picture.use, tool), tool.key) for tool in TOOLS),
            *(Command(f"View: {mode}", partial(picture.show_mode, mode)) for mode in MODES),
            Command("Crop to the selection", self.crop, enabled=bool(self.selection)),
            Command("Slot numbers on or off", picture.toggle_numbers),
            Command("Sprite sheet on or off", self.sheet.toggle),
            Command("Send the cells to Rotation", self.send_cells, enabled=self.sheet.is_on),
            Command("Fit the picture", picture.canvas.fit),
            *(
                Command(finding.repair.label, partial(document.apply, finding.repair))
                for finding in document.findings
                if finding.repair
            ),
        )

    def _send(self, key: str) -> None:
        self.workspace.send(*self.to_send(), key)

    def draw(self) -> None:
        room = imgui.get_content_region_avail()
        roomy = room.x >= em(ROOMY[0]) and room.y >= em(ROOMY[1])
        self._draw_toolbar(roomy, labelled=room.x >= em(LABELLED_FROM))
        if self.sheet.is_on:
            self._draw_sheet_bar()
        self.files.draw_conflict()
        findings.draw(self.document, self.bytes, most_height=room.y / 3)
        gap, line = imgui.get_style().item_spacing.x, imgui.get_frame_height_with_spacing()
        widths = [hex_view.width_for(len(self.document.shown), each, False) for each in (16, 8)]
        bytes_width = min(widths[widths[0] > room.x * BYTES_SHARE], room.x / 2)
        has_table = roomy and imgui.get_content_region_avail().y >= em(TABLES_HEIGHT)
        beside = bytes_width + gap + (em(DETAILS_WIDTH) + gap if roomy else 0)
        height = max(imgui.get_content_region_avail().y - line * (1 if has_table else 2), em(4))

        self._draw_picture_and_player(room.x - beside, height)
        imgui.same_line()
        if roomy:
            if imgui.begin_child("details", (em(DETAILS_WIDTH), height)):
                self._draw_details(has_table)
            imgui.end_child()
            imgui.same_line()
        imgui.begin_group()
        if not roomy:
            details.draw_header_line(self.document, self.bytes)
        size = bytes_width, height - (0 if roomy else imgui.get_text_line_height_with_spacing())
        self.bytes.draw(self.document, self.picture.hovered, size, roomy)
        imgui.end_group()
        if not has_table:
            self.strip.draw(self.document, self.picture)
        self._draw_status()

    def _draw_picture_and_player(self, width: float, height: float) -> None:
        sheet, image = self.sheet, self.document.image
        cells = sheet.cells(image, self.selection) if sheet.playing else None
        sheet.cell = None
        if cells and cells.numbers:
            self.workspace.animate()
            sheet.draw_player(image, cells, (width // 3, height))
            imgui.same_line()
            width -= width // 3 + imgui.get_style().item_spacing.x
        self.picture.draw(self.document, self.bytes, sheet, (max(width, 1), height))

    def _draw_sheet_bar(self) -> None:
        self.sheet.draw_controls(self.name)
        if "rotation" in self.workspace.panels:
            controls.flow(em(8))
            if controls.tool(icons.ICON_FA_ROTATE, "To Rotation", "Turn the cells as an animation"):
                self.send_cells()

    def _draw_details(self, has_table: bool) -> None:
        imgui.separator_text("Header")
        details.draw_header(self.document, self.bytes)
        imgui.separator_text("Palette")
        imgui.set_next_item_width(-1)
        self.draw_palette_combo()
        if has_table:
            swatches.draw_table(self.document, self.picture)

    def _draw_toolbar(self, roomy: bool, labelled: bool) -> None:
        document, picture = self.document, self.picture

        def button(
            icon: str, name: str, tip: str, on: bool = False, enabled: bool = True, gap: float = 2
        ) -> bool:
            controls.flow(f"{icon} {name}" if labelled else icon)
            if imgui.get_cursor_pos_x() > imgui.get_cursor_start_pos().x:
                imgui.same_line(0, gap)
            return controls.tool(icon, name, tip, on, enabled, labelled)

        for index, tool in enumerate(TOOLS):
            if index:
                imgui.same_line(0, 2)
            tip = f"{tool.tip} ({imgui.get_key_name(tool.key)})"
            if controls.tool(tool.icon, tool.name, tip, tool is picture.tool, labelled=labelled):
                picture.use(tool)
        if self.selection and button(icons.ICON_FA_CROP_SIMPLE, "Crop", "Keep only the selection"):
            self.crop()
        if button(icons.ICON_FA_ROTATE_LEFT, "Undo", "Ctrl+Z", False, document.can_undo, em(0.5)):
            document.undo()
        if button(icons.ICON_FA_ROTATE_RIGHT, "Redo", "Ctrl+Y", enabled=document.can_redo):
            document.redo()
        controls.flow(em(5.5))
        imgui.set_next_item_width(em(5.5))
        chosen = imgui.combo("##view", MODES.index(picture.mode), list(MODES))[1]
        controls.tooltip("Show the colours, the mask, or the chosen slot alone")
        picture.show_mode(MODES[chosen])
        tip = "Show the picture as a sprite sheet"
        if button(icons.ICON_FA_TABLE_CELLS, "Sheet", tip, self.sheet.is_on, gap=em(0.5)):
            self.sheet.toggle()
        tip = "Write its slot on each pixel, when zoomed in"
        if button(icons.ICON_FA_LIST_OL, "Numbers", tip, picture.shows_numbers):
            picture.toggle_numbers()
        tip = "Read the bytes with another width, offset or nibble order"
        if button(icons.ICON_FA_SLIDERS, "Read as", tip, bool(document.override)):
            imgui.open_popup("read as")
        if not roomy and button(icons.ICON_FA_PALETTE, "Palette", self.palette.name):
            imgui.open_popup("palette")
        if button(icons.ICON_FA_CODE_COMPARE, "Compare", "Show where another picture differs"):
            imgui.open_popup("compare")
        if button(icons.ICON_FA_FLOPPY_DISK, "Save", "Ctrl+S", document.modified, gap=em(0.5)):
            self.files.save()
        if button(icons.ICON_FA_FILE_EXPORT, "Export…", "Write another format (Ctrl+E)"):
            imgui.open_popup("export")
        controls.flow("___ Send to" if labelled else icons.ICON_FA_SHARE)
        send_to_button(self.workspace, self.tabs.key, self.to_send, labelled)
        if button(icons.ICON_FA_GAMEPAD, "Console", "Show this picture on the Riko4"):
            self._send("console")
        for name, draw in (
            ("read as", partial(self.reading.draw, document)),
            ("palette", partial(self.tabs.palettes.draw_choices, self.palette, self.set_palette)),
            ("compare", partial(draw_compare_choices, self)),
            ("export", self._draw_export_choices),
        ):
            if imgui.begin_popup(name):
                draw()
                imgui.end_popup()

    def _draw_export_choices(self) -> None:
        for label in EXPORTS:
            if imgui.menu_item_simple(f"{label}…"):
                self.files.ask_export(label)

    def _draw_status(self) -> None:
        index = self.bytes.pixel
        if index is not None and index < self.document.pixels_held:
            self.bytes.draw_pixel_line(self.document, index)
            y, x = divmod(index, self.document.geometry.width)
            if (cell := self.sheet.cell_at(x, y, self.document.image)) is not None:
                imgui.same_line(0, em(1))
                controls.caption(self.sheet.describe(cell, self.document.image), theme.ACCENT)
        elif selection := self.selection:
            x, y, width, height = selection
            controls.caption(
                f"Selected {width} × {height} at {x}, {y}. Crop, Play and Send to take it."
            )
        elif self.document.override:
            controls.caption("Read differently from what the header says", theme.WARNING)
        else:
            controls.caption("Point at a pixel to find its bytes, or at a byte to find its pixels")
