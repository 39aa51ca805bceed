"""Small pictures of files. Only those in sight are read, watched and kept."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.errors import WorkbenchError
from workbench.formats.palette_files import palette_beside
from workbench.formats.rif_document import open_rif
from workbench.formats.sheets import PICTURE_SUFFIXES, load_picture, read_rif_file, suffix_of
from workbench.jobs import Job
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import RIKO4, Palette
from workbench.ui import theme
from workbench.ui.widgets.canvas import PixelCanvas
from workbench.watching import Watch


@dataclass(frozen=True)
class Thumbnail:
    image: IndexedImage | None
    description: str
    damaged: bool


@dataclass
class ShownFile:
    watch: Watch
    thumbnail: Thumbnail | None = None
    stale: bool = True
    canvas: PixelCanvas = field(default_factory=PixelCanvas)


def make_thumbnail(path: Path, palette: Palette, side: int) -> Thumbnail:
    faults = []
    try:
        if suffix_of(path) == ".rif":
            document = open_rif(read_rif_file(path), palette_beside(path, palette))
            faults = [str(finding) for finding in document.findings if not finding.harmless]
            image = document.picture()
        else:
            image = load_picture(path)
    except WorkbenchError as error:
        return Thumbnail(None, "\n".join(faults) or str(error), damaged=True)
    step = -(-max(image.width, image.height) // side)
    mask = None if image.mask is None else image.mask[::step, ::step].copy()
    small = IndexedImage(image.pixels[::step, ::step].copy(), image.palette, mask)
    return Thumbnail(small, "\n".join([f"{image.width} × {image.height}", *faults]), bool(faults))


class Thumbnails:
    """Draws files as small pictures. Call `draw` for each file in sight, and then `load`."""

    def __init__(self, watch: Callable[[Path], Watch], wake: Callable[[], object]) -> None:
        self._watch, self._wake = watch, wake
        # The colours of the RIFs.
        self.palette = RIKO4
        self.cells: dict[Path, ShownFile] = {}
        self._in_sight: set[Path] = set()
        self._loading: Job[list[tuple[ShownFile, Thumbnail]]] | None = None

    @property
    def is_loading(self) -> bool:
        return self._loading is not None

    def draw(self, path: Path, is_folder: bool, name: str, side: float) -> Thumbnail | None:
        """Draw one square item. What is no picture gets an icon."""
        thumbnail, icon = None, icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_FILE
        if not is_folder and suffix_of(path) in PICTURE_SUFFIXES:
            self._in_sight.add(path)
            cell = self.cells[path] = self.cells.get(path) or ShownFile(self._watch(path))
            cell.stale |= cell.watch.changed()
            thumbnail, icon = cell.thumbnail, icons.ICON_FA_BAN if cell.thumbnail else "…"
        if thumbnail and thumbnail.image:
            self.cells[path].canvas.draw(name, (side, side), still=True)
        else:
            draw_list, low = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
            imgui.invisible_button(name, (side, side))
            draw_list.add_rect_filled(low, low + ImVec2(side, side), theme.BACKDROP)
            size = max(side / 3, theme.em(1.4))
            place = low + (ImVec2(side, side) - imgui.calc_text_size(icon) * size / theme.em()) / 2
            draw_list.add_text(imgui.get_font(), size, place, theme.MUTED, icon)
        return thumbnail

    def load(self, side: int) -> None:
        self.cells = {path: cell for path, cell in self.cells.items() if path in self._in_sight}
        self._in_sight = set()
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            for cell, thumbnail in loaded.result():
                cell.thumbnail = thumbnail
                if thumbnail.image:
                    cell.canvas.show(thumbnail.image)
            self._wake()
        wanted, palette = [(p, cell) for p, cell in self.cells.items() if cell.stale], self.palette
        if wanted and not self._loading:
            for _, cell in wanted:
                cell.stale = False
            self._loading = Job(
                "", lambda _: [(cell, make_thumbnail(path, palette, side)) for path, cell in wanted]
            ).start(self._wake)
