"""How an effect's loop gets back to its start: by its period, by a cross-fade, or by a cut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from workbench.glass import export
from workbench.jobs import Job, Latest
from workbench.progress import Report
from workbench.ui.panels.glass.form import Form
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

if TYPE_CHECKING:
    from workbench.glass.party.take import Take

SEAMLESS, FADE, CUT = "Seamless", "Cross-fade", "Cut"


def _key(take: "Take") -> object:
    """The mouse is left out, or each move of it would start the search again."""
    return take.effect, take.canvas, take.values


class EffectLoop:
    def __init__(self, workspace: Workspace, form: Form[export.Loop]) -> None:
        self.ending = SEAMLESS
        self.period = Latest[float | None]()
        self._workspace, self._form = workspace, form

    def rest(self) -> None:
        """Stop looking for a period."""
        self.period.abandon(None)

    def planned(self, take: "Take", time: float) -> Callable[[Report], export.Loop]:
        """Return what gives an export its loop. That may have to look for the period first."""
        loop, period = self._form.value, self.period.value
        if self.ending != SEAMLESS:
            loop = loop.fitted(None) if self.ending == FADE else loop
            return lambda _: loop
        if self.period.answered == _key(take):
            return lambda _: loop.fitted(period)
        return lambda report: loop.fitted(take.period(time, report))

    def draw(self, take: "Take", time: float, draw_length: Callable[[], None]) -> None:
        controls.field("Ending")
        self.ending = controls.segmented([SEAMLESS, FADE, CUT], self.ending)
        search = self.period
        search.collect()
        search.abandon(_key(take) if self.ending == SEAMLESS else None)
        if self.ending == SEAMLESS and not imgui.is_any_item_active():
            search.want(_key(take), partial(self._workspace.start, "", partial(take.period, time)))
        if self.ending == SEAMLESS and search.answered != _key(take):
            if search.error:
                controls.message(str(search.error))
            else:
                done = search.pending.fraction if isinstance(search.pending, Job) else 0
                imgui.progress_bar(done, (-1, 0), "Looking for its period")
                self._workspace.animate()
        elif self.ending == SEAMLESS and search.value:
            controls.message(f"It repeats every {search.value:.2f} s, so the loop does too.")
        else:
            draw_length()
            remarks = {
                SEAMLESS: "It does not repeat, so its last second fades into its start.",
                FADE: "Its last second fades into its start.",
                CUT: "It jumps unless the effect repeats in that time.",
            }
            controls.message(remarks[self.ending])
