"""Saving, exporting and reloading one image, without losing anybody's work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.edited import EditedFile
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats import conversion, rif
from workbench.formats.rif import Layout
from workbench.formats.rif_document import open_rif
from workbench.formats.sheets import LARGEST_PICTURE_FILE, read_picture, suffix_of
from workbench.pixels.palettes import RIKO4
from workbench.pixels.quantize import quantize
from workbench.progress import Report
from workbench.ui.state import chosen_outputs
from workbench.ui.widgets import controls

if TYPE_CHECKING:
    from workbench.ui.panels.rif.image_tab import ImageTab

EXPORTS = {
    "PNG": (".png", Layout.RIV2),
    "GIF": (".gif", Layout.RIV2),
    "BMP": (".bmp", Layout.RIV2),
    "PICO-8 sheet": (".p8", Layout.RIV2),
    "RIF, RIV 2": (".rif", Layout.RIV2),
    "RIF, old layout": (".rif", Layout.RIF1),
}

Then = Callable[[], object]


def nothing() -> None:
    """What follows a plain save."""


class ImageFiles:
    def __init__(self, tab: "ImageTab") -> None:
        self.tab = tab
        self.workspace = tab.workspace
        # For a source in another format, which saving must leave alone: whether to dither it.
        self.import_dither: bool | None = None
        self.edited = self._follow(tab.source) if tab.source else None

    @property
    def path(self) -> Path | None:
        return self.tab.source if self.import_dither is None else None

    def _follow(self, source: Path) -> EditedFile[bytes]:
        return EditedFile(self.workspace.watch(source), self._read)

    def _read(self, source: Path) -> bytes:
        return read_bytes(source, LARGEST_PICTURE_FILE)

    def update(self) -> None:
        if self.edited and self.edited.poll(self.tab.modified):
            self.reload()

    def reload(self) -> None:
        tab, edited = self.tab, self.edited
        assert edited is not None
        data = edited.reload()
        with about(edited.path):
            if self.import_dither is not None:
                picture = read_picture(edited.path)
                data = rif.encode_rif(
                    quantize(picture, tab.palette.colours, self.import_dither).image
                )
            tab.document = open_rif(data, tab.palette.colours, tab.document.prefer_repaired)
        self.workspace.errors.pop(tab.panel.key, None)
        self.workspace.notify(f"Reloaded {edited.path.name}")

    def draw_conflict(self) -> None:
        if self.edited and self.edited.conflict and controls.conflict_notice():
            self.reload()

    def save(self, then: Then = nothing) -> None:
        if self.edited and self.path:
            saved = partial(self._saved, self.path, then)
            self.workspace.save_edited(self.edited, self._data(), saved)
        else:
            self.save_as(then)

    def save_as(self, then: Then = nothing) -> None:
        ask = partial(
            self.workspace.ask_save,
            "Save as",
            partial(self._write, then=then),
            self._suggested_name(".rif"),
            [".rif"],
        )
        if self.path or np.array_equal(self.tab.palette.colours, RIKO4):
            ask()
            return
        self.workspace.ask(
            "Colours will change",
            "A RIF stores slots and no colours, so in Riko4's palette this picture will look "
            "different, unless its pixels move to the nearest Riko4 colours.",
            {"Fit to Riko4's colours": partial(self._fit_to_riko4, ask), "Keep the slots": ask},
        )

    def _fit_to_riko4(self, then: Then) -> None:
        document = self.tab.document
        document.replace_all(rif.encode_rif(quantize(document.picture(), RIKO4).image))
        self.tab.set_palette(self.tab.panel.palettes[0])
        then()

    def _data(self) -> bytes:
        self.tab.document.finish_step()
        return bytes(self.tab.document.data)

    def _write(self, path: Path, then: Then) -> None:
        if suffix_of(path) != ".rif":
            raise WorkbenchError(f"{path.name}: Save writes a .rif; Export writes other formats")
        saved = partial(self._saved, path, then)
        self.workspace.save(chosen_outputs(path), {path: self._data()}, then=saved)

    def _saved(self, path: Path, then: Then) -> None:
        tab = self.tab
        tab.document.mark_saved()
        tab.name, tab.source = path.name, path
        self.import_dither, self.edited = None, self._follow(path)
        if tab.document.restored:
            self.workspace.notify(f"Saved {path.name} as it was; Repair the file mends it")
        then()

    def ask_export(self, kind: str) -> None:
        suffix, layout = EXPORTS[kind]
        ask = partial(
            self.workspace.ask_save,
            "Export",
            partial(self._export, layout=layout),
            self._suggested_name(suffix),
            conversion.TARGET_SUFFIXES,
        )
        transparent = self.tab.document.counts[rif.SLOTS]
        if layout is Layout.RIF1 and transparent:
            self.workspace.ask(
                "Transparency will be lost",
                f"The old layout has no mask: {transparent:,} transparent pixels will be slot 0.",
                {"Lose the transparency": ask},
            )
        else:
            ask()

    def _export(self, path: Path, layout: Layout, over_map: bool = False) -> None:
        picture, height = self.tab.document.picture(), self.tab.document.geometry.height
        options = conversion.Options(layout, picture.palette, over_map=over_map)
        outputs = chosen_outputs(path, [self.tab.source], is_cart=suffix_of(path) == ".p8")
        notes = []
        if picture.height < height:
            notes.append(f"it has the {picture.height:,} of {height:,} rows that the file reaches")

        def work(_: Report) -> bytes | conversion.CoversMap:
            try:
                return conversion.encode_for(picture, path, options, notes.append)
            except conversion.CoversMap as doubt:
                return doubt

        def finish(result: bytes | conversion.CoversMap) -> None:
            if isinstance(result, bytes):
                self.workspace.save(outputs, {path: result}, notes)
            else:
                again = partial(self._export, path, layout, over_map=True)
                self.workspace.ask(
                    "The map shares this space", f"{result}.", {"Write over the map": again}
                )

        self.workspace.start(f"Exporting {path.name}", work, finish)

    def _suggested_name(self, suffix: str) -> str:
        return (self.tab.name.replace("/", " ").removesuffix(".png").rsplit(".", 1)[0]) + suffix
