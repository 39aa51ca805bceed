"""The ways out of the panel: to files, into the user's own cart, and to another panel."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.formats.cart import CART_SUFFIXES
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import index_colours
from workbench.rotate.pico8.cart_write import Way
from workbench.rotate.rig.render import Renderer
from workbench.rotate.sprite import CLEAR, rgba_of
from workbench.ui.panels.rotation.cart_dialog import CartDialog
from workbench.ui.panels.rotation.cart_plans import CartPlans
from workbench.ui.panels.rotation.export_dialog import ExportDialog
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.lua_view import LuaView


class Exports:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.workspace = lab, lab.workspace
        self.lua = LuaView(lab, self.write_into_cart)
        self.plans: CartPlans | None = None
        self.dialog: ExportDialog | None = None

    def turned(self) -> tuple[IndexedImage, str]:
        """The frame on show, for another panel."""
        lab, shown = self.lab, self.lab.shown
        patch, palette = shown.colours.cropped(), shown.palette
        if not lab.preview.exact:
            renderer, puppet = Renderer(lab.puppet.art, lab.setup.method), lab.puppet
            patch = renderer.render(puppet, lab.setup.pose, puppet.postures(lab.frame)).picture
            palette = renderer.paints.palette
        cells, name = patch.cells, f"{lab.stem}_turned"
        if len(palette) > 256 or (palette[cells[cells != CLEAR], 3] < 255).any():
            return index_colours(rgba_of(cells, palette)), name
        return IndexedImage(cells.clip(0).astype("u1"), palette[:, :3].copy(), cells == CLEAR), name

    def export(self) -> None:
        sheet = self.lab.sheet
        if not (self.dialog and self.dialog.source == (sheet.path, sheet.name)):
            self.dialog = ExportDialog(self.lab, self.lua, self.write_into_cart)
        self.workspace.show(self.dialog)

    def write_into_cart(self, way: Way | None = None) -> None:
        """Offer the cart that is being tried, or that the sprite came from, or else ask for one."""
        plans, sheet = self.plans, self.lab.sheet
        if plans and plans.is_trying:
            self._show_cart(plans.path, way or plans.choices.way)
        elif sheet.path and sheet.rom:
            self._show_cart(sheet.path, way or Way.PACKED)
        else:
            self._choose_cart(way or Way.PACKED)

    def _choose_cart(self, way: Way) -> None:
        then = partial(self._show_cart, way=way)
        self.workspace.ask_open("Choose the cart to write into", then, CART_SUFFIXES)

    def _show_cart(self, path: Path, way: Way) -> None:
        if not (self.plans and self.plans.is_trying and self.plans.path == path):
            self.plans, self.workspace.trial = CartPlans(self.lab, path, way), None
        self.plans.choices, self.lab.game.path = replace(self.plans.choices, way=way), path
        self.workspace.show(CartDialog(self.plans, partial(self._choose_cart, way)))
