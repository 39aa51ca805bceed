"""The write into a cart that the setup asks for, kept up to date, and tried on the console."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.console import Event
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart, included_files
from workbench.p8lua import fixed
from workbench.progress import Report
from workbench.rotate.pico8.cart_write import CartWrite, Choices, Target, Way
from workbench.rotate.pico8.costs import costed
from workbench.rotate.pico8.lua import transparency
from workbench.runner.trials import Rehearsal, rehearsals
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.trial import Trial


class Plan(NamedTuple):
    target: Target
    change: CartWrite | WorkbenchError


class CartPlans:
    def __init__(self, lab: Lab, path: Path, way: Way) -> None:
        self.lab, self.path = lab, path
        self.name, self.choices = "", Choices(way)
        self.plans: dict[Way, Slow[Plan]] = {each: Slow(lab.workspace) for each in Way}
        self._watches = list(map(lab.workspace.watch, [path, *included_files(path)]))
        self._disk_changes = 0
        self._rehearsed: dict[Cart, Rehearsal] = {}
        self._sheet_path = lab.sheet.path
        self._trial: Trial | None = None

    def plan(self, way: Way) -> Plan | str | None:
        """Return the plan, or why the cart cannot be read, or None while it is being made."""
        lab, slow = self.lab, self.plans[way]
        sheet, setup, name = lab.sheet, costed(lab.setup), self.name
        if lab.problem:
            return lab.problem
        bake = None if way is Way.LIVE else lab.bake
        reel = lab.reel_of(bake) if bake else None
        if bake is None and way is not Way.LIVE:
            return lab.turned.problem or None
        choices = replace(self.choices, way=way) if way is Way.ON_SHEET else Choices(way)

        def work(_: Report) -> Plan:
            target = Target(self.path, sheet, setup, name)
            with rehearsals(self._rehearsed) as rehearse:
                try:
                    return Plan(target, target.plan(choices, reel, rehearse))
                except WorkbenchError as refusal:
                    return Plan(target, refusal)

        self._disk_changes += sum(watch.changed() for watch in self._watches)
        slow.get((sheet, setup, bake, name, choices, self._disk_changes), work)
        return slow.problem or (None if slow.stale else slow.value)

    @property
    def is_trying(self) -> bool:
        return self._trial is not None and self.lab.workspace.trial is self._trial

    def try_out(self, change: CartWrite) -> None:
        workspace = self.lab.workspace
        self._trial = workspace.trial = Trial(change.cart, self._overlay(change))
        workspace.layout, workspace.next_focus = "trial", "console"
        if self.choices.way is not Way.LIVE:
            self.lab.change(method=self.lab.setup.bake_method)

    def follow(self) -> None:
        """Keep the trial in step with the setup. One that no longer fits stays as it was."""
        if self.lab.sheet.path != self._sheet_path and self.is_trying:
            self.lab.workspace.trial = None
        if not (self._trial and self.is_trying):
            return
        plan = self.plan(self.choices.way)
        latest = self.plans[self.choices.way].value
        if latest and isinstance(latest.change, CartWrite):
            self._trial.cart, self._trial.overlay = latest.change.cart, self._overlay(latest.change)
        refusal = plan.change if isinstance(plan, Plan) else plan
        if isinstance(refusal, str | WorkbenchError):
            self.lab.workspace.notify(f"The console shows the last change that fitted: {refusal}")

    def _overlay(self, change: CartWrite) -> Event:
        if change.is_called:
            return "overlay", ""
        setup = self.lab.setup
        numbers = transparency(change.addition.clear), *setup.position, setup.angle, self.lab.frame
        return "overlay", change.name, *map(fixed.from_float, numbers)
