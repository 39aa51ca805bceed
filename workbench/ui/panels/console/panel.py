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
from workbench.pixels.image import IndexedImage
from workbench.recordings.replay_files import REFRESH_RATES
from workbench.resources import asset
from workbench.runner.session import Session
from workbench.ui.destinations import Claim
from workbench.ui.panel import Command, Panel, View
from workbench.ui.panels.console import keys, programs, timeline
from workbench.ui.panels.console.captures import Captures, reveal
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.log_view import draw_log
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

SAMPLES = {
    "Sun Skimmer": "sun_skimmer.p8",
    "the Riko4 demo": "riko4/demo/fireflies.lua",
    "the cart with a bug": "moth.p8",
}
# The controls' column, in em.
NARROWEST_COLUMN, WIDEST_COLUMN = 11.5, 19
# A screenshot waits this many frames, as some programs draw nothing in their first few.
OPENING_FRAMES = 8
WITHOUT_POPUPS = imgui.FocusedFlags_.child_windows | imgui.FocusedFlags_.no_popup_hierarchy


class ConsolePanel(Panel):
    key = "console"
    title = "Console"
    icon = icons.ICON_FA_GAMEPAD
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
            self.programs, self.options, self.speaker, self.controller, self.menu
        )
        self.timeline = timeline.Timeline(self.session, self.captures)
        self.debugger: Debugger | None = None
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

        def scale(width: float, height: float) -> int:
            return int(min(width / image.width, height / image.height) * pixel_density())

        beside = scale(room.x - em(NARROWEST_COLUMN) - gap, room.y)
        if beside >= max(scale(room.x, room.y - bar), 1) and room.y > em(14):
            spare = room.x - beside * image.width / pixel_density() - gap
            self._draw_screen((room.x - min(spare, em(WIDEST_COLUMN)) - gap + 0.01, room.y))
            imgui.same_line()
            imgui.begin_child("controls")
            self.toolbar.draw_column(self.focused)
            imgui.end_child()
        else:
            self._draw_screen((room.x, room.y - bar))
            self.toolbar.draw_bar(self.focused)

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
        session = self.session
        return [
            Command("Run or pause", self.programs.toggle, keys.RUN, session.can_run),
            Command("Step forward", session.step, keys.STEP, session.can_run),
            Command("Step back", partial(session.step, -1), keys.STEP_BACK, session.cursor > 0),
            Command("Restart", self.programs.restart, keys.RESTART),
            Command("CRT on or off", partial(self._flip, "crt")),
            Command("Mute or unmute", partial(self._flip, "muted")),
            *(command for group in self.menu() for command, _ in group),
            *(self.debugger.commands() if self.debugger else ()),
        ]

    def menu(self) -> list[list[tuple[Command, bool]]]:
        """Return the rarer commands in groups, each with whether it is ticked."""
        session, captures, launch = self.session, self.captures, self.session.launch
        started, ahead = session.frame is not None, not session.at_head
        can_undo = bool(session.run and session.run.branches)
        history = [
            Command("Rewind and debug", self._debug),
            Command("Play back the recorded inputs", partial(session.play, True), 0, ahead),
            Command("Bring back the frames that were replaced", session.undo, 0, can_undo),
            Command("Keep this run's save data", self.programs.keep_saves, 0, bool(session.unkept)),
            Command("Save the recording…", self.programs.save_recording, 0, started),
        ]
        pictures = [
            Command("Save a PNG", captures.save_png, keys.SAVE_PNG, started),
            Command("Save a GIF", captures.save_gif, keys.SAVE_GIF, started),
            Command("Reveal the PNGs and GIFs", lambda: reveal(self.workspace, captures.folder)),
            Command("Choose their folder…", captures.choose_folder),
        ]
        machine = []
        if launch and launch.path.suffix.lower() == ".lua":
            for kind, each in MACHINES.items():
                run_as = Command(f"Run as {each.title}", partial(self.programs.run_as, kind))
                machine.append((run_as, kind == launch.kind))
        if launch and not self.machine.counts_cycles:
            for rate in REFRESH_RATES:
                restart = partial(self.programs.set_refresh_rate, rate)
                machine.append(
                    (Command(f"Refresh at {rate} Hz", restart), rate == launch.refresh_rate)
                )
            overlay = Command(
                "Reveal the files that this program saved",
                lambda: reveal(self.workspace, save_folder(launch)),
            )
            machine.append((overlay, False))
        else:
            label = "Paste sent pictures into the sprite sheet"
            paste = Command(label, partial(self._flip, "paste_pictures"))
            machine.append((paste, self.options.paste_pictures))
        samples = [
            Command(f"Open {name}", lambda file=file: self.open(asset(file)))  # type: ignore[misc]
            for name, file in SAMPLES.items()
        ]
        groups = [[(each, False) for each in group] for group in (history, pictures, samples)]
        small = Command("Capture at true size", captures.toggle_size)
        groups[1].append((small, captures.at_true_size))
        return [*groups[:2], machine, groups[2]]

    def _flip(self, option: str) -> None:
        setattr(self.options, option, not getattr(self.options, option))

    def debug_views(self) -> Sequence[View]:
        if self.debugger is None:
            from workbench.ui.panels.console.debug import Debugger
            from workbench.ui.panels.console.debug.pins import draw_on_timeline

            self.debugger = Debugger(self.workspace, self.session)
            self.timeline.draw_over = partial(draw_on_timeline, self.debugger.controls)
        return [
            View("timeline", f"{icons.ICON_FA_TIMELINE}  Timeline", self.timeline.draw, "timeline"),
            View("log", f"{icons.ICON_FA_LIST}  Log", partial(draw_log, self.session), "log"),
            *self.debugger.views(),
        ]

    def unsaved(self) -> Sequence[Unsaved]:
        return self.debugger.unsaved() if self.debugger else ()

    def ready(self) -> bool:
        session = self.session
        if self.workspace.layout not in ("all", "debug", self.key):
            return True
        if session.loading:
            return False
        return session.cursor >= OPENING_FRAMES or not session.running

    def close(self) -> None:
        self.speaker.close()
        self.session.close()
        if self._viewer_folder:
            self._viewer_folder.cleanup()
