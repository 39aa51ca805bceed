"""The sheet that sprites are cut from: any picture or animation, or a cart's."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats.aseprite_json import described_frames
from workbench.formats.aseprite_layers import Layered, decode_layers
from workbench.formats.cart import CART_SUFFIXES, included_files, read_cart_file, sheet_of
from workbench.formats.sheets import (
    ASEPRITE_SUFFIXES,
    LARGEST_PICTURE_FILE,
    load_picture,
    read_animation,
    suffix_of,
)
from workbench.pixels.animation import AlphaPalette, Animation, opaque, packed, still, unpacked
from workbench.pixels.grids import Point
from workbench.pixels.palettes import PICO8
from workbench.pixels.quantize import index_colours, quantize
from workbench.resources import asset
from workbench.rotate.finding import Packed, reached_from_edge
from workbench.rotate.selection import (
    LARGEST_CUT,
    LARGEST_SIDE,
    MOST_PIXELS,
    Clip,
    Selection,
    too_many_pixels,
)
from workbench.rotate.sprite import CLEAR, TILE, Colours, Sprite, colour_name, packed_colour


@dataclass(frozen=True, eq=False)
class Sheet:
    animation: Animation
    name: str
    # None for the bundled sheet, and for a picture that came from another panel.
    path: Path | None = None
    # The cart's memory, if the sheet is a cart's.
    rom: bytes | None = None
    # The frames that a JSON file beside the sheet describes.
    described: Animation | None = None
    # Whether it is taken as a PICO-8 sheet, in tiles. The panel shows such a one in its playground.
    is_pico8: bool = False
    is_sample: bool = False

    @property
    def files(self) -> list[Path]:
        """The files that it was read from."""
        if self.path is None:
            return []
        return [self.path, *[self.path.with_suffix(".json")] * (self.described is not None)]

    @cached_property
    def layered(self) -> Layered:
        """The layers and slices of an Aseprite file. Any other sheet has none."""
        if not (self.path and suffix_of(self.path) in ASEPRITE_SUFFIXES):
            return Layered({}, {})
        with about(self.path):
            return decode_layers(read_bytes(self.path, LARGEST_PICTURE_FILE))

    @property
    def protected(self) -> list[Path]:
        """The files that no export may replace: its own, and the code that a cart includes."""
        return [*self.files, *(included_files(self.path) if self.path and self.rom else ())]

    def pages(self, described: bool) -> Animation:
        return self.described if described and self.described else self.animation

    def page_size(self, selection: Selection) -> tuple[int, int]:
        return self.pages(selection.described).size

    def page_numbers(self, selection: Selection) -> tuple[int, ...]:
        pages = self.pages(selection.described)
        numbers = tuple(range(len(pages.frames)))
        if selection.tag:
            tags = {name.casefold(): each for name, each in pages.tags.items()} | pages.tags
            numbers = tags.get(selection.tag) or tags.get(selection.tag.casefold()) or ()
            if not numbers:
                known = f"its tags are {', '.join(pages.tags)}" if tags else "it has no tags"
                raise WorkbenchError(f"there is no tag {selection.tag!r}: {known}")
        for page in selection.pages:
            if not 0 <= page < len(numbers):
                raise WorkbenchError(f"there is no frame {page}: they are 0 to {len(numbers) - 1}")
        return tuple(numbers[page] for page in selection.pages) or numbers

    def colours(self, selection: Selection, page: int = 0) -> Packed:
        """Return a whole page, with 0 where the selection has it transparent."""
        pages = self.pages(selection.described)
        colours = _keyed(pages, page, selection.transparent)
        if selection.edge_only:
            return np.asarray(_keyed(pages, page, CLEAR) * ~reached_from_edge(colours == 0))
        return colours

    def pivot_of(self, selection: Selection) -> tuple[float, float] | None:
        """Return the file's own pivot for the first frame, if it has one in the selection."""
        own = self.pages(selection.described).pivot_at(self.page_numbers(selection)[0])
        (x, y), (width, height) = selection.corners[0], selection.size
        is_whole = selection.size == self.page_size(selection)
        if own and (is_whole or (0 <= own[0] - x <= width and 0 <= own[1] - y <= height)):
            return own[0] - x, own[1] - y
        return None

    def colour_text(self, key: int | str) -> str:
        """Put a `Selection.transparent` into words."""
        if isinstance(key, str):
            return key
        return f"colour {key}" if self.rom else colour_name(self.swatches[key])

    def numbered_colour(self, number: int) -> int | str:
        """Return `Selection.transparent` for a colour's number.

        In a picture of PICO-8's colours the number is PICO-8's. Otherwise it is a slot of the
        file's palette, or without one, counts the colours by their blue, green and red.
        """
        if number == CLEAR:
            return CLEAR
        image = index_colours(self.animation.picture(0))
        palette = image.palette if quantize(image, PICO8).changed_pixels else PICO8
        own = self.animation.palette
        if own is not None and np.array_equal(own[: len(palette), :3], palette):
            return number
        return colour_name(palette[number]) if 0 <= number < len(palette) else CLEAR

    def cut(self, selection: Selection) -> Clip:
        """Return the frames. A tile that the sheet's edge cuts short is filled with nothing."""
        pages, numbers = self.pages(selection.described), self.page_numbers(selection)
        (width, height), key = selection.size, selection.transparent
        keys = tuple((x, y, page) for page in numbers for x, y in selection.corners)
        _check_cut(pages, selection, len(keys))
        parts = [pages.frames[page, y : y + height, x : x + width] for x, y, page in keys]
        palette, clear_slot = pages.palette, None
        key = CLEAR if selection.edge_only else key
        if palette is None:
            palette, grids = _indexed(parts, key)
        else:
            hidden = _hidden_slots(palette, key)
            table = np.where(hidden, CLEAR, np.arange(len(palette))).astype(np.int32)
            grids = [table[part] for part in parts]
            clear_slot = int(hidden.argmax()) if hidden.any() else None
        if selection.edge_only:
            shown = lru_cache(maxsize=1)(partial(self.colours, selection))
            for grid, (x, y, page) in zip(grids, keys, strict=True):
                grid[shown(page)[y : y + height, x : x + width] == 0] = CLEAR
        if all((grid == CLEAR).all() for grid in grids):
            x, y = selection.corners[0]
            raise WorkbenchError(f"the sprite at pixel {x},{y} is empty: all of it is transparent")
        frames = tuple(Sprite(_padded(grid, selection.size), palette) for grid in grids)
        durations = pages.durations or (selection.duration,) * len(pages.frames)
        timing = tuple(durations[page] for _, _, page in keys)
        is_all = len(selection.corners) == 1 and not (selection.tag or selection.pages)
        tags = pages.tags if is_all else {}
        is_indexed = pages.palette is not None
        return Clip(frames, timing, keys, is_indexed, clear_slot, tags, pages.paints)

    @cached_property
    def swatches(self) -> dict[int | str, NDArray[np.uint8]]:
        """The colours that could be the transparent one: every slot, or the 64 most used."""
        if self.animation.palette is not None:
            return dict(enumerate(self.animation.palette))
        colours, counts = np.unique(packed(self.animation.frames[0]), return_counts=True)
        commonest = unpacked(colours[np.argsort(-counts)][:64])
        return {colour_name(each): each for each in commonest if each[3] == 255}


def _check_cut(pages: Animation, selection: Selection, count: int) -> None:
    (width, height), (across, down) = selection.size, pages.size
    for x, y in selection.corners:
        in_tiles = x + width <= -(-across // TILE) * TILE and y + height <= -(-down // TILE) * TILE
        if not (0 <= x < across and 0 <= y < down and in_tiles):
            raise WorkbenchError(
                f"the selection, {width}x{height} pixels from {x},{y}, runs off the sheet, "
                f"which has {across}x{down}"
            )
    if max(width, height) > LARGEST_CUT:
        raise WorkbenchError(
            f"the sprite is {width}x{height}, and the limit is {LARGEST_SIDE} pixels a side: "
            "select a part of it"
        )
    if count * width * height > MOST_PIXELS:
        raise too_many_pixels(count, selection.size)


def _keyed(pages: Animation, page: int, key: int | str) -> Packed:
    if pages.palette is not None:
        shown: Packed = packed(pages.palette) * ~_hidden_slots(pages.palette, key)
        return np.asarray(shown[pages.frames[page]])
    colours = packed(pages.frames[page])
    return colours * (colours != packed_colour(key)) if isinstance(key, str) else colours


def _hidden_slots(palette: AlphaPalette, key: int | str) -> NDArray[np.bool_]:
    if isinstance(key, str):
        return np.isin(packed(palette), (0, packed_colour(key)))
    return np.asarray((palette[:, 3] == 0) | (np.arange(len(palette)) == key))


def _indexed(parts: list[NDArray[np.uint8]], key: int | str) -> tuple[AlphaPalette, list[Colours]]:
    """Number the colours of RGBA frames. If they are all PICO-8's, they get its numbers."""
    frames = [packed(part) for part in parts]
    found = np.unique(np.concatenate([np.unique(frame) for frame in frames]))
    shown = (found != 0) & (found != (packed_colour(key) if isinstance(key, str) else 0))
    palette, table = unpacked(found[shown]), np.cumsum(shown, dtype=np.int32) - 1
    pico8 = packed(opaque(PICO8))
    if np.isin(found[shown], pico8).all():
        palette, table = opaque(PICO8), (found[:, np.newaxis] == pico8).argmax(axis=1)
    table = np.where(shown, table, CLEAR).astype(np.int32)
    return palette, [table[np.searchsorted(found, frame)] for frame in frames]


def _padded(grid: Colours, size: Point) -> Colours:
    missing = (0, size[1] - grid.shape[0]), (0, size[0] - grid.shape[1])
    return np.pad(grid, missing, constant_values=CLEAR)


def load_sheet(path: Path | None) -> Sheet:
    """Read a picture, an animation or a cart. None loads the bundled sheet."""
    if path is None:
        sample = still(load_picture(asset("rotation/sheet.png"), PICO8))
        return Sheet(sample, "sample sheet", is_pico8=True, is_sample=True)
    if suffix_of(path) in CART_SUFFIXES:
        rom = read_cart_file(path).rom
        return Sheet(still(sheet_of(rom)), path.name, path, rom, is_pico8=True)
    animation = read_animation(path)
    return Sheet(animation, path.name, path, described=described_frames(path, animation))
