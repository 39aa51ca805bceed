"""What the user chose about the light. Everything else is found in the art."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

from msgspec import Meta

from workbench.errors import WorkbenchError

MOST_STRENGTH = 2.0

# Colours as "#rrggbb".
Ramp = tuple[str, ...]


@dataclass(frozen=True)
class Light:
    # Where the art is lit from, in turns anticlockwise from the right. None finds it.
    lamp: float | None = None
    # 0 is plain turning, and 1 is as much light and shade as the art has.
    strength: float = 1.0
    # Ramps that the user made, by joining or splitting. Other colours are grouped for them.
    ramps: tuple[Ramp, ...] = ()
    # Colours that never change.
    unlit: tuple[str, ...] = ()
    # A normal map or a height map. Without one, any that goes with the sheet is used.
    map_file: Annotated[str, Meta(pattern="^[^\0]*$")] = ""

    def __post_init__(self) -> None:
        if self.lamp is not None and not 0 <= self.lamp <= 1:
            raise WorkbenchError(f"expected a lamp at 0 to 1 turns, found {self.lamp:g}")
        if not 0 <= self.strength <= MOST_STRENGTH:
            raise WorkbenchError(
                f"expected a light's strength of 0 to {MOST_STRENGTH:g}, found {self.strength:g}"
            )
        for name in (*self.unlit, *(name for ramp in self.ramps for name in ramp)):
            if not re.fullmatch("#[0-9a-fA-F]{6}", name):
                raise WorkbenchError(f"expected a colour such as #ff8000, found {name!r}")

    def with_ramp(self, colours: Iterable[str]) -> "Light":
        """Make these colours a ramp, taking each from wherever it was."""
        ramp = tuple(colours)
        rest = self._without(ramp)
        return replace(rest, ramps=(*rest.ramps, ramp)) if ramp else rest

    def with_unlit(self, colours: Iterable[str]) -> "Light":
        names = tuple(colours)
        rest = self._without(names)
        return replace(rest, unlit=(*rest.unlit, *names))

    def _without(self, names: Ramp) -> "Light":
        ramps = (tuple(each for each in ramp if each not in names) for ramp in self.ramps)
        unlit = tuple(each for each in self.unlit if each not in names)
        return replace(self, ramps=tuple(filter(None, ramps)), unlit=unlit)
