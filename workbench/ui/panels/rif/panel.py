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
from workbench.formats.json_files import fit
from workbench.formats.palette_files import PALETTE_SUFFIXES, is_palette_file
from workbench.formats.sheets import PICTURE_SUFFIXES, read_rif_file, suffix_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import count_slots, quantize
from workbench.resources import asset
from workbench.ui.commands import CTRL, Command, Standard, under
from workbench.ui.destinations import Claim
from workbench.ui.drafts import Snapshot, as_it_is
from workbench.ui.panel import Panel
from workbench.ui.panels.rif.folder_tab import FolderTab
from workbench.ui.panels.rif.image_tab import ImageTab
from workbench.ui.panels.rif.import_tab import ImportTab
from workbench.ui.panels.rif.kept_tabs import KeptTab, bring_back, kept
from workbench.ui.panels.rif.new_picture import NewPicture
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.picture_view import PENCIL
from workbench.ui.panels.rif.tab import Tab, Tabs
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import canvas, controls, hex_view

SAMPLE = "rif/lighthouse.rif"


class InspectorPanel(Panel):
    key = "rif"
    title = "RIF inspector"
    icon = icons.ICON_FA_MAGNIFYING_GLASS
    tasks = ("Picture",)
    invitation = "Inspect a RIF"
    gestures = (
        *canvas.GESTURES,
        ("Click a pixel", "Select its byte"),
        ("Alt+click a pixel", "Pick its slot"),
        *hex_view.GESTURES,
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tabs = Tabs(workspace, self.key)
        self._tab_bar = 0
        self._show_sample()
        self._untouched = tuple(kept(self.tabs))

    @property
    def current(self) -> Tab:
        return self.tabs.current

    def _show_sample(self) -> None:
        self.tabs.add(ImageTab(self.tabs, asset(SAMPLE).name, asset(SAMPLE).read_bytes()))

    def remove(self, tab: Tab) -> None:
        if tab in self.tabs:
            index = self.tabs.index(tab)
            del self.tabs[index]
            if not self.tabs:
                self._show_sample()
            elif tab is self.current:
                self.tabs.select(self.tabs[max(index - 1, 0)])

    def close_tab(self, tab: Tab) -> None:
        self.workspace.after_saving(unsaved_in([tab]), partial(self.remove, tab))

    def ask_new(self) -> None:
        def add(image: IndexedImage) -> None:
            tab = ImageTab(self.tabs, "untitled.rif", rif.encode_rif(image))
            tab.picture.use(PENCIL)
            self.tabs.add(tab)

        self.workspace.show(NewPicture(add))

    def claim(self, path: Path) -> Claim:
        suffix = suffix_of(path)
        if path.is_dir() or suffix in (".rif", ".bmp"):
            return Claim.PREFERS
        if is_palette_file(path):
            return Claim.INSISTS
        return Claim.CAN if suffix in PICTURE_SUFFIXES else Claim.NO

    def open(self, path: Path) -> None:
        path = path.absolute()
        showing = [tab for tab in self.tabs if tab.source and same_file(tab.source, path)]
        if showing:
            self.tabs.select(showing[0])
        elif path.is_dir():
            self.tabs.add(FolderTab(self.tabs, path))
        elif is_palette_file(path):
            self.tabs.palettes.open(path, self.current.set_palette)
        elif suffix_of(path) == ".rif" and not (
            (data := read_rif_file(path)).startswith(pictures.SIGNATURES)
        ):
            with about(path):
                tab = ImageTab(self.tabs, path.name, data, path)
            tab.files.use_palette_beside()
            self.tabs.add(tab)
        else:
            ImportTab(self.tabs, path.name, path).reload()

    def receive(self, image: IndexedImage, name: str) -> None:
        """Keep the picture's own colours if 16 slots hold them, and its slots too if they fit."""
        used = np.flatnonzero(count_slots(image))
        slots = np.arange(rif.SLOTS) if not used.size or used[-1] < rif.SLOTS else used
        if len(slots) > rif.SLOTS:
            ImportTab(self.tabs, name, image).reload()
            return
        colours = image.palette.take(np.resize(slots, rif.SLOTS), axis=0, mode="clip")
        known = [each for each in self.tabs.palettes.known if np.array_equal(each.colours, colours)]
        tab = ImageTab(self.tabs, name, rif.encode_rif(quantize(image, colours).image))
        tab.set_palette(known[0] if known else NamedPalette("As it was sent", colours))
        self.tabs.add(tab)

    def ask_open(self) -> None:
        then = partial(self.workspace.open, panel=self.key)
        suffixes = (*PICTURE_SUFFIXES, *PALETTE_SUFFIXES)
        self.workspace.ask_open("Open a picture or a folder", then, suffixes, folders=True)

    def update(self) -> None:
        palette = self.tabs.palettes.reloaded()
        for tab in self.tabs:
            if palette and tab.palette.name == palette.name:
                tab.set_palette(palette)
            tab.update()

    def commands(self) -> Sequence[Command]:
        close = partial(self.close_tab, self.current)
        palettes, use = self.tabs.palettes, self.current.set_palette
        return (
            Standard.NEW(self.ask_new),
            *self.current.commands(),
            *under("File", Command("Close the tab", close, CTRL + imgui.Key.w)),
            *under(
                "View/Palette",
                *(
                    Command(
                        f"Palette: {it.name}",
                        partial(palettes.choose, it, use),
                        ticked=it is self.current.palette,
                    )
                    for it in palettes.known
                ),
                Command("Palette from a file…", partial(palettes.ask_open, use)),
            ),
        )

    def begin(self) -> None:
        self.ask_open()

    def snapshot(self) -> Snapshot | None:
        states = tuple(kept(self.tabs))
        files = tuple(Path(each.source) for each in states if each.source and each.kind != "folder")
        return None if states == self._untouched else Snapshot(as_it_is, (states,), files)

    def restore(self, state: object, files_changed: bool) -> None:
        states = fit(state, list[KeptTab])
        made = bring_back(self.tabs, states)
        self.tabs[:] = list(filter(None, made)) or self.tabs
        current = (tab for tab, each in zip(made, states, strict=True) if tab and each.is_current)
        self.tabs.select(next(current, self.tabs[-1]))

    def unsaved(self) -> Sequence[Unsaved]:
        return unsaved_in(self.tabs)

    def ready(self) -> bool:
        return self.current.is_ready and all(key != self.key for key, *_ in self.workspace.jobs)

    def draw(self) -> None:
        self._draw_tab_bar()
        if self.tabs.is_selecting:
            self.workspace.animate()
        self.current.draw_gone_notice()
        self.current.draw()

    def draw_picture(self) -> None:
        self.current.draw_picture()

    def _draw_tab_bar(self) -> None:
        # Each layout has a window of its own, whose bar remembers another tab.
        if self._tab_bar != imgui.get_id("tabs"):
            self._tab_bar, self.tabs.is_selecting = imgui.get_id("tabs"), True
        if not imgui.begin_tab_bar("tabs", imgui.TabBarFlags_.fitting_policy_scroll):
            return
        for tab in list(self.tabs):
            flags: int = imgui.TabItemFlags_.no_assumed_closure | imgui.TabItemFlags_.no_tooltip
            if tab.modified:
                flags |= imgui.TabItemFlags_.unsaved_document
            if self.tabs.is_selecting and tab is self.current:
                flags |= imgui.TabItemFlags_.set_selected
            name = controls.plain(controls.shortened(tab.name, em(14)))
            icon, remark = (
                (icons.ICON_FA_TRIANGLE_EXCLAMATION, " (deleted)")
                if tab.is_gone
                else (tab.icon, "")
            )
            label = f"{icon} {name}{remark}###{tab.number}".strip()
            chosen, stays = imgui.begin_tab_item(label, True, flags)
            controls.tooltip(str(tab.source or tab.name))
            if chosen:
                imgui.end_tab_item()
                if tab is self.current or not self.tabs.is_selecting:
                    self.tabs.current, self.tabs.is_selecting = tab, False
            if not stays:
                self.close_tab(tab)
        if imgui.tab_item_button(
            f"{icons.ICON_FA_FOLDER_OPEN}###open", imgui.TabItemFlags_.trailing
        ):
            self.ask_open()
        controls.tooltip("Open a picture, a palette or a folder")
        if imgui.tab_item_button(f"{icons.ICON_FA_PLUS}###new", imgui.TabItemFlags_.trailing):
            self.ask_new()
        controls.tooltip("Start a new picture (Ctrl+N)")
        imgui.end_tab_bar()


def unsaved_in(tabs: Sequence[Tab]) -> list[Unsaved]:
    edited = (tab for tab in tabs if isinstance(tab, ImageTab) and tab.is_unsaved)
    return [Unsaved(tab.name, tab.files.save) for tab in edited]
