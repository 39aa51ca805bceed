"""Marks a colour of a rig's art as a shadow that was painted in."""

from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.rotate.finding import Packed
from workbench.rotate.rig.art import cut_pieces
from workbench.rotate.rig.model import Rig
from workbench.rotate.rig.sources import Reader
from workbench.rotate.rig.stacking import slices_of
from workbench.rotate.shadows import Shadow, marked, rim_colours
from workbench.rotate.sprite import enclosing


def shadow_colours(rig: Rig, reader: Reader) -> list[str]:
    """Return the colours that could be marked, the likeliest first."""
    return rim_colours(_at_rest(rig, reader))


def with_painted(rig: Rig, reader: Reader, colour: str, is_exact: bool = True) -> Rig:
    """Unless `is_exact`, an opaque colour stands for its translucent self, if the art has that."""
    picture = _at_rest(rig, reader)
    known = rim_colours(picture)
    alike = [each for each in known if each[:7] == colour[:7]]
    if not alike:
        raise WorkbenchError(
            f"no shadow is painted in {colour}: the colours at the edge are {', '.join(known)}"
        )
    painted = colour if is_exact and colour in alike else alike[0]
    old = rig.shadow or Shadow()
    new = marked(picture, old, painted)
    # A stack's lies straight under it, and says nothing of the way that it falls.
    is_flat = not any(each.stack for each in rig.parts)
    return replace(rig, shadow=new if is_flat else replace(new, offset=old.offset))


def _at_rest(rig: Rig, reader: Reader) -> Packed:
    """Return the parts' first frames as they were painted, laid over each other.

    Only the lowest slice of a stack can hold a shadow, so that stands for it.
    """
    rig = replace(rig, shadow=None)
    pieces = cut_pieces(rig, reader)[0]
    for part in rig.parts:
        slices = slices_of(rig, part, part.stack, reader) if part.stack else []
        pieces[part.name] = next((it for it in slices if it.frames.any()), pieces[part.name])
    bounds = enclosing(each.bounds for each in pieces.values())
    picture, *others = (
        replace(pieces[n], frames=pieces[n].frames[:1]).within(bounds).frames[0] for n in rig.named
    )
    for each in others:
        picture[each != 0] = each[each != 0]
    return np.asarray(picture)
