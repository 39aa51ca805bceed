"""A line of Lua, run in the paused cart."""

from collections import deque
from concurrent.futures import Future

from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug.queries import has_cart
from workbench.ui.widgets import controls

KEPT_LINES = 200
LONGEST_ANSWER = 4000
FIELD = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.callback_history


class PromptView:
    def __init__(self, debug: Controls) -> None:
        self._debug, self._session = debug, debug.session
        # What was typed and answered, each with its colour.
        self.transcript: deque[tuple[str, int]] = deque(maxlen=KEPT_LINES)
        self._typed: list[str] = []
        self._recalled = 0
        self._text = ""
        self._pending: deque[Future[str]] = deque()
        self._scrolls = False

    def submit(self, line: str) -> None:
        self._typed.append(line)
        self._recalled = len(self._typed)
        self._say(f"> {line}", theme.MUTED)
        self._pending.append(self._debug.evaluate(line))

    def update(self) -> None:
        while self._pending and self._pending[0].done():
            answer = self._pending.popleft()
            try:
                if answer.cancelled():
                    self._say("cancelled", theme.WARNING)
                elif answer.result():
                    self._say(answer.result(), theme.TEXT)
            except WorkbenchError as error:
                self._say(str(error), theme.ERROR)

    def draw(self) -> None:
        imgui.begin_child("transcript", (0, -imgui.get_frame_height_with_spacing()))
        if not self.transcript:
            controls.message("Pauses the cart, and runs a line of Lua among its variables.")
        for text, colour in self.transcript:
            controls.message(text, colour)
        if self._scrolls:
            self._scrolls = False
            imgui.set_scroll_here_y(1.0)
        imgui.end_child()
        imgui.begin_disabled(not has_cart(self._session))
        imgui.set_next_item_width(-1)
        entered, self._text = imgui.input_text_with_hint(
            "##line", "An expression or a statement", self._text, FIELD, self._recall
        )
        imgui.end_disabled()
        if entered:
            if self._text.strip():
                self.submit(self._text)
            self._text = ""
            imgui.set_keyboard_focus_here(-1)

    def _say(self, text: str, colour: int) -> None:
        self.transcript.append((text[:LONGEST_ANSWER], colour))
        self._scrolls = True

    def _recall(self, field: imgui.InputTextCallbackData) -> int:
        step = -1 if field.event_key == imgui.Key.up_arrow else 1
        self._recalled = min(max(self._recalled + step, 0), len(self._typed))
        field.delete_chars(0, field.buf_text_len)
        field.insert_chars(0, [*self._typed, ""][self._recalled])
        return 0
