"""Angles as they are typed on the command line."""

import re

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.rotate.setups import FACINGS

# A bare number past this is more likely degrees than turns.
MOST_TURNS = 2


def parse_facing(text: str, name: str = "--faces") -> float:
    if text[:1].isalpha() and text.lower() not in FACINGS:
        raise WorkbenchError(f"{name}: expected an angle or {', '.join(FACINGS)}, found {text!r}")
    return FACINGS[text.lower()] if text[:1].isalpha() else parse_angle(text, name) % 1


def parse_angle(text: str, name: str = "--angle") -> float:
    """Return turns."""
    number, in_degrees = re.subn(r"(?i)(deg(rees?)?|°)\s*$", "", text)
    if not common.NUMBER.fullmatch(number):
        raise WorkbenchError(f"{name}: expected one such as 30deg or 0.25, found {text!r}")
    if not in_degrees and abs(float(number)) > MOST_TURNS:
        raise WorkbenchError(
            f"{name}: a bare {text} would be that many whole turns; for degrees, write {text}deg"
        )
    return float(number) / (360 if in_degrees else 1)
