import math
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.glass.effects import SIZE, effect, meshes, picture, play_until
from workbench.errors import WorkbenchError
from workbench.glass.export import GlassFilm
from workbench.glass.party.effect import Effect, EffectError, EffectProcess, effects_in, read_effect
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import Request
from workbench.glass.party.take import Take
from workbench.glass.party.vectors import EffectMouse
from workbench.glass.settings import ORIGINAL
from workbench.resources import asset


def test_an_effect_gets_the_contests_arguments_and_may_print():
    probe = effect(
        "print('hello')\n"
        "d.prim_reserve(6, 6)\n"
        "m = mouse\n"
        "for p in a, ImVec2(b), 2 * sz - (1, 2), m[:2], (m.z, m.w), (t, (90 / sz).y):\n"
        "    d.prim_vtx(p, a, 1)"
    )
    with closing(EffectProcess(probe)) as process:
        places = process.draw(Request(7, SIZE, EffectMouse(0.25, 0.75, 3, -1))).vertices["position"]
    assert places.tolist() == [[0, 0], [*SIZE], [639, 358], [0.25, 0.75], [3, -1], [7, 0.5]]


def one_for_each_second(bodies):
    """Make one effect of many, since each process takes a while to start. Each has one line."""
    return effect("\n".join(f"if t == {second}: {body}" for second, body in enumerate(bodies)))


def test_shapes_cover_their_geometric_area():
    areas = {
        "d.add_rect_filled((40, 30), (10, 10), ~0)": 600,
        "d.add_rect((10, 10), (50, 50), ImColor(1.0, 1.0, 1.0), thickness=4)": 40**2 - 32**2,
        "d.add_circle_filled((32, 32), 20, ImColor.hsv(0, 0, 1))": math.pi * 400,
        # ImGui puts the stroke of a closed shape inside it.
        "d.add_circle((32, 32), 20, ~0, 0, 10)": math.pi * (400 - 100),
        "d.add_polyline(iter([(8, 8), (56, 8), (56, 56), (8, 56)]), ~0, True, 4.0)": 4 * 192,
        "d.add_polyline([(8, 8), (56, 8), (56, 56)], 0x80FFFFFF, 8, 0)": 8 * 96 / 2,
        "d.add_rect_filled_multi_color(a, (64, 10), 255 << 24, ~0, ~0, 255 << 24)": 320,
    }
    pictures = Take(one_for_each_second(areas), (64, 64)).pictures(range(len(areas)), (64, 64))
    found = {body: each[..., 0].sum() / 255 for body, each in zip(areas, pictures, strict=True)}
    assert found == pytest.approx(areas, rel=0.03)


def test_an_export_runs_the_earlier_frames_only_of_an_effect_that_keeps_state():
    counter = effect(
        "fx.calls = getattr(fx, 'calls', 0) + 1\n"
        "d.add_text(None, 9 + t * 9, (9, 9), ~0, 'text')\n"
        "d.add_rect_filled(a, (9, 9), IM_COL32(fx.calls, 0, 0))"
    )
    pictures = list(Take(counter, (64, 64)).pictures([2, 2.005, 3, 0.5], (64, 64)))
    assert [each[4, 4, 0] for each in pictures] == [121, 121, 181, 31]
    assert all(each[9:].max() > 128 for each in pictures)
    # Sixty million frames would take hours.
    noise = effect("import random\nd.add_rect_filled(a, b + random.random(), ~0)")
    assert picture(noise, 1_000_000)[9, 9, 0] == 255


def test_clips_and_channels_left_open_end_with_the_frame():
    drawing = effect(
        "d.channels_split(2); d.channels_set_current(1)\n"
        "d.push_clip_rect(a, (32, 999)); d.push_clip_rect(a, (999, 16), True)\n"
        "d.add_rect_filled(a, b, 0xFF0000FF); d.pop_clip_rect(); d.channels_set_current(0)\n"
        "d.add_rect_filled(a, b, 0xFFFF0000)"
    )
    expected = np.zeros((64, 64, 3))
    expected[:, :32] = 0, 0, 255
    expected[:16, :32] = 255, 0, 0
    assert all(
        (each == expected).all() for each in Take(drawing, (64, 64)).pictures([0, 1], (64, 64))
    )


def test_an_svg_has_a_path_for_each_plain_shape_and_no_markup_from_text():
    drawing = effect(
        "d.add_circle_filled((9, 9), 9, 0x800000FF); d.add_rect_filled(a, (5, 5), 0x800000FF)\n"
        "d.add_text(None, 20, (0, 30), ~0, '</g><script>')"
    )
    background, canvas = ElementTree.fromstring(Take(drawing, (64, 64)).svg(0, (200, 128)))
    group = canvas[-1]
    assert (background.get("width"), canvas.get("transform")) == ("200", "translate(36,0) scale(2)")
    assert [each.tag.partition("}")[2] for each in group] == ["path", "path", "image"]
    assert group[0].get("fill") == "#ff0000"


def test_an_exception_names_its_line_and_leaves_the_process_working():
    messages = {
        "t / 0": "party.py:2: ZeroDivisionError",
        "import sys; sys.exit(3)": "party.py:3: SystemExit: 3",
        "fx(d, a, b, sz, mouse, t)": "party.py:4: RecursionError",
        "input()": "party.py:5: EOFError",
        "d.pop_clip_rect(); d.pop_clip_rect()": "party.py:6: RuntimeError",
        "d.add_line(a, b, 'red')": "party.py:7: TypeError",
    }
    with closing(EffectProcess(one_for_each_second(messages))) as process:
        for second, message in enumerate(messages.values()):
            with pytest.raises(EffectError, match=message):
                process.draw(Request(second, SIZE))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1\nx = (", "party.py:3: SyntaxError"),
        ("import os\nos._exit(3)", "party.py: the effect's process ended: status 3"),
        ("import faulthandler\nfaulthandler._read_null()", "party.py:3: crashed"),
        ("d.prim_reserve(0, 3_000_000)", "OverflowError: a frame may have"),
        ("x = 10\nx = x**x**x", "party.py:3: stopped after running for over 1 s"),
    ],
)
def test_a_fault_names_the_effects_own_line(body, message):
    with pytest.raises(EffectError, match=message):
        meshes(effect(body), 0)


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "party.py: NameError: expected a function fx"), ("\ndef fx(d): ...", "party.py:2:")],
)
def test_a_missing_or_misdeclared_fx_is_explained(source, message):
    with pytest.raises(EffectError, match=message):
        meshes(Effect(Path("party.py"), source), 0)


def test_the_last_good_version_keeps_playing():
    def until(condition, moment):
        play_until(player, condition, moment)

    good = effect("d.add_rect_filled(a, (t, t), 255 << 24 | 1)")
    late = effect("assert t < 5\nd.add_rect_filled(a, (t, t), 255 << 24 | 2)")
    player = Player(lambda: None)
    try:
        player.play(good)
        until(lambda: player.mesh, 1)
        player.play(effect("broken"))
        until(lambda: player.error, 2)
        until(lambda: player.mesh.vertices["position"].max() == 3, 3)
        assert player.playing == good
        player.play(late)
        until(lambda: player.mesh.vertices["colour"][0, 0] == 2, 4)
        assert player.error is None
        until(lambda: player.mesh.vertices["colour"][0, 0] == 1, 6)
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


@pytest.mark.parametrize("path", effects_in(asset("effects")), ids=lambda path: path.name)
def test_the_examples_move_and_fit_the_contests_limit(path):
    example = read_effect(path)
    first, second = Take(example).pictures([1, 1.3], SIZE)
    assert example.byte_count <= 1024
    assert (first != second).any(axis=2).mean() > 0.02


def test_the_glass_effect_draws_the_panels_glass():
    films = Take(read_effect(asset("effects/glass.py"))), GlassFilm(ORIGINAL)
    drawn, own = (next(film.pictures([2.5], SIZE)).astype(int) for film in films)
    assert abs(drawn - own).mean() < 2


def test_an_effect_may_use_imguis_own_types_and_helpers():
    probe = effect(
        "step = imgui.ImVec2(1, 2)\n"
        "d.add_rect_filled(a + step, step + b, imgui.get_color_u32(imgui.ImVec4(1, 0, 0, 1)))"
    )
    probe = Effect(probe.path, "from imgui_bundle import imgui\n" + probe.source)
    assert (picture(probe)[..., 0] == 255).sum() == 63 * 62
