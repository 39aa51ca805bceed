"""The process that `first_use` starts. It runs some of the kernels once, on a tiny sprite."""

import gc
import sys

import numpy as np

from workbench.children import parent_channel
from workbench.rotate.redraw.drawing import study
from workbench.rotate.redraw.kernels.records import BODY, CHOICE, NO_WISH, SHAPE
from workbench.rotate.redraw.kernels.search import Search, sweep
from workbench.rotate.redraw.placement import Placement
from workbench.rotate.redraw.recognition import figures_of
from workbench.rotate.redraw.sketch import Sketch
from workbench.rotate.redraw.solving import begin_search
from workbench.rotate.sprite import Sprite


def compile_search() -> None:
    choices, numbers = np.zeros(1, CHOICE), np.zeros(0, np.int64)
    search = Search(
        screen=choices,
        stride=1,
        shapes=np.zeros(1, SHAPE),
        body=np.zeros(1, BODY),
        choices=choices,
        starts=numbers,
        images=np.zeros((1, 1), np.int64),
        undo=numbers,
        seen=np.zeros(1, np.uint8),
        queue=numbers,
    )
    sweep(search, numbers, 0.0, False)


def compile_the_rest() -> None:
    sprite = Sprite(np.zeros((2, 2), np.int32), np.full((1, 4), 255, np.uint8))
    figures_of(sprite)
    drawing, guide = study(sprite), np.full((12, 12), NO_WISH, np.int32)
    sketch = Sketch(Placement(np.eye(2), np.full(2, 5.0)), guide.shape, drawing.colours.shape)
    begin_search(drawing, sketch, guide)


if __name__ == "__main__":
    parent_channel().close()
    gc.disable()
    {"search": compile_search, "choices": compile_the_rest}[sys.argv[1]]()
