"""The cross-section as a string: a pair of letters for each point, radius and then height."""

import re
from collections.abc import Iterable

from workbench.errors import WorkbenchError

# The letters as numbers: A is 0 and Z is LAST_LETTER. Height Z is the top.
ProfilePoint = tuple[int, int]
LAST_LETTER = 25
FEWEST_POINTS = 2
MOST_POINTS = 64

PRESETS = {
    "glass": "GZHXITGPBMBCGA",
    "vase": "GZEWDTEQIMJIIEFBFAAA",
    "bottle": "AZCZCXBXBRDOFMFBEAAA",
    "pawn": "AYCYEWETCRFQFPCODIGEHDHBAB",
}


def parse_profile(text: str) -> list[ProfilePoint]:
    """Return the profile's points. Letter case and spaces make no difference."""
    if stray := re.search(r"[^A-Za-z\s]", text):
        raise WorkbenchError(
            f"expected letters A to Z, found {stray[0]!r} at position {stray.start() + 1}"
        )
    numbers = [ord(letter) - ord("A") for letter in "".join(text.upper().split())]
    if len(numbers) % 2:
        raise WorkbenchError(f"expected pairs of letters, found an odd number: {len(numbers)}")
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    if not FEWEST_POINTS <= len(points) <= MOST_POINTS:
        raise WorkbenchError(
            f"expected {FEWEST_POINTS} to {MOST_POINTS} pairs of letters, found {len(points)}"
        )
    if len(set(points)) == 1:
        raise WorkbenchError("expected at least two different points, found only one")
    return points


def format_profile(points: Iterable[ProfilePoint]) -> str:
    return "".join(chr(ord("A") + number) for point in points for number in point)
