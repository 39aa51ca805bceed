"""Below the code: the call stack, the error, and who wrote what."""

from collections.abc import Callable

from imgui_bundle import imgui

from workbench.console import Fault, SourceLine
from workbench.console.debugging import DescribeStop, ListSuspects, Mention, Stack, Stop
from workbench.runner.debug.controls import Controls
from workbench.ui import theme
from workbench.ui.panels.console.debug import parts
from workbench.ui.panels.console.debug.queries import Query, has_cart
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

MOST_SUSPECTS = 3


class StopView:
    def __init__(
        self, workspace: Workspace, debug: Controls, show: Callable[[SourceLine], None]
    ) -> None:
        self._debug, self._show = debug, show
        self._query = Query[Stop](workspace, debug, DescribeStop(), False)
        self._suspects = Query[list[str]](workspace, debug, None, False)
        self._shown: Stop | None = None

    @property
    def stop(self) -> Stop | None:
        """Where the debugger stands. While the next one is on its way, the last stays."""
        if self._debug.place.visit is None:
            return None
        self._query.get()
        return self._shown

    @property
    def line(self) -> SourceLine | None:
        """The line of the chosen level of the stack."""
        stop, level = self.stop, self._debug.level
        return stop.stack[level][1] if stop and level < len(stop.stack) else None

    def update(self) -> None:
        is_stopped = self._debug.place.visit is not None
        if is_stopped:
            self._query.get()
        self._query.update()
        self._suspects.update()
        if not is_stopped:
            self._shown = None
        elif (stop := self._query.current) and stop is not self._shown:
            self._shown = stop
            if line := self.line:
                self._show(line)

    def draw(self, fault: Fault | None) -> None:
        """`fault` is why the program has stopped, or does not load."""
        debug, stop = self._debug, self.stop
        fault = debug.fault or fault
        if fault:
            controls.message(fault.message[:300], theme.ERROR)
        if debug.fault and stop:
            self._draw_suspects(debug.fault)
        if debug.write:
            name, write = debug.write
            outside = ", from outside the cart's code" * (write.line is None)
            text = f"{name}: {write.text[:200]}, in frame {write.frame:,}{outside}"
            controls.message(text, theme.GOOD)
            if write.trail:
                controls.flow("Further back")
                if imgui.small_button("Further back"):
                    debug.find_earlier_write(name, write)
        if debug.remark:
            controls.message(debug.remark, theme.WARNING)
        if stack := stop.stack if stop else fault.stack if fault else ():
            self._draw_stack(stack)
        elif not (fault or debug.write or debug.remark) and has_cart(debug.session):
            controls.message(
                "To stop on a line: step, set a breakpoint, or pause and click a pixel."
            )

    def _draw_suspects(self, fault: Fault) -> None:
        self._suspects.question = ListSuspects(fault.message)
        self._suspects.get()
        for number, path in enumerate((self._suspects.current or ())[:MOST_SUSPECTS]):
            label = f"Who wrote {controls.plain(path)}?###suspect {number}"
            if number:
                controls.flow(label)
            if controls.primary(label):
                self._debug.find_write(Mention(path), path)

    def _draw_stack(self, stack: Stack) -> None:
        for level, (name, where) in enumerate(stack):
            label = f"{'called by' if level else 'in'} {controls.plain(name)}###{level}"
            if imgui.selectable(label, level == self._debug.level)[0]:
                self._debug.level = level
                self._show(where)
            imgui.same_line()
            parts.text(parts.location(where), theme.MUTED, right=True)
