"""The buttons that follow the names of the views."""

from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.ui.panels.rotation.exports import Exports
from workbench.ui.panels.rotation.files import SetupFiles
from workbench.ui.panels.rotation.lab import GROUNDS, Lab
from workbench.ui.panels.rotation.picker import Picker
from workbench.ui.panels.rotation.stage import GAME, GUIDES, OVERLAYS
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.send_to import send_to_button


class RotationToolbar:
    def __init__(
        self, lab: Lab, files: SetupFiles, exports: Exports, toggle_spin: Callable[[], object]
    ) -> None:
        self.lab, self._files, self._exports, self._toggle_spin = lab, files, exports, toggle_spin
        self.picker = Picker(lab)

    def draw(self, overlays: set[str] | None, wide: bool) -> None:
        """`overlays` are those of the view on show, if it has any."""
        lab = self.lab
        icon = icons.ICON_FA_PAUSE if lab.spinning else icons.ICON_FA_PLAY
        if controls.tool(icon, "Spin", "Keep turning (Space)", on=lab.spinning):
            self._toggle_spin()
        controls.flow(em(2))
        tip = "Keep the angle to 1/8 turns, and a part's to steps of 15°"
        if controls.tool(icons.ICON_FA_MAGNET, "Snap", tip, on=lab.snapping, labelled=wide):
            lab.toggle_snap()
        controls.flow(em(2))
        tip = "Choose the background, and what is drawn over the picture"
        if controls.tool(icons.ICON_FA_LAYER_GROUP, "Overlays", tip, labelled=wide):
            imgui.open_popup("overlays")
        if imgui.begin_popup("overlays"):
            self._draw_overlay_choices(overlays)
            imgui.end_popup()
        controls.flow(em(5))
        if controls.tool(icons.ICON_FA_FOLDER_OPEN, "Open…", "Use your own sprite, sheet or cart"):
            self._files.ask_open()
        controls.flow(em(5 if wide else 2))
        self._draw_whole_sheet(wide)
        controls.flow(em(6 if wide else 2))
        tip, usable = "Save the turned sprite for your game (Ctrl+E)", not lab.problem
        if controls.tool(icons.ICON_FA_FILE_EXPORT, "Export…", tip, enabled=usable, labelled=wide):
            self._exports.export()

    def _draw_overlay_choices(self, overlays: set[str] | None) -> None:
        lab = self.lab
        if (chosen := controls.segmented(list(GROUNDS), lab.ground_name)) != lab.ground_name:
            lab.workspace.settings.set("rotation.ground", chosen)
        for name in OVERLAYS:
            is_offered = lab.game.path if name == GAME else name in GUIDES or lab.runs_in_cart
            if overlays is not None and is_offered and imgui.checkbox(name, name in overlays)[0]:
                overlays ^= {name}

    def _draw_whole_sheet(self, labelled: bool) -> None:
        tip = "Pick the sprite from the whole sheet, enlarged"
        if controls.tool(icons.ICON_FA_TABLE_CELLS, "Sheet", tip, labelled=labelled):
            imgui.open_popup("whole sheet")
        if imgui.begin_popup("whole sheet"):
            room = imgui.get_main_viewport().size * 0.8
            width, height = self.picker.wanted_size((room.x, room.y))
            if self.picker.draw((min(width, room.x), min(height, room.y))):
                imgui.close_current_popup()
            imgui.end_popup()

    def draw_file_tools(self) -> None:
        lab, labelled = self.lab, imgui.get_content_region_avail().x > em(90)
        for icon, name, tip, enabled, action in (
            (icons.ICON_FA_FLOPPY_DISK, "Save", "Save this setup (Ctrl+S)", True, self._files.save),
            (icons.ICON_FA_ROTATE_LEFT, "Undo", "Ctrl+Z", lab.history.can_undo, lab.undo),
            (icons.ICON_FA_ROTATE_RIGHT, "Redo", "Ctrl+Y", lab.history.can_redo, lab.redo),
        ):
            controls.flow(em(4.5))
            if controls.tool(icon, name, tip, enabled=enabled, labelled=labelled):
                action()
        controls.flow(em(5.5))
        send_to_button(lab.workspace, "rotation", self._exports.turned, labelled)
        imgui.same_line()
        controls.caption(controls.shortened(lab.sheet.name, imgui.get_content_region_avail().x))
