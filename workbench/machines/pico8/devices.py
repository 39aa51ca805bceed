"""The mouse, the keyboard and the calendar, as `stat` reports them."""

import string
import time
from collections import deque

from workbench.console import Inputs, Launch, Mouse

# Where a cart turns the mouse on, and the bits that make its buttons the pad's as well.
DEVKIT, MOUSE_AS_BUTTONS = 0x5F2D, 0b11
TYPED_KEYS = {"return": b"\r", "backspace": b"\b", "tab": b"\t"}
# SDL's numbers, which `stat(28, n)` takes.
SCANCODES = {
    **dict(enumerate(string.ascii_lowercase + "1234567890", 4)),
    **dict(enumerate(("return", "escape", "backspace", "tab", "space", *"-=[]\\#;'`,./"), 40)),
    **dict(enumerate("insert home pageUp delete end pageDown right left down up".split(), 73)),
    **dict(enumerate("leftCtrl leftShift leftAlt leftGUI".split(), 224)),
    **dict(enumerate("rightCtrl rightShift rightAlt rightGUI".split(), 228)),
}
FIRST_GLYPH = 128


class Devices:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._mouse = self._previous_mouse = Mouse()
        self._typed: deque[bytes] = deque(maxlen=64)
        self._keys_down: set[object] = set()

    def take(self, inputs: Inputs) -> bool:
        """Tell whether any reading may have changed."""
        is_still = self._previous_mouse == self._mouse == inputs.mouse and not inputs.events
        self._previous_mouse, self._mouse = self._mouse, inputs.mouse
        for name, *values in inputs.events:
            if name == "key":
                self._keys_down.add(values[0])
                if values[0] in TYPED_KEYS:
                    self._typed.append(TYPED_KEYS[str(values[0])])
            elif name == "keyUp":
                self._keys_down.discard(values[0])
            elif name == "char":
                self._typed.extend(map(typed, str(values[0]).encode("ascii", errors="ignore")))
        return not is_still

    def mouse_as_buttons(self) -> int:
        """Return the mouse as a pad.

        The left button is X, the right is O and the middle is pause.
        """
        left, right, middle = (self._mouse.buttons >> bit & 1 for bit in range(3))
        return 32 * left + 16 * right + 64 * middle

    def stat(self, index: int, detail: int, seconds: float) -> int | bool | bytes | None:
        mouse, previous = self._mouse, self._previous_mouse
        if 80 <= index <= 85 or 90 <= index <= 95:
            offset = self._launch.utc_offset if index >= 90 else 0
            return time.gmtime(max(self._launch.date + offset + int(seconds), 0))[index % 10]
        if index == 31:
            return self._typed.popleft() if self._typed else b""
        return {
            28: SCANCODES.get(detail) in self._keys_down,
            30: bool(self._typed),
            32: mouse.x,
            33: mouse.y,
            34: mouse.buttons,
            36: mouse.wheel,
            38: mouse.x - previous.x,
            39: mouse.y - previous.y,
        }.get(index)


def typed(code: int) -> bytes:
    """Return what a key gives `stat(31)`. Shift with a letter types a glyph."""
    return bytes([code - ord("A") + FIRST_GLYPH if chr(code).isupper() else code])
