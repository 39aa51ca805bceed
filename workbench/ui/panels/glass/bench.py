"""The party bench: an effect's file, its editor and its player."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.edited import EditedFile
from workbench.glass.party import compiler
from workbench.glass.party.effect import CONTEST_BYTES, Effect, EffectError, read_effect
from workbench.glass.party.mesh import MadeCall
from workbench.glass.party.player import Player
from workbench.glass.party.tokens import extent, offset_of
from workbench.resources import asset, is_bundled
from workbench.ui import theme
from workbench.ui.panels.glass.call_study import CallStudy
from workbench.ui.panels.glass.stage import EffectStage
from workbench.ui.panels.glass.state import OpenEffect
from workbench.ui.panels.glass.tweaker import Tweaker
from workbench.ui.state import Then, Unsaved, Workspace, chosen_outputs, nothing
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.code_editor import CodeEditor
from workbench.ui.widgets.controls import next_tool

HINT = "Drag a number, or click a colour"
WARNING = "A Python effect is a program, and can do whatever you can. It runs only when you ask."


def example(name: str) -> Effect:
    return read_effect(asset(f"effects/{name}"))


class Bench:
    def __init__(self, workspace: Workspace, effect: Effect) -> None:
        self.workspace = workspace
        self.editor = CodeEditor("python")
        self.editor.wrap_lines()
        self.player = Player(workspace.wake)
        self.stage = EffectStage(workspace, self.player)
        self._tweaker = Tweaker(self.editor)
        # The text that the player was last offered, and what is marked in the editor.
        self._offered = ""
        self._marked: EffectError | None = None
        self._highlighted: object = None
        self._revealed: object = None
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

    def snapshot(self) -> OpenEffect:
        file, stage = self.file, self.stage
        saved = str(file.path), file.source, file.newline
        return OpenEffect(*saved, self.editor.text, self.running, dict(stage.values), stage.fills)

    def restore(self, kept: OpenEffect) -> None:
        """Come back to an effect and the edits to it, without running it."""
        effect = Effect(Path(kept.path), kept.source, kept.newline)
        self.stop()
        self.editor.set_language("cpp" if effect.is_cpp else "python")
        self.editor.load_edited(kept.text, effect.source)
        self.stage.values, self.stage.fills = kept.values, kept.fills
        self._adopt(effect, is_known=True)
        self.update()

    def run(self) -> None:
        self.player.play(self.draft)
        self.running, self._offered = True, self.editor.text
        is_first = self.file.is_cpp and not compiler.is_prepared()
        self.stage.building_since = imgui.get_time() if is_first else 0.0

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
        self._offer_numbers()

    def _offer_numbers(self) -> None:
        """Let the picture follow a number that was dragged, typed or undone."""
        if self.running and self.editor.text != self._offered:
            self._offered = self.editor.text
            self.player.follow(self.draft)

    def _load(self, effect: Effect, run: bool) -> None:
        self.stop()
        self.editor.set_language("cpp" if effect.is_cpp else "python")
        self.editor.load(effect.source)
        self.stage.values = self.stage.values if effect.path == self.file.path else {}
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

    def draw(self, ask_open: Callable[[], None], ask_new: Callable[[], None]) -> None:
        self._draw_tools(ask_open, ask_new)
        self.draw_source()

    def draw_source(self, study: CallStudy | None = None) -> None:
        """Draw the editor with its messages, and in it the call that is being studied."""
        if not (self.running or self.file.is_cpp):
            controls.message(WARNING, theme.WARNING)
        if self.edited and self.edited.conflict and controls.conflict_notice():
            self._show(self.edited.reload())
        error = self.player.error
        if error is not self._marked:
            self._mark(error)
        self._point_out(study)
        text = ""
        if error:
            text = (
                f"{error}\nThe last good version is playing." if self.player.playing else str(error)
            )
        below = imgui.get_frame_height_with_spacing()
        if text:
            width = imgui.get_content_region_avail().x
            below += imgui.calc_text_size(controls.printable(text), wrap_width=width).y + em(0.4)
        has_begun = self._tweaker.draw((0, -below), self.file.is_cpp)
        # A drag also runs the edits that came before it.
        if has_begun and self.running and not self.player.follow(self.draft):
            self.run()
        self._offer_numbers()
        if text:
            controls.message(text, theme.ERROR)
        self._draw_status()

    def _part_at(self, line: int, column: int) -> tuple[int, int]:
        text = self.editor.text
        return extent(text, self.file.is_cpp, offset_of(text, line, column))

    def _mark(self, error: EffectError | None) -> None:
        self._marked = error
        self.editor.clear_error()
        if error and error.failure.line and error.effect.source == self.editor.text:
            message, line, column = error.failure.message, error.failure.line, error.failure.column
            part = self._part_at(line, column or 1)
            self.editor.mark_error(line, message, part if column else None)
            # Leave the cursor alone while the user is typing.
            if not self.editor.focused:
                self.editor.reveal(part[0])

    def _point_out(self, study: CallStudy | None) -> None:
        """Highlight the call under the mouse, and scroll to one that has been chosen."""

        def part_of(call: MadeCall | None) -> tuple[int, int] | None:
            return self._part_at(call.line, call.column) if call and call.line else None

        playing = self.player.playing
        study = study if playing and playing.source == self.editor.text else None
        call = study.call(study.subject) if study else None
        if (place := call and (call.line, call.column, self.editor.text)) != self._highlighted:
            self._highlighted = place
            self.editor.highlight(part_of(call))
        if study and study.dissection and (study.clicked, study.order.count) != self._revealed:
            self._revealed = study.clicked, study.order.count
            if part := part_of(study.call(study.chosen)):
                self.editor.reveal(part[0])

    def _draw_tools(self, ask_open: Callable[[], None], ask_new: Callable[[], None]) -> None:
        name = "Run" if self.running else "Run as an effect"
        if controls.tool(
            icons.ICON_FA_PLAY, name, "Run what is in the editor (F5)", not self.running
        ):
            self.run()
        if next_tool(icons.ICON_FA_FLOPPY_DISK, "Save", "A running effect reloads (Ctrl+S)"):
            self.save()
        if next_tool(icons.ICON_FA_FOLDER_OPEN, "Open…", "Choose a Python or C++ file, and run it"):
            ask_open()
        if next_tool(icons.ICON_FA_PLUS, "New effect", "Start from a short example"):
            ask_new()
        controls.flow(em(7))
        self.stage.draw_canvas_choice()

    def _draw_status(self) -> None:
        count = self.draft.byte_count
        counter = f"{count:,} of {CONTEST_BYTES:,} bytes"
        room = imgui.get_content_region_avail().x - imgui.calc_text_size(counter).x
        name = self.file.path.name + (" (edited)" if self.editor.modified else "")
        controls.caption(controls.shortened(name, room - em(1)))
        controls.tooltip(str(self.file.path))
        hint_at = (room + imgui.get_item_rect_size().x - imgui.calc_text_size(HINT).x) / 2
        if hint_at > imgui.get_item_rect_size().x + em(1):
            imgui.same_line(hint_at)
            controls.caption(HINT)
        imgui.same_line(max(room, 1))
        controls.caption(counter, theme.GOOD if count <= CONTEST_BYTES else theme.WARNING)
        controls.tooltip("The contest's limit. A longer effect still runs.")
