"""Shades a turned frame under the lamp."""

import math

import numpy as np

from workbench.rotate.light.fitting import towards_lamp
from workbench.rotate.light.glints import Glint
from workbench.rotate.light.grids import Field, Labels, slope
from workbench.rotate.light.ramps import UNLIT
from workbench.rotate.light.study import Studied, Study
from workbench.rotate.light.surfaces import Surface
from workbench.rotate.neighbours import AROUND, Mask, beside
from workbench.rotate.sprite import CLEAR, Colours, Patch, Pose, Sprite

# A glint is moved all the way or not at all. Below this strength, it turns with the art.
GLINTS_FROM = 0.5
# The most that a shade's share of its ramp may be multiplied or divided by: where the form is a
# rough guess, and where it fits well.
SPREAD, SURE_SPREAD = 2.5, 8.0


def shade(study: Study, frame: Sprite, sources: Patch, pose: Pose) -> Patch:
    """Return the colours of a frame that a method has turned to `pose`, giving `sources`."""
    picture, lamp = sources.coloured(frame), towards_lamp(study.lamp)
    # The lamp as the sprite now sees it.
    towards = lamp @ pose.matrix / pose.scale
    studied = study.frames.get(frame)
    if studied is None or math.dist(towards, lamp) < 1e-4 or not study.strength:
        return picture
    surface, pixels = studied.surface, studied.pixels[sources.cells]
    tone, drawn = _tone(study, studied, towards), pixels != CLEAR
    painted, wanted = surface.level.take(pixels), tone.take(pixels)
    if pose.scale * studied.enlargement < 1.5:
        # Read the tone between pixels, so that a new border is as smooth as if it were drawn here.
        rise = slope(tone, surface.smooth).reshape(2, -1)[:, pixels]
        between = (rise * _offsets(studied, sources, pixels, pose)).sum(axis=0)
        wanted = wanted + between * np.minimum(6 * abs(wanted - surface.tone.take(pixels)), 1)
    levels, ramp = painted.copy(), np.where(drawn, surface.ramp.take(pixels), UNLIT)
    for number, fit in study.fits.items():
        own = ramp == number
        low, high = np.minimum(fit.darkest, painted[own]), np.maximum(fit.lightest, painted[own])
        levels[own] = np.rint(wanted[own]).clip(low, high)
    pieces = surface.pieces.take(pixels) * drawn
    levels = _tidied(levels, painted, pieces)
    glints = surface.glints if study.strength >= GLINTS_FROM else []
    changed = (levels != painted) | surface.glinting.take(pixels) & drawn & bool(glints)
    hosts = surface.host.take(pixels)
    for number in np.unique(hosts[changed]):
        own = changed & (hosts == number)
        picture.cells[own] = study.ramps.ladders[number][levels[own]]
    for glint in glints:
        _stamp(picture, glint, studied, pixels, pieces == surface.pieces[glint.ring][0], pose)
    return picture


def _tone(study: Study, studied: Studied, towards: Field) -> Field:
    """Return each pixel's level, unrounded, with the lamp in this direction."""
    surface, first = studied.surface, studied.first
    tone = _relit(study, surface, towards)
    # All the frames of an animation take the first one's borders, or they would flicker.
    model = tone.copy() if first is surface else _relit(study, first, towards)
    for ramp, fit in study.fits.items():
        own, like = surface.ramp == ramp, first.ramp == ramp
        borders: Field = np.arange(fit.darkest + 0.5, fit.lightest, dtype=np.float64)
        if like.any() and len(borders):
            spread = (SURE_SPREAD if fit.trust == 1 else SPREAD) * max(study.strength, 1)
            moved = _in_proportion(borders, first.tone[like], model[like], spread)
            tone[own] += np.interp(tone[own], moved, borders - moved)
    return tone


def _relit(study: Study, surface: Surface, towards: Field) -> Field:
    lamp = towards_lamp(study.lamp)
    change = -min(math.dist(towards, lamp), 1) * surface.misfit
    if surface.lopsided.any():
        change += (np.clip(towards[0] / lamp[0], -1, 1) - 1) * surface.lopsided
    for ramp, fit in study.fits.items():
        own = surface.ramp == ramp
        change[own] += fit.level(surface.normals[:, own], towards) - surface.light[own]
    return np.asarray(surface.tone + study.strength * change * (surface.ramp != UNLIT))


def _in_proportion(borders: Field, old: Field, new: Field, spread: float) -> Field:
    """Move the borders between levels, where a shade would flood its ramp or all but vanish."""
    darker = (old < borders[:, None]).mean(axis=1)
    # The odds of a pixel's being darker than a border may change by only so much.
    factors = spread ** np.array([[-1], [1]])
    low, high = np.quantile(new, darker * factors / (darker * factors + (1 - darker)))
    is_crossed = (darker > 0) & (darker < 1)
    return np.maximum.accumulate(np.where(is_crossed, borders.clip(low, high), borders))


def _offsets(studied: Studied, sources: Patch, pixels: Labels, pose: Pose) -> Field:
    """Return how far each screen pixel's middle is from that of the pixel that it shows."""
    rows, columns = np.indices(pixels.shape) + 0.5 - sources.inset
    screen = np.array([columns + sources.left, rows + sources.top])
    exact = np.tensordot(pose.matrix.T / pose.scale**2 / studied.enlargement, screen, 1)
    offsets = exact - np.divmod(pixels, studied.surface.level.shape[1])[::-1]
    # A method may have moved the whole by a part of a pixel.
    drawn = pixels != CLEAR
    offsets -= offsets[:, drawn].sum(axis=1)[:, None, None] / max(drawn.sum(), 1)
    return np.asarray(offsets.clip(-1, 1))


def _tidied(levels: Labels, painted: Labels, pieces: Labels) -> Labels:
    """Merge the stray pixels that the light has made into the shade beside them."""
    alike = (beside(pieces, AROUND) == pieces) & (pieces > 0)
    was_same = alike & (beside(painted, AROUND, -1) == painted)
    others = beside(levels, AROUND, -1)
    same = alike & (others == levels)
    stray = was_same.any(axis=0) & ~same.any(axis=0)
    others, was_same = others[:, stray], was_same[:, stray]
    votes = ((others[:, None] == others) & was_same).sum(axis=1) * was_same
    tidy = levels.copy()
    tidy[stray] = np.take_along_axis(others, votes.argmax(axis=0)[None], 0)[0]
    return tidy


def _stamp(
    picture: Patch, glint: Glint, studied: Studied, pixels: Labels, host: Mask, pose: Pose
) -> None:
    """Draw a glint, unturned, where its piece now faces the way that it faced there."""
    surface, size = studied.surface, pose.scale * studied.enlargement
    places = np.argwhere(host)[:, ::-1] + 0.5
    if not len(places):
        return
    turn = pose.matrix / pose.scale
    facing = surface.normals[:2, *glint.patch.box][:, glint.mask].mean(axis=1)
    wrong_way = turn @ surface.normals[:2].reshape(2, -1)[:, pixels[host]] - facing[:, None]
    # Of places that face alike, the nearest to where it would be on a ball is best.
    expected = places.mean(axis=0) + (glint.middle - glint.centre) * size
    costs = (wrong_way**2).sum(axis=0) + 0.5 * ((places - expected) ** 2).sum(axis=1) / len(places)
    best = places[costs.argmin()]
    near = np.linalg.norm(places - best, axis=1) <= 1.5 * size
    middle = np.average(places[near], axis=0, weights=1 / (costs[near] - costs.min() + 0.01))
    cells = _scaled(glint.patch.cells, size)
    corner = middle - (glint.middle - glint.patch.bounds[:2]) * size
    height, width = host.shape

    def placed(step: Field) -> tuple[float, Colours]:
        left, top = np.rint(corner + step).astype(int).tolist()
        laid = np.where(host, Patch(cells, left, top).within((0, 0, width, height)), CLEAR)
        return 2 * (laid != CLEAR).sum() - np.linalg.norm((left, top) - corner), laid

    _, laid = max(map(placed, np.array([(0, 0), *AROUND])), key=lambda each: each[0])
    np.copyto(picture.cells, laid, where=laid != CLEAR)


def _scaled(cells: Colours, size: float) -> Colours:
    counts = np.maximum(np.rint(np.multiply(cells.shape, size)), 1)
    rows, columns = (np.arange(0.5, counts[n]) * cells.shape[n] / counts[n] for n in (0, 1))
    return np.asarray(cells[np.ix_(rows.astype(int), columns.astype(int))])
