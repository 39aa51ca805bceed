from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.glass.effects import effect, entry, marked
from workbench.glass.party.dissection import Dissection
from workbench.glass.party.effect import Effect, EffectProcess
from workbench.glass.party.heading import heading_of
from workbench.glass.party.protocol import Request
from workbench.glass.party.triangles import overdraw, rasterise_mesh, wireframe

SIZE = 64, 64
# The red box is the first to be called, but its channel puts it on top.
CPP = entry(
    "d->ChannelsSplit(2);d->ChannelsSetCurrent(1);/*é*/d->PrimRect({8,8},{24,24},0xff0000ff);"
    "d->ChannelsSetCurrent(0);t=1.25;BOX(32);",
    "#define BOX(n) d->AddRectFilled(a,ImVec2(n,n),0xff00ff00)\n",
)
PYTHON = effect(
    "d.channels_split(2); d.channels_set_current(1); d.prim_reserve(6, 4); 'é'; "
    "d.prim_rect((8, 8), (24, 24), 0xFF0000FF)\n"
    "d.channels_set_current(0); d.prim_reserve(6, 4); d.prim_rect(a, (32, 32), 0xFF00FF00)"
)


@pytest.mark.parametrize(
    ("drawing", "parts"),
    [
        (CPP, ["PrimRect({8,8},{24,24},0xff0000ff)", "BOX(32)"]),
        (PYTHON, ["d.prim_rect((8, 8), (24, 24), 0xFF0000FF)", "d.prim_rect(a, (32, 32), 0xF"]),
    ],
    ids=["C++", "Python"],
)
def test_a_shape_leads_to_its_call_and_its_place(drawing, parts):
    with closing(EffectProcess(drawing)) as process:
        frame = Dissection(process.draw(Request(0, SIZE, lists_calls=True)))
    for call, part in zip(frame.calls, parts, strict=True):
        assert marked(drawing, call.line, call.column).startswith(part)
    assert dict(frame.calls[0].arguments) == {"p_min": (8, 8), "p_max": (24, 24), "col": 0xFF0000FF}
    assert [frame.call_at(each, each + 1, 2) for each in (4, 12, 40)] == [1, 0, None]
    assert frame.call_at(4, 5, 1) is None
    assert rasterise_mesh(frame.up_to(1), SIZE).sum(axis=(0, 1)).tolist() == [255 * 16**2, 0, 0]
    sides = [[8, 8, 8, 24], [8, 8, 24, 8], [8, 24, 24, 24], [24, 8, 24, 24]]
    assert frame.border(0).tolist() == sides
    counts = np.bincount(overdraw(frame.mesh, (128, 128)).ravel())
    assert counts.tolist() == [128**2 - 64**2, 64**2 - 32**2, 32**2]
    edges = wireframe(frame.up_to(1), SIZE)
    assert (np.flatnonzero(edges[12]).tolist(), edges[12, 12]) == ([8, 12, 24], 2)


def test_a_place_allows_for_numbers_that_have_been_dragged():
    tweaked = Effect(CPP.path, CPP.source.replace("1.25", "-1000.125"))
    with closing(EffectProcess(CPP)) as process:
        call = process.draw(Request(0, SIZE, lists_calls=True), tweaked).calls.calls[1]
    assert marked(tweaked, call.line, call.column) == "BOX(32)"


@pytest.mark.parametrize(
    ("name", "source", "title", "credit"),
    [
        ("a.inl", "// Rain, by Ada Byron. Click it.\nint a; // by Bob", "Rain", "by Ada Byron"),
        ("a.inl", "/*\n * Tiny Tetris - @ada\n */", "Tiny Tetris", "by @ada"),
        ("a.inl", '// Notes on "Big Moon" by @ada', "Big Moon", "by @ada"),
        ("a.inl", "// Author: ada\n// Title: Waves", "Waves", "by ada"),
        ("a.inl", "//v1.1\n// void FX(int a);\n#define V ImVec2", "a.inl", ""),
        ("a.py", '#!/bin/python\n"""Lit by two moons\n\nBy Ada"""', "Lit by two moons", "by Ada"),
    ],
)
def test_the_title_and_the_author_come_from_the_opening_comment(name, source, title, credit):
    assert heading_of(Effect(Path(name), source)) == (title, credit)
