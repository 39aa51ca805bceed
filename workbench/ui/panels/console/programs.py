"""Which program runs and how: opening, restarting, and reloading when its files change."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.console import Kind, Launch
from workbench.console.kinds import MACHINES, find_system, resolve
from workbench.errors import WorkbenchError, about
from workbench.formats.cart import outside_include
from workbench.formats.reach import OutsideProject, allow_for_good, is_common
from workbench.pixels.image import IndexedImage
from workbench.recordings import replay_files
from workbench.recordings.tape import Tape
from workbench.runner.session import Session
from workbench.saves.backups import Offer
from workbench.ui.destinations import Claim
from workbench.ui.state import Workspace, chosen_outputs
from workbench.watching import Watch

FIRST_SAMPLE = "sun_skimmer.p8"
SAMPLES = {
    "Sun Skimmer": FIRST_SAMPLE,
    "the Riko4 demo": "riko4/demo/fireflies.lua",
    "the cart with a bug": "moth.p8",
}
# A plain .png is more likely a picture than a cart.
PREFERRED = tuple(
    {each for machine in MACHINES.values() for each in machine.suffixes} - {".png", ".rom"}
)


def claim(path: Path) -> Claim:
    if path.is_dir():
        system = find_system(path)
        return Claim.INSISTS if system and path.resolve() in (system, system.parent) else Claim.NO
    is_ours = path.name.lower().endswith((*PREFERRED, replay_files.SUFFIX))
    return Claim.PREFERS if is_ours else Claim.NO


class Programs:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self.workspace = workspace
        self.session = session
        stored = workspace.settings.get("console.refresh_rate", 60)
        self.refresh_rate = stored if stored in replay_files.REFRESH_RATES else 60
        self._watches: dict[Path, Watch] = {}
        # The launch for which the user has been asked to allow a folder.
        self._asked_for: Launch | None = None
        self._viewer_folder: TemporaryDirectory[str] | None = None

    def open(self, path: Path) -> None:
        if path.suffix.lower() == replay_files.SUFFIX:
            self._open_recording(path)
        else:
            self.start(Launch(path))

    def start(self, launch: Launch, offer: Offer | None = None) -> None:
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
        open_it = partial(self.session.loader.open, resolve(launch), offer)
        self._with_includes_allowed(launch.path, open_it)
        for watch in self._watches.values():
            watch.changed()

    def show_picture(self, image: IndexedImage) -> None:
        """Start the Riko4 program that shows a picture."""
        from workbench.ui.panels.console.received import stage_viewer

        self._viewer_folder = self._viewer_folder or TemporaryDirectory(prefix="workbench-")
        self.start(Launch(stage_viewer(image, Path(self._viewer_folder.name)), kind=Kind.WIKI))

    def is_viewer(self, launch: Launch) -> bool:
        return bool(self._viewer_folder and launch.path.is_relative_to(self._viewer_folder.name))

    def close(self) -> None:
        if self._viewer_folder:
            self._viewer_folder.cleanup()

    def _with_includes_allowed(self, cart: Path, then: Callable[[], object]) -> None:
        if refusal := outside_include(cart):
            self._ask_for(cart, refusal, partial(self._with_includes_allowed, cart, then))
        else:
            then()

    def _ask_for(self, program: Path, refusal: OutsideProject, then: Callable[[], object]) -> None:
        def allow() -> None:
            allow_for_good(refusal.folder)
            then()

        question = (
            f"{program.name} wants {refusal.file}, which is outside its project. Let carts and "
            f"programs read {refusal.folder}, and the folders in it, from now on?"
        )
        if is_common(refusal.folder):
            question += " It is safer to move the program and its files to a folder of their own."
        self.workspace.ask("A file outside the project", question, {"Allow this folder": allow})

    def keep_saves(self) -> None:
        def kept(backup: Path | None) -> None:
            old = f"; what it replaced is in {backup}" if backup else ""
            self.workspace.notify(f"Kept this run's save data{old}")

        self.session.when_done(self.session.keep_saves(), kept)

    def toggle(self) -> None:
        if self.session.playing:
            self.session.pause()
        else:
            self.session.play()
            self.workspace.next_focus = "console"

    def restart(self, offer: Offer | None = None) -> None:
        if launch := self.session.launch:
            self.start(launch if self.workspace.trial else replace(launch, carts={}), offer)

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
        problem, paths = self.session.problem, self.session.sources
        if problem and problem.where and problem.where.path not in paths:
            paths = [*paths, problem.where.path]
        if paths != list(self._watches):
            self._watches = {p: self._watches.get(p) or self.workspace.watch(p) for p in paths}
        launch = self.session.launch
        if sum(watch.changed() for watch in self._watches.values()) and launch:
            is_stale = launch.carts and not self.workspace.trial
            changed = replace(launch, carts={}) if is_stale else None
            self._with_includes_allowed(launch.path, partial(self.session.loader.reload, changed))
        if (run := self.session.run) and run.withheld and launch and launch != self._asked_for:
            self._asked_for = launch
            self._ask_for(launch.path, run.withheld, self.session.loader.reload)

    def _run_on_system(self, path: Path, kind: Kind, system: Path) -> None:
        self.start(Launch(path, system=system, kind=kind))

    def _record_to(self, path: Path) -> None:
        outputs = chosen_outputs(path, self.session.sources)

        def write(tape: Tape) -> None:
            notes = filter(None, [tape.disclosure, f"{len(tape):,} frames"])
            self.workspace.start(
                "",
                lambda _: {path: replay_files.encode_recording(path, tape)},
                partial(self.workspace.save, outputs, notes=list(notes)),
            )

        self.session.when_done(self.session.recording(), write)

    def _open_recording(self, path: Path) -> None:
        """Play a recording.

        Its program is the one that it names, or else the open one, or else one that the user picks.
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
        self._with_includes_allowed(program, partial(self.session.loader.open_recording, tape))
