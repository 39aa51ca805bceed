"""Finds the files of an earlier export under the same name, so that a new one leaves none stale."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from workbench.errors import WorkbenchError, about
from workbench.formats.aseprite_json import OUR_APP, read_layout
from workbench.formats.outputs import listed


def earlier_frames(path: Path, new: Collection[Path], note: Callable[[str], object]) -> list[Path]:
    """Return the numbered files that our JSON beside `path` lists.

    Any others that are numbered alike may be the user's own, so `note` only hears of them.
    """
    numbered = re.compile(rf"{re.escape(path.stem)}(_\d{{2,}}){{1,2}}{re.escape(path.suffix)}")
    with about(path.parent):
        found = sorted(each for each in path.parent.iterdir() if numbered.fullmatch(each.name))
    try:
        layout = read_layout(path.with_suffix(".json"))
    except WorkbenchError:
        layout = None
    ours = (
        {each.filename for each in layout.listed} if layout and layout.meta.app == OUR_APP else ()
    )
    if others := [each for each in found if each.name not in ours and each not in new]:
        note(f"not part of this export, and left alone: {listed(others)}")
    return [each for each in found if each.name in ours]
