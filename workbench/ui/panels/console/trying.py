"""Runs the workspace's trial, and follows it as it changes."""

from dataclasses import replace

from workbench.console import Kind, Launch
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.programs import Programs
from workbench.ui.trial import Trial


class Trying:
    def __init__(self, programs: Programs, controller: Controller) -> None:
        self._programs, self._controller = programs, controller
        self._trial: Trial | None = None
        # The overlay that was last sent, and the history that it went into.
        self._sent: object = None

    def update(self) -> None:
        programs, session = self._programs, self._programs.session
        trial, was, launch = programs.workspace.trial, self._trial, session.launch
        self._trial = trial
        if trial is None:
            return
        path = trial.cart.path.absolute()
        if trial is not was:
            programs.start(Launch(path, kind=Kind.PICO8, carts={path: trial.cart}))
        elif session.loading or not launch:
            return
        elif path not in launch.carts:
            programs.workspace.trial = None
        elif launch.carts[path] != trial.cart:
            session.loader.reload(replace(launch, carts={path: trial.cart}))
        elif session.wants_input and self._sent != (trial.overlay, session.history):
            self._sent = trial.overlay, session.history
            self._controller.send([trial.overlay])
