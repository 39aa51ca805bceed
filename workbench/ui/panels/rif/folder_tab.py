"""A folder as thumbnails, and the jobs that work on all of it."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.errors import WorkbenchError, about
from workbench.formats import conversion
from workbench.formats.repairs import repair_all
from workbench.formats.sheets import PICTURE_SUFFIXES, suffix_of
from workbench.progress import Report
from workbench.ui import theme
from workbench.ui.commands import Command, under
from workbench.ui.panels.rif.palettes import NamedPalette
from workbench.ui.panels.rif.tab import Tab, Tabs
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.thumbnails import Thumbnails

CELL_EM = 7.5
FORMATS = {"RIF": ".rif", "PNG": ".png", "GIF": ".gif", "BMP": ".bmp"}

# For each file of a job: what was done or lost, or why it failed.
Outcomes = Iterable[list[str] | WorkbenchError]


class ReportLine(NamedTuple):
    text: str
    colour: int
    # The file that it is about.
    path: Path | None = None


class FolderTab(Tab):
    icon = icons.ICON_FA_FOLDER

    def __init__(self, tabs: Tabs, folder: Path) -> None:
        super().__init__(tabs, "")
        self.thumbnails = Thumbnails(self.workspace.watch, self.workspace.wake)
        self.thumbnails.palette = self.palette.colours
        # What the last job had to say.
        self.report: list[ReportLine] = []
        self.enter(folder.resolve())

    @property
    def is_ready(self) -> bool:
        return not self.thumbnails.is_loading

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
        self.palette = palette
        self.thumbnails.palette, self.thumbnails.cells = palette.colours, {}

    def commands(self) -> Sequence[Command]:
        return under(
            "Picture",
            *(
                Command(f"Convert all to {kind}…", partial(self.ask_convert, kind))
                for kind in FORMATS
            ),
            Command("Repair all…", self.ask_repair),
        )

    def ask_convert(self, kind: str) -> None:
        title, then = (
            f"Choose the folder for the {kind} files",
            partial(self.convert, FORMATS[kind]),
        )
        self.workspace.ask_open(title, then, [FORMATS[kind]], folders=True)

    def convert(self, suffix: str, target: Path) -> None:
        """Convert every picture into another folder. Files that exist are never replaced."""
        folder, is_riko4 = self.folder, self.palette is self.tabs.palettes.riko4
        options = conversion.Options(palette=None if is_riko4 else self.palette.colours)
        with about(target):
            if not target.is_dir():
                raise WorkbenchError("expected a folder, found a file")

        def work(report: Report) -> tuple[list[Path], Outcomes]:
            pairs = conversion.plan_folder(folder, target, suffix)
            return [each for each, _ in pairs], conversion.convert_all(
                pairs, options, False, report
            )

        self._start("Converting", "Converted", work, counts_silent=True)

    def ask_repair(self) -> None:
        folder = self.folder

        def work(report: Report) -> tuple[list[Path], Outcomes]:
            paths = conversion.files_under(folder, [".rif"])
            return paths, repair_all(paths, report)

        question = (
            f"Every damaged RIF in {self.name} and the folders below it will be repaired, if "
            "the cause is clear. Each keeps its old bytes beside it, as a .bak file."
        )
        start = partial(self._start, "Repairing", "Repaired", work, counts_silent=False)
        self.workspace.ask("Repair the folder", question, {"Repair": start})

    def _start(
        self,
        label: str,
        verb: str,
        work: Callable[[Report], tuple[list[Path], Outcomes]],
        counts_silent: bool,
    ) -> None:
        """Run a job, and then show its report.

        `counts_silent` says whether a file with no notes counts as done.
        """
        folder = self.folder

        def run(report: Report) -> list[ReportLine]:
            failures, notes, done = [], [], 0
            paths, outcomes = work(report)
            for path, outcome in zip(paths, outcomes, strict=True):
                if isinstance(outcome, WorkbenchError):
                    text = str(outcome).removeprefix(f"{folder}{os.sep}")
                    failures.append(ReportLine(text, theme.ERROR, path))
                else:
                    done += bool(outcome) or counts_silent
                    text = f"{path.relative_to(folder)}: {'. '.join(outcome)}"
                    notes += [ReportLine(text, theme.MUTED, path)] * bool(outcome)
            failed = f"; {len(failures):,} left. Click a line to open its file" * bool(failures)
            summary = f"{verb} {done:,} of {len(paths):,} files{failed}"
            return [
                ReportLine(summary, theme.WARNING if failures else theme.GOOD),
                *failures,
                *notes,
            ]

        self.workspace.start(f"{label} {self.name}", run, partial(setattr, self, "report"))

    def draw(self) -> None:
        self._draw_toolbar()
        if self.report:
            self._draw_report()
        if imgui.begin_child("thumbnails"):
            entries, side = self.entries, em(CELL_EM)
            for index, side in controls.grid(len(entries), em(CELL_EM)):
                self._draw_cell(entries[index], f"cell {index}", side)
            self.thumbnails.load(int(side))
        imgui.end_child()

    def _draw_toolbar(self) -> None:
        if controls.tool(icons.ICON_FA_ARROW_UP, "Up", "Go to the parent folder"):
            self.enter(self.folder.parent)
        imgui.same_line()
        imgui.set_next_item_width(em(10))
        self.draw_palette_combo()
        controls.flow(em(8))
        tip = "Write every picture here, and in the folders below, in another format"
        if controls.tool(icons.ICON_FA_FILE_EXPORT, "Convert all…", tip):
            imgui.open_popup("formats")
        if imgui.begin_popup("formats"):
            for kind in FORMATS:
                if imgui.menu_item_simple(f"To {kind}…"):
                    self.ask_convert(kind)
            imgui.end_popup()
        controls.flow(em(7))
        if controls.tool(icons.ICON_FA_WRENCH, "Repair all…", "Mend every damaged RIF"):
            self.ask_repair()
        imgui.same_line()
        where = f"Pictures: {len(self.entries) - len(self.folders):,}   {self.folder}"
        controls.caption(controls.shortened(where, imgui.get_content_region_avail().x))

    def _draw_report(self) -> None:
        summary, *lines = self.report
        if controls.tool(icons.ICON_FA_XMARK, "Dismiss", "Hide this report", labelled=False):
            self.report = []
        imgui.same_line()
        controls.caption(summary.text, summary.colour)
        if lines:
            imgui.begin_child(
                "report", (0, min(len(lines), 6) * imgui.get_frame_height_with_spacing())
            )
            for index, width in controls.grid(len(lines), imgui.FLT_MAX):
                text, colour, path = lines[index]
                controls.caption(controls.shortened(text, width), colour)
                controls.tooltip(text)
                if path and imgui.is_item_clicked():
                    self.workspace.open(path, self.tabs.key)
            imgui.end_child()

    def _draw_cell(self, path: Path, name: str, side: float) -> None:
        is_folder = path in self.folders
        imgui.begin_group()
        thumbnail = self.thumbnails.draw(path, is_folder, name, side)
        clicked, damaged = imgui.is_item_clicked(), thumbnail is not None and thumbnail.damaged
        if imgui.is_item_hovered():
            corners = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            imgui.get_window_draw_list().add_rect(*corners, theme.ACCENT)
        controls.tooltip(f"{path.name}\n{thumbnail.description}" if thumbnail else path.name)
        label = f"{icons.ICON_FA_TRIANGLE_EXCLAMATION} {path.name}" if damaged else path.name
        controls.caption(controls.shortened(label, side), theme.WARNING if damaged else theme.TEXT)
        if (spare := side - imgui.get_item_rect_size().x) > 0:
            imgui.same_line(0, 0)
            imgui.dummy((spare, 0))
        imgui.end_group()
        if clicked and is_folder:
            self.enter(path)
        elif clicked:
            self.workspace.open(path, self.tabs.key)
