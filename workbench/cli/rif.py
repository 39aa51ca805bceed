"""`workbench rif`: describe, check and compare RIF images."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from workbench.cli.common import flag, harmless, new_app, progress_bar, say
from workbench.cli.convert import PaletteOption, RepairOption, named_palette
from workbench.errors import WorkbenchError, about
from workbench.formats import rif
from workbench.formats.conversion import files_under
from workbench.formats.rif_diagnosis import diagnose, guess_widths
from workbench.formats.rif_document import RifDocument, open_rif
from workbench.formats.sheets import read_picture, read_rif_file
from workbench.pixels.compare import differences, size_of
from workbench.pixels.quantize import Picture

app = new_app("Describe, check and compare Riko4's RIF images.")

JsonOption = Annotated[bool, flag("--json", "Print JSON.")]
FINDING_FIELDS = ("kind", "title", "offset", "length", "expected", "found", "harmless")


@app.command()
def info(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    as_json: JsonOption = False,
    repair: RepairOption = True,
) -> None:
    """Show the header, the colours in use and the findings. Exits 1 if a picture is not whole."""
    reports = []
    for path in files:
        report: dict[str, Any] = {"file": str(path)}
        try:
            with about(path):
                document = open_rif(read_rif_file(path), repair=repair)
                report |= describe(document)
            if document.header and not as_json:
                typer.echo(harmless(summary(path, document, document.header)))
            with about(path):
                rif.check_complete(rif.read_header(document.shown).geometry, len(document.shown))
                report["sha256"] = checksum(document)
        except WorkbenchError as error:
            report["error"] = str(error)
            say(error)
        reports.append(report)
    if as_json:
        typer.echo(json.dumps(reports, indent=1))
    if any("error" in report for report in reports):
        raise typer.Exit(1)


def describe(document: RifDocument) -> dict[str, Any]:
    report: dict[str, Any] = {"bytes": len(document.data)}
    if header := document.header:
        report |= {
            "layout": header.layout.name,
            "width": header.geometry.width,
            "height": header.geometry.height,
            "has_mask": header.geometry.masked,
            "transparent": document.counts[rif.SLOTS],
            "slot_counts": document.counts[: rif.SLOTS],
            "repaired": document.showing_repaired,
        }
    report["damaged"] = any(not finding.harmless for finding in document.findings)
    report["findings"] = [
        {name: getattr(finding, name) for name in FINDING_FIELDS}
        | {"repair": finding.repair and finding.repair.label}
        for finding in document.findings
    ]
    if report["damaged"]:
        report["likely_widths"] = [
            each for each, _ in guess_widths(document.shown, document.stated)
        ]
    return report


def checksum(document: RifDocument) -> str:
    """Hash the pixels row by row, a byte each: the slot, or 255 where transparent."""
    image = document.image
    slots = image.pixels if image.mask is None else np.where(image.mask, 255, image.pixels)
    return hashlib.sha256(slots.tobytes()).hexdigest()


def summary(path: Path, document: RifDocument, header: rif.Header) -> str:
    geometry, counts = header.geometry, document.counts
    mask = f"{counts[rif.SLOTS]:,} transparent" if geometry.masked else "no mask"
    size = f"{geometry.width}x{geometry.height}"
    lines = [f"{path}: {header.layout.label}, {size}, {mask}, {len(document.data):,} bytes"]
    lines += [f"  {finding}" for finding in document.findings]
    if document.showing_repaired:
        lines.append("  These figures are the repaired picture's; --no-repair gives Riko4's.")
    lines.append("  slot  Lua  colour   pixels")
    lines += [
        f"  {slot:4} {slot + 1:4}  {colour.tobytes().hex().upper()} {counts[slot]:8,}"
        for slot, colour in enumerate(document.palette)
        if counts[slot]
    ]
    return "\n".join(lines)


@app.command()
def check(paths: Annotated[list[Path], typer.Argument(metavar="PATH...")]) -> None:
    """List the findings in files and folders. Exits 1 if any file is damaged."""
    files = []
    for path in paths:
        with about(path):
            found = files_under(path, [".rif"]) if path.is_dir() else [path]
            if not found:
                raise WorkbenchError("found no .rif files")
        files += found
    lines, damaged = [], 0
    with progress_bar("Checking") as report:
        for done, path in enumerate(files):
            report(done, len(files))
            try:
                findings = diagnose(read_rif_file(path))
                lines += [f"{path}: {finding}" for finding in findings]
                damaged += any(not finding.harmless for finding in findings)
            except WorkbenchError as error:
                lines.append(str(error))
                damaged += 1
    typer.echo(harmless("\n".join([*lines, f"{len(files)} checked, {damaged} damaged"])))
    if damaged:
        raise typer.Exit(1)


@app.command()
def diff(
    first: Annotated[Path, typer.Argument(metavar="A")],
    second: Annotated[Path, typer.Argument(metavar="B")],
    as_json: JsonOption = False,
    palette: PaletteOption = None,
    repair: RepairOption = True,
) -> None:
    """Count the pixels that look different in two pictures of any format. Exits 1 if any do."""
    colours = None if palette is None else named_palette(palette)

    def read(path: Path) -> Picture:
        return read_picture(path, colours, repair, lambda note: say(f"{path}: {note}"))

    pair = read(first), read(second)
    different, count = differences(*pair)
    sizes = [size_of(picture) for picture in pair]
    total = sum(width * height for width, height in sizes) - different.size
    if as_json:
        typer.echo(json.dumps({"different": count, "pixels": total, "sizes": sizes}))
    else:
        shapes = " against ".join(dict.fromkeys(f"{width}x{height}" for width, height in sizes))
        typer.echo(f"{count:,} of {total:,} pixels differ ({shapes})")
    if count:
        raise typer.Exit(1)
