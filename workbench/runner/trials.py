"""Runs programs out of sight: for what they print or show, or to see if a change alters them."""

import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import islice, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.console import Inputs, Kind, Launch
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.pixels.image import IndexedImage
from workbench.runner.process import Runner

STRETCHES, STRETCH_FRAMES = 20, 30
PICTURE_FRAME = 240
# O and X, which get past a title, then moves with and without them.
OPENING = (0, 16, 0, 32, 0, 48, 0)
MOVES = (0, 1, 2, 2, 4, 8, 16, 32, 17, 18, 34, 36)

# For each stretch of play: a checksum of its pictures and sound, and the sheet at its end.
Rehearsal = list[tuple[int, NDArray[np.uint8]]]


def printout(runner: Runner, path: Path, frames: int) -> list[str]:
    """Return the lines that a program prints before it ends, which it must do within `frames`."""
    lines: list[str] = []
    with closing(runner.load(Launch(path))) as machine:
        for step in machine.play(repeat(Inputs(), frames)):
            lines += [line.text for line in step.frame.log if not line.notice]
            if step.frame.fault:
                raise WorkbenchError(str(step.frame.fault))
            if step.frame.ended:
                return lines
    raise WorkbenchError(f"{path.name} was still running after {frames} frames")


@contextmanager
def printouts() -> Iterator[Callable[[Path, int], list[str]]]:
    """Give `printout` a process of its own."""
    with Runner() as runner:
        yield partial(printout, runner)


def _button_mashing() -> Iterator[Inputs]:
    generator = random.Random(0)
    for buttons in OPENING:
        yield from repeat(Inputs(buttons), 8)
    while True:
        yield from repeat(Inputs(generator.choice(MOVES)), generator.choice((3, 8, 20)))


def rehearsal(runner: Runner, cart: Cart) -> Rehearsal:
    """Play a cart under the same buttons each time."""
    path, inputs = cart.path.absolute(), _button_mashing()
    stretches: Rehearsal = []
    with closing(runner.load(Launch(path, kind=Kind.PICO8, carts={path: cart}))) as machine:
        for _ in range(STRETCHES):
            checksum = 0
            for step in machine.play([next(inputs) for _ in range(STRETCH_FRAMES)]):
                for part in step.frame.pixels, step.frame.palette, step.frame.audio:
                    checksum = zlib.crc32(part.tobytes(), checksum)
            stretches.append((checksum, machine.images()["sprite sheet"].pixels))
    return stretches


def game_picture(path: Path) -> IndexedImage:
    """Return a cart's screen a few seconds after the buttons that get past most titles."""
    with Runner() as runner, closing(runner.load(Launch(path, kind=Kind.PICO8))) as machine:
        *_, last = machine.play(islice(_button_mashing(), PICTURE_FRAME))
        return last.frame.image()


@contextmanager
def rehearsals(known: dict[Cart, Rehearsal]) -> Iterator[Callable[[Cart], Rehearsal]]:
    """Give `rehearsal` a process of its own, once it needs one. Results are kept in `known`."""

    def rehearse(cart: Cart) -> Rehearsal:
        if cart not in known:
            known[cart] = rehearsal(runner(), cart)
        return known[cart]

    with ExitStack() as stack:
        runner = cache(lambda: stack.enter_context(Runner()))
        yield rehearse
