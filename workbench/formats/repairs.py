"""Repairs RIF files where they lie, each with a backup."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import back_up, check_writable, write_atomic
from workbench.formats.rif_document import open_rif
from workbench.formats.sheets import read_rif_file
from workbench.progress import Report

# One repair can uncover another fault, as when a short file was also saved as text.
MOST_REPAIRS = 8


def repaired(data: bytes) -> tuple[bytes, list[str]]:
    """Return a RIF with its damage mended, and the names of the repairs."""
    document, done = open_rif(data), list[str]()
    while faults := [each for each in document.findings if not each.harmless]:
        repair = next((each.repair for each in faults if each.repair), None)
        if repair is None or len(done) == MOST_REPAIRS:
            raise FormatError(f"it cannot be repaired: {faults[0]}")
        document.apply(repair)
        done.append(repair.label)
    return bytes(document.data), done


def repair_all(paths: Sequence[Path], report: Report) -> Iterator[list[str] | WorkbenchError]:
    """Repair each file, going on past failures. Yield what was done to it, or the error."""
    for number, path in enumerate(paths):
        report(number, len(paths))
        try:
            with about(path):
                data, done = repaired(read_rif_file(path))
                if done:
                    check_writable(path)
                    done.append(f"the old file is {back_up(path).name}")
                    write_atomic(path, data)
            yield done
        except WorkbenchError as error:
            yield error
