"""Results that may fail, and results that are worked out on a thread."""

from collections.abc import Callable
from typing import TypeVar

from imgui_bundle import imgui

from workbench.errors import WorkbenchError
from workbench.jobs import Job, Latest
from workbench.progress import Report
from workbench.ui.state import Workspace

Value = TypeVar("Value")


def attempt(make: Callable[[], Value]) -> Value | str:
    """Return the value, or else the message that a view shows in its place."""
    try:
        return make()
    except WorkbenchError as error:
        return str(error)


def problem_of(check: Callable[[], object]) -> str:
    """Return the message of a check that fails, or else nothing."""
    outcome = attempt(check)
    return outcome if isinstance(outcome, str) else ""


class Slow(Latest[Value]):
    """A value that is worked out on a thread, once the mouse is let go."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted: object = None

    @property
    def stale(self) -> bool:
        """Whether `value` is for an older key than the last one that was asked for."""
        return self.answered != self._wanted

    @property
    def problem(self) -> str:
        return str(self.error) if self.error and self.asked == self._wanted else ""

    @property
    def fraction(self) -> float:
        return self.pending.fraction if isinstance(self.pending, Job) else 0.0

    def get(self, key: object, work: Callable[[Report], Value]) -> Value | None:
        self._wanted = key
        self.collect()
        self.abandon(key)
        if self.stale and not imgui.is_any_mouse_down():
            self.want(key, lambda: self._workspace.start("", work))
        return self.value
