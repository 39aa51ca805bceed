"""A picture on its way to 16 colours, before and after."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.formats.conversion import changes
from workbench.formats.rif import encode_rif
from workbench.formats.sheets import read_picture
from workbench.jobs import Job
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture, Quantized, index_colours, quantize
from workbench.progress import Report
from workbench.ui import theme
from workbench.ui.panel import Command
from workbench.ui.panels.rif.image_tab import ImageTab
from workbench.ui.panels.rif.tab import Tab, side_by_side
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

if TYPE_CHECKING:
    from workbench.ui.panels.rif.panel import InspectorPanel

Preview = tuple[IndexedImage, Quantized, list[str]]


class ImportTab(Tab):
    """Joins the panel once it has a preview. A picture that loses nothing skips it."""

    icon = icons.ICON_FA_FILE_IMPORT

    def __init__(self, panel: "InspectorPanel", name: str, origin: Path | Picture) -> None:
        super().__init__(panel, name, origin if isinstance(origin, Path) else None)
        self.origin = origin
        self.dither = False
        self.result: Quantized | None = None
        self.notes: list[str] = []
        self.before, self.after = PixelCanvas(), PixelCanvas()
        self._job: Job[Any] | None = None

    def reload(self) -> None:
        origin, palette, dither = self.origin, self.palette.colours, self.dither

        def prepare(_report: Report) -> Preview:
            notes: list[str] = []
            picture = (
                read_picture(origin, note=notes.append) if isinstance(origin, Path) else origin
            )
            result = quantize(picture, palette, dither)
            return index_colours(picture), result, changes(result) + notes

        if self._job:
            self._job.stop()
        self._job = self.workspace.start(f"Reading {self.name}", prepare, self._show)

    def _show(self, preview: Preview) -> None:
        first = self.result is None
        before, self.result, self.notes = preview
        self._job = None
        self.before.show(before)
        self.after.show(self.result.image)
        if first and self.notes:
            self.panel.add(self)
        elif first:
            self.accept()

    def accept(self) -> None:
        if self.result is not None:
            tab = ImageTab(self.panel, self.name, encode_rif(self.result.image), self.source)
            tab.files.import_dither = self.dither
            tab.set_palette(self.palette)
            self.panel.add(tab, instead_of=self)

    def toggle_dither(self) -> None:
        self.dither = not self.dither
        self.reload()

    def commands(self) -> Sequence[Command]:
        return (
            Command("Import", self.accept, enabled=self._job is None),
            Command("Dither on or off", self.toggle_dither),
        )

    def draw(self) -> None:
        imgui.begin_disabled(self._job is not None)
        if controls.primary(f"{icons.ICON_FA_CHECK} Import###Import"):
            self.accept()
        imgui.end_disabled()
        controls.tooltip("Open the result as a RIF. The original file stays as it is.")
        imgui.same_line()
        imgui.set_next_item_width(em(12))
        self.panel.draw_palette_combo()
        imgui.same_line()
        if imgui.checkbox("Dither", self.dither)[0]:
            self.toggle_dither()
        controls.tooltip("Mix the palette's colours to suggest those that it lacks")
        text = "; ".join(self.notes) or "nothing changes"
        controls.message(text[0].upper() + text[1:], theme.WARNING if self.notes else theme.GOOD)
        side_by_side([("Before", self.before), ("After", self.after)])
