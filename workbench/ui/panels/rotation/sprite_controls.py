"""Rows of the sidebar: the sprite's grid, frames, facing and transparency, and the method."""

import math
from dataclasses import replace
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.pixels.grids import Grid, guess_grid
from workbench.rotate.methods import REDRAW
from workbench.rotate.opening import first_setup
from workbench.rotate.rig.tracks import Motion
from workbench.rotate.selection import LARGEST_CUT
from workbench.rotate.setups import FACINGS
from workbench.rotate.sprite import CLEAR, rgba_named
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.offers import take_whole
from workbench.ui.panels.rotation.pictures import methods_for, swatch, swatch_menu
from workbench.ui.panels.rotation.results import attempt
from workbench.ui.theme import em
from workbench.ui.widgets import controls

ALL_FRAMES = "All frames"


def has_frames(lab: Lab) -> bool:
    selection = lab.setup.selection
    cells = 1 if any(each.stack for each in lab.setup.rig.parts) else len(selection.corners)
    count = cells * len(lab.sheet.pages(selection.described).frames)
    return max(count, len(lab.frames), len(lab.setup.rig.motions)) > 1


def draw_frames(lab: Lab) -> None:
    """One row: play or pause, the frame on show, and which frames to take."""
    controls.field("Frame")
    icon = icons.ICON_FA_PAUSE if lab.playing else icons.ICON_FA_PLAY
    if controls.tool(icon, "Play", "Play the animation or pause it (P)", labelled=False):
        lab.toggle_playing()
    imgui.same_line()
    count = len(lab.frames)
    imgui.set_next_item_width(-em(6.5))
    clamp = imgui.SliderFlags_.always_clamp
    moved, frame = controls.int_slider("##frame", lab.step, 0, count - 1, f"%d of {count}", clamp)
    controls.tooltip("Frames count from 0")
    if moved and not lab.problem:
        lab.show_frame(frame)
    imgui.same_line()
    selection = lab.setup.selection
    pages = lab.sheet.pages(selection.described)
    imgui.set_next_item_width(-1)
    if lab.motion:
        draw_animations(lab, lab.motion)
        return
    if len(pages.frames) == 1:
        _, duration = imgui.drag_int("##duration", selection.duration, 2, 10, 5000, "%d ms", clamp)
        controls.tooltip("How long each cell is shown")
        lab.select(duration=duration)
        return
    chosen = "Some" if selection.pages else controls.plain(selection.tag) or "All"
    if imgui.begin_combo("##frames", chosen, imgui.ComboFlags_.height_largest):
        for number, tag in enumerate(("", *pages.tags)):
            label = f"{controls.plain(tag) or ALL_FRAMES}###tag {number}"
            if imgui.selectable(label, tag == selection.tag and not selection.pages)[0]:
                _take_frames(lab, tag, ())
        imgui.separator()
        _draw_range(lab, len(pages.tags.get(selection.tag) or pages.frames))
        imgui.end_combo()
    controls.tooltip("Take all the frames, those of a tag, or a range")


def draw_animations(lab: Lab, shown: Motion) -> None:
    if imgui.begin_combo("##animation", controls.plain(shown.name)):
        for each in lab.setup.rig.motions:
            if imgui.selectable(f"{controls.plain(each.name)}###{each.number}", each is shown)[0]:
                lab.motion_number, lab.clock = each.number, 0
        imgui.end_combo()
    controls.tooltip("The animation on show. An export has them all")


def _draw_range(lab: Lab, count: int) -> None:
    taken, clamp = lab.setup.selection.pages or range(count), imgui.SliderFlags_.always_clamp
    imgui.set_next_item_width(em(12))
    changed, first, last = imgui.drag_int_range2(
        "##range", min(taken), max(taken), 0.1, 0, count - 1, "From %d", "to %d", clamp
    )
    if changed:
        _take_frames(lab, lab.setup.selection.tag, tuple(range(first, max(first, last) + 1)))


def _take_frames(lab: Lab, tag: str, pages: tuple[int, ...]) -> None:
    """The pivot follows the file's own, unless the user has moved it."""
    follows = attempt(partial(lab.sheet.pivot_of, lab.setup.selection)) == lab.setup.pivot
    lab.select(tag=tag, pages=pages)
    own = attempt(partial(lab.sheet.pivot_of, lab.setup.selection))
    if follows and isinstance(own, tuple):
        lab.change(pivot=own)


def draw_facing(lab: Lab) -> None:
    """Draw the Faces list, at the right end of the current row."""
    imgui.same_line()
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - em(8.5))
    controls.caption("Faces")
    imgui.same_line()
    imgui.set_next_item_width(-1)
    faces = lab.setup.faces
    shown = next((name for name, turns in FACINGS.items() if turns == faces), f"{faces * 360:g}°")
    flags = imgui.ComboFlags_.no_arrow_button | imgui.ComboFlags_.height_largest
    if imgui.begin_combo("##Faces", shown, flags):
        for name, turns in FACINGS.items():
            if imgui.selectable(f"{name}, {turns * 360:g}°###{name}", name == shown)[0]:
                lab.change(faces=turns)
        imgui.set_next_item_width(em(12))
        changed, degrees = controls.float_slider("##degrees", faces * 360, 0, 360, "%.5g°")
        controls.tooltip("Any angle, anticlockwise from the right. Ctrl+click to type.")
        if changed and math.isfinite(degrees):
            lab.change(faces=round(degrees, 0 if imgui.is_mouse_down(0) else 2) % 360 / 360)
        imgui.end_combo()
    controls.tooltip("The way that this art points. At an angle of 0 it is turned to the right.")


def draw_selection(lab: Lab) -> None:
    """One row, for a picture: the sprite's size, which opens the numbers behind it."""
    setup = lab.setup
    controls.field("Sprite")
    icon = icons.ICON_FA_TABLE_CELLS if setup.selection.grid else icons.ICON_FA_CROP_SIMPLE
    if imgui.button(f"{icon} {setup.size[0]}×{setup.size[1]}###Sprite"):
        imgui.open_popup("selection")
    controls.tooltip("Type the sprite's rectangle, or set a grid")
    if imgui.begin_popup("selection"):
        _draw_numbers(lab)
        imgui.end_popup()


def _numbers(label: str, values: tuple[int, ...], lowest: int) -> list[int]:
    name = controls.field(label)
    imgui.set_next_item_width(em(8))
    _, typed = imgui.input_int2(name, list(values))
    return [min(max(each, lowest), 2 * LARGEST_CUT) for each in typed]


def _draw_numbers(lab: Lab) -> None:
    sheet, setup, selection = lab.sheet, lab.setup, lab.setup.selection
    size = lab.page_size
    if sheet.described and imgui.checkbox("Frames from the JSON file", selection.described)[0]:
        plain = replace(sheet, described=None) if selection.described else sheet
        fresh = first_setup(plain, selection.transparent)
        lab.change(selection=replace(fresh.selection, edge_only=selection.edge_only))
        lab.change(pivot=fresh.pivot)
        return
    grid = selection.grid
    if imgui.checkbox("Grid", grid is not None)[0]:
        grid = None if grid else guess_grid(sheet.colours(selection)) or Grid(setup.size)
    controls.tooltip("Pick cells of one size as the frames of an animation")
    imgui.same_line()
    if imgui.button("Whole picture"):
        take_whole(lab)
    elif grid:
        width, height = _numbers("Cell", grid.cell, 1)
        grid = Grid((width, height), *_numbers("Gaps", (grid.margin, grid.spacing), 0))
        controls.tooltip("The margin round the sheet, and the spacing between cells")
        if grid != selection.grid and all(grid.counts(size)):
            cell = grid.number_at(*selection.corners[0], size)
            lab.take((grid.corner(cell, size),), grid.cell)
        lab.select(grid=grid)
    else:
        x, y = _numbers("Corner", selection.corners[0], 0)
        width, height = _numbers("Size", setup.size, 1)
        lab.select(grid=None)
        lab.take(((x, y), *selection.corners[1:]), (width, height))


def draw_transparency(lab: Lab) -> None:
    """Draw the Transparent swatch, at the right end of the current row."""
    key, swatches = lab.setup.selection.transparent, lab.sheet.swatches
    imgui.same_line()
    needed = imgui.calc_text_size("Transparent").x + imgui.get_style().item_spacing.x
    spare = imgui.get_content_region_avail().x - needed - imgui.get_frame_height() - 1
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    controls.caption("Transparent")
    imgui.same_line()
    colour = rgba_named(key) if isinstance(key, str) else swatches.get(key)
    if swatch("##transparent", colour, "None" if colour is None else f"Colour {key}", chosen=True):
        imgui.open_popup("transparent")
    if imgui.begin_popup("transparent"):
        controls.caption("Transparent colour")
        if (chosen := swatch_menu({**swatches, CLEAR: None}, key)) is not None:
            lab.select(transparent=chosen)
        if imgui.checkbox("Only from the edge", lab.setup.selection.edge_only)[0]:
            lab.select(edge_only=not lab.setup.selection.edge_only)
        controls.tooltip("Keep this colour where the drawing encloses it, as in white eyes")
        imgui.end_popup()


def draw_method(lab: Lab, baking: bool = False) -> None:
    setup = lab.setup
    chosen, name = setup.bake_method if baking else setup.method, controls.field("Method")
    if chosen is not REDRAW:
        imgui.set_next_item_width(-em(6.4))
    if imgui.begin_combo(name, chosen.title, imgui.ComboFlags_.height_large):
        for method in methods_for(lab.sheet):
            if imgui.selectable(method.title, method is chosen)[0]:
                lab.setup = setup.using(method)
            controls.tooltip(method.about)
        imgui.end_combo()
    if chosen is not REDRAW:
        imgui.same_line()
        if controls.primary("Try Redraw", -1):
            lab.setup = setup.using(REDRAW)
        controls.tooltip(REDRAW.about)
