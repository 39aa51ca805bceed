"""The Rig view as a whole: its tools, the rig, the timeline, and its commands."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui import theme
from workbench.ui.commands import Command, under
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import sentence
from workbench.ui.panels.rotation.rig import parts
from workbench.ui.panels.rotation.rig.board import HINTS, Board
from workbench.ui.panels.rotation.rig.editor import JOINTS, LASSO, POINT, POSE, RigEditor
from workbench.ui.panels.rotation.rig.source_dialog import SourceDialog
from workbench.ui.panels.rotation.rig.timeline import KeyGrid
from workbench.ui.panels.rotation.stack_controls import StackControls
from workbench.ui.theme import em
from workbench.ui.widgets import controls

TOOLS = {
    POSE: (icons.ICON_FA_HAND, imgui.Key.v),
    JOINTS: (icons.ICON_FA_CIRCLE_NODES, imgui.Key.j),
    LASSO: (icons.ICON_FA_SCISSORS, imgui.Key.l),
    POINT: (icons.ICON_FA_CROSSHAIRS, imgui.Key.o),
}
SAMPLES = "tank", "fighter", "fire_engine"


class RigView:
    def __init__(self, lab: Lab, show: Callable[[], object]) -> None:
        """`show` brings this view forward."""
        self.lab, self._show = lab, show
        self.editor = RigEditor(lab)
        self.board, self.timeline = Board(self.editor), KeyGrid(self.editor)
        self.stacks = StackControls(lab)

    def reset(self) -> None:
        self.editor.tool, self.editor.chosen = POSE, ""
        self.board.canvas.fit()

    def take_layers(self) -> None:
        self.editor.take_layers()
        self._show()

    def add_part(self) -> None:
        SourceDialog(self.editor, False, self._show).start()

    def add_drawing(self) -> None:
        SourceDialog(self.editor, True, self._show).start()

    def _use(self, tool: str) -> None:
        self.editor.tool = tool
        self._show()

    def _animate(self) -> None:
        self.editor.add_motion()
        self._show()

    def step(self, by: int) -> None:
        self.lab.show_frame((self.lab.step + by) % len(self.lab.frames))

    def commands(self, is_shown: bool) -> list[Command]:
        lab, editor, usable = self.lab, self.editor, not self.lab.problem
        has_keys, can_split = is_shown and bool(lab.motion), usable and lab.layer_count > 1
        tools = (
            Command(f"{n} tool", partial(self._use, n), key, usable, is_shown and n == editor.tool)
            for n, (_, key) in TOOLS.items()
        )
        samples = (
            Command(f"Open the sample {name.replace('_', ' ')}", partial(lab.open_sample, name))
            for name in SAMPLES
        )
        return [
            *under(
                "Rig",
                Command("Make the layers into parts", self.take_layers, enabled=can_split),
                Command("Add a part…", self.add_part, enabled=usable),
                Command("Add a drawing at another angle…", self.add_drawing, enabled=usable),
            ),
            *under("Rig/Tool", *tools),
            *under(
                "Rig",
                Command("New animation", self._animate, enabled=usable),
                Command("Set a key", editor.add_key, imgui.Key.k, has_keys),
                Command("Remove the key", editor.remove_key, imgui.Key.delete, has_keys),
                Command("Previous frame", partial(self.step, -1), imgui.Key.comma),
                Command("Next frame", partial(self.step, 1), imgui.Key.period),
            ),
            *under("Rig", *samples),
        ]

    def draw(self) -> None:
        lab = self.lab
        if lab.problem:
            controls.message(sentence(lab.problem), theme.WARNING)
            return
        self._draw_tools()
        room = imgui.get_content_region_avail()
        gap = imgui.get_style().item_spacing.y
        self.board.draw((room.x, max(room.y - self.timeline.height - gap, em(6))))
        self.timeline.draw()

    def draw_sidebar(self) -> None:
        parts.draw_sidebar(self.editor, self.stacks, self.add_drawing)

    def _draw_tools(self) -> None:
        editor, lab = self.editor, self.lab
        for name, (icon, key) in TOOLS.items():
            tip = f"{HINTS[name]} ({str(key.name).upper()})"
            if controls.tool(icon, name, tip, on=editor.tool == name):
                editor.tool = name
            imgui.same_line(0, em(1) if name == POINT else 1)
        tip = "Take a part from this sheet or another file"
        if controls.tool(icons.ICON_FA_PLUS, "Add part…", tip):
            self.add_part()
        if lab.setup.rig.is_uncut and lab.layer_count > 1:
            imgui.same_line()
            if controls.primary(f"Make its {lab.layer_count} layers into parts###Layers"):
                editor.take_layers()
