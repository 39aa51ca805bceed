"""The Rig view's sidebar: the parts and the points, and the settings of the chosen one."""

import math
from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.rotate.rig import editing
from workbench.rotate.rig.model import Pair, Part
from workbench.rotate.rig.tracks import Channel
from workbench.ui.panels.rotation.rig.editor import RigEditor
from workbench.ui.panels.rotation.sprite_controls import draw_method
from workbench.ui.panels.rotation.stack_controls import StackControls, rows_for
from workbench.ui.theme import em
from workbench.ui.widgets import controls

NO_PARENT = "Nothing"
FIRST_LIMITS = -90.0, 90.0
# The limit of any number that is typed.
LARGEST = 9999


def draw_sidebar(
    editor: RigEditor, stacks: StackControls, add_drawing: Callable[[], object]
) -> None:
    draw_method(editor.lab)
    _draw_list(editor)
    point, part = editor.point, editor.part
    controls.field("Name")
    # Each has an ID of its own, so that a name being typed never lands on the next one chosen.
    imgui.push_id(controls.printable((point or part).name))
    if name := controls.name_box("##Name", (point or part).name, -em(2.4), "Exports use this name"):
        editor.rename(name)
    imgui.pop_id()
    imgui.same_line()
    if controls.tool(icons.ICON_FA_TRASH, "Remove", "Take it out of the rig", labelled=False):
        editor.remove()
    _draw_parent(editor)
    if not editor.lab.problem:
        tip = "In pixels from the sprite's top left corner"
        now = editor.place_of((editor.point or editor.part).name)
        if place := _pair("Place" if point else "Joint", now, tip):
            editor.put(place)
    if not editor.point:
        _draw_settings(editor, editor.part)
        stacks.draw(editor.part)
        if not editor.part.stack:
            _draw_drawings(editor, add_drawing)
        imgui.separator_text(f"On frame {editor.lab.step}" if editor.lab.motion else "Pose")
        _draw_posture(editor, editor.part.name)


def _draw_list(editor: RigEditor) -> None:
    rig, chosen = editor.rig, (editor.point or editor.part).name
    below = 13 + rows_for(editor.lab, editor.part)
    height = max(
        imgui.get_content_region_avail().y - below * imgui.get_frame_height_with_spacing(), em(6)
    )
    if not imgui.begin_list_box("##parts", (-1, height)):
        return
    rows = []
    for part in rig.parts[::-1]:
        rows.append((part.name, "", part.parent))
        points = (each for each in rig.points if each.part == part.name)
        rows += [(each.name, f"{icons.ICON_FA_CROSSHAIRS} ", each.part) for each in points]
    for number, (name, icon, parent) in enumerate(rows):
        if imgui.selectable(f"{icon}{controls.plain(name)}###row {number}", name == chosen)[0]:
            editor.chosen = name
        if parent:
            imgui.same_line()
            imgui.text_disabled(f" on {controls.printable(parent)}")
    imgui.end_list_box()


def _draw_parent(editor: RigEditor) -> None:
    rig, point, part = editor.rig, editor.point, editor.part
    now = point.part if point else part.parent
    if not imgui.begin_combo(controls.field("Hangs on"), controls.plain(now) or NO_PARENT):
        return
    parents = ["", *(name for name in rig.named if part not in rig.lineage(name))]
    choices = list(rig.named) if point else parents
    picked = [
        name
        for number, name in enumerate(choices)
        if imgui.selectable(f"{controls.plain(name) or NO_PARENT}###{number}", name == now)[0]
    ]
    imgui.end_combo()
    if picked and point:
        editor.lab.attempt(lambda: editing.with_point(rig, point, part=picked[0]))
    elif picked:
        editor.change_part(parent=picked[0])


def _pair(label: str, values: Pair, tip: str, form: str = "%g") -> Pair | None:
    """Two numbers to type. Returns them once they have changed."""
    changed, (x, y) = imgui.input_float2(controls.field(label), list(values), form)
    controls.tooltip(tip)
    return (x, y) if changed and abs(x) <= LARGEST and abs(y) <= LARGEST else None


def _draw_settings(editor: RigEditor, part: Part) -> None:
    controls.field("Order")
    for icon, name, by in (
        (icons.ICON_FA_ARROW_UP, "Forward", 1),
        (icons.ICON_FA_ARROW_DOWN, "Back", -1),
    ):
        if controls.tool(icon, name, "Move it in the drawing order, on every frame"):
            editor.lab.change(rig=editing.reordered(editor.rig, part.name, by))
        imgui.same_line()
    imgui.new_line()
    controls.field("Turning")
    if imgui.checkbox("Limited", bool(part.limits))[0]:
        editor.change_part(limits=None if part.limits else FIRST_LIMITS)
    controls.tooltip("Keep its angle between two others")
    imgui.same_line()
    if imgui.checkbox("Upright", part.upright)[0]:
        editor.change_part(upright=not part.upright)
    controls.tooltip("It stays as it was drawn while its place turns, as a rider or a flame does")
    if limits := part.limits and _pair("Limits", part.limits, "Its lowest and highest", "%g°"):
        editor.change_part(limits=limits)


def _draw_drawings(editor: RigEditor, add: Callable[[], object]) -> None:
    part = editor.part
    controls.field("Drawings")
    tip = "Give your own drawing of it at another angle, such as 45°"
    if controls.tool(icons.ICON_FA_PLUS, "Add drawing…", tip, enabled=not editor.lab.problem):
        add()
    for number, drawing in enumerate(part.drawings):
        label = f"{(drawing.angle + editor.lab.setup.faces * 360) % 360:g}° {icons.ICON_FA_XMARK}"
        controls.flow(label)
        if imgui.button(f"{label}###drawing {number}"):
            editor.change_part(drawings=part.drawings[:number] + part.drawings[number + 1 :])
        controls.tooltip("Remove this drawing")


def _draw_posture(editor: RigEditor, name: str) -> None:
    posture, limits = editor.postures[name], editor.part.limits or (-180, 180)
    exact = imgui.SliderFlags_.no_round_to_format
    label = controls.field("Angle")
    changed, angle = controls.float_slider(
        label, posture.angle, min(limits), max(limits), "%.4g°", exact
    )
    controls.tooltip(f"Anticlockwise from the way that it was drawn.\n{controls.RESET_HINT}")
    if imgui.is_item_clicked(1):
        editor.set(name, "angle", 0)
    elif changed and imgui.is_mouse_down(0):
        editor.turn(name, angle)
    elif changed and math.isfinite(angle) and abs(angle) <= LARGEST:
        editor.set(name, "angle", editor.part.within_limits(round(angle, 2)))
    values: dict[Channel, float] = {}
    if offset := _pair("Offset", (round(posture.x), round(posture.y)), "In pixels, right and down"):
        values |= {"x": round(offset[0]), "y": round(offset[1])}
    values["flip"] = int(imgui.checkbox(controls.field("Flip"), posture.flip > 0)[1])
    if editor.lab.motion:
        imgui.same_line()
        tip = "Bring it forward by this many places from this frame on, or back if below 0"
        values["order"] = controls.number_box(
            "In front by", int(posture.order), -LARGEST, LARGEST, tip
        )
    if not editor.lab.problem and (count := len(editor.lab.puppet.art.parts[name].clip.frames)) > 1:
        form, tip = "Playing" if posture.frame < 0 else "%d", "Hold one of its own frames."
        values["frame"] = controls.whole_slider(
            "Its frame", int(posture.frame), -1, count - 1, -1, form, tip
        )[1]
    for channel, value in values.items():
        if value != round(getattr(posture, channel)):
            editor.set(name, channel, value)
