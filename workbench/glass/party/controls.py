"""The named controls that an effect asks for, and the values that the user gives them."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError

MOST_CONTROLS = 32
# ImGui's sliders take no more.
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
        values: list[float]
        if self.kind == ControlKind.CHECKBOX:
            wanted, values = "true or false", [SWITCHES[text]] if text in SWITCHES else []
        elif self.kind.length == 1:
            low, high = sorted((self.low, self.high))
            is_int = self.kind == ControlKind.INT
            wanted = f"a {'whole ' * is_int}number from {low:g} to {high:g}"
            # The limits have been through single precision.
            values = _numbers(text, low - abs(low) * 1e-6, high + abs(high) * 1e-6)
            values *= not (is_int and any(each % 1 for each in values))
        else:
            wanted, values = "a colour such as 1a4dff or 0.1,0.3,1", _numbers(text, 0, 1)
            if digits := re.fullmatch(r"#?((?:[0-9a-f]{2}){3,4})", text):
                values = [each / 255 for each in bytes.fromhex(digits[1])]
            values += [1] * (len(values) == 3 and self.kind == ControlKind.RGBA)
        if len(values) != self.kind.length:
            raise WorkbenchError(f"{self.name}: expected {wanted}, found {text!r}")
        return tuple(map(float, values))


def _numbers(text: str, low: float, high: float) -> list[float]:
    try:
        values = [float(each) for each in text.split(",")]
    except ValueError:
        return []
    return values if all(low <= each <= high for each in values) else []


def checked_control(
    label: str, kind: ControlKind, low: float, high: float, value: Sequence[float]
) -> EffectControl:
    """Make a control that the window can show, whatever numbers the effect gave."""
    numbers = np.nan_to_num(np.array([low, high, *value[: kind.length]], float))
    low, high, *value = numbers.clip(-LARGEST_VALUE, LARGEST_VALUE).tolist()
    return EffectControl(label, kind, low, high, tuple(value))
