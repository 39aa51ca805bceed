"""The sheet and the setup that are open, their history, and the art that they give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.aseprite_layers import Layered
from workbench.pixels.grids import Point
from workbench.resources import asset
from workbench.rotate.opening import first_setup
from workbench.rotate.rig.art import Art, assemble, lone_art
from workbench.rotate.rig.layers import with_new_layers
from workbench.rotate.rig.lights import with_lighting
from workbench.rotate.rig.model import Rig
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.sources import Reader
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, colour_name
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.results import attempt, problem_of
from workbench.ui.state import Workspace
from workbench.ui.undo import UndoHistory


class SpriteDocument:
    def __init__(self, workspace: Workspace, sheet: Sheet, setup: Setup) -> None:
        self.workspace = workspace
        self._clip: Memo[Clip | str] = Memo()
        self._layered: Memo[Layered | str] = Memo()
        self._art: Memo[Art | str] = Memo()
        self._lit: Memo[Art | str] = Memo()
        self._puppet: Memo[Puppet] = Memo()
        self._problem: Memo[str] = Memo()
        self.load(sheet, setup)

    def load(self, sheet: Sheet, setup: Setup) -> None:
        self.sheet, self.setup = sheet, setup
        # Undo also takes back "Treat as a PICO-8 sheet", which changes the selection.
        self.history = UndoHistory((setup, sheet.is_pico8))
        # The other files that parts come from, each with what it held or why it could not be read.
        self.part_sheets: dict[Path, Sheet | str] = {}

    def open_sample(self, name: str) -> None:
        self.workspace.open(asset(f"rigs/{name}.rotation"), "rotation")

    def reload(self, sheet: Sheet) -> None:
        """Take the sheet's new contents.

        An indexed picture that gains a colour may number all of them afresh.
        """
        slot = self.setup.selection.transparent
        was = self.sheet.swatches.get(slot) if isinstance(slot, int) and slot != CLEAR else None
        if was is not None and not np.array_equal(sheet.swatches.get(slot, ()), was):
            self.select(transparent=colour_name(was))
        was_whole, self.sheet = self.is_whole, replace(sheet, is_pico8=self.sheet.is_pico8)
        if was_whole and not self.sheet.is_pico8:
            self.select(size=self.page_size)
        if not isinstance(self.cut, str):
            self.setup = with_new_layers(self.sheet, self.setup)

    def part_sheet(self, path: Path) -> Sheet:
        if path not in self.part_sheets:
            self.part_sheets[path] = attempt(partial(load_sheet, path))
        if isinstance(sheet := self.part_sheets[path], str):
            raise WorkbenchError(sheet)
        return sheet

    @property
    def layer_count(self) -> int:
        sheet = self.sheet
        layered = self._layered.get(sheet, lambda: attempt(lambda: sheet.layered))
        return 0 if isinstance(layered, str) else len(layered.layers)

    @property
    def protected(self) -> list[Path]:
        """The files that no export may replace."""
        return [*self.sheet.protected, *self.part_sheets]

    @property
    def stem(self) -> str:
        """What the names of exports start with."""
        return self.sheet.name.partition(".")[0].replace(" ", "_") or "sprite"

    @property
    def page_size(self) -> tuple[int, int]:
        return self.sheet.page_size(self.setup.selection)

    @property
    def is_whole(self) -> bool:
        """Tell whether the sprite is all of the picture."""
        return self.setup.size == self.page_size

    @property
    def reader(self) -> Reader:
        return Reader(self.sheet, self.setup.selection, self.part_sheet)

    def change(self, **changes: Any) -> None:
        if any(getattr(self.setup, name) != value for name, value in changes.items()):
            self.setup = replace(self.setup, **changes)

    def select(self, **changes: Any) -> None:
        if any(getattr(self.setup.selection, name) != value for name, value in changes.items()):
            self.setup = self.setup.selecting(self.sheet.is_pico8, **changes)

    def take(self, corners: tuple[Point, ...], size: tuple[int, int]) -> None:
        """Select other rectangles of the sheet."""
        if (corners, size) != (self.setup.selection.corners, self.setup.size):
            self.select(corners=corners, size=size)
            self.change(position=(64, 64))

    def attempt(self, make: Callable[[], Setup | Rig]) -> None:
        """Take a new setup or a new rig, or else say why it cannot be made."""
        try:
            new = make()
            self.setup = new if isinstance(new, Setup) else replace(self.setup, rig=new)
        except WorkbenchError as error:
            self.workspace.notify(f"Not done: {error}")

    def toggle_pico8(self) -> None:
        """Treat a picture as a PICO-8 sheet, or such a sheet as a picture."""
        old, selection = self.setup, self.setup.selection
        is_keyed = selection.transparent != CLEAR and not selection.edge_only
        self.sheet = replace(self.sheet, is_pico8=not self.sheet.is_pico8)
        new = first_setup(self.sheet, selection.transparent if is_keyed else None)
        kept = {name: getattr(old, name) for name in ("angle", "directions", "retouches", "rig")}
        self.setup = replace(new, **kept)

    def settle(self) -> None:
        """End a gesture, which makes one step to undo."""
        self.history.settle((self.setup, self.sheet.is_pico8))

    def spin_to(self, angle: float) -> None:
        """Set the angle without making a step to undo."""
        was, (settled, is_pico8) = self.setup, self.history.settled
        self.change(angle=angle)
        settled = self.setup if settled is was else replace(settled, angle=angle)
        self.history.settled = settled, is_pico8

    def undo(self) -> None:
        self._go_to(*self.history.undo((self.setup, self.sheet.is_pico8)))

    def redo(self) -> None:
        self._go_to(*self.history.redo((self.setup, self.sheet.is_pico8)))

    def _go_to(self, setup: Setup, is_pico8: bool) -> None:
        self.setup = setup
        if is_pico8 != self.sheet.is_pico8:
            self.sheet = replace(self.sheet, is_pico8=is_pico8)

    @property
    def cut(self) -> Clip | str:
        """The frames, even if they are too large to turn, or why there are none."""
        sheet, selection = self.sheet, self.setup.selection
        return self._clip.get((sheet, selection), lambda: attempt(lambda: sheet.cut(selection)))

    @property
    def art(self) -> Art | str:
        """The rig's parts, or why there are none."""
        cut, setup, rig = self.cut, self.setup, self.setup.rig
        if isinstance(cut, str):
            return cut
        if rig.is_plain:
            return self._art.get((cut, setup.pivot, rig.parts), lambda: lone_art(cut, setup))
        painted, sheets = rig.shadow and rig.shadow.painted, tuple(self.part_sheets.values())
        key = cut, setup.pivot, rig.parts, rig.points, painted, sheets
        art = self._art.get(
            key, lambda: attempt(partial(assemble, self.sheet, setup, self.part_sheet))
        )
        if isinstance(art, str) or not rig.light:
            return art
        lit = partial(with_lighting, art, self.sheet, rig, self.part_sheet)
        return self._lit.get((art, rig.light.map_file), lambda: attempt(lit))

    @property
    def puppet(self) -> Puppet:
        if isinstance(art := self.art, str):
            raise WorkbenchError(art)
        return self._puppet.get((art, self.setup.rig), lambda: Puppet(art, self.setup.rig))

    @property
    def problem(self) -> str:
        """Why there is no sprite to show, or nothing."""
        if isinstance(art := self.art, str):
            return art
        puppet, setup = self.puppet, self.setup
        return self._problem.get(
            (puppet, setup.scale), lambda: problem_of(lambda: puppet.check(setup))
        )

    @property
    def clip(self) -> Clip:
        if isinstance(cut := self.cut, str):
            raise WorkbenchError(cut)
        return cut
