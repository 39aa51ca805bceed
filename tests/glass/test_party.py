import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.glass.export import glass_film
from workbench.glass.party.effect import Effect, EffectError, EffectProcess, read_effect
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import Request
from workbench.glass.party.vectors import Mouse
from workbench.glass.raster import rasterise
from workbench.glass.settings import ORIGINAL
from workbench.resources import asset

SIZE = 320, 180
HEADER = "def fx(d, a, b, sz, mouse, t):\n"


def effect(body):
    return Effect(Path("party.py"), HEADER + "".join(f"    {line}\n" for line in body.split("\n")))


def test_an_effect_gets_the_contests_arguments_and_may_print():
    probe = effect(
        "print('hello')\n"
        "d.add_polyline([a, b, 2 * sz - (1, 2), mouse[:2], (mouse.z, mouse.w), (t, sz.y)], 1, 1, 0)"
    )
    with closing(EffectProcess(probe)) as process:
        [line] = process.draw(Request(7, SIZE, Mouse(0.25, 0.75, 3, -1)))
    assert line.points == [(0, 0), SIZE, (639, 358), (0.25, 0.75), (3, -1), (7, 180)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1\nx / 0", "party.py:3: ZeroDivisionError"),
        ("x = 1\nx = (", "party.py:3: SyntaxError"),
        ("import sys\nsys.exit(3)", "party.py:3: SystemExit: 3"),
        ("import os\nos._exit(3)", "party.py: the effect's process ended with status 3"),
        ("import ctypes\nctypes.string_at(0)", "party.py:3: crashed"),
        ("fx(d, a, b, sz, mouse, t)", "party.py:2: RecursionError"),
        ("input()", "party.py:2: EOFError"),
        ("d.pop_clip_rect()", "party.py:2: IndexError: pop_clip_rect has no push"),
        ("d.add_line(a, b, 'red')", "party.py:2: TypeError: expected a whole number"),
        ("d.add_line(a, (0, float('nan')), 1)", "party.py:2: ValueError"),
        ("d.add_text(a, 1, 'x' * 200_000)", "party.py:2: OverflowError: a frame may have"),
        ("x = 10\nx = x**x**x", "party.py:3: stopped after running for over 1 s"),
    ],
)
def test_a_fault_names_the_effects_own_line(body, message):
    with pytest.raises(EffectError, match=message):
        list(effect(body).film([0], SIZE))


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "party.py: NameError: expected a function fx"), ("\ndef fx(d): ...", "party.py:2:")],
)
def test_a_missing_or_misdeclared_fx_is_explained(source, message):
    with pytest.raises(EffectError, match=message):
        list(Effect(Path("party.py"), source).film([0], SIZE))


def test_the_last_good_version_keeps_playing():
    def until(condition, moment):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            player.poll(Request(moment, SIZE))
            time.sleep(0.002)

    good = effect("d.add_line(a, (t, t), 1)")
    late = effect("assert t < 5\nd.add_line(a, (t, t), 2)")
    player = Player(lambda: None)
    try:
        player.play(good)
        until(lambda: player.shapes, 1)
        player.play(effect("broken"))
        until(lambda: player.error, 2)
        until(lambda: player.shapes[0].points[1] == (3, 3), 3)
        assert player.playing == good
        player.play(late)
        until(lambda: player.shapes[0].colour == 2, 4)
        assert player.error is None
        until(lambda: player.shapes[0].colour == 1, 6)
        assert (player.playing, player.error.failure.line) == (good, 2)
    finally:
        player.stop()


def test_line_endings_and_a_byte_order_mark_do_not_count(tmp_path):
    path = tmp_path / "é.py"
    path.write_bytes("\ufeff# é\r\nx=1\r\n".encode())
    read = read_effect(path)
    assert (read.source, read.byte_count) == ("# é\nx=1\n", 9)
    assert read.encode() == "# é\r\nx=1\r\n".encode()
    path.write_bytes("x=1".encode("utf-16"))
    with pytest.raises(WorkbenchError, match="expected UTF-8 text"):
        read_effect(path)


@pytest.mark.parametrize("name", ["glass", "ridges", "sunflower"])
def test_the_examples_move_and_fit_the_contests_limit(name):
    example = read_effect(asset(f"effects/{name}.py"))
    first, second = (rasterise(shapes, SIZE) for shapes in example.film([1, 1.3], SIZE))
    assert example.byte_count <= 1024
    assert (first != second).any(axis=2).mean() > 0.02


def test_the_glass_effect_draws_the_panels_glass():
    films = read_effect(asset("effects/glass.py")).film, glass_film(ORIGINAL)
    effect_shapes, own = (next(film([2.5], SIZE))[-192:] for film in films)
    for found, expected in zip(effect_shapes, own, strict=True):
        assert (type(found), found.colour) == (type(expected), expected.colour)
        assert np.array(sorted(found.points)) == pytest.approx(np.array(sorted(expected.points)))


def test_an_effect_may_use_imguis_own_types_and_helpers():
    probe = effect(
        "colour = imgui.get_color_u32(imgui.ImVec4(1, 0, 0, 1))\n"
        "step = imgui.ImVec2(1, 2)\n"
        "d.add_polyline([a + step, step + b], colour, 1, imgui.ImDrawFlags_.closed)"
    )
    probe = Effect(probe.path, "from imgui_bundle import imgui\n" + probe.source)
    assert list(probe.film([0], SIZE)) == [[([(1, 2), (321, 182)], 0xFF0000FF, 1, True)]]
