"""Rows of the sidebar: a part's stack of slices, and the shadow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from workbench.pixels.grids import Grid
from workbench.rotate.opening import first_setup
from workbench.rotate.rig.editing import with_part
from workbench.rotate.rig.marking import shadow_colours, with_painted
from workbench.rotate.rig.model import Part, Source
from workbench.rotate.rig.sources import Reader
from workbench.rotate.setups import Setup
from workbench.rotate.shadows import FURTHEST_OFFSET, Shadow
from workbench.rotate.slicing import area_of, divisions, is_strip, stacked
from workbench.rotate.sprite import Patch, Sprite, colour_name, nearest, rgba_named
from workbench.rotate.stacks import LEAST_RISE, MOST_RISE, Stack
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import swatch, swatch_menu
from workbench.ui.panels.rotation.results import attempt
from workbench.ui.theme import em
from workbench.ui.widgets import controls

FIRST_OUTLINE = "#000000"
NO_COLOUR = "none"
# A drag of the offset goes this far. A number that is typed may go further.
DRAGGED_OFFSET = 16


def rows_for(lab: Lab, part: Part) -> int:
    """Return how many rows `StackControls.draw` takes."""
    return 1 + 3 * bool(part.stack) + 2 * bool(lab.setup.rig.shadow)


def stack_it(lab: Lab, part: Part) -> None:
    """Make a part a stack. Where a file opened on its first cell, all of it is meant."""

    def make() -> Setup:
        setup, reader = lab.setup, lab.reader
        sheet, selection = reader.sheet(part.source), reader.selection(part.source)
        if len(selection.corners) == 1 and not is_strip(selection.size) and not sheet.is_pico8:
            first = first_setup(sheet).selection
            is_first = (selection.corners, selection.size) == (first.corners, first.size)
            if is_first or is_strip(sheet.page_size(selection)):
                setup, reader = _with_whole_picture(lab, part)
        return stacked(setup, reader, part.name)

    lab.attempt(make)


def _with_whole_picture(lab: Lab, part: Part) -> tuple[Setup, Reader]:
    """Return a setup in which the part selects all of its file, and the reader of that setup."""
    setup, source, selection = lab.setup, part.source, lab.reader.selection(part.source)
    size = lab.reader.sheet(source).page_size(selection)
    if source.file or source.selection:
        whole = replace(source, selection=replace(selection, corners=((0, 0),), size=size))
        setup = replace(setup, rig=with_part(setup.rig, part.name, source=whole))
    else:
        setup = setup.selecting(corners=((0, 0),), size=size)
    return setup, Reader(lab.sheet, setup.selection, lab.part_sheet)


def _colour_button(name: str, colour: str, tip: str, has_alpha: bool) -> str:
    flags = imgui.ColorEditFlags_
    chosen = flags.no_inputs | flags.no_tooltip | (flags.alpha_bar if has_alpha else flags.no_alpha)
    changed, rgba = imgui.color_edit4(name, (rgba_named(colour) / 255).tolist(), chosen)
    controls.tooltip(tip)
    picked = (np.clip(list(rgba), 0, 1) * 255).round().astype(np.uint8)
    return colour_name(picked) if changed else colour


class StackControls:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._colours: Memo[list[str] | str] = Memo()
        self._from_above: Memo[Sprite] = Memo()

    def as_drawn(self) -> Sprite:
        """Return the setup's sprite, or if that is slices, all of them from above."""
        lab = self.lab
        part = next((p for p in lab.setup.rig.parts if p.stack and p.source == Source()), None)
        if part is None or isinstance(art := lab.art, str):
            return lab.sprite
        own = art.parts[part.name]
        frames, pivot, _ = own.aspects[0]
        frame = frames[lab.step % len(frames)]
        x, y = (round(each) for each in np.subtract(own.joint, pivot) - part.corner)
        bounds = 0, 0, *lab.setup.size
        return self._from_above.get(
            frame, lambda: Sprite(Patch(frame.colours, x, y).within(bounds), frame.palette)
        )

    def draw(self, part: Part) -> None:
        lab, rig = self.lab, self.lab.setup.rig
        controls.field("Height")
        imgui.begin_disabled(not rig.can_stack(part.name))
        if imgui.checkbox("Stack", bool(part.stack))[0]:
            if part.stack:
                lab.change(rig=with_part(rig, part.name, stack=None))
            else:
                stack_it(lab, part)
        imgui.end_disabled()
        controls.tooltip("Take its cells, frames or layers as the slices of a solid")
        imgui.same_line()
        if imgui.checkbox("Shadow", bool(rig.shadow))[0]:
            lab.change(rig=replace(rig, shadow=None if rig.shadow else Shadow()))
        controls.tooltip("Cast a shadow that falls the same way in every direction")
        part = lab.setup.rig.named[part.name]
        if part.stack:
            self._draw_slices(part, part.stack)
            self._draw_stack(lab.setup.rig.named[part.name])
        if lab.setup.rig.shadow:
            self._draw_shadow(lab.setup.rig.shadow)

    def _draw_slices(self, part: Part, stack: Stack) -> None:
        lab, name = self.lab, controls.field("Slices")
        chosen = attempt(partial(self._describe, part, stack))
        if imgui.begin_combo(name, controls.plain(chosen), imgui.ComboFlags_.height_large):
            choices = attempt(lambda: list(self._choices(part)))
            for label, make in [] if isinstance(choices, str) else choices:
                if imgui.selectable(label, label == chosen)[0]:
                    lab.attempt(make)
            imgui.end_combo()
        controls.tooltip("A row is stacked from its left, and a column from its foot")

    def _describe(self, part: Part, stack: Stack) -> str:
        reader = self.lab.reader
        sheet, selection = reader.sheet(part.source), reader.selection(part.source)
        if stack.slices == "layers":
            return f"{len(sheet.layered.layers)} layers"
        if len(selection.corners) > 1:
            return _cells_text(len(selection.corners), selection.size)
        count = len(sheet.page_numbers(selection))
        return f"{count} frame{'s' * (count > 1)}"

    def _choices(self, part: Part) -> Iterator[tuple[str, Callable[[], Setup]]]:
        setup, reader = self.lab.setup, self.lab.reader
        selection = reader.selection(part.source)
        # All of a strip is on offer, though a click chose one cell or the file has since grown.
        size = reader.sheet(part.source).page_size(selection)
        if is_strip(size) and size != area_of(selection).size:
            setup, reader = _with_whole_picture(self.lab, part)
            part = setup.rig.named[part.name]
        sheet, area = reader.sheet(part.source), area_of(reader.selection(part.source))
        take = partial(stacked, setup, reader, part.name)
        if (count := len(sheet.layered.layers)) > 1:
            yield f"{count} layers", partial(take, "layers", Grid(area.size))
        if (count := len(sheet.page_numbers(area))) > 1:
            yield f"{count} frames", partial(take, "frames", Grid(area.size))
        for count, cell in divisions(area.size):
            yield _cells_text(count, cell), partial(take, "frames", Grid(cell))

    def _draw_stack(self, part: Part) -> None:
        stack = part.stack or Stack()
        flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.logarithmic
        name = controls.field("Rise")
        changed, rise = controls.float_slider(
            name, stack.rise, LEAST_RISE, MOST_RISE, "%.3g px", flags
        )
        controls.tooltip(f"How far each slice lies above the last.\n{controls.RESET_HINT}")
        rise = nearest(rise * 4) / 4 if changed and imgui.is_mouse_down(0) else rise
        changes: dict[str, Any] = {
            "rise": 1.0 if imgui.is_item_clicked(1) else rise if changed else stack.rise
        }
        changes["reverse"] = imgui.checkbox("Reverse", stack.reverse)[1]
        controls.tooltip("Turn the order of the slices round, if it stands on its head")
        imgui.same_line()
        changes["shaded"] = imgui.checkbox("Shaded", stack.shaded)[1]
        controls.tooltip("Darken its sides, as if lit from the upper left")
        imgui.same_line()
        outline = stack.outline or FIRST_OUTLINE
        if is_outlined := imgui.checkbox("Outline", bool(stack.outline))[1]:
            imgui.same_line(0, imgui.get_style().item_inner_spacing.x)
            outline = _colour_button("##outline", outline, "The outline's colour", has_alpha=False)
        changed_stack = replace(stack, outline=outline if is_outlined else None, **changes)
        if changed_stack != stack:
            self.lab.change(rig=with_part(self.lab.setup.rig, part.name, stack=changed_stack))

    def _draw_shadow(self, shadow: Shadow) -> None:
        lab, offset = self.lab, list(shadow.offset)
        controls.field("Falls")
        gap = imgui.get_style().item_inner_spacing.x
        width = (imgui.get_content_region_avail().x - gap) // 2
        for axis, (name, way) in enumerate((("x", "right"), ("y", "down"))):
            if axis:
                imgui.same_line(0, gap)
            imgui.set_next_item_width(width)
            limits = -DRAGGED_OFFSET, DRAGGED_OFFSET
            _, value = controls.int_slider(f"##Falls {name}", offset[axis], *limits, f"%d px {way}")
            controls.tooltip(f"How far the shadow lies from the sprite.\n{controls.RESET_HINT}")
            value = Shadow().offset[axis] if imgui.is_item_clicked(1) else value
            offset[axis] = min(max(value, -FURTHEST_OFFSET), FURTHEST_OFFSET)
        controls.field("Colour")
        tip = "The shadow's colour. A GIF or a cart draws it solid, or below half alpha, chequered."
        colour = _colour_button("##shadow", shadow.colour, tip, has_alpha=True)
        shadow = replace(shadow, offset=(offset[0], offset[1]), colour=colour)
        if shadow != lab.setup.rig.shadow:
            lab.change(rig=replace(lab.setup.rig, shadow=shadow))
        imgui.same_line(0, em(1))
        controls.caption("Painted in")
        imgui.same_line()
        painted = rgba_named(shadow.painted) if shadow.painted else None
        tip = "Mark the colour of the art's own shadow. It is taken out and cast afresh."
        if swatch("##painted", painted, tip, chosen=True):
            imgui.open_popup("painted")
        if imgui.begin_popup("painted"):
            self._draw_painted(shadow)
            imgui.end_popup()

    def _draw_painted(self, shadow: Shadow) -> None:
        lab, rig, reader = self.lab, self.lab.setup.rig, self.lab.reader
        found = self._colours.get(
            (lab.cut, rig.parts), lambda: attempt(lambda: shadow_colours(rig, reader))
        )
        controls.caption("The painted shadow's colour")
        colours = {} if isinstance(found, str) else {name: rgba_named(name) for name in found}
        chosen = swatch_menu({**colours, NO_COLOUR: None}, shadow.painted or NO_COLOUR)
        if chosen == NO_COLOUR:
            lab.change(rig=replace(rig, shadow=replace(shadow, painted=None)))
        elif chosen:
            lab.attempt(partial(with_painted, rig, reader, chosen))


def _cells_text(count: int, cell: tuple[int, int]) -> str:
    return f"{count} cells of {cell[0]}×{cell[1]}"
