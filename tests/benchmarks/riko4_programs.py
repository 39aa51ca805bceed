"""Runs the programs in a copy of Riko4, plays three games and uses both editors.

python -m tests.benchmarks.riko4_programs SCRIPTS_FOLDER [SHEET.png]

It prints a table, saves a contact sheet to look at, and fails if anything went wrong.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from workbench.console import Event, Inputs, Launch
from workbench.console.kinds import resolve
from workbench.formats.rif import decode_rif
from workbench.machines.riko4.machine import Riko4

MODULES = {"cleardata", "kicksets", "minos", "vector"}
EXPECTED_FAULTS = {"shaderdemo": "GPU shaders are left out", "uitest": "attempt to index"}
SOUND_ONLY = {"aud", "seq"}
# Where the usual second and a half would miss what a program shows, or take long.
FRAMES = {"explode": 15, "dither": 12, "spd": 30}
RED, BLUE, GREY = 7, 11, 6
COLUMNS, CELL = 6, (324, 196)


class Player:
    def __init__(self, launch: Launch) -> None:
        self.machine = Riko4(resolve(launch))
        self.heard, self.times = False, []
        self.wait(1)

    def wait(self, frames: int, *events: Event) -> None:
        for _ in range(frames):
            start = time.thread_time()
            self.frame = self.machine.step(Inputs(events=events))
            self.times.append(time.thread_time() - start)
            self.heard |= bool(self.frame.audio.any())
            events = ()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.wait(2, ("key", key))
            self.wait(2, ("keyUp", key))

    def command(self, key: str) -> None:
        self.wait(2, ("key", "leftCtrl"))
        self.press(key)
        self.wait(30, ("keyUp", "leftCtrl"))

    def enter(self, line: str) -> None:
        self.wait(2, *(("char", letter) for letter in line))
        self.press("return")

    def click(self, x: int, y: int, button: int = 1) -> None:
        self.wait(2, ("mouseMoved", x, y, 0, 0), ("mousePressed", x, y, button))
        self.wait(2, ("mouseReleased", x, y, button))

    def count(self, slot: int) -> int:
        return int(np.count_nonzero(self.frame.pixels == slot))


def watch(player: Player, name: str) -> str:
    first = player.frame.pixels
    if name == "blit8":
        player.enter("blit8 roms/BRIX")
    for frame in range(FRAMES.get(name, 90)):
        player.wait(1, ("mouseMoved", 100 + frame, 80, 1, 0))
    if name in EXPECTED_FAULTS:
        assert EXPECTED_FAULTS[name] in str(player.frame.fault)
        return f"stops, as expected: {player.frame.fault}"
    assert player.frame.fault is None, player.frame.fault
    assert player.heard or name not in SOUND_ONLY, "silent"
    moves = "moves" if (first != player.frame.pixels).any() else "still"
    return f"runs, {moves}" + ", heard" * player.heard


def play_snake(player: Player) -> str:
    """Steer by the picture alone, until the snake has eaten five apples."""
    ways = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
    before = player.frame.pixels[2::5, 2::5] == BLUE
    for _ in range(4000):
        player.wait(1)
        cells = player.frame.pixels[2::5, 2::5]
        snake = cells == BLUE
        if snake.sum() == 8:
            return "ate five apples"
        for head in np.argwhere(snake & ~before):
            apple, walls = np.argwhere(cells == RED)[0], np.pad(snake, 1, constant_values=True)
            free = [key for key, way in ways.items() if not walls[tuple(head + way + 1)]]
            distances = {key: np.abs(head + ways[key] - apple).sum() for key in free}
            player.wait(1, ("key", min(free, key=distances.__getitem__)))
        before = snake
    raise AssertionError("the snake did not grow")


def play_mine(player: Player) -> str:
    covered = player.count(GREY)
    player.click(160, 90)
    opened = player.frame.pixels
    assert player.count(GREY) > covered, "no squares opened"
    player.click(8, 8, button=3)
    assert (player.frame.pixels[:14, :14] == RED).sum() > (opened[:14, :14] == RED).sum(), "no flag"
    return "opened an area, planted a flag"


def play_tetris(player: Player) -> str:
    floor = np.s_[90:145, 130:190]
    player.wait(30)
    filled = [np.count_nonzero(player.frame.pixels[floor])]
    for moves in (["left"] * 4, ["right"] * 4, ["x"], ["c", "z", "left", "left"], ["right"] * 2):
        player.press(*moves, "space")
        player.wait(40)
        filled.append(np.count_nonzero(player.frame.pixels[floor]))
    assert (np.diff(filled) > 0).all(), f"the pile did not grow: {filled}"
    return "moved, turned, held and dropped five pieces"


def use_edit(player: Player) -> str:
    player.enter("edit note.lua")
    player.wait(30)
    player.enter('print("hello") -- saved')
    player.command("s")
    assert player.machine.saves()["files/home/note.lua"].startswith(b'print("hello") -- saved')
    return "typed a line, saved it to the overlay"


def use_ink(player: Player, system: Path) -> str:
    player.enter("ink")
    player.wait(30)
    player.command("o")
    player.enter("demos/logo.rif")
    player.click(160, 90)
    player.command("s")
    drawn = decode_rif(player.machine.saves()["files/home/demos/logo.rif"]).rgba()
    logo = decode_rif((system / "home/demos/logo.rif").read_bytes()).rgba()
    assert (drawn != logo).any(axis=2).sum() == 1, "expected one changed pixel"
    return "opened a RIF, drew a pixel, saved it to the overlay"


def checks(system: Path) -> Iterator[tuple[str, Launch, Callable[[Player], str]]]:
    programs = [path for path in sorted(system.glob("home/**/*lua")) if path.stem not in MODULES]
    games = {"snake": play_snake, "mine": play_mine, "tetris": play_tetris}
    for path in programs:
        name = path.parent.name if path.stem == "main" else path.stem
        yield name, Launch(path), games.get(name, partial(watch, name=name))
    shell = Launch(system)
    yield "edit", shell, use_edit
    yield "ink", shell, partial(use_ink, system=system)


def save_sheet(pictures: dict[str, Image.Image], path: str) -> None:
    sheet = Image.new("RGB", (COLUMNS * CELL[0], -(-len(pictures) // COLUMNS) * CELL[1]))
    for index, (name, picture) in enumerate(pictures.items()):
        x, y = index % COLUMNS * CELL[0], index // COLUMNS * CELL[1]
        sheet.paste(picture, (x + 2, y + 14))
        ImageDraw.Draw(sheet).text((x + 2, y + 1), name)
    sheet.save(path)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    pictures, failed = {}, False
    print("| Program | Result | Median frame |\n|---|---|---|")
    for name, launch, check in checks(resolve(Launch(Path(sys.argv[1]))).path):
        player = Player(launch)
        try:
            result = check(player)
            assert player.frame.fault is None or name in EXPECTED_FAULTS, player.frame.fault
        except (AssertionError, FileNotFoundError) as error:
            result, failed = f"FAILED: {error}", True
        print(f"| {name} | {result} | {np.median(player.times) * 1000:.2f} ms |")
        pictures[name] = Image.fromarray(player.frame.image().rgba())
    if sys.argv[2:]:
        save_sheet(pictures, sys.argv[2])
    sys.exit(failed)


if __name__ == "__main__":
    main()
