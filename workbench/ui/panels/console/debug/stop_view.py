"""Above the code: the buttons that step, the call stack, the error, and who wrote what."""

import re
from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import Fault, SourceLine
from workbench.console.debugging import Stop
from workbench.p8lua.lexer import KEYWORDS
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.stepping import Stride
from workbench.ui import theme
from workbench.ui.commands import CTRL, SHIFT, Command
from workbench.ui.finder import chord_name
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query, has_cart
from workbench.ui.widgets import controls

STACK_ROWS_IN_SIGHT = 4
TO_BREAKPOINT = CTRL + imgui.Key.f5
# Each stride's word, its key, and its icons forwards and backwards.
STRIDES = {
    Stride.OVER: ("over", imgui.Key.f2, icons.ICON_FA_ARROW_DOWN, icons.ICON_FA_ARROW_UP),
    Stride.INTO: (
        "into",
        imgui.Key.f3,
        icons.ICON_FA_ARROW_RIGHT_TO_BRACKET,
        icons.ICON_FA_ARROW_LEFT,
    ),
    Stride.OUT: (
        "out",
        imgui.Key.f12,
        icons.ICON_FA_ARROW_RIGHT_FROM_BRACKET,
        icons.ICON_FA_ARROW_TURN_UP,
    ),
}
# A name and the fields that follow it, such as `foes[2].hp`.
PATH = re.compile(r"(?<![\w.:])[^\W\d]\w*(?:\.[^\W\d]\w*|\[\d+\])*")


def path_at(line: str, column: int) -> str:
    """Return the name at this column, with the names and indices that lead up to it."""
    code = line.partition("--")[0].replace("..", "  ")
    for match in PATH.finditer(code):
        if match.start() <= column < match.end() and match[0] not in KEYWORDS:
            rest = re.match(
                r"\[?\w*\]?" if code[column] == "[" else r"\.?\w*\]?", code[column : match.end()]
            )
            return code[match.start() : column + len(rest[0] if rest else "")]
    return ""


def suspects(fault: Fault, line: str) -> list[str]:
    """Return the globals and fields on the failing line that the error's message names."""
    names = re.findall(r"(?:field|global|upvalue|method) '(\w+)'", fault.message)
    found = []
    for path in PATH.findall(line.replace(":", ".").replace("..", "  ")):
        for match in re.finditer(r"\w+", path):
            if match[0] in names:
                found.append(path[: match.end()])
    return list(dict.fromkeys(found))[:3]


class StopView:
    def __init__(
        self, debug: Controls, stop: Query[Stop], show: Callable[[SourceLine], None]
    ) -> None:
        self._debug, self._query, self._show = debug, stop, show
        self._shown: Stop | None = None

    @property
    def stop(self) -> Stop | None:
        """Where the debugger stands. While the next one is on its way, the last stays."""
        return self._query.get() if self._debug.place.visit is not None else None

    def update(self) -> None:
        self._query.update()
        if (stop := self.stop) is not self._shown and (stop is None or self._query.current):
            self._shown = stop
            if stop and self._debug.level < len(stop.stack):
                self._show(stop.stack[self._debug.level][1])

    def moves(self) -> list[tuple[str, Command]]:
        """Return each button's face and command, from the longest step back to the longest on."""
        debug, usable = self._debug, has_cart(self._debug.session)
        back, on = [], []
        for stride, (word, key, icon, back_icon) in STRIDES.items():
            forwards, backwards = (partial(debug.step, stride, way) for way in (True, False))
            on.append((f"{icon} {word.title()}", Command(f"Step {word}", forwards, key, usable)))
            back.append(
                (back_icon, Command(f"Step {word}, backwards", backwards, SHIFT + key, usable))
            )
        forwards, backwards = (partial(debug.go_to_breakpoint, way) for way in (True, False))
        last = Command("Back to the last breakpoint", backwards, TO_BREAKPOINT + SHIFT, usable)
        following = Command("On to the next breakpoint", forwards, TO_BREAKPOINT, usable)
        return [
            (icons.ICON_FA_BACKWARD, last),
            *back[::-1],
            *on,
            (icons.ICON_FA_FORWARD, following),
        ]

    def draw_buttons(self) -> None:
        controls.caption("Back")
        for number, (face, command) in enumerate(self.moves()):
            if number in (0, 4):
                controls.flow(theme.em(14 if number else 8))
            else:
                imgui.same_line(0, 1)
            if controls.tool(
                face, command.label, chord_name(command), False, command.enabled, False
            ):
                command.run()

    def draw(self, fault: Fault | None, failing_line: str) -> None:
        debug, stop = self._debug, self.stop
        stack = stop.stack if stop else fault.stack if fault else ()
        if fault:
            controls.message(fault.message[:300], theme.ERROR)
        is_at_error = fault and stop and stack and stack[0][1] == fault.where and not debug.level
        for number, path in enumerate(
            suspects(fault, failing_line) if fault and is_at_error else ()
        ):
            if controls.primary(f"Who wrote {controls.plain(path)}?###suspect {number}"):
                debug.find_write(path)
        if debug.write:
            name, write = debug.write
            outside = ", from outside the cart's code" * (write.line is None)
            controls.message(
                f"{name}: {write.text[:200]}, in frame {write.frame:,}{outside}", theme.GOOD
            )
            if imgui.small_button("Further back"):
                debug.find_earlier_write()
        if debug.remark:
            controls.message(debug.remark, theme.WARNING)
        if stack:
            self._draw_stack(stack)

    def _draw_stack(self, stack: tuple[tuple[str, SourceLine], ...]) -> None:
        rows = min(len(stack), STACK_ROWS_IN_SIGHT)
        imgui.begin_child("stack", (0, rows * imgui.get_text_line_height_with_spacing()))
        for level, (name, where) in enumerate(stack):
            label = f"{'called by' if level else 'in'} {controls.plain(name)}###{level}"
            if imgui.selectable(label, level == self._debug.level)[0]:
                self._debug.level = level
                self._show(where)
            imgui.same_line()
            parts.text(parts.location(where), theme.MUTED, right=True)
        imgui.end_child()
