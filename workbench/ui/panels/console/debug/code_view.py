"""The Code view: the editor, with its toolbars and what is listed below it."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import Fault, SourceLine
from workbench.console.debugging import Trace
from workbench.jobs import Latest
from workbench.p8lua.limits import LIMITS, UNITS, CodeSize, code_size
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import own_editor, parts
from workbench.ui.panels.console.debug.breakpoints_view import BreakpointsView
from workbench.ui.panels.console.debug.code_map import CodeMap
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.debug.find_bar import FindBar
from workbench.ui.panels.console.debug.function_list import FunctionList
from workbench.ui.panels.console.debug.gutter import Gutter
from workbench.ui.panels.console.debug.names import CodeNames
from workbench.ui.panels.console.debug.open_files import OpenFiles
from workbench.ui.panels.console.debug.queries import Query
from workbench.ui.panels.console.debug.step_buttons import draw_step_buttons
from workbench.ui.panels.console.debug.stop_view import StopView
from workbench.ui.panels.console.state import OpenCode
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

# The height of the stack's area. It never changes, so that a stop does not move the code.
LINES_BELOW = 5


class CodeView:
    def __init__(self, workspace: Workspace, debug: Controls, trace: Query[Trace]) -> None:
        self._workspace, self._session, self._trace = workspace, debug.session, trace
        self._debug = debug
        self.files = OpenFiles(workspace, self._session, self._follow_copy)
        self.stops = StopView(workspace, debug, self.show)
        self.map = CodeMap(workspace, self._session)
        self.breakpoints = BreakpointsView(workspace, debug, self.show)
        self.gutter = Gutter(self.breakpoints)
        self.find = FindBar(lambda each: self._open(each.path))
        self.functions = FunctionList(self.show)
        self.names = CodeNames(workspace, debug, self.map, self.functions, self.show)
        # Whether the breakpoints are listed in the stack's place. A new stop, error or remark
        # brings the stack back.
        self._lists_breakpoints = False
        self._news: object = None
        self._size = Latest[CodeSize]()
        self.document: Document | None = None
        # The line that the user was last taken to.
        self.pointed: SourceLine | None = None
        self._history: object = None
        self._main: Path | None = None
        self._fault: Fault | None = None

    @property
    def can_save(self) -> bool:
        return self.document is not None and self.document.editor.modified

    @property
    def can_stop(self) -> bool:
        return bool(self._session.machine.debugger)

    def list_functions(self) -> None:
        self.functions.open(self.map.functions())

    def list_breakpoints(self) -> None:
        self._lists_breakpoints = True

    def go_to_definition(self) -> None:
        if self.document:
            self.names.go_to_definition(self.document, self.names.at_cursor(self.document))

    def open_in_own_editor(self) -> None:
        if document := self.document:
            own_editor.open_line(self._workspace, document.where(document.editor.cursor_line))

    def keep(self) -> tuple[OpenCode, ...]:
        for where in self._debug.breakpoints:
            self.files.open(where.path)
        files = map(self.breakpoints.keep, self.files.values())
        return tuple(each for each in files if each.breakpoints or each.text != each.saved)

    def restore(self, files: Iterable[OpenCode]) -> None:
        for kept in files:
            path = Path(kept.path)
            self.files[path] = Document(self._workspace.watch(path), kept)
            self.breakpoints.restore(kept)

    def show(self, where: SourceLine) -> None:
        if document := self._open(where.path):
            document.show(where.line)
            self.pointed = where

    def save(self) -> None:
        if self.document:
            self.files.save(self.document.path)

    def update(self) -> None:
        session = self._session
        main = session.sources[0] if session.sources else None
        if self._history is not session.history:
            self._history, self.pointed = session.history, None
            self.files.problems.clear()
            marked = (where.path for where in self._debug.breakpoints)
            kept = {*session.sources, *self.files.unsaved(), *marked}
            for path in self.files.keys() - kept:
                del self.files[path]
            if main != self._main or not (self.document and self.document.path in kept):
                self._main, self.document = main, None
        if main and not self.document:
            self._open(main)
        self.map.update()
        for document in self.files.values():
            document.follow_file()
            self.breakpoints.follow(document, self.map.outline(document))
        self._mark(session.problem or session.fault)
        self.stops.update()
        self.names.hover.update()

    def draw(self) -> None:
        document = self.document
        if document is None:
            controls.message(next(iter(self.files.problems.values()), "There is no code to show."))
            return
        self._draw_toolbar(document)
        if self.can_stop:
            draw_step_buttons(self._debug)
        if document.file.conflict and controls.conflict_notice():
            document.revert()
        if self.find.is_open:
            paths = dict.fromkeys([*self._session.sources, document.path])
            self.find.draw([each for path in paths if (each := self.files.open(path))], document)
        document = self.document or document
        trace, gutter = self._trace.get(), self.gutter
        # After an edit, or a save that did not load, the lines are no longer those that ran.
        is_stale = document.editor.modified or self._session.problem
        gutter.show_costs(trace.profile if trace and not is_stale else None)
        gutter.can_stop, gutter.pointed = self.can_stop, self.pointed
        gutter.stopped = None if is_stale else self.stops.line
        below = LINES_BELOW * imgui.get_text_line_height_with_spacing()
        size = 0, -below - imgui.get_frame_height_with_spacing() * self.can_stop
        corner, name = imgui.get_cursor_screen_pos(), controls.plain(str(document.path))
        editor, mouse = document.editor, imgui.get_mouse_pos()
        editor.draw(name, size, partial(gutter.draw_cell, document), Gutter.glyphs(document))
        is_hovered = imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
        is_over_text = is_hovered and editor.native.is_mouse_pos_over_text_area(mouse)
        self.names.draw(document, is_over_text)
        self._draw_below()
        self.breakpoints.draw_condition()
        self.functions.draw(corner)

    def _draw_below(self) -> None:
        debug = self._debug
        if (news := (self.stops.stop and debug.place, self._fault, debug.remark)) != self._news:
            self._news = news
            self._lists_breakpoints &= not any(news)
        if self.can_stop:
            has_problem = any(map(self.breakpoints.problem, debug.breakpoints))
            count = f" {icons.ICON_FA_TRIANGLE_EXCLAMATION}" * has_problem
            count += f" {len(debug.breakpoints)}" * bool(debug.breakpoints)
            tabs = "Stack", f"Breakpoints{count}###Breakpoints"
            chosen = controls.segmented(tabs, tabs[self._lists_breakpoints])
            self._lists_breakpoints = chosen != "Stack"
            self._draw_size()
        imgui.begin_child("below")
        if self._lists_breakpoints and self.can_stop:
            self.breakpoints.draw(self._line_at)
        else:
            self.stops.draw(self._fault)
        imgui.end_child()

    def _line_at(self, where: SourceLine) -> str:
        document = self.files.get(where.path)
        return document.editor.line_text(where.line - document.header_lines) if document else ""

    def _draw_size(self) -> None:
        cart = next(iter(self._session.history.tape.launch.carts.values()), None)
        self._size.collect()
        if cart:
            self._size.want(cart, lambda: self._workspace.start("", lambda _: code_size(cart.code)))
        if size := cart and self._size.value:
            text = f"{size.tokens:,} of {LIMITS.tokens:,} tokens"
            both = f"{text}  ·  {size.compressed:,} of {LIMITS.compressed:,} compressed"
            imgui.same_line()
            fits = imgui.calc_text_size(both).x < imgui.get_content_region_avail().x
            colour = theme.ERROR if size.excesses() else theme.MUTED
            parts.text(both if fits else text, colour, right=True)
            figures = zip(size, LIMITS, UNITS, strict=True)
            controls.tooltip("\n".join(f"{a:,} of {b:,} {unit}" for a, b, unit in figures))

    def _open(self, path: Path) -> Document | None:
        self.document = self.files.open(path) or self.document
        return self.files.get(path)

    def _follow_copy(self, original: Path, copy: Path) -> None:
        self.breakpoints.follow_copy(original, copy)
        if self.document and self.document.path == original:
            self.show(SourceLine(copy, self.document.cursor_line))

    def _mark(self, fault: Fault | None) -> None:
        if fault != self._fault:
            self._fault = fault
            for document in self.files.values():
                document.editor.clear_error()
            if fault and fault.where:
                self.show(fault.where)
        # Reloading a file's text drops its marker, so this is checked in every frame.
        if fault and fault.where:
            failed = self.files.get(fault.where.path)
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
        if self.can_stop:
            if controls.tool(icons.ICON_FA_LIST_UL, "Functions", "Go to a function (Ctrl+R)"):
                self.list_functions()
            imgui.same_line()
        tip, icon = "At the cursor's line", icons.ICON_FA_ARROW_UP_RIGHT_FROM_SQUARE
        if controls.tool(icon, "Open in my editor", tip, False, not document.read_only, False):
            self.open_in_own_editor()
        imgui.same_line()
        unsaved = self.files.unsaved()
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
