"""The column beside every view: the sliders, the sheet, and the sprite as it was drawn."""

import math
from collections.abc import Callable

from imgui_bundle import imgui

from workbench.rotate.pico8.tiles import SHEET_TILES
from workbench.rotate.resizing import LARGEST_SCALE, SMALLEST_SCALE
from workbench.rotate.rig.model import Source
from workbench.rotate.selection import span_size
from workbench.rotate.setups import middle_of
from workbench.rotate.sprite import TILE, nearest, rgba_of
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation import sprite_controls
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.offers import Offers
from workbench.ui.panels.rotation.picker import Pair, Picker
from workbench.ui.panels.rotation.pictures import ARTEFACT_COLOURS, mark_pivot, marked_pixels
from workbench.ui.panels.rotation.stack_controls import StackControls
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

# The most of the room under the controls that the sheet takes, while the sprite shows too.
SHEET_SHARE = 0.8


def pair_sliders(
    label: str, values: Pair, ranges: list[Pair], default: Pair, step: float, unit: str, tip: str
) -> Pair:
    """Two sliders in a row, with the IDs `##label x` and `##label y`. A drag moves in steps."""
    controls.field(label)
    gap = imgui.get_style().item_inner_spacing.x
    width = (imgui.get_content_region_avail().x - gap) // 2
    result = list(values)
    for index, axis in enumerate("xy"):
        if index:
            imgui.same_line(0, gap)
        imgui.set_next_item_width(width)
        flags = imgui.SliderFlags_.always_clamp
        name = f"##{label} {axis}"
        form = f"%g {unit.removesuffix('s') if values[index] == 1 else unit}"
        changed, value = controls.float_slider(name, values[index], *ranges[index], form, flags)
        controls.tooltip(f"{tip}\n{controls.RESET_HINT}")
        if changed:
            result[index] = nearest(value / step) * step
        if imgui.is_item_clicked(1):
            result[index] = default[index]
    return result[0], result[1]


class Sidebar:
    def __init__(
        self, lab: Lab, make_rig: Callable[[], object], draw_light: Callable[[], object]
    ) -> None:
        self.lab, self._draw_light = lab, draw_light
        self.picker, self.offers = Picker(lab), Offers(lab, make_rig)
        self.stacks = StackControls(lab)
        self.sprite_canvas = PixelCanvas()
        self._sprite: Memo[None] = Memo()

    def width(self, room: imgui.ImVec2) -> float:
        """Go by the room alone, so that no control moves when another sprite is opened."""
        return max(min(room.x * 0.27, em(36)), em(20)) // 1

    def draw(self, overlays: set[str], baking: bool) -> None:
        lab = self.lab
        self._draw_rows(baking)
        room, animated = imgui.get_content_region_avail(), sprite_controls.has_frames(lab)
        # What comes and goes lies below the sheet, which must hold still during a drag.
        spare = room.y - (animated + self.offers.count()) * imgui.get_frame_height_with_spacing()
        has_sheet = not lab.is_whole or self.offers.may_be_sheet or bool(lab.problem)
        wanted = self.picker.wanted_size((room.x, room.y * SHEET_SHARE))[1]
        has_sprite = not has_sheet or (spare - wanted > em(7) and not (lab.is_whole or lab.problem))
        if has_sheet:
            self.picker.draw((room.x, max(wanted if has_sprite else spare, em(3)) // 1))
        self.offers.draw()
        if animated:
            sprite_controls.draw_frames(lab)
        if has_sprite:
            imgui.separator_text("As drawn")
            self._draw_sprite(overlays)

    def _draw_rows(self, baking: bool) -> None:
        lab = self.lab
        self._draw_angle()
        self._draw_pivot()
        if lab.sheet.is_pico8:
            self._draw_position_and_span()
            self._draw_flips()
        else:
            self._draw_scale()
            self._draw_flips()
            sprite_controls.draw_facing(lab)
            sprite_controls.draw_selection(lab)
        sprite_controls.draw_transparency(lab)
        parts = lab.setup.rig.parts
        imgui.begin_disabled(lab.setup.rig.is_solid)
        sprite_controls.draw_method(lab, baking)
        imgui.end_disabled()
        # Beside the other panels, these rows would leave no room for the sheet.
        if lab.workspace.layout == "rotation" or not lab.setup.rig.is_plain:
            self._draw_light()
            self.stacks.draw(next((each for each in parts if each.source == Source()), parts[0]))

    def _draw_angle(self) -> None:
        """Draw the angle's slider. A typed angle is kept as it is. A dragged one moves in steps."""
        lab, setup = self.lab, self.lab.setup
        unit, form = 360, "%.4g°"
        if lab.sheet.is_pico8:
            unit, form = 1, f"%.3f turns, {setup.angle * 360:.0f}°"
        exact = imgui.SliderFlags_.no_round_to_format
        name = controls.field("Angle")
        changed, value = controls.float_slider(name, setup.angle * unit, 0, unit, form, exact)
        degrees = " A number above 1 is degrees." * lab.sheet.is_pico8
        controls.tooltip(f"Anticlockwise.{degrees}\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            lab.stop_at(0)
        elif changed and imgui.is_mouse_down(0):
            lab.turn_to(value / unit)
        elif changed and math.isfinite(value):
            lab.stop_at(round(value, 4) / (360 if abs(value) > 1 else unit) % 1)

    def _draw_pivot(self) -> None:
        setup = self.lab.setup
        ranges: list[Pair] = [(-side, 2 * side) for side in setup.size]
        tip = "The point to turn about, in pixels from the sprite's top left corner."
        middle = middle_of(setup.size, self.lab.sheet.is_pico8)
        self.lab.change(pivot=pair_sliders("Pivot", setup.pivot, ranges, middle, 0.5, "px", tip))

    def _draw_position_and_span(self) -> None:
        lab, setup, selection = self.lab, self.lab.setup, self.lab.setup.selection
        tip = "Where the pivot lands on the screen. It is in effect rounded."
        screen: list[Pair] = [(0, 128)] * 2
        position = pair_sliders("Position", setup.position, screen, (64, 64), 0.25, "px", tip)
        ranges: list[Pair] = [
            (1 / TILE, min(max(math.ceil(side / TILE) - first, 1), SHEET_TILES))
            for side, first in zip(lab.sheet.animation.size, selection.tile, strict=True)
        ]
        whole = math.ceil(selection.span[0]), math.ceil(selection.span[1])
        tip = "The sprite's width and height, in tiles of 8 pixels."
        span = pair_sliders("Span", selection.span, ranges, whole, 1 / TILE, "tiles", tip)
        if span != selection.span:
            lab.select(size=span_size(span))
        moved = setup.pivot != middle_of(setup.size, on_corner=True)
        lab.change(position=position, pivot=setup.pivot if moved else lab.setup.pivot)

    def _draw_scale(self) -> None:
        flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.logarithmic
        flags |= imgui.SliderFlags_.no_round_to_format
        name, limits = controls.field("Scale"), (SMALLEST_SCALE, LARGEST_SCALE)
        changed, scale = controls.float_slider(name, self.lab.setup.scale, *limits, "%.3gx", flags)
        controls.tooltip(f"Resize the sprite before it is turned.\n{controls.RESET_HINT}")
        if imgui.is_item_clicked(1):
            self.lab.change(scale=1)
        elif changed:
            steps = 10_000 if not imgui.is_mouse_down(0) else 16 if scale < 1 else 4
            self.lab.change(scale=max(nearest(scale * steps) / steps, SMALLEST_SCALE))

    def _draw_flips(self) -> None:
        controls.field("Flip")
        flip_x = imgui.checkbox("x##flip", self.lab.setup.flip_x)[1]
        imgui.same_line()
        flip_y = imgui.checkbox("y##flip", self.lab.setup.flip_y)[1]
        self.lab.change(flip_x=flip_x, flip_y=flip_y)

    def _draw_sprite(self, overlays: set[str]) -> None:
        lab, canvas, sprite = self.lab, self.sprite_canvas, self.stacks.as_drawn()
        self._sprite.get(sprite, lambda: canvas.show(rgba_of(sprite.colours, sprite.palette)))
        canvas.ground = lab.ground
        with canvas.view("sprite") as view:
            for kind in sorted(overlays & ARTEFACT_COLOURS.keys()) * lab.runs_in_cart:
                for x, y in marked_pixels(view, lab.artefacts[kind]):
                    view.fill(x + 0.15, y + 0.15, 0.7, 0.7, theme.BACKDROP)
                    view.fill(x + 0.25, y + 0.25, 0.5, 0.5, ARTEFACT_COLOURS[kind])
            if lab.marked:
                view.outline(*lab.marked, 1, 1, theme.HIGHLIGHT)
            mark_pivot(view, *lab.setup.pivot)
            if view.held:
                x, y = (
                    min(max(nearest(each), 0), side)
                    for each, side in zip(view.mouse, lab.setup.size, strict=True)
                )
                lab.change(pivot=(x, y))
        controls.tooltip("Click to place the pivot. Shift and the arrow keys nudge it.")
