"""A picture on its way to 16 colours, before and after."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.formats.conversion import changes
from workbench.formats.rif import SLOTS, encode_rif
from workbench.formats.sheets import FrameSheet, read_as_sheet
from workbench.jobs import Job
from workbench.pixels.fitting import Fitting, own_palette
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture, Quantized, index_colours
from workbench.progress import Report
from workbench.ui import theme
from workbench.ui.commands import Command, under
from workbench.ui.panels.rif import colour_table
from workbench.ui.panels.rif.image_tab import ImageTab
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.panes import Pane, draw_panes
from workbench.ui.panels.rif.sheet_view import SheetView
from workbench.ui.panels.rif.tab import Tab, Tabs
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

OWN_COLOURS = "Use this picture's own colours"
TABLE_EM = 17


class Fitted(NamedTuple):
    sheet: FrameSheet
    before: IndexedImage
    result: Quantized
    rows: list[colour_table.Row]
    notes: list[str]


class ImportTab(Tab):
    """Fits a picture to the palette.

    Joins the tabs once it has a preview. A picture that loses nothing skips it.
    """

    icon = icons.ICON_FA_FILE_IMPORT

    def __init__(self, tabs: Tabs, name: str, origin: Path | Picture) -> None:
        super().__init__(tabs, name, origin if isinstance(origin, Path) else None)
        self.origin = origin
        self.fitting = Fitting()
        self.preview: Fitted | None = None
        self.before, self.after = PixelCanvas(), PixelCanvas()
        self._job: Job[Any] | None = None

    def reload(self) -> None:
        origin, palette, fitting = self.origin, self.palette.colours, self.fitting

        def prepare(_report: Report) -> Fitted:
            notes: list[str] = []
            if isinstance(origin, Path):
                sheet = read_as_sheet(origin, notes.append)
            else:
                sheet = FrameSheet(origin)
            before, result = index_colours(sheet.picture), fitting.apply(sheet.picture, palette)
            rows = colour_table.rows_of(before, result)
            return Fitted(sheet, before, result, rows, changes(result) + notes)

        if self._job:
            self._job.stop()
        self._job = self.workspace.start(f"Reading {self.name}", prepare, self._show)

    def set_palette(self, palette: NamedPalette) -> None:
        """Fit to another palette. The slots that the user chose were for the old one."""
        self.fitting = Fitting(self.fitting.dither)
        super().set_palette(palette)

    def fit(self, fitting: Fitting) -> None:
        if fitting != self.fitting:
            self.fitting = fitting
            self.reload()

    def toggle_dither(self) -> None:
        self.fit(replace(self.fitting, dither=not self.fitting.dither))

    def use_own_colours(self) -> None:
        if self.preview:
            colours = own_palette(self.preview.sheet.picture, SLOTS)
            self.set_palette(NamedPalette("Its own colours", colours, is_own=True))

    def _show(self, preview: Fitted) -> None:
        is_first, self.preview, self._job = self.preview is None, preview, None
        self.before.show(preview.before)
        self.after.show(preview.result.image)
        if is_first and preview.notes:
            self.tabs.add(self)
        elif is_first:
            self.accept()

    def accept(self) -> None:
        if self.preview:
            sheet, data = self.preview.sheet, encode_rif(self.preview.result.image)
            tab = ImageTab(self.tabs, self.name, data, self.source)
            tab.files.fitting = self.fitting
            tab.set_palette(self.palette)
            if sheet.grid:
                tab.sheet = SheetView(sheet.grid, sheet.frames_a_second)
            self.tabs.add(tab, instead_of=self)

    def commands(self) -> Sequence[Command]:
        return under(
            "Picture",
            Command("Import", self.accept, enabled=self._job is None),
            Command(OWN_COLOURS, self.use_own_colours),
            Command("Dither", self.toggle_dither, ticked=self.fitting.dither),
        )

    def draw(self) -> None:
        assert self.preview
        self._draw_toolbar()
        notes = self.preview.notes
        text = "; ".join(notes) or "nothing changes"
        controls.message(text[0].upper() + text[1:], theme.WARNING if notes else theme.GOOD)
        imgui.begin_child("pictures", (-em(TABLE_EM), 0))
        draw_panes([Pane("Before", self.before), Pane("After", self.after)])
        imgui.end_child()
        imgui.same_line()
        imgui.begin_group()
        controls.caption("Each colour and its slot")
        imgui.begin_child("colours")
        self.fit(colour_table.draw(self.preview.rows, self.palette.colours, self.fitting))
        imgui.end_child()
        imgui.end_group()

    def _draw_toolbar(self) -> None:
        imgui.begin_disabled(self._job is not None)
        if controls.primary(f"{icons.ICON_FA_CHECK} Import###Import"):
            self.accept()
        imgui.end_disabled()
        controls.tooltip("Open the result as a RIF. The original file stays as it is.")
        imgui.same_line()
        imgui.set_next_item_width(em(11))
        self.draw_palette_combo()
        controls.flow(em(16))
        tip = "Make a palette of its colours. Saving writes that beside the RIF, with its Lua."
        if controls.tool(icons.ICON_FA_PALETTE, OWN_COLOURS, tip, self.palette.is_own):
            self.use_own_colours()
        controls.flow(em(5))
        if imgui.checkbox("Dither", self.fitting.dither)[0]:
            self.toggle_dither()
        controls.tooltip("Mix the palette's colours to suggest those that it lacks")
