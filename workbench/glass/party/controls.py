"""The named controls that an effect asks for, and the values that the user gives them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.glass.settings import parse_colour

MOST_CONTROLS = 32
# ImGui's sliders fail on larger limits.
LARGEST_VALUE = 1e9
SWITCHES = {"1": 1, "true": 1, "on": 1, "yes": 1, "0": 0, "false": 0, "off": 0, "no": 0}

# By label. Each has one number, or a colour's channels from 0 to 1.
ControlValues = Mapping[str, tuple[float, ...]]


class ControlKind(IntEnum):
    """As in party_controls.h."""

    FLOAT = 1
    INT = 2
    CHECKBOX = 3
    RGB = 4
    RGBA = 5

    @property
    def length(self) -> int:
        return {ControlKind.RGB: 3, ControlKind.RGBA: 4}.get(self, 1)


class EffectControl(NamedTuple):
    label: str
    kind: ControlKind
    low: float
    high: float
    value: tuple[float, ...]

    @property
    def name(self) -> str:
        """As in ImGui, what follows `##` only tells two labels apart."""
        return self.label.partition("##")[0] or self.label.lstrip("#")

    def parse(self, text: str) -> tuple[float, ...]:
        text = text.strip().lower()
        if self.kind.length > 1:
            return parse_colour(self.name, text, self.kind.length)
        if self.kind == ControlKind.CHECKBOX:
            if text in SWITCHES:
                return (float(SWITCHES[text]),)
            raise WorkbenchError(f"{self.name}: expected true or false, found {text!r}")
        (low, high), is_int = sorted((self.low, self.high)), self.kind == ControlKind.INT
        with suppress(ValueError):
            # The limits have been rounded to single precision.
            is_within = low - abs(low) * 1e-6 <= (value := float(text)) <= high + abs(high) * 1e-6
            if is_within and not (is_int and value % 1):
                return (value,)
        wanted = f"a {'whole ' * is_int}number from {low:g} to {high:g}"
        raise WorkbenchError(f"{self.name}: expected {wanted}, found {text!r}")


def checked_control(
    label: str, kind: ControlKind, low: float, high: float, value: Sequence[float]
) -> EffectControl:
    """Make a control that the window can show, whatever numbers the effect gave."""
    numbers = np.nan_to_num(np.array([low, high, *value[: kind.length]], float))
    low, high, *value = numbers.clip(-LARGEST_VALUE, LARGEST_VALUE).tolist()
    return EffectControl(label, kind, low, high, tuple(value))
