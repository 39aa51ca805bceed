"""The options of `workbench rotate` that stack slices, or cast a shadow."""

import re
from dataclasses import dataclass, replace
from typing import Any

from workbench.cli.common import parse_numbers, parse_whole_numbers
from workbench.errors import WorkbenchError
from workbench.rotate.rig.marking import with_painted
from workbench.rotate.rig.sources import Reader
from workbench.rotate.setups import Setup
from workbench.rotate.shadows import Shadow
from workbench.rotate.sheet import Sheet
from workbench.rotate.slicing import stacked
from workbench.rotate.stacks import Stack


@dataclass(frozen=True)
class StackPicks:
    """The fields of a Stack and of a Shadow that options gave."""

    # Whether the sprite is to become a stack. Otherwise the fields change a setup's own stacks.
    makes_stack: bool
    stack: dict[str, Any]
    # None if no option asks for a shadow.
    shadow: dict[str, Any] | None

    def __post_init__(self) -> None:
        """Refuse a bad value once, and not for every file."""
        Stack(**self.stack)
        Shadow(**self.shadow or {})

    def applied(self, sheet: Sheet, setup: Setup) -> Setup:
        reader, (first, *others) = Reader(sheet, setup.selection), setup.rig.parts
        if self.makes_stack and not any(each.stack for each in setup.rig.parts):
            if others:
                raise WorkbenchError("--stack is for one sprite: stack a rig's parts in the window")
            setup = stacked(setup, reader, first.name, self.stack.get("slices"))
        rig = setup.rig
        if self.stack and not any(each.stack for each in rig.parts):
            raise WorkbenchError("some of these options are for a stack: add --stack")
        parts = (replace(p, stack=p.stack and replace(p.stack, **self.stack)) for p in rig.parts)
        rig = replace(rig, parts=tuple(parts))
        if self.shadow is not None:
            chosen = dict(self.shadow)
            if painted := chosen.pop("painted", None):
                rig = with_painted(rig, Reader(sheet, setup.selection), painted, is_exact=False)
            rig = replace(rig, shadow=replace(rig.shadow or Shadow(), **chosen))
        return replace(setup, rig=rig)


def stack_fields(
    slices: str | None, reverse: bool, rise: str | None, outline: str | None, shaded: bool
) -> dict[str, Any]:
    if slices is not None and slices.lower() not in ("frames", "layers"):
        raise WorkbenchError(f"--slices: expected frames or layers, found {slices!r}")
    return _given(
        slices=slices and slices.lower(),
        reverse=reverse or None,
        rise=None if rise is None else parse_numbers("--rise", rise, "1.5")[0],
        outline=_colour("--outline", outline),
        shaded=shaded or None,
    )


def shadow_fields(
    wanted: bool, offset: str | None, colour: str | None, painted: str | None
) -> dict[str, Any] | None:
    fields = _given(
        offset=None if offset is None else tuple(parse_whole_numbers("--shadow-at", offset, "2,3")),
        colour=_colour("--shadow-colour", colour),
        painted=_colour("--painted-shadow", painted),
    )
    return fields if wanted or fields else None


def _given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _colour(option: str, text: str | None) -> str | None:
    if text is None:
        return None
    if not (digits := re.fullmatch(r"#?([0-9a-fA-F]{6}([0-9a-fA-F]{2})?)", text)):
        raise WorkbenchError(f"{option}: expected RRGGBB or RRGGBBAA, found {text!r}")
    return f"#{digits[1].lower()}"
