"""The list of breakpoints and their conditions. It keeps them on the open files' lines."""

from collections.abc import Callable
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.console.debugging import Breakpoint
from workbench.p8lua.outline import Outline
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.state import OpenCode
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls


class BreakpointsView:
    def __init__(
        self, workspace: Workspace, debug: Controls, show: Callable[[SourceLine], None]
    ) -> None:
        self._workspace, self._debug, self._show = workspace, debug, show
        self.points = debug.breakpoints
        # The program that the breakpoints and the pins are for.
        self.program = debug.session.launch and debug.session.launch.path
        # Each file's text and header lines, as its breakpoints count them.
        self._texts: dict[Path, tuple[str, int]] = {}
        # The line whose condition is open.
        self._editing: SourceLine | None = None
        self._condition, self._opens = "", False

    def keep(self, document: Document) -> OpenCode:
        own = (each for each in self.points.items() if each[0].path == document.path)
        breakpoints = tuple((where.line, condition) for where, condition in own)
        texts = document.file.content, document.header_lines, document.editor.text
        return OpenCode(str(document.path), *texts, breakpoints)

    def restore(self, kept: OpenCode) -> None:
        path = Path(kept.path)
        self._texts[path] = kept.saved, kept.header_lines
        self.points.update({SourceLine(path, line): test for line, test in kept.breakpoints})

    def follow_program(self) -> None:
        """Drop the breakpoints and the pins once another program has opened."""
        session = self._debug.session
        if session.launch and session.launch.path != self.program and not session.loading:
            self.program = session.launch.path
            self.points.clear()
            self._debug.pins.clear()

    def follow_copy(self, original: Path, copy: Path) -> None:
        """Keep them for a copy of the program."""
        self.program = copy
        if original in self._texts:
            self._texts[copy] = self._texts.pop(original)
        for where in [each for each in self.points if each.path == original]:
            self.points[where._replace(path=copy)] = self.points.pop(where)

    def follow(self, document: Document, outline: Outline | None) -> None:
        """Move a file's breakpoints with its saved edits, and then to where they can stop."""
        path, now = document.path, (document.editor.text, document.header_lines)
        old, header = self._texts.setdefault(path, now)
        if not document.editor.modified and (old, header) != now:
            self._texts[path] = now
            self.points.follow_edit(path, [""] * header + old.split("\n"), document.lines)
        for was, new in self.points.land(path, outline) if outline else ():
            outcome = f"the breakpoint moved to line {new.line}" if new else "it has no breakpoint"
            self._workspace.notify(f"No statement starts on line {was.line}, so {outcome}")

    def problem(self, where: SourceLine) -> str:
        """Say why a breakpoint's condition has failed, if it has."""
        survey, point = self._debug.survey, Breakpoint(where, self.points.get(where, ""))
        reason = survey.problems.get(point) if survey else None
        return f"The condition failed: {reason[:200]}" if reason else ""

    def edit_condition(self, where: SourceLine) -> None:
        self._editing, self._condition, self._opens = where, self.points.get(where, ""), True

    def draw(self, code_at: Callable[[SourceLine], str]) -> None:
        if not self.points:
            controls.message("Click a line's number for a breakpoint. Right-click for a condition.")
        for number, (where, condition) in enumerate(self.points.listed()):
            imgui.push_id(number)
            if imgui.small_button(f"{icons.ICON_FA_XMARK}###remove"):
                self.points.toggle(where)
            controls.tooltip("Remove it")
            imgui.same_line()
            if imgui.selectable(f"{controls.plain(parts.location(where))}###place", False)[0]:
                self._show(where)
            controls.tooltip("Go to it. Right-click for a condition.")
            if imgui.is_item_clicked(1):
                self.edit_condition(where)
            imgui.same_line()
            text = f"if {condition}" if condition else code_at(where).strip()
            parts.text(text[:200], theme.WARNING if condition else theme.MUTED)
            if problem := self.problem(where):
                controls.message(problem, theme.WARNING)
            imgui.pop_id()

    def draw_condition(self) -> None:
        if self._opens:
            imgui.open_popup("condition")
        if self._editing and imgui.begin_popup("condition"):
            parts.text(f"Stop at line {self._editing.line} only if", theme.MUTED)
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(theme.em(16))
            flags = imgui.InputTextFlags_.enter_returns_true
            entered, self._condition = imgui.input_text_with_hint(
                "##condition", "hp<0", self._condition, flags
            )
            if entered:
                self.points[self._editing] = self._condition.strip()
                imgui.close_current_popup()
            imgui.end_popup()
        self._opens = False
