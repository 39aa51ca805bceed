"""The sheet and the setup as files: opening, following, saving, and keeping a draft."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from workbench.edited import EditedFile
from workbench.errors import WorkbenchError, about
from workbench.files import read_bytes
from workbench.formats.json_files import fit
from workbench.formats.pictures import decode_still, encode_frame
from workbench.formats.sheets import PICTURE_SUFFIXES, suffix_of
from workbench.resources import is_bundled, user_folders
from workbench.rotate.opening import first_setup
from workbench.rotate.setup_files import SIZE_LIMIT, SUFFIX, decode_setup, encode_setup
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.ui.drafts import Snapshot
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.state import Then, Unsaved, chosen_outputs, nothing
from workbench.ui.widgets import controls
from workbench.watching import Watch

# Upright, all the methods would look alike.
FIRST_ANGLE = 0.125


class RotationState(msgspec.Struct):
    # .rotation files: the setup as it is, and as it was when last opened or saved.
    setup: bytes
    saved: bytes
    # The setup's own file, and what that held.
    path: str | None
    contents: bytes | None
    # The name and the PNG of a sheet that is in no file.
    picture: tuple[str, bytes] | None
    view: str


def _read(path: Path) -> bytes:
    return read_bytes(path, SIZE_LIMIT)


class SetupFiles:
    def __init__(self, lab: Lab, loaded: Callable[[], object]) -> None:
        """Start with the lab's sheet, which is the sample. `loaded` is told of each new one."""
        self._lab, self._workspace, self._loaded = lab, lab.workspace, loaded
        self._watches: list[Watch] = []
        self._part_watches: dict[Path, Watch] = {}
        self._edited: EditedFile[bytes] | None = None
        self._first = self._saved = lab.setup = replace(lab.setup, angle=FIRST_ANGLE)
        lab.load(lab.sheet, lab.setup)

    @property
    def modified(self) -> bool:
        """Tell whether the setup differs from its file in more than the angle on show."""
        return replace(self._saved, angle=self._lab.setup.angle) != self._lab.setup

    def unsaved(self) -> list[Unsaved]:
        if self._edited and self.modified:
            return [Unsaved(self._edited.path.name, self.save)]
        setup, saved = self._lab.setup, self._saved
        if (setup.rig, setup.retouches) == (saved.rig, saved.retouches):
            return []
        what = (
            "retouches" if setup.rig == saved.rig else "setup" if setup.rig.is_one_sprite else "rig"
        )
        return [Unsaved(f"the {what} of {self._lab.sheet.name}", self.save)]

    def ask_open(self) -> None:
        then = partial(self._workspace.open, panel="rotation")
        title, suffixes = "Open a sprite, a sheet, a cart or a setup", (*PICTURE_SUFFIXES, SUFFIX)
        self._workspace.ask_open(title, then, suffixes)

    def open(self, path: Path) -> None:
        path = path.absolute()
        if suffix_of(path) == SUFFIX:
            edited = EditedFile(self._workspace.watch(path), _read)
            self._replace(*self._decode(edited.content, path), None if is_bundled(path) else edited)
        else:
            self.open_sheet(load_sheet(path))

    def open_sheet(self, sheet: Sheet, setup: Setup | None = None) -> None:
        """Start on another sprite, with the same number of directions."""
        setup = setup or first_setup(sheet)
        directions = self._lab.setup.directions
        self._replace(sheet, replace(setup, angle=FIRST_ANGLE, directions=directions), None)

    def update(self) -> None:
        lab, edited = self._lab, self._edited
        if sum(watch.changed() for watch in self._watches):
            lab.reload(load_sheet(lab.sheet.path))
            self._workspace.errors.pop("rotation", None)
        for path in list(lab.part_sheets):
            if path not in self._part_watches:
                self._part_watches[path] = self._workspace.watch(path)
            elif self._part_watches[path].changed():
                del lab.part_sheets[path]
        if edited:
            known = edited.content
            if edited.poll(self.modified):
                self._follow(edited, known)

    def draw_conflict(self) -> None:
        if (edited := self._edited) and edited.conflict and controls.conflict_notice():
            known = edited.content
            edited.reload()
            self._follow(edited, known)

    def save(self, then: Then = nothing) -> None:
        if edited := self._edited:
            saved = partial(self._mark_saved, edited.path, self._lab.setup, then)
            self._workspace.save_edited(edited, self._encode(edited.path), saved)
        else:
            self.save_as(then)

    def save_as(self, then: Then = nothing) -> None:
        lab, workspace = self._lab, self._workspace

        def write_setup(path: Path) -> None:
            saved = partial(self._mark_saved, path, lab.setup, then)
            outputs = chosen_outputs(path, lab.protected)
            workspace.save(outputs, {path: self._encode(path)}, then=saved)

        def adopt_sheet(path: Path) -> None:
            lab.reload(load_sheet(path))
            self._watches = [workspace.watch(path)]
            self.save_as(then)

        def write_sheet(path: Path) -> None:
            files = {path: encode_frame(lab.sheet.animation)}
            workspace.save(chosen_outputs(path), files, then=partial(adopt_sheet, path))

        def write_with_sample(sample: Path, path: Path) -> None:
            """A setup must not depend on where this program is installed."""
            art = path.with_suffix(sample.suffix)
            setup = encode_setup(lab.setup, replace(lab.sheet, path=art), path.parent)
            files = {path: setup, art: _read(sample)}
            outputs = chosen_outputs(path, lab.protected, [art])
            workspace.save(outputs, files, then=partial(adopt_copy, art, path))

        def adopt_copy(art: Path, path: Path) -> None:
            lab.sheet = replace(lab.sheet, path=art, name=art.name)
            self._watches = [workspace.watch(art)]
            self._mark_saved(path, lab.setup, then)

        if lab.sheet.path and is_bundled(lab.sheet.path):
            write = partial(write_with_sample, lab.sheet.path)
            workspace.ask_save("Save the setup and its art", write, lab.stem + SUFFIX, (SUFFIX,))
        elif lab.sheet.path or lab.sheet.is_sample:
            workspace.ask_save("Save the setup", write_setup, lab.stem + SUFFIX, (SUFFIX,))
        else:
            title = "A setup needs its sheet: save that first"
            workspace.ask_save(title, write_sheet, f"{lab.stem}.png", (".png",))

    def snapshot(self, view: str) -> Snapshot | None:
        lab, edited = self._lab, self._edited
        setup = replace(lab.setup, angle=self._saved.angle) if lab.spinning else lab.setup
        if lab.sheet.is_sample and setup == self._first and not edited:
            return None
        file = (str(edited.path), edited.content) if edited else (None, None)
        files = (*lab.sheet.files, *lab.part_sheets, *([edited.path] if edited else []))
        return Snapshot(self._state, (lab.sheet, setup, self._saved, *file, view), files)

    def restore(self, state: object) -> str:
        """Come back to a snapshot, and return its view."""
        kept, folder = fit(state, RotationState), user_folders.user_data_path
        sheet, setup = decode_setup(kept.setup, folder)
        saved = setup if kept.saved == kept.setup else decode_setup(kept.saved, folder)[1]
        if kept.picture:
            sheet = Sheet(decode_still(kept.picture[1]), kept.picture[0], is_pico8=sheet.is_pico8)
        watch = self._workspace.watch(Path(kept.path)) if kept.path else None
        self._load(sheet, setup, EditedFile(watch, _read, kept.contents) if watch else None)
        self._saved = saved
        return kept.view

    def _state(
        self,
        sheet: Sheet,
        setup: Setup,
        saved: Setup,
        path: str | None,
        contents: bytes | None,
        view: str,
    ) -> RotationState:
        folder, is_in_no_file = user_folders.user_data_path, not (sheet.path or sheet.is_sample)
        now, then = (encode_setup(each, sheet, folder) for each in (setup, saved))
        picture = (sheet.name, encode_frame(sheet.animation)) if is_in_no_file else None
        return RotationState(now, then, path, contents, picture, view)

    def _encode(self, path: Path) -> bytes:
        return encode_setup(self._lab.setup, self._lab.sheet, path.parent)

    def _decode(self, data: bytes, path: Path) -> tuple[Sheet, Setup]:
        with about(path):
            return decode_setup(data, path.parent)

    def _follow(self, edited: EditedFile[bytes], known: bytes) -> None:
        try:
            self._load(*self._decode(edited.content, edited.path), edited)
        except WorkbenchError:
            # A version that was never shown must not be saved over unasked.
            edited.content = known
            raise
        self._workspace.notify(f"Reloaded {edited.path.name}")

    def _mark_saved(self, path: Path, setup: Setup, then: Then) -> None:
        self._edited, self._saved = EditedFile(self._workspace.watch(path), _read), setup
        then()

    def _replace(self, sheet: Sheet, setup: Setup, edited: EditedFile[bytes] | None) -> None:
        self._workspace.after_saving(self.unsaved(), partial(self._load, sheet, setup, edited))

    def _load(self, sheet: Sheet, setup: Setup, edited: EditedFile[bytes] | None) -> None:
        self._lab.load(sheet, setup)
        self._watches = list(map(self._workspace.watch, sheet.files))
        self._part_watches = {}
        self._edited, self._saved = edited, setup
        self._workspace.errors.pop("rotation", None)
        self._loaded()
