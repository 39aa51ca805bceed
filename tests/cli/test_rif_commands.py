import contextlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.formats.test_repair import UNCLEAR, with_byte
from tests.formats.test_rif import EXAMPLE, SAMPLE, as_text, noise
from tests.links import link
from workbench.cli import convert as convert_command
from workbench.cli import rif as rif_command
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart
from workbench.formats.rif import encode_rif
from workbench.formats.sheets import load_picture
from workbench.pixels.palettes import PICO8, from_hex

NOISE = encode_rif(noise(10, 9))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "example.rif").write_bytes(EXAMPLE + b"\r\n")
    (folder / "TEXT.RIF").write_bytes(as_text(NOISE))
    (tmp_path / "short.rif").write_bytes(EXAMPLE[:20])
    (tmp_path / "noise.rif").write_bytes(NOISE)


def rif(line):
    return CliRunner().invoke(rif_command.app, line, catch_exceptions=False)


def convert(line):
    return CliRunner().invoke(convert_command.app, line, catch_exceptions=False)


def test_a_short_file_is_one_line_and_status_1(workbench, tmp_path):
    done = workbench("convert", "short.rif", "out.png")
    message = "short.rif: pixel data ends early: a 3x1 image needs 2 bytes, found 1\n"
    assert (done.returncode, done.stderr) == (1, message)
    assert not (tmp_path / "out.png").exists()


def test_info_lists_findings_and_goes_on_past_a_bad_file():
    done = rif("info in/example.rif missing.rif in/TEXT.RIF short.rif --json")
    example, missing, text, short = json.loads(done.stdout)
    assert done.exit_code == 1
    assert (example["width"], example["transparent"], example["damaged"]) == (3, 1, False)
    assert "missing.rif" in missing["error"]
    assert (text["width"], text["repaired"], text["findings"][0]["kind"]) == (10, True, "crlf")
    assert [each["offset"] for each in short["findings"]] == [19, 21]
    assert "RIV 2, 3x1, 1 transparent" in rif("info in/example.rif").stdout


def test_check_fails_only_for_damage():
    assert rif("check in/example.rif noise.rif").exit_code == 0
    done = rif("check in")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "2 checked, 1 damaged")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no control character in a name")
def test_check_spells_out_control_characters_in_a_name(tmp_path):
    (tmp_path / "in/bell\a.rif").write_bytes(EXAMPLE[:-1])
    assert "bell\\x07.rif" in rif("check in").stdout


def test_diff_counts(tmp_path):
    assert rif("diff noise.rif in/TEXT.RIF").exit_code == 0
    (tmp_path / "other.rif").write_bytes(EXAMPLE[:19] + b"\x36\x75\x04")
    done = rif("diff in/example.rif other.rif")
    assert (done.exit_code, done.stdout) == (1, "1 of 3 pixels differ (3x1)\n")


@pytest.mark.parametrize("middle", ["m.PNG", "m.gif", "m.bmp"])
def test_round_trips(tmp_path, middle):
    (tmp_path / "sample.rif").write_bytes(SAMPLE)
    assert convert(f"sample.rif {middle}").output + convert(f"{middle} back.rif").output == ""
    assert (tmp_path / "back.rif").read_bytes() == SAMPLE


def test_png_and_bmp_keep_every_colour_and_alpha():
    colours = np.random.default_rng(0).integers(0, 256, (30, 20, 4), np.uint8)
    Image.fromarray(colours).save("photo.png")
    assert convert("photo.png photo.bmp").output + convert("photo.bmp back.png").output == ""
    assert np.array_equal(Image.open("back.png"), colours)


def test_repairs_and_losses_are_reported(tmp_path):
    assert "repaired" in convert("in/TEXT.RIF fixed.png").stderr
    (tmp_path / "long.rif").write_bytes(EXAMPLE + b"more")
    assert "Surplus bytes" in convert("long.rif long.png").stderr
    convert("fixed.png fixed.rif")
    assert (tmp_path / "fixed.rif").read_bytes() == NOISE
    assert "transparency is lost" in convert("in/example.rif old.rif --layout rif1").stderr
    assert (tmp_path / "old.rif").read_bytes() == b"RIF\0\3\0\1\x35\x00"
    Image.new("RGB", (2, 2), (250, 0, 70)).save("red.png")
    assert "4 of 4 pixels changed" in convert("red.png red.rif").stderr
    assert (tmp_path / "red.rif").read_bytes()[19:21] == b"\x77\x77"


def test_overwriting_takes_force_and_never_hits_the_input(tmp_path):
    link(tmp_path / "link.rif", "noise.rif") or os.link("noise.rif", "link.rif")
    with pytest.raises(WorkbenchError, match="--force"):
        convert("in/example.rif noise.rif")
    with pytest.raises(WorkbenchError, match="this job reads"):
        convert("noise.rif link.rif --force --layout rif1")
    assert (tmp_path / "noise.rif").read_bytes() == NOISE
    convert("noise.rif short.rif --force")
    assert (tmp_path / "short.rif").read_bytes() == NOISE


def test_a_cart_keeps_its_code_and_other_sprites(tmp_path):
    cart = tmp_path / "game.p8"
    cart.write_text("pico-8 cartridge\nversion 42\n__lua__\nx=1\n__gfx__\n1111\n2222\n")
    convert("in/example.rif game.p8 --force")
    assert load_cart(cart).code == b"x=1"
    convert("game.p8 sheet.png")
    corner = np.asarray(Image.open("sheet.png").convert("RGB"))[:2, :4]
    assert np.array_equal(corner, PICO8[[[3, 5, 0, 1], [2, 2, 2, 2]]])


def test_a_folder_goes_on_past_failures_and_spares_its_inputs(tmp_path):
    (tmp_path / "in/bad.rif").write_bytes(b"")
    done = convert("in out")
    assert (done.exit_code, done.stdout) == (1, "Converted 2 of 3 files\n")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["TEXT.png", "example.png"]
    (tmp_path / "out/example.png").rename(tmp_path / "in/example.png")
    assert "would replace the input" in convert("in in --force").stderr
    assert (tmp_path / "in/example.rif").read_bytes() == EXAMPLE + b"\r\n"


def test_repair_mends_what_is_clear_and_exits_1_for_the_rest(tmp_path):
    damaged = {"wide.rif": with_byte(SAMPLE, 5, 96), "unclear.rif": UNCLEAR}
    for name, data in damaged.items():
        (tmp_path / "in" / name).write_bytes(data)
    assert "The cause: Wrong width (96 should be 93) at offset 4" in rif("check in").stdout
    (report,) = json.loads(rif("info in/wide.rif --json").stdout)
    assert (report["doubt"], report["causes"][0]["kind"]) == (None, "wrong_width")

    done = rif("repair in")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "4 checked, 2 repaired, 1 left")
    assert "unclear.rif: left as it is" in done.stderr
    assert {path.name: path.read_bytes() for path in (tmp_path / "in").iterdir()} == {
        "example.rif": EXAMPLE + b"\r\n",
        "TEXT.RIF": NOISE,
        "TEXT.RIF.bak": as_text(NOISE),
        "wide.rif": SAMPLE,
        "wide.rif.bak": damaged["wide.rif"],
        "unclear.rif": UNCLEAR,
    }
    with pytest.raises(WorkbenchError, match="expected one file"):
        rif("repair in --choose 1")
    assert rif("repair in/unclear.rif --choose 2").exit_code == 0
    assert rif("repair in").exit_code == 0


@pytest.mark.parametrize("job", ["art/a.png out/a.rif", "art out"])
def test_an_old_palette_never_colours_a_new_rif(tmp_path, job):
    for name in "art", "out":
        (tmp_path / name).mkdir()
    Image.new("RGB", (2, 2), "#FF004C").save("art/a.png")
    (old := tmp_path / "out/a.rif.hex").write_text("808080\n" * 16)
    (tmp_path / "out/a.rif.lua").write_text("-- grey")
    with contextlib.suppress(WorkbenchError):
        assert convert(job).exit_code == 1
    assert not (tmp_path / "out/a.rif").exists()
    assert old.read_text() == "808080\n" * 16

    assert convert(f"{job} --force").exit_code == 0
    assert rif("diff art/a.png out/a.rif").exit_code == 0
    assert "{255, 0, 76}" in (tmp_path / "out/a.rif.lua").read_text()


def test_a_palette_that_is_already_right_is_left_as_it_was_written(tmp_path):
    Image.new("RGB", (2, 2), "#808080").save("a.png")
    (tmp_path / "a.rif.hex").write_bytes(b"#808080\r\n")
    assert convert("a.png a.rif --palette a.rif.hex").exit_code == 0
    assert (tmp_path / "a.rif.hex").read_bytes() == b"#808080\r\n"


def test_convert_keeps_two_greens_apart_and_names_those_that_merge():
    greens = from_hex("2E8B3E 3A9E4A 38954A")[np.newaxis]
    Image.fromarray(greens[:, :2]).save("two.png")
    assert "merged" not in convert("two.png two.rif").stderr
    assert load_picture(Path("two.rif")).pixels.tolist() == [[3, 10]]
    Image.fromarray(greens).save("three.png")
    assert "2E8B3E and 38954A were merged into slot 3" in convert("three.png three.rif").stderr


def test_a_turned_rif_is_not_coloured_by_an_old_palette(workbench, tmp_path):
    Image.new("RGB", (4, 4), "#FF004C").save("a.png")
    (tmp_path / "a.rif.hex").write_text("808080\n")
    turn = "rotate", "a.png", "--angle", "0", "--method", "spr_r", "-o", "a.rif"
    assert "a.rif.hex" in workbench(*turn).stderr
    assert workbench(*turn, "--force").returncode == 0
    assert [255, 0, 76, 255] in load_picture(Path("a.rif")).rgba().reshape(-1, 4).tolist()
