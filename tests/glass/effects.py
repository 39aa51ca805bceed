"""Makes and runs small effects, in Python and in C++."""

import time
from contextlib import closing
from pathlib import Path

from workbench.glass.party.compiler import FIRST_SECONDS
from workbench.glass.party.effect import Effect, EffectProcess
from workbench.glass.party.protocol import Request
from workbench.glass.party.take import Take
from workbench.glass.party.tokens import extent, offset_of

SIZE = 320, 180
HEADER = "def fx(d, a, b, sz, mouse, t):\n"
FX = "void FX(ImDrawList*d,ImVec2 a,ImVec2 b,ImVec2 sz,ImVec4 m,float t){\n%s\n}"


def entry(body, before=""):
    return Effect(Path("fx.inl"), before + FX % body)


def effect(body):
    return Effect(Path("party.py"), HEADER + "".join(f"    {line}\n" for line in body.split("\n")))


def picture(drawing, moment=0, size=(64, 64)):
    return next(Take(drawing, size).pictures([moment], size))


def meshes(drawing, *moments):
    with closing(EffectProcess(drawing)) as process:
        return [process.draw(Request(moment, SIZE)) for moment in moments]


def marked(effect, line, column):
    start, end = extent(effect.source, effect.is_cpp, offset_of(effect.source, line, column))
    return effect.source[start:end]


def play_until(player, condition, moment):
    # The first entry to be compiled also builds the C++ libraries.
    deadline = time.monotonic() + FIRST_SECONDS
    while not condition():
        assert time.monotonic() < deadline, player.error
        player.poll(Request(moment, SIZE))
        time.sleep(0.002)
