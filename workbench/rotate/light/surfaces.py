"""Splits a frame's shades into the light, which moves, and the paint, which stays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.rotate.light.fitting import Fit
from workbench.rotate.light.glints import Glint
from workbench.rotate.light.grids import Field, Labels, blurred, grown, less_means, slope
from workbench.rotate.light.ramps import UNLIT
from workbench.rotate.light.shades import Shades
from workbench.rotate.neighbours import SIDES, Mask, beside

# A border between two shades is the light's if it faces the way that the light falls off: this is
# the least cosine between the two, on average along the border.
AGREEMENT = 0.3
# Where the form fits well, it also lies within this many levels of where the form puts it.
ASTRAY = 0.7
SETTLING_STEPS = 24
# A pixel is shaded as in an earlier frame if nothing within this many pixels has changed.
STEADY_RADIUS = 2


@dataclass(frozen=True, eq=False)
class Surface:
    """All that is needed to shade a frame again."""

    # UNLIT where the light changes nothing.
    ramp: Labels
    # The ramp and the level as painted, but for the glints, which are where `glinting` is.
    host: Labels
    level: Labels
    glinting: Mask
    pieces: Labels
    normals: Field
    # The level before it was rounded, and how much of that is the light's.
    tone: Field
    light: Field
    # The rest of the artist's light, which the form does not explain. It fades as the lamp moves.
    misfit: Field
    # The rest of a finely shaded, symmetric shape's light. It changes sides with the lamp.
    lopsided: Field
    # Which neighbours belong to the same smooth surface, with no painted edge between.
    smooth: Mask
    glints: list[Glint]


def surface_of(
    shades: Shades, fits: Mapping[int, Fit], towards: Field, glints: list[Glint]
) -> Surface:
    level, linked = shades.level, shades.linked
    normals, light, trust = shades.forms[0], np.zeros(level.shape), np.zeros(level.shape)
    for ramp, fit in fits.items():
        own = shades.ramp == ramp
        light[own], trust[own] = fit.level(normals[:, own], towards), fit.trust
    steps = (beside(level) - level) * linked
    smooth = linked & ~_painted(shades, steps, light, trust)
    jumps = np.where(smooth, 0, steps)
    tone = _tone(level, light, linked, jumps)
    is_fine = np.isin(shades.ramp, [ramp for ramp, fit in fits.items() if fit.is_fine])
    lopsided = _lopsided(shades, tone - light) * is_fine * (abs(towards[0]) > 0.3)
    misfit = blurred(np.clip(tone - light - lopsided - _patches(shades, jumps), -1, 1), linked, 2)
    # The bumps and facets of finely shaded art are its detail, and only what is broad may fade.
    misfit = trust * np.where(is_fine, blurred(misfit, linked, 12), misfit)
    lit = np.where(_follows(shades, light), shades.ramp, UNLIT)
    glinting = np.zeros(level.shape, np.bool_)
    for glint in glints:
        glinting[glint.patch.box] |= glint.mask
    painted = shades.ramp, level, glinting, shades.pieces
    return Surface(lit, *painted, normals, tone, light, misfit, lopsided, smooth, glints)


def _patches(shades: Shades, jumps: Labels) -> Field:
    """Return how many levels lighter than its surroundings each painted patch is."""
    clusters = shades.clusters.ravel()
    borders = shades.linked & (beside(shades.clusters) != shades.clusters)
    lengths, painted, total = (
        np.bincount(clusters, each.sum(axis=0).ravel()) for each in (borders, jumps != 0, jumps)
    )
    heights = np.where(painted > 0.6 * lengths, -total / np.maximum(painted, 1), 0)
    is_small = (
        np.bincount(clusters)[shades.clusters]
        < np.bincount(shades.pieces.ravel())[shades.pieces] / 5
    )
    return np.asarray(heights[shades.clusters] * is_small)


def _follows(shades: Shades, light: Field) -> Mask:
    """Find the pieces whose shades follow the light."""
    pieces = shades.pieces.ravel()
    ours, theirs = (
        less_means(each.ravel().astype(float), pieces) for each in (shades.level, light)
    )
    both, *each = (np.bincount(pieces, it) for it in (ours * theirs, ours**2, theirs**2))
    follows = both > 0.2 * np.sqrt(each[0] * each[1]) + 1e-6
    return np.asarray(follows[shades.pieces] & shades.is_shaded)


def _lopsided(shades: Shades, rest: Field) -> Field:
    """Return how the left of a symmetric shape differs from its right, which the light must cause.

    That finds the light on each rib and bevel. With few shades, it could as well be a marking.
    """
    columns = np.flatnonzero(shades.body.any(axis=0))
    lopsided = np.zeros(rest.shape)
    if len(columns):
        box = np.s_[:, columns[0] : columns[-1] + 1]
        ramp, body = shades.ramp[box], shades.body[box]
        alike = ramp == ramp[:, ::-1]
        if (body & alike).sum() > 0.8 * body.sum() and (body == body[:, ::-1])[body].mean() > 0.95:
            lopsided[box] = (rest[box] - rest[box][:, ::-1]) / 2 * alike
    return lopsided


def _painted(shades: Shades, steps: Labels, light: Field, trust: Field) -> Mask:
    """Tell which steps between levels are the edges of something painted.

    A whole border is judged at once. Round a line, a speck or a ring, it faces every way.
    """
    clusters, count = shades.clusters, shades.clusters.max()
    others, edges = beside(clusters).astype(np.int64), steps != 0
    pairs = (np.minimum(clusters, others) * (count + 1) + np.maximum(clusters, others))[edges]
    borders = np.unique(pairs, return_inverse=True)[1]
    lengths = np.bincount(borders)

    def along_border(values: Field) -> Field:
        return np.asarray((np.bincount(borders, values[edges]) / lengths)[borders])

    rise = slope(blurred(light, shades.linked, 1), shades.linked)
    agreement = np.tensordot(SIDES, rise / (np.hypot(*rise) + 0.02), 1) * np.sign(steps)
    astray = trust * abs(shades.level + steps / 2 - (light + beside(light)) / 2)
    painted = np.zeros_like(edges)
    painted[edges] = (along_border(agreement) < AGREEMENT) | (along_border(astray) > ASTRAY)
    painted[edges] |= (lengths[borders] <= 4) & (along_border(astray) > ASTRAY / 2)
    return np.asarray(painted | (abs(steps) > 1.5 + np.hypot(*rise)))


def _tone(level: Labels, light: Field, linked: Mask, jumps: Labels) -> Field:
    """Undo the rounding of the levels: follow the light, and jump only at painted edges."""
    low, high = level - 0.46 - light, level + 0.46 - light
    rest, jump = np.clip(0, low, high), jumps.sum(axis=0)
    weight = linked.sum(axis=0) + 1.1
    for _ in range(SETTLING_STEPS):
        rest = np.clip(((beside(rest) * linked).sum(axis=0) - jump + rest) / weight, low, high)
    return np.asarray(light + rest)


def steadied(surface: Surface, earlier: Surface, changed: Mask) -> Surface:
    """Take an earlier frame's form wherever the art is the same, so that it cannot flicker."""
    for _ in range(STEADY_RADIUS):
        changed = grown(changed)
    changed = changed | (surface.level != earlier.level)
    names = "ramp", "normals", "tone", "light", "misfit", "lopsided", "smooth"
    kept = {
        name: np.where(changed, getattr(surface, name), getattr(earlier, name)) for name in names
    }
    return replace(surface, **kept)
