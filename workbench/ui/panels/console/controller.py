"""Gathers the keyboard, mouse and gamepads on each window frame, for the machine's next one."""

import math
from collections import deque
from collections.abc import Sequence

from imgui_bundle import imgui

from workbench.console import Event, Inputs, Mouse
from workbench.pixels.image import IndexedImage
from workbench.ui.panels.console.gamepads import Pad, pad_events, read_pads
from workbench.ui.panels.console.keys import buttons_held, key_names
from workbench.ui.widgets.canvas import CanvasView
from workbench.ui.widgets.wheel import Wheel

# ImGui's left, right and middle buttons, as Riko4 numbers them.
RIKO4_MOUSE_BUTTONS = 1, 3, 2
# While the machine is busy, only this many of the latest events and changes of buttons are kept.
PENDING_EVENTS = 256
PENDING_CHANGES = 8
LONGEST_PASTE = 1 << 20


class Latch:
    """A mask of buttons, read less often than it changes. No press or release goes unseen."""

    def __init__(self) -> None:
        self.held = 0
        self._taken = 0
        self._changes: deque[int] = deque(maxlen=PENDING_CHANGES)

    def set(self, mask: int) -> None:
        if mask != self.held:
            self.held = mask
            self._changes.append(mask)

    def take(self) -> int:
        """Apply the changes in order, up to one that would undo an earlier one."""
        flipped = 0
        while self._changes and not (self._changes[0] ^ self._taken) & flipped:
            flipped |= self._changes[0] ^ self._taken
            self._taken = self._changes.popleft()
        return self._taken


class Controller:
    def __init__(self) -> None:
        self.buttons = Latch()
        # Whether anybody has played.
        self.has_pressed = False
        self._mouse_buttons = Latch()
        self._position = 0, 0
        self._wheel = Wheel(), Wheel()
        self._scrolled = 0
        self._keys: set[str] = set()
        self._pads: list[Pad] = []
        self._events: deque[Event] = deque(maxlen=PENDING_EVENTS)
        self._sent: list[Event] = []
        # What the desktop's clipboard held at the last copy or paste in the program.
        self._desktop_text = ""

    def send(self, events: Sequence[Event]) -> None:
        """Add events of the workbench's own to the next frame."""
        self._sent += events

    def take(self) -> Inputs:
        mouse = Mouse(*self._position, self._mouse_buttons.take(), self._scrolled)
        events = (*self._sent, *self._events)
        self._sent, self._scrolled = [], 0
        self._events.clear()
        return Inputs(self.buttons.take(), mouse, events)

    def follow(self, past: Sequence[Inputs]) -> None:
        """Let go of the keys that were down at the frame from which play goes on."""
        held: set[str] = set()
        self._desktop_text = ""
        for inputs in past:
            for event in inputs.events:
                if event[0] in ("key", "keyUp"):
                    (held.add if event[0] == "key" else held.discard)(str(event[-1]))
        self._sent += [("keyUp", name) for name in sorted(held - self._keys)]

    def sample(self, focused: bool, keys_are_buttons: bool) -> None:
        """Read the keyboard and the gamepads. Without the focus, everything counts as released."""
        if not (focused or self._keys or self._pads or self.buttons.held):
            return
        io, name_of = imgui.get_io(), key_names()
        down = [key for key in name_of if imgui.is_key_down(key)] if focused else []
        names = {name_of[key] for key in down}
        self._events += [("keyUp", name) for name in sorted(self._keys - names)]
        if not keys_are_buttons and (io.key_ctrl or io.key_super):
            self._follow_clipboard(names - self._keys)
        # Report Ctrl and Shift first, so that the program sees them held for the other keys.
        for key in sorted(down, key=lambda key: not imgui.internal.is_lr_mod_key(key)):
            repeats = imgui.is_key_pressed(key) and not imgui.internal.is_lr_mod_key(key)
            if name_of[key] not in self._keys or repeats:
                self._events.append(("key", name_of[key]))
        self._keys = names
        if focused:
            typed = (chr(code) for code in io.input_queue_characters)
            self._events += [("char", text) for text in typed if text.isprintable()]
        pads = read_pads() if focused else []
        self._events += pad_events(self._pads, pads)
        self._pads = pads
        mask = sum(pad.mask() << 8 * player for player, pad in enumerate(pads))
        if keys_are_buttons and down and not io.key_ctrl:
            mask |= buttons_held()
        self.buttons.set(mask)
        self.has_pressed |= bool(mask)

    def _follow_clipboard(self, pressed: set[str]) -> None:
        """Pass on the desktop's text when the user pastes.

        If the program has copied something since, its own clipboard stays.
        """
        if pressed & {"c", "x", "v"}:
            text, earlier = imgui.get_clipboard_text() or "", self._desktop_text
            self._desktop_text = text
            if "v" in pressed and text != earlier and 0 < len(text) <= LONGEST_PASTE:
                self._events.append(("clipboard", text.replace("\r\n", "\n")))

    def sample_mouse(self, view: CanvasView, image: IndexedImage, focused: bool) -> None:
        before = self._mouse_buttons.held
        here = focused and (view.hovered is not None or before != 0)
        if here and imgui.is_mouse_pos_valid():
            x = min(max(math.floor(view.mouse[0]), 0), image.width - 1)
            y = min(max(math.floor(view.mouse[1]), 0), image.height - 1)
            if (x, y) != self._position:
                moved = x - self._position[0], y - self._position[1]
                self._events.append(("mouseMoved", x, y, *moved))
                self._position = x, y
            self._scroll()
        mask = 0
        for button, number in enumerate(RIKO4_MOUSE_BUTTONS):
            was_down = bool(before >> button & 1)
            read = imgui.is_mouse_down if was_down else imgui.is_mouse_clicked
            down = here and read(button)
            mask |= down << button
            if down != was_down:
                name = "mousePressed" if down else "mouseReleased"
                self._events.append((name, *self._position, number))
        self._mouse_buttons.set(mask)

    def _scroll(self) -> None:
        io = imgui.get_io()
        # ImGui counts sideways scrolling to the left, and Riko4 to the right.
        up = self._wheel[0].notches(io.mouse_wheel)
        right = self._wheel[1].notches(-io.mouse_wheel_h)
        if up or right:
            self._scrolled += up
            self._events.append(("mouseWheel", up, right, *self._position))
