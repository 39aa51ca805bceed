"""What the picture looks like, each with one button that acts on it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from workbench.rotate.opening import first_setup, flat_ground, without_ground
from workbench.rotate.selection import Selection
from workbench.rotate.slicing import is_strip
from workbench.rotate.sprite import CLEAR
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.stack_controls import stack_it
from workbench.ui.widgets import controls


class Suggestion(NamedTuple):
    label: str
    tip: str
    accept: Callable[[], object]


class Offers:
    def __init__(self, lab: Lab, make_rig: Callable[[], object]) -> None:
        self.lab, self._make_rig = lab, make_rig
        self._shown: list[Suggestion] = []
        self._guesses: Memo[tuple[Selection, int | str]] = Memo()

    @property
    def may_be_sheet(self) -> bool:
        """Tell whether the picture may hold several sprites, perhaps on a ground of one colour."""
        first, ground = self._guess()
        return (
            self.lab.sheet.is_pico8
            or first.size != self.lab.sheet.page_size(first)
            or ground != CLEAR
        )

    def count(self) -> int:
        """Return how many rows they take. That holds still during a drag."""
        if not imgui.is_any_mouse_down():
            self._shown = [] if self.lab.sheet.is_pico8 else list(self._find())
        return len(self._shown)

    def draw(self) -> None:
        for label, tip, accept in self._shown:
            if controls.primary(label):
                accept()
            controls.tooltip(tip)

    def _guess(self) -> tuple[Selection, int | str]:
        sheet = self.lab.sheet
        return self._guesses.get(sheet, lambda: (first_setup(sheet).selection, flat_ground(sheet)))

    def _find(self) -> Iterator[Suggestion]:
        lab, sheet, selection = self.lab, self.lab.sheet, self.lab.setup.selection
        first, ground = self._guess()
        width, height = size = lab.page_size
        if lab.setup.rig.is_plain and height > width and is_strip(size):
            yield Suggestion(
                "This looks like slices. Stack them###Slices",
                "MagicaVoxel exports a model as a column of slices",
                partial(stack_it, lab, lab.setup.rig.parts[0]),
            )
        is_first = (selection.corners, selection.size) == (first.corners, first.size)
        if is_first and first.size != sheet.page_size(first):
            yield Suggestion(
                "This is the first sprite. Take the whole picture###Whole",
                "It looks like a sheet. Click another sprite on it, or drag over several.",
                partial(take_whole, lab),
            )
        if selection.transparent == CLEAR != ground:
            yield Suggestion(
                "Remove the background###Background",
                f"Clear {sheet.colour_text(ground)} where it can be reached from the edge",
                lambda: lab.change(selection=without_ground(sheet, selection)),
            )
        elif selection.transparent == first.transparent != CLEAR and sheet.rom is None:
            yield Suggestion(
                "Magenta is transparent. Keep it###Magenta",
                "Magenta round a drawing usually stands for transparency",
                partial(lab.select, transparent=CLEAR),
            )
        if lab.setup.rig.is_uncut and (count := lab.layer_count) > 1:
            yield Suggestion(
                f"Make its {count} layers into parts###Layers",
                "Put each layer on a joint, to pose and animate",
                self._make_rig,
            )
        times = 1 if isinstance(cut := lab.cut, str) else cut.enlargement
        if times > 1 and lab.setup.scale == 1:
            yield Suggestion(
                f"Use its true size: it is saved at {times}x###True size",
                "Turn the pixels that were drawn, rather than their enlargement",
                partial(lab.change, scale=1 / times),
            )


def take_whole(lab: Lab) -> None:
    lab.select(grid=None)
    lab.take(((0, 0),), lab.page_size)
