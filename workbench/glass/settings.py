"""All that can be changed about the glass. The defaults are the original."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from workbench.errors import WorkbenchError
from workbench.glass.profile import PRESETS, parse_profile

# Red, green and blue, each from 0 to 1.
Colour = tuple[float, float, float]

RANGES: dict[str, tuple[float, float]] = {
    "segments": (3, 128),
    "spin_y": (-10, 10),
    "spin_z": (-10, 10),
    "spin_x": (-10, 10),
    "turn": (-180, 180),
    "tilt": (-180, 180),
    # No point is over 28.2 from the centre, so the camera stays outside every shape.
    "distance": (30, 200),
    "alpha": (0, 1),
    "light_height": (-90, 90),
    "light_angle": (-180, 180),
    "ambient": (0, 2),
    "shine": (0, 4),
    "outline": (0, 8),
}
TIME_RANGE = -1_000_000, 1_000_000


def require_within(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise WorkbenchError(f"{name}: expected {low:,} to {high:,}, found {value:,.10g}")


def parse_colour(name: str, text: str, length: int = 3) -> tuple[float, ...]:
    """Read hexadecimal digits, or channels from 0 to 1. A fourth channel may be left out."""
    channels: list[float] = []
    if digits := re.fullmatch(r"#?((?:[0-9a-fA-F]{2}){3,4})", text):
        channels = [each / 255 for each in bytes.fromhex(digits[1])]
    else:
        with suppress(ValueError):
            channels = [float(each) for each in text.split(",")]
    if not (3 <= len(channels) <= length and all(0 <= each <= 1 for each in channels)):
        raise WorkbenchError(
            f"{name}: expected a colour such as 1a4dff or 0.1,0.3,1, found {text!r}"
        )
    return (*channels, 1.0)[:length]


@dataclass(frozen=True)
class Glass:
    """The glass's settings. Checks its values, so every Glass can be drawn."""

    profile: str = PRESETS["glass"]
    segments: int = 16
    # Radians a second, applied in this order. Y is the glass's own axis.
    spin_y: float = 1 / 3
    spin_z: float = 1.0
    spin_x: float = 1 / 5
    # Degrees, by hand, after the spin: about the picture's vertical and horizontal axes.
    turn: float = 0.0
    tilt: float = 0.0
    distance: float = 40.0
    colour: Colour = (0.1, 0.3, 1.0)
    alpha: float = 0.8
    # Degrees: above the horizon, and round to the right from the camera.
    light_height: float = 90.0
    light_angle: float = 0.0
    ambient: float = 0.1
    shine: float = 1.0
    outline: float = 1.0
    outline_colour: Colour = (0.0, 0.0, 0.0)
    # None is the sky and the striped ground.
    background: Colour | None = None
    # The radians that each spin has made at time 0.
    phases: tuple[float, ...] = (0, 0, 0)

    def __post_init__(self) -> None:
        try:
            parse_profile(self.profile)
        except WorkbenchError as error:
            raise WorkbenchError(f"profile: {error}") from None
        for name, limits in RANGES.items():
            require_within(name.replace("_", " "), getattr(self, name), *limits)
        for name in "colour", "outline_colour", "background":
            for channel in getattr(self, name) or ():
                require_within(name.replace("_", " "), channel, 0, 1)

    @property
    def spins(self) -> tuple[float, float, float]:
        return self.spin_y, self.spin_z, self.spin_x

    def angles(self, time: float) -> list[float]:
        return [phase + rate * time for phase, rate in zip(self.phases, self.spins, strict=True)]


ORIGINAL = Glass()


def whole_turns(rate: float, seconds: float) -> int:
    """Return the nearest number of turns in that time. What spins at all makes at least one."""
    most = math.floor(RANGES["spin_y"][1] * seconds / math.tau)
    turns = min(max(round(abs(rate) * seconds / math.tau), 1), most) if rate else 0
    return turns if rate > 0 else -turns


def looped(glass: Glass, seconds: float, start: float = 0) -> Glass:
    """Fit the spin rates so that the pose at `start` stays, and comes back after `seconds`."""
    y, z, x = (whole_turns(rate, seconds) * math.tau / seconds for rate in glass.spins)
    phases = tuple(
        angle - rate * start for angle, rate in zip(glass.angles(start), (y, z, x), strict=True)
    )
    return replace(glass, spin_y=y, spin_z=z, spin_x=x, phases=phases)
