"""Flattens the visible layers of an .aseprite or .ase file, as Aseprite shows them."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats import aseprite_chunks as chunks
from workbench.formats.aseprite_chunks import AsepriteFile, Cel, Layer
from workbench.formats.blending import MODES, blend
from workbench.formats.rif import check_size
from workbench.pixels.animation import AlphaPalette, Animation, packed
from workbench.pixels.quantize import Rgba

# Of all the cels that are drawn, since a few bytes can link to a large one again and again.
MOST_CEL_PIXELS = 2**29


def decode_aseprite(data: bytes) -> Animation:
    """Return every frame, flattened.

    An indexed file keeps its slots, unless blending makes colours that its palette lacks.
    """
    document = AsepriteFile(data)
    painter = CelPainter(document)
    frames = np.zeros((len(document.frames), document.height, document.width, 4), np.uint8)
    slots = np.full(frames.shape[:3], document.transparent_slot, np.uint8)
    for number, frame in enumerate(frames):
        painter.paint(frame, slots[number], document.layers, number)
    durations = tuple(each.duration for each in document.frames)
    details = durations, document.tags, document.pivots
    if document.pixel_bytes == 1:
        opaque = any(each.flags & chunks.BACKGROUND and is_shown(each) for each in document.layers)
        size = max(len(document.frames[0].palette), int(slots.max()) + 1)
        palette = painter.palette(0, opaque)[:size]
        colours = packed(palette)
        if all(np.array_equal(colours[a], packed(b)) for a, b in zip(slots, frames, strict=True)):
            return Animation(slots, palette, *details)
    return Animation(frames, None, *details, document.frames[0].palette)


def is_shown(layer: Layer) -> bool:
    return bool(layer.flags & chunks.VISIBLE and not layer.flags & chunks.REFERENCE)


class CelPainter:
    def __init__(self, document: AsepriteFile) -> None:
        self.document = document
        self._drawn = 0
        self._tiles = cache(self._read_tiles)

    def palette(self, frame: int, opaque: bool) -> AlphaPalette:
        """Return 256 colours. The transparent slot is a colour only on the background layer."""
        listed = self.document.frames[frame].palette
        palette = np.zeros((256, 4), np.uint8)
        palette[: len(listed)] = listed
        palette[self.document.transparent_slot, 3] *= opaque
        return palette

    def paint(
        self, canvas: Rgba, slots: NDArray[np.uint8], layers: list[Layer], frame: int
    ) -> None:
        """Draw the layers on `canvas`. For an indexed file, also note the topmost `slots`."""
        cels = self.document.frames[frame].cels
        for layer in self.in_order(layers, frame):
            if layer.mode not in MODES or layer.kind > chunks.TILEMAP_LAYER:
                raise FormatError(f"layer {layer.name!r} has an unknown kind or blend mode")
            if layer.kind == chunks.GROUP_LAYER:
                self._count(slots.size)
                group = np.zeros_like(canvas)
                self.paint(group, slots, layer.children, frame)
                blend(canvas, group, layer.mode, layer.opacity)
            elif layer.number in cels:
                self._paint_cel(canvas, slots, layer, frame)

    def in_order(self, layers: list[Layer], frame: int) -> list[Layer]:
        """Return the layers to draw in a frame, the lowest first."""
        cels = self.document.frames[frame].cels

        def order(entry: tuple[int, Layer]) -> tuple[bool, int, int]:
            place, layer = entry
            z_index = cels[layer.number].z_index if layer.number in cels else 0
            return not layer.flags & chunks.BACKGROUND, place + z_index, z_index

        return [layer for _, layer in sorted(self._visible(layers), key=order)]

    def _visible(self, layers: list[Layer]) -> Iterator[tuple[int, Layer]]:
        """Yield the layers to draw, each with the place from which a z-index counts.

        Where groups are blended as one, that is among its siblings. Otherwise it is among all.
        """
        blended = self.document.flags & chunks.GROUPS_ARE_BLENDED
        for place, layer in enumerate(layers):
            if is_shown(layer) and layer.kind == chunks.GROUP_LAYER and not blended:
                yield from self._visible(layer.children)
            elif is_shown(layer):
                yield place if blended else layer.number, layer

    def _count(self, pixels: int) -> None:
        self._drawn += pixels
        if self._drawn > MOST_CEL_PIXELS:
            raise FormatError(f"its layers are too large: the limit is {MOST_CEL_PIXELS:,} pixels")

    def _paint_cel(self, canvas: Rgba, slots: NDArray[np.uint8], layer: Layer, frame: int) -> None:
        cel = self.document.frames[frame].cels[layer.number]
        pixels = self._pixels(cel, layer, frame)
        self._count(pixels[..., 0].size)
        window = np.s_[max(cel.y, 0) :, max(cel.x, 0) :]
        room = canvas[window].shape
        pixels = pixels[max(-cel.y, 0) :, max(-cel.x, 0) :][: room[0], : room[1]]
        covered = np.s_[: pixels.shape[0], : pixels.shape[1]]
        if self.document.pixel_bytes == 1:
            rgba = self.palette(frame, bool(layer.flags & chunks.BACKGROUND))[pixels[..., 0]]
            np.copyto(slots[window][covered], pixels[..., 0], where=rgba[..., 3] > 0)
        else:
            rgba = pixels if self.document.pixel_bytes == 4 else pixels[..., [0, 0, 0, 1]]
        opacity = round(cel.opacity * layer.opacity / 255)
        blend(canvas[window][covered], rgba, layer.mode, opacity)

    def _pixels(self, cel: Cel, layer: Layer, frame: int) -> NDArray[np.uint8]:
        """Return a cel's pixels, shaped (height, width, bytes)."""
        while cel.kind == chunks.LINKED_CEL:
            (linked,) = cel.body.rest().fields("H")
            if linked >= frame or layer.number not in self.document.frames[linked].cels:
                raise FormatError(f"layer {layer.name!r} links to a cel that is not there")
            frame, cel = linked, self.document.frames[linked].cels[layer.number]
        if cel.kind > chunks.TILEMAP_CEL:
            raise FormatError(f"layer {layer.name!r} has an unknown kind of cel")
        body = cel.body.rest()
        width, height = body.fields("HH")
        if cel.kind == chunks.TILEMAP_CEL:
            return self._tilemap(body, layer, width, height)
        shape = height, width, self.document.pixel_bytes
        return body.image(shape, packed=cel.kind == chunks.PACKED_CEL)

    def _read_tiles(self, layer: Layer) -> NDArray[np.uint8]:
        found = self.document.tilesets.get(-1 if layer.tileset is None else layer.tileset)
        if found is None:
            raise FormatError(f"layer {layer.name!r} takes its tileset from an external file")
        return found[1].image(found[0])

    def _tilemap(self, body: chunks.Cursor, layer: Layer, w: int, h: int) -> NDArray[np.uint8]:
        bits, number_mask, flip_x, flip_y, swap = body.fields("H4I10x")
        tiles = self._tiles(layer)
        _, height, width, depth = tiles.shape
        if bits not in (8, 16, 32):
            raise FormatError(f"layer {layer.name!r} has tile numbers of {bits} bits")
        check_size(max(w * width, 1), max(h * height, 1))
        cells = body.image((h, w, bits // 8)).view(f"<u{bits // 8}")[..., 0].astype(np.uint32)
        empty = self.document.transparent_slot if depth == 1 else 0
        tiles = np.pad(tiles, ((0, 1), (0, 0), (0, 0), (0, 0)), constant_values=empty)
        laid = tiles[np.minimum(cells & number_mask, len(tiles) - 1)]
        if (swapped := cells & swap > 0).any():
            if width != height:
                raise FormatError(f"layer {layer.name!r} flips oblong tiles diagonally")
            laid[swapped] = laid[swapped].swapaxes(1, 2)
        for flag, axis in (flip_y, 1), (flip_x, 2):
            laid[cells & flag > 0] = np.flip(laid[cells & flag > 0], axis)
        return np.asarray(laid.swapaxes(1, 2).reshape(h * height, w * width, depth))
