"""`workbench rif`: describe, check, repair and compare RIF images."""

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
from workbench.formats.damage.verdict import DamageVerdict, weigh
from workbench.formats.repairs import Unclear, repair_all
from workbench.formats.rif_diagnosis import diagnose, guess_widths, has_wrong_length
from workbench.formats.rif_document import RifDocument, open_rif
from workbench.formats.sheets import read_picture, read_rif_file
from workbench.pixels.compare import differences, size_of
from workbench.pixels.quantize import Picture

app = new_app("Describe, check, repair and compare Riko4's RIF images.")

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
                is_unexplained = has_wrong_length(document.findings)
                verdict = weigh(bytes(document.data)) if is_unexplained else None
                report |= describe(document, verdict)
            if document.header and not as_json:
                typer.echo(harmless(summary(path, document, document.header, verdict)))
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


def describe(document: RifDocument, verdict: DamageVerdict | None) -> dict[str, Any]:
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
    if verdict:
        report["doubt"] = verdict.doubt or None
        report["causes"] = [
            {
                "kind": each.cause.kind,
                "title": each.cause.title,
                "offset": each.cause.offset,
                "offsets": [each.offsets[0], each.offsets[-1]],
                "lost_pixels": len(each.cause.lost_pixels),
            }
            for each in verdict.candidates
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


def summary(
    path: Path, document: RifDocument, header: rif.Header, verdict: DamageVerdict | None
) -> str:
    geometry, counts = header.geometry, document.counts
    mask = f"{counts[rif.SLOTS]:,} transparent" if geometry.masked else "no mask"
    size = f"{geometry.width}x{geometry.height}"
    lines = [f"{path}: {header.layout.label}, {size}, {mask}, {len(document.data):,} bytes"]
    lines += [f"  {finding}" for finding in document.findings]
    lines += [f"  {line}" for line in (explained(verdict) if verdict else ())]
    if document.showing_repaired:
        lines.append("  These figures are the repaired picture's; --no-repair gives Riko4's.")
    lines.append("  slot  Lua  colour   pixels")
    lines += [
        f"  {slot:4} {slot + 1:4}  {colour.tobytes().hex().upper()} {counts[slot]:8,}"
        for slot, colour in enumerate(document.palette)
        if counts[slot]
    ]
    return "\n".join(lines)


def explained(verdict: DamageVerdict) -> list[str]:
    if not verdict.doubt:
        return [f"The cause: {verdict.candidates[0]}"]
    return [f"The cause is unclear: {verdict.doubt}", *candidate_lines(verdict)]


def candidate_lines(verdict: DamageVerdict) -> list[str]:
    return [
        f"  {number}. {candidate}. {candidate.cause.loss}"
        for number, candidate in enumerate(verdict.candidates, 1)
    ]


def rif_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        with about(path):
            found = files_under(path, [".rif"]) if path.is_dir() else [path]
            if not found:
                raise WorkbenchError("found no .rif files")
        files += found
    return files


@app.command()
def check(paths: Annotated[list[Path], typer.Argument(metavar="PATH...")]) -> None:
    """List the findings in files and folders. Exits 1 if any file is damaged."""
    files, lines, damaged = rif_files(paths), [], 0
    with progress_bar("Checking") as report:
        for done, path in enumerate(files):
            report(done, len(files))
            try:
                findings = diagnose(data := read_rif_file(path))
                causes = explained(weigh(data)) if has_wrong_length(findings) else []
                lines += [f"{path}: {each}" for each in (*findings, *causes)]
                damaged += any(not finding.harmless for finding in findings)
            except WorkbenchError as error:
                lines.append(str(error))
                damaged += 1
    typer.echo(harmless("\n".join([*lines, f"{len(files)} checked, {damaged} damaged"])))
    if damaged:
        raise typer.Exit(1)


@app.command("repair")
def repair_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    choose: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="For one unclear file, apply candidate N."),
    ] = None,
) -> None:
    """Repair files and folders, with backups. Exits 1 if any file is left damaged."""
    files = rif_files(paths)
    if choose and len(files) > 1:
        raise WorkbenchError(f"--choose: expected one file, found {len(files):,}")
    mended = left = 0
    with progress_bar("Repairing") as report:
        for path, outcome in zip(files, repair_all(files, report, choose), strict=True):
            if isinstance(outcome, WorkbenchError):
                left += 1
                say(outcome)
                if isinstance(outcome, Unclear) and (lines := candidate_lines(outcome.verdict)):
                    lines.append("  See them in the window, or apply one with --choose N.")
                    say("\n".join(lines))
            elif outcome:
                mended += 1
                typer.echo(harmless(f"{path}: {'. '.join(outcome)}"))
    typer.echo(f"{len(files)} checked, {mended} repaired, {left} left")
    if left:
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
