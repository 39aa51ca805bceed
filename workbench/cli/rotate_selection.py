"""The options of `workbench rotate` that say which pixels are the sprite."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.cli.common import parse_numbers, parse_size, parse_whole_numbers
from workbench.errors import WorkbenchError, about
from workbench.formats.sheets import suffix_of
from workbench.pixels.animation import MOST_FRAMES
from workbench.pixels.grids import Grid
from workbench.rotate import setup_files
from workbench.rotate.opening import (
    first_setup,
    first_sprite,
    flat_ground,
    whole_setup,
    without_ground,
)
from workbench.rotate.selection import Selection, span_size
from workbench.rotate.setups import Setup, middle_of
from workbench.rotate.sheet import Sheet, load_sheet
from workbench.rotate.slicing import guess_cells
from workbench.rotate.sprite import CLEAR, TILE


@dataclass(frozen=True)
class Picks:
    """The options that choose the sprite, as they were typed."""

    rect: str | None
    cell: str | None
    margin: int
    spacing: int
    frames: str | None
    tag: str | None
    duration: int | None
    tile: str | None
    span: str | None
    transparent: str | None
    # Whether the cells are to be a stack's slices.
    stack: bool = False

    def __post_init__(self) -> None:
        if self.in_tiles and self.in_pixels:
            raise WorkbenchError("expected --tile and --span, or --rect and --cell, found both")
        if self.cell is None and (self.margin or self.spacing):
            raise WorkbenchError("--margin and --spacing describe a grid: give its --cell too")

    @property
    def in_tiles(self) -> bool:
        return self.tile is not None or self.span is not None

    @property
    def in_pixels(self) -> bool:
        return self.rect is not None or self.cell is not None


def open_selection(
    source: Path, picks: Picks, note: Callable[[str], object]
) -> tuple[Sheet, Setup]:
    """Start from a saved setup, a cart's first sprite, or else the whole picture.

    `note` hears what the picture looks like, and which option would act on that.
    """
    saved = suffix_of(source) == setup_files.SUFFIX
    if saved:
        sheet, setup = setup_files.read_setup(source)
    else:
        sheet = load_sheet(source)
        sheet = replace(sheet, is_pico8=True) if picks.in_tiles else sheet
        setup = whole_setup(sheet)
        setup = setup if sheet.rom else setup.using(setup.bake_method)
    with about(source):
        if picks.transparent is not None:
            setup = replace(setup, selection=_keyed(sheet, setup.selection, picks.transparent))
        if not saved:
            setup = _narrowed(sheet, setup, picks)
            for remark in _remarks(sheet, setup, picks):
                note(f"{source}: {remark}")
        picked = (
            _in_tiles(setup, picks, saved) if picks.in_tiles else _in_pixels(sheet, setup, picks)
        )
        picked = _with_frames(sheet, picked, picks)
        if picks.cell is None and (picks.rect or not (saved or sheet.is_pico8)):
            picked = replace(picked, pivot=sheet.pivot_of(picked.selection) or picked.pivot)
    return sheet, picked


def _narrowed(sheet: Sheet, whole: Setup, picks: Picks) -> Setup:
    """Take the first sprite of a cart, or of a grid whose cells `--frames` is to count."""
    if picks.in_pixels or picks.tile is not None:
        return whole
    if sheet.is_pico8:
        first = first_setup(sheet, whole.selection.transparent)
        narrowed = whole.selecting(corners=first.selection.corners, size=first.size)
        return replace(narrowed, pivot=first.pivot)
    if picks.stack and picks.frames:
        return whole.selecting(grid=guess_cells(sheet.colours(whole.selection)))
    cell = _as_sheet(sheet, whole) if picks.frames else None
    return whole.selecting(grid=cell.selection.grid) if cell else whole


def _as_sheet(sheet: Sheet, whole: Setup) -> Setup | None:
    """Return the first sprite of a picture that looks like a sheet, on any ground."""
    if whole.selection.transparent == CLEAR:
        whole = whole.selecting(transparent=flat_ground(sheet), edge_only=True)
    return first_sprite(sheet, whole)


def _remarks(sheet: Sheet, setup: Setup, picks: Picks) -> Iterator[str]:
    key = setup.selection.transparent
    if picks.transparent is None and key != CLEAR and not (sheet.rom and key == 0):
        yield f"{sheet.colour_text(key)} is taken as transparent; --transparent -1 keeps it"
    elif picks.transparent is None and key == CLEAR and (ground := flat_ground(sheet)) != CLEAR:
        yield f"its background, {sheet.colour_text(ground)}, is kept; --transparent edge clears it"
    takes_part = sheet.is_pico8 or picks.in_pixels or picks.frames or picks.stack
    if not takes_part and (first := _as_sheet(sheet, setup)):
        (x, y), (width, height) = first.selection.corners[0], first.size
        how = f"--rect {x},{y},{width},{height} takes its first sprite"
        if grid := first.selection.grid:
            gaps = f" --margin {grid.margin}" * bool(grid.margin)
            gaps += f" --spacing {grid.spacing}" * bool(grid.spacing)
            how = f"--cell {width}x{height}{gaps} takes its cells as frames, and {how}"
        yield f"it looks like a sheet, and is taken whole; {how}"


def _keyed(sheet: Sheet, selection: Selection, text: str) -> Selection:
    if text.lower() == "edge":
        return without_ground(sheet, selection)
    key: int | str
    if digits := re.fullmatch(r"#?([0-9a-fA-F]{6})", text):
        key = f"#{digits[1].lower()}"
    elif re.fullmatch(r"-1|[0-9]{1,3}", text) and CLEAR <= int(text) <= 255:
        key = sheet.numbered_colour(int(text))
    else:
        raise WorkbenchError(
            f"--transparent: expected edge, 0 to 255, RRGGBB or -1, found {text!r}"
        )
    return replace(selection, transparent=key, edge_only=False)


def _in_tiles(setup: Setup, picks: Picks, saved: bool) -> Setup:
    selection = setup.selection
    if picks.tile is not None:
        i, j = parse_whole_numbers("--tile", picks.tile, "2,1")
        size = selection.size if saved else (TILE, TILE)
        selection = replace(selection, corners=((i * TILE, j * TILE),), size=size)
    if picks.span is not None:
        w, h = parse_numbers("--span", picks.span, "2,1.5")
        selection = replace(selection, size=span_size((w, h)))
    pivot = setup.pivot if saved else middle_of(selection.size, on_corner=True)
    return replace(setup, selection=selection, pivot=pivot)


def _in_pixels(sheet: Sheet, setup: Setup, picks: Picks) -> Setup:
    if picks.rect is None and picks.cell is None:
        return setup
    if picks.tag is None:
        setup = setup.selecting(described=False)
    x, y, (width, height) = 0, 0, sheet.page_size(setup.selection)
    if picks.rect is not None:
        x, y, width, height = parse_whole_numbers("--rect", picks.rect, "8,0,24,16")
    setup = setup.selecting(sheet.is_pico8, corners=((x, y),), size=(width, height), grid=None)
    if picks.cell is None:
        return setup
    grid = Grid(parse_size(picks.cell), picks.margin, picks.spacing)
    # An empty slice is a gap in a stack, and is kept.
    last = int(np.prod(grid.counts((width, height)))) - 1
    frames = picks.frames or (f"0-{last}" if picks.stack and last > 0 else None)
    return _cells(sheet, setup, grid, (x, y, width, height), frames)


def _cells(
    sheet: Sheet, setup: Setup, grid: Grid, area: tuple[int, int, int, int], frames: str | None
) -> Setup:
    """Take the listed cells of a grid that is laid over an area, or all that are drawn on."""
    x, y, width, height = area
    drawn = sheet.colours(setup.selection)[max(y, 0) :, max(x, 0) :][:height, :width] != 0
    size = drawn.shape[1], drawn.shape[0]
    if not (count := int(np.prod(grid.counts(size)))):
        raise WorkbenchError(f"no cell of {grid.cell[0]}x{grid.cell[1]} fits in {width}x{height}")
    numbers = _listed(frames) if frames else np.flatnonzero(grid.totals(drawn)).tolist() or [0]
    if max(numbers) >= count:
        raise WorkbenchError(f"there is no cell {max(numbers)}: they are 0 to {count - 1}")
    corners = (grid.corner(number, size) for number in numbers[: MOST_FRAMES + 1])
    moved = tuple((x + across, y + down) for across, down in corners)
    return setup.selecting(sheet.is_pico8, corners=moved, size=grid.cell, grid=grid)


def _with_frames(sheet: Sheet, setup: Setup, picks: Picks) -> Setup:
    if picks.duration is not None:
        setup = setup.selecting(duration=picks.duration)
    if picks.tag is not None:
        setup = setup.playing(picks.tag)
    if picks.frames is None or picks.cell is not None:
        return setup
    pages = sheet.pages(setup.selection.described)
    if len(pages.frames) == 1 and (grid := setup.selection.grid):
        return _cells(sheet, setup, grid, (0, 0, *pages.size), picks.frames)
    if len(pages.frames) == 1 and sheet.is_pico8:
        # As `spr` does with a sprite's number, count on from the selection, a sprite at a time.
        (x, y), (width, height) = setup.selection.corners[0], setup.size
        grid = Grid((-(-width // TILE) * TILE, -(-height // TILE) * TILE))
        cells = _cells(sheet, setup, grid, (x, y, *pages.size), picks.frames)
        return setup.selecting(corners=cells.selection.corners)
    return setup.selecting(pages=tuple(_listed(picks.frames)))


def _listed(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,6})(?:\s*(?:-|\.\.)\s*([0-9]{1,6}))?\s*", part)
        if not match or len(numbers) > MOST_FRAMES:
            raise WorkbenchError(f"--frames: expected a list such as 0-3,6, found {text!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        step = 1 if last >= first else -1
        numbers += range(first, last + step, step)
    return numbers
