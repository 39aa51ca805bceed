"""The gallery: a folder's effects as live thumbnails, and a slideshow of them."""

from collections.abc import Callable
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.errors import WorkbenchError
from workbench.glass.export import CONTEST_SIZE
from workbench.glass.party.compiler import find_compiler
from workbench.glass.party.effect import Effect, effects_in, read_effect
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import Request, is_cpp_file
from workbench.resources import asset
from workbench.ui import theme
from workbench.ui.panels.glass.bench import is_bundled
from workbench.ui.panels.glass.mesh_view import MeshView
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

SLIDE_SECONDS = 10
THUMBNAIL_RATE = 10
# Each takes a process. They start a few at a time, since each may start a compiler.
MOST_LIVE, MOST_STARTING = 16, 2


def runs_unasked(path: Path) -> bool:
    return is_bundled(path) or is_cpp_file(path)


class LiveThumbnail:
    def __init__(self, path: Path, wake: Callable[[], object]) -> None:
        self.player, self.view, self.problem = Player(wake), MeshView(), ""
        self.started = imgui.get_time()
        try:
            self.player.play(read_effect(path))
        except WorkbenchError as error:
            self.problem = str(error)


class Gallery:
    """A folder's effects. `show` puts an effect on the stage, and is told whether it may run."""

    def __init__(self, workspace: Workspace, show: Callable[[Effect, bool], None]) -> None:
        self._workspace, self._show = workspace, show
        # None for our own effects.
        self.folder: Path | None = None
        self.paths = effects_in(asset("effects"))
        self.chosen: Path | None = None
        self.is_slideshow = self.shows_source = False
        self.thumbnails: dict[Path, LiveThumbnail] = {}
        self._chosen_at = 0.0
        self._has_compiler = find_compiler() is not None

    def _lacks_compiler(self, path: Path) -> bool:
        return is_cpp_file(path) and not self._has_compiler

    def open(self, folder: Path) -> None:
        folder = folder if folder.is_dir() else folder.parent
        self.enter(folder)
        self._workspace.remember(folder)
        self.step(1)

    def enter(self, folder: Path) -> None:
        if not (paths := effects_in(folder)):
            raise WorkbenchError("expected a folder with .inl, .cpp, .h or .py files")
        self.close()
        self.folder, self.paths, self.chosen = folder.absolute(), paths, None

    def ask_folder(self) -> None:
        self._workspace.ask_open("Choose a folder of effects", self.open, folders=True)

    def choose(self, path: Path) -> None:
        self.chosen, self._chosen_at = path, imgui.get_time()
        self._show(read_effect(path), runs_unasked(path))

    def step(self, by: int) -> None:
        """Show the next or the previous effect.

        Pass over the effects that the user has not agreed to run, or has no compiler for.
        """
        paths = [each for each in self.paths if runs_unasked(each) or each == self.chosen]
        if paths := [each for each in paths if not self._lacks_compiler(each)] or paths:
            place = paths.index(self.chosen) + by if self.chosen in paths else min(by, 0)
            self.choose(paths[place % len(paths)])

    def tick(self) -> None:
        if self.is_slideshow and imgui.get_time() > self._chosen_at + SLIDE_SECONDS:
            self.step(1)

    def close(self, keeping: frozenset[Path] = frozenset()) -> None:
        for path in self.thumbnails.keys() - keeping:
            self.thumbnails.pop(path).player.stop()

    def draw_tools(self) -> None:
        if controls.tool(icons.ICON_FA_ANGLE_LEFT, "Previous", "Page Up", labelled=False):
            self.step(-1)
        imgui.same_line(0, 1)
        if controls.tool(icons.ICON_FA_ANGLE_RIGHT, "Next", "Page Down", labelled=False):
            self.step(1)
        imgui.same_line()
        tip = f"Move on every {SLIDE_SECONDS} seconds. F11 fills the screen."
        self.is_slideshow ^= controls.tool(icons.ICON_FA_PLAY, "Slideshow", tip, self.is_slideshow)
        controls.flow("M Source")
        tip = "Show the code beside the picture"
        self.shows_source ^= controls.tool(icons.ICON_FA_CODE, "Source", tip, self.shows_source)
        controls.flow("M Folder…")
        if controls.tool(icons.ICON_FA_FOLDER_OPEN, "Folder…", "Show your own effects"):
            self.ask_folder()

    def draw_thumbnails(self) -> None:
        imgui.begin_child("thumbnails")
        room, gap = imgui.get_content_region_avail().x, imgui.get_style().item_spacing.x
        columns = max(int(room / em(10)), 1)
        width = (room + gap) // columns - gap
        size, in_sight = ImVec2(width, width * 9 // 16), set()
        for number, path in enumerate(self.paths):
            if number % columns:
                imgui.same_line()
            corner = imgui.get_cursor_screen_pos()
            if imgui.invisible_button(f"effect {number}", (size.x, size.y + em(1.4))):
                self.choose(path)
            if imgui.is_item_visible():
                in_sight.add(path)
                self._draw_thumbnail(path, corner, size)
        imgui.end_child()
        self.close(frozenset(in_sight))
        self._workspace.animate()

    def _draw_thumbnail(self, path: Path, corner: ImVec2, size: ImVec2) -> None:
        lines, live = imgui.get_window_draw_list(), self.thumbnails
        starting = sum(each.player.starting for each in live.values())
        if (
            path not in live
            and runs_unasked(path)
            and len(live) < MOST_LIVE
            and starting < MOST_STARTING
        ):
            live[path] = LiveThumbnail(path, self._workspace.wake)
        lines.add_rect_filled(corner, corner + size, 0xFF000000)
        note = "…" if runs_unasked(path) else "Python: click to read it"
        if thumbnail := live.get(path):
            moment = (imgui.get_time() - thumbnail.started) * THUMBNAIL_RATE // 1 / THUMBNAIL_RATE
            thumbnail.player.poll(Request(moment, CONTEST_SIZE, hurried=True))
            thumbnail.view.draw(thumbnail.player.mesh, corner, size)
            problem = thumbnail.problem or str(thumbnail.player.error or "")
            note = "It does not run" if problem else "" if thumbnail.player.mesh else note
            note = "Needs the C++ compiler" if self._lacks_compiler(path) else note
            controls.tooltip(problem)
        lines.add_text(corner + (size - imgui.calc_text_size(note)) / 2, theme.MUTED, note)
        colour = theme.ACCENT if path == self.chosen else theme.MUTED
        lines.add_text(
            corner + ImVec2(0, size.y + em(0.1)), colour, controls.shortened(path.name, size.x)
        )
        if path == self.chosen:
            lines.add_rect(corner, corner + size, colour, thickness=em(0.14))
