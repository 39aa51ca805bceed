"""What every view of the panel shares: the document, the frame on show, and its turned pictures."""

import math
from bisect import bisect_right
from functools import partial
from itertools import accumulate

from workbench.rotate.artefacts import Artefacts, find_artefacts
from workbench.rotate.bake import Bake, Turned, retouched, turn_directions
from workbench.rotate.methods import Method
from workbench.rotate.reel import Reel
from workbench.rotate.rig.tracks import Motion
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import Bounds, Patch, Sprite, nearest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.document import SpriteDocument
from workbench.ui.panels.rotation.game_ground import GameGround
from workbench.ui.panels.rotation.preview import Preview, Shown
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.state import Workspace

SNAP_STEPS = 8
TURNS_PER_SECOND = 1 / 8
# The angles that a spin goes through. A slow method has few, so that it can keep each picture.
SPIN_STEPS, SLOW_SPIN_STEPS = 1000, 96
# What shows through transparency. The first sets off both black outlines and white ones.
GROUNDS = {
    "Slate": theme.rgb(0x4A5266),
    "Dark": theme.rgb(0x181A21),
    "Light": theme.rgb(0xD9DCE3),
    "Sky": theme.rgb(0x7FB2E0),
    "Chequered": None,
}


class Lab(SpriteDocument):
    def __init__(self, workspace: Workspace, sheet: Sheet, setup: Setup) -> None:
        self.spinning = self.snapping = False
        # The sprite's pixel that the mouse points at, directly or through the turned picture.
        self.marked: tuple[int, int] | None = None
        self.preview = Preview(workspace)
        self.game = GameGround(workspace)
        self.turned: Slow[Turned] = Slow(workspace)
        self._spun = 0.0
        self._reach: Memo[float] = Memo()
        self._artefacts: Memo[Artefacts] = Memo()
        self._bake: Memo[Bake] = Memo()
        self._reel: Memo[Reel] = Memo()
        super().__init__(workspace, sheet, setup)

    def load(self, sheet: Sheet, setup: Setup) -> None:
        super().load(sheet, setup)
        # Whether the animation plays, and how many milliseconds into it the frame on show is.
        self.playing, self.clock = True, 0.0
        # The number of the rig's animation that is on show.
        self.motion_number = 0
        self.game.path = sheet.path if sheet.rom else None

    @property
    def ground_name(self) -> str:
        name = self.workspace.settings.get("rotation.ground", "")
        return name if name in GROUNDS else next(iter(GROUNDS))

    @property
    def ground(self) -> int | None:
        return GROUNDS[self.ground_name]

    def turn_to(self, angle: float) -> None:
        """Set the angle as a slider or a drag does."""
        steps = SNAP_STEPS if self.snapping else 1000 if self.sheet.is_pico8 else 360
        self.stop_at(nearest(angle * steps) / steps)

    def stop_at(self, angle: float) -> None:
        self.spinning = False
        self.change(angle=angle)

    def toggle_spin(self) -> None:
        self.spinning, self._spun = not self.spinning, self.setup.angle

    def toggle_snap(self) -> None:
        self.snapping = not self.snapping
        if not self.spinning:
            self.turn_to(self.setup.angle)

    def toggle_playing(self) -> None:
        self.playing = not self.playing

    def advance(self, seconds: float) -> None:
        """Move the spin and the animation on."""
        if self.spinning:
            self._spun += seconds * TURNS_PER_SECOND
            steps = SPIN_STEPS if self.setup.method.function else SLOW_SPIN_STEPS
            steps = SNAP_STEPS if self.snapping else steps
            self.spin_to(round(self._spun * steps) % steps / steps)
            self.workspace.animate()
        if self.playing and not self.problem and len(self.frames) > 1:
            self.clock += seconds * 1000
            self.workspace.animate()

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
            unscaled = self._reach.get(self.puppet, lambda: self.puppet.reach(setup.pivot))
            return unscaled * setup.scale
        return setup.pose.reach(*setup.size) if self.sheet.is_pico8 else self.clip.reach(setup.pose)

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

    def reel_of(self, bake: Bake) -> Reel:
        return self._reel.get(bake, lambda: Reel.of(bake))
