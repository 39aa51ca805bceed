"""What a drag on the rig does. Each is a function that hears where the mouse is, from the pivot."""

import math
from collections.abc import Callable

from workbench.rotate.rig.model import Pair
from workbench.rotate.rig.plan import Placed, plan, sense
from workbench.rotate.rig.reaching import reach
from workbench.rotate.sprite import Pose, nearest
from workbench.ui.panels.rotation.rig.editor import RigEditor

Drag = Callable[[Pair], object]


def _placed(editor: RigEditor, whole: Pose) -> dict[str, Placed]:
    puppet = editor.lab.puppet
    return plan(puppet, whole, puppet.postures(editor.lab.frame))


def turning(editor: RigEditor, whole: Pose, name: str, grabbed: Pair) -> Drag:
    """Turn a part about its joint, through as many turns as the mouse makes."""
    placed, posture = _placed(editor, whole)[name], editor.postures[name]
    way, (x, y) = sense(placed.pose) * (-1 if posture.flip > 0 else 1), placed.at
    angle, last = posture.angle, math.atan2(y - grabbed[1], grabbed[0] - x)

    def drag(mouse: Pair) -> None:
        nonlocal angle, last
        now = math.atan2(y - mouse[1], mouse[0] - x)
        angle, last = angle + way * math.degrees(math.remainder(now - last, math.tau)), now
        editor.turn(name, angle)

    return drag


def shifting(editor: RigEditor, whole: Pose, name: str, grabbed: Pair) -> Drag:
    """Offset a part along its parent's axes."""
    placed, posture = _placed(editor, whole), editor.postures[name]
    parent = placed[name].part.parent
    base = placed[parent].pose if parent else whole

    def drag(mouse: Pair) -> None:
        x, y = base.to_sprite(mouse[0] - grabbed[0], mouse[1] - grabbed[1])
        across = nearest(posture.x + x - base.pivot[0])
        down = nearest(posture.y + y - base.pivot[1])
        if across != editor.postures[name].x:
            editor.set(name, "x", across)
        if down != editor.postures[name].y:
            editor.set(name, "y", down)

    return drag


def reaching(editor: RigEditor, whole: Pose, limbs: list[str], hand: Pair) -> Drag:
    placed, postures = _placed(editor, whole), editor.postures

    def drag(mouse: Pair) -> None:
        for name, angle in reach(placed, postures, limbs, hand, mouse).items():
            editor.turn(name, angle)

    return drag
