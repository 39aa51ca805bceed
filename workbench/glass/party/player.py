"""Plays an effect without ever waiting for it, and falls back to the last version that worked."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from workbench.glass.party.effect import Effect, EffectError, EffectProcess
from workbench.glass.party.mesh import Mesh
from workbench.glass.party.protocol import Request
from workbench.jobs import Job, Latest

VERSIONS_KEPT = 16
# A number that needs the compiler waits until it has stood still for this long.
REST_SECONDS = 0.15


class _Run:
    """One version and its tweaks in their process, with at most one frame on its way."""

    def __init__(self, effect: Effect, wake: Callable[[], object]) -> None:
        # The tweak that it has drawn last, and the one that it is to draw.
        self.effect = self.wanted = effect
        self.process = EffectProcess(effect)
        self._frames: Latest[tuple[Effect, Mesh]] = Latest()
        self._wake = wake

    def poll(self, request: Request) -> Mesh | None:
        """Return a frame that has arrived, and ask for the next if it would be another."""
        frames, mesh = self._frames, None
        if frames.collect() and frames.value:
            self.effect, mesh = frames.value
            if mesh.is_behind:
                frames.ask_again()
        if error := frames.error:
            self._frames = Latest()
            raise error
        frames.want((self.wanted, request), partial(self._ask, self.wanted, request))
        return mesh

    def _ask(self, effect: Effect, request: Request) -> Job[tuple[Effect, Mesh]]:
        return Job("", lambda _: (effect, self.process.draw(request, effect))).start(self._wake)

    def close(self) -> None:
        self.process.kill()
        if frame := self._frames.pending:
            frame.add_done_callback(lambda _: self.process.close())
        else:
            self.process.close()


class Player:
    """Plays the newest version of an effect that works.

    A new version takes over once it has drawn a frame. `wake` is called from another thread.
    """

    def __init__(self, wake: Callable[[], object]) -> None:
        self.mesh: Mesh | None = None
        # Why the newest version is not the one that plays.
        self.error: EffectError | None = None
        self._wake = wake
        self._playing: _Run | None = None
        self._trial: _Run | None = None
        self._earlier: deque[Effect] = deque(maxlen=VERSIONS_KEPT)
        # The newest tweak that has not been compiled, and when it came.
        self._tweak: Effect | None = None
        self._tweaked_at, self._needs_compiling = 0.0, False

    @property
    def playing(self) -> Effect | None:
        return self._playing.effect if self._playing else None

    @property
    def starting(self) -> bool:
        return self._trial is not None

    def play(self, effect: Effect) -> None:
        self.error = self._tweak = None
        self._try(effect)

    def follow(self, effect: Effect) -> bool:
        """Go on playing with other numbers. Return False if more than numbers have changed."""
        runs = [run for run in (self._playing, self._trial) if run]
        if runs := [run for run in runs if effect.is_tweak_of(run.wanted)]:
            if self._trial and self._trial not in runs:
                self._try(None)
            for run in runs:
                run.wanted = effect
            self.error, self._tweak = None, effect
            self._tweaked_at, self._needs_compiling = time.perf_counter(), False
            self._wake()
        return bool(runs)

    def poll(self, request: Request) -> None:
        """Call once a frame. `mesh` is the newest drawing to have arrived."""
        if self._playing:
            self._poll_playing(self._playing, request)
        if self._tweak and self._needs_compiling and not self._trial:
            self._wake()
            if time.perf_counter() > self._tweaked_at + REST_SECONDS:
                self.play(self._tweak)
        if self._trial:
            self._poll_trial(self._trial, request)

    def stop(self) -> None:
        """End the processes, and forget every version."""
        self._try(None)
        if self._playing:
            self._playing.close()
        self._playing, self.error, self.mesh, self._tweak = None, None, None, None
        self._earlier.clear()

    def _poll_playing(self, run: _Run, request: Request) -> None:
        try:
            if (mesh := run.poll(request)) is not None:
                self._show(run, mesh)
        except EffectError as error:
            if error.effect == run.effect or not run.process.is_alive:
                self._earlier += dict.fromkeys([run.process.effect, run.effect])
                run.close()
                self._playing = None
                if not self._trial:
                    self._fall_back(error)
            elif error.effect == run.wanted:
                # Only the tweak failed. In C++ an array may still have its old size, so compile it.
                run.wanted, self._needs_compiling = run.effect, run.effect.is_cpp
                self.error = None if self._needs_compiling else error

    def _poll_trial(self, run: _Run, request: Request) -> None:
        try:
            mesh = run.poll(request)
        except EffectError as error:
            self._try(None)
            self._fall_back(error)
            return
        if mesh is not None:
            if self._playing:
                self._earlier.append(self._playing.effect)
                self._playing.close()
            self._playing, self._trial, self._needs_compiling = run, None, False
            self._show(run, mesh)

    def _show(self, run: _Run, mesh: Mesh) -> None:
        self.mesh = mesh
        if run.effect == self._tweak:
            self._needs_compiling = mesh.needs_compiling

    def _try(self, effect: Effect | None) -> None:
        if self._trial:
            self._trial.close()
        self._trial = None
        if effect:
            self._trial = _Run(effect, self._wake)
        self._wake()

    def _fall_back(self, error: EffectError) -> None:
        self.error = self.error or error
        while not (self._playing or self._trial) and self._earlier:
            if (version := self._earlier.pop()) != error.effect:
                self._try(version)
