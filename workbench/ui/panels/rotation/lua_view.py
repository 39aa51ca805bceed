"""The Lua that draws the sprite: its own view, the call under the playground, and copying."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import about
from workbench.files import write_atomic
from workbench.resources import user_folders
from workbench.rotate.pico8.cart_write import Way
from workbench.rotate.pico8.live_lua import live_routine
from workbench.rotate.pico8.lua import Routine
from workbench.rotate.pico8.packed_lua import packed_routine
from workbench.rotate.reel import Reel, turn_reel
from workbench.ui import theme
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.pictures import Listing, sentence
from workbench.ui.panels.rotation.results import attempt
from workbench.ui.widgets import controls

LIVE, FROM_FRAMES = "Turn in the cart", "Draw baked frames"


class LuaView:
    def __init__(self, lab: Lab, write_into_cart: Callable[[Way], object]) -> None:
        self.lab, self.workspace, self._write_into_cart = lab, lab.workspace, write_into_cart
        self.prefers_baked = False
        self._listing = Listing()
        self._routine: Memo[Routine | str] = Memo()

    @property
    def baked(self) -> bool:
        return self.prefers_baked or not self.lab.runs_in_cart

    @property
    def routine(self) -> Routine | str:
        """The Lua, or why there is none to show yet."""
        lab, sheet, setup = self.lab, self.lab.sheet, self.lab.setup
        if not self.baked:
            key: object = lab.look, setup.method, setup.position
            make = partial(live_routine, sheet, setup)
        elif bake := lab.bake:
            key, make = (
                (bake, setup.position),
                partial(packed_routine, lab.reel_of(bake), sheet, setup),
            )
        else:
            return lab.turned.problem or "baking the frames"
        return self._routine.get(key, lambda: attempt(make))

    def with_routine(self, then: Callable[[Routine], object]) -> None:
        """Call `then` with the Lua, after baking the frames if that has not been done."""
        lab, sheet, setup = self.lab, self.lab.sheet, self.lab.setup

        def pack(reel: Reel) -> None:
            then(packed_routine(reel, sheet, setup))

        if not self.baked:
            then(live_routine(sheet, setup))
        elif bake := lab.ready_bake:
            pack(lab.reel_of(bake))
        else:
            self.workspace.start("Baking", partial(turn_reel, lab.puppet, setup, True), pack)

    def copy_call(self) -> None:
        self.with_routine(partial(self._copy, Routine.calls))

    def copy_lua(self) -> None:
        self.with_routine(partial(self._copy, Routine.snippet))

    def _copy(self, spell: Callable[[Routine, float], str], routine: Routine) -> None:
        imgui.set_clipboard_text(spell(routine, self.lab.setup.angle))
        self.workspace.notify("; ".join(filter(None, ["Copied to the clipboard", routine.remark])))

    def run_demo(self) -> None:
        def run(routine: Routine) -> None:
            path = user_folders.user_data_path / "rotation_demo.p8"
            with about(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, routine.demo(self.lab.setup.angle))
            self.workspace.open(path, "console")

        self.with_routine(run)

    def draw_call(self) -> None:
        """The one line under the playground."""
        routine = self.routine if self.lab.runs_in_cart else None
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
        routine, method = self.routine, self.lab.setup.method
        imgui.begin_disabled(not self.lab.runs_in_cart)
        chosen = FROM_FRAMES if self.baked else LIVE
        if (picked := controls.segmented((LIVE, FROM_FRAMES), chosen)) != chosen:
            self.prefers_baked = picked == FROM_FRAMES
        imgui.end_disabled()
        if isinstance(routine, str):
            controls.message(sentence(routine), theme.WARNING)
            return
        write = partial(self._write_into_cart, Way.PACKED if self.baked else Way.LIVE)
        for icon, name, tip, action in (
            (icons.ICON_FA_PLAY, "Run in console", "Start a demo cart with it", self.run_demo),
            (icons.ICON_FA_GAMEPAD, "Write into cart…", "Try it in your game, or add it", write),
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
