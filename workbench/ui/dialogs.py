"""Modal dialogs: what they have in common, and the one that asks a question."""

from collections.abc import Callable, Mapping
from typing import Protocol

from imgui_bundle import imgui

from workbench.ui.theme import em
from workbench.ui.widgets import controls

ENTER_KEYS = imgui.Key.enter, imgui.Key.keypad_enter

Outcome = Callable[[], object] | None


class Dialog(Protocol):
    title: str

    def draw(self) -> Outcome:
        """Return None while the dialog stays open, and then what to do once it has closed."""


def cancel() -> None:
    """The outcome of a dialog that was dismissed."""


def confirm(label: str) -> bool:
    """A dialog's main button. Enter presses it, unless Tab has put the focus on another."""
    pressed, io = controls.primary(label), imgui.get_io()
    is_enabled = not imgui.get_item_flags() & imgui.ItemFlags_.disabled
    is_on_top = len(imgui.get_current_context().open_popup_stack) == 1
    is_free = not (imgui.is_window_appearing() or (io.nav_visible and not io.want_text_input))
    enters = any(imgui.is_key_pressed(key, repeat=False) for key in ENTER_KEYS)
    return pressed or (enters and is_enabled and is_on_top and is_free)


class Question:
    def __init__(self, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self.title, self.text = title, text
        self.answers = {**answers, "Cancel": cancel}

    def draw(self) -> Outcome:
        imgui.push_text_wrap_pos(em(30))
        imgui.text_unformatted(controls.printable(self.text))
        imgui.pop_text_wrap_pos()
        imgui.spacing()
        outcome = None
        for number, (label, action) in enumerate(self.answers.items()):
            if (imgui.button if number else confirm)(label):
                outcome = action
            imgui.same_line()
        return outcome
