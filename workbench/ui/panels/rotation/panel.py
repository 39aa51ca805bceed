"""The panel itself: its views, its commands, and what it takes from the other panels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.formats.sheets import ASEPRITE_SUFFIXES, PICTURE_SUFFIXES, suffix_of
from workbench.pixels.animation import still
from workbench.pixels.image import IndexedImage
from workbench.rotate.opening import first_setup, whole_setup
from workbench.rotate.redraw import first_use
from workbench.rotate.setup_files import SUFFIX
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.ui import theme
from workbench.ui.commands import ALT, SHIFT, Command, Standard, under
from workbench.ui.destinations import Cells, Claim
from workbench.ui.drafts import Snapshot
from workbench.ui.panel import Panel
from workbench.ui.panels.rotation.artefacts import ArtefactView
from workbench.ui.panels.rotation.baking import Baking
from workbench.ui.panels.rotation.compare import Compare
from workbench.ui.panels.rotation.exports import Exports
from workbench.ui.panels.rotation.files import SetupFiles
from workbench.ui.panels.rotation.lab import SNAP_STEPS, Lab
from workbench.ui.panels.rotation.light import LightView
from workbench.ui.panels.rotation.pictures import sentence
from workbench.ui.panels.rotation.rig.view import RigView
from workbench.ui.panels.rotation.sidebar import Sidebar
from workbench.ui.panels.rotation.stage import GUIDES, PIVOT, TRUE_SIZE, Stage
from workbench.ui.panels.rotation.toolbar import RotationToolbar
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

TURN, RIG, LIGHT, ARTEFACTS, BAKE = "Turn", "Rig", "Light", "Artefacts", "Bake"
# Seconds after the start, by which Redraw is compiled even if this panel has not been shown.
PREPARE_AFTER = 8
NUDGES = {
    "left": (imgui.Key.left_arrow, -1, 0),
    "right": (imgui.Key.right_arrow, 1, 0),
    "up": (imgui.Key.up_arrow, 0, -1),
    "down": (imgui.Key.down_arrow, 0, 1),
}


class RotationPanel(Panel):
    key = "rotation"
    title = "Rotation"
    icon = icons.ICON_FA_ROTATE
    tasks = ("Sprite", "Rig")
    invitation = "Turn my sprite"
    gestures = (
        ("Click or drag on the sheet", "Select a sprite, or cells of a grid"),
        ("Ctrl+click on the sheet", "Add a frame, or take one away"),
        ("Drag the picture", "Turn the sprite"),
        ("Drag the pivot", "Move the pivot"),
        ("Shift+drag the picture", "Move the sprite on PICO-8's screen"),
        ("Drag a rig's part", "Turn it about its joint"),
        ("Drag a ring, or Shift+drag a part", "Bend two parts to reach there"),
        ("Ctrl+drag a rig's part", "Move it off its joint"),
        ("Drag the lamp, in Light", "Say where the art is lit from"),
        ("Drag on a baked frame", "Retouch it"),
        ("Alt+click a baked frame", "Pick up a colour"),
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        sample = load_sheet(None)
        self.lab = lab = Lab(workspace, sample, first_setup(sample))
        self.files = SetupFiles(lab, self._loaded)
        self._chosen_view = TURN
        self.rig = RigView(lab, partial(self.show, RIG))
        self.stage = Stage(lab, set(GUIDES))
        self.light = LightView(lab, self.stage)
        self.sidebar = Sidebar(lab, self.rig.take_layers, self.light.draw_switch)
        self.compare = Compare(lab)
        self.artefacts = ArtefactView(lab)
        self.exports = Exports(lab)
        self.baking = Baking(lab, self.exports)
        self.toolbar = RotationToolbar(lab, self.files, self.exports, self._toggle_spin)
        self._views = {
            TURN: self._draw_turn,
            RIG: self.rig.draw,
            LIGHT: self.light.draw,
            "Compare": self.compare.draw,
            ARTEFACTS: self.artefacts.draw,
            BAKE: self.baking.draw,
            "Lua": self.exports.lua.draw,
        }
        self._has_prepared = False
        self._reset_views()

    def claim(self, path: Path) -> Claim:
        suffix = suffix_of(path)
        if suffix in (".png", ".apng", ".gif", *ASEPRITE_SUFFIXES, SUFFIX):
            return Claim.PREFERS
        return Claim.CAN if suffix in PICTURE_SUFFIXES else Claim.NO

    def open(self, path: Path) -> None:
        self.files.open(path)

    def begin(self) -> None:
        self.files.ask_open()

    def receive(self, image: IndexedImage, name: str) -> None:
        self.files.open_sheet(Sheet(still(image), name))

    def receive_cells(self, sheet: IndexedImage, name: str, cells: Cells) -> None:
        received, grid = Sheet(still(sheet), name), cells.grid
        corners = tuple(grid.corner(each, received.animation.size) for each in cells.numbers)
        setup = whole_setup(received).selecting(
            corners=corners, size=grid.cell, duration=cells.duration, grid=grid
        )
        self.files.open_sheet(received, setup)

    def _toggle_pico8(self) -> None:
        self.lab.toggle_pico8()
        self._reset_views()

    def unsaved(self) -> Sequence[Unsaved]:
        return self.files.unsaved()

    def snapshot(self) -> Snapshot | None:
        return self.files.snapshot(self._chosen_view)

    def restore(self, state: object, files_changed: bool) -> None:
        self._chosen_view = self.files.restore(state)

    def _loaded(self) -> None:
        self._reset_views()
        if len(self.lab.setup.rig.parts) > 1 and self._chosen_view == TURN:
            self._chosen_view = RIG

    def _reset_views(self) -> None:
        self.rig.reset()
        self.light.reset()
        guides = set(GUIDES) - {TRUE_SIZE} if self.lab.sheet.is_pico8 else {PIVOT, TRUE_SIZE}
        self.stage.overlays = guides
        self.compare.fit()
        self.baking.canvas.fit()
        for each in self.stage, self.sidebar.picker, self.toolbar.picker:
            each.canvas.fit()

    def update(self) -> None:
        # Until a view asks for a picture again, none is on its way.
        self.lab.preview.exact = self.rig.board.is_exact = True
        self.files.update()
        # The other panels get the first seconds to themselves.
        if imgui.get_time() > PREPARE_AFTER:
            self._prepare_redraw()
        if not imgui.is_any_mouse_down():
            self.lab.settle()
        if self.exports.plans:
            self.exports.plans.follow()

    def ready(self) -> bool:
        return self.lab.preview.exact and self.rig.board.is_exact

    def _toggle_spin(self) -> None:
        self.lab.toggle_spin()
        if self.view == RIG:
            self._chosen_view = TURN

    def _step(self, sign: int) -> None:
        lab = self.lab
        if self.view == RIG:
            self.rig.step(-sign)
            return
        steps = lab.setup.directions if self.view == BAKE else SNAP_STEPS if lab.snapping else 64
        lab.stop_at((round(lab.setup.angle * steps) + sign) % steps / steps)

    def _nudge(self, across: float, down: float) -> None:
        x, y = self.lab.setup.pivot
        self.lab.change(pivot=(x + across, y + down))

    @property
    def maximised(self) -> bool:
        return self.workspace.layout == self.key

    @property
    def view(self) -> str:
        """The view on show. All but Turn need the whole window."""
        return self._chosen_view if self.maximised and self._chosen_view in self.views else TURN

    @property
    def views(self) -> list[str]:
        offered = {"Lua": self.lab.sheet.is_pico8, ARTEFACTS: self.lab.runs_in_cart}
        offered[LIGHT] = offered["Compare"] = not self.lab.setup.rig.is_solid
        return [name for name in self._views if offered.get(name, True)]

    def show(self, view: str) -> None:
        self._chosen_view = view
        self.workspace.reveal(self.key, maximise=view != TURN)

    def commands(self) -> Sequence[Command]:
        lab, exports, files, usable = self.lab, self.exports, self.files, not self.lab.problem
        remove_retouches = partial(lab.change, retouches=())
        shows = (
            Command(f"Show {v}", partial(self.show, v), ticked=v == self.view) for v in self.views
        )
        nudges = (
            Command(f"Nudge the pivot {name}{half}", partial(self._nudge, x * by, y * by), chord)
            for name, (key, x, y) in NUDGES.items()
            for half, by, chord in (("", 1, SHIFT + key), (" by half a pixel", 0.5, ALT + key))
        )
        return [
            Standard.NEW(lambda: files.open_sheet(load_sheet(None))),
            Standard.SAVE(files.save),
            Standard.SAVE_AS(files.save_as),
            Standard.EXPORT(exports.export, usable),
            *under("File", Command("Write into cart…", exports.write_into_cart, enabled=usable)),
            Standard.UNDO(lab.undo, lab.history.can_undo),
            Standard.REDO(lab.redo, lab.history.can_redo),
            *under(
                "Edit",
                Command("Copy call", exports.lua.copy_call, enabled=usable),
                Command("Copy Lua", exports.lua.copy_lua, enabled=usable),
                Command("Remove all retouches", remove_retouches, 0, bool(lab.setup.retouches)),
            ),
            *under("View", *shows),
            *under(
                "Sprite",
                Command("Spin", self._toggle_spin, imgui.Key.space, ticked=lab.spinning),
                Command("Snap to 1/8 turns", lab.toggle_snap, ticked=lab.snapping),
                Command("Play the animation", lab.toggle_playing, imgui.Key.p, ticked=lab.playing),
            ),
            *under(
                "Sprite",
                Command("Treat as a PICO-8 sheet", self._toggle_pico8, ticked=lab.sheet.is_pico8),
                Command("Run in console", exports.lua.run_demo, enabled=usable),
            ),
            *under(
                "Sprite",
                Command("Keep the light", self.light.toggle, ticked=bool(lab.setup.rig.light)),
                Command("Open the sample beetle", partial(lab.open_sample, "beetle")),
            ),
            *self.rig.commands(self.view == RIG),
            Command("Step anticlockwise", partial(self._step, 1), imgui.Key.left_arrow),
            Command("Step clockwise", partial(self._step, -1), imgui.Key.right_arrow),
            *nudges,
        ]

    def draw_picture(self) -> None:
        self._tick()
        if not self.lab.problem:
            room = imgui.get_content_region_avail()
            self.stage.draw((room.x, room.y))

    def _prepare_redraw(self) -> None:
        if not self._has_prepared and first_use.needs_compiling():
            self.workspace.start(first_use.LABEL, first_use.compile_kernels)
        self._has_prepared = True

    def _tick(self) -> None:
        lab = self.lab
        # While the console is in sight, its own first compiling comes before Redraw's.
        if self.maximised or not lab.setup.method.function:
            self._prepare_redraw()
        if self.view == RIG:
            # The Rig view shows the art unturned, so an export of "This angle" must take that.
            lab.spinning = False
            lab.spin_to(lab.setup.faces)
        lab.advance(min(imgui.get_io().delta_time, 0.1))

    def draw(self) -> None:
        lab = self.lab
        self._tick()
        self._draw_toolbar()
        self.files.draw_conflict()
        lab.marked = None
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing
        sidebar = self.sidebar.width(room)
        imgui.begin_child("view", (room.x - sidebar - gap.x, 0))
        if lab.problem and self.view not in (RIG, LIGHT):
            controls.message(sentence(lab.problem), theme.WARNING)
        else:
            self._views[self.view]()
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("sidebar")
        if self.view == RIG:
            self.light.draw_switch()
            self.rig.draw_sidebar()
        else:
            self.sidebar.draw(self._shown_stage.overlays, baking=self.view == BAKE)
        imgui.end_child()

    @property
    def _shown_stage(self) -> Stage:
        return self.artefacts.stage if self.view == ARTEFACTS else self.stage

    def _draw_turn(self) -> None:
        room, has_call = imgui.get_content_region_avail(), self.lab.sheet.is_pico8
        self.stage.draw((room.x, room.y - imgui.get_frame_height_with_spacing() * has_call))
        if has_call:
            self.exports.lua.draw_call()

    def _draw_toolbar(self) -> None:
        is_wide = imgui.get_content_region_avail().x > em(54)
        if (view := controls.segmented(self.views, self.view)) != self.view:
            self.show(view)
        imgui.same_line(0, em(1))
        has_stage = self.view in (TURN, LIGHT, ARTEFACTS)
        self.toolbar.draw(self._shown_stage.overlays if has_stage else None, is_wide)
        if self.maximised:
            self.toolbar.draw_file_tools()
