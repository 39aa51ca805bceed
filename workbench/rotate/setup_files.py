"""The .rotation file: a setup, and the path of its sheet, in JSON."""

import json
from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from workbench.errors import FormatError, about
from workbench.files import read_bytes, relative
from workbench.formats.json_files import fit, parse_json, spelled
from workbench.pixels.grids import Grid
from workbench.rotate.methods import method_named
from workbench.rotate.rig.layers import with_new_layers
from workbench.rotate.rig.model import Part, Rig, Source
from workbench.rotate.selection import ColourName, Selection, span_size
from workbench.rotate.setups import FACINGS, Retouch, Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.sprite import TILE

FORMAT = "pixel-workbench rotation"
VERSION = 3
SUFFIX = ".rotation"
SIZE_LIMIT = 64 << 20

BoundedFloat = Annotated[float, Meta(gt=-32768, lt=32768)]
BoundedInt = Annotated[int, Meta(gt=-(2**27), lt=2**27)]
Angle = Annotated[str, Meta(pattern=r"^(0|[1-9][0-9]{0,6}/[1-9][0-9]{0,6})$")]


class _Shared(msgspec.Struct):
    source: Annotated[str, Meta(pattern="^[^\0]*$")] | None
    pivot: tuple[BoundedFloat, BoundedFloat]
    position: tuple[BoundedFloat, BoundedFloat]
    angle: BoundedFloat
    flip_x: bool
    flip_y: bool
    method: str
    directions: int
    reuse: str


class _Version1(_Shared):
    tile: tuple[BoundedInt, BoundedInt]
    span: tuple[BoundedFloat, BoundedFloat]
    transparent: int
    retouches: list[
        tuple[BoundedInt, BoundedInt, Angle, BoundedFloat, BoundedFloat, ColourName | None]
    ]


class _Version3(_Shared):
    corners: tuple[tuple[BoundedInt, BoundedInt], ...]
    size: tuple[BoundedInt, BoundedInt]
    transparent: int | ColourName
    pages: tuple[int, ...]
    tag: str
    described: bool
    duration: int
    scale: BoundedFloat
    edge_only: bool
    faces: BoundedFloat
    bake_method: str
    grid: tuple[BoundedInt, BoundedInt, BoundedInt, BoundedInt] | None
    playground: bool
    retouches: list[
        tuple[
            BoundedInt, BoundedInt, BoundedInt, Angle, BoundedFloat, BoundedFloat, ColourName | None
        ]
    ]
    rig: Rig = Rig()


def encode_setup(setup: Setup, sheet: Sheet, folder: Path) -> bytes:
    """Return a .rotation file. Paths are stored relative to `folder`, so a project can move."""

    def stored_path(path: Path | str) -> str:
        return relative(Path(path).resolve(), folder.resolve())

    source = sheet.path and stored_path(sheet.path)
    values = {"format": FORMAT, "version": VERSION, "source": source, "playground": sheet.is_pico8}
    for part in setup.selection, setup:
        values |= {field.name: getattr(part, field.name) for field in fields(part)}
    values |= {"method": setup.method.key, "bake_method": setup.bake_method.key}
    if grid := setup.selection.grid:
        values["grid"] = [*grid.cell, grid.margin, grid.spacing]
    del values["selection"], values["retouches"], values["rig"]
    lines = [f' "{key}": {json.dumps(each)},' for key, each in values.items()]
    if setup.rig != Rig():
        stored = _with_files(setup.rig, stored_path)
        lines.append(f' "rig": {spelled(msgspec.to_builtins(stored), " ")},')
    rows = [
        f"\n  {json.dumps([*each.frame, str(each.angle), each.x, each.y, each.colour])}"
        for each in setup.retouches
    ]
    return "\n".join(["{", *lines, f' "retouches": [{",".join(rows)}]', "}\n"]).encode()


def read_setup(path: Path) -> tuple[Sheet, Setup]:
    with about(path):
        return decode_setup(read_bytes(path, SIZE_LIMIT), path.parent)


def decode_setup(data: bytes, folder: Path) -> tuple[Sheet, Setup]:
    values = parse_json(data)
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise FormatError(f'expected a setup with "format": "{FORMAT}"')
    version = values.get("version")
    if version not in range(1, VERSION + 1):
        raise FormatError(f"expected version 1 to {VERSION}, found {version!r}")
    if version == 2:
        values |= _new_in_version_3(values)
    stored = fit(values, _Version1) if version == 1 else fit(values, _Version3)
    sheet = load_sheet(None if stored.source is None else (folder / stored.source).resolve())
    if isinstance(stored, _Version1):
        return replace(sheet, is_pico8=True), _migrated(stored, sheet)
    sheet = replace(sheet, is_pico8=stored.playground)
    rig = _with_files(stored.rig, lambda name: str((folder / name).resolve()))
    return sheet, with_new_layers(sheet, replace(_setup(stored), rig=rig))


def _with_files(rig: Rig, spell: Callable[[str], str]) -> Rig:
    def source(old: Source) -> Source:
        return replace(old, file=spell(old.file)) if old.file else old

    def part(old: Part) -> Part:
        drawings = tuple(replace(each, source=source(each.source)) for each in old.drawings)
        return replace(old, source=source(old.source), drawings=drawings)

    if rig.light and rig.light.map_file:
        rig = replace(rig, light=replace(rig.light, map_file=spell(rig.light.map_file)))
    return replace(rig, parts=tuple(map(part, rig.parts)))


def _shared_part(stored: _Shared, selection: Selection) -> Setup:
    pose = stored.pivot, stored.position, stored.angle, stored.flip_x, stored.flip_y
    setup = Setup(selection, *pose, directions=stored.directions, reuse=stored.reuse)
    return setup.using(method_named(stored.method))


def _setup(stored: _Version3) -> Setup:
    values = {key: getattr(stored, key) for key in Selection.__annotations__}
    values["grid"] = stored.grid and Grid(stored.grid[:2], *stored.grid[2:])
    return replace(
        _shared_part(stored, Selection(**values)),
        scale=stored.scale,
        faces=stored.faces,
        bake_method=method_named(stored.bake_method),
        retouches=tuple(
            Retouch((left, top, page), Fraction(angle), x, y, colour)
            for left, top, page, angle, x, y, colour in stored.retouches
        ),
    )


def _new_in_version_3(old: dict[str, object]) -> dict[str, object]:
    """Version 2 names the way that the art faces, and always hides all of a colour."""
    return {"faces": FACINGS.get(str(old.get("faces"))), "edge_only": False}


def _migrated(stored: _Version1, sheet: Sheet) -> Setup:
    """Turn a version 1 file's values into today's.

    Version 1 counts in tiles, numbers its transparent colour, and has a file's first frame.
    """
    corner = stored.tile[0] * TILE, stored.tile[1] * TILE
    transparent = sheet.numbered_colour(stored.transparent)
    selection = Selection((corner,), span_size(stored.span), transparent, pages=(0,))
    retouches = tuple(
        Retouch((i * TILE, j * TILE, 0), Fraction(angle), x, y, colour)
        for i, j, angle, x, y, colour in stored.retouches
    )
    return replace(_shared_part(stored, selection), retouches=retouches)
