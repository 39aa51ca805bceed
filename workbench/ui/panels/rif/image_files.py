"""Saving, exporting and reloading one image, without losing anybody's work."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.edited import EditedFile
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes, same_file
from workbench.formats import conversion, rif
from workbench.formats.palette_files import (
    palette_beside,
    palette_files,
    palette_path,
    renewed_palette_files,
)
from workbench.formats.rif import Layout
from workbench.formats.rif_document import open_rif
from workbench.formats.sheets import LARGEST_PICTURE_FILE, read_as_sheet, suffix_of
from workbench.pixels.fitting import Fitting
from workbench.pixels.palettes import RIKO4
from workbench.pixels.quantize import quantize
from workbench.progress import Report
from workbench.ui.panels.rif.export_dialog import ExportChoice, ExportFormat
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.tab import DocumentTab
from workbench.ui.state import Then, chosen_outputs, nothing
from workbench.ui.widgets import controls
from workbench.watching import Watch


def fitted_rif(source: Path, fitting: Fitting, palette: NamedPalette) -> bytes:
    """Return a picture of another format as a RIF."""
    return rif.encode_rif(fitting.apply(read_as_sheet(source).picture, palette.colours).image)


class ImageFiles:
    def __init__(self, tab: DocumentTab, known: bytes | None = None) -> None:
        """`known` is as for an EditedFile."""
        self.tab = tab
        self.workspace = tab.workspace
        # For a source in another format, which saving must leave alone: how it is fitted.
        self.fitting: Fitting | None = None
        self.edited: EditedFile[bytes] | None = None
        self._palette_watch: Watch | None = None
        if tab.source:
            self._follow(tab.source, known)

    @property
    def path(self) -> Path | None:
        return self.tab.source if self.fitting is None else None

    def _follow(self, source: Path, known: bytes | None = None) -> None:
        self.edited = EditedFile(self.workspace.watch(source), self._read, known)
        self._palette_watch = self.workspace.watch(palette_path(source))

    def use_palette_beside(self) -> None:
        """Show the RIF in the colours that were saved with it, if any were."""
        if self.path and (beside := palette_path(self.path)).is_file():
            colours = palette_beside(self.path, RIKO4)
            if not np.array_equal(colours, self.tab.palette.colours):
                self.tab.set_palette(NamedPalette(beside.name, colours))

    def _read(self, source: Path) -> bytes:
        return read_bytes(source, LARGEST_PICTURE_FILE)

    def update(self) -> None:
        if self.edited and self.edited.poll(self.tab.modified):
            self.reload()
        if self._palette_watch and self._palette_watch.changed():
            self.use_palette_beside()

    def reload(self) -> None:
        tab, edited = self.tab, self.edited
        assert edited is not None
        data = edited.reload()
        with about(edited.path):
            if self.fitting is not None:
                data = fitted_rif(edited.path, self.fitting, tab.palette)
            tab.document = open_rif(data, tab.palette.colours, tab.document.prefer_repaired)
        self.workspace.errors.pop(tab.tabs.key, None)
        self.workspace.notify(f"Reloaded {tab.name}")

    def draw_conflict(self) -> None:
        if self.edited and self.edited.conflict and controls.conflict_notice():
            self.reload()

    def save(self, then: Then = nothing) -> None:
        if self.edited and self.path and not self.tab.palette.is_own:
            saved = partial(self._saved, self.path, then)
            self.workspace.save_edited(self.edited, self._data(), saved)
        else:
            self.save_as(then)

    def save_as(self, then: Then = nothing) -> None:
        def ask(with_palette: bool) -> None:
            write = partial(self._write, with_palette=with_palette, then=then)
            self.workspace.ask_save("Save as", write, self._suggested_name(".rif"), [".rif"])

        colours = self.tab.palette.colours
        if np.array_equal(colours, RIKO4):
            ask(False)
        elif self.tab.palette.is_own or self.path:
            ask(not self.path or np.array_equal(colours, palette_beside(self.path, RIKO4)))
        else:
            self.workspace.ask(
                "Save the palette too?",
                "A RIF stores slots and no colours, so in Riko4's palette this picture will look "
                "different. Its palette can go beside it, with the Lua that sets it.",
                {
                    "Save the palette too": partial(ask, True),
                    "Fit to Riko4's colours": partial(self._fit_to_riko4, partial(ask, False)),
                    "Keep the slots": partial(ask, False),
                },
            )

    def _fit_to_riko4(self, then: Then) -> None:
        document = self.tab.document
        document.replace_all(rif.encode_rif(quantize(document.picture(), RIKO4).image))
        self.tab.set_palette(self.tab.tabs.palettes.riko4)
        then()

    def _data(self) -> bytes:
        self.tab.document.finish_step()
        return bytes(self.tab.document.data)

    def _write(self, path: Path, with_palette: bool, then: Then) -> None:
        if suffix_of(path) != ".rif":
            raise WorkbenchError(f"{path.name}: Save writes a .rif; Export writes other formats")
        saved = partial(self._saved, path, then)
        side_files = palette_files if with_palette else renewed_palette_files
        beside = side_files(path, self.tab.palette.colours)
        outputs = chosen_outputs(path, side_files=beside)
        if self.edited and self.path and same_file(path, self.path):
            # Saving over the open file still asks first if another program has changed it.
            rest = partial(self.workspace.save, outputs, beside, then=saved) if beside else saved
            self.workspace.save_edited(self.edited, self._data(), rest)
        else:
            self.workspace.save(outputs, {path: self._data(), **beside}, then=saved)

    def _saved(self, path: Path, then: Then) -> None:
        tab = self.tab
        tab.document.mark_saved()
        tab.name, tab.palette, self.fitting = path.name, replace(tab.palette, is_own=False), None
        tab.follow(path)
        self._follow(path)
        if tab.document.restored:
            self.workspace.notify(
                f"Saved {path.name} with its damage. To mend it, press Repair the file"
            )
        then()

    def ask_export(self) -> None:
        def ask_where(chosen: ExportFormat) -> None:
            export = partial(self._export, layout=chosen.layout)
            name = self._suggested_name(chosen.suffix)
            self.workspace.ask_save("Export", export, name, conversion.TARGET_SUFFIXES)

        self.workspace.show(ExportChoice(self.tab.document.counts[rif.SLOTS], ask_where))

    def _export(self, path: Path, layout: Layout, over_map: bool = False) -> None:
        picture, height = self.tab.document.picture(), self.tab.document.geometry.height
        options = conversion.Options(layout, picture.palette, over_map=over_map)
        outputs = chosen_outputs(path, [self.tab.source], is_cart=suffix_of(path) == ".p8")
        notes = []
        if picture.height < height:
            notes.append(f"it has the {picture.height:,} of {height:,} rows that the file reaches")

        def work(_: Report) -> dict[Path, bytes] | conversion.CoversMap:
            try:
                return conversion.files_for(picture, path, options, notes.append)
            except conversion.CoversMap as doubt:
                return doubt

        def finish(result: dict[Path, bytes] | conversion.CoversMap) -> None:
            if isinstance(result, dict):
                self.workspace.save(outputs, result, notes)
            else:
                again = partial(self._export, path, layout, over_map=True)
                self.workspace.ask(
                    "The map shares this space", f"{result}.", {"Write over the map": again}
                )

        self.workspace.start(f"Exporting {path.name}", work, finish)

    def _suggested_name(self, suffix: str) -> str:
        return (self.tab.name.replace("/", " ").removesuffix(".png").rsplit(".", 1)[0]) + suffix
