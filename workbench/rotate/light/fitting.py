"""Finds the lamp, and the form and shades that best explain each ramp under it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.rotate.light.glints import Glint
from workbench.rotate.light.grids import Field, Labels, less_means

# In turns: the lamps to try, none of them from below, and then the steps to try from the best.
LAMPS, NEAR_LAMPS = np.arange(-3, 40) / 72, np.arange(-4, 5) / 96
# In radians above the ground.
HEIGHTS, USUAL_HEIGHT = np.linspace(0, 1.2, 25), 0.6
# The penalty for choosing any form but the first.
FORM_DOUBT = 0.15
# Artists most often light from the top left.
USUAL_LAMP = 0.3
# The light has its full effect if its direction explains this share of a ramp's variety.
PLAIN = 0.14
# That share is divided by this for fine shading, and again if the user gave the lamp or the form.
LENIENCE = 2.5
# A light with less than this much of its full effect is left out.
FAINTEST = 0.4
# A ramp with so many steps is finely shaded.
FINE = 6
# A few pixels fit some lamp by chance, so a ramp's score counts this many more that fit none.
DOUBT = 12
# With fewer pixels to a shade, a ramp is a gem or a light.
LEAST_A_SHADE = 5
# A shade with no more pixels than this is never spread.
SPECK = 3
# The most that the light may vary, in levels, within what was painted in one shade.
EVEN = 0.45
# A glint says as much about the lamp as shades that explain this share of its piece.
GLINT_VOTE = 0.12


@dataclass(frozen=True, eq=False)
class RampSamples:
    """The pixels of one ramp."""

    # With lines and specks painted out.
    levels: Field
    # Indexed `[form, axis, pixel]`.
    normals: Field
    pieces: Labels
    clusters: Labels
    # How many pixels these stand for.
    count: int
    # How many levels the ramp has.
    span: int

    @cached_property
    def moments(self) -> Field:
        """For each form, the products of x, y, z and level, each less its piece's mean."""
        moments = []
        for normals in self.normals:
            centred = np.array([less_means(row, self.pieces) for row in (*normals, self.levels)])
            moments.append(centred @ centred.T + 1e-6 * np.eye(4))
        return np.array(moments)

    def explained(self, lamps: Field) -> tuple[Field, Field]:
        """Return the share of the levels' variety that a straight fit explains, by `[form, lamp]`.

        Also return the part of that share which a lamp straight overhead would not explain.
        """
        moments, towards = self.moments, towards_lamp(lamps)
        side = np.einsum("il,fij,jl->fl", towards, moments[:, :2, :2], towards)
        both, side_level = moments[:, 2, :2] @ towards, moments[:, 3, :2] @ towards
        top, top_level, variety = moments[:, 2, 2:3], moments[:, 2, 3:], moments[:, 3, 3:]
        by_top = np.maximum((side * top_level - both * side_level) / (side * top - both**2), 0)
        by_side = np.maximum((side_level - both * by_top) / side, 0)
        overhead = np.maximum(top_level, 0) ** 2 / top
        total = np.where(by_side > 0, by_side * side_level + by_top * top_level, overhead)
        return total / variety, np.maximum(total - overhead, 0) / variety

    def error(self, fit: "Fit", lamp: float) -> float:
        levels = fit.level(self.normals[fit.form], towards_lamp(lamp))
        return float(((levels - self.levels) ** 2).sum())

    def matches(self, form: int, lamp: float) -> Field:
        """Deal the levels out afresh, the lightest to what faces the lamp most, at each of HEIGHTS.

        Return how like the art each result is, as a correlation.
        """
        order = _cosines(self.normals[form], towards_lamp(lamp), HEIGHTS[:, None]).argsort(axis=1)
        centred = self.levels - self.levels.mean()
        return np.asarray(centred[order] @ np.sort(centred) / (centred @ centred + 1e-6))


@dataclass(frozen=True, eq=False)
class Fit:
    """How one ramp takes the light."""

    form: int
    # The lamp's height, in radians.
    height: float
    # The level at each of these cosines between the surface and the lamp.
    cosines: Field
    levels: Field
    # From 0 to 1: how well all this explains the art.
    trust: float
    # The levels that the light can give. Any beyond them are for lines and specks.
    darkest: int
    lightest: int
    # Whether it has many close shades in small clusters, as rendered art has.
    is_fine: bool

    def level(self, normals: Field, towards: Field) -> Field:
        """Return the level of surfaces, shaped (3, ...), with the lamp in this direction."""
        return np.interp(_cosines(normals, towards, self.height), self.cosines, self.levels)


def towards_lamp(lamp: float | Field) -> Field:
    """Return the lamp's direction, to the right and downwards."""
    return np.array([np.cos(lamp * math.tau), -np.sin(lamp * math.tau)])


def _cosines(normals: Field, towards: Field, height: float | Field) -> Field:
    sideways = normals[0] * towards[0] + normals[1] * towards[1]
    return np.asarray(sideways * np.cos(height) + normals[2] * np.sin(height))


def find_lamp(ramps: Sequence[RampSamples], glints: Sequence[Glint]) -> float:
    votes = np.zeros(len(LAMPS))
    for samples in ramps:
        total, sideways = samples.explained(LAMPS)
        votes += np.take_along_axis(sideways, total.argmax(axis=0)[None], 0)[0] * samples.count
    for glint in glints:
        votes += GLINT_VOTE * glint.host_area * np.maximum(glint.side @ towards_lamp(LAMPS), 0) ** 2
    usual = np.cos((LAMPS - USUAL_LAMP) * math.tau)
    rough = LAMPS[np.argmax((votes + 1e-9) * (0.85 + 0.15 * usual))]
    # Where the borders between shades lie says more exactly.
    near = rough + NEAR_LAMPS
    matches = -1e-6 * abs(NEAR_LAMPS)
    for samples in ramps:
        form, _, match = _best_form(samples, rough, USUAL_HEIGHT)
        best = [samples.matches(form, each).max() for each in near]
        matches += samples.count * _trust(match) * np.array(best)
    return float(near[matches.argmax()] % 1)


def _best_form(samples: RampSamples, lamp: float, usual: float) -> tuple[int, float, float]:
    """Return the form and the lamp's height that suit a ramp best, and how well."""
    matches = np.array([samples.matches(form, lamp) for form in range(len(samples.normals))])
    # With few pixels to go by, the first form and the usual height are the likeliest.
    unusual = 3 * (HEIGHTS - usual) ** 2 + FORM_DOUBT * (np.arange(len(matches)) > 0)[:, None]
    scores = matches - unusual * (0.02 + DOUBT / 2 / samples.count)
    form, height = np.unravel_index(scores.argmax(), scores.shape)
    return int(form), float(HEIGHTS[height]), float(matches[form, height])


def _trust(match: float) -> float:
    return float(np.clip((match - 0.55) / 0.3, 0, 1))


def fit_ramps(ramps: Mapping[int, RampSamples], lamp: float, is_sure: bool) -> dict[int, Fit]:
    """Fit the ramps that show the lamp. If the lamp or the form `is_sure`, fainter signs count.

    The others may copy the largest ramp that fits well, since a small one says little by itself.
    """
    fits: dict[int, Fit] = {}
    for ramp, samples in ramps.items():
        leader = next((fit for fit in fits.values() if fit.trust == 1), None)
        if fit := _fit(samples, lamp, leader.height if leader else USUAL_HEIGHT, is_sure):
            fits[ramp] = _led(fit, leader, samples, lamp) if leader else fit
    return fits


def _fit(samples: RampSamples, lamp: float, usual_height: float, is_sure: bool) -> Fit | None:
    form, height, match = _best_form(samples, lamp, usual_height)
    found, counts = np.unique(samples.levels, return_counts=True)
    clusters = len(np.unique(samples.clusters))
    is_fine = bool(np.ptp(found) >= FINE and clusters > len(samples.levels) / FINE)
    share = samples.explained(np.array([lamp]))[1][form, 0]
    share *= samples.count / (samples.count + DOUBT) * LENIENCE ** (is_sure + is_fine)
    # Many close shades bear a rough guess. In a few far-apart ones, every wrong pixel shows.
    gain = min(match / 0.65 if is_fine else (match - 0.4) / 0.35, share / PLAIN, 1)
    if gain < FAINTEST or not 2 <= len(found) <= samples.count / LEAST_A_SHADE:
        return None
    # Each level takes as many pixels as it has in the art.
    cosines = _cosines(samples.normals[form], towards_lamp(lamp), height)
    steps = np.quantile(cosines, counts.cumsum()[:-1] / counts.sum())
    ends = min(cosines.min(), steps[0] - 0.15), max(cosines.max(), steps[-1] + 0.05)
    knots = np.array([ends[0], *steps, ends[1]])
    levels = np.array([found[0] - 0.35, *(found[1:] + found[:-1]) / 2, found[-1] + 0.35])
    uneven = less_means(np.interp(cosines, knots, levels), samples.clusters).std()
    mean = samples.levels.mean()
    evenness = (EVEN / (uneven + 1e-9)) ** 2 * LENIENCE**is_sure
    if not is_fine and (gain := min(gain, evenness)) < FAINTEST:
        return None
    levels = mean + gain * (levels - mean)
    darkest, lightest = found[counts > min(SPECK, len(samples.levels) / 30)][[0, -1]]
    return Fit(form, height, knots, levels, _trust(match), int(darkest), int(lightest), is_fine)


def _led(fit: Fit, leader: Fit, samples: RampSamples, lamp: float) -> Fit:
    """Shade a ramp as the leader is shaded, if it is as long and that suits it nearly as well."""
    if (leader.darkest, leader.lightest + 1) != (0, samples.span):
        return fit
    led = (replace(leader, form=each, trust=fit.trust) for each in range(len(samples.normals)))
    best = min(led, key=lambda each: samples.error(each, lamp))
    return best if samples.error(best, lamp) < 2 * samples.error(fit, lamp) + 4 else fit
