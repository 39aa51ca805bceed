"""The console's commands, for its menus, its keys and the command palette."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from workbench.console.kinds import MACHINES, save_folder
from workbench.recordings.replay_files import REFRESH_RATES
from workbench.resources import asset
from workbench.ui.commands import Command, Standard, under
from workbench.ui.panels.console import keys
from workbench.ui.panels.console.captures import Captures, reveal
from workbench.ui.panels.console.programs import SAMPLES, Programs
from workbench.ui.panels.console.toolbar import Preferences
from workbench.ui.state import chosen_outputs

if TYPE_CHECKING:
    from workbench.ui.panels.console.debug import Debugger

NEW_CART = "new_cart.p8"


class MenuHost(Protocol):
    """What the commands need of the panel."""

    debugger: "Debugger | None"

    def open_debugger(self) -> "Debugger": ...
    def debug(self) -> None: ...
    def export(self) -> None: ...


class ConsoleMenus:
    def __init__(
        self, host: MenuHost, programs: Programs, captures: Captures, options: Preferences
    ) -> None:
        self._host, self.programs, self.captures, self.options = host, programs, captures, options
        self.session, self.workspace = programs.session, programs.workspace

    def commands(self) -> Sequence[Command]:
        session, captures, options = self.session, self.captures, self.options
        started, ahead = session.frame is not None, not session.at_head
        samples = (
            Command(f"Open {name}", partial(self.programs.open, asset(file)))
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
            *under("Debug", Command("Open the debugger", self._host.debug)),
            *(self._host.debugger.commands() if self._host.debugger else ()),
            Command("Save the recording…", self.programs.save_recording, 0, started),
            Command("Keep this run's save data", self.programs.keep_saves, 0, bool(session.unkept)),
        ]

    def _standard_commands(self) -> list[Command]:
        session, code = self.session, self._host.debugger.code if self._host.debugger else None
        editor = code.document.editor if code and code.document else None
        history = [
            Standard.UNDO(session.loader.undo, bool(session.run and session.run.branches)),
            Standard.REDO(
                partial(session.loader.undo, -1), bool(session.run and session.run.undone)
            ),
        ]
        is_typing = editor and editor.focused and self.workspace.layout == "debug"
        is_one_text = [each.suffix.lower() for each in session.sources] in ([".p8"], [".lua"])
        return [
            Standard.NEW(self._ask_new),
            Standard.SAVE(
                lambda: self._host.open_debugger().code.save(), bool(code and code.can_save)
            ),
            Standard.SAVE_AS(lambda: self._host.open_debugger().code.save_as(), is_one_text),
            Standard.EXPORT(self._host.export, session.frame is not None),
            *(editor.history_commands() if editor and is_typing else history),
        ]

    def _machine_commands(self) -> list[Command]:
        launch, programs, commands = self.session.launch, self.programs, []
        if launch and not self.programs.machine.counts_cycles:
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

    def _ask_new(self) -> None:
        def start(path: Path) -> None:
            self.programs.open(path)
            self._host.debug()

        def write(path: Path) -> None:
            files = {path: asset(NEW_CART).read_bytes()}
            self.workspace.save(
                chosen_outputs(path, is_cart=True), files, then=partial(start, path)
            )

        self.workspace.ask_save("Name your new cart", write, "game.p8", [".p8"])

    def _flip(self, option: str) -> None:
        setattr(self.options, option, not getattr(self.options, option))
