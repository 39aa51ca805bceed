"""The preview of a write into the user's cart."""

from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from workbench.formats.cart import Cart
from workbench.p8lua.tokens import TOKEN_LIMIT
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import PICO8
from workbench.progress import Report
from workbench.rotate.bake import Bake
from workbench.rotate.pico8.baked_lua import default_name
from workbench.rotate.pico8.cart_write import CartWrite, DoubtfulRoom, plan_write
from workbench.rotate.sheet import Sheet
from workbench.rotate.sprite import TILE
from workbench.runner.trials import Rehearsal, rehearsals
from workbench.ui import theme
from workbench.ui.dialogs import Outcome, cancel
from workbench.ui.panels.rotation.pictures import Listing, sentence
from workbench.ui.panels.rotation.results import Memo, Slow
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

SIDE, CODE_WIDTH = 26, 40


class CartDialog:
    title = "Write into cart"

    def __init__(self, workspace: Workspace, path: Path, sheet: Sheet, bake: Bake) -> None:
        self.workspace, self.path, self.sheet, self.bake = workspace, path, sheet, bake
        self.name = default_name(bake)
        self.turning: bool | None = None
        self.any_blank = False
        self.canvas = PixelCanvas()
        self._listing = Listing()
        self._watch = workspace.watch(path)
        self._disk_changes = 0
        self.plan: Slow[CartWrite | DoubtfulRoom] = Slow(workspace)
        self._rehearsed: dict[Cart, Rehearsal] = {}
        self._shown: Memo[None] = Memo()

    @classmethod
    def choose_cart(cls, workspace: Workspace, sheet: Sheet, bake: Bake) -> None:
        def show(path: Path) -> None:
            workspace.show(cls(workspace, path, sheet, bake))

        workspace.ask_open("Choose the cart to write into", show, (".p8",))

    def _want_plan(self) -> None:
        choices = self.name, self.turning, self.any_blank

        def work(_: Report) -> CartWrite | DoubtfulRoom:
            with rehearsals(self._rehearsed) as rehearse:
                try:
                    return plan_write(self.path, self.bake, self.sheet, rehearse, *choices)
                except DoubtfulRoom as doubt:
                    return doubt

        self._disk_changes += self._watch.changed()
        self.plan.get((choices, self._disk_changes), work)

    def draw(self) -> Outcome:
        self._want_plan()
        plan = self.plan.problem or self.plan.value or "playing the cart"
        controls.caption(controls.shortened(str(self.path), em(SIDE + CODE_WIDTH)), theme.TEXT)
        side = min(em(SIDE), imgui.get_main_viewport().size.y - em(14))
        imgui.begin_child("preview", (side + em(CODE_WIDTH), side))
        if isinstance(plan, CartWrite):
            self._draw_sheet(plan, side)
            imgui.same_line()
            self._listing.draw(plan.code, (0, side))
        else:
            text = sentence(str(plan).removeprefix(f"{self.path}: "))
            controls.message(text, theme.MUTED if self.plan.stale else theme.WARNING)
        imgui.end_child()
        controls.caption(self._summary(plan) if isinstance(plan, CartWrite) else "")
        self._draw_choices(plan)
        return self._draw_buttons(plan if isinstance(plan, CartWrite) else None)

    def _draw_choices(self, plan: CartWrite | DoubtfulRoom | str) -> None:
        controls.caption("Function")
        imgui.same_line()
        imgui.set_next_item_width(em(12))
        _, self.name = imgui.input_text("##function", self.name)
        if self.any_blank or isinstance(plan, DoubtfulRoom):
            imgui.same_line()
            _, self.any_blank = imgui.checkbox("Use any blank tile", self.any_blank)
            controls.tooltip("Only if you know that your game leaves the outlined tiles alone")
        if isinstance(plan, CartWrite) and plan.turning is not None:
            imgui.same_line()
            shown = plan.turning if self.turning is None else self.turning
            if imgui.checkbox("Show it turning on top of my game", shown)[0]:
                self.turning = not shown
            controls.tooltip("Adds a few lines to delete once your own code calls the function")

    def _draw_buttons(self, plan: CartWrite | None) -> Outcome:
        imgui.begin_disabled(plan is None or self.plan.stale)
        run = controls.primary("Write and run")
        imgui.same_line()
        write = imgui.button("Write")
        imgui.end_disabled()
        imgui.same_line()
        if imgui.button("Another cart…"):
            return partial(self.choose_cart, self.workspace, self.sheet, self.bake)
        imgui.same_line()
        if imgui.button("Cancel"):
            return cancel
        if plan and (run or write):
            return partial(self._write, plan, run)
        return None

    def _summary(self, plan: CartWrite) -> str:
        verb = "replace the last bake, in" if plan.replaces else "go into"
        low = any(j + h > len(plan.free) // 2 for _, j, _, h in plan.routine.blocks)
        return (
            f"{len(plan.routine.blocks)} frames {verb} {plan.routine.tiles} free tiles"
            f"{', some shared with empty map rows' if low else ''}. "
            f"The code will have {plan.tokens:,} of {TOKEN_LIMIT:,} tokens. A backup is kept."
        )

    def _draw_sheet(self, plan: CartWrite, side: float) -> None:
        self._shown.get(plan, lambda: self.canvas.show(IndexedImage(plan.pixels, PICO8)))
        with self.canvas.view("sheet", (side, side)) as view:
            for j, i in np.argwhere(~plan.free).tolist():
                view.fill(i * TILE, j * TILE, TILE, TILE, theme.faded(theme.MUTED, 0.22))
            view.grid(TILE, theme.rgb(0xFFFFFF, 0.07))
            for block in plan.routine.blocks:
                x, y, width, height = (each * TILE for each in block)
                view.outline(x, y, width, height, theme.GOOD)
        controls.tooltip("The sheet as it will be. New frames are outlined; grey tiles are kept.")

    def _write(self, plan: CartWrite, run: bool) -> None:
        backup = plan.commit()
        self.workspace.notify(
            f"Wrote {plan.name}(x,y,angle,flip_x) into {self.path.name}; "
            f"the old cart is {backup.name}"
        )
        if run:
            self.workspace.open(self.path, "console")
