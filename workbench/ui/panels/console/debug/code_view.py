"""The cart's code, open in an editor: its files, saving them, and values under the mouse."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import Fault, SourceLine
from workbench.console.debugging import DescribeStop, ReadPath, Trace
from workbench.console.kinds import machine_of
from workbench.errors import WorkbenchError, about
from workbench.files import write_atomic
from workbench.formats.cart import is_cart
from workbench.jobs import Latest
from workbench.p8lua.limits import LIMITS, UNITS, CodeSize, code_size
from workbench.resources import asset
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.debug.find_bar import FindBar
from workbench.ui.panels.console.debug.gutter import Gutter
from workbench.ui.panels.console.debug.queries import Query, has_cart
from workbench.ui.panels.console.debug.stop_view import StopView, path_at
from workbench.ui.panels.console.state import OpenCode
from workbench.ui.state import Then, Workspace, chosen_outputs, nothing
from workbench.ui.widgets import controls


class CodeView:
    def __init__(self, workspace: Workspace, debug: Controls, trace: Query[Trace]) -> None:
        self._workspace, self._session, self._trace = workspace, debug.session, trace
        self._debug = debug
        self.stops = StopView(debug, Query(workspace, debug, DescribeStop(), False), self.show)
        self.gutter, self.find = Gutter(debug), FindBar(lambda each: self._open(each.path))
        self._hover = Query[str](workspace, debug, None, True)
        self._menu_path = ""
        self._size = Latest[CodeSize]()
        self._documents: dict[Path, Document] = {}
        self._unreadable: dict[Path, str] = {}
        self.document: Document | None = None
        # The line that the user was last taken to.
        self.pointed: SourceLine | None = None
        self._history: object = None
        self._main: Path | None = None
        self._fault: Fault | None = None

    @property
    def can_save(self) -> bool:
        return self.document is not None and self.document.editor.modified

    def unsaved(self) -> list[Path]:
        return [path for path, each in self._documents.items() if each.editor.modified]

    def keep(self) -> tuple[OpenCode, ...]:
        for path in {where.path for where in self._debug.breakpoints} - self._documents.keys():
            shown = self.document
            self._open(path)
            self.document = shown
        files = map(self.gutter.keep, self._documents.values())
        return tuple(each for each in files if each.breakpoints or each.text != each.saved)

    def restore(self, files: Iterable[OpenCode]) -> None:
        for kept in files:
            path = Path(kept.path)
            self._documents[path] = Document(self._workspace.watch(path), kept)
            self.gutter.restore(kept)

    def show(self, where: SourceLine) -> None:
        if document := self._open(where.path):
            document.editor.go_to(where.line - document.header_lines)
            self.pointed = where

    def save(self) -> None:
        if self.document:
            self.save_file(self.document.path, nothing)

    def save_as(self, then: Then = nothing) -> None:
        """Save a copy of a program that is one file, and go on with that."""
        if document := self._open(self._session.sources[0]):
            copy = partial(self._save_copy, document, then)
            self._workspace.ask_save("Save your own copy", copy, document.path.name)

    def save_file(self, path: Path, then: Then) -> None:
        document = self._documents[path]

        def saved() -> None:
            document.editor.mark_saved()
            then()

        samples = asset("").resolve()
        if document.path.resolve().parent == samples:
            self.save_as(then)
        elif document.path.resolve().is_relative_to(samples):
            main = self._session.sources[0]
            copy = partial(self._save_folder_copy, main, then)
            self._workspace.ask_save("Name a folder for your copy of the sample", copy, main.stem)
        else:
            self._workspace.save_edited(document.file, document.contents(), saved)

    def update(self) -> None:
        session = self._session
        main = session.sources[0] if session.sources else None
        if self._history is not session.history:
            self._history, self.pointed = session.history, None
            self._unreadable.clear()
            marked = (where.path for where in self._debug.breakpoints)
            kept = {*session.sources, *self.unsaved(), *marked}
            self._documents = {p: each for p, each in self._documents.items() if p in kept}
            if main != self._main or not (self.document and self.document.path in kept):
                self._main, self.document = main, None
        if main and not self.document:
            self._open(main)
        for document in self._documents.values():
            document.follow_file()
            self.gutter.follow_edits(document)
        self._mark(session.problem or session.fault)
        self.stops.update()
        self._hover.update()

    def draw(self) -> None:
        document = self.document
        if document is None:
            controls.message(next(iter(self._unreadable.values()), "There is no code to show."))
            return
        self._draw_toolbar(document)
        if (launch := self._session.launch) and machine_of(launch).debugger:
            self.stops.draw_buttons()
        if document.file.conflict and controls.conflict_notice():
            document.revert()
        if self.find.is_open:
            self.find.draw(self._all_documents(document), document)
        fault = self._fault
        self.stops.draw(fault, self._line_at(fault.where) if fault and fault.where else "")
        document = self.document or document
        trace = self._trace.get()
        # After an edit, or a save that did not load, the lines are no longer those that ran.
        stale = document.editor.modified or self._session.problem
        self.gutter.show_costs(trace.profile if trace and not stale else None)
        cell = partial(self.gutter.draw_cell, document, self.pointed)
        size = 0, -imgui.get_text_line_height_with_spacing()
        document.editor.draw(
            controls.plain(str(document.path)), size, cell, Gutter.glyphs(document)
        )
        self.gutter.draw_condition()
        self._draw_hover(document)
        self._draw_size()

    def _all_documents(self, shown: Document) -> list[Document]:
        found = [self._open(path) for path in dict.fromkeys([*self._session.sources, shown.path])]
        self.document = shown
        return [each for each in found if each]

    def _line_at(self, where: SourceLine) -> str:
        document = self._documents.get(where.path)
        return document.editor.line_text(where.line - document.header_lines) if document else ""

    def _draw_hover(self, document: Document) -> None:
        """Show the value of the name under the mouse, and its menu."""
        editor = document.editor
        path = (
            path_at(editor.line_text(editor.hovered[0]), editor.hovered[1])
            if editor.hovered
            else ""
        )
        if path and has_cart(self._session) and not imgui.is_mouse_down(0):
            self._hover.question = ReadPath(path, self._debug.level)
            value = self._hover.get()
            is_about_it = (
                isinstance(key := self._hover.answered, tuple) and key[1] == self._hover.question
            )
            if value and is_about_it and imgui.begin_tooltip():
                parts.text(f"{path} = {value}")
                imgui.end_tooltip()
            if imgui.is_mouse_released(1):
                self._menu_path = path
                imgui.open_popup("name")
        if imgui.begin_popup("name"):
            parts.value_menu(self._debug, self._menu_path)
            imgui.end_popup()

    def _draw_size(self) -> None:
        cart = next(iter(self._session.history.tape.launch.carts.values()), None)
        self._size.collect()
        if cart:
            self._size.want(cart, lambda: self._workspace.start("", lambda _: code_size(cart.code)))
        if size := cart and self._size.value:
            text = f"{size.tokens:,} of {LIMITS.tokens:,} tokens  ·  "
            text += f"{size.compressed:,} of {LIMITS.compressed:,} compressed"
            parts.text(text, theme.ERROR if size.excesses() else theme.MUTED)
            controls.tooltip(
                "\n".join(
                    f"{a:,} of {b:,} {unit}" for a, b, unit in zip(size, LIMITS, UNITS, strict=True)
                )
            )

    def _open(self, path: Path) -> Document | None:
        if path not in self._documents and path not in self._unreadable:
            try:
                self._documents[path] = Document(self._workspace.watch(path))
            except WorkbenchError as error:
                self._unreadable[path] = str(error)
        self.document = self._documents.get(path, self.document)
        return self._documents.get(path)

    def _save_copy(self, document: Document, then: Then, path: Path) -> None:
        def go_on() -> None:
            document.revert()
            self._go_on_with(path)
            then()

        data = document.contents()
        outputs = chosen_outputs(path, self._session.sources, is_cart=is_cart(data))
        self._workspace.save(outputs, {path: data}, then=go_on)

    def _save_folder_copy(self, main: Path, then: Then, folder: Path) -> None:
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
        then()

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
            self._workspace.ask(
                "Revert the code", "Drop your unsaved edits?", {"Drop my edits": document.revert}
            )
        imgui.same_line()
        if controls.tool(icons.ICON_FA_MAGNIFYING_GLASS, "Find", "Ctrl+F", labelled=False):
            self.find.open()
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
