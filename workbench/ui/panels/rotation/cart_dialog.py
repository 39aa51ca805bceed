"""Compares the ways into the user's cart, and shows the change before it is made."""

from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import imgui

from workbench.formats.cart import sheet_of
from workbench.p8lua.limits import LIMITS
from workbench.progress import Report
from workbench.rotate.pico8.cart_write import CartWrite, Way
from workbench.rotate.pico8.costs import measure
from workbench.rotate.pico8.placing import DoubtfulRoom
from workbench.rotate.sprite import TILE
from workbench.runner.trials import printouts
from workbench.ui import theme
from workbench.ui.dialogs import Outcome, cancel, confirm
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.cart_plans import CartPlans, Plan
from workbench.ui.panels.rotation.pictures import Listing, sentence
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

WIDTH, PREVIEW_HEIGHT = 58, 24
COLUMNS = "Way", "Tokens", "Characters", "Compressed", "Tiles", "CPU at 60 fps"
TIPS = {
    Way.PACKED: "Baked frames in a string. Takes no tile, and cannot change the game.",
    Way.ON_SHEET: "Baked frames in blank tiles, which must be ones that your game never draws.",
    Way.LIVE: "The method that is chosen in the panel turns the sprite at any angle.",
}
USED, DOUBTFUL = theme.faded(theme.MUTED, 0.3), theme.faded(theme.WARNING, 0.25)


class CartDialog:
    title = "Write into cart"

    def __init__(self, plans: CartPlans, choose_another: Outcome) -> None:
        self.plans, self.workspace = plans, plans.lab.workspace
        self.canvas = PixelCanvas()
        self.change: CartWrite | None = None
        self._choose_another = choose_another
        self._shares: dict[Way, Slow[float]] = {way: Slow(self.workspace) for way in Way}
        self._listing = Listing()
        self._shown: Memo[None] = Memo()

    def draw(self) -> Outcome:
        plans, room = self.plans, imgui.get_main_viewport().size
        width = min(em(WIDTH), room.x - em(4))
        controls.caption(controls.shortened(str(plans.path), width), theme.TEXT)
        self._draw_ways(width)
        plan = plans.plan(plans.choices.way)
        outcome = plan.change if isinstance(plan, Plan) else plan
        self.change = outcome if isinstance(outcome, CartWrite) else None
        height = min(em(PREVIEW_HEIGHT), room.y - em(24))
        imgui.begin_child("preview", (width, height))
        if plans.choices.way is Way.ON_SHEET and (shown := plans.plans[Way.ON_SHEET].value):
            self._draw_sheet(shown, height)
            imgui.same_line()
        if self.change:
            self._listing.draw(self.change.code, (0, height))
        elif outcome:
            controls.message(sentence(str(outcome).removeprefix(f"{plans.path}: ")), theme.WARNING)
        else:
            controls.message("Working it out…")
        imgui.end_child()
        controls.caption(self._summary(self.change) if self.change else "")
        if self.change and (remark := self.change.addition.remark):
            controls.caption(controls.shortened(sentence(remark), width), theme.WARNING)
            controls.tooltip(sentence(remark))
        self._draw_choices(plan.target.name if isinstance(plan, Plan) else "", outcome)
        return self._draw_buttons()

    def _draw_ways(self, width: float) -> None:
        plans = self.plans
        if not imgui.begin_table("ways", len(COLUMNS), imgui.TableFlags_.row_bg, (width, 0)):
            return
        for name in COLUMNS:
            weight = 2.2 if name == COLUMNS[0] else 1
            imgui.table_setup_column(name, imgui.TableColumnFlags_.width_stretch, weight)
        imgui.table_headers_row()
        for way in Way:
            imgui.table_next_column()
            method = f": {plans.lab.setup.method.title}" * (way is Way.LIVE)
            if imgui.radio_button(f"{way}{method}###{way}", way is plans.choices.way):
                plans.choices = replace(plans.choices, way=way)
            controls.tooltip(TIPS[way])
            for text in self._figures(way):
                imgui.table_next_column()
                controls.caption(text, theme.TEXT if way is plans.choices.way else theme.MUTED)
        imgui.end_table()

    def _figures(self, way: Way) -> list[str]:
        plan = self.plans.plan(way)
        if not (isinstance(plan, Plan) and isinstance(change := plan.change, CartWrite)):
            state = "…" if plan is None else "No room"
            has_no_code = way is Way.LIVE and not self.plans.lab.setup.method.function
            return ["Baked only" if has_no_code else state, "", "", "", ""]

        def work(_: Report) -> float:
            with printouts() as run:
                return measure(run, change.routine)

        shares = self._shares[way]
        share = shares.get((change.addition.template, *change.addition.body), work)
        cpu = "…" if share is None or shares.stale else f"{share:.1%}"
        return [*(f"{each:+,}" for each in change.growth), str(change.addition.tiles), cpu]

    def _summary(self, change: CartWrite) -> str:
        tokens, _, compressed = change.size
        replacing = f"Replaces the earlier {change.name}. " * change.replaces
        return (
            f"{replacing}The cart will have {tokens:,} of "
            f"{LIMITS.tokens:,} tokens, and {compressed:,} of {LIMITS.compressed:,} compressed "
            "bytes. A backup is kept."
        )

    def _draw_choices(self, default_name: str, outcome: object) -> None:
        plans, choices = self.plans, self.plans.choices
        controls.caption("Function")
        imgui.same_line()
        imgui.set_next_item_width(em(12))
        _, plans.name = imgui.input_text_with_hint("##function", default_name, plans.name)
        if choices.way is not Way.ON_SHEET:
            return
        imgui.same_line()
        if choices.corner:
            if imgui.button("Place them for me"):
                plans.choices = replace(choices, corner=None)
        elif choices.any_blank or isinstance(outcome, DoubtfulRoom):
            _, any_blank = imgui.checkbox("Use any blank tile", choices.any_blank)
            plans.choices = replace(choices, any_blank=any_blank)
            controls.tooltip("Only if you know that your game leaves the outlined tiles alone")
        imgui.same_line()
        controls.caption("Click a tile to start there. Grey is used; yellow may be.")

    def _draw_sheet(self, plan: Plan, side: float) -> None:
        change = plan.change if isinstance(plan.change, CartWrite) else None
        rom, space = change.cart.rom if change else plan.target.rom, plan.target.space
        self._shown.get(rom, lambda: self.canvas.show(sheet_of(rom)))
        with self.canvas.view("sheet", (side, side)) as view:
            for j, i in np.argwhere(~space.safe).tolist():
                view.fill(i * TILE, j * TILE, TILE, TILE, DOUBTFUL if space.blank[j, i] else USED)
            view.grid(TILE, theme.rgb(0xFFFFFF, 0.07))
            for block in change.addition.blocks if change else ():
                x, y, width, height = (each * TILE for each in block)
                view.outline(x, y, width, height, theme.GOOD)
            if view.hovered:
                i, j = (each // TILE for each in view.hovered)
                view.outline(i * TILE, j * TILE, TILE, TILE, theme.HIGHLIGHT)
                if view.held:
                    self.plans.choices = replace(self.plans.choices, corner=(i, j))

    def _draw_buttons(self) -> Outcome:
        change = self.change
        imgui.begin_disabled(change is None)
        tries = confirm("Try it in my game")
        controls.tooltip("Run the cart with this change, without touching its file")
        imgui.same_line()
        writes = imgui.button("Write")
        imgui.same_line()
        runs = imgui.button("Write and run")
        imgui.end_disabled()
        imgui.same_line()
        if imgui.button("Another cart…"):
            return self._choose_another
        imgui.same_line()
        if imgui.button("Cancel"):
            return cancel
        if change and (tries or writes or runs):
            return partial(self._finish, change, writes or runs, tries or runs)
        return None

    def _finish(self, change: CartWrite, writes: bool, runs: bool) -> None:
        name, usage = self.plans.path.name, change.addition.usage(change.name)
        self.workspace.remember(self.plans.path)
        if writes:
            self.workspace.notify(
                f"Wrote {usage} into {name}; the old cart is {change.commit().name}"
            )
        else:
            self.workspace.notify(f"Trying {usage} in {name}, whose file is unchanged")
        if runs:
            self.plans.try_out(change)
