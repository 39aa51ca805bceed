"""The inspector's tabs, and the way into them for files and for pictures from other panels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import about
from workbench.files import same_file
from workbench.formats import pictures, rif
from workbench.formats.palette_files import BUILT_IN, PALETTE_SUFFIXES, load_palette
from workbench.formats.sheets import PICTURE_SUFFIXES, read_rif_file, suffix_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import count_slots, quantize
from workbench.resources import asset
from workbench.ui.panel import Claim, Command, Panel
from workbench.ui.panels.rif.folder_tab import FolderTab
from workbench.ui.panels.rif.image_tab import ImageTab
from workbench.ui.panels.rif.import_tab import ImportTab
from workbench.ui.panels.rif.tab import NamedPalette, Tab
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import canvas, controls, hex_view
from workbench.watching import Watch

SAMPLE = "rif/lighthouse.rif"


class InspectorPanel(Panel):
    key = "rif"
    title = "RIF inspector"
    icon = icons.ICON_FA_MAGNIFYING_GLASS
    gestures = (
        *canvas.GESTURES,
        ("Click a pixel", "Select its byte"),
        ("Alt+click a pixel", "Pick its slot"),
        *hex_view.GESTURES,
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.palettes = [NamedPalette(*each) for each in BUILT_IN.values()]
        # The palette that new tabs start with.
        self.palette = self.palettes[0]
        self._palette_watch: Watch | None = None
        self.tabs: list[Tab] = []
        self._tab_bar = 0
        self._show_sample()

    def _show_sample(self) -> None:
        self.add(ImageTab(self, asset(SAMPLE).name, asset(SAMPLE).read_bytes()))

    def add(self, tab: Tab, instead_of: Tab | None = None) -> None:
        if instead_of in self.tabs:
            self.tabs[self.tabs.index(instead_of)] = tab
        else:
            self.tabs.append(tab)
        self.select(tab)

    def select(self, tab: Tab) -> None:
        self.current = tab
        # ImGui keeps its own idea of the chosen tab, and catches up a frame later.
        self._selecting = True

    def remove(self, tab: Tab) -> None:
        if tab in self.tabs:
            index = self.tabs.index(tab)
            del self.tabs[index]
            if not self.tabs:
                self._show_sample()
            elif tab is self.current:
                self.select(self.tabs[max(index - 1, 0)])

    def close_tab(self, tab: Tab) -> None:
        remove = partial(self.remove, tab)
        if isinstance(tab, ImageTab) and tab.modified:
            save = partial(tab.files.save, remove)
            self.workspace.ask(
                "Unsaved changes",
                f"{tab.name} has unsaved changes.",
                {"Save": save, "Discard": remove},
            )
        else:
            remove()

    def claim(self, path: Path) -> Claim:
        suffix = suffix_of(path)
        if path.is_dir() or suffix in (".rif", ".bmp", *PALETTE_SUFFIXES):
            return Claim.PREFERS
        return Claim.CAN if suffix in PICTURE_SUFFIXES else Claim.NO

    def open(self, path: Path) -> None:
        path = path.absolute()
        showing = [tab for tab in self.tabs if tab.source and same_file(tab.source, path)]
        if showing:
            self.select(showing[0])
        elif path.is_dir():
            self.add(FolderTab(self, path))
        elif suffix_of(path) in PALETTE_SUFFIXES:
            self.open_palette(path)
        elif suffix_of(path) == ".rif" and not (
            (data := read_rif_file(path)).startswith(pictures.SIGNATURES)
        ):
            with about(path):
                self.add(ImageTab(self, path.name, data, path))
        else:
            ImportTab(self, path.name, path).reload()

    def receive(self, image: IndexedImage, name: str) -> None:
        """Keep the picture's own colours if 16 slots hold them, and its slots too if they fit."""
        used = np.flatnonzero(count_slots(image))
        slots = np.arange(rif.SLOTS) if not used.size or used[-1] < rif.SLOTS else used
        if len(slots) > rif.SLOTS:
            ImportTab(self, name, image).reload()
            return
        colours = image.palette.take(np.resize(slots, rif.SLOTS), axis=0, mode="clip")
        known = [each for each in self.palettes if np.array_equal(each.colours, colours)]
        tab = ImageTab(self, name, rif.encode_rif(quantize(image, colours).image))
        tab.set_palette(known[0] if known else NamedPalette("As it was sent", colours))
        self.add(tab)

    def use_palette(self, palette: NamedPalette) -> None:
        self.palette = palette
        self.current.set_palette(palette)

    def open_palette(self, path: Path) -> None:
        self.use_palette(self._load_palette(path))
        self._palette_watch = self.workspace.watch(path)

    def _load_palette(self, path: Path) -> NamedPalette:
        """Read a palette file, in place of its earlier colours wherever those are in use."""
        colours, remark = load_palette(path)
        palette = NamedPalette(path.name, colours)
        stale = [each for each in self.palettes if each.name == path.name]
        self.palettes = [each for each in self.palettes if each not in stale] + [palette]
        for tab in self.tabs:
            if tab.palette in stale:
                tab.set_palette(palette)
        self.palette = palette if self.palette in stale else self.palette
        self.workspace.notify(remark or f"Loaded the palette {path.name}")
        return palette

    def ask_palette(self) -> None:
        self.workspace.ask_open("Open a palette", self.open_palette, PALETTE_SUFFIXES)

    def draw_palette_choices(self) -> None:
        for palette in self.palettes:
            if imgui.selectable(controls.plain(palette.name), palette is self.current.palette)[0]:
                self.use_palette(palette)
        if imgui.selectable("From a file…", False)[0]:
            self.ask_palette()

    def draw_palette_combo(self) -> None:
        if imgui.begin_combo("##palette", controls.plain(self.current.palette.name)):
            self.draw_palette_choices()
            imgui.end_combo()
        controls.tooltip("A RIF stores slots only. The palette gives them their colours.")

    def ask_open(self) -> None:
        then = partial(self.workspace.open, panel=self.key)
        suffixes = (*PICTURE_SUFFIXES, *PALETTE_SUFFIXES)
        self.workspace.ask_open("Open a picture or a folder", then, suffixes, folders=True)

    def update(self) -> None:
        if self._palette_watch and self._palette_watch.changed():
            self._load_palette(self._palette_watch.path)
        for tab in self.tabs:
            tab.update()

    def commands(self) -> Sequence[Command]:
        close = partial(self.close_tab, self.current)
        return (
            Command("Open…", self.ask_open),
            *self.current.commands(),
            *(
                Command(f"Palette: {each.name}", partial(self.use_palette, each))
                for each in self.palettes
            ),
            Command("Palette from a file…", self.ask_palette),
            Command("Close the tab", close, imgui.Key.mod_ctrl | imgui.Key.w),
        )

    def unsaved(self) -> Sequence[str]:
        return [tab.name for tab in self.tabs if tab.modified]

    def ready(self) -> bool:
        return all(key != self.key for key, *_ in self.workspace.jobs)

    def draw(self) -> None:
        self._draw_tab_bar()
        if self._selecting:
            self.workspace.animate()
        self.current.draw()

    def draw_picture(self) -> None:
        self.current.draw_picture()

    def _draw_tab_bar(self) -> None:
        # Each layout has a window of its own, whose bar remembers another tab.
        if self._tab_bar != imgui.get_id("tabs"):
            self._tab_bar, self._selecting = imgui.get_id("tabs"), True
        if not imgui.begin_tab_bar("tabs", imgui.TabBarFlags_.fitting_policy_scroll):
            return
        for tab in list(self.tabs):
            flags: int = imgui.TabItemFlags_.no_assumed_closure | imgui.TabItemFlags_.no_tooltip
            if tab.modified:
                flags |= imgui.TabItemFlags_.unsaved_document
            if self._selecting and tab is self.current:
                flags |= imgui.TabItemFlags_.set_selected
            name = controls.plain(controls.shortened(tab.name, em(14)))
            label = f"{tab.icon} {name}###{tab.number}".strip()
            chosen, stays = imgui.begin_tab_item(label, True, flags)
            controls.tooltip(str(tab.source or tab.name))
            if chosen:
                imgui.end_tab_item()
                if tab is self.current or not self._selecting:
                    self.current, self._selecting = tab, False
            if not stays:
                self.close_tab(tab)
        if imgui.tab_item_button(f"{icons.ICON_FA_PLUS}###open", imgui.TabItemFlags_.trailing):
            self.ask_open()
        controls.tooltip("Open a picture, a palette or a folder")
        imgui.end_tab_bar()
