"""`workbench glass`: print the glass's draw calls, or export it."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import common
from workbench.cli.common import Force, flag, new_app, option, parse_numbers, parse_size
from workbench.errors import WorkbenchError
from workbench.glass import export
from workbench.glass.bake import SpriteLoop
from workbench.glass.party.compiler import is_prepared, require_compiler
from workbench.glass.party.effect import read_effect
from workbench.glass.party.protocol import CONTEST_SIZE
from workbench.glass.profile import PRESETS
from workbench.glass.scene import Look, compose, original_calls
from workbench.glass.settings import ORIGINAL, TIME_RANGE, Glass, parse_colour, require_within
from workbench.glass.shot import EFFECT_EXPORTS, EXPORTS, Shot
from workbench.glass.video import require_video

if TYPE_CHECKING:
    from workbench.glass.party.take import Take

app = new_app()


def take_of(path: Path, canvas: tuple[int, int], settings: list[str], time: float) -> "Take":
    # Imported late, since it loads numba.
    from workbench.glass.party.take import Take

    if wrong := [each for each in settings if "=" not in each]:
        raise WorkbenchError(f"set: expected NAME=VALUE, found {wrong[0]!r}")
    take = Take(read_effect(path), canvas)
    if take.effect.is_cpp and require_compiler() and not is_prepared():
        common.say("Building the C++ libraries. This takes about a minute, once.")
    texts = {name.strip(): text for name, _, text in (each.rpartition("=") for each in settings)}
    return take.with_controls(texts, time) if texts else take


def seamless(take: "Take", loop: export.Loop, time: float, longest: float) -> export.Loop:
    with common.progress_bar("Looking for its period") as report:
        period = take.period(time, report)
    finding = f"It repeats every {period:.2f} s" if period else "No period was found"
    if period and period > longest:
        finding, period = f"{finding}, which is too long for a GIF of this size", None
    common.say(f"{finding}." if period else f"{finding}, so the loop ends in a cross-fade.")
    return loop.fitted(period)


@app.command()
def glass(
    as_json: Annotated[bool, flag("--json", "Print the draw calls.")] = False,
    png: Annotated[Path | None, option("Write the frame as a picture.")] = None,
    svg: Annotated[Path | None, option("Write the frame as vectors.")] = None,
    gif: Annotated[Path | None, option("Write a loop, with the spin rates fitted to it.")] = None,
    mp4: Annotated[Path | None, option("Write the loop as H.264 video.")] = None,
    webm: Annotated[Path | None, option("Write the loop as VP9 video.")] = None,
    rif: Annotated[Path | None, option("Bake the loop's frames in Riko4's colours.")] = None,
    p8: Annotated[Path | None, option("Bake the loop's frames into a new PICO-8 cart.")] = None,
    time: Annotated[float, option("Seconds: the frame, or where the loop starts.")] = 0.0,
    size: Annotated[str, option("The picture, in pixels.", "WxH")] = "320x180",
    origin: Annotated[str, option("The canvas's corner, for --json.", "X,Y")] = "0,0",
    seconds: Annotated[
        float | None, option("The loop's length. By default, an effect's period, or else 10.")
    ] = None,
    fps: Annotated[int | None, option("Frames a second: 25 in a GIF, and 60 in a video.")] = None,
    frames: Annotated[int, option("How many frames to bake.")] = SpriteLoop.frames,
    cell: Annotated[int, option("The side of a baked frame, in pixels.")] = SpriteLoop.cell,
    profile: Annotated[str | None, option("The cross-section.", "LETTERS")] = None,
    preset: Annotated[str | None, option("A ready-made profile.", "|".join(PRESETS))] = None,
    segments: Annotated[int, option("Steps round the axis.")] = ORIGINAL.segments,
    spin: Annotated[str | None, option("Radians a second about each axis.", "Y,Z,X")] = None,
    turn: Annotated[float, option("Degrees about the picture's vertical.")] = ORIGINAL.turn,
    tilt: Annotated[float, option("Degrees about the picture's horizontal.")] = ORIGINAL.tilt,
    distance: Annotated[
        float, option("From the camera; the glass is about 25 tall.")
    ] = ORIGINAL.distance,
    colour: Annotated[str | None, option("RRGGBB, or R,G,B from 0 to 1.", "COLOUR")] = None,
    alpha: Annotated[float, option("The quads' opacity.")] = ORIGINAL.alpha,
    light_height: Annotated[float, option("Degrees above the horizon.")] = ORIGINAL.light_height,
    light_angle: Annotated[float, option("Degrees right of the camera.")] = ORIGINAL.light_angle,
    ambient: Annotated[float, option("Light that reaches every quad.")] = ORIGINAL.ambient,
    shine: Annotated[float, option("The highlight's strength.")] = ORIGINAL.shine,
    outline: Annotated[float, option("Pixels; 0 for none.")] = ORIGINAL.outline,
    outline_colour: Annotated[str | None, option("As for --colour.", "COLOUR")] = None,
    background: Annotated[str | None, option("In place of sky and ground.", "COLOUR")] = None,
    view: Annotated[Look, option("What the quads' colours show.")] = Look.shaded,
    effect: Annotated[
        Path | None, option("Run this Python or C++ file in place of the glass.")
    ] = None,
    fill: Annotated[
        bool, flag("--fill", "Give the effect a canvas of --size, not 320x180.")
    ] = False,
    controls: Annotated[
        list[str] | None, option("Set one of the effect's controls.", "NAME=VALUE", "--set")
    ] = None,
    fade: Annotated[
        float | None, option("End the effect's loop in a cross-fade this long.", "SECONDS")
    ] = None,
    force: Force = False,
) -> None:
    """Export the spinning glass, after @P_Malin. The defaults are the original."""
    wanted = {"png": png, "svg": svg, "gif": gif, "mp4": mp4, "webm": webm, "rif": rif, "p8": p8}
    if not (as_json or any(wanted.values())):
        raise WorkbenchError(f"expected one or more of --json, --{', --'.join(wanted)}")
    if effect and (as_json or rif or p8):
        raise WorkbenchError(f"an effect can be exported only with --{', --'.join(EFFECT_EXPORTS)}")
    if not effect and (fill or controls or fade is not None):
        raise WorkbenchError("--fill, --set and --fade need an --effect")
    if preset is not None:
        if profile is not None:
            raise WorkbenchError("expected --profile or --preset, found both")
        if not (profile := PRESETS.get(preset.lower())):
            raise WorkbenchError(f"preset: expected one of {', '.join(PRESETS)}, found {preset!r}")
    colours = {"colour": colour, "outline_colour": outline_colour, "background": background}
    changes: dict[str, Any] = {
        name: parse_colour(name, text) for name, text in colours.items() if text is not None
    }
    if spin is not None:
        rates = parse_numbers("spin", spin, "1,0.5,0")
        changes |= zip(("spin_y", "spin_z", "spin_x"), rates, strict=True)
    settings = Glass(
        ORIGINAL.profile if profile is None else profile,
        segments,
        turn=turn,
        tilt=tilt,
        distance=distance,
        alpha=alpha,
        light_height=light_height,
        light_angle=light_angle,
        ambient=ambient,
        shine=shine,
        outline=outline,
        **changes,
    )
    require_within("time", time, *TIME_RANGE)
    left, top = parse_numbers("origin", origin, "10,20")
    require_within("origin", max(left, top, key=abs), -1_000_000, 1_000_000)
    canvas, bake, is_video = parse_size(size), SpriteLoop(cell, frames), bool(mp4 or webm)
    loop = export.Loop(export.Loop.seconds if seconds is None else seconds, fade=fade or 0.0)
    if fps is not None:
        loop = replace(loop, fps=loop.fps if is_video and not gif else fps, video_fps=fps)
    if p8:
        bake.require_fits_sheet()
    if is_video:
        require_video(canvas)
    outputs = common.plan_outputs(wanted.values(), [effect], force, [p8] if p8 else [])
    own_canvas = canvas if fill else CONTEST_SIZE
    take = take_of(effect, own_canvas, controls or [], time) if effect else None
    if take and (gif or is_video) and fade is None:
        if seconds is None:
            longest = export.MOST_GIF_PIXELS / (canvas[0] * canvas[1] * loop.fps)
            loop = seamless(take, loop, time, longest if gif else math.inf)
        elif not take.repeats_after(time, seconds):
            common.say("This loop will jump. To hide that, add --fade 1 or leave out --seconds.")
    shot = Shot(settings, view, time, canvas, loop, bake, take)
    files = {}
    for kind, path in wanted.items():
        if path:
            with common.progress_bar(path.name) as report:
                files[path] = EXPORTS[kind](shot, report)
    common.write_outputs(outputs, files)
    if as_json:
        scene = compose(settings, time, canvas, (left, top), view)
        typer.echo(json.dumps({"calls": original_calls(scene)}))
