"""One RIF: its picture beside its bytes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.formats.rif_diagnosis import has_wrong_length
from workbench.pixels.image import IndexedImage
from workbench.ui import theme
from workbench.ui.commands import Command, Standard, under
from workbench.ui.memo import Memo
from workbench.ui.panels.rif import details, findings, swatches, toolbar
from workbench.ui.panels.rif.bytes_view import BytesView
from workbench.ui.panels.rif.compare_tab import ask_to_compare, draw_compare_choices
from workbench.ui.panels.rif.image_buttons import image_buttons
from workbench.ui.panels.rif.image_files import ImageFiles
from workbench.ui.panels.rif.picture_view import MODES, MOVE, TOOLS, PictureView
from workbench.ui.panels.rif.repair_view import RepairView
from workbench.ui.panels.rif.sheet_view import SheetView, plain_grid
from workbench.ui.panels.rif.tab import DocumentTab, Tabs
from workbench.ui.theme import em
from workbench.ui.widgets import controls, hex_view
from workbench.ui.widgets.canvas import Box
from workbench.ui.widgets.send_to import destinations

# In em: the least room in which the details get a column, and that column's width.
ROOMY = 70, 26
DETAILS_WIDTH = 17
# The most of the width that the bytes may take, and the least height that holds both tables.
BYTES_SHARE, TABLES_HEIGHT = 0.34, 38


class ImageTab(DocumentTab):
    def __init__(
        self,
        tabs: Tabs,
        name: str,
        data: bytes,
        source: Path | None = None,
        known: bytes | None = None,
    ) -> None:
        super().__init__(tabs, name, data, source)
        self.files = ImageFiles(self, known)
        self._frozen: Memo[bytes] = Memo()
        self.picture = PictureView()
        self.sheet = SheetView(plain_grid(self.document.image))
        self.bytes = BytesView()
        self.strip = swatches.Strip()
        self.reading = details.ReadAs()
        self.repair = RepairView(self)
        self._in_use: object = MOVE, MODES[0], None

    @property
    def is_unsaved(self) -> bool:
        """Whether closing the tab would lose its edits, or the last copy of a deleted RIF."""
        return self.modified or (self.is_gone and self.files.path is not None)

    @property
    def frozen_data(self) -> bytes:
        """A copy of the file's bytes, which another thread may read."""
        document = self.document
        return self._frozen.get((document, document.revision), lambda: bytes(document.data))

    @property
    def is_ready(self) -> bool:
        return self.repair.is_ready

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
        self.repair.update()

    def draw_gone_notice(self) -> None:
        super().draw_gone_notice()
        if self.is_gone and self.files.path:
            controls.flow("Save it again")
            if imgui.button("Save it again"):
                self.files.save()

    def draw_picture(self) -> None:
        if self.picture.canvas.image is None or self.repair.is_comparing:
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
            Standard.SAVE(files.save),
            Standard.SAVE_AS(files.save_as),
            Standard.EXPORT(files.ask_export),
            Standard.UNDO(document.undo, document.can_undo),
            Standard.REDO(document.redo, document.can_redo),
            *under(
                "Edit",
                *(
                    Command(it.name, partial(picture.use, it), it.key, ticked=it is picture.tool)
                    for it in TOOLS
                ),
            ),
            *under(
                "Edit", Command("Crop to the selection", self.crop, enabled=bool(self.selection))
            ),
            *under(
                "View",
                *(
                    Command(
                        f"View: {it}", partial(picture.show_mode, it), ticked=it == picture.mode
                    )
                    for it in MODES
                ),
            ),
            *under(
                "View",
                Command("Slot numbers", picture.toggle_numbers, ticked=picture.shows_numbers),
                Command("Sprite sheet", self.sheet.toggle, ticked=self.sheet.is_on),
                Command("Fit the picture", picture.canvas.fit),
            ),
            *under(
                "Picture",
                Command("Repair", self.repair.apply, enabled=bool(self.repair.offers)),
                Command("Compare with a file…", partial(ask_to_compare, self)),
            ),
            *under(
                "Picture",
                *(
                    Command(f"Send to {self.workspace.panels[key].title}", partial(self._send, key))
                    for key in others
                ),
                Command("Send the cells to Rotation", self.send_cells, enabled=self.sheet.is_on),
            ),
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
        self._draw_toolbar(roomy)
        if self.sheet.is_on:
            self._draw_sheet_bar()
        self.files.draw_conflict()
        self._draw_causes(most_height=room.y / 3)
        if not self.repair.is_comparing:
            findings.draw(self.document, self.bytes, most_height=room.y / 3)
        gap, line = imgui.get_style().item_spacing.x, imgui.get_frame_height_with_spacing()
        widths = [hex_view.width_for(len(self.document.shown), each, False) for each in (16, 8)]
        bytes_width = min(widths[widths[0] > room.x * BYTES_SHARE], room.x / 2)
        if self.repair.is_comparing:
            self._draw_repairs(bytes_width if roomy else 0)
            return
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

    def _draw_causes(self, most_height: float) -> None:
        if not has_wrong_length(self.document.findings):
            return
        # A change of tool, view or Read as ends the comparison, since it would not show there.
        in_use = self.picture.tool, self.picture.mode, self.document.override
        self.repair.compares &= in_use == self._in_use
        self._in_use = in_use
        imgui.set_next_window_size_constraints((0, 0), (imgui.FLT_MAX, most_height))
        if imgui.begin_child("causes", (0, 0), imgui.ChildFlags_.auto_resize_y):
            self.repair.draw_causes(self.bytes)
        imgui.end_child()

    def _draw_repairs(self, bytes_width: float) -> None:
        """Give before and after all the room, but for the bytes if they have a width."""
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing.x
        if bytes_width:
            height = room.y - imgui.get_frame_height_with_spacing()
            self.repair.draw_pictures((room.x - bytes_width - gap, height))
            imgui.same_line()
            imgui.begin_group()
            self.bytes.draw(self.document, None, (bytes_width, height), roomy=False)
            imgui.end_group()
            controls.caption(self.repair.hint)
        else:
            self.repair.draw_pictures((0, 0))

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

    def _draw_toolbar(self, roomy: bool) -> None:
        groups = image_buttons(self.files, self.picture, self.sheet, self.crop, self.is_unsaved)
        # With room, the palette is chosen in the column of details.
        toolbar.draw([[b for b in row if not (roomy and b.name == "Palette")] for row in groups])
        for name, draw in (
            ("view", self._draw_modes),
            ("read as", partial(self.reading.draw, self.document)),
            ("palette", partial(self.tabs.palettes.draw_choices, self.palette, self.set_palette)),
            ("compare", partial(draw_compare_choices, self)),
            ("send to", partial(destinations, self.workspace, self.tabs.key, self.to_send)),
        ):
            if imgui.begin_popup(name):
                draw()
                imgui.end_popup()

    def _draw_modes(self) -> None:
        for mode in MODES:
            if imgui.menu_item_simple(mode, "", mode == self.picture.mode):
                self.picture.show_mode(mode)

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
                f"Selected {width} × {height} at {x}, {y}: the part for Crop, Play and Send to"
            )
        elif self.document.override:
            controls.caption("Read differently from what the header says", theme.WARNING)
        else:
            controls.caption("Point at a pixel to find its bytes, or at a byte to find its pixels")
