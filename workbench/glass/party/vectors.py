"""What an effect can use without importing it, as the contest's entries could."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

Operation = Callable[[float, float], float]


def _on_both_axes(operation: Operation) -> Any:
    def method(vector: "ImVec2", other: Any) -> "ImVec2":
        pair: Any = (other, other) if isinstance(other, Real) else other
        return ImVec2(operation(vector[0], pair[0]), operation(vector[1], pair[1]))

    return method


def _axis(index: int) -> Any:
    return property(
        operator.itemgetter(index), lambda vector, value: vector.__setitem__(index, value)
    )


class ImVec2(list[float]):
    """A point.

    Arithmetic takes a number or any pair. Being a list, it passes for imgui-bundle's own.
    """

    x, y = _axis(0), _axis(1)

    __add__ = __radd__ = __iadd__ = _on_both_axes(operator.add)
    __sub__ = _on_both_axes(operator.sub)
    __rsub__ = _on_both_axes(lambda own, other: other - own)
    __mul__ = __rmul__ = __imul__ = _on_both_axes(operator.mul)
    __truediv__ = _on_both_axes(operator.truediv)

    def __init__(self, x: Any = 0.0, y: float = 0.0) -> None:
        super().__init__((x[0], x[1]) if hasattr(x, "x") or isinstance(x, list | tuple) else (x, y))

    def __neg__(self) -> "ImVec2":
        return ImVec2(-self.x, -self.y)


class EffectMouse(NamedTuple):
    """An effect's `mouse`.

    From 0 to 1 across the canvas, then the seconds that left and right have been held, or -1.
    """

    x: float = 0.5
    y: float = 0.5
    z: float = -1.0
    w: float = -1.0


def im_col32(red: float, green: float, blue: float, alpha: float = 255) -> int:
    """Pack channels from 0 to 255, clamping them."""
    channels = (int(min(max(each, 0), 255)) for each in (red, green, blue, alpha))
    return int.from_bytes(bytes(channels), "little")
