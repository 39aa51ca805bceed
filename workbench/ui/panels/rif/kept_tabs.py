"""The inspector's tabs as a draft keeps them, and the way back from that."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from workbench.errors import about
from workbench.formats.rif import SLOTS
from workbench.formats.sheets import read_rif_file
from workbench.pixels.fitting import Fitting
from workbench.ui.panels.rif.compare_tab import CompareTab
from workbench.ui.panels.rif.folder_tab import FolderTab
from workbench.ui.panels.rif.image_files import fitted_rif
from workbench.ui.panels.rif.image_tab import ImageTab
from workbench.ui.panels.rif.import_tab import ImportTab
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.tab import Tab, Tabs


class KeptTab(msgspec.Struct, frozen=True):
    kind: Literal["image", "folder", "import", "compare"]
    name: str
    source: str | None
    is_current: bool
    # Its name, its RGB bytes, and whether it is the picture's own.
    palette: tuple[str, Annotated[bytes, Meta(min_length=3 * SLOTS)], bool]
    # Whether to dither, and the slots that the user chose.
    fitting: tuple[bool, tuple[tuple[bytes, int], ...]] | None = None
    # For work that no file holds: the RIF, what it was when last saved, and what its source held.
    work: tuple[bytes, bytes, bytes | None] | None = None
    # The numbers of the tabs that are compared.
    sides: tuple[int, ...] = ()


def kept(tabs: Tabs) -> Iterator[KeptTab]:
    for tab in tabs:
        palette = tab.palette.name, tab.palette.colours.tobytes(), tab.palette.is_own
        source = str(tab.watch.path) if tab.watch else None
        shared = tab.name, source, tab is tabs.current, palette
        if isinstance(tab, ImageTab):
            edited, work = tab.files.edited, None
            if tab.is_unsaved or not edited:
                work = tab.frozen_data, tab.document.saved, edited.content if edited else None
            yield KeptTab("image", *shared, _kept_fitting(tab.files.fitting), work)
        elif isinstance(tab, CompareTab):
            sides = (
                n for side in (tab.first, tab.second) for n, it in enumerate(tabs) if it is side
            )
            yield KeptTab("compare", *shared, sides=tuple(sides))
        elif isinstance(tab, ImportTab):
            yield KeptTab("import", *shared, _kept_fitting(tab.fitting))
        else:
            yield KeptTab("folder", *shared)


def _kept_fitting(fitting: Fitting | None) -> tuple[bool, tuple[tuple[bytes, int], ...]] | None:
    return (fitting.dither, tuple(fitting.choices.items())) if fitting else None


def bring_back(tabs: Tabs, states: list[KeptTab]) -> list[Tab | None]:
    """Make each tab again. One that holds no work is None if its file is gone or unreadable."""
    made: list[Tab | None] = [None] * len(states)
    for number, state in enumerate(states):
        if state.kind != "compare":
            with nullcontext() if state.work else tabs.workspace.acting_for(tabs.key):
                made[number] = _tab(tabs, state)
    for number, state in enumerate(states):
        sides = [
            each for n in state.sides for each in made[n : n + 1] if isinstance(each, ImageTab)
        ]
        if sides and (second := sides[1] if sides[1:] else _source(state)):
            with tabs.workspace.acting_for(tabs.key):
                made[number] = CompareTab(sides[0], second)
    return made


def _source(state: KeptTab) -> Path | None:
    return Path(state.source) if state.source and Path(state.source).exists() else None


def _tab(tabs: Tabs, state: KeptTab) -> Tab | None:
    source, palette = _source(state), _palette(tabs, *state.palette)
    fitting = state.fitting and Fitting(state.fitting[0], dict(state.fitting[1]))
    if state.work:
        data, saved, known = state.work
        tab = ImageTab(tabs, state.name, data, source, known)
        tab.document.saved = b"" if state.source and not source else saved
        tab.files.fitting = fitting if source else None
        tab.set_palette(palette)
        return tab
    if source and state.kind == "image":
        with about(source):
            data = fitted_rif(source, fitting, palette) if fitting else read_rif_file(source)
            tab = ImageTab(tabs, state.name, data, source)
        tab.files.fitting = fitting
        tab.set_palette(palette)
        tab.files.use_palette_beside()
        return tab
    if source and state.kind == "folder":
        folder = FolderTab(tabs, source)
        folder.set_palette(palette)
        return folder
    if source and fitting:
        # It joins the tabs by itself, once it has been read.
        importing = ImportTab(tabs, state.name, source)
        importing.palette, importing.fitting = palette, fitting
        importing.reload()
    return None


def _palette(tabs: Tabs, name: str, colours: bytes, is_own: bool) -> NamedPalette:
    known = (it for it in tabs.palettes.known if (it.name, it.colours.tobytes()) == (name, colours))
    return next(known, None) or NamedPalette(
        name, np.resize(bytearray(colours), (len(colours) // 3, 3)), is_own
    )
