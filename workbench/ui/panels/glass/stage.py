"""An effect's picture, its mouse, and its named controls."""

import math

from imgui_bundle import ImVec2, imgui

from workbench.glass.party import compiler
from workbench.glass.party.controls import LARGEST_VALUE, ControlKind, ControlValues, EffectControl
from workbench.glass.party.effect import Effect
from workbench.glass.party.heading import heading_of
from workbench.glass.party.player import Player
from workbench.glass.party.protocol import CONTEST_SIZE, Request, density_for
from workbench.glass.party.vectors import EffectMouse
from workbench.glass.shapes import Position, Size
from workbench.ui import theme
from workbench.ui.panels.glass.call_study import CallStudy
from workbench.ui.panels.glass.mesh_view import MeshView
from workbench.ui.screen import pixel_density
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

CONTEST, FILL = "320×180", "Fill"
# In em.
NARROWEST_CONTROL, LABEL_WIDTH = 18, 6.5
MOST_ROWS = 5


class EffectStage:
    def __init__(self, workspace: Workspace, player: Player) -> None:
        self._workspace, self._player = workspace, player
        # Whether the canvas is the whole picture, and not the contest's enlarged.
        self.fills = False
        self.mouse = EffectMouse()
        self.values: ControlValues = {}
        # When the C++ libraries began to be built, if they are being.
        self.building_since = 0.0
        # Where the canvas was last drawn, and how many times enlarged.
        self.corner, self.zoom = ImVec2(), 1.0
        self._view = MeshView()

    def draw_canvas_choice(self) -> None:
        self.fills = controls.segmented([CONTEST, FILL], FILL if self.fills else CONTEST) == FILL
        controls.tooltip("Give the effect every pixel, in place of the contest's canvas enlarged")

    def draw(
        self, time: float, corner: ImVec2, room: ImVec2, frame: Size | None, study: CallStudy | None
    ) -> None:
        """Call just after the item that takes the picture's clicks. `frame` is an export's size."""
        draw_list = imgui.get_window_draw_list()
        draw_list.add_rect_filled(corner, corner + room, theme.BACKDROP)
        size = (frame or (room.x, room.y)) if self.fills else CONTEST_SIZE
        if frame:
            corner, room = _fitted(frame, corner, room)
            draw_list.add_rect_filled(corner, corner + room, 0xFF000000)
        corner, shown = _fitted(size, corner, room)
        self.corner, self.zoom = corner, shown.x / size[0]
        if not study:
            self._follow_mouse(corner, shown)
        density = density_for(self.zoom * pixel_density())
        request = Request(time, size, self.mouse, density, hurried=True, values=self.values)
        # Starting again at each step of a slider would make it lag.
        as_exported = bool(frame) and not imgui.is_any_item_active()
        self._player.poll(request._replace(lists_calls=bool(study), as_exported=as_exported))
        mesh = self._player.mesh
        self._view.draw(study.picture(mesh, shown) if study and mesh else mesh, corner, shown)
        if not mesh:
            self._draw_waiting(corner, shown)
        elif study:
            study.mark(corner, shown)

    def draw_title(self, effect: Effect) -> None:
        text = controls.printable("   ".join(heading_of(effect)).strip())
        draw_list, margin = imgui.get_window_draw_list(), ImVec2(em(0.7), em(0.4))
        low = self.corner + ImVec2(em(1), em(1))
        high = low + imgui.calc_text_size(text) + margin * 2
        draw_list.add_rect_filled(low, high, theme.faded(theme.BACKDROP, 0.8), em(0.3))
        draw_list.add_text(low + margin, theme.TEXT, text)

    def _draw_waiting(self, corner: ImVec2, shown: ImVec2) -> None:
        draw_list = imgui.get_window_draw_list()
        text = "Starting…" if self._player.starting else "Not running"
        if self._player.starting and self.building_since:
            # The compiler says nothing meanwhile, so the bar goes by the clock.
            waited = (imgui.get_time() - self.building_since) / compiler.USUAL_FIRST_SECONDS
            text, low = "Building the C++ libraries, once", corner + ImVec2(0, shown.y - em(0.4))
            draw_list.add_rect_filled(
                low, low + ImVec2(shown.x * math.tanh(waited * 1.3), em(0.4)), theme.ACCENT
            )
            self._workspace.animate()
        draw_list.add_text(corner + (shown - imgui.calc_text_size(text)) / 2, theme.MUTED, text)

    def _follow_mouse(self, corner: ImVec2, size: ImVec2) -> None:
        x, y, held = self.mouse.x, self.mouse.y, imgui.is_item_active()
        if held or imgui.is_item_hovered():
            offset = imgui.get_mouse_pos() - corner
            x, y = (min(max(offset[axis] / size[axis], 0), 1) for axis in (0, 1))
        durations = imgui.get_io().mouse_down_duration[:2] if held else (-1, -1)
        self.mouse = EffectMouse(x, y, *map(float, durations))
        if held:
            self._workspace.animate()

    @property
    def _controls(self) -> tuple[EffectControl, ...]:
        return self._player.mesh.controls if self._player.mesh else ()

    def _columns(self) -> int:
        fitting = int(imgui.get_content_region_avail().x / em(NARROWEST_CONTROL))
        return max(min(fitting, len(self._controls)), 1)

    def controls_height(self) -> float:
        """Return the room that `draw_controls` takes."""
        rows = min(math.ceil(len(self._controls) / self._columns()), MOST_ROWS)
        return rows * imgui.get_frame_height_with_spacing()

    def draw_controls(self, height: float) -> None:
        if not height:
            return
        columns, spacing = self._columns(), imgui.get_style().item_spacing
        imgui.begin_child("controls", (0, height - spacing.y))
        width = (imgui.get_content_region_avail().x + em(1)) / columns
        for number, control in enumerate(self._controls):
            if left := number % columns * width:
                imgui.same_line(left)
            controls.caption(controls.shortened(control.name, em(LABEL_WIDTH - 0.5)))
            imgui.same_line(left + em(LABEL_WIDTH))
            imgui.set_next_item_width(width - em(LABEL_WIDTH + 1))
            imgui.push_id(number)
            self._draw_control(control)
            imgui.pop_id()
        imgui.end_child()

    def _draw_control(self, control: EffectControl) -> None:
        # The value that came with the picture is a frame or two behind the user's.
        value = (*self.values.get(control.label, control.value), 1, 1, 1, 1)[: control.kind.length]
        new: tuple[float, ...]
        if control.kind == ControlKind.CHECKBOX:
            changed, is_on = imgui.checkbox("##value", bool(value[0]))
            new = (is_on,)
        elif control.kind == ControlKind.INT:
            whole = int(value[0]), int(control.low), int(control.high)
            changed, *picked = controls.int_slider("##value", *whole, "%d")
            new = tuple(picked)
        elif control.kind == ControlKind.FLOAT:
            changed, number = controls.float_slider(
                "##value", value[0], control.low, control.high, "%.3f"
            )
            new = (number,)
        else:
            edit = imgui.color_edit4 if len(value) == 4 else imgui.color_edit3
            flags = imgui.ColorEditFlags_.display_hex | imgui.ColorEditFlags_.no_options
            changed, channels = edit("##value", list(value), flags)
            new = tuple(channels)
        controls.tooltip(f"{control.name}\nRight-click resets.")
        if imgui.is_item_clicked(1):
            self.values = {key: each for key, each in self.values.items() if key != control.label}
        elif changed and all(abs(each) <= LARGEST_VALUE for each in new):
            self.values = {**self.values, control.label: tuple(map(float, new))}


def _fitted(size: Position, corner: ImVec2, room: ImVec2) -> tuple[ImVec2, ImVec2]:
    """Return the corner and the size of the largest box of this shape, in the room's middle."""
    shown = ImVec2(*size) * min(room.x / size[0], room.y / size[1])
    return corner + ImVec2((room.x - shown.x) // 2, (room.y - shown.y) // 2), shown
