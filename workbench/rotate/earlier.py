"""Finds the files of an earlier export under the same name, so that a new one leaves none stale."""

import re
from collections.abc import Collection
from itertools import count, takewhile
from pathlib import Path

from workbench.errors import WorkbenchError, about
from workbench.formats.aseprite_json import OUR_APP, JsonSheet, read_layout
from workbench.formats.outputs import listed
from workbench.rotate.exports import GODOT, ExportOptions, Note, page_path, sheet_paths


def _our_layout(path: Path) -> JsonSheet | None:
    try:
        layout = read_layout(path.with_suffix(".json"))
    except WorkbenchError:
        return None
    return layout if layout and layout.meta.app == OUR_APP else None


def earlier_files(
    path: Path, options: ExportOptions, new: Collection[Path], note: Note
) -> list[Path]:
    """Return the numbered files that our JSON beside `path` lists, if new ones replace it.

    Other files that could pass for part of the export may be the user's, so `note` hears of them.
    """
    if path.with_suffix(".json") not in new or not path.parent.is_dir():
        return []
    found = [each for each in [path.with_suffix(GODOT)] if each.exists()]
    ours: set[str] = set()
    if options.separate:
        numbered = re.compile(rf"{re.escape(path.stem)}(_\d{{2,}}){{1,2}}{re.escape(path.suffix)}")
        with about(path.parent):
            found = sorted(each for each in path.parent.iterdir() if numbered.fullmatch(each.name))
        ours = {each.filename for each in layout.listed} if (layout := _our_layout(path)) else ours
    if others := [each for each in found if each.name not in ours and each not in new]:
        note(f"not part of this export, and left alone: {listed(others)}")
    return [each for each in found if each.name in ours]


def earlier_pages(path: Path) -> list[Path]:
    """Return the files of every sheet of an atlas that we wrote under this name."""

    def is_page(page: Path) -> bool:
        return (layout := _our_layout(page)) is not None and layout.meta.atlas == path.stem

    pages = takewhile(is_page, (page_path(path, number) for number in count()))
    return [each for page in pages for each in sheet_paths(page)]
