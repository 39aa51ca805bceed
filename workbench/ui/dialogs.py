"""Modal dialogs: what they have in common, and the one that asks a question."""

from collections.abc import Callable, Mapping
from typing import Protocol

from imgui_bundle import imgui

from workbench.ui.theme import em
from workbench.ui.widgets import controls

Outcome = Callable[[], object] | None


class Dialog(Protocol):
    title: str

    def draw(self) -> Outcome:
        """Return None while the dialog stays open, and then what to do once it has closed."""


def cancel() -> None:
    """The outcome of a dialog that was dismissed."""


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
            if (imgui.button if number else controls.primary)(label):
                outcome = action
            imgui.same_line()
        return outcome
