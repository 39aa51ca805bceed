"""Which program runs and how: opening, restarting, and reloading when its files change."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.console import Kind, Launch
from workbench.console.kinds import MACHINES, MachineType, find_system, machine_of, resolve
from workbench.errors import WorkbenchError, about
from workbench.formats.cart import outside_include
from workbench.formats.cart_folders import allow_for_good
from workbench.recordings import replay_files
from workbench.recordings.tape import Tape
from workbench.runner.session import Session
from workbench.ui.destinations import Claim
from workbench.ui.state import Then, Unsaved, Workspace, chosen_outputs, nothing
from workbench.watching import Watch

# A plain .png is more likely a picture than a cart.
PREFERRED = tuple(
    {each for machine in MACHINES.values() for each in machine.suffixes} - {".png", ".rom"}
)


def claim(path: Path) -> Claim:
    if path.is_dir():
        system = find_system(path)
        return Claim.INSISTS if system and path.resolve() in (system, system.parent) else Claim.NO
    return (
        Claim.PREFERS if path.name.lower().endswith((*PREFERRED, replay_files.SUFFIX)) else Claim.NO
    )


class Programs:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self.workspace = workspace
        self.session = session
        stored = workspace.settings.get("console.refresh_rate", 60)
        self.refresh_rate = stored if stored in replay_files.REFRESH_RATES else 60
        self._watches: dict[Path, Watch] = {}

    def open(self, path: Path) -> None:
        if path.suffix.lower() == replay_files.SUFFIX:
            self._open_recording(path)
        else:
            self.start(Launch(path))

    def start(self, launch: Launch) -> None:
        """Start a run.

        Each run has new random numbers and today's date, as on the real machines.
        """
        launch = replace(
            launch,
            seed=secrets.randbits(31),
            date=int(time.time()),
            utc_offset=time.localtime().tm_gmtoff,
            refresh_rate=self.refresh_rate,
        )
        open_it = partial(self._leave_run, partial(self.session.open, resolve(launch)))
        self._with_includes_allowed(launch.path, open_it)
        for watch in self._watches.values():
            watch.changed()

    def _with_includes_allowed(self, cart: Path, then: Callable[[], object]) -> None:
        def allow(folder: Path) -> None:
            allow_for_good(folder)
            self._with_includes_allowed(cart, then)

        if file := outside_include(cart):
            question = (
                f"{cart.name} includes {file}, which is outside its project. "
                f"Let carts use the code files in {file.parent}?"
            )
            answers = {"Allow this folder": partial(allow, file.parent)}
            self.workspace.ask("Code outside the project", question, answers)
        else:
            then()

    @property
    def machine(self) -> MachineType:
        return machine_of(self.session.launch) if self.session.launch else MACHINES[Kind.PICO8]

    def unkept_files(self) -> list[Unsaved]:
        """Return the work that ending this run would lose. A cart's own score is not such work."""
        launch = self.session.launch
        if launch and self.machine.has_files and self.session.unkept:
            return [Unsaved(f"the files that {launch.path.name} saved", self.keep_saves)]
        return []

    def keep_saves(self, then: Then = nothing) -> None:
        def kept(backup: Path | None) -> None:
            old = f"; what it replaced is in {backup}" if backup else ""
            self.workspace.notify(f"Kept this run's save data{old}")
            then()

        self.session.when_done(self.session.keep_saves(), kept)

    def _leave_run(self, leave: Callable[[], object]) -> None:
        self.workspace.after_saving(self.unkept_files(), leave)

    def toggle(self) -> None:
        if self.session.playing:
            self.session.pause()
        else:
            self.session.play()
            self.workspace.next_focus = "console"

    def restart(self) -> None:
        if launch := self.session.launch:
            self.start(launch if self.workspace.trial else replace(launch, carts={}))

    def set_refresh_rate(self, rate: int) -> None:
        self.refresh_rate = rate
        self.workspace.settings.set("console.refresh_rate", rate)
        self.restart()

    def run_as(self, kind: Kind) -> None:
        """Overrule the guess at which machine a Lua file is for."""
        launch = self.session.launch
        assert launch
        if MACHINES[kind].needs_system and not find_system(launch.path):
            then = partial(self._run_on_system, launch.path, kind)
            self.workspace.ask_open("Choose Riko4's scripts folder", then, folders=True)
        else:
            self.start(Launch(launch.path, kind=kind))

    def save_recording(self) -> None:
        assert self.session.launch
        name = self.session.launch.path.name.split(".")[0] + replay_files.SUFFIX
        self.session.pause()
        self.workspace.ask_save("Save the recording", self._record_to, name, [replay_files.SUFFIX])

    def update(self) -> None:
        problem = self.session.problem
        paths = [
            *self.session.sources,
            *([problem.where.path] if problem and problem.where else []),
        ]
        if paths != list(self._watches):
            self._watches = {p: self._watches.get(p) or self.workspace.watch(p) for p in paths}
        launch = self.session.launch
        if sum(watch.changed() for watch in self._watches.values()) and launch:
            is_stale = launch.carts and not self.workspace.trial
            changed = replace(launch, carts={}) if is_stale else None
            self._with_includes_allowed(launch.path, partial(self.session.reload, changed))

    def _run_on_system(self, path: Path, kind: Kind, system: Path) -> None:
        self.start(Launch(path, system=system, kind=kind))

    def _record_to(self, path: Path) -> None:
        outputs = chosen_outputs(path, self.session.sources)

        def write(tape: Tape) -> None:
            self.workspace.start(
                "",
                lambda _: {path: replay_files.encode_recording(path, tape)},
                partial(self.workspace.save, outputs, notes=[f"{len(tape):,} frames"]),
            )

        self.session.when_done(self.session.recording(), write)

    def _open_recording(self, path: Path) -> None:
        """Play a recording.

        The program is looked for where it was, then among the open one, then asked for.
        """
        tape = replay_files.read_recording(path)
        running = [self.session.launch.path] if self.session.launch else []
        for program in (tape.launch.path, *running):
            with suppress(WorkbenchError):
                self._replay(path, tape, program)
                return
        title = f"Which file is {tape.launch.path.name}, the program of this recording?"
        self.workspace.ask_open(title, partial(self._replay, path, tape), folders=True)

    def _replay(self, path: Path, tape: Tape, program: Path) -> None:
        with about(path):
            tape, changed = replay_files.for_program(tape, program)
        if changed:
            self.workspace.notify(f"{program.name} has changed since {path.name} was recorded")
        open_it = partial(self._leave_run, partial(self.session.open_recording, tape))
        self._with_includes_allowed(program, open_it)
