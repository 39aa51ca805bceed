"""What a cart's method does to the drawing: pixels skipped, repeated and trimmed, and wobble."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.progress import Report, unreported
from workbench.rotate.methods import Method
from workbench.rotate.sampling import disc
from workbench.rotate.sprite import CLEAR, Patch, Pose, Sprite

KINDS = ("Skipped", "Repeated", "Trimmed")
SURVEY_STEPS = 128

# A mask over the sprite for each of KINDS.
Artefacts = dict[str, NDArray[np.bool_]]


@dataclass(frozen=True)
class Survey:
    """A whole turn in even steps."""

    angles: NDArray[np.float64]
    # Source pixels at each angle, for each of KINDS.
    counts: dict[str, NDArray[np.float64]]
    # How far the middle of the visible pixels is from where a perfect rotation would put it,
    # shaped (angles, 2).
    wobble: NDArray[np.float64]

    @property
    def total(self) -> NDArray[np.float64]:
        return np.asarray(sum(self.counts.values()))

    @property
    def worst_angle(self) -> float:
        return float(self.angles[self.total.argmax()])

    def worst_near(self, angle: float, reach: float) -> float:
        distances = abs((self.angles - angle + 0.5) % 1 - 0.5)
        scores = np.where(distances <= reach, self.total - distances, -np.inf)
        return float(self.angles[scores.argmax()])

    @property
    def largest_wobble(self) -> float:
        return float(np.hypot(*self.wobble.T).max())


def _times_shown(sprite: Sprite, sources: Patch) -> NDArray[np.intp]:
    counts = np.bincount(sources.cells.ravel() + 1, minlength=sprite.colours.size + 1)
    return counts[1:].reshape(sprite.colours.shape)


def find_artefacts(sprite: Sprite, pose: Pose, method: Method, sources: Patch) -> Artefacts:
    """Mark the pixels that a method skips, repeats or trims.

    A skipped pixel fell between the samples. A trimmed one was cut off by `spr_r`'s disc.
    """
    solid, shown = sprite.colours != CLEAR, _times_shown(sprite, sources)
    trimmed = np.zeros_like(solid)
    if method.has_disc and pose.scale == 1:
        trimmed = solid & (_times_shown(sprite, disc(sprite, pose, outside=True)) > 0)
    masks = solid & (shown == 0) & ~trimmed, solid & (shown > 1), trimmed
    return dict(zip(KINDS, masks, strict=True))


def _middle(colours: Patch) -> tuple[float, float] | None:
    rows, columns = np.nonzero(colours.cells != CLEAR)
    if not rows.size:
        return None
    x, y = (each + 0.5 - colours.inset for each in (colours.left, colours.top))
    return float(columns.mean()) + x, float(rows.mean()) + y


def survey(sprite: Sprite, pose: Pose, method: Method, report: Report = unreported) -> Survey:
    angles = np.arange(SURVEY_STEPS) / SURVEY_STEPS
    counts = {kind: np.zeros(SURVEY_STEPS) for kind in KINDS}
    wobble = np.zeros((SURVEY_STEPS, 2))
    middle = _middle(Patch(sprite.colours, 0, 0)) or pose.pivot
    for step, angle in enumerate(angles.tolist()):
        report(step, SURVEY_STEPS)
        turned = replace(pose, angle=angle)
        sources = method.turn(sprite, turned)
        for kind, mask in find_artefacts(sprite, turned, method, sources).items():
            counts[kind][step] = np.count_nonzero(mask)
        ideal = turned.to_screen(*middle)
        wobble[step] = np.subtract(_middle(sources.coloured(sprite)) or ideal, ideal)
    return Survey(angles, counts, wobble)
