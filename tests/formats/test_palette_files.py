import io
import struct

import numpy as np
import pytest
from PIL import Image

from workbench.errors import FormatError
from workbench.formats.palette_files import decode_palette, load_palette

FILES = [
    "ff0080\n#1D2B52\n",
    "GIMP Palette\nName: Two\nColumns: 2\n# made here\n255   0 128\tPink one\n 29  43  82\n",
    "JASC-PAL\n0100\n2\n255 0 128\n29 43 82",
    ";paint.net Palette File\n;Colors: 2\nFFff0080\nFF1d2b52\n",
]


@pytest.mark.parametrize("text", FILES)
def test_each_format_as_people_save_it(text):
    for saved in text, "\ufeff" + text.replace("\n", "\r\n\r\n"), text.upper(), text.lower():
        assert decode_palette(saved.encode()).tolist() == [[255, 0, 128], [29, 43, 82]]


@pytest.mark.parametrize("scale", [1, 8, 32])
def test_a_strip_of_colours_keeps_their_order(scale):
    colours = [[255, 0, 128], [29, 43, 82], [90, 90, 90]]
    strip = np.array([colours], np.uint8).repeat(scale, 0).repeat(scale, 1)
    Image.fromarray(strip).save(file := io.BytesIO(), "png")
    assert decode_palette(file.getvalue()).tolist() == colours


def test_adobe_swatches():
    block = b"\0\2" + "a\0".encode("utf-16-be") + struct.pack(">4s3fH", b"RGB ", 1, 0, 0.2, 2)
    data = b"ASEF" + struct.pack(">HHIHI", 1, 0, 1, 1, len(block)) + block
    assert decode_palette(data).tolist() == [[255, 0, 51]]
    with pytest.raises(FormatError, match="end early"):
        decode_palette(data[:-6])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no colours"),
        ("ff0080\n\nff00", "line 3"),
        ("GIMP Palette\n0 0 256", "line 2"),
        ("JASC-PAL\n0100\n3\n1 2 3", "expected 3 colours, found 1"),
    ],
)
def test_a_bad_palette_names_the_cause(text, message):
    with pytest.raises(FormatError, match=message):
        decode_palette(text.encode())


@pytest.mark.parametrize(("count", "last"), [(2, 1), (16, 15), (20, 15)])
def test_any_number_of_colours_fills_16_slots(tmp_path, count, last):
    path = tmp_path / "blues.hex"
    path.write_text("\n".join(f"{blue:06x}" for blue in range(count)))
    palette, remark = load_palette(path)
    assert (len(palette), palette[15, 2], bool(remark)) == (16, last, count != 16)
