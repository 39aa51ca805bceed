"""Closes the wedge, and the gap in the outline, that open where a limb bends."""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.rotate.neighbours import rim, touching
from workbench.rotate.rig.model import Pair
from workbench.rotate.rig.paints import Paints
from workbench.rotate.rig.shapes import inks_of
from workbench.rotate.rig.sources import Piece
from workbench.rotate.sprite import CLEAR, Colours, Patch, enclosing

# The thickest limb that is allowed for, in pixels from its middle.
LARGEST_RADIUS = 24


@dataclass(frozen=True, eq=False)
class Seam:
    # Half the limb's thickness at its joint.
    radius: float
    # The slots of its outline, the commonest first.
    inks: Colours
    # The colour of a disc that lies under the joint, where the two parts only meet end to end.
    plug: int | None

    def sealed(self, part: Patch, parent: Patch, joint: Pair, scale: float) -> Patch:
        """Return a turned part with what must show where neither it nor its parent is drawn."""
        (x, y), side = map(math.floor, joint), math.ceil(self.radius * scale) + 3
        box = x - side, y - side, x + side + 1, y + side + 1
        rows, columns = np.indices((2 * side + 1,) * 2) - side + 0.5 - part.inset
        distance = np.hypot(columns + x - joint[0], rows + y - joint[1])
        own, is_open = part.within(box), parent.within(box) == CLEAR
        if self.plug is not None:
            disc = distance < self.radius * scale
            shown = disc & is_open & (own == CLEAR)
            own[shown] = self.plug
            if len(self.inks):
                own[shown & rim(disc)] = self.inks[0]
        if len(self.inks):
            paint = (
                (own != CLEAR) & ~np.isin(own, self.inks) & (distance <= self.radius * scale + 1)
            )
            own[touching(paint) & is_open & (own == CLEAR)] = self.inks[0]
        left, top, *_ = bounds = enclosing([box, part.bounds])
        cells = part.within(bounds)
        cells[Patch(own, box[0] - left, box[1] - top).box] = own
        return replace(part, cells=cells, left=left, top=top).cropped()


def seam_between(own: Piece, parent: Piece, joint: Pair, paints: Paints) -> Seam:
    (x, y), side = map(math.floor, joint), LARGEST_RADIUS
    bounds = x - side, y - side, x + side + 1, y + side + 1
    mine, theirs = (
        replace(it, frames=it.frames[:1]).within(bounds).frames[0] for it in (own, parent)
    )
    rows, columns = np.indices(mine.shape) - side + 0.5
    distance = np.hypot(columns + x - joint[0], rows + y - joint[1])
    radius = float(distance[(mine == 0) & (theirs == 0)].min(initial=side))
    disc, inks, plug = distance < radius, inks_of(np.where(mine != 0, mine, theirs)), None
    if (disc & (mine == 0)).any() and (disc & (theirs == 0)).any():
        colours = mine[disc & (mine != 0)]
        paint = colours[~np.isin(colours, inks)]
        found, counts = np.unique(paint if len(paint) else colours, return_counts=True)
        plug = int(paints.slots(found)[counts.argmax()])
    return Seam(radius, paints.slots(inks), plug)
