"""The console panel: joins a session to the screen, the keys and the speaker."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import Frame, SourceLine
from workbench.pixels.image import IndexedImage
from workbench.resources import asset
from workbench.runner.session import Session
from workbench.ui.commands import Command
from workbench.ui.destinations import Claim
from workbench.ui.drafts import Snapshot
from workbench.ui.panel import Panel, View
from workbench.ui.panels.console import programs, timeline
from workbench.ui.panels.console.captures import Captures
from workbench.ui.panels.console.comeback import ConsoleComeback
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.export_dialog import ConsoleExport
from workbench.ui.panels.console.log_view import draw_latest, draw_log
from workbench.ui.panels.console.menus import ConsoleMenus
from workbench.ui.panels.console.moments import Moments
from workbench.ui.panels.console.state import Marks
from workbench.ui.panels.console.status import Status
from workbench.ui.panels.console.toolbar import Preferences, Toolbar
from workbench.ui.panels.console.trying import Trying
from workbench.ui.panels.console.viewport import BLANK, Viewport
from workbench.ui.screen import pixel_density
from workbench.ui.speaker import Speaker
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.theme import em

if TYPE_CHECKING:
    from workbench.ui.panels.console.debug import Debugger

# The controls' column, in em.
NARROWEST_COLUMN, WIDEST_COLUMN, WIDEST_WITH_TIMELINE = 11.5, 19, 60
# In em: the timeline's strip, and the least that the latest lines of the log get.
STRIP_HEIGHT, LOG_HEIGHT = 3.4, 5
# A screenshot waits this many frames, as some programs draw nothing in their first few.
OPENING_FRAMES = 8
WITHOUT_POPUPS = imgui.FocusedFlags_.child_windows | imgui.FocusedFlags_.no_popup_hierarchy


class ConsolePanel(Panel):
    key = "console"
    title = "Console"
    icon = icons.ICON_FA_GAMEPAD
    tasks = ("Run", "Debug")
    gestures = (
        ("Arrows; Z C N; X V M", "Player 1: move; O; X"),
        ("E S D F; Left Shift; Tab W Q A", "Player 2: move; O; X"),
        ("Enter, P", "The cart's pause menu"),
        *timeline.GESTURES,
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        stored = (
            workspace.settings.get(f"console.{f.name}", f.default) for f in fields(Preferences)
        )
        self.options = Preferences(*stored)  # type: ignore[arg-type]
        self.options.volume = min(max(self.options.volume, 0), 100)
        self._stored = asdict(self.options)
        self.session = Session(workspace.wake)
        self.programs = programs.Programs(workspace, self.session)
        self.captures = Captures(workspace, self.session)
        self.controller = Controller()
        self.trying = Trying(self.programs, self.controller)
        self.speaker = Speaker()
        self.viewport = Viewport()
        self.status = Status(self.session, self.programs)
        self.toolbar = Toolbar(
            self.programs, self.options, self.speaker, self.controller, self.export
        )
        self.timeline = timeline.Timeline(self.session, self.captures)
        self.moments = Moments(self.session)
        self.debugger: Debugger | None = None
        self._menus = ConsoleMenus(self, self.programs, self.captures, self.options)
        self._comeback = ConsoleComeback(self.programs, self.controller)
        self.focused = False
        self._drawn_in = 0
        self._shown: tuple[Frame | None, IndexedImage] = None, BLANK
        self.open(asset(programs.FIRST_SAMPLE))

    def claim(self, path: Path) -> Claim:
        return programs.claim(path)

    def open(self, path: Path) -> None:
        self.programs.open(path)

    def receive(self, image: IndexedImage, name: str) -> None:
        from workbench.ui.panels.console.received import sheet_pokes

        show = partial(self.programs.show_picture, image)
        if self.options.paste_pictures and self.session.machine.debugger and self.session.can_run:
            self.controller.send(sheet_pokes(image))
            self.session.play()
            self.workspace.notify(f"Pasted {name} into the running cart. Its file is unchanged.")
        elif self.session.machine.needs_system and not self.session.ended:
            question = "This stops Riko4's OS, and whatever is unsaved in its editors is lost."
            self.workspace.ask("Stop Riko4?", question, {"Show the picture": show})
        else:
            show()

    def takes_every_key(self) -> bool:
        return self.focused and not self.session.machine.has_buttons and self.session.running

    def takes_tab(self) -> bool:
        return self.focused and self.session.running

    def update(self) -> None:
        session, workspace, options = self.session, self.workspace, self.options
        hidden = imgui.get_frame_count() > self._drawn_in + 2
        self.focused &= not (hidden or workspace.dialogs)
        if session.wants_input and not hidden:
            self.controller.sample(self.focused, keys_are_buttons=session.machine.has_buttons)
        self.programs.update()
        self.trying.update()
        heard = session.poll(self.controller, suspended=hidden)
        workspace.is_compiling = session.runner.preparing
        running = session.running and not hidden
        if running or not session.settled:
            workspace.animate()
        if running and options.volume and not options.muted:
            self.speaker.start()
            self.speaker.play([frame.audio for frame in heard], options.volume / 100)
        else:
            self.speaker.stop()
        if self.debugger:
            self.debugger.update()
        if vars(options) != self._stored:
            self._stored = asdict(options)
            for name, value in self._stored.items():
                workspace.settings.set(f"console.{name}", value)

    def end_frame(self) -> None:
        self.session.start_work()

    def draw_picture(self) -> None:
        self._begin_drawing()
        self._draw_screen((0, 0))

    def _begin_drawing(self) -> IndexedImage:
        self._drawn_in = imgui.get_frame_count()
        self.focused = imgui.is_window_focused(WITHOUT_POPUPS)
        self.viewport.image = self._picture()
        return self.viewport.image

    def draw(self) -> None:
        image = self._begin_drawing()
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing.x
        bar = imgui.get_frame_height_with_spacing() + imgui.get_text_line_height_with_spacing()
        strip = em(STRIP_HEIGHT) + imgui.get_frame_height_with_spacing() + gap
        strip *= self.workspace.layout == self.key

        def scale(width: float, height: float) -> int:
            return int(min(width / image.width, height / image.height) * pixel_density())

        beside = scale(room.x - em(NARROWEST_COLUMN) - gap, room.y)
        if beside >= max(scale(room.x, room.y - bar - strip), 1) and room.y > em(14):
            spare = room.x - beside * image.width / pixel_density() - gap
            column = min(spare, em(WIDEST_WITH_TIMELINE if strip else WIDEST_COLUMN))
            # A rounding error must not cost the picture a whole step of its scale.
            self._draw_screen((room.x - column - gap + 0.01, room.y))
            imgui.same_line()
            imgui.begin_child("controls")
            self.toolbar.draw_column(self.focused)
            self._draw_past()
            imgui.end_child()
        else:
            self._draw_screen((room.x, room.y - bar - strip))
            self.toolbar.draw_bar(self.focused)
            if strip:
                self.timeline.draw(em(STRIP_HEIGHT))

    def _draw_past(self) -> None:
        """Fill the rest of the column with the timeline, pictures of the run, and the log."""
        layout = self.workspace.layout
        if layout == self.key:
            imgui.separator_text("Timeline")
            self.timeline.draw(em(STRIP_HEIGHT))
            log = em(LOG_HEIGHT) * bool(self.session.history.log)
            self.moments.draw(imgui.get_content_region_avail().y - log)
        if layout != "debug":
            draw_latest(self.session, self._go_to_error)

    def _picture(self) -> IndexedImage:
        frame = self.session.frame
        if frame is not self._shown[0]:
            self._shown = frame, frame.image() if frame else BLANK
        debugging = self.debugger if self.workspace.layout == "debug" else None
        return (debugging and debugging.picture()) or self._shown[1]

    def _draw_screen(self, size: tuple[float, float]) -> None:
        session, debugging = self.session, self.workspace.layout == "debug"
        imgui.begin_group()
        with self.viewport.view(size, session.running, self.options.crt) as view:
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            if session.running:
                self.controller.sample_mouse(view, self.viewport.image, self.focused)
            elif self.debugger and debugging:
                self.debugger.overlay(view)
        self.status.draw(low, high, None if debugging else self.debug)
        imgui.end_group()

    def debug(self) -> None:
        self.workspace.layout, self.workspace.next_focus = "debug", self.key

    def _go_to_error(self, frame: int, where: SourceLine) -> None:
        self.debug()
        self.open_debugger().go_to_error(frame, where)

    def commands(self) -> Sequence[Command]:
        return self._menus.commands()

    def export(self) -> None:
        self.session.pause()
        self.workspace.show(ConsoleExport(self.captures, self.programs.save_recording))

    def snapshot(self) -> Snapshot | None:
        return self._comeback.snapshot(self.debugger.marks() if self.debugger else Marks())

    def restore(self, state: object, files_changed: bool) -> None:
        kept = self._comeback.restore(state, files_changed)
        if kept.marks != Marks():
            self.open_debugger().restore(Path(kept.program), kept.marks)

    def open_debugger(self) -> "Debugger":
        if self.debugger is None:
            from workbench.ui.panels.console.debug import Debugger
            from workbench.ui.panels.console.debug.pins import draw_on_timeline

            self.debugger = Debugger(self.workspace, self.session)
            self.timeline.draw_over = partial(draw_on_timeline, self.debugger.controls)
        return self.debugger

    def debug_views(self) -> Sequence[View]:
        log = partial(draw_log, self.session, self._go_to_error)
        return [
            View("timeline", f"{icons.ICON_FA_TIMELINE}  Timeline", self.timeline.draw, "timeline"),
            View("log", f"{icons.ICON_FA_LIST}  Log", log, "log"),
            *self.open_debugger().views(),
        ]

    def unsaved(self) -> Sequence[Unsaved]:
        return self.debugger.unsaved() if self.debugger else ()

    def ready(self) -> bool:
        session = self.session
        if not self.workspace.shows(self.key):
            return True
        if session.loading:
            return False
        return session.cursor >= OPENING_FRAMES or not session.running

    def close(self) -> None:
        self.speaker.close()
        self.session.close()
        self.programs.close()
