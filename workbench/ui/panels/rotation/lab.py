"""What every view of the panel shares: the sheet, the setup and its history, and results."""

import math
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.grids import Point
from workbench.rotate.artefacts import Artefacts, Survey, find_artefacts, survey
from workbench.rotate.bake import Bake, Turned, retouched, turn_directions
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import CLEAR, Bounds, Patch, Sprite, colour_name, nearest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.game_ground import GameGround
from workbench.ui.panels.rotation.preview import Preview
from workbench.ui.panels.rotation.results import Slow, attempt, problem_of
from workbench.ui.state import Workspace
from workbench.ui.undo import UndoHistory

SNAP_STEPS = 8
# What shows through transparency. The first sets off both black outlines and white ones.
GROUNDS = {
    "Slate": theme.rgb(0x4A5266),
    "Dark": theme.rgb(0x181A21),
    "Light": theme.rgb(0xD9DCE3),
    "Sky": theme.rgb(0x7FB2E0),
    "Chequered": None,
}


class Lab:
    def __init__(self, workspace: Workspace, sheet: Sheet, setup: Setup) -> None:
        self.workspace = workspace
        self.sheet, self.setup = sheet, setup
        self.spinning = False
        self.snapping = False
        # Whether the animation plays, and how many milliseconds into it the frame on show is.
        self.playing = True
        self.clock = 0.0
        # The sprite's pixel that the mouse points at, directly or through the turned picture.
        self.marked: tuple[int, int] | None = None
        self.history = UndoHistory(self.setup)
        self.preview = Preview(workspace)
        self.game = GameGround(workspace)
        self.turned: Slow[Turned] = Slow(workspace)
        self.survey: Slow[Survey] = Slow(workspace)
        self._clip: Memo[Clip | str] = Memo()
        self._problem: Memo[str] = Memo()
        self._artefacts: Memo[Artefacts] = Memo()
        self._bake: Memo[Bake] = Memo()

    def load(self, sheet: Sheet, setup: Setup) -> None:
        self.sheet, self.setup, self.history = sheet, setup, UndoHistory(setup)
        self.playing, self.clock = True, 0.0
        self.game.path = sheet.path if sheet.rom else None

    def reload(self, sheet: Sheet) -> None:
        """Take the sheet's new contents.

        An indexed picture that gains a colour may number all of them afresh.
        """
        slot = self.setup.selection.transparent
        was = self.sheet.swatches.get(slot) if isinstance(slot, int) and slot != CLEAR else None
        if was is not None and not np.array_equal(sheet.swatches.get(slot, ()), was):
            self.select(transparent=colour_name(was))
        whole = self.setup.size == self.sheet.pages(self.setup.selection.described).size
        self.sheet = sheet
        if whole and not self.setup.playground:
            self.select(size=sheet.pages(self.setup.selection.described).size)

    @property
    def stem(self) -> str:
        """What the names of exports start with."""
        return self.sheet.name.partition(".")[0].replace(" ", "_") or "sprite"

    @property
    def ground_name(self) -> str:
        name = self.workspace.settings.get("rotation.ground", "")
        return name if name in GROUNDS else next(iter(GROUNDS))

    @property
    def ground(self) -> int | None:
        return GROUNDS[self.ground_name]

    def change(self, **changes: Any) -> None:
        if any(getattr(self.setup, name) != value for name, value in changes.items()):
            self.setup = replace(self.setup, **changes)

    def select(self, **changes: Any) -> None:
        self.setup = self.setup.selecting(**changes)

    def take(self, corners: tuple[Point, ...], size: tuple[int, int]) -> None:
        """Select other rectangles of the sheet."""
        if (corners, size) != (self.setup.selection.corners, self.setup.size):
            self.select(corners=corners, size=size)
            self.change(position=(64, 64))

    def turn_to(self, angle: float) -> None:
        """Set the angle as a slider or a drag does."""
        steps = SNAP_STEPS if self.snapping else 1000 if self.setup.playground else 360
        self.stop_at(nearest(angle * steps) / steps)

    def stop_at(self, angle: float) -> None:
        self.spinning = False
        self.change(angle=angle)

    def settle(self) -> None:
        """End a gesture, which makes one step to undo."""
        self.history.settle(self.setup)

    def spin_to(self, angle: float) -> None:
        """Set the angle without making a step to undo."""
        was, history = self.setup, self.history
        self.change(angle=angle)
        is_settled = history.settled is was
        history.settled = self.setup if is_settled else replace(history.settled, angle=angle)

    def undo(self) -> None:
        self.setup = self.history.undo(self.setup)

    def redo(self) -> None:
        self.setup = self.history.redo(self.setup)

    @property
    def cut(self) -> Clip | str:
        """The frames, even if they are too large to turn, or why there are none."""
        sheet, selection = self.sheet, self.setup.selection
        return self._clip.get((sheet, selection), lambda: attempt(lambda: sheet.cut(selection)))

    @property
    def problem(self) -> str:
        """Why there is no sprite to show, or nothing."""
        cut = self.cut
        if isinstance(cut, str):
            return cut
        key = cut, self.setup.pivot, self.setup.scale
        return self._problem.get(key, lambda: problem_of(lambda: self.setup.check(cut)))

    @property
    def clip(self) -> Clip:
        if isinstance(cut := self.cut, str):
            raise WorkbenchError(cut)
        return cut

    @property
    def frame(self) -> int:
        if isinstance(cut := self.cut, str) or len(cut.frames) == 1:
            return 0
        ends = list(accumulate(cut.durations))
        return bisect_right(ends, self.clock % ends[-1])

    def show_frame(self, frame: int) -> None:
        self.playing, self.clock = False, sum(self.clip.durations[:frame])

    @property
    def sprite(self) -> Sprite:
        return self.clip.frames[self.frame]

    @property
    def reach(self) -> float:
        """The radius round the pivot that a view should show."""
        setup = self.setup
        return setup.pose.reach(*setup.size) if setup.playground else self.clip.reach(setup.pose)

    def square(self, margin: int = 0) -> Bounds:
        """Return the screen pixels that hold the sprite at any angle."""
        radius = math.ceil(self.reach) + margin
        return -radius, -radius, radius, radius

    @property
    def look(self) -> tuple[object, ...]:
        """What a method's pictures depend on, besides the angle."""
        setup = self.setup
        return self.clip, setup.pivot, setup.flip_x, setup.flip_y, setup.scale, setup.faces

    @property
    def sources(self) -> Patch:
        setup = self.setup
        return self.preview.sources(self.clip, self.frame, setup.method, setup.pose, self.spinning)

    @property
    def artefacts(self) -> Artefacts:
        setup, sources = self.setup, self.sources
        return self._artefacts.get(
            sources, lambda: find_artefacts(self.sprite, setup.pose, setup.method, sources)
        )

    @property
    def _bake_key(self) -> object:
        return self.look, self.setup.bake_method, self.setup.directions

    @property
    def bake(self) -> Bake | None:
        """The baked directions. None until the directions have been turned, which this starts."""
        self.turned.get(self._bake_key, partial(turn_directions, self.clip, self.setup))
        return self.ready_bake

    @property
    def ready_bake(self) -> Bake | None:
        turned, setup = self.turned.value, self.setup
        if turned is None or self.turned.answered != self._bake_key:
            return None
        key = turned, setup.reuse, setup.retouches
        return self._bake.get(key, lambda: retouched(turned, setup))

    def surveyed(self) -> Survey | None:
        """Return the first frame's artefacts over a whole turn, once they are known."""
        sprite, setup = self.clip.frames[0], self.setup
        return self.survey.get(
            (self.look, setup.method), lambda each: survey(sprite, setup.pose, setup.method, each)
        )
