"""The glass panel: the picture, its clock, and one column of tools at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.errors import WorkbenchError
from workbench.formats.json_files import fit
from workbench.glass.glass_files import SUFFIX
from workbench.glass.party.compiler import find_compiler
from workbench.glass.party.effect import SUFFIXES, Effect, effects_in, read_effect
from workbench.glass.scene import Look, Scene, compose, paint
from workbench.glass.settings import ORIGINAL
from workbench.resources import is_bundled
from workbench.ui.commands import Command, Standard, under
from workbench.ui.destinations import Claim
from workbench.ui.drafts import Snapshot, as_it_is
from workbench.ui.panel import Panel
from workbench.ui.panels.glass.bench import Bench, example
from workbench.ui.panels.glass.call_study import CallStudy
from workbench.ui.panels.glass.clock import Clock
from workbench.ui.panels.glass.exports import ExportColumn, Subject
from workbench.ui.panels.glass.form import Form
from workbench.ui.panels.glass.gallery import Gallery
from workbench.ui.panels.glass.reshape import Reshape
from workbench.ui.panels.glass.shape_file import ShapeFile
from workbench.ui.panels.glass.state import GlassState
from workbench.ui.panels.glass.take_apart import TakeApart
from workbench.ui.state import Unsaved, Workspace, nothing
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# In em. A panel smaller than this fills the window for as long as a tool is open.
ROOMY = 50, 32
COLUMN_WIDTH = 23.5
# In em, of the columns that hold code.
WIDEST_COLUMN = 54
TITLE_SECONDS = 4
EITHER_BUTTON = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right


class Column(Enum):
    RESHAPE = "Reshape", icons.ICON_FA_BEZIER_CURVE, "Edit the cross-section, motion and light"
    TAKE_APART = "Take apart", icons.ICON_FA_LAYER_GROUP, "Freeze time and study how it is drawn"
    GALLERY = "Gallery", icons.ICON_FA_IMAGES, "Watch the party: our effects, or a folder of yours"
    BENCH = "Party bench", icons.ICON_FA_CODE, "Tweak an effect's code, or write your own"
    EXPORT = "Export…", icons.ICON_FA_FILE_EXPORT, "Save a picture, a loop or sprites (Ctrl+E)"

    def __init__(self, label: str, icon: str, tip: str) -> None:
        self.label, self.icon, self.tip = label, icon, tip


def _has_effects(folder: Path) -> bool:
    with suppress(WorkbenchError):
        return bool(effects_in(folder))
    return False


class GlassPanel(Panel):
    key = "glass"
    title = "Glass"
    icon = icons.ICON_FA_WINE_GLASS
    tasks = ("Play",)
    invitation = "Watch the party"
    gestures = (
        ("Drag the picture", "Turn the glass by hand"),
        ("Wheel", "Move the camera in and out"),
        ("Right-click the picture", "Undo the turning"),
        ("Click the cross-section", "Add a point, or drag one"),
        ("Right-click a point", "Remove it"),
        ("Drag a number in an effect", "Change it as it plays; with Shift, finely"),
        ("Click a colour in an effect", "Pick another"),
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.form = Form(ORIGINAL)
        self.file = ShapeFile(workspace, self.form)
        self.clock = Clock()
        self.tool: Column | None = None
        self.reshape = Reshape(self.form)
        self.take_apart = TakeApart()
        self.study = CallStudy(workspace)
        self.exports = ExportColumn(self, self._subject)
        # Made when it is first opened.
        self.bench: Bench | None = None
        self.gallery = Gallery(workspace, self._stage_effect, self._ask_new_effect)
        # The glass as it was last drawn.
        self.scene: Scene | None = None
        self._shows_effect = False
        self._drawn_in = 0
        self._cramped = True
        self._maximised_for_tool = False
        self._frozen_for_tool = False

    def claim(self, path: Path) -> Claim:
        if path.is_dir():
            return Claim.CAN if _has_effects(path) else Claim.NO
        return Claim.PREFERS if path.suffix.lower() in (*SUFFIXES, SUFFIX) else Claim.NO

    def begin(self) -> None:
        self.use(Column.GALLERY)

    def open(self, path: Path) -> None:
        """Open a glass, an effect, or a folder of them.

        C++ plays at once. However a Python file came here, only the user can start it.
        """
        if path.is_dir():
            self.use(Column.GALLERY)
            self.gallery.open(path)
        elif path.suffix.lower() == SUFFIX:
            self._open_glass(path.absolute())
        else:
            effect = read_effect(path)
            self._open_effect(effect, run=effect.is_cpp)

    def _open_glass(self, path: Path | None) -> None:
        self.file.open(path)
        self._just_the_glass()

    def update(self) -> None:
        self.file.update()
        if self.bench:
            self.bench.update()
        is_hidden = imgui.get_frame_count() > self._drawn_in + 2
        # Thumbnails keep their processes while one of the effects is being watched.
        if is_hidden or not (self.tool == Column.GALLERY or self._is_watching):
            self.gallery.close()
        if is_hidden or self.tool != Column.EXPORT or not self._shows_effect:
            self.exports.effect_loop.rest()

    @property
    def _on_show(self) -> Bench | None:
        """The bench, if its effect is in the glass's place."""
        return self.bench if self._shows_effect else None

    @property
    def _is_watching(self) -> bool:
        return self._shows_effect and not self.tool

    def unsaved(self) -> Sequence[Unsaved]:
        return [*self.file.unsaved(), *(self.bench.unsaved() if self.bench else [])]

    def snapshot(self) -> Snapshot | None:
        bench, edited, clock, effect = self.bench, self.file.edited, self.clock, None
        files = [*([edited.path] if edited else []), *filter(None, [self.gallery.folder])]
        if bench and (self._shows_effect or bench.editor.modified):
            effect = bench.snapshot()
            files += [bench.file.path] * (not is_bundled(bench.file.path))
        state = GlassState(
            self.form.value,
            str(edited.path) if edited else None,
            edited.content if edited else ORIGINAL,
            self.tool.name if self.tool else None,
            None if clock.playing else clock.time,
            clock.speed,
            str(self.gallery.folder) if self.gallery.folder else None,
            effect,
            self._shows_effect,
        )
        return None if state == GlassState() else Snapshot(as_it_is, (state,), tuple(files))

    def restore(self, state: object, files_changed: bool) -> None:
        kept, clock = fit(state, GlassState), self.clock
        self.file.load(kept.glass, Path(kept.path) if kept.path else None, kept.saved)
        self.tool, self._shows_effect = Column.__members__.get(kept.tool or ""), kept.shows_effect
        clock.playing, clock.time, clock.speed = kept.time is None, kept.time or 0, kept.speed
        self._frozen_for_tool = self.tool == Column.TAKE_APART
        # A missing folder is reported elsewhere, with the other missing files.
        with suppress(WorkbenchError):
            if kept.gallery:
                self.gallery.enter(Path(kept.gallery))
        if kept.effect:
            self.bench = self.bench or Bench(self.workspace, example("glass.py"))
            self.bench.restore(kept.effect)
            self.gallery.chosen = self.bench.file.path
            if self.bench.file.is_cpp and kept.effect.is_running and find_compiler():
                self.bench.run()
            elif self._shows_effect:
                self.tool = Column.BENCH

    def close(self) -> None:
        self.gallery.close()
        if self.bench:
            self.bench.stop()

    def commands(self) -> Sequence[Command]:
        form, gallery, studying = self.form, self.gallery, self.tool == Column.TAKE_APART
        bench, file = self._on_show, self._on_show or self.file
        order = self.study.order if bench else self.take_apart.order
        can_page = self.tool not in (Column.BENCH, Column.TAKE_APART)
        key, is_running = imgui.Key, bool(bench and bench.running)
        history = [
            Standard.UNDO(form.undo, form.history.can_undo),
            Standard.REDO(form.redo, form.history.can_redo),
        ]
        columns = (each for each in Column if each != Column.EXPORT)
        is_plain = not (self.tool or self._shows_effect)
        return [
            Standard.NEW(self._ask_new),
            Standard.SAVE(file.save),
            Standard.SAVE_AS(file.save_as),
            Standard.EXPORT(partial(self.use, Column.EXPORT)),
            *(bench.editor.history_commands() if bench else history),
            *under("Edit", Command("Return to the original", form.reset)),
            *under(
                "View",
                Command("Just the glass", self._just_the_glass, ticked=is_plain),
                *(Command(c.label, partial(self.use, c), ticked=c == self.tool) for c in columns),
            ),
            *under(
                "Play",
                Command("Play or pause", self.clock.toggle, key.space),
                Command("Back to time 0", self.clock.rewind, key.home),
            ),
            *under(
                "Play",
                Command("Next effect", partial(gallery.step, 1), key.page_down, can_page),
                Command("Previous effect", partial(gallery.step, -1), key.page_up, can_page),
                Command("Open and run an effect…", self._ask_for_effect),
            ),
            *under(
                "Play",
                Command("Run the effect", bench.run if bench else nothing, key.f5, bool(bench)),
                Command("Stop the effect", bench.stop if bench else nothing, 0, is_running),
            ),
            Command(f"Next {order.part}", partial(order.step, 1), key.right_arrow, studying),
            Command(f"Previous {order.part}", partial(order.step, -1), key.left_arrow, studying),
            *self.exports.commands(self._shows_effect),
        ]

    def use(self, tool: Column | None) -> None:
        """Open a tool's column, or with None return to the picture alone."""
        workspace, clock = self.workspace, self.clock
        if tool and tool == self.tool:
            workspace.reveal(self.key)
            return
        if tool == Column.BENCH and not self.bench:
            self.bench = Bench(workspace, example("glass.py"))
            self.bench.run()
        if tool == Column.GALLERY:
            self.gallery.refresh()
        # An effect that is not running gives way to the glass, unless its source is shown.
        is_running = bool(self.bench and self.bench.running)
        keeps_effect = tool == Column.TAKE_APART or (is_running and tool != Column.RESHAPE)
        self._shows_effect = tool == Column.BENCH or (self._shows_effect and keeps_effect)
        self.gallery.is_slideshow &= tool is None
        if tool == Column.TAKE_APART:
            self._frozen_for_tool, clock.playing = clock.playing or self._frozen_for_tool, False
        elif self._frozen_for_tool and tool != Column.EXPORT:
            self._frozen_for_tool, clock.playing = False, True
        if tool and self._cramped and workspace.layout == "all":
            self._maximised_for_tool = True
        elif not tool and self._maximised_for_tool:
            self._maximised_for_tool = False
            workspace.layout = "all" if workspace.layout == self.key else workspace.layout
        workspace.reveal(self.key, maximise=bool(tool) and self._cramped)
        workspace.animate()
        self.tool = tool

    def draw(self) -> None:
        self._tick()
        room = imgui.get_content_region_avail()
        self._cramped = room.x < em(ROOMY[0]) or room.y < em(ROOMY[1])
        self._draw_tools()
        self.file.draw_conflict()
        if self.tool == Column.GALLERY:
            self.gallery.draw_thumbnails()
        else:
            self._draw_stage_and_column(self.tool, is_full_screen=False)
        self.form.settle()

    def draw_picture(self) -> None:
        self._tick()
        if self.tool == Column.GALLERY:
            self.gallery.draw_thumbnails()
        else:
            self._draw_stage_and_column(None, is_full_screen=True)

    def _draw_stage_and_column(self, tool: Column | None, is_full_screen: bool) -> None:
        bench, room = self._on_show, imgui.get_content_region_avail()
        has_code = bench and (
            tool in (Column.BENCH, Column.TAKE_APART) if tool else self.gallery.shows_source
        )
        if tool or has_code:
            column = room.x * 0.48 if has_code else min(em(COLUMN_WIDTH), room.x * 0.7)
            imgui.begin_child("stage", (-min(column, em(WIDEST_COLUMN)), 0))
        if is_full_screen:
            self._draw_stage(0)
        else:
            strip = bench.stage.controls_height() if bench else 0
            self._draw_stage(strip + imgui.get_frame_height_with_spacing())
            if bench:
                bench.stage.draw_controls(strip)
            self.clock.draw()
        if tool or has_code:
            imgui.end_child()
            imgui.same_line(0, em(0.6))
            imgui.begin_child(tool.label if tool else "Source")
            self._draw_column(tool)
            imgui.end_child()

    def _tick(self) -> None:
        self._drawn_in = imgui.get_frame_count()
        self.clock.tick()
        if self.clock.playing:
            self.gallery.tick()
            self.workspace.animate()

    def _just_the_glass(self) -> None:
        self.use(None)
        self._shows_effect = self.gallery.is_slideshow = False

    def _draw_tools(self) -> None:
        chosen = self.tool
        for index, tool in enumerate(Column):
            button = controls.next_tool if index else controls.tool
            if button(tool.icon, tool.label, tool.tip, on=tool == self.tool):
                chosen = None if tool == self.tool else tool
        if self.tool and controls.next_tool(icons.ICON_FA_XMARK, "Close", "Show just the picture"):
            chosen = None
        if self._is_watching and controls.next_tool(self.icon, "Glass", "Go back to the glass"):
            self._just_the_glass()
        if chosen != self.tool:
            self.use(chosen)
        elif self.tool == Column.GALLERY or self._is_watching:
            imgui.same_line()
            imgui.dummy((em(0.6), 0))
            (self.gallery.draw_grid_tools if self.tool else self.gallery.draw_watching_tools)()

    def _draw_stage(self, room_below: float) -> None:
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        size = ImVec2(max(room.x, 1), max(room.y - room_below, 1))
        imgui.invisible_button("picture", size, EITHER_BUTTON)
        studying = self.tool == Column.TAKE_APART
        if bench := self._on_show:
            exported = self.exports.size if self.tool == Column.EXPORT else None
            study = self.study if studying else None
            bench.stage.draw(self.clock.time, corner, size, exported, study)
            if self._is_watching and 0 <= self.clock.time < TITLE_SECONDS:
                bench.stage.draw_title(bench.file)
            return
        self.reshape.turn_by_hand(size.y)
        glass, canvas, origin = self.form.value, (size.x, size.y), (corner.x, corner.y)
        self.scene = compose(glass, self.clock.time, canvas, origin, self._view)
        draw_list = imgui.get_window_draw_list()
        draw_list.push_clip_rect(corner, corner + size, True)
        paint(draw_list, self.scene, self.take_apart.order.count if studying else None, ImVec2)
        if studying:
            self.take_apart.mark(self.scene, imgui.is_item_hovered())
        draw_list.pop_clip_rect()

    def _draw_column(self, tool: Column | None) -> None:
        bench = self._on_show
        match tool:
            case None if bench:
                bench.draw_source()
            case Column.RESHAPE:
                self.reshape.draw()
            case Column.TAKE_APART if bench:
                self.study.draw(bench.file.is_cpp)
                bench.draw_source(self.study)
            case Column.TAKE_APART if self.scene:
                self.take_apart.draw(self.form.value, self.scene)
            case Column.BENCH if bench:
                bench.draw(self._ask_for_effect, self._ask_new_effect)
            case Column.EXPORT:
                if not bench:
                    self.take_apart.draw_view_choice()
                self.exports.draw()

    @property
    def _view(self) -> Look:
        has_choice = self.tool in (Column.TAKE_APART, Column.EXPORT)
        return self.take_apart.view if has_choice else Look.shaded

    def _subject(self) -> Subject:
        return Subject(self.form.value, self._view, self.clock.time, self._on_show)

    def _templates(self) -> dict[str, Callable[[], None]]:
        files = {"Python effect": "templates/new.py", "C++ effect": "templates/new.inl"}
        return {
            label: partial(self._open_effect, example(name), run=True)
            for label, name in files.items()
        }

    def _ask_new(self) -> None:
        choices = {"Original glass": lambda: self._open_glass(None)} | self._templates()
        self.workspace.ask("New", "Start from the glass, or from a short effect?", choices)

    def _ask_new_effect(self) -> None:
        self.workspace.ask(
            "New effect", "Start from a short effect, in which language?", self._templates()
        )

    def _ask_for_effect(self) -> None:
        def run(path: Path) -> None:
            self._open_effect(read_effect(path), run=True)

        self.workspace.ask_open("Open and run an effect", run, SUFFIXES)

    def _open_effect(self, effect: Effect, run: bool) -> None:
        self.bench = self.bench or Bench(self.workspace, effect)
        self.use(Column.BENCH)
        self.clock.rewind()
        self.bench.open(effect, run)

    def _stage_effect(self, effect: Effect, run: bool) -> None:
        if not run:
            self._open_effect(effect, run)
            return
        self.bench = self.bench or Bench(self.workspace, effect)
        self._shows_effect, self.clock.playing = True, True
        # The gallery gives way to it, but the panel keeps its size.
        self.tool = None if self.tool in (Column.GALLERY, Column.RESHAPE) else self.tool
        self.gallery.is_slideshow &= not self.bench.editor.modified
        self.clock.rewind()
        self.bench.open(effect, run)
