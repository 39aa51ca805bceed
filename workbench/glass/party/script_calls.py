"""What a Python effect calls: a draw list that takes what C++ would, and the named controls."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from imgui_bundle import imgui

from workbench.glass.party.controls import (
    MOST_CONTROLS,
    ControlKind,
    ControlValues,
    EffectControl,
    checked_control,
)
from workbench.glass.party.methods import METHODS, is_colour

# Where the contest's ImGui had `closed`, before the thickness. Effects may call these that way.
CLOSED_AT = {"add_polyline": 2, "path_stroke": 1}


def _converted(value: Any) -> Any:
    """Convert as C++ would: an ImColor packs itself, and `~0` wraps to white."""
    if isinstance(value, imgui.ImColor):
        return imgui.color_convert_float4_to_u32(value.value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value) & 0xFFFFFFFF
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, list | tuple | np.ndarray | Iterator | imgui.ImVec2):
        return [float(each) if isinstance(each, Real) else _converted(each) for each in value]
    return value


def _lenient(name: str, method: Callable[..., object]) -> Callable[..., object]:
    closed_at = CLOSED_AT.get(name)
    is_text, is_rectangle = name == "add_text", name in ("add_rect", "add_rect_filled")

    def call(self: "DrawList", *arguments: Any, **named: Any) -> object:
        if closed_at and len(arguments) > closed_at and isinstance(arguments[closed_at], bool):
            closed, thickness, *_ = *arguments[closed_at:], 1.0
            arguments = *arguments[:closed_at], thickness, closed * imgui.ImDrawFlags_.closed
        if is_text and arguments[:1] == (None,):
            arguments = imgui.get_font(), *arguments[1:]
        if is_rectangle and len(arguments) > 1:
            # The ImGui of the party took any two opposite corners. Today's draws nothing.
            (x0, y0), (x1, y1), *rest = arguments
            if x0 > x1 or y0 > y1:
                arguments = (min(x0, x1), min(y0, y1)), (max(x0, x1), max(y0, y1)), *rest
        try:
            result = method(self, *arguments, **named)
        except TypeError:
            named = {key: _converted(value) for key, value in named.items()}
            result = method(self, *(arguments := tuple(map(_converted, arguments))), **named)
        if DrawList.listener:
            DrawList.listener(self, name, arguments, named)
        return result

    return call


class DrawList(imgui.ImDrawList):
    """ImGui's draw list, whose methods also take the arguments that C++ would convert."""

    # Is told of each call, once it has been made.
    listener: ClassVar[Callable[..., None] | None] = None


for _name in dir(imgui.ImDrawList):
    if _name.startswith(("add_", "path_", "prim_", "push_clip")):
        setattr(DrawList, _name, _lenient(_name, getattr(imgui.ImDrawList, _name)))


def described(name: str, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
    """Pair a call's arguments with their names, as values that can go to the window."""
    names = METHODS.get(name) or (["pos", "uv", "col"] if "vtx" in name else [])
    if name == "add_text":
        has_font = bool(arguments) and isinstance(arguments[0], imgui.ImFont)
        arguments, names = arguments[has_font:], names[not has_font :]
    pairs = [*zip([*names, *[""] * len(arguments)], arguments, strict=False), *named.items()]

    def plain(key: str, value: Any) -> Any:
        if isinstance(value, Real) and not is_colour(key):
            return int(value) if isinstance(value, Integral) else float(value)
        if isinstance(value := _converted(value), list):
            return tuple(plain("", each) for each in value)
        return value if type(value) is int else str(value)

    return tuple((key, plain(key, value)) for key, value in pairs)


class ScriptControls:
    """Takes the place of imgui-bundle's controls. Like them, each returns (changed, value)."""

    def __init__(self) -> None:
        self.values: ControlValues = {}
        self.shown: dict[str, EffectControl] = {}
        # By label: the value that the effect first gave, and the last that the user set.
        self.first: dict[str, tuple[float, ...]] = {}
        self._applied: dict[str, tuple[float, ...] | None] = {}
        vars(imgui).update(
            slider_float=partial(self._slider, ControlKind.FLOAT, float),
            slider_int=partial(self._slider, ControlKind.INT, int),
            checkbox=partial(self._slider, ControlKind.CHECKBOX, bool, v_min=0, v_max=1),
            color_edit3=partial(self._colour, ControlKind.RGB),
            color_edit4=partial(self._colour, ControlKind.RGBA),
        )

    def _slider(
        self,
        kind: ControlKind,
        convert: Callable[[float], float],
        label: str,
        v: float,
        v_min: float,
        v_max: float,
        *_looks: object,
        **_named_looks: object,
    ) -> tuple[bool, float]:
        changed, (value,) = self._show(checked_control(label, kind, v_min, v_max, [v]))
        return changed, convert(value)

    def _colour(
        self, kind: ControlKind, label: str, col: Sequence[float], flags: int = 0
    ) -> tuple[bool, Any]:
        changed, value = self._show(checked_control(label, kind, 0, 1, [*col, 1, 1, 1]))
        is_vector = isinstance(col, imgui.ImVec4)
        return changed, imgui.ImVec4(*(*value, col[3])[:4]) if is_vector else list(value)

    def _show(self, control: EffectControl) -> tuple[bool, tuple[float, ...]]:
        label = str(control.label)
        first, wanted = self.first.setdefault(label, control.value), self.values.get(label)
        changed, self._applied[label] = wanted != self._applied.get(label), wanted
        value = wanted or (first if changed else control.value)
        value = (*value, 1, 1, 1)[: control.kind.length]
        if len(self.shown) < MOST_CONTROLS:
            self.shown[label] = control._replace(label=label, value=value)
        return changed, value
