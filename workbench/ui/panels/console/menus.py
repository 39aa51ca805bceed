"""The console's commands, for its menus, its keys and the command palette."""

from collections.abc import Sequence
from dataclasses import replace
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
        programs, started, ahead = self.programs, session.frame is not None, not session.at_head
        samples = (
            Command(f"Open {name}", partial(programs.open, asset(file)))
            for name, file in SAMPLES.items()
        )
        return [
            *self._standard_commands(),
            *under("File", Command("Save the recording…", programs.save_recording, 0, started)),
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
                Command("Run or pause", programs.toggle, keys.RUN, session.can_run),
                Command("Step forward", session.step, keys.STEP, session.can_run),
                Command("Step back", partial(session.step, -1), keys.STEP_BACK, session.cursor > 0),
                Command("Play back the recorded inputs", partial(session.play, True), 0, ahead),
                Command("Restart", programs.restart, keys.RESTART),
                Command("Keep this run's save data", programs.keep_saves, 0, bool(session.unkept)),
            ),
            *self._machine_commands(),
            *under("Debug", Command("Open the debugger", self._host.debug)),
            *(self._host.debugger.commands() if self._host.debugger else ()),
        ]

    def _standard_commands(self) -> list[Command]:
        session, code = self.session, self._host.debugger.code if self._host.debugger else None
        editor = code.document.editor if code and code.document else None
        run, undo, open_debugger = session.run, session.loader.undo, self._host.open_debugger
        history = [
            Standard.UNDO(undo, bool(run and run.branches)),
            Standard.REDO(partial(undo, -1), bool(run and run.undone)),
        ]
        is_typing = editor and editor.focused and self.workspace.layout == "debug"
        is_one_text = [each.suffix.lower() for each in session.sources] in ([".p8"], [".lua"])
        return [
            Standard.NEW(self._ask_new),
            Standard.SAVE(lambda: open_debugger().code.save(), bool(code and code.can_save)),
            Standard.SAVE_AS(lambda: open_debugger().code.files.save_as(), is_one_text),
            Standard.EXPORT(self._host.export, session.frame is not None),
            *(editor.history_commands() if editor and is_typing else history),
        ]

    def _machine_commands(self) -> list[Command]:
        launch, programs, commands = self.session.launch, self.programs, []
        if launch and not self.session.machine.counts_cycles:
            show = partial(reveal, self.workspace, save_folder(launch))
            commands += under("Run", Command("Show the files that this program saved", show))
            for rate in REFRESH_RATES:
                choice = Command(f"Refresh at {rate} Hz", partial(programs.set_refresh_rate, rate))
                is_set = rate == launch.refresh_rate
                commands.append(replace(choice, ticked=is_set, menu="Run/Refresh rate"))
        else:
            label, is_on = "Paste sent pictures into the sprite sheet", self.options.paste_pictures
            flip = partial(self._flip, "paste_pictures")
            commands += under("Run", Command(label, flip, ticked=is_on))
        if launch and launch.path.suffix.lower() == ".lua":
            for kind, each in MACHINES.items():
                choice = Command(f"Run as {each.title}", partial(programs.run_as, kind))
                commands.append(replace(choice, ticked=kind == launch.kind, menu="Run/Machine"))
        return commands

    def _ask_new(self) -> None:
        def start(path: Path) -> None:
            self.programs.open(path)
            self._host.debug()

        def write(path: Path) -> None:
            outputs, data = chosen_outputs(path, is_cart=True), asset(NEW_CART).read_bytes()
            self.workspace.save(outputs, {path: data}, then=partial(start, path))

        self.workspace.ask_save("Name your new cart", write, "game.p8", [".p8"])

    def _flip(self, option: str) -> None:
        setattr(self.options, option, not getattr(self.options, option))
