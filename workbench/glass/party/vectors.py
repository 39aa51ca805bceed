"""What an effect can use without importing it, as the contest's entries could."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Operation = Callable[[float, float], float]
_new, _fill = list.__new__, list[float].extend


def _on_both_axes(operation: Operation) -> Any:
    # Effects spend most of their time here, so it skips `__init__`.
    def method(vector: "ImVec2", other: Any) -> "ImVec2":
        x, y = vector
        result = _new(ImVec2)
        if hasattr(other, "__getitem__") and not isinstance(other, np.generic):
            _fill(result, (operation(x, other[0]), operation(y, other[1])))
        else:
            _fill(result, (operation(x, other), operation(y, other)))
        return result

    return method


def _axis(index: int) -> Any:
    return property(
        operator.itemgetter(index), lambda vector, value: vector.__setitem__(index, value)
    )


class ImVec2(list[float]):
    """A point, whose arithmetic takes a number or a pair. imgui-bundle accepts it as a list."""

    x, y = _axis(0), _axis(1)

    __add__ = __radd__ = __iadd__ = _on_both_axes(operator.add)
    __sub__ = _on_both_axes(operator.sub)
    __rsub__ = _on_both_axes(lambda own, other: other - own)
    __mul__ = __rmul__ = __imul__ = _on_both_axes(operator.mul)
    __truediv__ = _on_both_axes(operator.truediv)
    __rtruediv__ = _on_both_axes(lambda own, other: other / own)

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
    if not (0 <= red < 256 and 0 <= green < 256 and 0 <= blue < 256 and 0 <= alpha < 256):
        red, green, blue, alpha = (min(max(each, 0), 255) for each in (red, green, blue, alpha))
    return int(red) | int(green) << 8 | int(blue) << 16 | int(alpha) << 24
