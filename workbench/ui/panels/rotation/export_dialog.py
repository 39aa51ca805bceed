"""Asks what kind of picture to export, and then writes it in the background."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from workbench.progress import Report
from workbench.rotate import exports
from workbench.rotate.bake import bake, turn_clip
from workbench.rotate.earlier import earlier_frames
from workbench.rotate.exports import ExportOptions, Reel
from workbench.rotate.setups import FEWEST_DIRECTIONS, MOST_DIRECTIONS
from workbench.ui.dialogs import Outcome, cancel
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.state import chosen_outputs
from workbench.ui.theme import em
from workbench.ui.widgets import controls

THIS_ANGLE, EVERY_DIRECTION = "This angle", "Every direction"
SHEET, FILES = "Sheet", "Numbered files"
# Each kind's suffix, and what it is.
KINDS = {
    SHEET: (".png", "One PNG. Several frames get a JSON file beside it, in Aseprite's layout."),
    FILES: (".png", "A PNG for each frame, all of one size."),
    "GIF": (".gif", "A loop that plays anywhere. It holds 255 colours, and no partial alpha."),
    "APNG": (".apng", "A loop that keeps every colour and alpha."),
    "RIF": (".rif", "A sheet for Riko4, in the nearest of its colours."),
}


class ExportDialog:
    title = "Export"

    def __init__(self, lab: Lab, every_direction: bool) -> None:
        self.lab, self.every_direction = lab, every_direction
        kind = lab.workspace.settings.get("rotation.export", SHEET)
        self.kind = kind if kind in KINDS else SHEET
        self.options = ExportOptions()

    def draw(self) -> Outcome:
        lab, clamp = self.lab, imgui.SliderFlags_.always_clamp
        controls.field("Turn to")
        chosen = EVERY_DIRECTION if self.every_direction else THIS_ANGLE
        self.every_direction = (
            controls.segmented((THIS_ANGLE, EVERY_DIRECTION), chosen) != THIS_ANGLE
        )
        if self.every_direction:
            imgui.same_line()
            imgui.set_next_item_width(em(9))
            limits = FEWEST_DIRECTIONS, MOST_DIRECTIONS
            _, count = controls.int_slider("##count", lab.setup.directions, *limits, "%d", clamp)
            lab.change(directions=count)
        controls.field("As")
        self.kind = controls.segmented(list(KINDS), self.kind)
        name = controls.field("Zoom")
        imgui.set_next_item_width(em(12))
        _, zoom = controls.int_slider(
            name, self.options.zoom, 1, exports.LARGEST_ZOOM, "%dx", clamp
        )
        controls.tooltip("Enlarge the finished pixels, for showing rather than for a game")
        packed = self.options.packed
        if self.every_direction and KINDS[self.kind][0] not in exports.LOOP_SUFFIXES:
            imgui.same_line()
            _, packed = imgui.checkbox("Pack", packed)
            controls.tooltip(
                "Leave out directions that flips and quarter turns give, as the JSON says"
            )
        self.options = replace(self.options, zoom=zoom, packed=packed, separate=self.kind == FILES)
        controls.caption(KINDS[self.kind][1])
        if controls.primary("Export…"):
            return self._ask_where
        imgui.same_line()
        return cancel if imgui.button("Cancel") else None

    def _ask_where(self) -> None:
        workspace, suffix = self.lab.workspace, KINDS[self.kind][0]
        workspace.settings.set("rotation.export", self.kind)
        name = f"{self.lab.stem}_{'frames' if self.every_direction else 'turned'}{suffix}"
        workspace.ask_save("Export", self._start, name, [suffix])

    def _start(self, path: Path) -> None:
        lab, options, notes = self.lab, self.options, list[str]()
        clip, setup, every = lab.clip, lab.setup, self.every_direction
        directions = setup.directions if every else 1
        paths = exports.output_paths(path, options, directions, len(clip.frames))
        outputs = chosen_outputs(path, lab.sheet.protected, paths)
        baked = lab.ready_bake

        def work(report: Report) -> dict[Path, bytes]:
            if every:
                reel = Reel.of(baked or bake(clip, setup, report))
            else:
                reel = Reel(clip, clip.palette, [turn_clip(clip, setup, report)], [setup.angle])
            files = exports.export(reel, path, options, notes.append, report)
            if options.separate and len(paths) > 1:
                outputs.superseding(earlier_frames(path, files, notes.append))
            return files

        save = partial(lab.workspace.save, outputs, notes=notes)
        lab.workspace.start(f"Exporting {path.name}", work, save)
