"""Baked directions: the animation over an onion skin, retouching, and every frame at a glance."""

import math

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.rotate.bake import Bake
from workbench.rotate.pico8.sheet_lua import tiles_needed
from workbench.rotate.setups import FEWEST_DIRECTIONS, MOST_DIRECTIONS
from workbench.rotate.sprite import CLEAR, Bounds, colour_name, rgba_of
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation import pictures
from workbench.ui.panels.rotation.exports import Exports
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import mark_pivot, swatch
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas

REUSE_LABELS = {"Flips and turns": "turns", "Flips": "flips", "Nothing": "none"}
REUSE_TIP = (
    "What stands in for stored frames. Quarter turns save the most tiles, "
    "but a cart draws them pixel by pixel. Flips are as cheap as spr."
)
# Room to paint outside the drawing.
MARGIN = 2
MOST_BRUSHES = 32
# The overview shows a large sprite by every second pixel, or third, to stay within this many.
OVERVIEW_PIXELS = 2**20


class Baking:
    def __init__(self, lab: Lab, exports: Exports) -> None:
        self.lab = lab
        self.exports = exports
        self.canvas, self.overview = PixelCanvas(), PixelCanvas()
        self.onion_skin = True
        # A colour, CLEAR to erase, or None to take retouches away.
        self.brush: int | None = 7
        self._frame: Memo[None] = Memo()
        self._frames: Memo[None] = Memo()
        self._brushes: Memo[list[int]] = Memo()
        self._last_pixel: tuple[int, int] | None = None

    @property
    def bounds(self) -> Bounds:
        """What the canvas shows, counted from the pivot. Retouches do not move it."""
        return self.lab.square(MARGIN)

    def draw(self) -> None:
        self._draw_settings()
        lab = self.lab
        if lab.problem or (bake := lab.bake) is None:
            self._draw_progress()
            return
        self._draw_brushes(bake)
        room, direction = imgui.get_content_region_avail(), bake.direction_at(lab.setup.angle)
        height = room.y - imgui.get_frame_height_with_spacing()
        self.canvas.ground = self.overview.ground = lab.ground
        self._draw_frame(bake, direction, (room.x * 0.54, height))
        imgui.same_line()
        self._draw_overview(bake, direction, (imgui.get_content_region_avail().x, height))
        origin = bake.turned.origins[direction][0]
        copy = f", a copy of {origin}" if origin != direction else ""
        note = "Drag on it to retouch it; its copies follow."
        if lab.sheet.is_pico8:
            reel = lab.reel_of(bake)
            stored = f"{len(reel.packing.stored)} outlined frames of {len(bake.pictures)}"
            note = f"Only the {stored} are stored: {tiles_needed(reel)} tiles' worth."
        controls.caption(f"Direction {direction}{copy}. {note}")

    def _draw_progress(self) -> None:
        turned = self.lab.turned
        if turned.problem:
            controls.message(pictures.sentence(turned.problem), theme.WARNING)
            if imgui.button("Try again"):
                turned.ask_again()
            return
        self.lab.workspace.animate()
        imgui.progress_bar(turned.fraction, (em(16), 0))
        imgui.same_line()
        if imgui.button("Cancel"):
            turned.stop()

    def _draw_settings(self) -> None:
        lab, setup = self.lab, self.lab.setup
        if lab.sheet.is_pico8:
            if controls.primary(f"{icons.ICON_FA_GAMEPAD} Write into cart…###Write into cart"):
                self.exports.write_into_cart()
            controls.tooltip("Try the frames in your game, and add a function that draws them")
            controls.flow(em(12))
        imgui.set_next_item_width(em(12))
        limits, clamp = (FEWEST_DIRECTIONS, MOST_DIRECTIONS), imgui.SliderFlags_.always_clamp
        _, count = controls.int_slider(
            "##directions", setup.directions, *limits, "%d directions", clamp
        )
        controls.tooltip(f"A multiple of 8 needs the fewest frames.\n{controls.RESET_HINT}")
        lab.change(directions=16 if imgui.is_item_clicked(1) else count)
        if not lab.sheet.is_pico8:
            return
        controls.flow(em(18))
        controls.caption("Reuse")
        imgui.same_line()
        chosen = next(label for label, reuse in REUSE_LABELS.items() if reuse == setup.reuse)
        imgui.begin_group()
        lab.change(reuse=REUSE_LABELS[controls.segmented(list(REUSE_LABELS), chosen)])
        imgui.end_group()
        controls.tooltip(REUSE_TIP)

    def _draw_brushes(self, bake: Bake) -> None:
        _, self.onion_skin = imgui.checkbox("Onion skin", self.onion_skin)
        controls.tooltip("Show the direction before in pink, and the one after in blue")
        for icon, name, tip, brush in (
            (icons.ICON_FA_ERASER, "Erase", "Paint pixels transparent", CLEAR),
            (icons.ICON_FA_WAND_MAGIC, "Restore", "Paint pixels back to how they were baked", None),
        ):
            imgui.same_line()
            if controls.tool(icon, name, tip, on=self.brush == brush):
                self.brush = brush
        slots = self._brushes.get(bake.clip, lambda: self._choose_brushes(bake))
        if self.brush is not None and self.brush >= len(bake.palette):
            self.brush = slots[0]
        for slot in slots:
            controls.flow(imgui.get_frame_height())
            colour = bake.palette[slot]
            tip = f"Colour {slot}" if bake.clip.indexed else colour_name(colour)
            if swatch(f"##brush {slot}", colour, tip, slot == self.brush):
                self.brush = slot

    def _choose_brushes(self, bake: Bake) -> list[int]:
        """A small palette whole, or else the colours that the sprite uses most.

        A brush that is not among them becomes the first.
        """
        palette = bake.clip.palette
        uses = np.bincount(bake.clip.frames[0].lookup + 1, minlength=len(palette) + 1)[1:]
        slots = np.argsort(-uses, kind="stable")[:MOST_BRUSHES]
        wanted = (palette[slots, 3] > 0) & ((uses[slots] > 0) | (len(palette) <= MOST_BRUSHES))
        brushes = sorted(slots[wanted].tolist()) or [0]
        self.brush = self.brush if self.brush in (None, CLEAR, *brushes) else brushes[0]
        return brushes

    def _draw_frame(self, bake: Bake, direction: int, size: tuple[float, float]) -> None:
        bounds, frame = self.bounds, self.lab.frame
        shown = bake.pictures[direction][frame]
        self._frame.get(
            (shown, bounds),
            lambda: self.canvas.show(pictures.picture_within(shown, bake.palette, bounds)),
        )
        with self.canvas.view("frame", size) as view:
            if self.onion_skin and view.zoom >= pictures.MARKS_FROM_ZOOM:
                self._draw_onion_skin(view, bake, direction)
            view.grid(colour=theme.rgb(0xFFFFFF, 0.05))
            self.canvas.draw_true_size()
            if not view.inside:
                mark_pivot(view, shown.inset - bounds[0], shown.inset - bounds[1])
            if view.hovered:
                view.outline(*view.hovered, 1, 1, theme.TEXT)
            if view.hovered and view.held and imgui.get_io().key_alt:
                self.brush = shown.at(view.hovered[0] + bounds[0], view.hovered[1] + bounds[1])
            else:
                self._paint(view, bake, direction)

    def _draw_onion_skin(self, view: CanvasView, bake: Bake, direction: int) -> None:
        near = (bake.pictures[(direction + step) % len(bake.pictures)] for step in (-1, 0, 1))
        before, own, after = (each[self.lab.frame].within(self.bounds) for each in near)
        for other, tint in (before, theme.HIGHLIGHT), (after, theme.ACCENT):
            for x, y in pictures.marked_pixels(view, (other != CLEAR) & (own == CLEAR)):
                view.fill(x + 0.25, y + 0.25, 0.5, 0.5, theme.faded(tint, 0.35))

    def _paint(self, view: CanvasView, bake: Bake, direction: int) -> None:
        """Fill in the pixels that a quick stroke jumps over."""
        pixel, last = view.hovered if view.held else None, self._last_pixel
        self._last_pixel = pixel
        if pixel is None or pixel == last:
            return
        lab, start = self.lab, last or pixel
        steps = max(abs(pixel[0] - start[0]), abs(pixel[1] - start[1])) + 1
        stroke = np.linspace(start, pixel, steps).round().astype(int) + self.bounds[:2]
        lab.spinning = lab.playing = False
        lab.change(retouches=bake.painted(direction, lab.frame, stroke.tolist(), self.brush))

    def _draw_overview(self, bake: Bake, direction: int, size: tuple[float, float]) -> None:
        count, (left, top, right, bottom) = len(bake.pictures), bake.bounds
        step = math.ceil(math.sqrt(count * (right - left) * (bottom - top) / OVERVIEW_PIXELS))
        width, height = (math.ceil(side / step) + 2 for side in (right - left, bottom - top))
        columns = max(
            range(1, count + 1),
            key=lambda n: min(size[0] / (n * width), size[1] / (math.ceil(count / n) * height)),
        )
        corners = [(n % columns * width, n // columns * height) for n in range(count)]

        def show() -> None:
            grid = np.full((math.ceil(count / columns) * height, columns * width), CLEAR, np.int32)
            for frames, (x, y) in zip(bake.pictures, corners, strict=True):
                cells = frames[self.lab.frame].within(bake.bounds)[::step, ::step]
                grid[y + 1 : y + height - 1, x + 1 : x + width - 1] = cells
            self.overview.show(rgba_of(grid, bake.palette))

        self._frames.get((bake, columns, self.lab.frame), show)
        with self.overview.view("directions", size) as view:
            inset = 3 / view.zoom
            for number, (x, y) in enumerate(corners):
                if number == direction:
                    view.fill(x, y, width, height, theme.faded(theme.ACCENT, 0.18))
                if self.lab.sheet.is_pico8 and number in self.lab.reel_of(bake).packing.stored:
                    inner = width - 2 * inset, height - 2 * inset
                    view.outline(x + inset, y + inset, *inner, theme.GOOD)
            if view.held and view.hovered:
                number = view.hovered[1] // height * columns + view.hovered[0] // width
                self.lab.stop_at(min(number, count - 1) / count)
