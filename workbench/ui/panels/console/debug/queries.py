"""Keeps an answer from the console's process up to date, for as long as a view looks at it."""

import time
from typing import TypeVar

from imgui_bundle import imgui

from workbench.jobs import Latest
from workbench.runner.debug.controls import Controls
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

Answer = TypeVar("Answer")

# Seconds between questions while the cart plays.
LIVE_INTERVAL = 0.06
# A question about the past costs a replay, so it waits until scrubbing has rested this long.
REST = 0.15


def has_cart(session: Session) -> bool:
    return bool(session.machine.debugger and session.frame and not session.failure)


class Query(Latest[Answer]):
    """One question and its latest answer.

    `value` may be about an earlier moment, and `current` is always about this one. Only a `live`
    query asks during play. A `whole_frame` query is not asked again for a step within the frame.
    """

    def __init__(
        self,
        workspace: Workspace,
        debug: Controls,
        question: object,
        live: bool,
        whole_frame: bool = False,
    ) -> None:
        super().__init__()
        self.question, self._debug, self._whole_frame = question, debug, whole_frame
        self._workspace, self._session, self._live = workspace, debug.session, live
        self._seen: object = None
        self._history: object = None
        self._asked_at = self._moved_at = 0.0
        self._wanted = False

    @property
    def current(self) -> Answer | None:
        return self.value if self.answered == self._key() else None

    @property
    def latest(self) -> Answer | None:
        """The last answer to this very question, which in play is a few frames old."""
        is_same = isinstance(self.answered, tuple) and self.answered[-1] == self.question
        return self.current or (self.value if is_same and self._session.running else None)

    def get(self) -> Answer | None:
        """Call in each frame that needs the answer. Returns the latest."""
        if not self._wanted and self.asked != self._key():
            self._workspace.animate()
        self._wanted = True
        return self.value

    def update(self) -> None:
        session, now = self._session, time.perf_counter()
        wanted, self._wanted = self._wanted, False
        self.collect()
        if self._history is not session.history:
            self._history, self.value = session.history, None
        if self._seen != session.cursor:
            self._seen, self._moved_at = session.cursor, now
        if self.pending or not wanted or not has_cart(session) or self.asked == self._key():
            return
        if session.running:
            due = self._live and now > self._asked_at + LIVE_INTERVAL
        else:
            due = now > self._moved_at + REST or session.visit is not None
            self._workspace.animate()
        if due:
            self._asked_at = now
            self.want(self._key(), lambda: self._debug.ask(self.question))

    def explain(self) -> None:
        """Say why there is no answer."""
        if not has_cart(self._session):
            controls.message("This view needs a PICO-8 cart that has started.")
        elif self._session.running and not self._live:
            if controls.primary("Pause"):
                self._session.pause()
        elif self.error and self.asked == self._key():
            controls.message(str(self.error), theme.WARNING)
            if imgui.button("Try again"):
                self.ask_again()
        else:
            controls.message("Looking at the frame…")

    def _key(self) -> object:
        stop = None if self._whole_frame else (self._session.visit, self._debug.typed)
        return self._session.revision, stop, self.question
