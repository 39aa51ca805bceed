"""The gallery: a folder's effects as live thumbnails, and a slideshow of them."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.errors import WorkbenchError
from workbench.glass.extras import install_command
from workbench.glass.party.compiler import find_compiler, is_prepared
from workbench.glass.party.effect import Effect, effects_in, read_effect
from workbench.glass.party.heading import EffectHeading, heading_of
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import CONTEST_SIZE, Request, density_for, is_cpp_file
from workbench.resources import asset, is_bundled
from workbench.ui import theme
from workbench.ui.panels.glass.clock import LONGEST_TICK
from workbench.ui.panels.glass.mesh_view import MeshView
from workbench.ui.screen import pixel_density
from workbench.ui.state import Workspace, nothing
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.controls import next_tool

SLIDE_SECONDS = 10
THUMBNAIL_RATE = 30
# Each live thumbnail is a process. They start a few at a time, since each may run a compiler.
MOST_LIVE, MOST_STARTING = 24, 2
# In em.
NARROWEST, CAPTION_HEIGHT, GAP = 16, 1.8, 0.6
# With more, the tiles in sight could outnumber MOST_LIVE.
MOST_COLUMNS = 4


def runs_unasked(path: Path) -> bool:
    return is_bundled(path) or is_cpp_file(path)


def _listed(folder: Path | None) -> list[Path]:
    if folder is None:
        return sorted(effects_in(asset("effects")), key=lambda path: path.stem != "glass")
    if not (paths := effects_in(folder)):
        raise WorkbenchError("expected a folder with .inl, .cpp, .h or .py files")
    return paths


def _layout(count: int, room: ImVec2) -> tuple[int, float]:
    """Return the columns and the width that show all tiles largest, or that scroll if too small."""

    def across(columns: int, width: float) -> float:
        return (width + em(GAP)) / columns - em(GAP)

    def fitting(columns: int) -> float:
        height = room.y / math.ceil(count / columns) - em(CAPTION_HEIGHT + GAP)
        return min(across(columns, room.x), height * 16 / 9)

    columns = max(range(1, MOST_COLUMNS + 1), key=fitting)
    if fitting(columns) >= em(NARROWEST):
        return columns, fitting(columns)
    width = room.x - imgui.get_style().scrollbar_size - em(GAP)
    columns = min(max(int(width / em(NARROWEST)), 1), MOST_COLUMNS)
    return columns, max(across(columns, width), em(2))


class LiveThumbnail:
    def __init__(self, path: Path, wake: Callable[[], object]) -> None:
        self.player, self.view, self._problem = Player(wake), MeshView(), ""
        # Its time passes only while it is in sight, so it never has far to catch up.
        self._time, self.drawn_in = 0.0, imgui.get_frame_count()
        try:
            self.player.play(read_effect(path))
        except WorkbenchError as error:
            self._problem = str(error)

    @property
    def problem(self) -> str:
        return self._problem or str(self.player.error or "")

    def draw(self, corner: ImVec2, size: ImVec2) -> None:
        self.drawn_in = imgui.get_frame_count()
        if self.player.mesh and not self.player.mesh.is_behind:
            self._time += min(imgui.get_io().delta_time, LONGEST_TICK)
        moment = self._time * THUMBNAIL_RATE // 1 / THUMBNAIL_RATE
        density = density_for(size.x / CONTEST_SIZE[0] * pixel_density())
        self.player.poll(Request(moment, CONTEST_SIZE, density=density, hurried=True))
        self.view.draw(self.player.mesh, corner, size)


class Gallery:
    """A folder's effects. `show` puts an effect on the stage, and is told whether it may run."""

    def __init__(
        self,
        workspace: Workspace,
        show: Callable[[Effect, bool], None],
        ask_new: Callable[[], None],
    ) -> None:
        self._workspace, self._show, self._ask_new = workspace, show, ask_new
        # None for our own effects.
        self.folder: Path | None = None
        self.paths = _listed(None)
        self.chosen: Path | None = None
        self.is_slideshow = self.shows_source = False
        self.thumbnails: dict[Path, LiveThumbnail] = {}
        self._headings: dict[Path, EffectHeading] = {}
        self._chosen_at = 0.0
        self._has_compiler = find_compiler() is not None

    def _lacks_compiler(self, path: Path) -> bool:
        return is_cpp_file(path) and not self._has_compiler

    def open(self, folder: Path) -> None:
        folder = folder if folder.is_dir() else folder.parent
        self.enter(folder.absolute())
        self._workspace.remember(folder)

    def enter(self, folder: Path | None) -> None:
        self.paths, self.folder, self.chosen = _listed(folder), folder, None
        self.close()

    def refresh(self) -> None:
        """List the folder again, since effects may have been saved there."""
        try:
            self.paths = _listed(self.folder)
        except WorkbenchError:
            self.enter(None)

    def choose(self, path: Path) -> None:
        self.chosen, self._chosen_at = path, imgui.get_time()
        self._show(read_effect(path), runs_unasked(path))

    def step(self, by: int) -> None:
        """Show the next or the previous effect. Skip those that need consent or a compiler."""
        paths = [each for each in self.paths if runs_unasked(each) or each == self.chosen]
        if paths := [each for each in paths if not self._lacks_compiler(each)] or paths:
            place = paths.index(self.chosen) + by if self.chosen in paths else min(by, 0)
            self.choose(paths[place % len(paths)])

    def tick(self) -> None:
        if self.is_slideshow and imgui.get_time() > self._chosen_at + SLIDE_SECONDS:
            self.step(1)

    def close(self) -> None:
        self._headings.clear()
        while self.thumbnails:
            self.thumbnails.popitem()[1].player.stop()

    def draw_grid_tools(self) -> None:
        if self._slideshow_button():
            self.step(1)
        if next_tool(icons.ICON_FA_FOLDER_OPEN, "Folder…", "Show your own effects"):
            self._workspace.ask_open("Choose a folder of effects", self.open, folders=True)
        if self.folder and next_tool(icons.ICON_FA_HOUSE, "Bundled", "Go back to our effects"):
            self.enter(None)

    def draw_watching_tools(self) -> None:
        controls.flow(em(4))
        if controls.tool(icons.ICON_FA_ANGLE_LEFT, "Previous", "Page Up", labelled=False):
            self.step(-1)
        imgui.same_line(0, 1)
        if controls.tool(icons.ICON_FA_ANGLE_RIGHT, "Next", "Page Down", labelled=False):
            self.step(1)
        self._slideshow_button()
        tip = "Show the code beside the picture"
        self.shows_source ^= next_tool(icons.ICON_FA_CODE, "Source", tip, self.shows_source)

    def _slideshow_button(self) -> bool:
        tip = f"Move on every {SLIDE_SECONDS} seconds. F11 fills the screen."
        if pressed := next_tool(icons.ICON_FA_PLAY, "Slideshow", tip, self.is_slideshow):
            self.is_slideshow, self._chosen_at = not self.is_slideshow, imgui.get_time()
        return pressed

    def draw_thumbnails(self) -> None:
        room, count = imgui.get_content_region_avail(), len(self.paths) + 1
        columns, width = _layout(count, room)
        size = ImVec2(width // 1, width * 9 // 16)
        pitch = size + ImVec2(em(GAP) // 1, em(CAPTION_HEIGHT + GAP) // 1)
        spare = (
            room - pitch * ImVec2(columns, math.ceil(count / columns)) + ImVec2(em(GAP), em(GAP))
        )
        origin = ImVec2(max(spare.x, 0) // 2, max(spare.y, 0) // 2)
        chosen: Callable[[], None] = nothing
        imgui.begin_child("thumbnails")
        for number, path in enumerate([*self.paths, None]):
            imgui.set_cursor_pos(origin + pitch * ImVec2(number % columns, number // columns))
            corner = imgui.get_cursor_screen_pos()
            name = f"effect {number}" if path else "New effect"
            pressed = imgui.invisible_button(name, (size.x, size.y + em(CAPTION_HEIGHT)))
            if imgui.is_item_visible():
                self._draw_tile(path, corner, size)
            if pressed:
                chosen = partial(self.choose, path) if path else self._ask_new
        imgui.end_child()
        chosen()
        self._workspace.animate()

    def _draw_tile(self, path: Path | None, corner: ImVec2, size: ImVec2) -> None:
        lines, is_hovered = imgui.get_window_draw_list(), imgui.is_item_hovered()
        lines.add_rect_filled(corner, corner + size, 0xFF000000 if path else theme.BACKDROP)
        note = self._draw_live(path, corner, size) if path else f"{icons.ICON_FA_PLUS}  New effect"
        lines.add_text(corner + (size - imgui.calc_text_size(note)) / 2, theme.MUTED, note)
        if is_hovered or (path and path == self.chosen):
            lines.add_rect(corner, corner + size, theme.ACCENT, thickness=em(0.14))
        if path:
            heading, low = self._heading(path), corner + ImVec2(0, size.y + em(0.3))
            credit = controls.shortened(heading.credit, size.x / 2)
            credit_at = size.x - imgui.calc_text_size(credit).x
            lines.add_text(low, theme.TEXT, controls.shortened(heading.title, credit_at - em(0.6)))
            lines.add_text(low + ImVec2(credit_at, 0), theme.MUTED, credit)

    def _heading(self, path: Path) -> EffectHeading:
        if path not in self._headings:
            try:
                self._headings[path] = heading_of(read_effect(path))
            except WorkbenchError:
                self._headings[path] = EffectHeading(path.name, "")
        return self._headings[path]

    def _draw_live(self, path: Path, corner: ImVec2, size: ImVec2) -> str:
        """Return what to write in place of the picture."""
        if not runs_unasked(path):
            return "Python: click to read it"
        if self._lacks_compiler(path):
            if imgui.is_item_hovered():
                controls.tooltip(f"To add it: {install_command('cpp')}")
            return "Needs the C++ compiler"
        thumbnail = self.thumbnails.get(path)
        is_waiting = not (thumbnail and thumbnail.player.mesh)
        is_building = is_waiting and is_cpp_file(path) and not is_prepared()
        if not thumbnail:
            self._start(path, is_building)
        else:
            thumbnail.draw(corner, size)
            controls.tooltip(thumbnail.problem or path.name)
            if thumbnail.problem or thumbnail.player.mesh:
                return "It does not run" if thumbnail.problem else ""
        return "Building the C++ libraries, once" if is_building else "…"

    def _start(self, path: Path, is_building: bool) -> None:
        live, recently = self.thumbnails, imgui.get_frame_count() - 1
        starting = [
            key for key, each in live.items() if each.player.starting and each.drawn_in >= recently
        ]
        # One entry builds the libraries, and Python need not wait for it.
        if len(starting) >= MOST_STARTING or (is_building and any(map(is_cpp_file, starting))):
            return
        if len(live) >= MOST_LIVE:
            oldest = min(live, key=lambda key: live[key].drawn_in)
            if live[oldest].drawn_in >= recently:
                return
            live.pop(oldest).player.stop()
        live[path] = LiveThumbnail(path, self._workspace.wake)
