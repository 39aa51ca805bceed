"""The glass panel: the picture, its clock, and one column of tools at a time."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.glass.party.effect import SUFFIXES, Effect, read_effect
from workbench.glass.scene import Look, Scene, compose, paint
from workbench.glass.settings import ORIGINAL, RANGES
from workbench.ui.destinations import Claim
from workbench.ui.panel import CTRL, SHIFT, Command, Panel
from workbench.ui.panels.glass.bench import Bench, example
from workbench.ui.panels.glass.clock import Clock
from workbench.ui.panels.glass.exports import ExportColumn, Subject
from workbench.ui.panels.glass.form import Form
from workbench.ui.panels.glass.gallery import Gallery
from workbench.ui.panels.glass.reshape import Reshape
from workbench.ui.panels.glass.take_apart import TakeApart
from workbench.ui.state import Unsaved, Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# In em. A panel smaller than this fills the window for as long as a tool is open.
ROOMY = 50, 32
COLUMN_WIDTH = 23.5
DEGREES_PER_HEIGHT = 240
DISTANCE_PER_NOTCH = 1.1
EITHER_BUTTON = imgui.ButtonFlags_.mouse_button_left | imgui.ButtonFlags_.mouse_button_right


class Column(Enum):
    RESHAPE = "Reshape", icons.ICON_FA_BEZIER_CURVE, "Edit the cross-section, motion and light"
    TAKE_APART = "Take apart", icons.ICON_FA_LAYER_GROUP, "Freeze time and study the quads"
    GALLERY = "Gallery", icons.ICON_FA_IMAGES, "Watch the party: our effects, or a folder of yours"
    BENCH = "Party bench", icons.ICON_FA_CODE, "Write an effect of your own"
    EXPORT = "Export…", icons.ICON_FA_FILE_EXPORT, "Save a picture, a loop or sprites (Ctrl+E)"

    def __init__(self, label: str, icon: str, tip: str) -> None:
        self.label, self.icon, self.tip = label, icon, tip


class GlassPanel(Panel):
    key = "glass"
    title = "Glass"
    icon = icons.ICON_FA_WINE_GLASS
    gestures = (
        ("Drag the picture", "Turn the glass by hand"),
        ("Wheel", "Move the camera in and out"),
        ("Right-click the picture", "Undo the turning"),
        ("Click the cross-section", "Add a point, or drag one"),
        ("Right-click a point", "Remove it"),
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.form = Form(ORIGINAL)
        self.clock = Clock()
        self.tool: Column | None = None
        self.reshape = Reshape(self.form)
        self.take_apart = TakeApart()
        self.exports = ExportColumn(self, self._subject)
        # Made when it is first opened.
        self.bench: Bench | None = None
        self.gallery = Gallery(workspace, self._stage_effect)
        # The glass as it was last drawn.
        self.scene: Scene | None = None
        self._shows_effect = False
        self._thumbnails_drawn_in = 0
        self._cramped = True
        self._maximised_for_tool = False
        self._frozen_for_tool = False

    def claim(self, path: Path) -> Claim:
        return Claim.PREFERS if path.suffix.lower() in SUFFIXES and not path.is_dir() else Claim.NO

    def open(self, path: Path) -> None:
        """Open an effect.

        C++ plays at once. However a Python file came here, only the user can start it.
        """
        effect = read_effect(path)
        self._open_effect(effect, run=effect.is_cpp)

    def update(self) -> None:
        if self.bench:
            self.bench.update()
        if self.gallery.thumbnails and imgui.get_frame_count() > self._thumbnails_drawn_in + 2:
            self.gallery.close()

    def unsaved(self) -> Sequence[Unsaved]:
        return self.bench.unsaved() if self.bench else []

    def close(self) -> None:
        self.gallery.close()
        if self.bench:
            self.bench.stop()

    def commands(self) -> Sequence[Command]:
        form, studying = self.form, self.tool == Column.TAKE_APART
        bench = self.bench if self.tool == Column.BENCH else None
        commands = [
            Command("Play or pause", self.clock.toggle, imgui.Key.space),
            Command("Back to time 0", self.clock.rewind, imgui.Key.home),
            *(
                Command(
                    tool.label,
                    partial(self.use, tool),
                    (CTRL + imgui.Key.e) * (tool == Column.EXPORT),
                )
                for tool in Column
            ),
            Command(
                "Just the glass", self._just_the_glass, 0, bool(self.tool or self._shows_effect)
            ),
            Command("Next effect", partial(self.gallery.step, 1), imgui.Key.page_down, not bench),
            Command(
                "Previous effect", partial(self.gallery.step, -1), imgui.Key.page_up, not bench
            ),
            Command("Return to the original", form.reset),
            Command("Undo", form.undo, CTRL + imgui.Key.z, form.history.can_undo and not bench),
            Command("Redo", form.redo, CTRL + imgui.Key.y, form.history.can_redo and not bench),
            Command("Next quad", partial(self.take_apart.step, 1), imgui.Key.right_arrow, studying),
            Command(
                "Previous quad", partial(self.take_apart.step, -1), imgui.Key.left_arrow, studying
            ),
            Command("Open and run an effect…", self._ask_for_effect),
        ]
        if bench:
            commands += [
                Command("Run the effect", bench.run, imgui.Key.f5),
                Command("Stop the effect", bench.stop, enabled=bench.running),
                Command("Save", bench.save, CTRL + imgui.Key.s),
                Command("Save as…", bench.save_as, CTRL + SHIFT + imgui.Key.s),
            ]
        return commands + self.exports.commands(self._shows_effect)

    def use(self, tool: Column | None) -> None:
        """Open a tool's column, or with None return to the glass alone."""
        workspace, clock = self.workspace, self.clock
        if tool == self.tool:
            workspace.reveal(self.key)
            return
        if tool == Column.BENCH and not self.bench:
            self.bench = Bench(workspace, example("glass.py"))
            self.bench.run()
        playing_effect = bool(self._shows_effect and self.bench and self.bench.running)
        keeps_effect = playing_effect and tool in (None, Column.EXPORT, Column.GALLERY)
        self._shows_effect = tool == Column.BENCH or keeps_effect
        self.gallery.is_slideshow &= tool in (None, Column.GALLERY)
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
        if self.tool:
            column = (
                room.x * 0.48
                if self.tool in (Column.BENCH, Column.GALLERY)
                else min(em(COLUMN_WIDTH), room.x * 0.7)
            )
            imgui.begin_child("stage", (-min(column, em(54)), 0))
        self._draw_stage(imgui.get_frame_height_with_spacing())
        self.clock.draw()
        if self.tool:
            imgui.end_child()
            imgui.same_line(0, em(0.6))
            imgui.begin_child(self.tool.label)
            self._draw_column()
            imgui.end_child()
        self.form.settle()

    def draw_picture(self) -> None:
        self._tick()
        if not (self._shows_effect and self.gallery.shows_source):
            self._draw_stage(0)
            return
        imgui.begin_child("stage", (imgui.get_content_region_avail().x * 0.6, 0))
        self._draw_stage(0)
        imgui.end_child()
        imgui.same_line()
        self._draw_source()

    def _tick(self) -> None:
        self.clock.tick()
        if self.clock.playing:
            self.gallery.tick()
            self.workspace.animate()

    def _just_the_glass(self) -> None:
        self.use(None)
        self._shows_effect = self.gallery.is_slideshow = False

    def _draw_source(self) -> None:
        if self.bench:
            self.bench.editor.draw("source")

    def _draw_tools(self) -> None:
        chosen = self.tool
        for index, tool in enumerate(Column):
            if index:
                controls.flow(f"M {tool.label}")
            if controls.tool(tool.icon, tool.label, tool.tip, on=tool == self.tool):
                chosen = None if tool == self.tool else tool
        if self.tool:
            controls.flow("M Close")
            if controls.tool(icons.ICON_FA_XMARK, "Close", "Show just the picture"):
                chosen = None
        elif self._shows_effect:
            controls.flow("M Glass")
            if controls.tool(self.icon, "Glass", "Go back to the glass"):
                self._just_the_glass()
        if chosen != self.tool:
            self.use(chosen)

    def _draw_stage(self, room_below: float) -> None:
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        size = ImVec2(max(room.x, 1), max(room.y - room_below, 1))
        imgui.invisible_button("picture", size, EITHER_BUTTON)
        if self._shows_effect and self.bench:
            exported = self.exports.size if self.tool == Column.EXPORT else None
            self.bench.draw_canvas(self.clock.time, corner, size, exported)
            return
        self._turn_by_hand(size.y)
        studying = self.tool == Column.TAKE_APART
        glass, canvas, origin = self.form.value, (size.x, size.y), (corner.x, corner.y)
        self.scene = compose(glass, self.clock.time, canvas, origin, self._view)
        draw_list = imgui.get_window_draw_list()
        draw_list.push_clip_rect(corner, corner + size, True)
        paint(draw_list, self.scene, self.take_apart.count if studying else None, ImVec2)
        if studying:
            self.take_apart.mark(self.scene, imgui.is_item_hovered())
        draw_list.pop_clip_rect()

    def _turn_by_hand(self, height: float) -> None:
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
        if imgui.is_item_hovered() and (wheel := imgui.get_io().mouse_wheel):
            nearest, farthest = RANGES["distance"]
            distance = self.form.value.distance / DISTANCE_PER_NOTCH**wheel
            self.form.set("distance", float(min(max(distance, nearest), farthest)))
        if imgui.is_item_clicked(1):
            self.form.set("turn", 0.0)
            self.form.set("tilt", 0.0)
        elif imgui.is_item_active() and imgui.is_mouse_dragging(0, 0):
            moved = imgui.get_mouse_drag_delta(0, 0) * (DEGREES_PER_HEIGHT / height)
            imgui.reset_mouse_drag_delta(0)
            for name, degrees in ("turn", moved.x), ("tilt", moved.y):
                self.form.set(name, (getattr(self.form.value, name) + degrees + 180) % 360 - 180)

    def _draw_column(self) -> None:
        match self.tool:
            case Column.RESHAPE:
                self.reshape.draw()
            case Column.TAKE_APART if self.scene:
                self.take_apart.draw(self.form.value, self.scene)
            case Column.BENCH if self.bench:
                self.bench.draw(self._ask_for_effect)
            case Column.GALLERY:
                self.gallery.draw_tools()
                if self.gallery.shows_source and self._shows_effect:
                    self._draw_source()
                else:
                    self._thumbnails_drawn_in = imgui.get_frame_count()
                    self.gallery.draw_thumbnails()
            case Column.EXPORT:
                if self.bench and self.bench.running:
                    controls.field("Subject")
                    current = "Effect" if self._shows_effect else "Glass"
                    self._shows_effect = (
                        controls.segmented(["Glass", "Effect"], current) == "Effect"
                    )
                if not self._shows_effect:
                    self.take_apart.draw_view_choice()
                self.exports.draw()

    @property
    def _view(self) -> Look:
        return (
            self.take_apart.view if self.tool in (Column.TAKE_APART, Column.EXPORT) else Look.shaded
        )

    def _subject(self) -> Subject:
        effect = None
        if self.bench and self._shows_effect:
            effect = self.bench.player.playing
        return Subject(self.form.value, self._view, self.clock.time, self._shows_effect, effect)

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
        self._shows_effect = True
        self.gallery.is_slideshow &= not self.bench.editor.modified
        self.clock.rewind()
        self.bench.open(effect, run)
