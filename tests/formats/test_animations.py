"""Aseprite files, APNG, GIF and sheets with JSON. They are built from the specifications."""

import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from workbench.errors import WorkbenchError
from workbench.formats.aseprite import decode_aseprite
from workbench.formats.atlases import Atlas, AtlasFrame, encode_atlas
from workbench.formats.blending import MODES, blend
from workbench.formats.gif import decode_gif
from workbench.formats.sheets import read_animation
from workbench.pixels.animation import packed
from workbench.rotate.sheet import load_sheet

RED, BLUE, NOTHING = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def text(name):
    return struct.pack("<H", len(name)) + name.encode()


def layer(flags=1, kind=0, level=0, mode=0, opacity=255, tail=b""):
    return 0x2004, struct.pack("<3H4xHB3x", flags, kind, level, mode, opacity) + text("ink") + tail


def cel(number, rows, x=0, y=0, z_index=0):
    pixels = np.array(rows, np.uint8)
    head = struct.pack("<HhhBHh5xHH", number, x, y, 255, 2, z_index, *pixels.shape[1::-1])
    return 0x2005, head + zlib.compress(pixels.tobytes())


def aseprite(*frames, size=(2, 1), depth=32, flags=1, clear=0, ratio=(1, 1)):
    data = struct.pack(
        "<4x5HIH8xB5x2B92x", 0xA5E0, len(frames), *size, depth, flags, 0, clear, *ratio
    )
    for number, chunks in enumerate(frames):
        body = b"".join(struct.pack("<IH", len(each) + 6, kind) + each for kind, each in chunks)
        data += struct.pack("<I3H6x", len(body) + 16, 0xF1FA, len(chunks), 50 + number) + body
    return data


def pixels(data, frame=0):
    return [tuple(each) for each in decode_aseprite(data).rgba(frame).reshape(-1, 4).tolist()]


TAGS = 0x2018, struct.pack("<H8xHHB12x", 1, 0, 2, 2) + text("walk")
SLICE = 0x2022, struct.pack("<II4x", 1, 2) + text("hub") + struct.pack("<7I", 0, 1, 2, 5, 5, 3, 4)
LINK = 0x2005, struct.pack("<HhhBHh5xH", 0, 1, 0, 255, 1, 0, 0)
WALK = aseprite([layer(), cel(0, [[RED]], x=1), TAGS, SLICE], [], [LINK])


def test_frames_durations_tags_and_the_pivot():
    found = decode_aseprite(WALK)
    assert (found.durations, found.tags, found.pivot_at(2)) == (
        (50, 51, 52),
        {"walk": (0, 1, 2, 1)},
        (4.5, 6.5),
    )
    assert [pixels(WALK, n)[1] for n in range(3)] == [RED, NOTHING, RED]


def test_hidden_layers_hidden_groups_and_references_are_left_out():
    layers = [layer(), layer(0), layer(0, kind=1), layer(level=1), layer(1 | 64)]
    cels = [cel(0, [[BLUE, RED]], x=-1), *(cel(n, [[BLUE, BLUE]]) for n in (1, 3, 4))]
    assert pixels(aseprite(layers + cels)) == [RED, NOTHING]


def test_a_z_index_moves_a_cel_among_the_layers():
    cels = [cel(0, [[RED]], z_index=1), cel(1, [[BLUE, BLUE]])]
    assert pixels(aseprite([layer(), layer(), *cels])) == [RED, BLUE]


def test_no_z_index_moves_a_cel_below_the_background():
    cels = [cel(0, [[BLUE, BLUE]]), cel(1, [[RED]], z_index=-5)]
    assert pixels(aseprite([layer(1 | 8), layer(), *cels])) == [RED, BLUE]


@pytest.mark.parametrize(("flags", "shown"), [(1, BLUE), (3, RED)])
def test_a_blended_group_counts_as_one_layer_for_a_z_index(flags, shown):
    layers = [layer(), layer(kind=1), layer(level=1), layer(level=1), layer()]
    cels = [cel(0, [[RED]], z_index=2), cel(4, [[BLUE]])]
    assert pixels(aseprite(layers + cels, flags=flags))[0] == shown


def test_a_pivot_holds_from_its_key_on():
    keys = struct.pack("<14I", 0, 0, 0, 2, 1, 0, 0, 2, 1, 0, 1, 1, 0, 0)
    found = decode_aseprite(
        aseprite([(0x2022, struct.pack("<II4x", 2, 2) + text("") + keys)], [], [])
    )
    assert [found.pivot_at(each) for each in range(3)] == [(0.5, 0.5), (0.5, 0.5), (1.5, 0.5)]


def test_a_group_is_blended_as_one_only_if_the_file_says_so():
    chunks = [layer(kind=1, opacity=128), layer(level=1), layer(level=1)]
    chunks += [cel(1, [[RED]]), cel(2, [[BLUE]])]
    assert pixels(aseprite(chunks))[0] == BLUE
    assert pixels(aseprite(chunks, flags=3))[0] == (0, 0, 255, 128)


def test_an_indexed_file_keeps_its_slots():
    entries = b"".join(struct.pack("<H4B", 0, *each) for each in (RED, RED, BLUE))
    palette = 0x2019, struct.pack("<III8x", 3, 0, 2) + entries
    found = decode_aseprite(aseprite([palette, layer(), cel(0, [[1, 2]])], depth=8, clear=2))
    assert (found.frames.tolist(), found.palette[:, 3].tolist()) == ([[[1, 2]]], [255, 255, 0])


def tilemap(flags):
    tiles = zlib.compress(np.array([[NOTHING, NOTHING], [RED, BLUE]], np.uint8).tobytes())
    tileset = struct.pack("<IIIHH16x", 0, flags, 2, 2, 1) + text("") + bytes(4) + tiles
    head = struct.pack("<HhhBHh5x3H4I10x", 0, 0, 0, 255, 3, 0, 1, 1, 32, 255, 256, 512, 1024)
    flipped = 0x2005, head + zlib.compress(struct.pack("<I", 1 | 256))
    return aseprite([(0x2023, tileset), layer(kind=2, tail=bytes(4)), flipped])


def test_a_tilemap_is_drawn_with_its_flips():
    assert pixels(tilemap(flags=2)) == [BLUE, RED]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (tilemap(flags=1), "tileset from an external file"),
        (aseprite([layer(mode=40), cel(0, [[RED]])]), "'ink' has an unknown kind or blend mode"),
        (aseprite([], ratio=(2, 1)), "pixel aspect ratio is 2:1"),
        (aseprite([], size=(60000, 60000)), "limit"),
        (b"ASEF" + bytes(200), "an Adobe swatch file"),
        (WALK[:-9], "ends early"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_shown_is_refused_by_name(data, message):
    with pytest.raises(WorkbenchError, match=message):
        decode_aseprite(data)


@given(st.lists(st.tuples(st.integers(128, len(WALK) - 1), st.integers(0, 255)), max_size=4))
def test_a_damaged_file_is_read_or_refused(changes):
    data = bytearray(WALK)
    for place, value in changes:
        data[place] = value
    try:
        assert decode_aseprite(bytes(data)).frames.shape == (3, 1, 2, 4)
    except WorkbenchError as error:
        assert str(error)


# Worked out from the formulas of the W3C's Compositing and Blending, for 0.2 under 0.6.
@pytest.mark.parametrize(
    ("mode", "result"),
    {
        1: 0.12,
        2: 0.68,
        3: 0.24,
        6: 0.5,
        7: 0,
        8: 0.36,
        9: 0.2496,
        11: 0.56,
        15: 0.6,
        18: 1 / 3,
    }.items(),
)
def test_blend_modes(mode, result):
    below = np.array([[[51, 51, 51, 255]]], np.uint8)
    blend(below, np.array([[[153, 153, 153, 255]]], np.uint8), mode)
    assert below[0, 0, 0] == pytest.approx(255 * result, abs=1)


@pytest.mark.parametrize("mode", MODES)
def test_over_nothing_every_mode_is_normal(mode):
    below = np.zeros((1, 1, 4), np.uint8)
    blend(below, np.array([[[10, 20, 30, 200]]], np.uint8), mode)
    assert below.tolist() == [[[10, 20, 30, 200]]]


def test_an_apng_frame_is_laid_over_the_last_with_its_alpha(tmp_path):
    first = Image.fromarray(np.array([[RED, NOTHING]], np.uint8))
    second = Image.new("RGBA", (2, 1), (0, 0, 255, 102))
    first.save(
        tmp_path / "a.png", save_all=True, append_images=[second], blend=1, duration=[20, 35]
    )
    found = read_animation(tmp_path / "a.png")
    assert found.durations == (20, 35)
    assert found.frames[1].tolist() == [[[153, 0, 102, 255], [0, 0, 255, 102]]]


def test_a_gif_keeps_its_frames_durations_and_palette(tmp_path):
    frames = [Image.fromarray(np.array([row], np.uint8)) for row in ([2, 0, 1], [0, 1, 2])]
    for frame in frames:
        frame.putpalette([9, 9, 9, 255, 0, 0, 0, 0, 255])
    options = {"duration": [40, 250], "transparency": 0, "disposal": 2, "optimize": False}
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:], **options)
    found = read_animation(tmp_path / "a.gif")
    assert (found.frames.tolist(), found.durations) == ([[[2, 0, 1]], [[0, 1, 2]]], (40, 250))


def gif(*frames):
    """A screen of 3x1. Each frame is its x, its slots, its disposal and its transparent slot."""
    data = b"GIF89a" + struct.pack("<HHBBx", 3, 1, 0x81, 2) + bytes([*RED[:3], *BLUE[:3], *[9] * 6])
    for x, slots, disposal, clear in frames:
        data += b"!\xf9" + struct.pack(
            "<BBHBx", 4, disposal << 2 | (clear is not None), 5, clear or 0
        )
        # With codes of 8 bits, 128 clears the table, 129 ends it, and a slot stands for itself.
        codes = bytes([128, *slots, 129])
        data += b"," + struct.pack("<4HxBB", x, 0, len(slots), 1, 7, len(codes)) + codes + b"\0"
    return data + b";"


@pytest.mark.parametrize(
    ("frames", "last"),
    [
        ([(0, [0, 0, 0], 2, None), (0, [1, 2, 2], 2, 2)], [BLUE, NOTHING, NOTHING]),
        ([(1, [0], 1, None), (2, [1], 1, None)], [NOTHING, RED, BLUE]),
        ([(0, [0], 3, None), (2, [1], 1, None)], [NOTHING, NOTHING, BLUE]),
        ([(0, [0, 0], 1, None), (1, [1, 1], 3, None), (0, [3], 0, 3)], [RED, RED, NOTHING]),
        ([(0, [0, 0], 2, None), (1, [1], 0, None), (2, [0, 0], 0, None)], [NOTHING, BLUE, RED]),
    ],
)
def test_a_gif_is_composed_as_browsers_compose_it(frames, last):
    found = decode_gif(gif(*frames))
    assert packed(found.rgba(-1)).tolist() == packed(np.array([last], np.uint8)).tolist()
    assert found.palette is not None


@given(st.lists(st.tuples(st.integers(6, 70), st.integers(0, 255)), max_size=3), st.integers(6, 90))
def test_a_damaged_gif_is_read_or_refused(changes, length):
    data = bytearray(gif((0, [0, 0], 1, None), (1, [1, 1], 3, 0)))
    for place, value in changes:
        data[place] = value
    try:
        assert len(decode_gif(bytes(data[:length])).frames) in (1, 2)
    except WorkbenchError as error:
        assert str(error)


def test_a_png_with_megabytes_of_notes_opens(tmp_path):
    notes = PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", " " * 3_000_000, zip=True)
    Image.new("RGB", (1, 1), "red").save(
        tmp_path / "a.png", pnginfo=notes, icc_profile=bytes(1 << 21)
    )
    assert read_animation(tmp_path / "a.png").frames.tolist() == [[[list(RED)]]]


def described(tmp_path, names=("one", "two"), more=None, **changes):
    def entry(x, inset, duration):
        place = {"x": inset, "y": 0, "w": 1, "h": 1}
        whole = {"sourceSize": {"w": 2, "h": 1}, "duration": duration} | (more or {})
        return {"frame": place | {"x": x}, "trimmed": True, "spriteSourceSize": place} | whole

    Image.fromarray(np.array([[RED, BLUE]], np.uint8)).save(tmp_path / "a.png")
    tags = [{"name": "back", "from": 0, "to": 1, "direction": "reverse"}]
    meta = {"image": "a.png", "size": {"w": 2, "h": 1}, "frameTags": tags} | changes
    layout = {"frames": {names[0]: entry(1, 0, 30), names[1]: entry(0, 1, 60)}, "meta": meta}
    (tmp_path / "a.json").write_text(json.dumps(layout), encoding="utf-8-sig")
    return load_sheet(tmp_path / "a.png").described


def test_a_sheet_is_cut_as_the_json_beside_it_says(tmp_path):
    found = described(tmp_path)
    assert np.array_equal(found.frames, [[[BLUE, NOTHING]], [[NOTHING, RED]]])
    assert (found.durations, found.tags) == ((30, 60), {"back": (1, 0)})
    assert described(tmp_path, image="b.png", size={"w": 9, "h": 9}) is None
    with pytest.raises(WorkbenchError, match="describes a sheet of 9x9"):
        described(tmp_path, size={"w": 9, "h": 9})


@pytest.mark.parametrize(
    ("names", "ranges", "expected"),
    [
        (("a 0.aseprite", "a 2.aseprite"), [(0, 1), (2, 3)], [(0,), (1,)]),
        (("a 5.aseprite", "a 6.aseprite"), [(0, 4), (5, 6)], [None, (0, 1)]),
        (("a 1.aseprite", "a 2.aseprite"), [(0, 0), (1, 1)], [(0,), (1,)]),
        (("walk_10.png", "walk_20.png"), [(0, 0), (1, 1)], [(0,), (1,)]),
    ],
)
def test_tags_keep_their_frames_when_a_sheet_leaves_some_out(tmp_path, names, ranges, expected):
    tags = [{"name": name, "from": a, "to": b} for name, (a, b) in zip("ab", ranges, strict=True)]
    assert list(map(described(tmp_path, names, frameTags=tags).tags.get, "ab")) == expected


def test_frames_with_pivots_of_their_own_are_lined_up_on_them(tmp_path):
    described(tmp_path)
    layout = json.loads((tmp_path / "a.json").read_bytes())
    for frame, share in zip(layout["frames"].values(), (0, 0.5), strict=True):
        frame["pivot"] = {"x": share, "y": 0}
    (tmp_path / "a.json").write_text(json.dumps(layout))
    found = load_sheet(tmp_path / "a.png").described
    assert np.array_equal(found.frames, [[[NOTHING, BLUE, NOTHING]], [[NOTHING, RED, NOTHING]]])
    assert found.pivot_at(0) == found.pivot_at(1) == (1, 0)


def test_a_reversed_ping_pong_is_written_as_a_plain_one_which_phaser_knows():
    frames = [AtlasFrame((x, 0, 1, 1), (0, 0), (1, 1), (0, 0), 100) for x in range(3)]
    atlas = Atlas("a.png", (3, 1), False, frames, {"bob": (2, 1, 0, 1)})
    layout = json.loads(encode_atlas(atlas, {}))
    (tag,), places = layout["meta"]["frameTags"], [each["frame"]["x"] for each in layout["frames"]]
    assert (tag["direction"], places[tag["from"] : tag["to"] + 1]) == ("pingpong", [2, 1, 0])
    assert [places[int(each)] for each in layout["animations"]["bob"]] == [2, 1, 0, 1]


def test_a_sheets_whole_numbers_may_have_a_point(tmp_path):
    assert described(tmp_path, more={"duration": 40.0}).durations == (40, 40)


def test_a_sheets_pivot_is_a_share_of_the_frame_or_a_slices_pixel(tmp_path):
    assert described(tmp_path, more={"pivot": {"x": 0.5, "y": 1}}).pivot_at(0) == (1, 1)
    key = {"frame": 0, "bounds": {"x": 1, "y": 0, "w": 1, "h": 1}, "pivot": {"x": 0, "y": 0}}
    assert described(tmp_path, slices=[{"keys": [key]}]).pivot_at(1) == (1.5, 0.5)
