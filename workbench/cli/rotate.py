"""`workbench rotate`: turn a sprite, bake its directions, or compare the methods."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import common
from workbench.cli.angles import parse_angle, parse_facing
from workbench.cli.common import AllowFolders, Force, flag, option, parse_numbers, progress_bar, say
from workbench.cli.rotate_batch import is_folder, rotate_all
from workbench.cli.rotate_cart import parse_tile, print_costs, save_lua, write_into_cart
from workbench.cli.rotate_light import LightPicks
from workbench.cli.rotate_request import Opened, TurnRequest
from workbench.cli.rotate_rig import RigPicks
from workbench.cli.rotate_selection import Picks
from workbench.cli.rotate_stack import StackPicks, shadow_fields, stack_fields
from workbench.errors import WorkbenchError
from workbench.formats.cart import CART_SUFFIXES
from workbench.formats.outputs import listed
from workbench.formats.sheets import suffix_of
from workbench.rotate import exports
from workbench.rotate.flaws import Flaws, judge
from workbench.rotate.methods import METHODS, SPR_R
from workbench.rotate.pico8.cart_write import Choices, Way
from workbench.rotate.pico8.lua import check_demo_may_replace, is_demo
from workbench.rotate.selection import Clip
from workbench.rotate.setups import Setup

COMPARED_ANGLES = [step / 16 for step in (1, 2, 3)]

app = common.new_app()


@app.command()
def rotate(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SPRITE...", help="Pictures, carts, .rotation setups, or folders of them."
        ),
    ],
    angle: Annotated[
        str | None, option("Turn once, anticlockwise: 30deg, or in turns, 0.25.", "A")
    ] = None,
    directions: Annotated[int | None, option("Bake 4 to 64 directions.", "N", "--bake")] = None,
    compare: Annotated[
        bool, flag("--compare", "Print each method's flaws, or for a cart, its costs.")
    ] = False,
    output: Annotated[
        Path | None,
        option(
            "A .png, .tres, .aseprite, .gif, .apng, .rif or .lua; a cart to write into; a new .p8 "
            "for a demo; or a folder. Several sprites in one .png, .tres or .rif are an atlas.",
            "OUT",
            "-o",
            "--output",
        ),
    ] = None,
    rect: Annotated[str | None, option("The sprite's rectangle, in pixels.", "X,Y,W,H")] = None,
    cell: Annotated[str | None, option("Take the cells of a grid as frames.", "WxH")] = None,
    margin: Annotated[int, option("Pixels round the grid.", "N")] = 0,
    spacing: Annotated[int, option("Pixels between its cells.", "N")] = 0,
    frames: Annotated[str | None, option("Frames or cells, from 0: 0-3,6.", "LIST")] = None,
    tag: Annotated[
        str | None, option("Take one Aseprite tag, or one animation of a rig.", "NAME")
    ] = None,
    duration: Annotated[int | None, option("Of a cell. Default: 100.", "MS")] = None,
    tile: Annotated[str | None, option("The sprite's first tile of 8 pixels.", "I,J")] = None,
    span: Annotated[str | None, option("Its size in tiles, in steps of 0.125.", "W,H")] = None,
    transparent: Annotated[
        str | None,
        option("edge, to clear the background; RRGGBB; a number; -1 for none.", "COLOUR"),
    ] = None,
    pivot: Annotated[str | None, option("In pixels. Default: the middle.", "X,Y")] = None,
    scale: Annotated[str | None, option("Resize before turning: 2, 0.75, 1/3.", "S")] = None,
    faces: Annotated[
        str | None, option("Where the art points: up, down-left, 30deg.", "WAY")
    ] = None,
    flip_x: Annotated[bool, flag("--flip-x", "Mirror left to right first.")] = False,
    flip_y: Annotated[bool, flag("--flip-y", "Mirror top to bottom first.")] = False,
    method: Annotated[
        str | None,
        option(f"{', '.join(METHODS)}. Default: redraw; for a cart's --angle, spr_r.", "M"),
    ] = None,
    drawing: Annotated[
        list[str] | None,
        option(
            "Your own drawing of another direction: a file, or X,Y,W,H of the sheet.", "WAY=ART"
        ),
    ] = None,
    pose: Annotated[
        list[str] | None, option("Hold a rig's part, or a layer: turret=90deg.", "PART=A")
    ] = None,
    stack: Annotated[
        bool, flag("--stack", "Take its cells, frames or layers as the slices of a solid.")
    ] = False,
    slices: Annotated[
        str | None, option("What to stack, in an Aseprite file.", "frames|layers")
    ] = None,
    reverse: Annotated[bool, flag("--reverse", "Stack the slices in the other order.")] = False,
    rise: Annotated[str | None, option("Pixels from slice to slice. Default: 1.", "N")] = None,
    outline: Annotated[str | None, option("Draw a line round a stack.", "RRGGBB")] = None,
    shade_sides: Annotated[bool, flag("--shade-sides", "Darken a stack's sides.")] = False,
    shadow: Annotated[bool, flag("--shadow", "Cast a shadow that does not turn.")] = False,
    shadow_at: Annotated[str | None, option("Its offset. Default: 2,2.", "X,Y")] = None,
    shadow_colour: Annotated[str | None, option("Default: 00000080.", "RRGGBBAA")] = None,
    painted_shadow: Annotated[
        str | None, option("Take out the art's own shadow, and cast it afresh.", "RRGGBB")
    ] = None,
    parts: Annotated[bool, flag("--parts", "Put each part or layer alone on the sheet.")] = False,
    keep_light: Annotated[
        bool | None,
        option(
            "Shade each direction again, under a lamp that stands still.",
            None,
            "--keep-light/--no-keep-light",
        ),
    ] = None,
    lamp: Annotated[
        str | None, option("Where the art is lit from: up-left, 120deg. Default: found.", "WAY")
    ] = None,
    normal_map: Annotated[
        Path | None, option("The art's normal map, or its height map in greys.", "FILE")
    ] = None,
    pack: Annotated[
        bool, flag("--pack", "Leave out the directions that flips and quarter turns give.")
    ] = False,
    reuse: Annotated[
        str | None, option("Pack, and say what may stand in for a frame.", "turns|flips|none")
    ] = None,
    separate: Annotated[bool, flag("--separate", "Write a numbered file for each frame.")] = False,
    animate: Annotated[bool, flag("--animate", "Write a .png as an animation.")] = False,
    zoom: Annotated[int, option("Enlarge the finished pixels 1 to 16 times.", "N")] = 1,
    trim: Annotated[
        bool | None,
        option(
            "Cut off empty edges, and store equal frames once. Default: for an atlas or a .tres.",
            None,
            "--trim/--no-trim",
        ),
    ] = None,
    padding: Annotated[
        int | None, option("Pixels between frames. Default: 1, or 0 in a grid.", "N")
    ] = None,
    max_size: Annotated[
        int | None, option("The largest side of a sheet. Default: 4096 for an atlas.", "N")
    ] = None,
    kind: Annotated[
        str | None, option("What each output in a folder is. Default: png.", "SUFFIX", "--as")
    ] = None,
    name: Annotated[
        str, option("What to call the animations, or a cart's draw function.", "NAME", "--name")
    ] = "",
    on_sheet: Annotated[
        bool, flag("--on-sheet", "In a cart, put the frames in free tiles, not in the code.")
    ] = False,
    any_blank: Annotated[
        bool, flag("--any-blank", "On the sheet, also take blank tiles that the code may use.")
    ] = False,
    at: Annotated[str | None, option("On the sheet, start from this tile.", "I,J")] = None,
    _allowed: AllowFolders = None,
    force: Force = False,
) -> None:
    """Turn a sprite with all its frames, bake its directions, or compare the methods."""
    if angle is not None and directions is not None:
        raise WorkbenchError("expected --angle or --bake, found both")
    into_cart = bool(output and suffix_of(output) in CART_SUFFIXES and output.exists())
    if output and into_cart and angle is not None and (method is None or is_demo(output)):
        check_demo_may_replace(output, "give --bake N or --method M in place of --angle")
        into_cart = False
    asks_for_output = into_cart or angle is not None or directions is not None
    if (output or not compare) and not (output and asks_for_output):
        raise WorkbenchError("expected --angle A or --bake N with -o OUT, or else --compare")
    chosen: dict[str, Any] = {
        "pivot": None if pivot is None else tuple(parse_numbers("--pivot", pivot, "4,7.5")),
        "angle": None if angle is None else parse_angle(angle),
        "scale": None if scale is None else parse_scale(scale),
        "faces": None if faces is None else parse_facing(faces),
        "directions": directions,
        "flip_x": flip_x or None,
        "flip_y": flip_y or None,
        "reuse": reuse,
    }
    is_packed = pack or reuse is not None
    request = TurnRequest(
        Picks(rect, cell, margin, spacing, frames, tag, duration, tile, span, transparent, stack),
        RigPicks(pose or (), drawing or (), parts),
        LightPicks(keep_light, lamp, normal_map),
        StackPicks(
            stack,
            stack_fields(slices, reverse, rise, outline, shade_sides),
            shadow_fields(shadow, shadow_at, shadow_colour, painted_shadow),
        ),
        {key: value for key, value in chosen.items() if value is not None},
        method,
        exports.ExportOptions(zoom, is_packed, separate, animate, trim, padding, max_size, name),
    )
    if kind is not None and not (output and is_folder(output)):
        raise WorkbenchError("--as is for a folder of outputs: a file's name gives its kind")
    if len(sources) > 1 or sources[0].is_dir() or (output and is_folder(output)):
        if compare or parts or drawing or not output:
            raise WorkbenchError("--compare, --parts and --drawing take one sprite, and no folder")
        suffix = f".{(kind or 'png').lower().lstrip('.')}"
        return rotate_all(sources, output, suffix, request, force)
    sprite = request.open(sources[0], say)
    _, sheet, setup, puppet = sprite
    if compare and not setup.rig.is_plain:
        raise WorkbenchError(
            "--compare judges one sprite, with no parts, drawings, slices, light or shadow"
        )
    if output and into_cart and not parts:
        is_live = method and setup.method.function and setup.rig.is_plain and not directions
        way = Way.LIVE if is_live else Way.PACKED
        way = Way.ON_SHEET if on_sheet or any_blank or at else way
        write_into_cart(sprite, output, name, Choices(way, any_blank, parse_tile(at)))
    elif output and suffix_of(output) in (".lua", ".p8") and not parts:
        live = setup if method or setup.method.function else replace(setup, method=SPR_R)
        save_lua(sprite._replace(setup=live), request.bakes, output, name, force)
    elif output:
        _save_pictures(request, sprite, output, force)
    if compare and sheet.is_pico8:
        print_costs(sheet, setup)
    elif compare:
        _print_flaws(puppet.clip, setup, COMPARED_ANGLES if angle is None else [setup.angle])


def parse_scale(text: str) -> float:
    above, _, below = text.lower().removesuffix("x").partition("/")
    if all(map(common.NUMBER.fullmatch, (above, below or "1"))) and float(below or 1):
        return float(above) / float(below or 1)
    raise WorkbenchError(f"--scale: expected one such as 2, 0.75 or 1/3, found {text!r}")


def _save_pictures(request: TurnRequest, sprite: Opened, output: Path, force: bool) -> None:
    job = request.job(sprite, output)
    outputs = common.plan_outputs(job.paths(), sprite.reads, force)
    with progress_bar("Turning") as report:
        files, summary = job.files(outputs, say, report)
    common.write_outputs(outputs, files)
    typer.echo(f"{listed(list(files))}: {summary}")


def _print_flaws(clip: Clip, setup: Setup, angles: list[float]) -> None:
    sprite, poses = clip.frames[0], [replace(setup, angle=each).pose for each in angles]
    typer.echo(f"{'method':<12}{''.join(f'{name:>8}' for name in (*Flaws._fields, 'off'))}")
    for key, method in METHODS.items():
        verdicts = [judge(sprite, pose, method.turn(sprite, pose)) for pose in poses]
        columns = zip(
            *((*each.counts.values(), each.degrees_off) for each in verdicts), strict=True
        )
        typer.echo(f"{key:<12}{''.join(f'{sum(each) / len(poses):>8.1f}' for each in columns)}")
    degrees = ", ".join(f"{each * 360:g}" for each in angles)
    typer.echo(f"Flaws a frame, and degrees off the angle, at {degrees} degrees.")
