"""Undo and redo for a value that is replaced whole, such as a frozen dataclass."""

from collections import deque
from typing import Generic, TypeVar

UNDO_STEPS = 200

Value = TypeVar("Value")


class UndoHistory(Generic[Value]):
    """A value's past and future.

    The owner changes its value freely, and calls `settle` when a gesture ends.
    """

    def __init__(self, value: Value) -> None:
        self.settled = value
        self._past: deque[Value] = deque(maxlen=UNDO_STEPS)
        self._future: deque[Value] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def settle(self, value: Value) -> None:
        """Make whatever changed since the last call one step to undo."""
        if value is not self.settled and value != self.settled:
            self._past.append(self.settled)
            self._future.clear()
        self.settled = value

    def undo(self, value: Value) -> Value:
        """Return the value to use in place of this one."""
        return self._step(value, self._past, self._future)

    def redo(self, value: Value) -> Value:
        return self._step(value, self._future, self._past)

    def _step(self, value: Value, source: deque[Value], destination: deque[Value]) -> Value:
        if not source:
            return value
        destination.append(value)
        self.settled = source.pop()
        return self.settled
