"""Plays an effect without ever waiting for it, and falls back to the last version that worked."""

from collections import deque
from collections.abc import Callable
from functools import partial

from workbench.glass.party.effect import Effect, EffectError, EffectProcess
from workbench.glass.party.mesh import Mesh
from workbench.glass.party.protocol import Request
from workbench.jobs import Job, Latest

VERSIONS_KEPT = 16


class _Run:
    """One version in its process, with at most one frame on its way."""

    def __init__(self, effect: Effect, wake: Callable[[], object]) -> None:
        self.effect = effect
        self._frames: Latest[Mesh] = Latest()
        self._process = EffectProcess(effect)
        self._wake = wake

    def poll(self, request: Request) -> Mesh | None:
        """Return a frame that has arrived, and ask for the next if it would be another."""
        arrived = self._frames.collect()
        if self._frames.error:
            raise self._frames.error
        if arrived and self._frames.value and self._frames.value.is_behind:
            self._frames.ask_again()
        self._frames.want(request, partial(self._ask, request))
        return self._frames.value if arrived else None

    def _ask(self, request: Request) -> Job[Mesh]:
        return Job("", lambda _: self._process.draw(request)).start(self._wake)

    def close(self) -> None:
        self._process.kill()
        if frame := self._frames.pending:
            frame.add_done_callback(lambda _: self._process.close())
        else:
            self._process.close()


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

    @property
    def playing(self) -> Effect | None:
        return self._playing.effect if self._playing else None

    @property
    def starting(self) -> bool:
        return self._trial is not None

    def play(self, effect: Effect) -> None:
        self.error = None
        self._try(effect)

    def poll(self, request: Request) -> None:
        """Call once a frame. `mesh` is the newest drawing to have arrived."""
        if self._playing:
            try:
                self._show(self._playing.poll(request))
            except EffectError as error:
                self._playing.close()
                self._playing = None
                if not self._trial:
                    self._fall_back(error)
        if self._trial:
            try:
                mesh = self._trial.poll(request)
            except EffectError as error:
                self._try(None)
                self._fall_back(error)
                return
            if mesh is not None:
                if self._playing:
                    self._earlier.append(self._playing.effect)
                    self._playing.close()
                self._playing, self._trial, self.mesh = self._trial, None, mesh

    def stop(self) -> None:
        """End the processes, and forget every version."""
        self._try(None)
        if self._playing:
            self._playing.close()
        self._playing, self.error, self.mesh = None, None, None
        self._earlier.clear()

    def _show(self, mesh: Mesh | None) -> None:
        if mesh is not None:
            self.mesh = mesh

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
