"""The file that the reshaped glass was opened from, or saved to."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.edited import EditedFile
from workbench.glass.glass_files import SUFFIX, encode_glass, read_glass
from workbench.glass.settings import ORIGINAL, Glass
from workbench.ui.panels.glass.form import Form
from workbench.ui.state import Then, Unsaved, Workspace, chosen_outputs, nothing
from workbench.ui.widgets import controls


class ShapeFile:
    def __init__(self, workspace: Workspace, form: Form[Glass]) -> None:
        self._workspace, self._form = workspace, form
        self.edited: EditedFile[Glass] | None = None

    @property
    def modified(self) -> bool:
        """Tell whether the glass differs from its file, other than by a drag of the camera."""
        saved = self.edited.content if self.edited else ORIGINAL
        camera = {"turn": saved.turn, "tilt": saved.tilt, "distance": saved.distance}
        return self._form.value != saved and replace(self._form.value, **camera) != saved  # type: ignore[arg-type]

    def unsaved(self) -> list[Unsaved]:
        name = self.edited.path.name if self.edited else "the glass"
        return [Unsaved(name, self.save)] if self.modified else []

    def open(self, path: Path | None) -> None:
        """Open a file, or with None start from the original. Ask first if that would lose edits."""
        glass = read_glass(path) if path else ORIGINAL
        self._workspace.after_saving(self.unsaved(), partial(self.load, glass, path, glass))

    def load(self, glass: Glass, path: Path | None, saved: Glass) -> None:
        self._form.reset(glass)
        self.edited = EditedFile(self._workspace.watch(path), read_glass, saved) if path else None

    def update(self) -> None:
        if self.edited and self.edited.poll(self.modified):
            self._form.reset(self.edited.content)

    def draw_conflict(self) -> None:
        if self.edited and self.edited.conflict and controls.conflict_notice():
            self._form.reset(self.edited.reload())

    def save(self, then: Then = nothing) -> None:
        if self.edited:
            self._workspace.save_edited(self.edited, encode_glass(self._form.value), then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = nothing) -> None:
        glass = self._form.value

        def saved(path: Path) -> None:
            self.load(glass, path, glass)
            then()

        def write(path: Path) -> None:
            files = {path: encode_glass(glass)}
            self._workspace.save(chosen_outputs(path), files, then=partial(saved, path))

        name = self.edited.path.name if self.edited else f"my{SUFFIX}"
        self._workspace.ask_save("Save the glass", write, name, [SUFFIX])
