"""The cart's code, with the cost of each line, the line that failed, and the way there."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.console import Fault, SourceLine
from workbench.console.debugging import Profile, Trace
from workbench.errors import WorkbenchError, about
from workbench.files import write_atomic
from workbench.resources import asset
from workbench.runner.session import Session
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.state import Workspace, chosen_outputs
from workbench.ui.widgets import controls

GUTTER_GLYPHS = 10
STACK_ROWS_IN_SIGHT = 5


class CodeView:
    def __init__(self, workspace: Workspace, session: Session, trace: Query[Trace]) -> None:
        self._workspace, self._session, self._trace = workspace, session, trace
        self._documents: dict[Path, Document] = {}
        self._unreadable: dict[Path, str] = {}
        self.document: Document | None = None
        # The line that the user was last taken to.
        self.pointed: SourceLine | None = None
        self._history: object = None
        self._main: Path | None = None
        self._fault: Fault | None = None
        self._heat: tuple[Profile | None, float] = None, 0.0

    @property
    def can_save(self) -> bool:
        return self.document is not None and self.document.editor.modified

    def unsaved(self) -> list[Path]:
        return [path for path, each in self._documents.items() if each.editor.modified]

    def show(self, where: SourceLine) -> None:
        if document := self._open(where.path):
            document.editor.go_to(where.line - document.header_lines)
            self.pointed = where

    def save(self) -> None:
        document = self.document
        if document is None:
            return
        samples = asset("").resolve()
        if document.path.resolve().parent == samples:
            copy = partial(self._save_copy, document)
            self._workspace.ask_save("Save your own copy of the sample", copy, document.path.name)
        elif document.path.resolve().is_relative_to(samples):
            main = self._session.sources[0]
            copy = partial(self._save_folder_copy, main)
            self._workspace.ask_save("Name a folder for your copy of the sample", copy, main.stem)
        else:
            self._workspace.save_edited(
                document.file, document.contents(), document.editor.mark_saved
            )

    def update(self) -> None:
        session = self._session
        main = session.sources[0] if session.sources else None
        if self._history is not session.history:
            self._history, self.pointed = session.history, None
            self._unreadable.clear()
            kept = {*session.sources, *self.unsaved()}
            self._documents = {p: each for p, each in self._documents.items() if p in kept}
            if main != self._main or not (self.document and self.document.path in kept):
                self._main, self.document = main, None
        if main and not self.document:
            self._open(main)
        for document in self._documents.values():
            document.follow_file()
        self._mark(session.problem or session.fault)

    def draw(self) -> None:
        document = self.document
        if document is None:
            controls.message(next(iter(self._unreadable.values()), "There is no code to show."))
            return
        self._draw_toolbar(document)
        if document.file.conflict and controls.conflict_notice():
            document.revert()
        if self._fault:
            self._draw_fault(self._fault)
        trace = self._trace.get()
        # After an edit, or a save that did not load, the lines are no longer those that ran.
        stale = document.editor.modified or self._session.problem
        profile = trace.profile if trace and not stale else None
        if profile is not self._heat[0]:
            self._heat = profile, max(profile.lines.values(), default=0) if profile else 0
        gutter = partial(self._draw_gutter, document)
        document.editor.draw(controls.plain(str(document.path)), (0, 0), gutter, GUTTER_GLYPHS)

    def _open(self, path: Path) -> Document | None:
        if path not in self._documents and path not in self._unreadable:
            try:
                self._documents[path] = Document(self._workspace.watch(path))
            except WorkbenchError as error:
                self._unreadable[path] = str(error)
        self.document = self._documents.get(path, self.document)
        return self._documents.get(path)

    def _save_copy(self, document: Document, path: Path) -> None:
        def go_on() -> None:
            document.revert()
            self._go_on_with(path)

        outputs = chosen_outputs(path, self._session.sources, is_cart=True)
        self._workspace.save(outputs, {path: document.contents()}, then=go_on)

    def _save_folder_copy(self, main: Path, folder: Path) -> None:
        with about(folder):
            folder.mkdir()
            for path in main.parent.iterdir():
                each = self._documents.get(path)
                write_atomic(folder / path.name, each.contents() if each else path.read_bytes())
        for path in main.parent.iterdir():
            if each := self._documents.get(path):
                each.revert()
        self._go_on_with(folder / main.name)
        self._workspace.notify(f"Saved {folder}")

    def _go_on_with(self, copy: Path) -> None:
        if launch := self._session.launch:
            self._session.reload(replace(launch, path=copy.absolute(), carts={}))
        self._workspace.remember(copy)

    def _mark(self, fault: Fault | None) -> None:
        if fault != self._fault:
            self._fault = fault
            for document in self._documents.values():
                document.editor.clear_error()
            if fault and fault.where:
                self.show(fault.where)
        # Reloading a file's text drops its marker, so this is checked in every frame.
        if fault and fault.where:
            failed = self._documents.get(fault.where.path)
            if failed and failed.editor.marked_line is None:
                failed.editor.mark_error(fault.where.line - failed.header_lines, fault.message)

    def _draw_toolbar(self, document: Document) -> None:
        tip = "Save the code, reload it, and replay to this frame (Ctrl+S)"
        if document.read_only:
            controls.caption(f"{icons.ICON_FA_LOCK} Read-only")
            controls.tooltip("The code of a .p8.png or .p8.rom cart is packed")
        elif controls.tool(icons.ICON_FA_FLOPPY_DISK, "Save", tip, self.can_save, self.can_save):
            self.save()
        imgui.same_line()
        tip = "Drop your edits, and show the file as it is on disk"
        if controls.tool(icons.ICON_FA_ROTATE_LEFT, "Revert", tip, False, self.can_save, False):
            self._workspace.ask("Drop your unsaved edits?", {"Drop my edits": document.revert})
        imgui.same_line()
        unsaved = self.unsaved()
        paths = list(dict.fromkeys([*self._session.sources, *unsaved, document.path]))
        names = [path.name + " *" * (path in unsaved) for path in paths]
        if len(paths) == 1:
            controls.caption(controls.shortened(names[0], imgui.get_content_region_avail().x))
            return
        imgui.set_next_item_width(-1)
        labels = [controls.plain(name) for name in names]
        changed, chosen = imgui.combo("##file", paths.index(document.path), labels)
        if changed:
            self._open(paths[chosen])

    def _draw_fault(self, fault: Fault) -> None:
        controls.message(fault.message[:300], theme.ERROR)
        if not fault.stack:
            return
        rows = min(len(fault.stack), STACK_ROWS_IN_SIGHT)
        imgui.begin_child("stack", (0, rows * imgui.get_text_line_height_with_spacing()))
        for index, (name, where) in enumerate(fault.stack):
            label = f"{'called by' if index else 'in'} {controls.plain(name)}###{index}"
            if imgui.selectable(label, where == self.pointed)[0]:
                self.show(where)
            imgui.same_line()
            parts.text(parts.location(where), theme.MUTED, right=True)
        imgui.end_child()

    def _draw_gutter(self, document: Document, line: int, low: ImVec2, size: ImVec2) -> None:
        where = SourceLine(document.path, line + document.header_lines)
        draw_list, high = imgui.get_window_draw_list(), low + size
        middle = ImVec2(low.x + size.x * 5 / GUTTER_GLYPHS, high.y)
        profile, hottest = self._heat
        if profile and (cycles := profile.lines.get(where)):
            heat, share = (cycles / hottest) ** 0.5, cycles / profile.budget
            colour = theme.ERROR if heat > 0.7 else theme.WARNING
            draw_list.add_rect_filled(low, middle, theme.faded(colour, 0.07 + 0.5 * heat))
            if share >= 0.001:
                draw_list.add_text(low, theme.TEXT, f"{share:5.{1 if share < 0.9995 else 0}%}")
            if imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(low, middle):
                imgui.set_tooltip(
                    f"About {cycles:,.0f} of the frame's {profile.budget:,.0f} cycles"
                )
        is_pointed = where == self.pointed and not document.editor.modified
        if is_pointed and line != document.editor.marked_line:
            right = imgui.get_window_pos().x + imgui.get_window_width()
            draw_list.add_rect_filled(
                (middle.x, low.y), (right, high.y), theme.faded(theme.ACCENT, 0.2)
            )
        number = str(where.line)
        corner = high.x - imgui.calc_text_size(number).x, low.y
        draw_list.add_text(corner, theme.ACCENT if is_pointed else theme.MUTED, number)
