"""Repairs RIF files where they lie, each with a backup. A doubtful file is left as it is."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.errors import FormatError, WorkbenchError, about
from workbench.formats.damage.verdict import DamageVerdict, weigh
from workbench.formats.outputs import change_file
from workbench.formats.rif import undo_text_mode
from workbench.formats.rif_diagnosis import diagnose, has_wrong_length
from workbench.formats.sheets import read_rif_file
from workbench.progress import Report, unreported


class Unclear(FormatError):
    """The damage has no clear cause, so only someone who sees the picture can choose one."""

    def __init__(self, verdict: DamageVerdict) -> None:
        super().__init__(f"left as it is: {verdict.doubt}")
        self.verdict = verdict


def repaired(
    data: bytes, choice: int | None = None, report: Report = unreported
) -> tuple[bytes, list[str]]:
    """Return a RIF with its damage mended, and what was done. `choice` counts candidates from 1."""
    done = []
    while faults := [each for each in diagnose(data) if not each.harmless]:
        if has_wrong_length(faults):
            verdict = weigh(data, report)
            if not verdict.candidates or (verdict.doubt and not choice):
                raise Unclear(verdict)
            if (choice or 1) > len(verdict.candidates):
                raise FormatError(
                    f"expected a candidate up to {len(verdict.candidates)}, found {choice}"
                )
            candidate = verdict.candidates[(choice or 1) - 1]
            data = candidate.cause.repaired()
            done.append(f"{candidate}. {candidate.cause.loss}")
        elif repair := faults[0].repair:
            data = repair.apply(undo_text_mode(data) or data)
            done.append(faults[0].place)
        else:
            raise FormatError(f"it cannot be repaired: {faults[0]}")
    return data, done


def repair_all(
    paths: Sequence[Path], report: Report, choice: int | None = None
) -> Iterator[list[str] | WorkbenchError]:
    """Repair each file, going on past failures. Yield what was done to it, or the error."""
    for number, path in enumerate(paths):
        report(number, len(paths))
        try:
            with about(path):
                before = read_rif_file(path)
                after, done = repaired(before, choice, lambda *_, at=number: report(at, len(paths)))
                if done:
                    done.append(f"The old file is {change_file(path, before, after).name}")
            yield done
        except WorkbenchError as error:
            yield error
