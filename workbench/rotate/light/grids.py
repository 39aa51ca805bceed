"""Smooths a grid of numbers, and takes its slopes, within regions."""

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.neighbours import AROUND, Mask, beside, touching

Field = NDArray[np.float64]
Labels = NDArray[np.int32]

MOST_STEPS = 40


def grown(mask: Mask) -> Mask:
    return mask | touching(mask, AROUND)


def blurred(field: Field, linked: Mask, times: int) -> Field:
    """Mix each cell with the neighbours that it is `linked` to, which is indexed as `beside`."""
    for _ in range(times):
        field = field + ((beside(field) - field) * linked).sum(axis=0) / 5
    return field


def settled(load: Field, linked: Mask, held: Field | float, start: Field) -> Field:
    """Solve Poisson's equation by conjugate gradients: where a net of springs comes to rest.

    Each cell bears its `load`, and is tied to those that it is `linked` to, and `held` to 0.
    """
    ties = linked.sum(axis=0) + held

    def pull(field: Field) -> Field:
        return np.asarray(ties * field - (beside(field) * linked).sum(axis=0))

    field = start
    direction = missing = load - pull(field)
    error = (missing**2).sum()
    for _ in range(MOST_STEPS):
        if error < 1e-3:
            break
        pulled = pull(direction)
        step = error / (direction * pulled).sum()
        field, missing = field + step * direction, missing - step * pulled
        error, before = (missing**2).sum(), error
        direction = missing + error / before * direction
    return field


def slope(field: Field, linked: Mask) -> Field:
    """Return the rise to the right and downwards, shaped (2, height, width)."""
    rises = (beside(field) - field) * linked
    return np.asarray((rises[::2] - rises[1::2]) / np.maximum(1.0 * linked[::2] + linked[1::2], 1))


def less_means(values: Field, groups: Labels) -> Field:
    """Take from each value the mean of its group."""
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    return np.asarray(values - means[groups])
