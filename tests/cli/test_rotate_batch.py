"""Several sprites at once, and how their frames are laid out."""

import json
import os
import re
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.cli.test_rotate import rotate, trimmed  # noqa: F401
from tests.formats.test_animations import BLUE, RED, TAGS, aseprite, cel, layer
from tests.rotate.samples import COLOURS, FROG, SWORD
from workbench.errors import WorkbenchError
from workbench.formats.sheets import read_animation
from workbench.parallel import in_parallel
from workbench.progress import unreported
from workbench.rotate.sheet import load_sheet
from workbench.rotate.sprite import rgba_of

FROG_RGBA, SWORD_RGBA = (rgba_of(each.colours, COLOURS) for each in (FROG, SWORD))
ART = {"foe/idle.png": SWORD_RGBA, "hero/idle.png": FROG_RGBA, "v1.2 é.png": FROG_RGBA[::-1]}


@pytest.fixture
def run(rotate, monkeypatch):  # noqa: F811
    """Run the command beside a folder of art, in this process alone."""
    monkeypatch.setattr("workbench.parallel.MOST_PROCESSES", 1)
    for name, pixels in ART.items():
        Path("art", name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(Path("art", name))
    Path("art/notes.txt").touch()
    Path("art/._v1.2 é.png").touch()
    return rotate


def animations(path):
    """Return each animation's frames as our reader of described sheets cuts them."""
    found = load_sheet(Path(path)).described
    return {name: [trimmed(found.rgba(n)) for n in order] for name, order in found.tags.items()}


def names(folder):
    return sorted(each.relative_to(folder).as_posix() for each in Path(folder).rglob("*.*"))


def test_a_bad_file_is_named_and_the_rest_are_written(run, workbench):
    Path("art/broken.png").write_bytes(b"\x89PNG")
    done = workbench("rotate", "art", "--bake", "4", "-o", "new/out")
    assert done.returncode == 1 and "broken.png: the picture is damaged" in done.stderr
    assert names("new/out") == sorted([*ART, *(each.replace(".png", ".json") for each in ART)])
    assert np.array_equal(animations("new/out/foe/idle.png")["foe_idle_1"], [np.rot90(SWORD_RGBA)])


def test_files_of_one_name_do_not_replace_each_other(run):
    Image.fromarray(SWORD_RGBA).save("art/hero/idle.gif")
    run("art/hero/idle.png art/foe/idle.png art/hero/idle.gif --angle 0 --as apng -o out")
    assert names("out") == ["foe/idle.apng", "hero/idle_gif.apng", "hero/idle_png.apng"]


@pytest.mark.parametrize("output", ["art/out", "art/atlas.png"])
def test_an_output_in_the_folder_is_not_turned_again(run, output):
    run(f"art --bake 4 -o {output}")
    before = names("art")
    assert "3 sprites" in run(f"art --bake 4 -o {output}") and names("art") == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("art --angle 0.25 -o art --force", "this job reads"),
        ("art --bake 4 -o art/foe/idle.png --force", "this job reads"),
        ("art --bake 4 -o game.p8", "into a folder, or into one atlas"),
        ("art --bake 3 -o out", "4 to 64"),
        ("art --bake 4 --as jpg -o out", "a name that ends in"),
        ("art --compare", "take one sprite"),
        ("art/foe/idle.png --bake 8 --max-size 20 -o a.png", "do not fit on a sheet of 20x20"),
    ],
)
def test_a_refusal_writes_nothing(run, line, message):
    before = names(".")
    with pytest.raises(WorkbenchError, match=message):
        run(line)
    assert names(".") == before


def test_an_atlas_goes_on_in_more_sheets_and_leaves_none_stale(run):
    run("art --bake 4 --max-size 40 --padding 3 -o atlas.png")
    pages = sorted(Path().glob("atlas*.png"))
    found = {name: frames for page in pages for name, frames in animations(page).items()}
    assert len(pages) > 1 and max(max(Image.open(each).size) for each in pages) <= 40
    for name, pixels in ART.items():
        turn = found[f"{name.removesuffix('.png').replace('/', '_')}_turn"]
        assert all(np.array_equal(each, np.rot90(pixels, n)) for n, each in enumerate(turn))
    covered = np.zeros((43, 43), int)
    for entry in json.loads(Path("atlas.json").read_text())["frames"]:
        x, y, w, h = entry["frame"].values()
        covered[y : y + h + 3, x : x + w + 3] += 1
    assert covered.max() == 1

    run("art --bake 4 -o atlas.png --force")
    assert sorted(map(str, Path().glob("atlas*"))) == ["atlas.json", "atlas.png"]
    sprites = json.loads(Path("atlas.json").read_text())["meta"]["sprites"]
    assert [each["frame"] for each in sprites["hero_idle"]["directions"]] == [4, 5, 6, 7]
    assert sprites["foe_idle"]["pivot"] == {"x": 6.5, "y": 6.5}


def test_trimmed_frames_that_are_equal_are_stored_once(run):
    Image.new("RGBA", (21, 3), "red").save("bar.png")
    run("bar.png --pivot 0,0 --bake 4 --trim --padding 0 -o out.png")
    assert (np.asarray(Image.open("out.png"))[..., 3] > 0).sum() == 2 * 21 * 3
    turned = load_sheet(Path("out.png")).described
    assert turned.pivot_at(0) == (21, 21)
    assert np.array_equal(turned.frames, [np.rot90(turned.frames[0], n) for n in range(4)])


def test_a_grid_is_folded_to_fit_the_largest_size(run):
    run("art/foe/idle.png --bake 4 --max-size 30 --padding 2 -o out.png")
    assert Image.open("out.png").size == (28, 28)


@pytest.mark.parametrize("output", ["out.png", "out.aseprite"])
def test_a_files_tags_and_pivot_come_back_for_each_direction(run, output):
    frames = [layer(), cel(0, [[RED, BLUE]]), TAGS], [cel(0, [[BLUE]])], [cel(0, [[RED]])]
    Path("a.aseprite").write_bytes(aseprite(*frames))
    run(f"a.aseprite --pivot 2,0 --bake 4 --name hero -o {output}")
    found = load_sheet(Path(output)).pages(described=True)
    assert (found.tags["hero_1"], found.tags["hero_walk_1"]) == ((3, 4, 5), (3, 4, 5, 4))
    assert (found.durations, found.pivot_at(0)) == ((50, 51, 52) * 4, (2, 2))
    assert found.rgba(0)[2, :2].tolist() == [list(RED), list(BLUE)]


def test_godots_frames_have_their_durations_and_the_pivot_in_the_middle(run):
    first, second = Image.fromarray(FROG_RGBA), Image.fromarray(FROG_RGBA[::-1])
    first.save("a.png", save_all=True, append_images=[second], duration=[150, 60])
    run('a.png --pivot 3,12 --bake 4 --name "\\ -o out.tres')
    text, sheet = Path("out.tres").read_text(), np.asarray(Image.open("out.png"))
    assert 'path="out.png"' in text and '"name": &"\\"\\\\_1"' in text
    speed = float(re.search(r'"speed": (.*)', text)[1])
    frames = re.findall(r'"duration": (.*), "texture": SubResource\("(.*)"\)', text)
    assert [round(1000 * float(share) / speed) for share, _ in frames] == [150, 60] * 4
    shape = re.search(rf'id="{frames[2][1]}"]\n.*\n.*\((.*)\)\n.*\((.*)\)', text)
    x, y, w, h, left, top, wider, taller = map(int, ",".join(shape.groups()).split(","))
    assert np.array_equal(sheet[y : y + h, x : x + w], np.rot90(FROG_RGBA))
    # A quarter turn takes the pivot from 3,12 of 15x13 to 12,12.
    assert (2 * (left + 12), 2 * (top + 12)) == (w + wider, h + taller)


def test_a_gif_says_how_many_frames_it_has(run):
    first, *rest = (Image.new("RGB", (4, 4), (40 * n, 0, 0)) for n in range(6))
    first.save("quick.gif", save_all=True, append_images=rest, duration=10)
    said = run("quick.gif --angle 0 -o out.gif")
    assert len(read_animation(Path("out.gif")).frames) == 3
    assert "3 of the 6 frames" in said and "out.gif: 3 frames" in said


def test_an_export_that_is_too_large_is_refused_before_any_turning(run, monkeypatch):
    monkeypatch.delattr("workbench.rotate.export_job.turn_reel")
    Image.new("RGB", (320, 320)).save("big.png")
    with pytest.raises(WorkbenchError, match="lower the zoom"):
        run("big.png --bake 64 --zoom 16 -o out.png")


def wait_for_a_helper(job):
    """The parent waits until a child has taken a job. The child ends at its second."""
    parent, mark = job
    if os.getpid() != parent:
        if mark.exists():
            mark.with_suffix(".twice").touch()
            os._exit(1)
        mark.touch()
    deadline = time.monotonic() + 60
    while os.getpid() == parent and not mark.with_suffix(".twice").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return os.getpid() == parent


def test_a_helper_process_that_dies_costs_only_its_own_job(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    results = in_parallel(wait_for_a_helper, [(os.getpid(), tmp_path / "mark")] * 4, unreported)
    assert (results[:2], results[3]) == ([True, False], True)
    assert "ended without a result" in str(results[2])
