"""Recognises what was drawn: discs, small features and straight edges."""

from dataclasses import dataclass

import numpy as np

from workbench.rotate.redraw.drawing import Drawing
from workbench.rotate.redraw.edges import Straights, find_straights
from workbench.rotate.redraw.features import find_discs, find_features
from workbench.rotate.sprite import CLEAR, Patch


@dataclass(frozen=True, eq=False)
class Figures:
    discs: list[Patch]
    # Twins together, and any other feature alone.
    features: list[list[Patch]]
    straights: Straights


def recognise(drawing: Drawing) -> Figures:
    discs = find_discs(drawing)
    features = find_features(drawing, discs)
    pieces = np.zeros(drawing.colours.shape, np.int32)
    masks = [(disc.box, disc.cells == part) for disc in discs for part in (0, 1)]
    masks += [(feature.box, feature.cells != CLEAR) for twins in features for feature in twins]
    for number, (box, inside) in enumerate(masks, 1):
        pieces[box][inside] = number
    return Figures(discs, features, find_straights(drawing, pieces))
