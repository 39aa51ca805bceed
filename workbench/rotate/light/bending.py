"""Corrects a guessed form by the shading that was painted on it."""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.light.fitting import Fit
from workbench.rotate.light.grids import Field, Labels

SMALLEST_BENT, STEPS = 20, 5
# What a bend costs, against the wrong shades that it mends.
STIFFNESS = 0.02
# A pixel whose cosine to the lamp is wrong by much more than this is paint, and pulls less.
PAINT = 0.15


def bent(
    fit: Fit, normals: Field, places: NDArray[np.intp], levels: Labels, towards: Field
) -> Field:
    """Bend one piece a little, so that its shades fall where the artist put them.

    `normals` is shaped (3, pixels), and `places` (2, pixels). The steps are Gauss-Newton's.
    """
    x, y = (places - places.mean(axis=1, keepdims=True)) / (2 * places.std(axis=1).mean())
    one, none = np.ones_like(x), np.zeros_like(x)
    # The slopes of a cubic's terms, indexed `[term, axis, pixel]`.
    lower = (one, none), (none, one), (x, none), (none, y), (y, x)
    bends = np.array([*lower, (x * x, none), (none, y * y), (2 * x * y, x * x), (y * y, 2 * x * y)])
    low, high = np.interp([levels - 0.5, levels + 0.5], fit.levels, fit.cosines, -1, 1)
    lamp = np.append(towards * math.cos(fit.height), math.sin(fit.height))
    # In a stereographic projection, a normal can be moved freely, even at the rim.
    start, amounts = normals[:2] / (1 + normals[2]), np.zeros(len(bends))
    stiffness = STIFFNESS * len(levels) * np.eye(len(bends))
    for _ in range(STEPS):
        flat = start + np.tensordot(amounts, bends, 1)
        size = 2 / (1 + (flat**2).sum(axis=0))
        normals = np.array([*flat * size, size - 1])
        cosines = lamp @ normals
        wrong = cosines.clip(low, high) - cosines
        pulls = (bends * size * (lamp[:2, None] - flat * (cosines + lamp[2]))).sum(axis=1)
        pulls /= np.hypot(1, wrong / PAINT)
        held = pulls * np.where(wrong != 0, 1, 0.3)
        amounts += np.linalg.solve(held @ held.T + stiffness, pulls @ wrong - stiffness @ amounts)
    return normals
