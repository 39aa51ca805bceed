"""The console panel: joins a session to the screen, the keys and the speaker."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.console import Frame, Kind, Launch
from workbench.console.kinds import MACHINES, MachineType, save_folder
from workbench.errors import about
from workbench.formats.json_files import fit
from workbench.pixels.image import IndexedImage
from workbench.recordings.replay_files import REFRESH_RATES
from workbench.resources import asset
from workbench.runner.session import Session
from workbench.ui.commands import Command, Standard, under
from workbench.ui.destinations import Claim
from workbench.ui.drafts import Snapshot, as_it_is
from workbench.ui.panel import Panel, View
from workbench.ui.panels.console import keys, programs, timeline
from workbench.ui.panels.console.captures import Captures, reveal
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.export_dialog import ConsoleExport
from workbench.ui.panels.console.log_view import draw_latest, draw_log
from workbench.ui.panels.console.moments import Moments
from workbench.ui.panels.console.state import ConsoleState, Marks, with_run
from workbench.ui.panels.console.status import Status
from workbench.ui.panels.console.toolbar import Preferences, Toolbar
from workbench.ui.panels.console.trying import Trying
from workbench.ui.panels.console.viewport import BLANK, Viewport
from workbench.ui.screen import pixel_density
from workbench.ui.speaker import Speaker
from workbench.ui.state import Unsaved, Workspace, chosen_outputs
from workbench.ui.theme import em

if TYPE_CHECKING:
    from workbench.ui.panels.console.debug import Debugger

SAMPLES = {
    "Sun Skimmer": "sun_skimmer.p8",
    "the Riko4 demo": "riko4/demo/fireflies.lua",
    "the cart with a bug": "moth.p8",
}
NEW_CART = "new_cart.p8"
# The controls' column, in em.
NARROWEST_COLUMN, WIDEST_COLUMN, WIDEST_WITH_TIMELINE = 11.5, 19, 60
# In em: the timeline's strip, and the least that the latest lines of the log get.
STRIP_HEIGHT, LOG_HEIGHT = 2.6, 5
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
            self.programs, self.options, self.speaker, self.controller, self._export
        )
        self.timeline = timeline.Timeline(self.session, self.captures)
        self.moments = Moments(self.session)
        self.debugger: Debugger | None = None
        # A draft whose run has yet to be replayed. Until then it stands for the panel.
        self._coming_back: ConsoleState | None = None
        self.focused = False
        self._drawn_in = 0
        self._shown: tuple[Frame | None, IndexedImage] = None, BLANK
        self._viewer_folder: TemporaryDirectory[str] | None = None
        self.open(asset(SAMPLES["Sun Skimmer"]))

    @property
    def machine(self) -> MachineType:
        return self.programs.machine

    def claim(self, path: Path) -> Claim:
        return programs.claim(path)

    def open(self, path: Path) -> None:
        self.programs.open(path)

    def receive(self, image: IndexedImage, name: str) -> None:
        from workbench.ui.panels.console.received import sheet_pokes, stage_viewer

        def show() -> None:
            self._viewer_folder = self._viewer_folder or TemporaryDirectory(prefix="workbench-")
            viewer = stage_viewer(image, Path(self._viewer_folder.name))
            self.programs.start(Launch(viewer, kind=Kind.WIKI))

        if self.options.paste_pictures and self.machine.debugger and self.session.can_run:
            self.controller.send(sheet_pokes(image))
            self.session.play()
            self.workspace.notify(f"Pasted {name} into the running cart. Its file is unchanged.")
        elif self.machine.needs_system and not self.session.ended:
            question = "This stops Riko4's OS, and whatever is unsaved in its editors is lost."
            self.workspace.ask("Stop Riko4?", question, {"Show the picture": show})
        else:
            show()

    def takes_every_key(self) -> bool:
        return self.focused and not self.machine.has_buttons and self.session.running

    def takes_tab(self) -> bool:
        return self.focused and self.session.running

    def update(self) -> None:
        session, workspace, options = self.session, self.workspace, self.options
        hidden = imgui.get_frame_count() > self._drawn_in + 2
        self.focused &= not (hidden or workspace.dialogs)
        if session.wants_input and not hidden:
            self.controller.sample(self.focused, keys_are_buttons=self.machine.has_buttons)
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
        if self.debugger and workspace.layout == "debug":
            self.debugger.update()
        else:
            # Breakpoints stop the game only where they can be seen.
            session.tap = None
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
            self._draw_screen(
                (
                    room.x
                    - min(spare, em(WIDEST_WITH_TIMELINE if strip else WIDEST_COLUMN))
                    - gap
                    + 0.01,
                    room.y,
                )
            )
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
            draw_latest(self.session)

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
        self.status.draw(low, high, None if debugging else self._debug)
        imgui.end_group()

    def _debug(self) -> None:
        self.workspace.layout, self.workspace.next_focus = "debug", self.key

    def commands(self) -> Sequence[Command]:
        session, captures, options = self.session, self.captures, self.options
        started, ahead = session.frame is not None, not session.at_head
        samples = (
            Command(f"Open {name}", partial(self.open, asset(file)))
            for name, file in SAMPLES.items()
        )
        return [
            *self._standard_commands(),
            *under("File/Samples", *samples),
            *under(
                "File/Captures",
                Command("Save a PNG", captures.save_png, keys.SAVE_PNG, started),
                Command("Save a GIF", captures.save_gif, keys.SAVE_GIF, started),
                Command("Show their folder", lambda: reveal(self.workspace, captures.folder)),
                Command("Choose their folder…", captures.choose_folder),
            ),
            *under(
                "View",
                Command("CRT", partial(self._flip, "crt"), ticked=options.crt),
                Command("Mute", partial(self._flip, "muted"), ticked=options.muted),
            ),
            *under(
                "Run",
                Command("Run or pause", self.programs.toggle, keys.RUN, session.can_run),
                Command("Step forward", session.step, keys.STEP, session.can_run),
                Command("Step back", partial(session.step, -1), keys.STEP_BACK, session.cursor > 0),
                Command("Play back the recorded inputs", partial(session.play, True), 0, ahead),
                Command("Restart", self.programs.restart, keys.RESTART),
            ),
            *self._machine_commands(),
            *under("Debug", Command("Open the debugger", self._debug)),
            *(self.debugger.commands() if self.debugger else ()),
            Command("Save the recording…", self.programs.save_recording, 0, started),
            Command("Keep this run's save data", self.programs.keep_saves, 0, bool(session.unkept)),
        ]

    def _standard_commands(self) -> list[Command]:
        session, code = self.session, self.debugger.code if self.debugger else None
        editor = code.document.editor if code and code.document else None
        history = [
            Standard.UNDO(session.undo, bool(session.run and session.run.branches)),
            Standard.REDO(session.redo, session.undone > 0),
        ]
        is_typing = editor and editor.focused and self.workspace.layout == "debug"
        is_one_text = [each.suffix.lower() for each in session.sources] in ([".p8"], [".lua"])
        return [
            Standard.NEW(self._ask_new),
            Standard.SAVE(lambda: self._debugger().code.save(), bool(code and code.can_save)),
            Standard.SAVE_AS(lambda: self._debugger().code.save_as(), is_one_text),
            Standard.EXPORT(self._export, session.frame is not None),
            *(editor.history_commands() if editor and is_typing else history),
        ]

    def _machine_commands(self) -> list[Command]:
        launch, programs, commands = self.session.launch, self.programs, []
        if launch and not self.machine.counts_cycles:
            show = partial(reveal, self.workspace, save_folder(launch))
            commands += under("Run", Command("Show the files that this program saved", show))
            for rate in REFRESH_RATES:
                restart, is_set = (
                    partial(programs.set_refresh_rate, rate),
                    rate == launch.refresh_rate,
                )
                commands += [
                    Command(
                        f"Refresh at {rate} Hz", restart, ticked=is_set, menu="Run/Refresh rate"
                    )
                ]
        else:
            label, flip = (
                "Paste sent pictures into the sprite sheet",
                partial(self._flip, "paste_pictures"),
            )
            commands += under("Run", Command(label, flip, ticked=self.options.paste_pictures))
        if launch and launch.path.suffix.lower() == ".lua":
            for kind, each in MACHINES.items():
                run_as, is_set = partial(programs.run_as, kind), kind == launch.kind
                commands += [
                    Command(f"Run as {each.title}", run_as, ticked=is_set, menu="Run/Machine")
                ]
        return commands

    def _export(self) -> None:
        self.session.pause()
        self.workspace.show(ConsoleExport(self.captures, self.programs.save_recording))

    def _ask_new(self) -> None:
        def start(path: Path) -> None:
            self.open(path)
            self._debug()

        def write(path: Path) -> None:
            files = {path: asset(NEW_CART).read_bytes()}
            self.workspace.save(
                chosen_outputs(path, is_cart=True), files, then=partial(start, path)
            )

        self.workspace.ask_save("Name your new cart", write, "game.p8", [".p8"])

    def snapshot(self) -> Snapshot | None:
        session, launch, waiting = self.session, self.session.launch, self._coming_back
        if waiting and (
            session.loading or not (session.run or (launch and str(launch.path) != waiting.program))
        ):
            return Snapshot(as_it_is, (waiting,), (Path(waiting.program),))
        self._coming_back = None
        is_viewer = (
            self._viewer_folder and launch and launch.path.is_relative_to(self._viewer_folder.name)
        )
        if not launch or is_viewer:
            return None
        marks, tape = self.debugger.marks() if self.debugger else Marks(), session.history.tape
        is_sample = launch.path == asset(SAMPLES["Sun Skimmer"])
        if is_sample and marks == Marks() and not self.controller.has_pressed:
            return None
        files = tuple(each for each in session.sources if not each.is_relative_to(asset("")))
        # A trial's cart is not on disk, so its run could not be played again.
        if not session.run or not tape or launch.carts:
            return Snapshot(ConsoleState, (str(launch.path), marks), files)
        place = session.run.saved_to, session.cursor, session.visit
        return Snapshot(with_run, (tape.shareable(set(tape.launch.saves)), marks, *place), files)

    def restore(self, state: object, files_changed: bool) -> None:
        kept = fit(state, ConsoleState)
        with about(program := Path(kept.program)):
            program.stat()
        if kept.recording:
            visit = None if files_changed else kept.visit
            self.session.resume(kept.tape(), kept.saved_to, kept.cursor, visit)
        else:
            self.open(program)
        if kept.marks != Marks():
            self._debugger().restore(program, kept.marks)
        self._coming_back, self.controller.has_pressed = kept, True

    def _flip(self, option: str) -> None:
        setattr(self.options, option, not getattr(self.options, option))

    def _debugger(self) -> "Debugger":
        if self.debugger is None:
            from workbench.ui.panels.console.debug import Debugger
            from workbench.ui.panels.console.debug.pins import draw_on_timeline

            self.debugger = Debugger(self.workspace, self.session)
            self.timeline.draw_over = partial(draw_on_timeline, self.debugger.controls)
        return self.debugger

    def debug_views(self) -> Sequence[View]:
        return [
            View("timeline", f"{icons.ICON_FA_TIMELINE}  Timeline", self.timeline.draw, "timeline"),
            View("log", f"{icons.ICON_FA_LIST}  Log", partial(draw_log, self.session), "log"),
            *self._debugger().views(),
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
        if self._viewer_folder:
            self._viewer_folder.cleanup()
