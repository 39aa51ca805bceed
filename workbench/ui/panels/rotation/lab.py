"""What every view of the panel shares: the sheet, the setup and its history, and results."""

import math
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.aseprite_layers import Layered
from workbench.pixels.grids import Point
from workbench.rotate.artefacts import Artefacts, Survey, find_artefacts, survey
from workbench.rotate.bake import Bake, Turned, retouched, turn_directions
from workbench.rotate.methods import Method
from workbench.rotate.rig.art import Art, assemble, lone_art
from workbench.rotate.rig.layers import with_new_layers
from workbench.rotate.rig.lights import with_lighting
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.rig.tracks import Motion
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import CLEAR, Bounds, Patch, Sprite, colour_name, nearest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.game_ground import GameGround
from workbench.ui.panels.rotation.preview import Preview, Shown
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
        # The number of the rig's animation that is on show.
        self.motion_number = 0
        # The other files that parts come from, each with what it held or why it could not be read.
        self.part_sheets: dict[Path, Sheet | str] = {}
        # The sprite's pixel that the mouse points at, directly or through the turned picture.
        self.marked: tuple[int, int] | None = None
        self.history = UndoHistory(self.setup)
        self.preview = Preview(workspace)
        self.game = GameGround(workspace)
        self.turned: Slow[Turned] = Slow(workspace)
        self.survey: Slow[Survey] = Slow(workspace)
        self._clip: Memo[Clip | str] = Memo()
        self._layered: Memo[Layered | str] = Memo()
        self._art: Memo[Art | str] = Memo()
        self._lit: Memo[Art | str] = Memo()
        self._puppet: Memo[Puppet] = Memo()
        self._reach: Memo[float] = Memo()
        self._problem: Memo[str] = Memo()
        self._artefacts: Memo[Artefacts] = Memo()
        self._bake: Memo[Bake] = Memo()

    def load(self, sheet: Sheet, setup: Setup) -> None:
        self.sheet, self.setup, self.history = sheet, setup, UndoHistory(setup)
        self.playing, self.clock, self.motion_number, self.part_sheets = True, 0.0, 0, {}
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
        if not isinstance(self.cut, str):
            self.setup = with_new_layers(sheet, self.setup)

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
    def art(self) -> Art | str:
        """The rig's parts, or why there are none."""
        cut, setup, rig = self.cut, self.setup, self.setup.rig
        if isinstance(cut, str):
            return cut
        sheets = None if rig.is_plain else tuple(self.part_sheets.values())

        def make() -> Art:
            return (
                lone_art(cut, setup)
                if rig.is_plain
                else assemble(self.sheet, setup, self.part_sheet)
            )

        painted = rig.shadow and rig.shadow.painted
        art = self._art.get(
            (cut, setup.pivot, rig.parts, rig.points, painted, sheets), lambda: attempt(make)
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

    @property
    def motion(self) -> Motion | None:
        motions = self.setup.rig.motions
        return next(
            (m for m in motions if m.number == self.motion_number), next(iter(motions), None)
        )

    @property
    def frames(self) -> range:
        """The puppet's frames that play: those of one animation, if the rig has any."""
        if motion := self.motion:
            motions = self.setup.rig.motions
            first = sum(each.frames for each in motions[: motions.index(motion)])
            return range(first, first + motion.frames)
        return range(1 if isinstance(self.art, str) else len(self.puppet.moments))

    @property
    def _durations(self) -> tuple[int, ...]:
        if motion := self.motion:
            return (motion.duration,) * motion.frames
        return (1,) if isinstance(self.art, str) else self.puppet.durations

    @property
    def step(self) -> int:
        """Which of `frames` is on show."""
        ends = list(accumulate(self._durations))
        return bisect_right(ends, self.clock % ends[-1])

    @property
    def frame(self) -> int:
        return self.frames[self.step]

    def show_frame(self, step: int) -> None:
        self.playing, self.clock = False, sum(self._durations[:step])

    @property
    def own_frame(self) -> int:
        """The frame of the setup's own sprite that goes with the one on show."""
        return 0 if isinstance(cut := self.cut, str) else self.step % len(cut.frames)

    @property
    def sprite(self) -> Sprite:
        return self.clip.frames[self.own_frame]

    @property
    def reach(self) -> float:
        """The radius round the pivot that a view should show."""
        setup = self.setup
        if not setup.rig.is_plain:
            return (
                self._reach.get(self.puppet, lambda: self.puppet.reach(setup.pivot)) * setup.scale
            )
        return setup.pose.reach(*setup.size) if setup.playground else self.clip.reach(setup.pose)

    def square(self, margin: int = 0) -> Bounds:
        """Return the screen pixels that hold the sprite at any angle."""
        radius = math.ceil(self.reach) + margin
        return -radius, -radius, radius, radius

    @property
    def look(self) -> tuple[object, ...]:
        """What a method's pictures depend on, besides the angle."""
        setup = self.setup
        return self.puppet, setup.flip_x, setup.flip_y, setup.scale, setup.faces

    def shown_by(self, preview: Preview, method: Method) -> Shown:
        playing = self.frames if self.playing else range(self.frame, self.frame + 1)
        return preview.picture(
            self.puppet, playing, self.frame, method, self.setup.pose, self.spinning
        )

    @property
    def shown(self) -> Shown:
        return self.shown_by(self.preview, self.setup.method)

    @property
    def runs_in_cart(self) -> bool:
        """Tell whether a cart could turn the sprite itself, as it is shown."""
        return bool(self.setup.method.function) and self.setup.rig.is_plain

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
        self.turned.get(self._bake_key, partial(turn_directions, self.puppet, self.setup))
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
