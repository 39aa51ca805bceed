"""Bends two parts so that a hand reaches a place."""

import cmath
import math
from collections.abc import Mapping

from workbench.rotate.rig.model import Pair, Rig
from workbench.rotate.rig.plan import Placed, sense
from workbench.rotate.rig.tracks import Posture


def limbs_above(rig: Rig, holder: str) -> list[str]:
    """Return a part and its parent, but not one that hangs on nothing, such as the body."""
    return [each.name for each in rig.lineage(holder)[:2] if each.parent]


def reach(
    placed: Mapping[str, Placed],
    postures: Mapping[str, Posture],
    limbs: list[str],
    hand: Pair,
    goal: Pair,
) -> dict[str, float]:
    """Return new angles for `limbs_above` a hand. Places are on the screen, from the pivot.

    The elbow stays bent the way that it is, unless limits let it come nearer the other way.
    """

    def turned(name: str, radians: float) -> tuple[float, float]:
        """Return a part's angle after a turn on the screen, and the turn that its limits allow."""
        part, pose = placed[name].part, placed[name].pose
        way = sense(pose) * (-1 if postures[name].flip > 0 else 1)
        wanted = math.degrees((radians + math.pi) % math.tau - math.pi)
        angle = part.within_limits(postures[name].angle + way * wanted)
        return angle, math.radians(way * (angle - postures[name].angle))

    # As complex numbers with y up, so that angles run anticlockwise.
    tip, target, elbow, shoulder = (
        complex(x, -y) for x, y in (hand, goal, placed[limbs[0]].at, placed[limbs[-1]].at)
    )
    upper, lower = elbow - shoulder, tip - elbow
    if not (upper and lower):
        aim = cmath.phase(target - shoulder) - cmath.phase(tip - shoulder)
        return {limbs[-1]: turned(limbs[-1], aim)[0]}
    lengths = abs(target - shoulder) ** 2 - abs(upper) ** 2 - abs(lower) ** 2
    bend = math.acos(min(max(lengths / (2 * abs(upper) * abs(lower)), -1), 1))
    now, answers = cmath.phase(lower / upper), []
    for side in (1, -1) if now >= 0 else (-1, 1):
        forearm, by = turned(limbs[0], side * bend - now)
        arm = upper + lower * cmath.rect(1, by)
        upper_arm, by = turned(limbs[1], cmath.phase(target - shoulder) - cmath.phase(arm))
        miss = abs(shoulder + arm * cmath.rect(1, by) - target)
        answers.append((round(miss, 1), {limbs[0]: forearm, limbs[1]: upper_arm}))
    return min(answers, key=lambda each: each[0])[1]
