"""Controls for a frozen dataclass that checks its own values."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.ui import theme
from workbench.ui.undo import UndoHistory
from workbench.ui.widgets import controls

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Value = TypeVar("Value", bound="DataclassInstance")


class Form(Generic[Value]):
    """Holds the last good value. A change that is refused leaves a message under its field."""

    def __init__(self, default: Value) -> None:
        self.default = self.value = default
        self.problems: dict[str, str] = {}
        self.history = UndoHistory(default)

    def set(self, name: str, value: Any) -> bool:
        try:
            self.value = replace(self.value, **{name: value})
        except WorkbenchError as error:
            # Beside its field, the message needs no name in front.
            self.problems[name] = str(error).partition(": ")[2]
            return False
        self.problems.pop(name, None)
        return True

    def reset(self, value: Value | None = None) -> None:
        self.value = value or self.default
        self.problems.clear()

    def settle(self) -> None:
        """Call once a frame. A whole drag, or all the typing in a field, is one step to undo."""
        if not imgui.is_any_item_active():
            self.history.settle(self.value)

    def undo(self) -> None:
        self.value = self.history.undo(self.value)
        self.problems.clear()

    def redo(self) -> None:
        self.value = self.history.redo(self.value)
        self.problems.clear()

    def number(
        self,
        label: str,
        name: str,
        limits: tuple[float, float],
        form: str,
        tip: str,
        flags: int = 0,
    ) -> None:
        """A slider that shows a message when a typed value is out of range."""
        old, (low, high) = getattr(self.value, name), limits
        identifier = controls.field(label)
        new: float
        if isinstance(old, int):
            changed, new = controls.int_slider(identifier, old, int(low), int(high), form, flags)
        else:
            changed, new = controls.float_slider(identifier, old, low, high, form, flags)
            # ImGui works in single precision.
            new = float(f"{new:.7g}")
        controls.tooltip(f"{tip}\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            self.set(name, getattr(self.default, name))
        elif changed and not self.set(name, new):
            # Typing 500 first set 5 and 50, so go back to the value from before the typing.
            self.value = replace(self.value, **{name: getattr(self.history.settled, name)})
        self.problem(name)

    def colour(self, label: str, name: str, tip: str) -> None:
        flags = imgui.ColorEditFlags_.display_hex | imgui.ColorEditFlags_.no_options
        changed, new = imgui.color_edit3(
            controls.field(label), list(getattr(self.value, name)), flags
        )
        controls.tooltip(f"{tip}\nRight-click resets.")
        if imgui.is_item_clicked(1):
            self.set(name, getattr(self.default, name))
        elif changed:
            self.set(name, (new[0], new[1], new[2]))
        self.problem(name)

    def problem(self, name: str) -> None:
        if name in self.problems:
            controls.message(self.problems[name], theme.ERROR)
