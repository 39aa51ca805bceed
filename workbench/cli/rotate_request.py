"""What `workbench rotate` was asked to do to a sprite, which is the same for each of its files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from workbench.cli.rotate_light import LightPicks
from workbench.cli.rotate_rig import RigPicks
from workbench.cli.rotate_selection import Picks, open_selection
from workbench.cli.rotate_stack import StackPicks
from workbench.errors import about
from workbench.rotate.export_job import ExportJob
from workbench.rotate.exports import ExportOptions, Note
from workbench.rotate.light.study import NO_LIGHT
from workbench.rotate.methods import method_named
from workbench.rotate.rig.puppet import Puppet, puppet_of
from workbench.rotate.selection import Selection
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet


class Opened(NamedTuple):
    source: Path
    sheet: Sheet
    setup: Setup
    puppet: Puppet

    @property
    def reads(self) -> list[Path]:
        return [self.source, *self.sheet.protected, *self.puppet.art.files]


@dataclass(frozen=True)
class TurnRequest:
    picks: Picks
    rig: RigPicks
    light: LightPicks
    stack: StackPicks
    # The fields of a Setup that options gave.
    chosen: dict[str, Any]
    method: str | None
    options: ExportOptions

    def __post_init__(self) -> None:
        """Refuse a bad option once, and not for every file."""
        self._applied(Setup(Selection(((0, 0),), (1, 1)), (0, 0)))

    @property
    def bakes(self) -> bool:
        return "directions" in self.chosen

    def _applied(self, setup: Setup) -> Setup:
        setup = self.light.lit(replace(setup, **self.chosen))
        return setup if self.method is None else setup.using(method_named(self.method))

    def open(self, source: Path, note: Note) -> Opened:
        sheet, setup = open_selection(source, self.picks, note)
        with about(source):
            setup = self.rig.posed(sheet, self.stack.applied(sheet, setup))
            setup = self.rig.drawn(self._applied(setup))
            puppet = puppet_of(sheet, setup)
            puppet.check(setup)
        is_unscaled = "scale" not in self.chosen and setup.scale == 1 and not sheet.rom
        if is_unscaled and (times := puppet.clip.enlargement) > 1:
            note(f"{source}: the art is saved at {times}x; --scale 1/{times} gives its true size")
        light, lighting = setup.rig.light, puppet.art.lighting
        if light and not (lighting and lighting.study(light).has_light):
            note(f"{source}: {NO_LIGHT}")
        return Opened(source, sheet, setup, puppet)

    def job(self, sprite: Opened, output: Path) -> ExportJob:
        asked = output, self.options, self.bakes, self.rig.parts
        return ExportJob(sprite.puppet, sprite.setup, *asked)
