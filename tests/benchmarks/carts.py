"""Writes a turning sprite into real games: python -m tests.benchmarks.carts FOLDER.

A game counts if it has 2,000 tokens, draws on 80 of its first 128 tiles, and runs for 600 frames.
Each gets 16 directions of its own busiest 16x16 square. It is then played with the sprite drawn
off the screen in every frame, and must look and sound as before.
"""

import hashlib
import shutil
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.rotate.carts import plan
from tests.rotate.samples import in_tiles
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart
from workbench.p8lua.limits import code_size
from workbench.rotate.pico8.cart_space import drawn_tiles
from workbench.rotate.pico8.costs import measure
from workbench.rotate.pico8.tiles import blank_colour
from workbench.runner.trials import printouts, rehearsals

CALLER = b"\ndo local game=_draw if(game) _draw=function() game() ship_(-999,0,.1) end\nend"


def games(folder):
    seen = set()
    for path in sorted(Path(folder).rglob("*.p8*")):
        try:
            cart = load_cart(path)
            is_game = drawn_tiles(cart.rom)[:8].sum() >= 80 and code_size(cart.code).tokens >= 2000
        except WorkbenchError:
            continue
        if is_game and (sheet := hashlib.sha256(cart.rom[:0x1000]).digest()) not in seen:
            seen.add(sheet)
            yield cart


def busiest_square(cart, rank=0):
    pixels = cart.sheet().pixels
    squares = {
        (i, j): pixels[j * 8 :, i * 8 :][:16, :16] for i in range(0, 15, 2) for j in (0, 2, 4, 6)
    }
    order = sorted(squares, key=lambda tile: -np.count_nonzero(np.diff(squares[tile])))
    return in_tiles(order[rank], (2, 2), (8, 8), transparent=blank_colour(pixels))


def main(folder):
    written, further, shares, refused, changed = [], [], [], [], []
    with printouts() as run, tempfile.TemporaryDirectory() as scratch:
        for cart in games(folder):
            with rehearsals({}) as rehearse:

                def heard(each):
                    return [checksum for checksum, _ in rehearse(each)]

                try:
                    before = heard(cart)
                    if len(set(before)) < 3:
                        continue
                except WorkbenchError:
                    continue
                try:
                    change = plan(cart.path, "ship_", setup=busiest_square(cart))
                except WorkbenchError as error:
                    refused.append(error)
                    continue
                calling = change.cart.code + CALLER
                for label, code in ("", change.cart.code), (", when it is called", calling):
                    if heard(replace(change.cart, code=code)) != before:
                        meter = " (it reads its own CPU meter)" * (b"stat(1)" in cart.code)
                        changed.append(f"{cart.path}{label}{meter}")
            written.append(change.growth)
            shares.append(measure(run, change.addition.standing_alone("ship_", (64, 64))))
            if len(cart.sources) == 1:
                copy = Path(shutil.copy(cart.path, scratch))
                copy.write_bytes(change.after)
                try:
                    further.append(
                        plan(copy, "other_", setup=busiest_square(cart, 1)).growth.tokens
                    )
                except WorkbenchError as error:
                    print(f"second sprite: {error}")
    print(*refused, *changed, sep="\n")
    print(f"{len(written)} written, {len(refused)} refused, {len(changed)} changed")
    columns = *zip(*written, strict=True), further, [round(each * 100, 2) for each in shares]
    names = "tokens", "characters", "compressed", "tokens of a second sprite", "CPU %"
    for name, values in zip(names, columns, strict=True):
        print(f"{name}: median {statistics.median(values)}, most {max(values)}")


if __name__ == "__main__":
    main(sys.argv[1])
