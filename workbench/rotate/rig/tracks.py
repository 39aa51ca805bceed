"""Animation as sparse keys, and the posture that they give a part at any frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from workbench.errors import WorkbenchError

MOST_MOTION_FRAMES = 1024

Number = Annotated[float, Meta(gt=-1e5, lt=1e5)]
Channel = Literal["angle", "x", "y", "flip", "frame", "order"]
Ease = Literal["smooth", "linear", "in", "out", "hold"]

# Each takes the share of the time between two keys, and gives the share of the change.
EASES: dict[Ease, Callable[[float], float]] = {
    "smooth": lambda time: time * time * (3 - 2 * time),
    "linear": lambda time: time,
    "in": lambda time: time * time,
    "out": lambda time: time * (2 - time),
    "hold": lambda _: 0,
}
# The channels that ease. The others jump from key to key.
EASED: tuple[Channel, ...] = "angle", "x", "y"


class Posture(NamedTuple):
    """How a part differs from the way that it was drawn. It has a field for each Channel."""

    # Degrees anticlockwise about its joint, and the pixels by which that is moved.
    angle: float = 0
    x: float = 0
    y: float = 0
    # 1 mirrors it left to right, before it is turned.
    flip: float = 0
    # Which of its own frames to show. Below 0, they play by themselves.
    frame: float = -1
    # How many places it comes forward in the drawing order.
    order: float = 0


@dataclass(frozen=True)
class Keyframe:
    frame: int
    value: Number
    # How the value goes on to the next key.
    ease: Ease = "smooth"


@dataclass(frozen=True)
class Track:
    part: str
    channel: Channel
    keys: tuple[Keyframe, ...]

    def __post_init__(self) -> None:
        frames = [each.frame for each in self.keys]
        if not frames or frames != sorted(set(frames)) or frames[0] < 0:
            raise WorkbenchError(
                f"expected the {self.channel} keys of {self.part!r} in order, at frames from 0"
            )

    def value_at(self, frame: int, loop: int | None) -> float:
        """`loop` is the length of an animation whose last key leads back to its first."""
        keys = [each for each in self.keys if not loop or each.frame < loop] or [self.keys[0]]
        if loop:
            first, last = keys[0], keys[-1]
            keys = [replace(last, frame=last.frame - loop), *keys]
            keys.append(replace(first, frame=first.frame + loop))
        before = next((each for each in keys[::-1] if each.frame <= frame), keys[0])
        after = next((each for each in keys if each.frame > frame), before)
        if after is before or self.channel not in EASED:
            return before.value
        time = (frame - before.frame) / (after.frame - before.frame)
        return before.value + (after.value - before.value) * EASES[before.ease](time)


@dataclass(frozen=True)
class Motion:
    """A named animation. Keys past its last frame wait there until it is made longer."""

    name: str = ""
    frames: int = 1
    # Of each frame, in milliseconds.
    duration: int = 100
    loops: bool = True
    tracks: tuple[Track, ...] = ()
    # Retouches refer to it by this number, so that it can be renamed.
    number: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.frames <= MOST_MOTION_FRAMES:
            raise WorkbenchError(
                f"expected an animation of 1 to {MOST_MOTION_FRAMES:,} frames, found {self.frames}"
            )
        if not 1 <= self.duration <= 60_000:
            raise WorkbenchError(f"expected a duration of 1 to 60000 ms, found {self.duration}")

    def values_at(self, frame: int) -> dict[tuple[str, Channel], float]:
        loop = self.frames if self.loops else None
        return {(each.part, each.channel): each.value_at(frame, loop) for each in self.tracks}

    def keys_of(self, part: str, channel: Channel) -> tuple[Keyframe, ...]:
        tracks = (each for each in self.tracks if (each.part, each.channel) == (part, channel))
        return next((each.keys for each in tracks), ())

    def with_keys(self, part: str, channel: Channel, keys: tuple[Keyframe, ...]) -> "Motion":
        """Replace a track. Of two keys at one frame, the later in `keys` stays."""
        others = (each for each in self.tracks if (each.part, each.channel) != (part, channel))
        by_frame = sorted({each.frame: each for each in keys}.items())
        own = [Track(part, channel, tuple(each for _, each in by_frame))] if keys else []
        return replace(self, tracks=(*others, *own))
