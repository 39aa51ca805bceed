"""Studies the art once: its ramps, its lamp and its form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.errors import WorkbenchError
from workbench.pixels.quantize import Rgba
from workbench.progress import Report, unreported
from workbench.rotate.finding import Blocks, enlargement_of
from workbench.rotate.light import forms
from workbench.rotate.light.choices import Light
from workbench.rotate.light.fitting import (
    FINE,
    Fit,
    RampSamples,
    find_lamp,
    fit_ramps,
    towards_lamp,
)
from workbench.rotate.light.glints import Glint, find_glints
from workbench.rotate.light.grids import Field
from workbench.rotate.light.ramps import UNLIT, Ramps, find_ramps
from workbench.rotate.light.shades import Shades
from workbench.rotate.light.surfaces import Surface, steadied, surface_of
from workbench.rotate.sprite import CLEAR, Sources, Sprite

NO_LIGHT = "the art shows no light from one side, so it is turned as it is"
# A glint lies towards the lamp from the middle of its piece: this is the least cosine.
GLINT_SIDE = 0.2
# A spot this small, on a piece this large, is a glint even where the form would explain it.
SMALL_GLINT, LARGE_HOST = 4, 60
# The limit for all the frames together.
MOST_PIXELS = 2**21
# A ramp is fitted to at most this many of its pixels.
MOST_SAMPLES = 3000


@dataclass(frozen=True, eq=False)
class Studied:
    """One frame, at the size at which it was drawn."""

    surface: Surface
    # That of its animation's first frame.
    first: Surface
    # For each source of the frame as it is saved, the pixel that it is here, and then CLEAR.
    pixels: Sources
    # How many times larger it is saved.
    enlargement: int


@dataclass(frozen=True, eq=False)
class Study:
    ramps: Ramps
    # In turns anticlockwise from the right.
    lamp: float
    strength: float
    # By ramp. One that shows no light has none.
    fits: Mapping[int, Fit]
    # The frames that the light changes.
    frames: Mapping[Sprite, Studied]

    @property
    def has_light(self) -> bool:
        return bool(self.frames)


def check_size(parts: Sequence[Sequence[Sprite]]) -> None:
    if (size := sum(frame.colours.size for frames in parts for frame in frames)) > MOST_PIXELS:
        raise WorkbenchError(
            f"the light can be kept for {MOST_PIXELS:,} pixels in all, found {size:,}: "
            "select fewer frames, or a smaller sprite"
        )


def study_light(
    parts: Sequence[Sequence[Sprite]],
    light: Light,
    maps: Mapping[Sprite, Rgba] | None = None,
    report: Report = unreported,
) -> Study:
    """Study the frames of each part. They share one palette, one lamp and one set of ramps.

    `maps` has a normal map or a height map for some frames, of their size.
    """
    drawn = {frame: each for frames in parts for frame, each in _as_drawn(frames, maps or {})}
    distinct = list(dict.fromkeys(drawn.values()))
    ramps = find_ramps([each.sprite for each in distinct], light)
    shades, glints = {}, {}
    for done, each in enumerate(distinct):
        report(done, len(distinct))
        shades[each], glints[each] = _shades(each, ramps)
    samples, lamp = _samples(ramps, [*shades.values()]), light.lamp
    if lamp is None:
        lamp = find_lamp([*samples.values()], [glint for each in glints.values() for glint in each])
    towards, is_sure = towards_lamp(lamp), light.lamp is not None or bool(maps)
    # A first fit tells which spots are glints, and which form each ramp has.
    fits = fit_ramps(samples, lamp, is_sure)
    for each in distinct:
        glints[each] = [it for it in glints[each] if _is_glint(it, shades[each], fits, towards)]
        shades[each] = shades[each].without(glints[each]).formed(fits, towards)
    samples = _samples(ramps, [*shades.values()])
    fits = fit_ramps({ramp: samples[ramp] for ramp in samples if ramp in fits}, lamp, is_sure)
    surfaces = {each: surface_of(shades[each], fits, towards, glints[each]) for each in distinct}
    for frames in parts:
        _steady([*dict.fromkeys(drawn[frame] for frame in frames)], surfaces)
    studied = {}
    for frames in parts:
        for frame in frames:
            each, first = drawn[frame], surfaces[drawn[frames[0]]]
            if glints[each] or (surfaces[each].ramp != UNLIT).any():
                studied[frame] = Studied(surfaces[each], first, each.pixels, each.enlargement)
    return Study(ramps, lamp, light.strength, fits, studied)


def _steady(frames: list["_Drawn"], surfaces: dict["_Drawn", Surface]) -> None:
    """Make what stands still in an animation agree with the frame before, and with the first."""
    for before, frame in pairwise(frames):
        for earlier in dict.fromkeys((before, frames[0])):
            changed = earlier.sprite.colours != frame.sprite.colours
            surfaces[frame] = steadied(surfaces[frame], surfaces[earlier], changed)


def _is_glint(glint: Glint, shades: Shades, fits: Mapping[int, Fit], towards: Field) -> bool:
    """Tell whether a light spot is the lamp's, and is not just the top of a form that fits well."""
    if glint.side @ towards < GLINT_SIDE:
        return False
    box, ramp = glint.patch.box, shades.ramp[glint.ring][0]
    if ramp not in fits:
        # The lighter shades round it would stay behind.
        piece = shades.pieces == shades.pieces[glint.ring][0]
        return bool(np.median(shades.level[glint.ring]) <= np.median(shades.level[piece]) + 1)
    if (shades.ramp[box][glint.mask] != ramp).any():
        return True
    if glint.mask.sum() <= SMALL_GLINT and glint.host_area > LARGE_HOST:
        return True
    levels = fits[ramp].level(shades.forms[fits[ramp].form % len(shades.forms)][:, *box], towards)
    return bool((shades.level[box] - levels)[glint.mask].mean() > 0.6)


@dataclass(frozen=True, eq=False)
class _Drawn:
    sprite: Sprite
    map: Rgba | None
    pixels: Sources
    enlargement: int


def _as_drawn(frames: Sequence[Sprite], maps: Mapping[Sprite, Rgba]) -> list[tuple[Sprite, _Drawn]]:
    """Undo any enlargement. Frames that are alike get the same result."""
    stack = np.stack([each.colours for each in frames])
    blocks = Blocks(stack, enlargement_of(stack))
    numbers = Sprite(blocks.shrunk(stack[0]), frames[0].palette).sources
    pixels = np.append(blocks.enlarged(numbers), np.int32(CLEAR))
    distinct: dict[bytes, _Drawn] = {}
    for frame in frames:
        sprite, relief = Sprite(blocks.shrunk(frame.colours), frame.palette), maps.get(frame)
        relief = None if relief is None else blocks.shrunk(relief)
        distinct.setdefault(frame.colours.tobytes(), _Drawn(sprite, relief, pixels, blocks.side))
    return [(frame, distinct[frame.colours.tobytes()]) for frame in frames]


def _shades(drawn: _Drawn, ramps: Ramps) -> tuple[Shades, list[Glint]]:
    """Return a frame's shades, and what may be glints."""
    colours = drawn.sprite.colours
    normals = None if drawn.map is None else forms.from_map(drawn.map)
    body = (colours != CLEAR) & ~ramps.is_outline[colours]
    shades = Shades(ramps.ramp[colours], ramps.level[colours], body, normals)
    shades = shades.without_marks(ramps.lab[colours, 0])
    # In a fine ramp, a light spot is one of many, and has no edge to cut along.
    is_coarse = np.array([len(each) <= FINE for each in ramps.ladders] + [False])[shades.ramp]
    _ = shades.forms  # The slow step, taken here so that progress is reported.
    return shades, find_glints(colours, ramps.lab[colours], shades.pieces, is_coarse)


def _samples(ramps: Ramps, frames: list[Shades]) -> dict[int, RampSamples]:
    """Gather the pixels of each ramp that has several levels."""
    found = {}
    firsts = np.cumsum([0, *(each.clusters.max() for each in frames)])
    for ramp, ladder in enumerate(ramps.ladders):
        owners = [
            (each, own, first)
            for each, first in zip(frames, firsts, strict=False)
            if (own := (each.ramp == ramp) & each.is_shaded).any()
        ]
        if len(ladder) > 1 and owners:
            levels = np.concatenate([each.plain[own] for each, own, _ in owners]).astype(float)
            # A frame with a map has only one form, where others have several.
            choices = np.arange(max(len(each.forms) for each, *_ in owners))
            taken = (each.forms[..., own].take(choices, 0, mode="wrap") for each, own, _ in owners)
            normals = np.concatenate([*taken], axis=2)
            pieces = np.concatenate([each.pieces[own] + first for each, own, first in owners])
            clusters = np.concatenate([each.clusters[own] + first for each, own, first in owners])
            some = np.random.default_rng(0).permutation(len(levels))[:MOST_SAMPLES]
            sampled = levels[some], normals[..., some], pieces[some], clusters[some]
            found[ramp] = RampSamples(*sampled, len(levels), len(ladder))
    return found
