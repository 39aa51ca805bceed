"""Keeps the studies of a rig's light, which take too long to make for every picture."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from workbench.pixels.quantize import Rgba
from workbench.progress import Report, unreported
from workbench.rotate.light.choices import Light
from workbench.rotate.light.study import Study, study_light
from workbench.rotate.sprite import Sprite

KEPT_STUDIES = 3

# The frames of each drawing of each part.
Drawings = tuple[tuple[Sprite, ...], ...]


class Lighting:
    def __init__(
        self, drawings: Drawings, maps: Mapping[Sprite, Rgba] | None = None, map_name: str = ""
    ) -> None:
        self.drawings, self.maps, self.map_name = drawings, maps, map_name
        # The last one used comes last. It is replaced whole, so that any thread may read it.
        self._studies: dict[Light, Study] = {}
        self._studying = Lock()

    def study(self, light: Light, report: Report = unreported) -> Study:
        key = replace(light, strength=1)
        with self._studying:
            study = self._studies.get(key) or study_light(self.drawings, key, self.maps, report)
            others = [pair for pair in self._studies.items() if pair[0] != key]
            self._studies = dict([*others, (key, study)][-KEPT_STUDIES:])
        return replace(study, strength=light.strength)

    def at_hand(self, light: Light) -> tuple[Study | None, bool]:
        """Return its study if that has been made, or else the last one. Also say which it is."""
        studies, key = self._studies, replace(light, strength=1)
        study = studies.get(key) or next(reversed(studies.values()), None)
        return study and replace(study, strength=light.strength), key in studies


@lru_cache(maxsize=1)
def lighting_of(drawings: Drawings) -> Lighting:
    """Return the same one for the same frames, so that moving the pivot needs no new study."""
    return Lighting(drawings)
