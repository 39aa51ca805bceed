"""The Debug layout's views of a PICO-8 cart. None asks the console anything while it is hidden."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import SourceLine, debugging
from workbench.console.debugging import Area, Memory, Trace, Variable
from workbench.pixels.image import IndexedImage
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.debuggee import Reason
from workbench.runner.debug.pixels import Clause
from workbench.runner.session import Session
from workbench.ui.commands import CTRL, SHIFT, Command, under
from workbench.ui.panel import View
from workbench.ui.panels.console.debug.code_view import CodeView
from workbench.ui.panels.console.debug.globals_view import GlobalsView
from workbench.ui.panels.console.debug.memory_views import RamView, draw_palettes
from workbench.ui.panels.console.debug.own_editor import EditorChoice
from workbench.ui.panels.console.debug.picture_views import MapView, SpritesView
from workbench.ui.panels.console.debug.pins import PinList
from workbench.ui.panels.console.debug.pixels_view import PixelsView
from workbench.ui.panels.console.debug.profile_view import ProfileView
from workbench.ui.panels.console.debug.prompt_view import PromptView
from workbench.ui.panels.console.debug.queries import Query, has_cart
from workbench.ui.panels.console.debug.sound_view import draw_sound
from workbench.ui.panels.console.debug.step_buttons import step_commands
from workbench.ui.panels.console.state import Marks
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.widgets.canvas import CanvasView

FIND, FUNCTIONS, DEFINITION = CTRL + imgui.Key.f, CTRL + imgui.Key.r, CTRL + imgui.Key.b
NEXT_CALL, PREVIOUS_CALL = imgui.Key.f10, SHIFT + imgui.Key.f10


class Debugger:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session
        self._launch = session.launch
        self.controls = debug = Controls(session)
        self.trace = Query[Trace](workspace, debug, debugging.TraceFrame(), False, whole_frame=True)
        self.memory = Query[Memory](workspace, debug, debugging.ReadMemory(), True)
        self.variables = Query[list[Variable]](workspace, debug, debugging.ListVariables(), True)
        self.code = CodeView(workspace, debug, self.trace)
        colour = Query[list[Clause]](workspace, debug, None, False, whole_frame=True)
        self.pixels = PixelsView(debug, self.trace, colour, self.code.show, self._show_sprite)
        self.profile = ProfileView(session, self.trace, self.code.show)
        self.sheet, self.map = SpritesView(self.memory, debug), MapView(self.memory, debug)
        self.ram = RamView(self.memory, debug)
        self._pins_at_stop = Query[list[tuple[float, str]]](workspace, debug, None, False)
        self.pins = PinList(debug, self._pins_at_stop)
        self.globals = GlobalsView(self.variables, debug, self.pins)
        self.prompt = PromptView(debug)
        self._was_stopped = False

    def views(self) -> Sequence[View]:
        sound = partial(draw_sound, self.memory, self.trace, self._session.running)
        palettes = partial(draw_palettes, self.memory, self.controls)
        code = View("code", f"{icons.ICON_FA_CODE}  Code", self.code.draw, "code")
        if not self.code.can_stop:
            return [code]
        return [
            code,
            View("pixels", f"{icons.ICON_FA_CROSSHAIRS}  Pixels", self.pixels.draw, "pixels"),
            View("profile", f"{icons.ICON_FA_GAUGE_HIGH}  Profile", self.profile.draw, "pixels"),
            View("prompt", f"{icons.ICON_FA_TERMINAL}  Prompt", self.prompt.draw, "log"),
            View("sheet", "Sheet", self.sheet.draw, "state"),
            View("map", "Map", self.map.draw, "state"),
            View("palettes", "Palettes", palettes, "state"),
            View("ram", "RAM", self.ram.draw, "state"),
            View("globals", "Globals", self.globals.draw, "state"),
            View("sound", "Sound", sound, "state"),
        ]

    def marks(self) -> Marks:
        self.code.breakpoints.follow_program()
        return Marks(self.code.keep(), tuple(self.controls.pins))

    def restore(self, program: Path, marks: Marks) -> None:
        self.code.breakpoints.program, self.controls.pins = program, list(marks.pins)
        self.controls.breakpoints.clear()
        self.code.restore(marks.files)

    def update(self) -> None:
        session, debug = self._session, self.controls
        if self._workspace.layout != "debug":
            # Breakpoints stop the game only where they can be seen.
            debug.let_go()
            return
        self.code.breakpoints.follow_program()
        if self._launch != session.launch:
            self._launch, self.sheet.marked = session.launch, None
            self.pixels.choose_pixel(None)
        if self.code.can_stop and not session.failure:
            debug.update()
        if debug.survey and not debug.survey.is_complete:
            self._workspace.animate()
        is_stopped = session.visit is not None
        if is_stopped and not self._was_stopped:
            self._workspace.next_focus = "globals"
        self._was_stopped = is_stopped
        # The trace is asked for first: it stops at the frame that the other questions need.
        self.trace.update()
        for part in self.code, self._pins_at_stop, self.memory, self.variables, self.pixels:
            part.update()
        self.prompt.update()
        self.profile.update()

    def commands(self) -> Sequence[Command]:
        pixels, code, is_shown = self.pixels, self.code, self._workspace.layout == "debug"
        traced, has_code = is_shown and pixels.trace is not None, is_shown and code.can_stop
        has_text = is_shown and code.document is not None and not code.document.read_only
        return [
            *under(
                "Edit",
                Command("Find in the code", code.find.open, FIND, is_shown),
                Command("Go to a function…", code.list_functions, FUNCTIONS, has_code),
                Command("Go to the definition", code.go_to_definition, DEFINITION, has_code),
                Command("Open this line in my editor", code.open_in_own_editor, 0, has_text),
                Command("Choose my editor…", self._choose_editor),
            ),
            *under("Debug", *step_commands(self.controls, True, is_shown)),
            *under("Debug", *step_commands(self.controls, False, is_shown)),
            *under(
                "Debug",
                Command("List the breakpoints", code.list_breakpoints, 0, has_code),
                Command("Remove all breakpoints", self.controls.breakpoints.clear, 0, has_code),
            ),
            *under(
                "Debug",
                Command("Next draw call", partial(pixels.step, 1), NEXT_CALL, traced),
                Command("Previous draw call", partial(pixels.step, -1), PREVIOUS_CALL, traced),
                Command("Overdraw", pixels.toggle_overdraw, 0, traced, pixels.overdraw),
            ),
        ]

    def unsaved(self) -> Sequence[Unsaved]:
        files = self.code.files
        return [Unsaved(each.name, partial(files.save, each)) for each in files.unsaved()]

    def picture(self) -> IndexedImage | None:
        # A click on a pixel leaves the whole picture on show, for the next click.
        is_whole = self.controls.reason is Reason.DRAW
        stop = None if is_whole else self.code.stops.stop
        return self.pixels.picture() or (stop.picture if stop else None)

    def overlay(self, view: CanvasView) -> None:
        if has_cart(self._session):
            self.pixels.overlay(view)

    def go_to_error(self, frame: int, where: SourceLine) -> None:
        self.controls.update()
        self.controls.go_to_error(frame, where)

    def _choose_editor(self) -> None:
        self._workspace.show(EditorChoice(self._workspace))

    def _show_sprite(self, area: Area) -> None:
        self.sheet.marked = area
        self.sheet.canvas.fit()
        self._workspace.next_focus = "sheet"
