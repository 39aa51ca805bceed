"""`workbench convert`: among RIF, PNG, GIF, BMP and PICO-8 sheets."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import Force, flag, new_app, option, progress_bar, say
from workbench.errors import WorkbenchError, about
from workbench.formats import conversion
from workbench.formats.outputs import WouldReplace
from workbench.formats.palette_files import BUILT_IN, PALETTE_SUFFIXES, load_palette
from workbench.formats.rif import Layout
from workbench.pixels.palettes import Palette

app = new_app()

PaletteOption = Annotated[
    str | None,
    option(
        f"A RIF's colours: {', '.join(BUILT_IN)}, or a palette file. Default: riko4.", "NAME|FILE"
    ),
]
RepairOption = Annotated[bool, option("Undo LF to CR LF damage in a RIF.")]


def named_palette(name: str) -> Palette:
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()][1]
    if not name.lower().endswith(PALETTE_SUFFIXES):
        raise WorkbenchError(
            f"expected {', '.join(BUILT_IN)} or a palette file "
            f"({', '.join(PALETTE_SUFFIXES)}), found {name!r}"
        )
    palette, remark = load_palette(Path(name))
    if remark:
        say(remark)
    return palette


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A picture, a cart or a folder.")],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .rif, .png, .gif, .bmp or .p8, or a folder.")
    ],
    to: Annotated[
        str | None,
        option("For a folder. Default: RIF to PNG, the rest to RIF.", "rif|png|gif|bmp|p8"),
    ] = None,
    layout: Annotated[
        Layout, typer.Option(case_sensitive=False, help="riv2 is today's; rif1 has no mask.")
    ] = Layout.RIV2,
    palette: PaletteOption = None,
    dither: Annotated[bool, flag("--dither", "Mix colours that are lacking.")] = False,
    repair: RepairOption = True,
    over_map: Annotated[
        bool, flag("--over-map", "In a cart, let the picture replace map rows 32 to 63.")
    ] = False,
    force: Force = False,
) -> None:
    """Convert a picture, or a folder of them. Whatever is repaired or lost is said on stderr."""
    colours = None if palette is None else named_palette(palette)
    palette_file = [Path(palette)] if palette and palette.lower() not in BUILT_IN else []
    options = conversion.Options(layout, colours, dither, repair, over_map)
    suffix = None if to is None else "." + to.lower().lstrip(".")
    if suffix not in (None, *conversion.TARGET_SUFFIXES):
        raise WorkbenchError(f"--to: expected rif, png, gif, bmp or p8, found {to!r}")
    with about(source):
        source.stat()
    if source.is_dir():
        convert_folder(conversion.plan_folder(source, target, suffix), options, force)
    elif suffix not in (None, target.suffix.lower()):
        raise WorkbenchError(f"{target}: --to asks for {suffix}, which this name does not end in")
    else:
        outputs = conversion.outputs_for(target, [source, *palette_file], force)
        common.with_consent(outputs, outputs.check_agreed)
        notes: list[str] = []
        try:
            files = conversion.convert(source, target, options, notes.append)
        except conversion.CoversMap as error:
            raise WorkbenchError(explained(error)) from error
        common.write_outputs(outputs, files)
        for note in notes:
            say(f"{source}: {note}")


def explained(error: WorkbenchError) -> str:
    """Add the option that gets past a refusal."""
    if isinstance(error, conversion.CoversMap):
        return f"{error}, or add --over-map"
    return f"{error}; {common.FORCE_HINT}" if isinstance(error, WouldReplace) else str(error)


def convert_folder(
    pairs: list[tuple[Path, Path]], options: conversion.Options, force: bool
) -> None:
    with progress_bar("Converting") as report:
        outcomes = dict(
            zip(pairs, conversion.convert_all(pairs, options, force, report), strict=True)
        )
    doubts = {pair: each.paths for pair, each in outcomes.items() if isinstance(each, WouldReplace)}
    if doubts and common.agrees(
        WouldReplace([path for paths in doubts.values() for path in paths])
    ):
        again = conversion.convert_all(list(doubts), options, True)
        outcomes.update(zip(doubts, again, strict=True))
    failures = 0
    for (path, _), outcome in outcomes.items():
        if isinstance(outcome, WorkbenchError):
            failures += 1
            say(explained(outcome))
        elif outcome:
            say("\n".join(f"{path}: {note}" for note in outcome))
    typer.echo(f"Converted {len(outcomes) - failures} of {len(outcomes)} files")
    if failures:
        raise typer.Exit(1)
