"""Finds the few directions from which a game can make the rest, by flips and quarter turns."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.rotate.shearing import MIRRORS, QUARTERS, Symmetry
from workbench.rotate.sprite import Patch

STAND_INS = {
    "turns": sorted(QUARTERS + MIRRORS, key=lambda each: each.swap),
    "flips": [each for each in QUARTERS + MIRRORS if not each.swap],
    "none": [],
}

# The number of a direction, and what to do to its frames.
Recipe = tuple[int, Symmetry]


@dataclass(frozen=True)
class Packing:
    # The directions to store, and how each direction is made from one of that list.
    stored: list[int]
    recipes: list[Recipe]


def _fingerprint(patches: Iterable[Patch]) -> bytes:
    digest = hashlib.sha256()
    for patch in patches:
        digest.update(repr(patch.bounds).encode() + patch.cells.tobytes())
    return digest.digest()


def pack_directions(pictures: Sequence[Sequence[Patch]], reuse: str) -> Packing:
    """Choose the fewest directions to store.

    The pictures themselves are compared, so that the choice is right whatever was retouched.
    """
    stored: list[int] = []
    recipes: list[Recipe] = []
    known: dict[bytes, Recipe] = {}
    for direction, frames in enumerate(pictures):
        recipe = known.get(_fingerprint(frames)) if known else None
        if recipe is None:
            recipe = len(stored), Symmetry()
            for symmetry in STAND_INS[reuse]:
                known.setdefault(_fingerprint(map(symmetry.apply, frames)), (len(stored), symmetry))
            stored.append(direction)
        recipes.append(recipe)
    return Packing(stored, recipes)
