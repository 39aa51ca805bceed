"""Steps through the parts of a picture, in the order that they are drawn."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui.widgets import controls


class DrawOrder:
    def __init__(self, part: str, tip: str) -> None:
        self.part, self._tip = part, tip
        self.total = 1
        # How many parts are drawn, or None for all.
        self.count: int | None = None

    @property
    def shown(self) -> int:
        return self.total if self.count is None else min(self.count, self.total)

    def step(self, parts: int) -> None:
        """Show one part more or fewer. Stepping past either end comes round to the other."""
        self._show((self.shown + parts) % (self.total + 1))

    def draw(self) -> None:
        imgui.push_item_flag(imgui.ItemFlags_.button_repeat, True)
        for icon, name, key, step in (
            (icons.ICON_FA_BACKWARD_STEP, "Previous", "Left", -1),
            (icons.ICON_FA_FORWARD_STEP, "Next", "Right", 1),
        ):
            if controls.tool(icon, f"{name} {self.part}", key, labelled=False):
                self.step(step)
            imgui.same_line()
        imgui.pop_item_flag()
        total = self.total
        changed, count = controls.whole_slider(
            "Drawn", self.shown, 0, total, total, f"%d of {total}", self._tip
        )
        if changed:
            self._show(count)

    def _show(self, count: int) -> None:
        self.count = count if count < self.total else None
