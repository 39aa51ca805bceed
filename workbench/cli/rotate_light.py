"""The options of `workbench rotate` that keep the light."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.cli.angles import parse_facing
from workbench.rotate.light.choices import Light
from workbench.rotate.setups import Setup


@dataclass(frozen=True)
class LightPicks:
    """The options as they were typed. A lamp or a map asks for the light to be kept."""

    keeps: bool | None = None
    lamp: str | None = None
    map_file: Path | None = None

    def lit(self, setup: Setup) -> Setup:
        light = setup.rig.light or Light()
        if self.lamp is not None:
            light = replace(light, lamp=parse_facing(self.lamp, "--lamp"))
        if self.map_file is not None:
            light = replace(light, map_file=str(self.map_file))
        is_asked = self.lamp is not None or self.map_file is not None
        keeps = (is_asked or setup.rig.light) if self.keeps is None else self.keeps
        return replace(setup, rig=replace(setup.rig, light=light if keeps else None))
