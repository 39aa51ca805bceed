"""An effect as it is set up for an export."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.glass.party import period, triangles
from workbench.glass.party.controls import ControlValues
from workbench.glass.party.effect import Effect, EffectError, EffectProcess
from workbench.glass.party.mesh_svg import SVG_DENSITY, mesh_as_svg
from workbench.glass.party.protocol import CONTEST_SIZE, Request, density_for
from workbench.glass.party.vectors import EffectMouse
from workbench.glass.shapes import Size
from workbench.progress import Report

# Frames are compared at this size.
SMALL = 160, 90


@dataclass(frozen=True)
class Take:
    """A Film of an effect. Its canvas is enlarged to fit each picture, as in the window."""

    effect: Effect
    canvas: Size = CONTEST_SIZE
    values: ControlValues = field(default_factory=dict)
    mouse: EffectMouse = field(default_factory=EffectMouse)

    def pictures(self, times: Iterable[float], size: Size) -> Iterator[NDArray[np.uint8]]:
        with closing(EffectProcess(self.effect)) as process:
            for time in times:
                yield self._picture(process, size, time)

    def svg(self, time: float, size: Size) -> bytes:
        request = self._request(time, SVG_DENSITY)._replace(smooth=False)
        with closing(EffectProcess(self.effect)) as process:
            return mesh_as_svg(process.draw(request), size)

    def period(self, start: float, report: Report) -> float | None:
        """Return the shortest time after which it repeats, if it does."""
        with (
            closing(EffectProcess(self.effect)) as one,
            closing(EffectProcess(self.effect)) as other,
        ):
            scan, probe = (partial(self._picture, each, SMALL) for each in (one, other))
            scan(start)
            # A later fault may lie past the end of the loop. If not, the export reports it.
            with suppress(EffectError):
                return period.find_period(scan, probe, start, report)
        return None

    def repeats_after(self, start: float, seconds: float) -> bool:
        with closing(EffectProcess(self.effect)) as process:
            return period.repeats(partial(self._picture, process, SMALL), start, seconds)

    def with_controls(self, texts: dict[str, str], time: float) -> "Take":
        """Set controls by their names, from values as people type them."""
        values, waiting = dict(self.values), dict(texts)
        with closing(EffectProcess(self.effect)) as process:
            # Setting one control may bring out others.
            while waiting:
                controls = process.draw(self._request(time, 1)._replace(values={**values})).controls
                named = {each.name.casefold(): each for each in controls}
                named |= {each.label: each for each in controls}
                found = {name: named.get(name) or named.get(name.casefold()) for name in waiting}
                if not any(found.values()):
                    known = ", ".join(each.name for each in controls) or "none"
                    raise WorkbenchError(
                        f"{self.effect.path.name} has no control {next(iter(waiting))!r}; "
                        f"it has {known}"
                    )
                for name, control in found.items():
                    if control:
                        values[control.label] = control.parse(waiting.pop(name))
        return replace(self, values=values)

    def _request(self, time: float, zoom: float) -> Request:
        density = density_for(zoom)
        return Request(time, self.canvas, self.mouse, density, values=self.values, as_exported=True)

    def _picture(self, process: EffectProcess, size: Size, time: float) -> NDArray[np.uint8]:
        mesh = process.draw(self._request(time, triangles.zoom_to_fit(self.canvas, size)))
        return triangles.rasterise_mesh(mesh, size)
