"""Takes the console's draft, and brings its run and its marks back at the next start."""

from pathlib import Path

from workbench.errors import about
from workbench.formats.json_files import fit
from workbench.recordings.tape import Tape
from workbench.resources import asset
from workbench.ui.drafts import Snapshot, as_it_is
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.programs import FIRST_SAMPLE, Programs
from workbench.ui.panels.console.state import ConsoleState, Marks, with_run


class ConsoleComeback:
    def __init__(self, programs: Programs, controller: Controller) -> None:
        self._programs, self._session, self._controller = programs, programs.session, controller
        # A draft whose run has not been replayed yet. Until it has, snapshots repeat it.
        self._waiting: ConsoleState | None = None

    def snapshot(self, marks: Marks) -> Snapshot | None:
        session, launch, waiting = self._session, self._session.launch, self._waiting
        is_another = session.run or (waiting and launch and str(launch.path) != waiting.program)
        if waiting and (session.loading or not is_another):
            return Snapshot(as_it_is, (waiting,), (Path(waiting.program),))
        self._waiting = None
        if not launch or self._programs.is_viewer(launch):
            return None
        is_untouched = marks == Marks() and not self._controller.has_pressed
        if launch.path == asset(FIRST_SAMPLE) and is_untouched:
            return None
        files = tuple(each for each in session.sources if not each.is_relative_to(asset("")))
        # A trial's cart is not on disk, so its run could not be played again.
        if not (run := session.run) or not (inputs := run.inputs) or launch.carts:
            return Snapshot(ConsoleState, (str(launch.path), marks), files)
        tape, place = run.history.tape, (run.saved_to, session.cursor, session.visit)
        return Snapshot(with_run, (Tape(tape.launch, tape.digest, inputs), marks, *place), files)

    def restore(self, state: object, files_changed: bool) -> ConsoleState:
        """Start on the run, and return the state, whose marks are the debugger's to restore."""
        kept = fit(state, ConsoleState)
        with about(program := Path(kept.program)):
            program.stat()
        if kept.recording:
            visit = None if files_changed else kept.visit
            self._session.loader.resume(kept.tape(), kept.saved_to, kept.cursor, visit)
        else:
            self._programs.open(program)
        self._waiting, self._controller.has_pressed = kept, True
        return kept
