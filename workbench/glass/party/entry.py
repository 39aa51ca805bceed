"""Runs a compiled C++ entry in a sandbox, and makes the calls that it recorded on a real list."""

import struct
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import wasmtime
from imgui_bundle import imgui

from workbench.glass.party.canvas import SMOOTHING
from workbench.glass.party.protocol import Failure, Refusal, Request

# An entry may count frames, so it is run at the rate of the contest's screens whatever ours is.
RATE = 60
MEMORY_LIMIT = 256 << 20
HURRIED_SECONDS = 0.1
# Numbers are held to these before ImGui sees them, since it trusts its caller.
FAR, MOST_PIECES, LARGEST_TEXT = 1e6, 2000, 256
BAD_FILE = 8

# v is a point, f a float, c a colour, i flags, n a count, P a list of points, and S text.
SIGNATURES = {
    "add_line": "vvcfi", "add_line_h": "fffcfi", "add_line_v": "fffcfi", "add_rect": "vvcffi",
    "add_rect_filled": "vvcfi", "add_rect_filled_multi_color": "vvcccc", "add_quad": "vvvvcfi",
    "add_quad_filled": "vvvvc", "add_triangle": "vvvcfi", "add_triangle_filled": "vvvc",
    "add_circle": "vfcnfi", "add_circle_filled": "vfcn", "add_ngon": "vfcnfi",
    "add_ngon_filled": "vfcn", "add_ellipse": "vvcfnfi", "add_ellipse_filled": "vvcfn",
    "add_polyline": "Pcfi", "add_convex_poly_filled": "Pci", "add_concave_poly_filled": "Pc",
    "add_bezier_cubic": "vvvvcfni", "add_bezier_quadratic": "vvvcfni", "path_clear": "",
    "path_line_to": "v", "path_line_to_merge_duplicate": "v", "path_fill_convex": "ci",
    "path_fill_concave": "c", "path_stroke": "cfi", "path_arc_to": "vfffn",
    "path_arc_to_fast": "vfnn", "path_elliptical_arc_to": "vvfffn",
    "path_bezier_cubic_curve_to": "vvvn", "path_bezier_quadratic_curve_to": "vvn",
    "path_rect": "vvfi", "pop_clip_rect": "", "pop_draw_flag": "", "channels_split": "n",
    "channels_set_current": "n", "channels_merge": "",
    "text": "fvcSf", "clip": "vvi", "flag": "ii", "smooth": "i", "triangle": "vcvcvc",
}  # fmt: skip

RecordedCall = tuple[str, list[Any]]


def _text(d: imgui.ImDrawList, size: float, at: Any, colour: int, text: str, wrap: float) -> None:
    size = min(max(size, 1), LARGEST_TEXT) if size else imgui.get_font_size()
    d.add_text(imgui.get_font(), size, at, colour, text, wrap_width=wrap)


def _smooth(d: imgui.ImDrawList, flags: int) -> None:
    d.flags = d.flags & ~int(SMOOTHING) | flags & int(SMOOTHING)


def _triangle(d: imgui.ImDrawList, *corners: Any) -> None:
    white, native = imgui.get_font_tex_uv_white_pixel(), imgui.ImDrawList
    native.prim_reserve(d, 3, 3)
    for index in 0, 2, 4:
        native.prim_vtx(d, corners[index], white, corners[index + 1])


def _rectangle(
    d: imgui.ImDrawList, low: Any, high: Any, colour: int, rounding: float, flags: int
) -> None:
    """Draw a rectangle.

    In 2020 a square corner was never smoothed, so entries tile rectangles without seams.
    """
    if rounding > 0:
        imgui.ImDrawList.add_rect_filled(d, low, high, colour, rounding, flags)
    else:
        imgui.ImDrawList.prim_reserve(d, 6, 4)
        imgui.ImDrawList.prim_rect(d, low, high, colour)


def _centred(method: Callable[..., object]) -> Callable[..., object]:
    """Make a draw call centre its stroke on the path, unless the entry asks otherwise.

    ImGui's legacy strokes have long spikes at sharp corners, which those of 2020 did not.
    """
    place, centre = int(imgui.ImDrawFlags_.stroke_mask_), int(imgui.ImDrawFlags_.stroke_center)
    return lambda *given: method(
        *given[:-1], given[-1] if given[-1] & place else given[-1] | centre
    )


OUTLINES = "add_polyline", "path_stroke", "add_quad", "add_triangle"
ADAPTERS: dict[str, Callable[..., object]] = {
    **{name: _centred(getattr(imgui.ImDrawList, name)) for name in OUTLINES},
    "add_rect_filled": _rectangle,
    "text": _text,
    "smooth": _smooth,
    "triangle": _triangle,
    "clip": lambda d, low, high, intersects: d.push_clip_rect(low, high, bool(intersects)),
    "flag": lambda d, flags, enabled: d.push_draw_flag(flags, bool(enabled)),
}
METHODS = {name: ADAPTERS.get(name) or getattr(imgui.ImDrawList, name) for name in SIGNATURES}


def _stand_in(name: str, returns: bool, *_: object) -> int | None:
    """Answer a system call.

    There are no files, and the clock and the random bytes are whatever memory held.
    """
    if name == "proc_exit":
        raise Refusal(Failure("the entry called exit", None))
    return (0 if name in ("clock_time_get", "random_get") else BAD_FILE) if returns else None


class Entry:
    """A compiled entry in its sandbox.

    `keep_alive` is called between frames, since catching up may take many.
    """

    _tick: int
    _request: Request

    def __init__(self, module: bytes, keep_alive: Callable[[], None]) -> None:
        self._engine, self._keep_alive = wasmtime.Engine(), keep_alive
        self._module = wasmtime.Module(self._engine, module)
        self._restart()

    def draw(self, d: imgui.ImDrawList, request: Request) -> bool:
        """Return whether the entry is still behind the wanted time."""
        is_behind = self.run_to(request)
        # Outlines lie as they did in 2020, unless the entry asks otherwise.
        d.push_draw_flag(imgui.ImDrawFlags_.stroke_legacy, True)
        for name, arguments in self.calls():
            METHODS[name](d, *arguments)
        return is_behind

    def run_to(self, request: Request) -> bool:
        """Run every frame up to this time, from the start if it is past."""
        goal, started = max(round(request.time * RATE), 0), time.perf_counter()
        last = self._request
        if goal < self._tick or (goal == self._tick == 0 and request.time != last.time):
            self._restart()
        elif goal == self._tick and (request.size, request.mouse) == (last.size, last.mouse):
            return False
        self._request, renewed = request, started
        while True:
            self._tick, now = min(self._tick + 1, goal), time.perf_counter()
            is_late = request.hurried and now - started > HURRIED_SECONDS
            moment = request.time if self._tick == goal else self._tick / RATE
            records = is_late or self._tick == goal
            self._recorded = self._guarded(
                self._frame, *map(float, (*request.size, *request.mouse, moment)), int(records)
            )
            if now - renewed > HURRIED_SECONDS:
                renewed = now
                self._keep_alive()
            if records:
                return self._tick < goal

    def calls(self) -> Iterator[RecordedCall]:
        """Yield the last frame's calls. The entry could have written anything in their place."""
        count, _, address = struct.unpack("<3I", self._read(self._recorded, 12))
        data = self._read(address, 4 * count)
        words = np.frombuffer(data, np.uint32).tolist()
        numbers = np.nan_to_num(np.frombuffer(data, np.float32), nan=-FAR).clip(-FAR, FAR).tolist()
        at = 0
        while at < count:
            if (name := self._names.get(words[at])) is None:
                name = self._names[words[at]] = (
                    self._read(words[at], 40).partition(b"\0")[0].decode()
                )
            arguments: list[Any] = []
            at += 1
            for kind in SIGNATURES[name]:
                word, at = words[at], at + 1
                if kind == "v":
                    arguments.append(imgui.ImVec2(numbers[at - 1], numbers[at]))
                    at += 1
                elif kind == "c":
                    arguments.append(word)
                elif kind == "f":
                    arguments.append(numbers[at - 1])
                elif kind == "i":
                    arguments.append(word & 0xFFFFF0 | (word == 1 and name in ("clip", "flag")))
                elif kind == "n":
                    arguments.append(min(max(word - (word >> 31 << 32), -MOST_PIECES), MOST_PIECES))
                elif kind == "P":
                    flat, at = numbers[at : at + 2 * word], at + 2 * word
                    arguments.append(list(map(imgui.ImVec2, flat[::2], flat[1::2])))
                else:
                    text, at = data[4 * at :][:word], at + (word + 3) // 4
                    arguments.append(text.decode(errors="replace").replace("\0", " "))
            yield name, arguments

    def _read(self, address: int, size: int) -> bytes:
        return bytes(self._memory.read(self._store, address, address + size)) if size else b""

    def _guarded(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return function(self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            cause = str(error).strip().rpartition("\n")[2].strip().rpartition("wasm trap: ")[2]
            cause = "it aborted, or ran out of memory" if "unreachable" in cause else cause
            raise Refusal(Failure(f"crashed: {cause}", None)) from None

    def _restart(self) -> None:
        self._store = store = wasmtime.Store(self._engine)
        store.set_limits(memory_size=MEMORY_LIMIT)
        imports = [
            wasmtime.Func(store, each.type, partial(_stand_in, each.name, bool(each.type.results)))
            for each in self._module.imports
        ]
        exports = self._guarded(wasmtime.Instance, self._module, imports).exports(store)
        self._memory, self._frame = exports["memory"], exports["frame"]
        self._guarded(exports["_initialize"])
        self._tick, self._request, self._recorded = -1, Request(0, (0, 0)), 0
        self._names: dict[int, str] = {}
