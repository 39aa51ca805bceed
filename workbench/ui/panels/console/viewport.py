"""The machine's screen."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.ui.screen import Screen, pixel_density
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas

BLANK = IndexedImage(np.zeros((128, 128), np.uint8), PICO8)


class Viewport:
    """A pixel canvas, which zooms and pans while the game has no use for the mouse."""

    def __init__(self) -> None:
        self.canvas = PixelCanvas()
        self.canvas.show(BLANK)
        self.image = BLANK
        self._tube = Screen()
        self._on_tube: tuple[IndexedImage, int] | None = None

    @contextmanager
    def view(self, size: tuple[float, float], playing: bool, crt: bool) -> Iterator[CanvasView]:
        canvas, image = self.canvas, self.image
        if playing:
            canvas.fit()
        crt = crt and canvas.zoom is None and image.mask is None
        assert isinstance(canvas.image, IndexedImage)
        # Under the tube the canvas only places the picture, so any of the right size will do.
        covered = crt and canvas.last_view is not None and canvas.last_view.zoom >= 1
        if image is not canvas.image and not (
            covered and image.pixels.shape == canvas.image.pixels.shape
        ):
            canvas.show(image)
        with canvas.view("screen", size, still=playing) as view:
            if crt and (scale := int(view.zoom * pixel_density())):
                if self._on_tube != (image, scale):
                    self._on_tube = image, scale
                    self._tube.render(image, scale, fragment="crt.frag")
                self._tube.draw(view.origin)
            yield view
