"""The party bench: an effect's editor, and its canvas."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.edited import EditedFile
from workbench.glass.export import CONTEST_SIZE
from workbench.glass.party import compiler
from workbench.glass.party.effect import (
    CONTEST_BYTES,
    Effect,
    EffectError,
    effects_in,
    read_effect,
)
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import Request
from workbench.glass.party.vectors import EffectMouse
from workbench.glass.shapes import Position
from workbench.resources import asset
from workbench.ui import theme
from workbench.ui.panels.glass.mesh_view import MeshView
from workbench.ui.screen import pixel_density
from workbench.ui.state import Then, Unsaved, Workspace, chosen_outputs, nothing
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.code_editor import CodeEditor

CONTEST, FILL = "320×180", "Fill"
WARNING = "A Python effect is a program, and can do whatever you can. It runs only when you ask."


def is_bundled(path: Path) -> bool:
    return path.parent == asset("effects")


def example(name: str) -> Effect:
    return read_effect(asset(f"effects/{name}"))


class Bench:
    def __init__(self, workspace: Workspace, effect: Effect) -> None:
        self.workspace = workspace
        self.editor = CodeEditor("python")
        self.player = Player(workspace.wake)
        self.canvas = CONTEST
        self._view = MeshView()
        self._building_since = 0.0
        self._mouse = EffectMouse()
        self._marked: EffectError | None = None
        # None for an example, which is never written to.
        self.edited: EditedFile[Effect] | None = None
        # The file as it was last read or written.
        self.file = effect
        # Nothing runs, not even on a save, until the user has asked for this file to run.
        self.running = False
        self._load(effect, run=False)

    @property
    def draft(self) -> Effect:
        return replace(self.file, source=self.editor.text)

    def open(self, effect: Effect, run: bool) -> None:
        """Open an effect's file. Ask first if that would lose edits."""
        self.workspace.after_saving(self.unsaved(), partial(self._load, effect, run))

    def unsaved(self) -> list[Unsaved]:
        return [Unsaved(self.file.path.name, self.save)] if self.editor.modified else []

    def restore(self, effect: Effect, text: str) -> None:
        """Go on with edits to an effect, which is given as it was when they began."""
        self.stop()
        self.editor.set_language("cpp" if effect.is_cpp else "python")
        self.editor.load_edited(text, effect.source)
        self._adopt(effect, is_known=True)
        self.update()

    def run(self) -> None:
        self.player.play(self.draft)
        self.running = True
        is_first = self.file.is_cpp and not compiler.is_prepared()
        self._building_since = imgui.get_time() if is_first else 0.0

    def stop(self) -> None:
        self.running = False
        self.player.stop()

    def save(self, then: Then = nothing) -> None:
        if self.edited is None:
            self.save_as(then)
        else:
            self.workspace.save_edited(
                self.edited, self.draft.encode(), partial(self._saved, self.draft, then)
            )

    def save_as(self, then: Then = nothing) -> None:
        def write(path: Path) -> None:
            effect = replace(self.draft, path=path.absolute())
            saved = partial(self._saved, effect, then)
            self.workspace.save(chosen_outputs(path), {path: effect.encode()}, then=saved)

        self.workspace.ask_save(
            "Save the effect", write, self.file.path.name, [self.file.path.suffix]
        )

    def update(self) -> None:
        if self.edited and self.edited.poll(self.editor.modified):
            self._show(self.edited.content)

    def _load(self, effect: Effect, run: bool) -> None:
        self.stop()
        self.editor.set_language("cpp" if effect.is_cpp else "python")
        self.editor.load(effect.source)
        self._adopt(effect)
        if run:
            self.run()

    def _adopt(self, effect: Effect, is_known: bool = False) -> None:
        self.file, self.edited = effect, None
        if not is_bundled(effect.path):
            watch = self.workspace.watch(effect.path)
            self.edited = EditedFile(watch, read_effect, effect if is_known else None)

    def _show(self, effect: Effect) -> None:
        self.file = effect
        self.workspace.errors.pop("glass", None)
        self.editor.load(effect.source, keep_place=True)
        if self.running:
            self.run()

    def _saved(self, effect: Effect, then: Then) -> None:
        self.editor.mark_saved()
        self._adopt(effect)
        if self.running:
            self.run()
        then()

    def draw_canvas(self, time: float, corner: ImVec2, room: ImVec2, size: Position | None) -> None:
        """Draw the effect.

        Call just after the item that takes the picture's clicks. `size` overrules `canvas`.
        """
        size = size or (CONTEST_SIZE if self.canvas == CONTEST else (room.x, room.y))
        zoom = min(room.x / size[0], room.y / size[1])
        shown = ImVec2(*size) * zoom
        draw_list = imgui.get_window_draw_list()
        draw_list.add_rect_filled(corner, corner + room, theme.BACKDROP)
        corner = corner + ImVec2((room.x - shown.x) // 2, (room.y - shown.y) // 2)
        self._follow_mouse(corner, shown)
        density = min(math.ceil(zoom * pixel_density() - 0.01), 8)
        self.player.poll(Request(time, size, self._mouse, max(density, 1), hurried=True))
        self._view.draw(self.player.mesh, corner, shown)
        if not self.player.mesh:
            text = "Starting…" if self.player.starting else "Not running"
            if self.player.starting and self._building_since:
                # The compiler says nothing meanwhile, so the bar goes by the clock.
                waited = (imgui.get_time() - self._building_since) / compiler.USUAL_FIRST_SECONDS
                text, low = (
                    "Building the C++ libraries, once",
                    corner + ImVec2(0, shown.y - em(0.4)),
                )
                draw_list.add_rect_filled(
                    low, low + ImVec2(shown.x * math.tanh(waited * 1.3), em(0.4)), theme.ACCENT
                )
                self.workspace.animate()
            draw_list.add_text(corner + (shown - imgui.calc_text_size(text)) / 2, theme.MUTED, text)

    def _follow_mouse(self, corner: ImVec2, size: ImVec2) -> None:
        x, y, held = self._mouse.x, self._mouse.y, imgui.is_item_active()
        if held or imgui.is_item_hovered():
            offset = imgui.get_mouse_pos() - corner
            x, y = (min(max(offset[axis] / size[axis], 0), 1) for axis in (0, 1))
        durations = imgui.get_io().mouse_down_duration[:2] if held else (-1, -1)
        self._mouse = EffectMouse(x, y, *map(float, durations))
        if held:
            self.workspace.animate()

    def draw(self, ask_open: Callable[[], None]) -> None:
        self._draw_tools(ask_open)
        if not (self.running or self.file.is_cpp):
            controls.message(WARNING, theme.WARNING)
        if self.edited and self.edited.conflict and controls.conflict_notice():
            self._show(self.edited.reload())
        error = self.player.error
        if error is not self._marked:
            self._mark(error)
        text = ""
        if error:
            text = (
                f"{error}\nThe last good version is playing." if self.player.playing else str(error)
            )
        below = imgui.get_frame_height_with_spacing()
        if text:
            width = imgui.get_content_region_avail().x
            below += imgui.calc_text_size(controls.printable(text), wrap_width=width).y + em(0.4)
        self.editor.draw("code", (0, -below))
        if text:
            controls.message(text, theme.ERROR)
        self._draw_status()

    def _mark(self, error: EffectError | None) -> None:
        self._marked = error
        self.editor.clear_error()
        if error and error.failure.line and error.effect.source == self.editor.text:
            self.editor.mark_error(error.failure.line, error.failure.message)
            # The cursor stays put under somebody who is typing.
            if not self.editor.focused:
                self.editor.go_to(error.failure.line)

    def _draw_tools(self, ask_open: Callable[[], None]) -> None:
        name = "Run" if self.running else "Run as an effect"
        if controls.tool(
            icons.ICON_FA_PLAY, name, "Run what is in the editor (F5)", not self.running
        ):
            self.run()
        controls.flow("M Save")
        if controls.tool(icons.ICON_FA_FLOPPY_DISK, "Save", "A running effect reloads (Ctrl+S)"):
            self.save()
        controls.flow("M Open…")
        if controls.tool(
            icons.ICON_FA_FOLDER_OPEN, "Open…", "Choose a Python or C++ file, and run it"
        ):
            ask_open()
        controls.flow("M Examples")
        if controls.tool(icons.ICON_FA_WAND_MAGIC_SPARKLES, "Examples", "Effects to start from"):
            imgui.open_popup("examples")
        if imgui.begin_popup("examples"):
            for each in effects_in(asset("effects")):
                if imgui.menu_item_simple(
                    each.stem.capitalize(), "Python" if each.suffix == ".py" else "C++"
                ):
                    self.open(read_effect(each), run=True)
            imgui.end_popup()
        controls.flow(em(7))
        self.canvas = controls.segmented([CONTEST, FILL], self.canvas)

    def _draw_status(self) -> None:
        count = self.draft.byte_count
        counter = f"{count:,} of {CONTEST_BYTES:,} bytes"
        room = imgui.get_content_region_avail().x - imgui.calc_text_size(counter).x
        name = self.file.path.name + (" (edited)" if self.editor.modified else "")
        controls.caption(controls.shortened(name, room - em(1)))
        controls.tooltip(str(self.file.path))
        imgui.same_line(max(room, 1))
        controls.caption(counter, theme.GOOD if count <= CONTEST_BYTES else theme.WARNING)
        controls.tooltip("The contest's limit. A longer effect still runs.")
