"""Says where a sheet's frames are, in JSON that Phaser, PixiJS and readers of Aseprite's take."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from workbench.formats.aseprite_json import OUR_APP
from workbench.formats.json_files import spelled
from workbench.pixels.animation import as_range, played
from workbench.pixels.grids import Point

VERSION = "2"

# X, y, width and height.
Area = tuple[int, int, int, int]


class AtlasFrame(NamedTuple):
    # Its pixels on the sheet. If it is trimmed, they lie at `offset` in a frame of `size`.
    area: Area
    offset: Point
    size: Point
    # From the top left corner of the whole frame.
    pivot: tuple[float, float]
    duration: int
    # The file that holds it, if it has one of its own.
    file: str = ""
    # A rig's joints and points, as the pivot is.
    points: Mapping[str, tuple[float, float]] = {}


class Atlas(NamedTuple):
    image: str
    size: Point
    indexed: bool
    frames: Sequence[AtlasFrame]
    # The frames that each name plays, in order.
    animations: Mapping[str, Sequence[int]]
    # Those that do not loop.
    once: Collection[str] = ()


def encode_atlas(atlas: Atlas, own_keys: Mapping[str, object]) -> bytes:
    """Return Aseprite's array layout, with `own_keys` added to its `meta`.

    Phaser looks a tag's frames up by their numbers, so those are their names. PixiJS knows no tags,
    and gets `animations`. It takes `scale` for the resolution, so that is always 1.
    """
    atlas = _without_reversed_ping_pong(atlas)
    tags = [
        dict(zip(("name", "from", "to", "direction"), (name, *as_range(frames)), strict=True))
        | ({"repeat": "1"} if name in atlas.once else {})
        for name, frames in atlas.animations.items()
    ]
    meta = {
        "app": OUR_APP,
        "version": VERSION,
        "image": atlas.image,
        "format": "I8" if atlas.indexed else "RGBA8888",
        "size": _keyed("wh", atlas.size),
        "scale": "1",
        "frameTags": tags,
        "slices": [
            {"name": name, "color": "#0000ffff", "keys": keys}
            for name, keys in (
                {"pivot": _pivot_keys(atlas.frames)} | _point_keys(atlas.frames)
            ).items()
        ],
    }
    layout = {
        "frames": [_entry(number, frame) for number, frame in enumerate(atlas.frames)],
        "animations": {name: list(map(str, each)) for name, each in atlas.animations.items()},
        "meta": meta | dict(own_keys),
    }
    return spelled(layout).encode() + b"\n"


def _without_reversed_ping_pong(atlas: Atlas) -> Atlas:
    """Phaser plays such a tag forwards. So list its frames again, last first, as a plain ping-pong.

    Frames in files of their own are named after those, and cannot be listed twice.
    """
    frames, animations = list(atlas.frames), dict(atlas.animations)
    for name, order in atlas.animations.items():
        first, last, direction = as_range(order)
        if direction == "pingpong_reverse" and not frames[first].file:
            animations[name] = played(len(frames), len(frames) + last - first, "pingpong")
            frames += reversed(frames[first : last + 1])
    return atlas._replace(frames=frames, animations=animations)


def _keyed(letters: str, values: Sequence[float]) -> dict[str, float]:
    return dict(zip(letters, values, strict=True))


def _entry(number: int, frame: AtlasFrame) -> dict[str, object]:
    return {
        "filename": frame.file or str(number),
        "frame": _keyed("xywh", frame.area),
        "rotated": False,
        "trimmed": frame.area[2:] != frame.size,
        "spriteSourceSize": _keyed("xywh", (*frame.offset, *frame.area[2:])),
        "sourceSize": _keyed("wh", frame.size),
        "duration": frame.duration,
        "anchor": {"x": frame.pivot[0] / frame.size[0], "y": frame.pivot[1] / frame.size[1]},
    }


def _point_keys(frames: Sequence[AtlasFrame]) -> dict[str, list[dict[str, object]]]:
    """Return a key for each frame of each point. It holds the one pixel that the point is in."""
    keys: dict[str, list[dict[str, object]]] = {}
    for number, frame in enumerate(frames):
        for name, (x, y) in frame.points.items():
            bounds = _keyed("xywh", (math.floor(x + 1e-3), math.floor(y + 1e-3), 1, 1))
            key = {"frame": number, "bounds": bounds, "pivot": _keyed("xy", (0, 0))}
            keys.setdefault(name, []).append(
                key | {"exact": _keyed("xy", (round(x, 2), round(y, 2)))}
            )
    return keys


def _pivot_keys(frames: Sequence[AtlasFrame]) -> list[dict[str, object]]:
    """Return a key wherever the pivot changes. It is exact, so it may end in .5."""
    states = [(frame.size, frame.pivot) for frame in frames]
    return [
        {
            "frame": number,
            "bounds": _keyed("xywh", (0, 0, *size)),
            "pivot": _keyed("xy", [each if each % 1 else int(each) for each in pivot]),
        }
        for number, (size, pivot) in enumerate(states)
        if not number or states[number - 1] != states[number]
    ]
