"""Recognises what was drawn: discs, small features and straight edges."""

from dataclasses import dataclass
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from workbench.rotate.redraw.drawing import BORDER, Drawing, study
from workbench.rotate.redraw.edges import Straights, find_straights
from workbench.rotate.redraw.features import find_discs, find_features
from workbench.rotate.sprite import CLEAR, Patch, Sprite


@dataclass(frozen=True, eq=False)
class Figures:
    discs: list[Patch]
    # Twins together, and any other feature alone.
    features: list[list[Patch]]
    straights: Straights

    @property
    def twins(self) -> list[list[Patch]]:
        """The pairs of features, placed on the sprite itself, without the drawing's border."""
        pairs = (pair for pair in self.features if len(pair) == 2)
        return [
            [Patch(one.cells, one.left - BORDER, one.top - BORDER) for one in pair]
            for pair in pairs
        ]


_known: WeakKeyDictionary[Sprite, Figures] = WeakKeyDictionary()
# Compare asks from several threads at once.
_recognising = Lock()


def figures_of(sprite: Sprite, drawing: Drawing | None = None) -> Figures:
    """Return a sprite's figures, which are kept as long as it is. Pass its drawing if at hand."""
    with _recognising:
        if sprite not in _known:
            _known[sprite] = _recognise(drawing or study(sprite))
        return _known[sprite]


def _recognise(drawing: Drawing) -> Figures:
    discs = find_discs(drawing)
    features = find_features(drawing, discs)
    pieces = np.zeros(drawing.colours.shape, np.int32)
    masks = [(disc.box, disc.cells == part) for disc in discs for part in (0, 1)]
    masks += [(feature.box, feature.cells != CLEAR) for twins in features for feature in twins]
    for number, (box, inside) in enumerate(masks, 1):
        pieces[box][inside] = number
    return Figures(discs, features, find_straights(drawing, pieces))
