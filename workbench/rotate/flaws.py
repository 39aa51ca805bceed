"""Counts what an artist would have to mend in a turned picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.regions import label_regions
from workbench.rotate.sprite import CLEAR, Colours, Patch, Sprite


class Flaws(NamedTuple):
    # Pixels on the edge in a colour that the sprite's edge does not have.
    gaps: int
    # One-pixel spurs and notches of the silhouette, beyond the number that the sprite has.
    bumps: int
    # Extra pieces that lines and other shapes have fallen into.
    breaks: int
    # Shapes of which no pixel is left.
    lost: int

    def __str__(self) -> str:
        counts = [(count, name) for name, count in self._asdict().items() if count]
        return ", ".join(f"{n} {name.removesuffix('s' * (n == 1))}" for n, name in counts)


def _solid_sides(colours: Colours) -> tuple[NDArray[np.bool_], NDArray[np.int8]]:
    """Return which pixels are drawn, and how many of the four beside each are."""
    solid = np.pad(colours != CLEAR, 1).astype(np.int8)
    sides = solid[:-2, 1:-1] + solid[2:, 1:-1] + solid[1:-1, :-2] + solid[1:-1, 2:]
    return colours != CLEAR, sides


def _edge_and_bumps(colours: Colours) -> tuple[Colours, int]:
    solid, sides = _solid_sides(colours)
    return colours[solid & (sides < 4)], int(np.where(solid, sides <= 1, sides >= 3).sum())


def count_flaws(sprite: Sprite, sources: Patch) -> Flaws:
    turned = sources.coloured(sprite).cells
    (own_edge, own_bumps), (edge, bumps) = map(_edge_and_bumps, (sprite.colours, turned))
    shapes, count = label_regions(sprite.colours, CLEAR)
    shown = np.count_nonzero(np.unique(np.append(shapes, 0)[sources.cells]))
    return Flaws(
        gaps=int(np.isin(edge, own_edge, invert=True).sum()),
        bumps=max(bumps - own_bumps, 0),
        breaks=max(label_regions(turned, CLEAR)[1] - int(shown), 0),
        lost=count - int(shown),
    )
