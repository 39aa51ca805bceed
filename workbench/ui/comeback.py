"""Keeps the panels' drafts up to date, and brings the panels back to them at the next start."""

import time
from collections.abc import Mapping
from functools import partial

from workbench.errors import WorkbenchError
from workbench.ui.drafts import Draft, Drafts
from workbench.ui.panel import Panel
from workbench.ui.state import Workspace

# Shorter than the time that the window stays awake after an input, so no last edit is missed.
SNAPSHOT_SECONDS = 0.5


class Comeback:
    def __init__(self, workspace: Workspace, panels: Mapping[str, Panel]) -> None:
        self._workspace, self._panels = workspace, panels
        self._drafts = Drafts()
        # Unsaved work of earlier windows that no panel shows, and what has happened to their files.
        self.waiting: list[Draft] = []
        self.remarks: list[str] = []
        self._due, self._reported = 0.0, ""

    def start(self, restores: bool) -> None:
        """Restore each panel's latest draft, if wanted. Older ones stay only for unsaved work."""
        latest: set[str] = set()
        for draft in self._drafts.left_behind():
            is_latest = draft.panel not in latest
            latest.add(draft.panel)
            if draft.panel not in self._panels:
                continue
            self.waiting += [draft] * bool(draft.unsaved)
            if is_latest and restores:
                self._restore(draft)
            if not draft.unsaved and (restores or not is_latest):
                with self._workspace.acting_for(""):
                    draft.discard()

    def recover(self, draft: Draft) -> None:
        self._workspace.reveal(draft.panel)
        self._workspace.after_saving(
            self._panels[draft.panel].unsaved(), partial(self._restore, draft)
        )

    def discard(self, draft: Draft) -> None:
        draft.discard()
        self.waiting.remove(draft)

    def update(self, before_sleep: bool) -> None:
        """Call once a frame."""
        if before_sleep or time.perf_counter() > self._due:
            self._due = time.perf_counter() + SNAPSHOT_SECONDS
            self._take_snapshots()
        if (error := self._drafts.error) != self._reported:
            self._reported = error
            if error:
                self._workspace.errors[""] = f"Your work is not being kept as a draft: {error}"

    def keep_now(self) -> bool:
        """Tell whether all unsaved work is safe in drafts, once they have been written."""
        return self._take_snapshots() and self._drafts.flush()

    def close(self) -> None:
        self._take_snapshots()
        self._drafts.close()

    def _take_snapshots(self) -> bool:
        snapshots = {}
        for key, panel in self._panels.items():
            # A panel that has stopped keeps its last draft if it cannot give another.
            with self._workspace.acting_for(key):
                snapshot, unsaved = panel.snapshot(), tuple(each.name for each in panel.unsaved())
                if snapshot or not unsaved:
                    snapshots[key] = snapshot and snapshot._replace(unsaved=unsaved)
        self._drafts.keep(snapshots)
        return len(snapshots) == len(self._panels)

    def _restore(self, draft: Draft) -> None:
        changes = draft.changes()
        self.remarks += [each for each in changes if each not in self.remarks]
        with self._workspace.acting_for(draft.panel), self._drafts.taking_over(draft):
            try:
                self._panels[draft.panel].restore(draft.state, bool(changes))
            except WorkbenchError as error:
                raise WorkbenchError(
                    f"What you had open could not be brought back: {error}"
                ) from error
            self.waiting = [each for each in self.waiting if each is not draft]
            if draft.unsaved:
                self._workspace.notify(
                    f"Brought back unsaved changes to {', '.join(draft.unsaved)}"
                )
