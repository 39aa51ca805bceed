"""Asks for more pixels, from the same sheet or another file: a part, or a drawing of one."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from imgui_bundle import imgui

from workbench.formats.sheets import PICTURE_SUFFIXES
from workbench.rotate.opening import first_setup
from workbench.rotate.rig.model import Redrawn, Rig, Source
from workbench.ui import theme
from workbench.ui.dialogs import Outcome, cancel, confirm
from workbench.ui.panels.rotation import sprite_controls
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.picker import Picker
from workbench.ui.panels.rotation.pictures import sentence
from workbench.ui.panels.rotation.rig.editor import RigEditor
from workbench.ui.theme import em
from workbench.ui.widgets import controls

ALL_LAYERS = "All layers"


class SourceDialog:
    def __init__(self, editor: RigEditor, is_drawing: bool, then: Callable[[], object]) -> None:
        self.title = "Add a drawing" if is_drawing else "Add a part"
        self.editor, self._is_drawing, self._then = editor, is_drawing, then
        setup = editor.lab.setup
        # The way that a drawing points.
        self.degrees = (setup.faces * 360 + 45) % 360
        self.layer = ""
        self.picker = Picker(Lab(editor.lab.workspace, editor.lab.sheet, replace(setup, rig=Rig())))

    def start(self) -> None:
        """Ask for a file first, if the sheet holds nothing but the sprite."""
        lab = self.editor.lab
        if lab.is_whole and lab.layer_count < 2:
            self._ask_for_file()
        else:
            lab.workspace.show(self)

    def _ask_for_file(self) -> None:
        self.editor.lab.workspace.ask_open(self.title, self._take_file, PICTURE_SUFFIXES)

    def _take_file(self, path: Path) -> None:
        lab = self.editor.lab
        sheet, self.layer = lab.part_sheet(path.resolve()), ""
        self.picker = Picker(Lab(lab.workspace, sheet, first_setup(sheet)))
        lab.workspace.show(self)

    def draw(self) -> Outcome:
        picked, room = self.picker.lab, imgui.get_main_viewport().size
        width = min(em(36), room.x - em(4))
        hint = f"Click it on {picked.sheet.name}, or drag round it."
        controls.caption(controls.shortened(hint, width - em(9)))
        sprite_controls.draw_transparency(picked)
        self.picker.draw((width, min(em(22), room.y * 0.5)))
        if picked.layer_count > 1:
            names = ["", *picked.sheet.layered.layers]
            labels = [controls.plain(each) or ALL_LAYERS for each in names]
            _, number = imgui.combo(controls.field("Layer"), names.index(self.layer), labels)
            self.layer = names[number]
        if self._is_drawing:
            name = controls.field("It points at")
            _, typed = controls.float_slider(name, self.degrees, 0, 360, "%.5g°")
            controls.tooltip("The sprite's Angle at which it is used as it is. Ctrl+click to type.")
            step = 7.5 if imgui.is_mouse_down(0) else 0.01
            if typed != self.degrees and math.isfinite(typed):
                self.degrees = round(typed % 360 / step) * step
        problem = picked.problem and sentence(picked.problem)
        controls.caption(controls.shortened(problem, width), theme.WARNING)
        imgui.begin_disabled(bool(picked.problem))
        outcome: Outcome = self._add if confirm("Add") else None
        imgui.end_disabled()
        for label, action in ("Another file…", self._ask_for_file), ("Cancel", cancel):
            imgui.same_line()
            outcome = action if imgui.button(label) else outcome
        return outcome

    def _add(self) -> None:
        editor, picked = self.editor, self.picker.lab
        file = None if picked.sheet is editor.lab.sheet else str(picked.sheet.path)
        source = Source(file, picked.setup.selection, self.layer)
        if self._is_drawing:
            angle = round(self.degrees - editor.lab.setup.faces * 360, 2) % 360
            editor.add_drawing(Redrawn(source, angle))
        else:
            editor.add_part(source, self.layer or (picked.stem if file else "part"))
            self._then()
