"""Writes sprites into carts in every way, and plays each on our console and on a libretro core.

    python -m tests.benchmarks.peer_sprites CORE.so [PICTURE...]

Each cart draws its sprite at 16 angles, flipped and not, on both sides of 0,0. It then prints its
screen, its sheet and its map. The screens must be alike, and the sheet and the map as the cart
holds them. If not, the core plays again with PICO-8's own sines, from which FAKE-08's can differ in
the last bit.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.libretro import CoreError, Plan, play_on_core
from tests.rotate.carts import plan
from tests.rotate.samples import FROG, NOISE_PIXELS, SWORD, in_tiles
from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.formats.p8 import replace_bytes, replace_sheet, write_p8
from workbench.machines.pico8.machine import Pico8
from workbench.p8lua import fixed
from workbench.pixels.animation import Animation
from workbench.resources import asset
from workbench.rotate.methods import METHODS
from workbench.rotate.opening import whole_setup
from workbench.rotate.pico8.cart_write import Way
from workbench.rotate.pico8.lua import literal
from workbench.rotate.setup_files import read_setup
from workbench.rotate.shadows import Shadow
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import rgba_of

WAYS = {"Packed": (Way.PACKED, "spr_r"), "On the sheet": (Way.ON_SHEET, "spr_r")}
WAYS |= {f"`{key}`": (Way.LIVE, key) for key, each in METHODS.items() if each.function}
# What the game has set before it draws. The last two put sprites over an edge.
STATES = "", "pal(7,8) palt(11,true)", "camera(-50,-50)", "camera(-77,-79) clip(9,9,100,100)"
GAME = """
function dump(from,to)
 for row=from,to-1,64 do
  local text="@"
  for at=row,row+63 do text..=sub(tostr(@at,true),5,6) end
  printh(text)
 end
end
function _draw()
 if (done) return
 cls(3) camera(-64,-64) $state
 for n=0,15 do ship(n%4*30-45,n\\4*30-45,n/16,n%3==0,n) end
 dump(0x6000,0x7fff) dump(0,0x3000)
 done=true
end
"""
SCREEN_BYTES, KEPT_BYTES = 0x2000, 0x3000


def sprites(pictures):
    """Yield each sprite's name, its sheet or None for the cart's own, and its setup."""
    sword = rgba_of(SWORD.colours, SWORD.palette)
    sheets = [
        Sheet(Animation(rgba_of(FROG.colours, FROG.palette)[np.newaxis]), "a still"),
        Sheet(Animation(np.stack([sword, sword[::-1]]), durations=(90, 90)), "an animation"),
        *map(load_sheet, pictures),
    ]
    for sheet in sheets:
        yield sheet.name, sheet, whole_setup(sheet)
    sheet, stack = read_setup(asset("rigs/fire_engine.rotation"))
    rig = replace(stack.rig, shadow=Shadow(colour="#00000040"))
    yield "a stack with a faint shadow", sheet, replace(stack, rig=rig, scale=0.5, directions=8)
    yield "the cart's tile 0", None, in_tiles((0, 0), (2, 2), (8, 8))
    yield "the cart's tile 18", None, in_tiles((2, 1), (2, 1), (5, 3), transparent=14)


def cart_with(state):
    """Its first rows of tiles and its map are full, so that nothing is borrowed unnoticed.

    So is the sheet's last line: FAKE-08 does not clear the lines that a file leaves out.
    """
    pixels = NOISE_PIXELS.copy()
    pixels[16:127] = 0
    data = replace_sheet(write_p8(b"", GAME.replace("$state", state).encode()), pixels)
    return replace_bytes(data, 0x2000, NOISE_PIXELS.tobytes()[:0x1000])


def dumped(printed):
    return bytes.fromhex("".join(re.findall(r"^@([0-9a-f]{128})$", printed, re.MULTILINE)))


def ours(path):
    machine, lines = Pico8(Launch(path)), []
    while len(lines) < (SCREEN_BYTES + KEPT_BYTES) // 64:
        frame = machine.step(Inputs())
        if frame.fault:
            raise WorkbenchError(str(frame.fault))
        lines += [each.text for each in frame.log]
    return dumped("\n".join(lines))


def with_exact_sines(data):
    sines = ",".join(literal(fixed.sin(step << 12) / fixed.ONE) for step in range(16))
    code = (
        f"function sin(a) return ({{{sines}}})[a%1*16+1] end function cos(a) return sin(a-.25) end"
    )
    return data.replace(b"__lua__\n", f"__lua__\n{code}\n".encode())


def verdict(core, path, data, rom):
    try:
        steps = Plan([(0, 2)] * 3, animated=False)
        _, printed = play_on_core(core, path, data, steps, time.perf_counter)
    except CoreError as error:
        return f"the peer {error}"
    own, peers = ours(path), dumped(printed.decode(errors="replace"))
    if len(set(own[:SCREEN_BYTES])) == 1:
        return "nothing is drawn"
    if not own[SCREEN_BYTES:] == peers[SCREEN_BYTES:] == rom[:KEPT_BYTES]:
        return "the sheet or the map has changed"
    changed = np.frombuffer(own, np.uint8) ^ np.frombuffer(peers, np.uint8)
    count = np.count_nonzero(changed & 15) + np.count_nonzero(changed >> 4)
    return f"{count} pixels differ" if count else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("core", type=Path, help="a libretro core that plays PICO-8 carts")
    parser.add_argument("pictures", type=Path, nargs="*", help="more sprites")
    options, failures = parser.parse_args(), []
    print(
        "| Way | Carts | Alike | Alike with PICO-8's sines | Most tokens |\n|---|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.p8")
        for title, (way, method) in WAYS.items():
            counts, tokens = Counter(), 0
            for name, sheet, setup in sprites(options.pictures):
                for state in STATES:
                    path.write_bytes(cart_with(state))
                    setup = replace(setup, method=METHODS[method])
                    try:
                        change = plan(path, "ship", way, sheet=sheet, setup=setup, any_blank=True)
                    except WorkbenchError as refusal:
                        print(f"{title}, {name}: {refusal}", file=sys.stderr)
                        break
                    path.write_bytes(change.after)
                    data, rom = change.after, change.cart.rom
                    first = verdict(options.core, path, data, rom)
                    problem = first and verdict(options.core, path, with_exact_sines(data), rom)
                    failures += [f"{title}, {name}, {state or 'plain'}: {problem}"] * bool(problem)
                    counts.update(carts=1, alike=not first, with_sines=not problem)
                    tokens = max(tokens, change.growth.tokens)
            print(f"| {title} | {' | '.join(f'{each:d}' for each in counts.values())} | {tokens} |")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
