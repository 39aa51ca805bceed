"""The ways out of the panel: pictures, frames, Lua, a demo cart, and the user's own cart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import about
from workbench.files import write_atomic
from workbench.formats.cart import CART_SUFFIXES
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import index_colours
from workbench.resources import user_folders
from workbench.rotate.bake import Bake, bake
from workbench.rotate.pico8.cart_write import Way
from workbench.rotate.pico8.live_lua import live_routine
from workbench.rotate.pico8.lua import Routine
from workbench.rotate.pico8.packed_lua import packed_routine
from workbench.rotate.rig.render import Renderer
from workbench.rotate.sprite import CLEAR, rgba_of
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.cart_dialog import CartDialog
from workbench.ui.panels.rotation.cart_plans import CartPlans
from workbench.ui.panels.rotation.export_dialog import ExportDialog
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import Listing, sentence
from workbench.ui.panels.rotation.results import attempt
from workbench.ui.widgets import controls

LIVE, FROM_FRAMES = "Turn in the cart", "Draw baked frames"


class Exports:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.workspace = lab.workspace
        self.prefers_baked = False
        self.plans: CartPlans | None = None
        self.dialog: ExportDialog | None = None
        self._listing = Listing()
        self._routine: Memo[Routine | str] = Memo()

    @property
    def baked(self) -> bool:
        return self.prefers_baked or not self.lab.runs_in_cart

    def with_bake(self, then: Callable[[Bake], object]) -> None:
        lab, puppet, setup = self.lab, self.lab.puppet, self.lab.setup
        if baked := lab.ready_bake:
            then(replace(baked, setup=setup))
        else:
            self.workspace.start("Baking", partial(bake, puppet, setup), then)

    def with_routine(self, then: Callable[[Routine], object]) -> None:
        if self.baked:
            self.with_bake(lambda baked: then(packed_routine(baked, self.lab.sheet)))
        else:
            then(live_routine(self.lab.sheet, self.lab.setup))

    def turned(self) -> tuple[IndexedImage, str]:
        """The frame on show, for another panel."""
        lab, shown = self.lab, self.lab.shown
        patch, palette = shown.colours.cropped(), shown.palette
        if not lab.preview.exact:
            renderer, puppet = Renderer(lab.puppet.art, lab.setup.method), lab.puppet
            postures = puppet.postures(*puppet.moments[lab.frame])
            patch = renderer.render(puppet, lab.setup.pose, postures).picture
            palette = renderer.paints.palette
        cells, name = patch.cells, f"{lab.stem}_turned"
        if len(palette) > 256 or (palette[cells[cells != CLEAR], 3] < 255).any():
            return index_colours(rgba_of(cells, palette)), name
        return IndexedImage(cells.clip(0).astype("u1"), palette[:, :3].copy(), cells == CLEAR), name

    def export(self) -> None:
        sheet = self.lab.sheet
        if not (self.dialog and self.dialog.source == (sheet.path, sheet.name)):
            self.dialog = ExportDialog(
                self.lab, self.with_routine, self.shown_routine, self.write_into_cart
            )
        self.workspace.show(self.dialog)

    def copy(self, text: str) -> None:
        imgui.set_clipboard_text(text)
        self.workspace.notify("Copied to the clipboard")

    def copy_call(self) -> None:
        self.with_routine(lambda routine: self.copy(routine.calls(self.lab.setup.angle)))

    def copy_lua(self) -> None:
        self.with_routine(lambda routine: self.copy(routine.snippet(self.lab.setup.angle)))

    def run_demo(self) -> None:
        def run(routine: Routine) -> None:
            path = user_folders.user_data_path / "rotation_demo.p8"
            with about(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, routine.demo(self.lab.setup.angle))
            self.workspace.open(path, "console")

        self.with_routine(run)

    def write_into_cart(self, way: Way | None = None) -> None:
        """Offer the cart that is being tried, or that the sprite came from, or else ask for one."""
        plans, sheet = self.plans, self.lab.sheet
        if plans and plans.is_trying:
            self._show_cart(plans.path, way or plans.choices.way)
        elif sheet.path and sheet.rom:
            self._show_cart(sheet.path, way or Way.PACKED)
        else:
            self._choose_cart(way or Way.PACKED)

    def _write_as_shown(self) -> None:
        self.write_into_cart(Way.PACKED if self.baked else Way.LIVE)

    def _choose_cart(self, way: Way) -> None:
        then = partial(self._show_cart, way=way)
        self.workspace.ask_open("Choose the cart to write into", then, CART_SUFFIXES)

    def _show_cart(self, path: Path, way: Way) -> None:
        if not (self.plans and self.plans.is_trying and self.plans.path == path):
            self.plans, self.workspace.trial = CartPlans(self.lab, path, way), None
        self.plans.choices, self.lab.game.path = replace(self.plans.choices, way=way), path
        self.workspace.show(CartDialog(self.plans, partial(self._choose_cart, way)))

    def shown_routine(self) -> Routine | str:
        lab, setup = self.lab, self.lab.setup
        if not self.baked:
            key = lab.look, setup.method, setup.position
            return self._routine.get(key, lambda: attempt(partial(live_routine, lab.sheet, setup)))
        if (baked := lab.bake) is None:
            return lab.turned.problem or "baking the frames"
        placed = replace(baked, setup=setup)
        return self._routine.get(
            (baked, setup.position), lambda: attempt(partial(packed_routine, placed, lab.sheet))
        )

    def draw_call(self) -> None:
        """The one line under the playground."""
        routine = self.shown_routine() if self.lab.runs_in_cart else None
        usable = isinstance(routine, Routine)
        if controls.tool(icons.ICON_FA_COPY, "Copy", "Copy this call", enabled=usable):
            self.copy_call()
        imgui.same_line()
        width = imgui.get_content_region_avail().x
        if isinstance(routine, Routine):
            theme.push_monospace()
            text = routine.calls(self.lab.setup.angle).replace("\n", " ")
            controls.caption(controls.shortened(text, width), theme.TEXT)
            imgui.pop_font()
        else:
            what = self.lab.setup.method.title if self.lab.setup.rig.is_plain else "A rig"
            offline = f"{what} does not run in a cart: bake its frames"
            controls.caption(controls.shortened(sentence(routine or offline), width))

    def draw(self) -> None:
        """The Lua view."""
        routine, method = self.shown_routine(), self.lab.setup.method
        imgui.begin_disabled(not self.lab.runs_in_cart)
        chosen = FROM_FRAMES if self.baked else LIVE
        if (picked := controls.segmented((LIVE, FROM_FRAMES), chosen)) != chosen:
            self.prefers_baked = picked == FROM_FRAMES
        imgui.end_disabled()
        if isinstance(routine, str):
            controls.message(sentence(routine), theme.WARNING)
            return
        for icon, name, tip, action in (
            (
                icons.ICON_FA_PLAY,
                "Run in console",
                "Start a demo cart with this code",
                self.run_demo,
            ),
            (
                icons.ICON_FA_GAMEPAD,
                "Write into cart…",
                "Try it in your game, or add it",
                self._write_as_shown,
            ),
            (icons.ICON_FA_COPY, "Copy Lua", "Copy the function and its call", self.copy_lua),
        ):
            controls.flow(f"{icon} {name}")
            if controls.tool(icon, name, tip, on=action == self.run_demo):
                action()
        height = -imgui.get_frame_height_with_spacing()
        self._listing.draw(routine.snippet(self.lab.setup.angle), (0, height))
        note = "The frames are in the string, and need no tile." if self.baked else method.about
        if self.lab.motion:
            note = f"Its frames are {self.lab.puppet.contents}."
        controls.caption(f"{routine.size.tokens} tokens. {note}")
