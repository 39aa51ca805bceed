"""The turned sprite, with its overlays and handles. In the playground it is on PICO-8's screen."""

import math
from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from workbench.pixels.image import IndexedImage
from workbench.rotate.artefacts import KINDS
from workbench.rotate.sampling import disc_radius
from workbench.rotate.setups import Setup
from workbench.rotate.sprite import CLEAR, Bounds, Patch, colour_name, nearest
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation import pictures
from workbench.ui.panels.rotation.game_ground import over_game
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import ARTEFACT_COLOURS, Follower, mark_pivot
from workbench.ui.panels.rotation.preview import Shown
from workbench.ui.panels.rotation.results import problem_of
from workbench.ui.theme import em
from workbench.ui.widgets.canvas import CanvasView

SCREEN = 128
GRID, PIVOT, RECTANGLE, DISC, TRUE_SIZE = GUIDES = (
    "Pixel grid",
    "Pivot",
    "Source rectangle",
    "Target disc",
    "True size",
)
GAME = "Over my game"
OVERLAYS = (GAME, *GUIDES, *KINDS)


class Stage:
    def __init__(self, lab: Lab, overlays: set[str]) -> None:
        self.lab = lab
        self.overlays = overlays
        self.canvas = Follower()
        # What lies out of sight is empty screen.
        self.canvas.shows_extent = False
        self._picture: Memo[None] = Memo()
        # What is being dragged, with the setup and the mouse as they were at the start.
        self._drag: tuple[str, Setup, tuple[float, float]] | None = None

    @property
    def bounds(self) -> Bounds:
        """The screen pixels that the canvas holds, counted from the pivot."""
        setup = self.lab.setup
        if not (self.lab.sheet.is_pico8 or (GAME in self.overlays and self.lab.game.path)):
            return self.lab.square()
        x, y = map(nearest, setup.position)
        return -x, -y, SCREEN - x, SCREEN - y

    def draw(self, size: tuple[float, float]) -> None:
        lab, shown, bounds = self.lab, self.lab.shown, self.bounds
        game = lab.game.picture(lab.sheet) if GAME in self.overlays else None
        self._picture.get((shown, bounds, id(game)), lambda: self._show(shown, game))
        self.canvas.ground = lab.ground
        pivot = shown.colours.inset - bounds[0], shown.colours.inset - bounds[1]
        if not self._drag:
            side = bounds[2] - bounds[0]
            away = max(abs(each - side / 2) for each in pivot)
            extent = side if game else min(2 * (lab.reach + away), side)
            self.canvas.follow((min(size) - em(0.5)) / extent, (side / 2, side / 2))
        with self.canvas.view("stage", size) as view:
            on_pivot = PIVOT in self.overlays and math.dist(view.mouse, pivot) < em(0.9) / view.zoom
            self._draw_guides(view, pivot, on_pivot and view.inside)
            if shown.sources and lab.runs_in_cart:
                self._draw_artefacts(view, shown.sources, pivot)
            if TRUE_SIZE in self.overlays:
                self.canvas.draw_true_size()
            if view.hovered and not view.held and lab.preview.exact and shown.sources:
                self._trace(view, view.hovered, shown.sources)
            elif GAME in self.overlays and lab.game.path and not game:
                pictures.corner_note(view, lab.game.frame.problem or "Playing your game…")
            elif lab.preview.waiting:
                pictures.corner_note(view, f"{lab.setup.method.title} is on its way…")
            self._handle_drag(view, pivot, on_pivot)

    def _show(self, shown: Shown, game: IndexedImage | None) -> None:
        picture = pictures.picture_within(shown.colours, shown.palette, self.bounds)
        position = self.lab.setup.position
        self.canvas.show(over_game(picture, game, position, self.bounds) if game else picture)

    def _draw_guides(self, view: CanvasView, pivot: tuple[float, float], on_pivot: bool) -> None:
        setup, sprite, lines = self.lab.setup, self.lab.sprite, view.draw_list
        (x, y), pose = pivot, setup.pose
        radius = disc_radius(sprite, pose) if self.lab.sheet.is_pico8 else self.lab.reach - 1
        if GRID in self.overlays:
            view.grid(colour=theme.rgb(0xFFFFFF, 0.06))
        if DISC in self.overlays:
            faint = theme.faded(theme.MUTED, 0.6)
            lines.add_circle(view.to_screen(x, y), radius * view.zoom, faint)
        if RECTANGLE in self.overlays:
            corners = (0, 0), (sprite.width, 0), (sprite.width, sprite.height), (0, sprite.height)
            turned = (pose.to_screen(*corner) for corner in corners)
            a, b, c, d = (view.to_screen(x + across, y + down) for across, down in turned)
            lines.add_quad(a, b, c, d, theme.faded(theme.ACCENT, 0.6))
        if PIVOT in self.overlays:
            turn = setup.angle * math.tau
            knob = view.to_screen(x + radius * math.cos(turn), y - radius * math.sin(turn))
            lines.add_circle_filled(knob, em(0.42), theme.BACKDROP)
            lines.add_circle_filled(knob, em(0.32), theme.ACCENT)
            if self.lab.sheet.is_pico8 or view.inside:
                mark_pivot(view, x, y, on_pivot)

    def _draw_artefacts(self, view: CanvasView, sources: Patch, pivot: tuple[float, float]) -> None:
        lab, pose = self.lab, self.lab.setup.pose
        if "Repeated" in self.overlays:
            repeated = np.append(lab.artefacts["Repeated"], False)[sources.cells]
            corner = np.subtract(sources.bounds[:2], self.bounds[:2], dtype=float)
            for x, y in pictures.points_in_sight(view, np.argwhere(repeated)[:, ::-1] + corner):
                corners = view.to_screen(x, y), view.to_screen(x + 1, y + 1)
                view.draw_list.add_rect(*corners, ARTEFACT_COLOURS["Repeated"])
        for kind in sorted({"Skipped", "Trimmed"} & self.overlays):
            middles = np.argwhere(lab.artefacts[kind])[:, ::-1] + 0.5
            turned = (middles - pose.pivot) @ pose.matrix.T + pivot
            for x, y in pictures.points_in_sight(view, turned):
                centre, radius = view.to_screen(x, y), max(view.zoom / 5, 1)
                view.draw_list.add_circle_filled(centre, radius + 1, theme.BACKDROP)
                view.draw_list.add_circle_filled(centre, radius, ARTEFACT_COLOURS[kind])

    def _trace(self, view: CanvasView, pixel: tuple[int, int], sources: Patch) -> None:
        lab, sprite = self.lab, self.lab.sprite
        source = sources.at(pixel[0] + self.bounds[0], pixel[1] + self.bounds[1])
        if source == CLEAR:
            return
        row, column = divmod(source, sprite.width)
        lab.marked = column, row
        view.outline(*pixel, 1, 1, theme.HIGHLIGHT)
        slot, playground = sprite.colours[row, column], lab.sheet.is_pico8
        shade = f"colour {slot}" if playground else colour_name(sprite.palette[slot])
        start = f"{pixel[0]},{pixel[1]} comes from" if playground else "From"
        text = f"{start} {column},{row} of the sprite: {'transparent' if slot == CLEAR else shade}"
        pictures.corner_note(view, text)

    def _handle_drag(self, view: CanvasView, pivot: tuple[float, float], on_pivot: bool) -> None:
        lab = self.lab
        if view.pressed:
            moves = imgui.get_io().key_shift and lab.sheet.is_pico8
            what = "position" if moves else "pivot" if on_pivot else "angle"
            self._drag = what, lab.setup, view.mouse
        drag, self._drag = self._drag, self._drag if view.held else None
        if not drag or math.dist(view.mouse, drag[2]) * view.zoom < 2:
            return
        what, start, grabbed = drag
        moved = view.mouse[0] - grabbed[0], view.mouse[1] - grabbed[1]
        if what == "angle":
            before, now = (math.atan2(pivot[1] - y, x - pivot[0]) for x, y in (grabbed, view.mouse))
            lab.turn_to((start.angle + (now - before) / math.tau) % 1)
            return
        dragged = _with_pivot_moved(start, moved) if what == "pivot" else start
        if problem_of(lambda: dragged.check(lab.clip)):
            return
        if what == "pivot":
            moved = start.pose.to_screen(*dragged.pivot)
        if lab.sheet.is_pico8:
            # The position follows the pivot, so that this moves over a sprite that stays put.
            position = (
                nearest(nearest(at) + by) for at, by in zip(start.position, moved, strict=True)
            )
            lab.change(
                pivot=dragged.pivot, position=tuple(min(max(n, 0), SCREEN) for n in position)
            )
        elif view.held:
            mark_pivot(view, pivot[0] + moved[0], pivot[1] + moved[1], lit=True)
        else:
            lab.change(pivot=dragged.pivot)


def _with_pivot_moved(setup: Setup, moved: tuple[float, float]) -> Setup:
    """Move the pivot by a drag.

    It stays on a pixel's corner, or on a pixel's middle, whichever it was on.
    """
    half, side = 0.5 * setup.pose.on_pixel, max(setup.size)
    x, y = (min(max(nearest(n - half), -side), 2 * side) for n in setup.pose.to_sprite(*moved))
    return replace(setup, pivot=(x + half, y + half) if half else (x, y))
