"""The options of `workbench rotate` that pose a rig's parts, or add drawings of a sprite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.cli.angles import parse_angle, parse_facing
from workbench.cli.common import parse_whole_numbers
from workbench.errors import WorkbenchError
from workbench.rotate.opening import whole_setup
from workbench.rotate.rig.editing import held, with_part
from workbench.rotate.rig.layers import from_layers
from workbench.rotate.rig.model import Redrawn, Source
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet, load_sheet


@dataclass(frozen=True)
class RigPicks:
    """The options as they were typed."""

    poses: Sequence[str] = ()
    drawings: Sequence[str] = ()
    # Whether each part is exported alone.
    parts: bool = False

    def posed(self, sheet: Sheet, setup: Setup) -> Setup:
        """A picture with no rig gets one from its layers, if an option speaks of parts."""
        if (self.poses or self.parts) and setup.rig.is_uncut:
            setup = from_layers(sheet, setup)
        for text in self.poses:
            part, _, angle = text.rpartition("=")
            if not part:
                raise WorkbenchError(f"--pose: expected one such as turret=90deg, found {text!r}")
            degrees = round(parse_angle(angle, "--pose") * 360, 6)
            setup = replace(setup, rig=held(setup.rig, part, degrees))
        return setup

    def drawn(self, setup: Setup) -> Setup:
        """Add the drawings. Their angles are ways to point, so `setup.faces` must be known."""
        if not self.drawings:
            return setup
        part, *others = setup.rig.parts
        if others:
            raise WorkbenchError("--drawing is for one sprite: add a rig's drawings in the window")
        drawings = (*part.drawings, *(_drawing(each, setup) for each in self.drawings))
        return replace(setup, rig=with_part(setup.rig, part.name, drawings=drawings))


def _drawing(text: str, setup: Setup) -> Redrawn:
    way, _, place = text.partition("=")
    if not place:
        raise WorkbenchError(f"--drawing: expected one such as 45deg=ship_45.png, found {text!r}")
    angle = round((parse_facing(way, "--drawing") - setup.faces) * 360, 2) % 360
    if re.fullmatch(r"[0-9, ]+", place):
        x, y, width, height = parse_whole_numbers("--drawing", place, "16,0,16,16")
        selection = replace(setup.selection, corners=((x, y),), size=(width, height))
        return Redrawn(Source(selection=selection), angle)
    return Redrawn(Source(place, whole_setup(load_sheet(Path(place))).selection), angle)
