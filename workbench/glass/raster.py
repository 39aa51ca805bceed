"""Shapes to pixels, with no window or graphics driver."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from workbench.glass.shapes import Fill, Rectangle, Shape, Size, Stroke, unpack

# Edges are smoothed by drawing up to this much larger, and shrinking.
OVERSAMPLING = 4
# The scale for pictures of up to so many pixels. Large ones get less, to keep a video quick.
SCALES = {600_000: OVERSAMPLING, 1_000_000: 3, 10_000_000: 2}


def rasterise(shapes: Iterable[Shape], size: Size) -> NDArray[np.uint8]:
    """Draw on black, and return RGB shaped (height, width, 3)."""
    scale = next((each for most, each in SCALES.items() if size[0] * size[1] <= most), 1)
    picture = Image.new("RGB", (size[0] * scale, size[1] * scale))
    pen = ImageDraw.Draw(picture, "RGBA")
    for shape in shapes:
        match shape:
            case Rectangle(start, end, colour):
                edges = np.clip(np.multiply((*start, *end), scale), 0, picture.size * 2)
                left, top, right, bottom = map(round, edges.tolist())
                if left < right and top < bottom:
                    pen.rectangle((left, top, right - 1, bottom - 1), unpack(colour))
            case Fill(points, colour):
                pen.polygon([(x * scale, y * scale) for x, y in points], unpack(colour))
            case Stroke(points, colour, thickness):
                line = [(x * scale, y * scale) for x, y in (*points, points[0])]
                joint = "curve" if thickness > 2 else None
                pen.line(line, unpack(colour), max(round(thickness * scale), 1), joint)
    return np.asarray(picture.reduce(scale))
