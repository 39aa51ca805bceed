import random

import numpy as np
import pytest

from tests.formats.damage import DOUBLE_DAMAGE, SINGLE_DAMAGE, judged
from tests.formats.test_rif import SAMPLE, as_text
from workbench.errors import FormatError, WorkbenchError
from workbench.formats import repairs
from workbench.formats.damage.verdict import weigh
from workbench.formats.repairs import Unclear, repair_all, repaired
from workbench.formats.rif import Layout, decode_rif, encode_rif, undo_text_mode
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4
from workbench.progress import unreported

# The sample is 93x53: its pixels start at offset 19, and its mask at 2484.
PICTURE = decode_rif(SAMPLE)
PART = encode_rif(PICTURE.crop(50, 4, 40, 30))
# Flat stripes, which line up wherever a whole row is taken out.
STRIPES = encode_rif(
    IndexedImage(np.arange(1, 13, dtype=np.uint8).repeat(20).reshape(12, 20), RIKO4)
)
UNCLEAR = STRIPES[:69] + STRIPES[79:]


def with_byte(data, offset, value):
    return data[:offset] + bytes([value]) + data[offset + 1 :]


def without(data, offset, count):
    return data[:offset] + data[offset + count :]


def cause_of(data):
    verdict = weigh(data)
    assert not verdict.doubt
    return verdict.candidates[0].cause


@pytest.mark.parametrize(
    ("offset", "value", "kind", "field"),
    [
        (5, 93 + 3, "wrong_width", 4),
        (5, 93 - 1, "wrong_width", 4),
        (5, 0, "wrong_width", 4),
        (4, 200, "wrong_width", 4),
        (7, 53 + 2, "wrong_height", 6),
        (7, 20, "wrong_height", 6),
        (8, 0, "wrong_mask_flag", 8),
        (8, 7, "wrong_mask_flag", 8),
    ],
)
def test_a_wrong_header_comes_back_byte_for_byte(offset, value, kind, field):
    cause = cause_of(with_byte(SAMPLE, offset, value))
    assert (cause.kind, cause.offset, cause.repaired()) == (kind, field, SAMPLE)


def test_a_flag_that_promises_a_mask_which_is_not_there_is_cleared():
    assert repaired(SAMPLE[:2484])[0] == with_byte(SAMPLE[:2484], 8, 0)


def test_an_old_file_keeps_its_line_ending():
    old = encode_rif(PICTURE, Layout.RIF1) + b"\r\n"
    assert repaired(with_byte(old, 4, 90))[0] == old


@pytest.mark.parametrize(
    ("offset", "count"), [(1500, 7), (700, 1), (1800, 300), (2700, 5), (2480, 9)]
)
def test_a_gap_is_closed_where_it_is(offset, count):
    damaged = without(SAMPLE, offset, count)
    candidate = weigh(damaged).candidates[0]
    assert offset in candidate.offsets
    lost = range(offset, offset + count)
    assert judged(SAMPLE, repaired(damaged)[0], lost) != "wrong"


def test_only_the_gaps_own_pixels_are_lost_and_they_take_the_colours_above():
    damaged = without(SAMPLE, 1500, 7)
    cause = cause_of(damaged)
    assert (cause.kind, len(cause.lost_pixels)) == ("missing_bytes", 14)
    assert abs(cause.offset - 1500) <= 1
    assert without(cause.repaired(), cause.offset, 7) == damaged
    slots, lost = decode_rif(cause.repaired()).pixels.ravel(), np.array(cause.lost_pixels)
    shown = lost[~PICTURE.mask.flat[lost] & ~PICTURE.mask.flat[lost - 93]]
    assert len(shown) > 7
    assert np.array_equal(slots[shown], slots[shown - 93])


@pytest.mark.parametrize("stray", [b"\x9c\xe1\x37", b"Connection reset. " * 9, SAMPLE[1100:1400]])
@pytest.mark.parametrize("offset", [1400, len(SAMPLE)])
def test_added_bytes_are_taken_out(offset, stray):
    assert repaired(SAMPLE[:offset] + stray + SAMPLE[offset:])[0] == SAMPLE


def test_a_cut_off_end_stays_transparent():
    cause = cause_of(SAMPLE[:1900])
    image, held = decode_rif(cause.repaired()), (1900 - 19) * 2
    assert cause.kind == "cut_off"
    assert np.array_equal(image.pixels.flat[:held], PICTURE.pixels.flat[:held])
    assert np.array_equal(np.flatnonzero(image.mask), np.arange(held, 93 * 53))


def test_a_transfer_that_dropped_carriage_returns_is_undone():
    original = bytearray(SAMPLE.replace(b"\n", b"\x0b"))
    for offset in 600, 1500:
        original[offset : offset + 2] = b"\r\n"
    assert repaired(bytes(original).replace(b"\r\n", b"\n"))[0] == original


def test_a_text_mode_copy_with_a_wrong_width_comes_back():
    original = with_byte(SAMPLE, 1000, 0x0A)
    assert repaired(as_text(with_byte(original, 5, 95)))[0] == original


def test_an_unclear_gap_is_offered_but_not_applied():
    with pytest.raises(Unclear) as refusal:
        repaired(UNCLEAR)
    candidates = refusal.value.verdict.candidates
    assert len(candidates) > 1
    assert repaired(UNCLEAR, choice=2)[0] == candidates[1].cause.repaired()


@pytest.mark.parametrize(
    "damaged",
    [
        without(without(SAMPLE, 2000, 5), 700, 9),
        without(SAMPLE, 900, 11)[:2000],
        with_byte(without(SAMPLE, 900, 11), 5, 95)[:2000],
        without(SAMPLE, 6, 3),
        SAMPLE[:40],
    ],
    ids=["two gaps", "gap and cut", "gap, width and cut", "gap in the sides", "a stub"],
)
def test_a_file_that_one_fault_does_not_explain_is_left(damaged):
    with pytest.raises(Unclear):
        repaired(damaged)


def test_scan_lines_are_not_folded_into_a_wider_picture():
    pixels = np.zeros((30, 42), np.uint8)
    pixels[2:12:2, 3:9] = 1
    original = encode_rif(IndexedImage(pixels, RIKO4))
    try:
        assert repaired(with_byte(original, 7, 15))[0] == original
    except Unclear as refusal:
        assert original in [each.cause.repaired() for each in refusal.verdict.candidates]


def test_any_bytes_give_a_whole_picture_or_a_clear_error():
    tiny, dice = encode_rif(PICTURE.crop(68, 8, 5, 3)), random.Random(0)
    mutants = [tiny[:length] for length in range(len(tiny))]
    mutants += [with_byte(tiny, at, value) for at in range(3, 10) for value in (0, 1, 10, 255)]
    mutants += [damage(tiny, dice)[0] for damage in DOUBLE_DAMAGE.values() for _ in range(5)]
    mended = 0
    for mutant in mutants:
        try:
            data, _ = repaired(mutant, choice=1)
        except FormatError:
            continue
        mended += decode_rif(data, repair=False).pixels.size > 0
    assert mended > len(mutants) / 2


def grades(originals, rounds):
    for original in originals:
        for kind, damage in SINGLE_DAMAGE.items():
            for seed in range(rounds):
                damaged, lost, _ = damage(original, random.Random(f"{kind} {seed} {len(original)}"))
                try:
                    data, done = repaired(damaged)
                    yield from [judged(original, data, lost)] * bool(done)
                except Unclear:
                    yield "left"


def test_most_damage_comes_back_right_and_none_wrong():
    found = list(grades([PART], 5))
    assert "wrong" not in found
    assert found.count("left") <= len(found) / 4


def test_no_real_file_comes_back_wrong(shared):
    files = [path.read_bytes() for path in sorted((shared / "oracles/rif").glob("*.rif"))]
    found = list(grades([undo_text_mode(each) or each for each in files if len(each) < 700], 1))
    assert "wrong" not in found
    assert found.count("left") <= len(found) / 4


def test_a_file_that_changes_while_it_is_weighed_is_kept(tmp_path, monkeypatch):
    (path := tmp_path / "a.rif").write_bytes(with_byte(PART, 5, 43))

    def weigh_slowly(*arguments):
        path.write_bytes(SAMPLE)
        return weigh(*arguments)

    monkeypatch.setattr(repairs, "weigh", weigh_slowly)
    (outcome,) = repair_all([path], unreported)
    assert isinstance(outcome, WorkbenchError)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [SAMPLE]
