"""The Reshape column: the cross-section and every setting."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.glass.profile import PRESETS, format_profile, parse_profile
from workbench.glass.settings import RANGES, Glass
from workbench.ui import theme
from workbench.ui.panels.glass.form import Form
from workbench.ui.panels.glass.section import SectionEditor
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# For each setting: its label, its format and what it does.
SLIDERS = {
    "segments": ("Segments", "%d", "Steps round the axis"),
    "spin_y": ("Spin Y", "%.3f rad/s", "First turn: about the glass's own axis"),
    "spin_z": ("Spin Z", "%.3f rad/s", "Second turn: about the line of sight"),
    "spin_x": ("Spin X", "%.3f rad/s", "Third turn: towards the camera"),
    "turn": ("Turn", "%.0f°", "By hand, left and right. Or drag the picture."),
    "tilt": ("Tilt", "%.0f°", "By hand, up and down. Or drag the picture."),
    "distance": ("Distance", "%.1f", "From the camera. The glass is about 25 tall."),
    "alpha": ("Opacity", "%.2f", "How much the glass hides of what is behind it"),
    "outline": ("Outline", "%.1f px", "The line round each quad"),
    "light_height": ("Height", "%.0f°", "How far the light is above the horizon"),
    "light_angle": ("Angle", "%.0f°", "How far the light is round to the camera's right"),
    "ambient": ("Ambient", "%.2f", "Light that reaches every quad"),
    "shine": ("Shine", "%.2f", "The white highlight, which grows with the cube of N·L"),
}
PLAIN_BACKGROUND = 0.93, 0.92, 0.88
DEGREES_PER_HEIGHT = 240
DISTANCE_PER_NOTCH = 1.1


class Reshape:
    def __init__(self, form: Form[Glass]) -> None:
        self.form = form
        self.section = SectionEditor()
        self._typed = ""
        self._typing = False

    def draw(self) -> None:
        self._draw_history()
        self._draw_shape()
        if imgui.collapsing_header("Motion and camera", imgui.TreeNodeFlags_.default_open):
            self._sliders("spin_y", "spin_z", "spin_x", "turn", "tilt", "distance")
        if imgui.collapsing_header("Colours"):
            self._draw_colours()
        if imgui.collapsing_header("Light"):
            self._sliders("light_height", "light_angle", "ambient", "shine")

    def turn_by_hand(self, height: float) -> None:
        """Call just after the item that takes the picture's clicks."""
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

    def _draw_history(self) -> None:
        form = self.form
        if controls.tool(
            icons.ICON_FA_ROTATE_LEFT, "Undo", "Ctrl+Z", enabled=form.history.can_undo
        ):
            form.undo()
        imgui.same_line()
        if controls.tool(
            icons.ICON_FA_ROTATE_RIGHT, "Redo", "Ctrl+Y", enabled=form.history.can_redo
        ):
            form.redo()
        imgui.same_line()
        if controls.tool(icons.ICON_FA_WINE_GLASS, "Original", "Return to @P_Malin's glass"):
            form.reset()

    def _draw_shape(self) -> None:
        form = self.form
        points = parse_profile(form.value.profile)
        height = min(max(imgui.get_window_height() * 0.37, em(10)), em(20))
        if (edited := self.section.draw(points, height)) != points:
            self._set_profile(format_profile(edited))
        controls.message("Drag a point. Click to add, right-click to remove.")

        if not self._typing and "profile" not in form.problems:
            self._typed = form.value.profile
        identifier = controls.field("Profile")
        theme.push_monospace()
        changed, self._typed = imgui.input_text(identifier, self._typed)
        imgui.pop_font()
        self._typing = imgui.is_item_active()
        controls.tooltip("Two letters for each point: radius, then height")
        if changed and form.set("profile", self._typed):
            form.set("profile", format_profile(parse_profile(self._typed)))
        form.problem("profile")

        controls.field("Preset")
        names = {name.capitalize(): profile for name, profile in PRESETS.items()}
        current = next((name for name in names if names[name] == form.value.profile), "")
        if (picked := controls.segmented(list(names), current)) != current:
            self._set_profile(names[picked])
        self._sliders("segments")

    def _set_profile(self, profile: str) -> None:
        self._typed = profile
        self.form.set("profile", profile)

    def _draw_colours(self) -> None:
        form = self.form
        form.colour("Glass", "colour", "How much of each colour the glass reflects")
        self._sliders("alpha", "outline")
        form.colour("Ink", "outline_colour", "The outline's colour")
        controls.field("Behind")
        current = "Plain" if form.value.background else "Sky and ground"
        if (picked := controls.segmented(["Sky and ground", "Plain"], current)) != current:
            form.set("background", PLAIN_BACKGROUND if picked == "Plain" else None)
        if form.value.background:
            form.colour("Background", "background", "The colour behind the glass")

    def _sliders(self, *names: str) -> None:
        for name in names:
            label, unit, tip = SLIDERS[name]
            self.form.number(label, name, RANGES[name], unit, tip)
