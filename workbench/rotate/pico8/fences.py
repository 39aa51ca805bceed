"""The comments round what we add to a cart's code, by which a later write finds it."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.rotate.pico8.tiles import TileBox, pixels_of

FENCE = re.compile(
    r"^-- begin (?P<name>\w+), (?P<kind>baked|shared) by pixel workbench"
    r"(?: from (?P<source>\w+))?\n"
    r"(?P<code>(?:(?!-- begin \w+, ).*\n)*?)"
    r"-- end (?P=name)(?:, tiles (?P<tiles>(?:\d\d?,\d\d?,\d\d?,\d\d? )+)sum (?P<sum>\w+))?"
    r"(?: over (?P<blank>\d\d?))?$",
    re.MULTILINE | re.ASCII,
)


class Fence(NamedTuple):
    name: str
    code: str
    # A routine that sprites share, or else one sprite's function.
    shared: bool = False
    # Where the sprite came from: see `names.source_mark`.
    source: str = ""
    # The tiles that hold its frames, and their checksum when they were written.
    blocks: tuple[TileBox, ...] = ()
    checksum: str = ""
    # The colour that those tiles had before.
    blank: int = 0

    def __str__(self) -> str:
        kind, source = "shared" if self.shared else "baked", self.source and f" from {self.source}"
        ending = f"-- end {self.name}"
        if self.blocks:
            tiles = " ".join(",".join(map(str, block)) for block in self.blocks)
            ending += f", tiles {tiles} sum {self.checksum}"
        if self.blank:
            ending += f" over {self.blank}"
        return f"-- begin {self.name}, {kind} by pixel workbench{source}\n{self.code}{ending}"


def _parsed(match: re.Match[str]) -> Fence:
    numbers = (map(int, each.split(",")) for each in (match["tiles"] or "").split())
    blocks = tuple((i, j, w, h) for i, j, w, h in numbers)
    shared, source = match["kind"] == "shared", match["source"] or ""
    checksum, blank = match["sum"] or "", int(match["blank"] or 0)
    return Fence(match["name"], match["code"], shared, source, blocks, checksum, blank)


def find_fences(text: str) -> dict[str, Fence]:
    return {match["name"]: _parsed(match) for match in FENCE.finditer(text)}


def blanked(text: str) -> str:
    """Return the user's own code, with its lines where they were."""
    return FENCE.sub(lambda match: "\n" * match[0].count("\n"), text)


def without(text: str, fence: Fence) -> str:
    lines = f"\n{text}\n".replace(f"\n{fence}\n", "\n")
    return lines[1:-1]


def tiles_checksum(pixels: NDArray[np.uint8], blocks: Sequence[TileBox]) -> str:
    return f"{zlib.crc32(b''.join(pixels[pixels_of(each)].tobytes() for each in blocks)):08x}"
