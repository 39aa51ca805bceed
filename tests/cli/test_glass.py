import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from workbench.cli.glass import app
from workbench.errors import WorkbenchError
from workbench.formats.sheets import load_picture


@pytest.fixture
def glass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False)


def test_the_command_needs_no_display(workbench, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    outputs = [f"--{kind}={tmp_path}/out.{kind}" for kind in ("png", "svg", "gif", "rif", "p8")]
    done = workbench(
        "glass", "--time=1", "--json", "--seconds=1", "--fps=3", "--frames=4", *outputs
    )
    assert (done.returncode, done.stderr) == (0, "")
    kind, corners, colour = json.loads(done.stdout)["calls"][99]
    # As the C++ original drew it.
    assert (kind, colour) == ("quad", 3427740697)
    assert corners[:4] == pytest.approx([189.8689, 81.3549, 183.4731, 71.304], abs=0.02)
    with Image.open(tmp_path / "out.gif") as gif:
        assert (gif.size, gif.n_frames) == ((320, 180), 3)
    assert load_picture(tmp_path / "out.png").width == 320
    assert load_picture(tmp_path / "out.rif").pixels.shape == (64, 64)
    assert load_picture(tmp_path / "out.p8").pixels[:32].any()
    assert (tmp_path / "out.svg").read_text().count("<polygon") == 192


def test_settings_reach_the_drawing(glass):
    line = "--json --profile kzka --segments 5 --outline 0 --alpha 1 --background '#102030'"
    background, *quads = json.loads(glass(f"{line} --colour 1,0,0 --shine 0").stdout)["calls"]
    assert background == ["rect", [0, 180, 320, 0], 0xFF302010]
    assert [(kind, colour >> 8) for kind, _, colour in quads] == [("quad", 0xFF0000)] * 5


def test_a_loop_starts_at_the_frame_of_the_still(glass):
    glass("--time 7.3 --size 96x54 --seconds 1 --fps 2 --png still.png --gif loop.gif")
    still, first = (load_picture(Path(name)).rgba() for name in ("still.png", "loop.gif"))
    assert abs(still.astype(int) - first).mean() < 1


def test_an_effect_is_exported(glass, tmp_path):
    (tmp_path / "red.py").write_text(
        "def fx(d,a,b,sz,mouse,t):d.add_rect_filled(a,b,IM_COL32(t,0,0))"
    )
    glass("--effect red.py --time 200 --size 4x4 --fill --png red.png")
    assert load_picture(tmp_path / "red.png").rgba()[0, 0].tolist() == [200, 0, 0, 255]


CONTROLLED = """def fx(d, a, b, sz, mouse, t):
    if imgui.checkbox("Show box", False)[1]:
        colour = ImColor(*imgui.color_edit3("Tint##box", [1, 1, 1])[1])
        d.add_rect_filled(a, (imgui.slider_int("Width", 1, 0, 320)[1], 90), colour)
"""


def test_controls_are_set_and_the_contests_canvas_is_enlarged(glass, tmp_path):
    (tmp_path / "box.py").write_text(CONTROLLED)
    line = "--effect box.py --size 960x720 --png box.png --set width=101 --set 'Show box=on'"
    glass(f"{line} --set Tint=102030")
    expected = np.zeros((720, 960, 3))
    expected[90 : 90 + 270, :303] = 16, 32, 48
    assert (load_picture(tmp_path / "box.png").rgba()[..., :3] == expected).all()
    for setting, cause in ("Tint=red", "Tint: expected a colour"), ("Hue=1", "it has Show box, T"):
        with pytest.raises(WorkbenchError, match=cause):
            glass(f"{line} --set {setting}")


def test_a_loop_takes_the_effects_period_unless_it_is_given_a_length(glass, tmp_path):
    (tmp_path / "saw.py").write_text(
        "def fx(d,a,b,sz,mouse,t):d.add_rect_filled(a,(t%1.5*200,b.y),0xFFFFFFFF)"
    )
    assert (
        "repeats every 1.50 s" in glass("--effect saw.py --size 32x18 --fps 10 --gif a.gif").stderr
    )
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 15
    assert "will jump" in glass("--effect saw.py --size 32x18 --seconds 1 --gif b.gif").stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "expected one or more of"),
        ("--png kept --profile GZH", "profile: expected pairs"),
        ("--png kept --preset cup", "preset: expected one of glass, vase"),
        ("--png kept --time nan", "time: expected"),
        ("--png kept --spin 1,2", "spin: expected numbers"),
        ("--png kept --colour blue", "colour: expected a colour"),
        ("--png kept --svg kept", "two outputs"),
        ("--png kept --effect kept", "this job reads"),
        ("--png kept --gif new --size 8192x1000 --seconds 120", "limit for a GIF"),
        ("--gif kept --fps 60", "fps: expected 1 to 50"),
        ("--mp4 kept --size 33x32", "even width and height"),
        ("--png kept --set a=1", "need an --effect"),
        ("--p8 new --frames 17", "room for 16 of 32x32"),
        ("--p8 kept", "--force"),
        ("--svg kept --png missing/new", "no folder missing"),
    ],
)
def test_bad_input_names_its_cause_and_replaces_nothing(glass, tmp_path, line, cause):
    (tmp_path / "kept").write_text("mine")
    with pytest.raises(WorkbenchError, match=cause):
        glass(line)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "mine"}
