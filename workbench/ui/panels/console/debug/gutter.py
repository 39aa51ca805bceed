"""The editor's left edge: line numbers, tinted by their cost, and breakpoints."""

import difflib
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from workbench.console import SourceLine
from workbench.console.debugging import Profile
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.panels.console.state import OpenCode


class Gutter:
    def __init__(self, debug: Controls) -> None:
        self._debug = debug
        self._heat: tuple[Profile | None, float] = None, 0.0
        # Each file's lines as its breakpoints count them, and the line whose condition is open.
        self._texts: dict[Path, tuple[str, int]] = {}
        self._editing: SourceLine | None = None
        self._condition, self._opens = "", False
        # Where each line in sight was drawn.
        self.cells: dict[int, ImVec2] = {}

    @staticmethod
    def glyphs(document: Document) -> int:
        return len(str(document.editor.text.count("\n") + 1 + document.header_lines)) + 2

    def show_costs(self, profile: Profile | None) -> None:
        if profile is not self._heat[0]:
            self._heat = profile, max(profile.lines.values(), default=0) if profile else 0

    def keep(self, document: Document) -> OpenCode:
        own = (each for each in self._debug.breakpoints.items() if each[0].path == document.path)
        breakpoints = tuple((where.line, condition) for where, condition in own)
        texts = document.file.content, document.header_lines, document.editor.text
        return OpenCode(str(document.path), *texts, breakpoints)

    def restore(self, kept: OpenCode) -> None:
        path = Path(kept.path)
        self._texts[path] = kept.saved, kept.header_lines
        self._debug.breakpoints |= {SourceLine(path, line): test for line, test in kept.breakpoints}

    def follow_edits(self, document: Document) -> None:
        """Keep breakpoints on their lines when a changed file is loaded."""
        now = document.editor.text, document.header_lines
        (old, old_header), breakpoints = (
            self._texts.setdefault(document.path, now),
            self._debug.breakpoints,
        )
        if document.editor.modified or (old, old_header) == now:
            return
        self._texts[document.path] = now
        own = {
            where: breakpoints.pop(where)
            for where in list(breakpoints)
            if where.path == document.path
        }
        edits = (
            difflib.SequenceMatcher(None, old.split("\n"), now[0].split("\n")).get_opcodes()
            if own
            else []
        )
        for where, condition in own.items():
            index = where.line - old_header - 1
            for _, start, end, new_start, new_end in edits:
                if start <= index < end:
                    line = min(new_start + index - start, max(new_end - 1, new_start)) + 1
                    breakpoints[where._replace(line=line + now[1])] = condition

    def draw_cell(
        self, document: Document, pointed: SourceLine | None, line: int, low: ImVec2, size: ImVec2
    ) -> None:
        where, breakpoints = (
            SourceLine(document.path, line + document.header_lines),
            self._debug.breakpoints,
        )
        lines, high, (profile, hottest) = imgui.get_window_draw_list(), low + size, self._heat
        self.cells[where.line], tip = (
            low + size / 2,
            "Click for a breakpoint. Right-click for a condition.",
        )
        if profile and (cycles := profile.lines.get(where)):
            heat = (cycles / hottest) ** 0.5
            colour = theme.ERROR if heat > 0.7 else theme.WARNING
            lines.add_rect_filled(
                (low.x + size.y * 0.8, low.y), high, theme.faded(colour, 0.07 + 0.5 * heat)
            )
            tip = f"About {cycles:,.0f} cycles, {cycles / profile.budget:.1%} of the frame.\n{tip}"
        is_pointed = where == pointed and not document.editor.modified
        if is_pointed and line != document.editor.marked_line:
            right = imgui.get_window_pos().x + imgui.get_window_width()
            lines.add_rect_filled((high.x, low.y), (right, high.y), theme.faded(theme.ACCENT, 0.2))
        number = str(where.line)
        lines.add_text(
            (high.x - imgui.calc_text_size(number).x, low.y),
            theme.ACCENT if is_pointed else theme.MUTED,
            number,
        )
        is_hovered = imgui.is_window_hovered(
            imgui.HoveredFlags_.allow_when_blocked_by_active_item
        ) and imgui.is_mouse_hovering_rect(low, high)
        if where in breakpoints or is_hovered:
            colour = theme.WARNING if breakpoints.get(where) else theme.ERROR
            shade = theme.faded(colour, 1 if where in breakpoints else 0.35)
            lines.add_circle_filled(
                (low.x + size.y * 0.35, low.y + size.y / 2), size.y * 0.3, shade
            )
        if is_hovered:
            self._point_at(
                where, f"Stops if {breakpoints[where]}" if breakpoints.get(where) else tip
            )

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
                self._debug.breakpoints[self._editing] = self._condition.strip()
                imgui.close_current_popup()
            imgui.end_popup()
        self._opens = False

    def _point_at(self, where: SourceLine, tip: str) -> None:
        breakpoints = self._debug.breakpoints
        if imgui.begin_tooltip():
            parts.text(tip)
            imgui.end_tooltip()
        if imgui.is_mouse_clicked(0) and breakpoints.pop(where, None) is None:
            breakpoints[where] = ""
        if imgui.is_mouse_released(1):
            self._editing, self._condition, self._opens = where, breakpoints.get(where, ""), True
