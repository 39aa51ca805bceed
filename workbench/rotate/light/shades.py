"""A frame as the light sees it: pieces of one ramp, each in clusters of one level."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.pixels.regions import label_regions
from workbench.rotate.light import forms
from workbench.rotate.light.bending import SMALLEST_BENT, bent
from workbench.rotate.light.fitting import Fit
from workbench.rotate.light.glints import Glint
from workbench.rotate.light.grids import Field, Labels
from workbench.rotate.light.ramps import UNLIT
from workbench.rotate.neighbours import Mask, beside

# An eye or a line is this much darker than its piece, in Oklab, or is its ramp's darkest shade.
DEEP = 0.17
# A smaller piece has no room for its shades to move in.
SMALLEST_SHADED = 10


@dataclass(frozen=True, eq=False)
class Shades:
    """A frame as ramps and levels. Each array is indexed `[y, x]`."""

    ramp: Labels
    level: Labels
    # What is neither clear nor the outline.
    body: Mask
    # From a map, or once a form has been chosen.
    given_normals: Field | None = None

    @cached_property
    def pieces(self) -> Labels:
        """The regions of one ramp, from 1."""
        return label_regions(self.ramp, UNLIT, at_corners=False)[0]

    @cached_property
    def clusters(self) -> Labels:
        """The regions of one level of one piece, from 1."""
        return label_regions(np.where(self.pieces > 0, self.pieces * 256 + self.level, 0), 0)[0]

    @cached_property
    def linked(self) -> Mask:
        return np.asarray((beside(self.pieces) == self.pieces) & (self.pieces > 0))

    @cached_property
    def is_shaded(self) -> Mask:
        """Where a piece could show the light. One that is of one shade is a marking."""
        varies = (self.linked & (beside(self.level) != self.level)).any(axis=0)
        sizes, steps = (np.bincount(self.pieces.ravel(), each) for each in (None, varies.ravel()))
        return np.asarray(((sizes >= SMALLEST_SHADED) & (steps > 0))[self.pieces])

    @cached_property
    def plain(self) -> Labels:
        """The levels with lines and specks painted out."""
        level = self.level
        for axis in np.s_[:2], np.s_[2:]:
            ends = np.where(self.linked[axis], beside(level)[axis], level)
            level = np.clip(level, ends.min(axis=0), ends.max(axis=0))
        return level

    @cached_property
    def forms(self) -> Field:
        """The normals of each form that it could have, indexed `[form, axis, y, x]`."""
        if self.given_normals is not None:
            return self.given_normals[None]
        step = 1 + self.plain.max() // 6
        grooves = self.plain - self.level >= step
        cliffs = abs(beside(self.plain) - self.plain) > step
        creases = self.linked & (cliffs | grooves | beside(grooves))
        return forms.guesses(self.pieces, self.ramp, self.body, creases)

    def formed(self, fits: Mapping[int, Fit], towards: Field) -> "Shades":
        """Settle on each ramp's form, and bend those that nearly explain their shades."""
        if self.given_normals is not None:
            return self
        normals = self.forms[0].copy()
        for ramp, fit in fits.items():
            own = self.ramp == ramp
            normals[:, own] = self.forms[fit.form][:, own]
            if fit.trust == 1:
                places, pieces = np.array(np.nonzero(own)), self.pieces[own]
                for piece in np.flatnonzero(np.bincount(pieces) >= SMALLEST_BENT):
                    at = places[:, pieces == piece]
                    normals[:, *at] = bent(fit, normals[:, *at], at[::-1], self.level[*at], towards)
        return replace(self, given_normals=normals)

    def without_marks(self, lightness: Field) -> "Shades":
        """Leave unlit what is dark and has its piece all round it: eyes, holes and panel lines."""
        clusters, linked = self.clusters, self.linked
        borders = (beside(clusters) != clusters) & (clusters > 0)
        owners = np.broadcast_to(clusters, borders.shape)[borders]
        rises = np.where(linked, beside(lightness) - lightness, 0)[borders]
        steps = np.where(linked, beside(self.level) - self.level, 0)[borders]
        lengths, inner = np.bincount(owners, minlength=1), np.bincount(owners, steps != 0, 1)
        is_sunk = np.bincount(owners, steps > 0, 1) >= 0.85 * lengths
        is_deep = np.bincount(owners, rises, 1) > DEEP * inner
        # The light does not skip a shade.
        skips = np.bincount(owners, steps > 1, 1) > 0.7 * inner
        marks = (is_deep & (is_sunk | skips))[clusters] | is_sunk[clusters] & (self.level == 0)
        return replace(self, ramp=np.where(marks, UNLIT, self.ramp))

    def without(self, glints: list[Glint]) -> "Shades":
        """Paint the glints over with a light shade from beside them."""
        if not glints:
            return self
        ramp, level = self.ramp.copy(), self.level.copy()
        for glint in glints:
            ramp[glint.patch.box][glint.mask] = self.ramp[glint.ring][0]
            beneath = np.quantile(self.level[glint.ring], 0.7, method="higher")
            level[glint.patch.box][glint.mask] = beneath
        return replace(self, ramp=ramp, level=level)
