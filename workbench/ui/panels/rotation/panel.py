"""The panel itself: its toolbar, its views, and the files that it opens and saves."""

from collections.abc import Sequence
from dataclasses import replace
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
from workbench.rotate.sprite import CLEAR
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
from workbench.ui.panels.rotation.lab import GROUNDS, SNAP_STEPS, Lab
from workbench.ui.panels.rotation.light import LightView
from workbench.ui.panels.rotation.picker import Picker
from workbench.ui.panels.rotation.pictures import sentence
from workbench.ui.panels.rotation.rig.view import RigView
from workbench.ui.panels.rotation.sidebar import Sidebar
from workbench.ui.panels.rotation.stage import GAME, GUIDES, OVERLAYS, PIVOT, TRUE_SIZE, Stage
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.send_to import send_to_button

TURN, RIG, LIGHT = "Turn", "Rig", "Light"
TURNS_PER_SECOND = 1 / 8
# Of a whole turn, as it spins. A slow method keeps each of its few pictures.
SPIN_STEPS, SLOW_SPIN_STEPS = 1000, 96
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
        self.lab = lab = Lab(workspace, sample, first_setup(sample, playground=True))
        self.files = SetupFiles(lab, self._loaded)
        self._chosen_view = TURN
        self.rig = RigView(lab, partial(self.show, RIG))
        self.stage = Stage(lab, set(GUIDES))
        self.light = LightView(lab, self.stage)
        self.sidebar = Sidebar(lab, self.rig.take_layers, self.light.draw_switch)
        self.large_picker = Picker(lab)
        self.compare = Compare(lab)
        self.artefacts = ArtefactView(lab)
        self.exports = Exports(lab)
        self.baking = Baking(lab, self.exports)
        self._views = {
            TURN: self._draw_turn,
            RIG: self.rig.draw,
            LIGHT: self.light.draw,
            "Compare": self.compare.draw,
            "Artefacts": self.artefacts.draw,
            "Bake": self.baking.draw,
            "Lua": self.exports.draw,
        }
        self._spun = 0.0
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
            corners=corners, size=grid.cell, duration=cells.duration
        )
        self.files.open_sheet(received, replace(setup, grid=grid))

    def _toggle_playground(self) -> None:
        """Treat a picture as a PICO-8 sheet, or a cart's sheet as a picture."""
        lab, old = self.lab, self.lab.setup
        is_keyed = old.selection.transparent != CLEAR and not old.selection.edge_only
        key = old.selection.transparent if is_keyed else None
        new = first_setup(lab.sheet, not old.playground, key)
        lab.setup = replace(new, angle=old.angle, retouches=old.retouches, rig=old.rig)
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
        guides = set(GUIDES) - {TRUE_SIZE} if self.lab.setup.playground else {PIVOT, TRUE_SIZE}
        self.stage.overlays = guides
        self.compare.fit()
        self.baking.canvas.fit()
        for each in self.stage, self.sidebar.picker, self.large_picker:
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
        self.lab.spinning, self._spun = not self.lab.spinning, self.lab.setup.angle
        if self.view == RIG:
            self._chosen_view = TURN

    def _toggle_snap(self) -> None:
        lab = self.lab
        lab.snapping = not lab.snapping
        if not lab.spinning:
            lab.turn_to(lab.setup.angle)

    def _step(self, sign: int) -> None:
        lab = self.lab
        if self.view == RIG:
            self.rig.step(-sign)
            return
        steps = lab.setup.directions if self.view == "Bake" else SNAP_STEPS if lab.snapping else 64
        lab.stop_at((round(lab.setup.angle * steps) + sign) % steps / steps)

    def _nudge(self, across: float, down: float) -> None:
        x, y = self.lab.setup.pivot
        self.lab.change(pivot=(x + across, y + down))

    def _toggle_playing(self) -> None:
        self.lab.playing = not self.lab.playing

    @property
    def maximised(self) -> bool:
        return self.workspace.layout == self.key

    @property
    def view(self) -> str:
        """The view on show. All but Turn need the whole window."""
        return self._chosen_view if self.maximised and self._chosen_view in self.views else TURN

    @property
    def views(self) -> list[str]:
        offered = {"Lua": self.lab.setup.playground, "Artefacts": self.lab.runs_in_cart}
        return [name for name in self._views if offered.get(name, True)]

    def show(self, view: str) -> None:
        self._chosen_view = view
        self.workspace.reveal(self.key, maximise=view != TURN)

    def commands(self) -> Sequence[Command]:
        lab, exports, files, usable = self.lab, self.exports, self.files, not self.lab.problem
        has_retouches = bool(lab.setup.retouches)
        return [
            Standard.NEW(partial(files.open_sheet, files.sample)),
            Standard.SAVE(files.save),
            Standard.SAVE_AS(files.save_as),
            Standard.EXPORT(exports.export, usable),
            *under("File", Command("Write into cart…", exports.write_into_cart, enabled=usable)),
            Standard.UNDO(lab.undo, lab.history.can_undo),
            Standard.REDO(lab.redo, lab.history.can_redo),
            *under(
                "Edit",
                Command("Copy call", exports.copy_call, enabled=usable),
                Command("Copy Lua", exports.copy_lua, enabled=usable),
                Command(
                    "Remove all retouches", partial(lab.change, retouches=()), 0, has_retouches
                ),
            ),
            *under(
                "View",
                *(
                    Command(f"Show {v}", partial(self.show, v), ticked=v == self.view)
                    for v in self.views
                ),
            ),
            *under(
                "Sprite",
                Command("Spin", self._toggle_spin, imgui.Key.space, ticked=lab.spinning),
                Command("Snap to 1/8 turns", self._toggle_snap, ticked=lab.snapping),
                Command(
                    "Play the animation", self._toggle_playing, imgui.Key.p, ticked=lab.playing
                ),
            ),
            *under(
                "Sprite",
                Command(
                    "Treat as a PICO-8 sheet", self._toggle_playground, ticked=lab.setup.playground
                ),
                Command("Run in console", exports.run_demo, enabled=usable),
            ),
            *under(
                "Sprite",
                Command("Keep the light", self.light.toggle, ticked=bool(lab.setup.rig.light)),
                Command("Open the sample beetle", self.light.open_sample),
            ),
            *self.rig.commands(self.view == RIG),
            Command("Step anticlockwise", partial(self._step, 1), imgui.Key.left_arrow),
            Command("Step clockwise", partial(self._step, -1), imgui.Key.right_arrow),
            *(
                Command(
                    f"Nudge the pivot {name}{half}", partial(self._nudge, x * by, y * by), chord
                )
                for name, (key, x, y) in NUDGES.items()
                for half, by, chord in (
                    ("", 1, SHIFT + key),
                    (" by half a pixel", 0.5, ALT + key),
                )
            ),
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
        # Beside the console, this would hold up the compiling of its very first start.
        if self.maximised or not lab.setup.method.function:
            self._prepare_redraw()
        if self.view == RIG:
            # It shows the art as it was drawn, so that is the angle for an export to take.
            lab.spinning = False
            lab.spin_to(lab.setup.faces)
        if lab.spinning:
            self._spun += min(imgui.get_io().delta_time, 0.1) * TURNS_PER_SECOND
            steps = SPIN_STEPS if lab.setup.method.function else SLOW_SPIN_STEPS
            steps = SNAP_STEPS if lab.snapping else steps
            lab.spin_to(round(self._spun * steps) % steps / steps)
            self.workspace.animate()
        if lab.playing and not lab.problem and len(lab.frames) > 1:
            lab.clock += min(imgui.get_io().delta_time, 0.1) * 1000
            self.workspace.animate()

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
            self.sidebar.draw(self._shown_stage.overlays, baking=self.view == "Bake")
        imgui.end_child()

    @property
    def _shown_stage(self) -> Stage:
        return self.artefacts.stage if self.view == "Artefacts" else self.stage

    def _draw_turn(self) -> None:
        room = imgui.get_content_region_avail()
        if self.lab.setup.playground:
            self.stage.draw((room.x, room.y - imgui.get_frame_height_with_spacing()))
            self.exports.draw_call()
        else:
            self.stage.draw((room.x, room.y))

    def _draw_toolbar(self) -> None:
        lab = self.lab
        wide = imgui.get_content_region_avail().x > em(54)
        view = controls.segmented(self.views, self.view)
        if view != self.view:
            self.show(view)
        imgui.same_line(0, em(1))
        icon = icons.ICON_FA_PAUSE if lab.spinning else icons.ICON_FA_PLAY
        if controls.tool(icon, "Spin", "Keep turning (Space)", on=lab.spinning):
            self._toggle_spin()
        controls.flow(em(2))
        tip = "Keep the angle to 1/8 turns, and a part's to steps of 15°"
        if controls.tool(icons.ICON_FA_MAGNET, "Snap", tip, on=lab.snapping, labelled=wide):
            self._toggle_snap()
        controls.flow(em(2))
        tip = "Choose the background, and what is drawn over the picture"
        if controls.tool(icons.ICON_FA_LAYER_GROUP, "Overlays", tip, labelled=wide):
            imgui.open_popup("overlays")
        if imgui.begin_popup("overlays"):
            self._draw_overlay_choices()
            imgui.end_popup()
        controls.flow(em(5))
        if controls.tool(icons.ICON_FA_FOLDER_OPEN, "Open…", "Use your own sprite, sheet or cart"):
            self.files.ask_open()
        controls.flow(em(5 if wide else 2))
        self._draw_whole_sheet(wide)
        controls.flow(em(6 if wide else 2))
        tip, usable = "Save the turned sprite for your game (Ctrl+E)", not lab.problem
        if controls.tool(icons.ICON_FA_FILE_EXPORT, "Export…", tip, enabled=usable, labelled=wide):
            self.exports.export()
        if self.maximised:
            self._draw_file_tools(imgui.get_content_region_avail().x > em(90))

    def _draw_overlay_choices(self) -> None:
        chosen = controls.segmented(list(GROUNDS), self.lab.ground_name)
        if chosen != self.lab.ground_name:
            self.workspace.settings.set("rotation.ground", chosen)
        if self.view in (TURN, LIGHT, "Artefacts"):
            overlays = self._shown_stage.overlays
            for name in OVERLAYS:
                is_offered = (
                    self.lab.game.path if name == GAME else name in GUIDES or self.lab.runs_in_cart
                )
                if is_offered and imgui.checkbox(name, name in overlays)[0]:
                    overlays ^= {name}

    def _draw_whole_sheet(self, labelled: bool) -> None:
        tip = "Pick the sprite from the whole sheet, enlarged"
        if controls.tool(icons.ICON_FA_TABLE_CELLS, "Sheet", tip, labelled=labelled):
            imgui.open_popup("whole sheet")
        if imgui.begin_popup("whole sheet"):
            room = imgui.get_main_viewport().size * 0.8
            width, height = self.large_picker.wanted_size((room.x, room.y))
            if self.large_picker.draw((min(width, room.x), min(height, room.y))):
                imgui.close_current_popup()
            imgui.end_popup()

    def _draw_file_tools(self, labelled: bool) -> None:
        lab = self.lab
        for icon, name, tip, enabled, action in (
            (icons.ICON_FA_FLOPPY_DISK, "Save", "Save this setup (Ctrl+S)", True, self.files.save),
            (icons.ICON_FA_ROTATE_LEFT, "Undo", "Ctrl+Z", lab.history.can_undo, lab.undo),
            (icons.ICON_FA_ROTATE_RIGHT, "Redo", "Ctrl+Y", lab.history.can_redo, lab.redo),
        ):
            controls.flow(em(4.5))
            if controls.tool(icon, name, tip, enabled=enabled, labelled=labelled):
                action()
        controls.flow(em(5.5))
        send_to_button(self.workspace, self.key, self.exports.turned, labelled)
        imgui.same_line()
        controls.caption(controls.shortened(lab.sheet.name, imgui.get_content_region_avail().x))
