"""A folder as thumbnails. Only those in sight are read, watched and kept."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.errors import WorkbenchError, about
from workbench.formats.rif_document import open_rif
from workbench.formats.sheets import (
    PICTURE_SUFFIXES,
    load_picture,
    read_rif_file,
    suffix_of,
)
from workbench.pixels.image import IndexedImage
from workbench.pixels.palettes import Palette
from workbench.ui import theme
from workbench.ui.panels.rif.tab import NamedPalette, Tab
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas
from workbench.watching import Watch

if TYPE_CHECKING:
    from workbench.ui.panels.rif.panel import InspectorPanel

CELL_EM = 7.5


@dataclass(frozen=True)
class Thumbnail:
    image: IndexedImage | None
    description: str
    damaged: bool


@dataclass
class Cell:
    watch: Watch
    thumbnail: Thumbnail | None = None
    stale: bool = True
    canvas: PixelCanvas = field(default_factory=PixelCanvas)


def make_thumbnail(path: Path, palette: Palette, side: int) -> Thumbnail:
    faults = []
    try:
        if suffix_of(path) == ".rif":
            document = open_rif(read_rif_file(path), palette)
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


class FolderTab(Tab):
    icon = icons.ICON_FA_FOLDER

    def __init__(self, panel: "InspectorPanel", folder: Path) -> None:
        super().__init__(panel, "")
        self.cells: dict[Path, Cell] = {}
        self._loading = False
        self.enter(folder.resolve())

    def enter(self, folder: Path) -> None:
        with about(folder):
            found = sorted(
                (path for path in folder.iterdir() if not path.name.startswith(".")),
                key=lambda path: path.name.casefold(),
            )
            self.folders = {path: None for path in found if path.is_dir()}
        self.entries = [*self.folders]
        self.entries += [
            path
            for path in found
            if suffix_of(path) in PICTURE_SUFFIXES and path not in self.folders
        ]
        self.folder, self.name = folder, folder.name or str(folder)
        self.follow(folder)

    def reload(self) -> None:
        self.enter(self.folder)

    def set_palette(self, palette: NamedPalette) -> None:
        self.palette, self.cells = palette, {}

    def draw(self) -> None:
        if controls.tool(icons.ICON_FA_ARROW_UP, "Up", "Go to the parent folder"):
            self.enter(self.folder.parent)
        imgui.same_line()
        imgui.set_next_item_width(em(12))
        self.panel.draw_palette_combo()
        imgui.same_line()
        where = f"Pictures: {len(self.entries) - len(self.folders):,}   {self.folder}"
        controls.caption(controls.shortened(where, imgui.get_content_region_avail().x))
        if imgui.begin_child("thumbnails"):
            self._draw_grid()
        imgui.end_child()

    def _draw_grid(self) -> None:
        gap, room = imgui.get_style().item_spacing.x, imgui.get_content_region_avail().x
        columns = max(int((room + gap) // (em(CELL_EM) + gap)), 1)
        side = max((room + gap) // columns - gap, em(2))
        entries, in_sight = self.entries, set()
        clipper = imgui.ListClipper()
        clipper.begin(-(-len(entries) // columns))
        while clipper.step():
            for index in range(clipper.display_start * columns, clipper.display_end * columns):
                if index < len(entries):
                    if index % columns:
                        imgui.same_line()
                    in_sight.add(entries[index])
                    self._draw_cell(entries[index], f"cell {index}", side)
        self.cells = {path: cell for path, cell in self.cells.items() if path in in_sight}
        self._load_stale(int(side))

    def _draw_cell(self, path: Path, name: str, side: float) -> None:
        is_folder, thumbnail = path in self.folders, None
        if not is_folder:
            if path not in self.cells:
                self.cells[path] = Cell(self.workspace.watch(path))
            self.cells[path].stale |= self.cells[path].watch.changed()
            thumbnail = self.cells[path].thumbnail
        damaged = thumbnail is not None and thumbnail.damaged
        draw_list, low = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
        high = low + ImVec2(side, side)
        imgui.begin_group()
        if thumbnail and thumbnail.image:
            self.cells[path].canvas.draw(name, (side, side), still=True)
        else:
            imgui.invisible_button(name, (side, side))
            draw_list.add_rect_filled(low, high, theme.BACKDROP)
            icon = icons.ICON_FA_FOLDER if is_folder else icons.ICON_FA_BAN if damaged else "…"
            place = (low + high) / 2 - imgui.calc_text_size(icon) * 1.25
            draw_list.add_text(imgui.get_font(), em(2.5), place, theme.MUTED, icon)
        clicked = imgui.is_item_clicked()
        if imgui.is_item_hovered():
            draw_list.add_rect(low, high, theme.ACCENT)
        controls.tooltip(f"{path.name}\n{thumbnail.description}" if thumbnail else path.name)
        label = f"{icons.ICON_FA_TRIANGLE_EXCLAMATION} {path.name}" if damaged else path.name
        controls.caption(controls.shortened(label, side), theme.WARNING if damaged else theme.TEXT)
        imgui.end_group()
        if clicked and is_folder:
            self.enter(path)
        elif clicked:
            self.workspace.open(path, self.panel.key)

    def _load_stale(self, side: int) -> None:
        wanted = [(path, cell) for path, cell in self.cells.items() if cell.stale]
        if self._loading or not wanted:
            return
        palette = self.palette.colours

        def show(thumbnails: list[Thumbnail]) -> None:
            self._loading = False
            for (_, cell), thumbnail in zip(wanted, thumbnails, strict=True):
                cell.thumbnail = thumbnail
                if thumbnail.image:
                    cell.canvas.show(thumbnail.image)

        for _, cell in wanted:
            cell.stale = False
        self._loading = True
        self.workspace.start(
            "", lambda _: [make_thumbnail(path, palette, side) for path, _cell in wanted], show
        )
