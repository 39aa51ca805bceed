"""Binary carts, against files that shrinko8 writes."""

import contextlib
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from workbench.errors import FormatError
from workbench.formats.cart import load_cart
from workbench.formats.p8 import write_p8
from workbench.formats.p8_compression import decompress
from workbench.formats.p8_compressor import compress
from workbench.resources import asset

# Ordinary code, then a long repeat, then bytes that do not compress.
CODE = b"\n--".join(
    [
        load_cart(asset("sun_skimmer.p8")).code[:1500],
        b"ab" * 200,
        bytes(random.Random(1).choices(range(16, 256), k=400)),
    ]
)
ROM = random.Random(2).randbytes(0x4300)
FORMS = {
    "new.p8.png": ["--force-compression"],
    "OLD.P8.PNG": ["--force-compression", "--old-compression", "--format", "png"],
    "new.p8.rom": ["--force-compression"],
    "old.p8.rom": ["--force-compression", "--old-compression"],
    "plain.p8.rom": [],
    "code.p8.rom": ["--format", "tiny-rom"],
    "again.p8": [],
}


RUN_SHRINKO8 = """import sys; from importlib.metadata import entry_points
sys.exit(entry_points(group="console_scripts")["shrinko8"].load()())"""


def shrinko8(*arguments):
    command = [sys.executable, "-c", RUN_SHRINKO8, *arguments]
    subprocess.run(command, check=True, capture_output=True)


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("carts")
    (folder / "source.p8").write_bytes(write_p8(ROM, CODE))
    for name, options in FORMS.items():
        shrinko8(folder / "source.p8", folder / name, *options)
    return folder


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_cart(converted, name):
    cart = load_cart(converted / name)
    assert cart.code == CODE
    assert cart.rom == ROM or name == "code.p8.rom"


def test_rows_that_a_file_leaves_out_agree_with_shrinko8(tmp_path):
    shrinko8(asset("sun_skimmer.p8"), tmp_path / "cart.p8.rom")
    ours = load_cart(asset("sun_skimmer.p8")).rom
    assert ours == (tmp_path / "cart.p8.rom").read_bytes()[:0x4300]


@pytest.mark.parametrize(("name", "magic"), [("new.p8.rom", b"\0pxa"), ("old.p8.rom", b":c:\0")])
def test_damaged_code_gives_an_error_or_code_within_its_length(converted, name, magic):
    stored = (converted / name).read_bytes()[0x4300:]
    assert stored.startswith(magic)
    with pytest.raises(FormatError, match="ends early"):
        decompress(stored[:100])
    dice = random.Random(3)
    for _ in range(150):
        damaged = bytearray(stored[: dice.randrange(5, 2000)])
        for _ in range(dice.choice([1, 3, 200])):
            damaged[dice.randrange(4, len(damaged))] = dice.choice([0, 255, dice.randrange(256)])
        with contextlib.suppress(FormatError):
            assert len(decompress(bytes(damaged))) <= int.from_bytes(damaged[4:6], "big")


def test_the_60_fps_shim_of_early_carts_is_dropped():
    shim = b"\nif(_update60)_update=function()_update60()_update_buttons()_update60()end"
    assert decompress(b"x=1" + shim + b"\0\0") == b"x=1"


def test_pictures_that_are_not_carts_are_refused(converted, tmp_path):
    path = tmp_path / "cart.p8.png"
    Image.new("RGB", (128, 128)).save(path)
    with pytest.raises(FormatError, match="160x205 pixels, found 128x128"):
        load_cart(path)
    with Image.open(converted / "new.p8.png") as picture:
        picture.convert("RGB").save(path)
    with pytest.raises(FormatError, match="checksum"):
        load_cart(path)
    path.write_bytes((converted / "new.p8.png").read_bytes()[:2000])
    with pytest.raises(FormatError, match="damaged"):
        load_cart(path)
    path.write_bytes(b"")
    with pytest.raises(FormatError, match="empty"):
        load_cart(path)


def test_our_compression_is_within_a_hundredth_of_shrinko8s(tmp_path):
    noise = bytes(random.Random(4).choices(range(1, 256), k=3000)).replace(b"\r", b"")
    game = load_cart(asset("sun_skimmer.p8")).code
    for code in game, game + b"\n--[==[" + noise + b"]==]" + b"\nx=1" * 900:
        (tmp_path / "a.p8").write_bytes(write_p8(b"", code))
        shrinko8(tmp_path / "a.p8", tmp_path / "a.p8.rom", "--force-compression")
        theirs = int.from_bytes((tmp_path / "a.p8.rom").read_bytes()[0x4306:0x4308], "big")
        assert len(compress(code)) == pytest.approx(theirs, rel=0.01)


@given(st.lists(st.binary(max_size=9) | st.just(b"abc" * 60), max_size=30).map(b"".join))
def test_what_is_compressed_reads_back(code):
    assert decompress(compress(code)) == code
