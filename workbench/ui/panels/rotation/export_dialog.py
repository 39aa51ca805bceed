"""The panel's one Export: what to write, a preview of it, and where it goes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui

from workbench.formats.outputs import Outputs
from workbench.pixels.quantize import Rgba
from workbench.resources import is_bundled
from workbench.rotate import exports
from workbench.rotate.export_job import ExportJob
from workbench.rotate.exports import ExportOptions
from workbench.rotate.pico8.lua import Routine, check_demo_may_replace
from workbench.rotate.setups import FEWEST_DIRECTIONS, MOST_DIRECTIONS
from workbench.ui import theme
from workbench.ui.dialogs import Outcome, cancel, confirm
from workbench.ui.memo import Memo
from workbench.ui.panels.rotation.lab import Lab
from workbench.ui.panels.rotation.lua_view import LuaView
from workbench.ui.panels.rotation.pictures import Listing, corner_note, sentence
from workbench.ui.panels.rotation.results import Slow
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import PixelCanvas

THIS_ANGLE, EVERY_DIRECTION = "This angle", "Every direction"
SHEET, FILES = "Sheet", "Numbered files"
LARGEST_SIZES = {"Any size": None, **{f"Up to {2**n}": 2**n for n in range(8, 14)}}
# In em.
WIDTH, PREVIEW_HEIGHT = 44, 17


class ExportKind(NamedTuple):
    suffix: str
    about: str


KINDS = {
    SHEET: ExportKind(".png", "A PNG, with JSON beside it that Phaser and PixiJS load."),
    "Godot": ExportKind(".tres", "SpriteFrames for Godot 4, with the sheet beside it."),
    "Aseprite": ExportKind(".aseprite", "Frames to retouch, with tags, palette and pivot."),
    FILES: ExportKind(".png", "A PNG for each frame, all of one size."),
    "GIF": ExportKind(".gif", "A loop that plays anywhere, in 255 colours and no partial alpha."),
    "APNG": ExportKind(".apng", "A loop that keeps every colour and alpha."),
    "RIF": ExportKind(".rif", "A sheet for Riko4, in the nearest of its colours."),
    "Lua": ExportKind(".lua", "A PICO-8 function that draws the sprite, and its call."),
    "Demo cart": ExportKind(".p8", "A new PICO-8 cart in which the sprite turns."),
}
CODE_SUFFIXES = ".lua", ".p8"


class ExportDialog:
    """It is kept while a sprite is open, so that exporting again takes one click."""

    title = "Export"

    def __init__(self, lab: Lab, lua: LuaView, write_into_cart: Callable[[], object]) -> None:
        self.lab, self.source = lab, (lab.sheet.path, lab.sheet.name)
        self._lua, self._write_into_cart, self._listing = lua, write_into_cart, Listing()
        self.every_direction, self.options = True, ExportOptions()
        self.wants_parts = False
        settings = lab.workspace.settings
        self.kind = kind if (kind := settings.get("rotation.export", SHEET)) in KINDS else SHEET
        source = lab.sheet.path
        # None until the user is asked, for a sprite that has no file of theirs to go beside.
        is_own = source and not is_bundled(source)
        self.folder = source.absolute().parent if source and is_own else None
        # The file's name without its suffix, once the user has given one.
        self.stem = ""
        self.canvas = PixelCanvas()
        self.preview: Slow[Rgba | None] = Slow(lab.workspace)
        self._shown: Memo[None] = Memo()

    @property
    def _suffix(self) -> str:
        return KINDS[self.kind].suffix

    @property
    def _usual_stem(self) -> str:
        what = "parts" if self._parts_alone else "frames" if self.every_direction else "turned"
        return f"{self.lab.stem}_{({'.lua': 'turn', '.p8': 'demo'}).get(self._suffix, what)}"

    @property
    def _is_sheet(self) -> bool:
        return self._suffix in exports.SHEET_SUFFIXES and self.kind != FILES

    @property
    def _parts_alone(self) -> bool:
        return self.wants_parts and self._is_sheet and len(self.lab.setup.rig.parts) > 1

    @property
    def path(self) -> Path:
        stem = self.stem.strip().removesuffix(self._suffix) or self._usual_stem
        return (self.folder or Path()) / f"{stem}{self._suffix}"

    @property
    def _chosen_options(self) -> ExportOptions:
        """The options that are on show for this kind."""
        if self._is_sheet:
            return self.options
        is_packed = self.options.packed and self.kind == FILES
        return ExportOptions(self.options.zoom, is_packed, separate=self.kind == FILES)

    def draw(self) -> Outcome:
        room = imgui.get_main_viewport().size
        width = min(em(WIDTH), room.x - em(4))
        controls.field("As")
        self.kind = controls.segmented(list(KINDS), self.kind)
        controls.field("")
        controls.caption(KINDS[self.kind].about)
        height = max(min(em(PREVIEW_HEIGHT), room.y - em(23)), em(4)) // 1
        if self._suffix in CODE_SUFFIXES:
            # It takes the room of two more rows, so that the dialog does not jump.
            self._draw_code((width, height + 2 * imgui.get_frame_height_with_spacing()))
        else:
            self._draw_angles()
            self._draw_options()
            self._draw_preview((width, height))
        name = controls.field("Name")
        imgui.set_next_item_width(em(13))
        hint = controls.printable(self._usual_stem)
        _, self.stem = imgui.input_text_with_hint(name, hint, controls.printable(self.stem))
        imgui.same_line()
        place = f"{self._suffix} in {self.folder}" if self.folder else self._suffix
        controls.caption(controls.shortened(place, width - em(19)))
        return self._draw_buttons()

    def _draw_buttons(self) -> Outcome:
        outcome: Outcome = None
        if confirm("Save" if self.folder else "Save…"):
            outcome = partial(self._save, self.path, False) if self.folder else self._ask_where
        for label, action in (
            *[("Save elsewhere…", self._ask_where)] * bool(self.folder),
            ("Write into cart…", self._write_into_cart),
            ("Cancel", cancel),
        ):
            imgui.same_line()
            if imgui.button(label):
                outcome = action
        return outcome

    def _draw_angles(self) -> None:
        controls.field("Turn to")
        chosen = EVERY_DIRECTION if self.every_direction else THIS_ANGLE
        chosen = controls.segmented((EVERY_DIRECTION, THIS_ANGLE), chosen)
        self.every_direction = chosen == EVERY_DIRECTION
        if self.every_direction:
            imgui.same_line()
            limits = FEWEST_DIRECTIONS, MOST_DIRECTIONS
            count = _slider("##count", self.lab.setup.directions, *limits, "%d directions", "")
            self.lab.change(directions=count)
        imgui.same_line()
        tip = "Enlarge the finished pixels, for showing rather than for a game"
        zoom = _slider("##Zoom", self.options.zoom, 1, exports.LARGEST_ZOOM, "Zoom %dx", tip)
        self.options = replace(self.options, zoom=zoom)
        if len(self.lab.setup.rig.parts) > 1:
            imgui.same_line()
            imgui.begin_disabled(not self._is_sheet)
            self.wants_parts ^= imgui.checkbox("Parts alone", self._parts_alone)[0]
            imgui.end_disabled()
            controls.tooltip("Each part by itself, with its points, for a game that aims it")

    def _draw_options(self) -> None:
        options, spacing = self.options, self.options.spacing(self.path, self._parts_alone)
        controls.field("Layout")
        imgui.begin_disabled(not self._is_sheet)
        if imgui.checkbox("Trim", spacing.trimmed and self._is_sheet)[0]:
            options = replace(options, trimmed=not spacing.trimmed)
        controls.tooltip("Cut off empty edges, and store equal frames once. The JSON says how")
        imgui.same_line()
        tip = "Empty pixels between frames, which keep a scaled sprite's edges clean"
        padding = _slider("##Padding", spacing.padding, 0, 16, "Padding %d", tip)
        if padding != spacing.padding:
            options = replace(options, padding=padding)
        imgui.same_line()
        imgui.set_next_item_width(em(8))
        sizes = list(LARGEST_SIZES.values())
        _, size = imgui.combo("##Largest", sizes.index(options.largest), list(LARGEST_SIZES))
        controls.tooltip("The most pixels that a side of the sheet may have")
        imgui.end_disabled()
        imgui.same_line()
        imgui.begin_disabled(not (self.every_direction and (self._is_sheet or self.kind == FILES)))
        _, packed = imgui.checkbox("Leave out copies", options.packed)
        controls.tooltip(
            "Leave out the directions that your game can make by flips and quarter turns"
        )
        imgui.end_disabled()
        self.options = replace(options, largest=sizes[size], packed=packed)

    def _job(self, path: Path) -> ExportJob:
        lab, every, bake = self.lab, self.every_direction, self.lab.ready_bake
        # Every direction is the same at any angle, so a spin does not start the preview again.
        setup = replace(lab.setup, angle=0) if every else lab.setup
        job = ExportJob(lab.puppet, setup, path, self._chosen_options, every, self._parts_alone)
        return replace(job, baked=lab.reel_of(bake)) if every and bake else job

    def _draw_preview(self, size: tuple[float, float]) -> None:
        lab, needs_bake = self.lab, self.every_direction and not self._parts_alone
        if not lab.problem and (not needs_bake or lab.bake):
            # Typing a name must not make the preview again.
            job = self._job(Path(f"preview{self._suffix}"))
            self.preview.get(job, job.preview)
        problem = lab.problem or self.preview.problem or lab.turned.problem * needs_bake
        picture = None if problem else self.preview.value
        imgui.begin_child("preview", size)
        if picture is not None:
            self._shown.get(self.preview.answered, partial(self._show, picture))
            with self.canvas.view("sheet") as view:
                if self._is_sheet:
                    height, width, _ = picture.shape
                    view.outline(0, 0, width, height, theme.MUTED)
                    corner_note(view, f"{width}×{height}")
        elif problem:
            controls.message(sentence(problem), theme.WARNING)
        else:
            is_done = self.preview.answered is not None and not self.preview.stale
            controls.message("It is too large to preview." if is_done else "Turning…")
        imgui.end_child()

    def _draw_code(self, size: tuple[float, float]) -> None:
        imgui.begin_child("preview", size)
        if isinstance(routine := self.lab.problem or self._lua.routine, str):
            controls.message(sentence(routine), theme.WARNING)
        else:
            self._listing.draw(routine.snippet(self.lab.setup.angle), size)
        imgui.end_child()

    def _show(self, picture: Rgba) -> None:
        self.canvas.ground = self.lab.ground
        self.canvas.show(picture)
        self.canvas.fit()

    def _ask_where(self) -> None:
        save = partial(self._save, agreed=True)
        self.lab.workspace.ask_save("Export", save, self.path.name, [self._suffix])

    def _save(self, path: Path, agreed: bool) -> None:
        """`agreed` says that the user has been asked about replacing `path` itself."""
        workspace, is_cart = self.lab.workspace, self._suffix == ".p8"
        workspace.settings.set("rotation.export", self.kind)
        if path != self.path:
            self.folder, self.stem = path.parent, path.stem
        # Stop the preview's work, which the export is about to do itself.
        self.preview.abandon(None)
        self.lab.turned.abandon(None)
        if is_cart:
            check_demo_may_replace(path, "use Write into cart")
        job = None if self._suffix in CODE_SUFFIXES else self._job(path)
        outputs = Outputs(
            job.paths() if job else [path], self.lab.protected, carts=[path] * is_cart
        )
        outputs.agree([path] * agreed)
        if job:
            notes: list[str] = []
            work = partial(job.files, outputs, notes.append)
            workspace.start(
                f"Exporting {path.name}",
                work,
                lambda done: workspace.save(outputs, done.files, notes),
            )
        else:
            self._lua.with_routine(partial(self._save_code, outputs, path, is_cart))

    def _save_code(self, outputs: Outputs, path: Path, is_cart: bool, routine: Routine) -> None:
        angle = self.lab.setup.angle
        data = routine.demo(angle) if is_cart else routine.snippet(angle).encode()
        self.lab.workspace.save(outputs, {path: data}, [routine.remark] * bool(routine.remark))


def _slider(name: str, value: int, low: int, high: int, form: str, tip: str) -> int:
    imgui.set_next_item_width(em(8))
    _, value = controls.int_slider(name, value, low, high, form, imgui.SliderFlags_.always_clamp)
    controls.tooltip(tip)
    return value
