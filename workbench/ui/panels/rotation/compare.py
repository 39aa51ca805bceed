"""Every method side by side, with its flaws, or in the playground, with what it costs a cart."""

import math

from imgui_bundle import ImVec2, imgui

from workbench.progress import Report
from workbench.rotate.flaws import Verdict, judge
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8.costs import BAKED, Cost, Costs, compare_costs, costed
from workbench.rotate.sprite import Bounds, Patch
from workbench.runner.trials import printouts
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation import pictures
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.preview import Preview
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas

COSTS_NOTE = (
    "CPU is the share of a frame for one call of the exported Lua, estimated at 16 angles. "
    "The highest figure is shown."
)
FLAWS_NOTE = (
    "Each flaw is marked: point at a mark for its name, or hold Shift to hide them all. "
    "Wheel zooms, and the right button pans."
)
RIG_NOTE = "Flaws are counted only for a sprite with no parts, drawings, light or shadow."
FLAW_TIPS = {
    "gaps": "Gap: the outline is open here",
    "bumps": "Bump: a spur or a notch that was not drawn",
    "breaks": "Break: this piece has come off a line or a shape",
    "lost": "Lost: a shape that belongs here has vanished",
    "bent": "Bent line: this edge was drawn straight",
    "unlike": "Unlike pair: these two were drawn alike",
}
MOST_MARKS = 100

Caption = tuple[str, int]


class Card:
    def __init__(self, workspace: Workspace) -> None:
        self.canvas = PixelCanvas()
        self.preview = Preview(workspace)
        self.shown: Memo[None] = Memo()
        self.flaws: Slow[Verdict] = Slow(workspace)


def _mark_flaws(view: CanvasView, verdict: Verdict, bounds: Bounds) -> None:
    for kind, boxes in verdict.flaws._asdict().items():
        boxes = boxes - bounds[:2] * 2
        seen = ((boxes[:, 2:] > view.visible[:2]) & (boxes[:, :2] < view.visible[2:])).all(axis=1)
        for left, top, right, bottom in boxes[seen][:MOST_MARKS].tolist():
            view.outline(left, top, right - left, bottom - top, theme.ERROR)
            if view.hovered and left <= view.hovered[0] < right and top <= view.hovered[1] < bottom:
                imgui.set_tooltip(FLAW_TIPS[kind])


def _wrapped(text: str, width: float) -> list[str]:
    """Break a list at a comma, into two lines, if it is too wide for one."""
    first, *rest = text.split(", ")
    while rest and imgui.calc_text_size(f"{first}, {rest[0]},").x <= width:
        first += f", {rest.pop(0)}"
    return [f"{first},", controls.shortened(", ".join(rest), width)] if rest else [first]


class Compare:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.costs: Slow[Costs] = Slow(lab.workspace)
        self.cards = {key: Card(lab.workspace) for key in (*METHODS, BAKED)}

    @property
    def _has_costs(self) -> bool:
        return self.lab.sheet.is_pico8 and self.lab.setup.rig.is_plain

    def fit(self) -> None:
        for card in self.cards.values():
            card.canvas.fit()

    def draw(self) -> None:
        sheet, setup = self.lab.sheet, costed(self.lab.setup)

        def measure(report: Report) -> Costs:
            with printouts() as run:
                return compare_costs(run, sheet, setup, report)

        keys = [method.key for method in pictures.methods_for(sheet)]
        if self._has_costs:
            keys.append(BAKED)
            self.costs.get((sheet, setup), measure)
        room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing
        text = em(1.25) * 3 + em(0.6)

        def size_for(columns: int) -> ImVec2:
            height = (room.y - imgui.get_frame_height()) / math.ceil(len(keys) / columns) - gap.y
            return ImVec2((room.x + gap.x) // columns - gap.x, max(height, text + em(3)) // 1)

        columns = max(range(2, 6), key=lambda n: min(size_for(n).x, size_for(n).y - text))
        for number, key in enumerate(keys):
            if number % columns:
                imgui.same_line()
            self._draw_card(key, size_for(columns), text)
        note = self.costs.problem or COSTS_NOTE if self._has_costs else FLAWS_NOTE
        note = note if self.lab.setup.rig.is_plain else RIG_NOTE
        controls.caption(controls.shortened(note, room.x))

    def _draw_card(self, key: str, size: ImVec2, text_height: float) -> None:
        lab, method, lines = self.lab, METHODS.get(key), imgui.get_window_draw_list()
        imgui.begin_group()
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 0))
        sources = self._draw_picture(key, (size.x, size.y - text_height))
        clicked = imgui.is_item_clicked(0) | imgui.invisible_button(key, (size.x, text_height))
        imgui.pop_style_var()
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        about = method.about if method else f"Frames baked with {lab.setup.bake_method.title}."
        cost = (self.costs.value or {}).get(key) if self._has_costs else None
        if isinstance(cost, Cost):
            cost = f"{cost.size.characters:,} characters, {cost.size.compressed:,} compressed bytes"
        controls.tooltip(f"{about}\n{pictures.sentence(cost)}" if cost else about)
        lines.add_rect_filled(low, high, theme.RAISED)
        title = method.title if method else f"Baked, {lab.setup.directions} directions"
        details = self._costs(key) if self._has_costs else self._flaws(key, sources)
        lines.push_clip_rect(low, high, True)
        for row, (text, colour) in enumerate([(title, theme.TEXT), *details]):
            lines.add_text((low.x + em(0.6), low.y + em(0.3 + 1.25 * row)), colour, text)
        lines.pop_clip_rect()
        imgui.end_group()
        corners = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        if clicked and method:
            lab.setup = lab.setup.using(method)
        if method is lab.setup.method:
            lines.add_rect(*corners, theme.ACCENT, thickness=em(0.14))
        elif method and imgui.is_item_hovered():
            lines.add_rect(*corners, theme.MUTED)

    def _draw_picture(self, key: str, size: tuple[float, float]) -> Patch | None:
        """Return the sources of the picture, once it is the method's own."""
        lab, setup, card = self.lab, self.lab.setup, self.cards[key]
        bounds, sources = lab.square(), None
        if key == BAKED and (bake := lab.bake):
            shown, palette = bake.pictures[bake.direction_at(setup.angle)][lab.frame], bake.palette
        else:
            turned = lab.shown_by(card.preview, METHODS.get(key, METHODS["quarter"]))
            shown, palette, sources = turned.colours, turned.palette, turned.sources

        def show() -> None:
            card.canvas.show(pictures.picture_within(shown, palette, bounds))

        card.shown.get((shown, bounds), show)
        card.canvas.ground, before = lab.ground, (card.canvas.zoom, card.canvas.centre)
        with card.canvas.view(f"{key} picture", size) as view:
            card.canvas.draw_true_size()
            if card.preview.waiting:
                pictures.corner_note(view, "On its way…")
            is_judged = card.preview.exact and card.flaws.answered == (sources, setup.pose)
            if is_judged and card.flaws.value and not imgui.get_io().key_shift:
                _mark_flaws(view, card.flaws.value, bounds)
        if before != (card.canvas.zoom, card.canvas.centre):
            for other in self.cards.values():
                other.canvas.zoom, other.canvas.centre = card.canvas.zoom, card.canvas.centre
        return sources if card.preview.exact else None

    def _flaws(self, key: str, sources: Patch | None) -> list[Caption]:
        counted, sprite, pose = self.cards[key].flaws, self.lab.sprite, self.lab.setup.pose
        if sources and not self.lab.spinning:
            counted.get((sources, pose), lambda report: judge(sprite, pose, sources, report))
        if counted.value is None or self.lab.spinning or not self.lab.setup.rig.is_plain:
            return []
        colour = theme.GOOD if counted.value.is_clean else theme.WARNING
        outdated = not sources or (counted.stale and len(self.lab.clip.frames) == 1)
        lines = _wrapped(str(counted.value), imgui.get_item_rect_size().x - em(1.2))
        return [(line, theme.faded(colour, 0.35 if outdated else 1)) for line in lines]

    def _costs(self, key: str) -> list[Caption]:
        cost = (self.costs.value or {}).get(key)
        if key in METHODS and not METHODS[key].function:
            return [("Baked frames only", theme.MUTED)]
        if isinstance(cost, str):
            return [("Does not fit in a cart", theme.WARNING)]
        if cost is None:
            return [] if self.costs.problem else [("Measuring…", theme.MUTED)]
        alarm = theme.GOOD if cost.share < 0.1 else theme.WARNING if cost.share < 1 else theme.ERROR
        described = [
            (f"{cost.size.tokens} tokens, {cost.space}", theme.MUTED),
            (f"{cost.share_at(30):.1%} at 30 fps, {cost.share_at(60):.1%} at 60", alarm),
        ]
        alpha = 0.35 if self.costs.stale else 1
        return [(text, theme.faded(colour, alpha)) for text, colour in described]
