"""One sprite's export from start to end, for the command line and the window alike."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.formats.outputs import Outputs
from workbench.pixels.quantize import Rgba
from workbench.progress import Report, part_of, unreported
from workbench.rotate import exports
from workbench.rotate.earlier import earlier_files, earlier_pages
from workbench.rotate.exports import Exported, ExportOptions, Note
from workbench.rotate.reel import FrameStrip, Reel, turn_reel
from workbench.rotate.rig.puppet import Puppet
from workbench.rotate.setups import Setup
from workbench.rotate.sheet_making import pages

# With every flip and quarter turn reused, one direction in this many is still stored.
MOST_STAND_INS = 8
# A sprite whose frames have more pixels than this gets no preview.
MOST_PREVIEWED = 2**23


@dataclass(frozen=True)
class ExportJob:
    puppet: Puppet
    setup: Setup
    path: Path
    options: ExportOptions
    # Otherwise it takes only the setup's angle.
    every_direction: bool
    # Whether each part of a rig goes on an atlas by itself, for a game that puts them together.
    parts_alone: bool = False
    # Its frames, if they have been turned already.
    baked: Reel | None = None

    @property
    def directions(self) -> int:
        return self.setup.directions if self.every_direction else 1

    def paths(self) -> list[Path]:
        """Return the files that it may write. An atlas can overflow into more."""
        path, directions = self.path, self.directions
        if not self.parts_alone:
            return exports.output_paths(path, self.options, directions, len(self.puppet.moments))
        if not self.options.is_sheet(path):
            suffixes = ", ".join(exports.SHEET_SUFFIXES)
            raise WorkbenchError(
                f"{path}: parts alone go on one sheet, whose name ends in {suffixes}"
            )
        return exports.sheet_paths(path)

    def reel(self, report: Report = unreported) -> Reel:
        self._check_size()
        return self.baked or turn_reel(self.puppet, self.setup, self.every_direction, report)

    def files(self, outputs: Outputs, note: Note, report: Report) -> Exported:
        """Return what to write, and tell `outputs` what that replaces of an earlier export."""
        path, options = self.path, self.options
        turning, writing = (part_of(report, half, 2) for half in (0, 1))
        if self.parts_alone:
            done = exports.export_atlas(
                self._parts(turning), path, options.spacing(path, True), note
            )
            outputs.paths = list(done.files)
            outputs.superseding(earlier_pages(path))
        else:
            done = exports.export(self.reel(turning), path, options, note, writing)
            outputs.superseding(earlier_files(path, options, done.files, note))
        return done

    def preview(self, report: Report) -> Rgba | None:
        """Return the frames laid out as a sheet, or None if they are too many."""
        spacing = self.options.spacing(self.path, self.parts_alone)
        if self.parts_alone:
            return next(pages(self._parts(report), spacing)).picture().rgba(0)
        strip = self.options.strip(self.reel(report), self.path)
        if len(strip.frames) * math.prod(strip.size) > MOST_PREVIEWED:
            return None
        return exports.fitted_sheet(strip, spacing).picture().rgba(0)

    def _parts(self, report: Report) -> list[FrameStrip]:
        """Turn each part about its joint, and name it NAME_PART. Refuse one that fits no sheet."""
        strips, names, options = [], self.puppet.rig.named, self.options
        for done, name in enumerate(names):
            alone = self.puppet.only(name)
            own = replace(
                self.setup, pivot=alone.art.parts[name].joint, rig=alone.rig, retouches=()
            )
            reel = turn_reel(alone, own, self.every_direction, part_of(report, done, len(names)))
            named = replace(options, name=f"{options.name or self.path.stem}_{name}")
            strips.append(named.strip(reel, self.path))
            exports.fitted_sheet(strips[-1], options.spacing(self.path, is_atlas=True))
        return strips

    def _check_size(self) -> None:
        """Refuse an export that is sure to be too large, before any time is spent on it."""
        setup, count = self.setup, self.directions
        angles = [each / count for each in range(count)] if self.every_direction else [setup.angle]
        boxes = np.array(
            [self.puppet.clip.least_box(replace(setup, angle=it).pose) for it in angles]
        )
        if self.options.packed:
            boxes, count = boxes[:1], math.ceil(count / MOST_STAND_INS)
        sides = (boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)).clip(0).astype(int)
        width, height = (sides * self.options.zoom).tolist()
        exports.check_pixels(count * len(self.puppet.moments), (width, height))
