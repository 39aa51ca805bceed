import contextlib
import hashlib
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recorded import recorded
from workbench.errors import FormatError
from workbench.formats.rif import Layout, decode_rif, encode_rif, undo_text_mode
from workbench.formats.rif_diagnosis import diagnose, guess_widths
from workbench.formats.rif_document import Override, RifDocument, open_rif
from workbench.formats.sheets import load_picture
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.resources import asset

# 3x1: slot 3, slot 5, transparent. Riko4's `ink` editor pads with a 5.
EXAMPLE = bytes.fromhex("524956 02 0003 0001 01" + "00" * 10 + "3505 04")
SAMPLE = asset("rif/lighthouse.rif").read_bytes()


def noise(width, height, seed=0):
    random = np.random.default_rng(seed)
    pixels = random.integers(0, 16, (height, width), np.uint8)
    return IndexedImage(pixels, RIKO4, random.random((height, width)) < 0.3)


def as_text(data):
    return data.replace(b"\n", b"\r\n")


def checksum(image):
    slots = image.pixels if image.mask is None else np.where(image.mask, 255, image.pixels)
    return hashlib.sha256(slots.tobytes()).hexdigest()


images = st.builds(noise, st.integers(1, 33), st.integers(1, 33), st.integers(0, 999))


def test_the_high_nibble_and_the_lowest_mask_bit_come_first():
    image = decode_rif(EXAMPLE)
    assert image.pixels.tolist() == [[3, 5, 0]]
    assert image.mask.tolist() == [[False, False, True]]
    assert encode_rif(image) == EXAMPLE[:20] + b"\x00\x04"


def test_odd_width_shares_a_byte_between_rows():
    image = decode_rif(b"RIF\0\3\0\2\x35\x79\xbd")
    assert image.pixels.tolist() == [[3, 5, 7], [9, 11, 13]]
    assert image.mask is None


@pytest.mark.parametrize(("width", "height", "masked", "expected"), recorded("rif"))
def test_noise_decodes_as_it_does_in_riko4(width, height, masked, expected):
    length = (width * height + 1) // 2 + masked * ((width * height + 7) // 8)
    header = b"RIV\2" + width.to_bytes(2) + height.to_bytes(2) + bytes([masked]) + bytes(10)
    image = decode_rif(header + hashlib.shake_128(b"rif").digest(length))
    assert checksum(image).startswith(expected)


def test_real_files_decode_as_riko4_does_and_save_unchanged(shared):
    folder = shared / "oracles/rif"
    for name, expected in json.loads((folder / "expected.json").read_text())["files"].items():
        data = (folder / name).read_bytes()
        assert checksum(decode_rif(data, repair=False)) == expected["sha256"], name
        best = expected.get("after_crlf_to_lf", expected)
        assert checksum(load_picture(folder / name)) == best["sha256"], name
        document = open_rif(data)
        assert document.counts[16] == best["transparent"]
        assert (document.data, document.modified) == (data, False)
        assert any(not each.harmless for each in document.findings) == (best is not expected)


@given(images, st.sampled_from(Layout))
def test_round_trip(image, layout):
    data = encode_rif(image, layout)
    back = decode_rif(data)
    assert np.array_equal(back.pixels, image.pixels)
    assert np.array_equal(back.mask, image.mask if layout is Layout.RIV2 else None)
    assert diagnose(data) == []


@given(images, st.sampled_from(Layout))
def test_every_truncation_is_refused_by_the_decoder_and_opened_by_the_inspector(image, layout):
    data = encode_rif(image.crop(0, 0, 7, 5), layout)
    for length in range(len(data)):
        with pytest.raises(FormatError, match=r"ends early|signature"):
            decode_rif(data[:length])
        document = RifDocument(data[:length])
        assert not document.findings[0].harmless
        held = document.pixels_held
        assert np.array_equal(document.image.pixels.flat[:held], image.pixels[:5, :7].flat[:held])


@pytest.mark.parametrize("layout", Layout)
def test_every_byte_mutation_gives_an_image_or_a_clear_error(layout):
    data = encode_rif(noise(3, 3), layout)
    for offset in range(len(data)):
        for value in range(256):
            mutant = data[:offset] + bytes([value]) + data[offset + 1 :]
            with contextlib.suppress(FormatError):
                assert decode_rif(mutant).pixels.max() < 16
            document = RifDocument(mutant)
            assert sum(span.end - span.start for span in document.regions) == len(document.shown)


@pytest.mark.parametrize("layout", Layout)
@pytest.mark.parametrize("size", [(10, 7), (7, 10), (10, 10), (266, 3), (2570, 1), (40, 41)])
def test_text_mode_damage_is_undone_even_in_the_header(size, layout):
    data = encode_rif(noise(*size), layout)
    assert as_text(data) != data
    assert undo_text_mode(as_text(data)) == data
    assert np.array_equal(decode_rif(as_text(data)).pixels, noise(*size).pixels)
    assert [(each.kind, each.offset) for each in diagnose(as_text(data))] == [
        ("crlf", data.index(b"\n"))
    ]


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_healthy_pixels_that_spell_cr_lf_are_left_alone(ending):
    data = b"RIF\0\4\0\2\x11\r\n\x22" + ending
    assert decode_rif(data).pixels.tolist() == [[1, 1, 0, 13], [0, 10, 2, 2]]


def test_an_old_file_with_its_newline_is_repaired_too():
    assert undo_text_mode(as_text(b"RIF\0\2\0\2\n\x22\n")) == b"RIF\0\2\0\2\n\x22\n"
    assert undo_text_mode(b"RIF\0\2\0\2\x11\x22\r\n") is None


@pytest.mark.parametrize(
    ("data", "kind", "offset", "expected", "found"),
    [
        (b"RIV\7" + EXAMPLE[4:], "unknown_version", 3, "2", "7"),
        (EXAMPLE[:11] + b"\xab" + EXAMPLE[12:], "reserved_in_use", 11, "zeros", "AB"),
        (b"\xef\xbb\xbf" + EXAMPLE, "signature", 0, "RIF or RIV", "'\\xef\\xbb\\xbfR'"),
        (EXAMPLE[:8] + b"\3" + EXAMPLE[9:21], "unknown_mask_flag", 8, "0 or 1", "3"),
        (b"XIV" + EXAMPLE[3:], "signature", 0, "RIF or RIV", "'XIV\\x02'"),
    ],
)
def test_a_finding_says_where_and_what_and_its_repair_mends_it(data, kind, offset, expected, found):
    document = open_rif(data)
    finding = document.findings[0]
    assert (finding.kind, finding.offset) == (kind, offset)
    assert (finding.expected, finding.found) == (expected, found)
    document.apply(finding.repair)
    assert document.findings == []
    assert decode_rif(document.data).pixels[0, :2].tolist() == [3, 5]
    document.undo()
    assert (document.data, document.modified) == (data, False)


@pytest.mark.parametrize(
    ("data", "kind", "offset", "expected", "found"),
    [
        (EXAMPLE[:20], "short_pixels", 19, "2 bytes", "1 byte"),
        (EXAMPLE[:21], "short_mask", 21, "1 byte", "0 bytes"),
        (EXAMPLE + b"abc", "surplus_bytes", 22, "the end of the file", "3 bytes more"),
        (b"RIF\0\2\0\2\x11\r\n", "short_pixels", 7, "2 bytes", "1 byte"),
    ],
)
def test_a_wrong_length_is_reported_but_never_just_padded_or_cut(
    data, kind, offset, expected, found
):
    first = diagnose(data)[0]
    assert (first.kind, first.offset, first.expected, first.found) == (
        kind,
        offset,
        expected,
        found,
    )
    assert not any(each.repair for each in diagnose(data))


@pytest.mark.parametrize("side", [8192, 65535])
def test_a_claim_allocates_nothing(side):
    data = b"RIV\2" + side.to_bytes(2) * 2 + b"\1" + bytes(110)
    tracemalloc.start()
    document = open_rif(data)
    with pytest.raises(FormatError, match="ends early" if side == 8192 else "too large"):
        decode_rif(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000
    assert document.counts == [200, *[0] * 16]


def test_a_stroke_changes_only_its_nibbles_and_bits():
    document = open_rif(EXAMPLE + b"\r\n")
    document.paint(2, 0, 9)
    document.paint(0, 0, None)
    document.paint(3, 0, 1)
    document.finish_step()
    assert document.data[19:] == b"\x05\x95\x01\r\n"
    document.undo()
    assert document.data == EXAMPLE + b"\r\n"
    document.redo()
    assert document.image.pixels.tolist() == [[0, 5, 9]]


def test_editing_the_repaired_picture_repairs_the_file():
    data = b"RIF\0\2\0\2\n\x22"
    document = open_rif(as_text(data))
    document.write_byte(8, 0x34)
    assert document.data == data[:8] + b"\x34"
    document.undo()
    assert document.data == as_text(data)


def test_a_wrong_width_is_guessed_and_written_back():
    document = open_rif(SAMPLE[:5] + b"\x40" + SAMPLE[6:])
    width = guess_widths(document.shown, document.stated)[0][0]
    document.override = Override(width, 19, high_first=True)
    document.refresh()
    document.keep_override()
    assert document.data == SAMPLE


def test_offset_and_nibble_order_can_be_overridden():
    document = open_rif(b"RIF\0\2\0\1\xff\x21")
    document.override = Override(2, 8, high_first=False)
    document.refresh()
    assert document.image.pixels.tolist() == [[1, 2]]
    document.keep_override()
    assert document.data == b"RIF\0\2\0\1\x12"
