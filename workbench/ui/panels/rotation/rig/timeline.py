"""A rig's animations: their settings, and a row of keys for each part."""

from dataclasses import replace

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.rotate.rig.tracks import MOST_MOTION_FRAMES, Ease, Motion
from workbench.ui import theme
from workbench.ui.panels.rotation.rig.editor import POSE, RigEditor
from workbench.ui.panels.rotation.sprite_controls import draw_animations
from workbench.ui.theme import em
from workbench.ui.widgets import controls

EASE_LABELS: dict[Ease, str] = {
    "smooth": "Ease in and out",
    "linear": "Steady",
    "in": "Speed up",
    "out": "Slow down",
    "hold": "Hold",
}
# In em.
ROW, NAMES, NARROWEST, WIDEST = 1.35, 7, 1.3, 3.2
MOST_ROWS = 7


class KeyGrid:
    def __init__(self, editor: RigEditor) -> None:
        self.editor, self.lab = editor, editor.lab
        # The part and the frame of the key that is being dragged, and where the grid starts.
        self._held: tuple[str, int] | None = None
        self.corner, self.cell = ImVec2(), ImVec2()

    @property
    def height(self) -> float:
        rows = min(len(self.editor.rig.parts), MOST_ROWS) + 1.7 if self.lab.motion else 0
        return (imgui.get_frame_height_with_spacing() + em(ROW * rows)) // 1

    def draw(self) -> None:
        if not (motion := self.lab.motion):
            if controls.tool(icons.ICON_FA_FILM, "Animate", "Start an animation of the parts"):
                self.editor.add_motion()
            return
        self._draw_settings(motion)
        flags = imgui.WindowFlags_.horizontal_scrollbar
        if imgui.begin_child("keys", window_flags=flags) and (motion := self.lab.motion):
            self._draw_keys(motion)
        imgui.end_child()

    def _draw_settings(self, motion: Motion) -> None:
        lab, editor = self.lab, self.editor
        icon = icons.ICON_FA_PAUSE if lab.playing else icons.ICON_FA_PLAY
        if controls.tool(icon, "Play", "Play the animation or pause it (P)", labelled=False):
            lab.playing, editor.tool = not lab.playing, POSE
        imgui.same_line()
        imgui.set_next_item_width(em(7))
        draw_animations(lab, motion)
        imgui.same_line()
        if name := controls.name_box("##Animation name", motion.name, em(6.5), "Rename it"):
            editor.change_motion(replace(motion, name=name))
        imgui.same_line()
        tip = "Keys past the end are kept"
        frames = controls.number_box("Frames", motion.frames, 1, MOST_MOTION_FRAMES, tip)
        imgui.same_line()
        duration = controls.number_box("ms", motion.duration, 1, 60_000, "How long each is shown")
        if (frames, duration) != (motion.frames, motion.duration):
            lab.clock *= duration / motion.duration
            editor.change_motion(replace(motion, frames=frames, duration=duration))
        imgui.same_line()
        if imgui.checkbox("Loop", motion.loops)[0]:
            editor.change_motion(replace(motion, loops=not motion.loops))
        controls.tooltip("Lead from the last key back to the first")
        imgui.same_line()
        editor.onion_skin = imgui.checkbox("Onion skin", editor.onion_skin)[1]
        controls.tooltip("Show the frame before in pink, and the one after in blue")
        for icon, name, tip, action in (
            (icons.ICON_FA_DIAMOND, "Key", "Keep this part as it is here (K)", editor.add_key),
            (icons.ICON_FA_PLUS, "New animation", "Add another", editor.add_motion),
            (icons.ICON_FA_TRASH, "Remove animation", "Remove this one", editor.remove_motion),
        ):
            imgui.same_line()
            if controls.tool(icon, name, tip, labelled=False):
                action()

    def _draw_keys(self, motion: Motion) -> None:
        names, lines = list(self.editor.rig.named)[::-1], imgui.get_window_draw_list()
        room, start = imgui.get_content_region_avail().x - em(NAMES), imgui.get_cursor_screen_pos()
        width = min(max(room // motion.frames, em(NARROWEST)), em(WIDEST))
        self.corner, self.cell = start + ImVec2(em(NAMES), em(ROW)), ImVec2(width, em(ROW))
        imgui.invisible_button(
            "grid", (em(NAMES) + width * motion.frames, em(ROW) * (len(names) + 1))
        )
        end, first = imgui.get_item_rect_max(), int(imgui.get_scroll_x() // width)
        for frame in range(max(first - 6, 0), min(first + int(room / width) + 2, motion.frames)):
            low = self._at(frame, -1)
            shade = theme.SELECTED if frame == self.lab.step else theme.RAISED
            lines.add_rect_filled(low, (low.x + width - 1, end.y), shade)
            if width > em(2) or frame < 100 or not frame % 5:
                text = str(frame)
                lines.add_text(
                    (low.x + (width - imgui.calc_text_size(text).x) // 2, low.y), theme.MUTED, text
                )
        for row, name in enumerate(names):
            y, is_chosen = self._at(0, row).y, name == self.editor.part.name
            lines.add_line((start.x, y), (end.x, y), theme.SURFACE)
            label = controls.shortened(name, em(NAMES - 0.5))
            lines.add_text((start.x, y), theme.ACCENT if is_chosen else theme.TEXT, label)
            self._draw_row(_eases(motion, name), row, theme.ACCENT if is_chosen else theme.TEXT)
        self._take_mouse(motion, names)

    def _at(self, frame: float, row: float) -> ImVec2:
        return ImVec2(self.corner.x + frame * self.cell.x, self.corner.y + row * self.cell.y)

    def _draw_row(self, eases: dict[int, Ease], row: int, colour: int) -> None:
        """A key that holds is a square. The others are diamonds, with a line to the next."""
        lines, frames = imgui.get_window_draw_list(), sorted(eases)
        for frame, following in zip(frames, frames[1:] + frames[-1:], strict=True):
            middle = self._at(frame + 0.5, row + 0.5)
            if eases[frame] == "hold":
                half = ImVec2(em(0.3), em(0.3))
                lines.add_rect_filled(middle - half, middle + half, colour)
            else:
                lines.add_line(
                    middle, self._at(following + 0.5, row + 0.5), theme.faded(colour, 0.4)
                )
                lines.add_ngon_filled(middle, em(0.42), colour, 4)

    def _take_mouse(self, motion: Motion, names: list[str]) -> None:
        editor, mouse = self.editor, imgui.get_mouse_pos() - self.corner
        frame = min(max(int(mouse.x // self.cell.x), 0), motion.frames - 1)
        row = min(int(mouse.y // self.cell.y), len(names) - 1)
        if imgui.is_item_clicked(0) or imgui.is_item_clicked(1):
            editor.chosen, editor.tool = names[row] if row >= 0 else editor.chosen, POSE
            on_key = row >= 0 and mouse.x >= 0 and frame in _eases(motion, names[row])
            self._held = (names[row], frame) if on_key else None
            if on_key and imgui.is_item_clicked(1):
                self.lab.show_frame(frame)
                imgui.open_popup("key")
        controls.tooltip("Click a frame, then pose. Drag a key, or right-click it for its easing.")
        if imgui.is_item_active() and mouse.x >= 0:
            self.lab.show_frame(frame)
            # A key stops short of its neighbours, which it would otherwise wipe out on its way.
            if self._held and frame not in _eases(motion, self._held[0]):
                editor.change_keys(*self._held, lambda key: replace(key, frame=frame))
                self._held = self._held[0], frame
        if imgui.begin_popup("key"):
            self._draw_key_menu(_eases(motion, editor.part.name).get(self.lab.step))
            imgui.end_popup()

    def _draw_key_menu(self, now: Ease | None) -> None:
        editor = self.editor
        chosen = [
            ease
            for ease, label in EASE_LABELS.items()
            if imgui.menu_item(label, "", ease == now)[0]
        ]
        if chosen:
            editor.change_keys(
                editor.part.name, self.lab.step, lambda key: replace(key, ease=chosen[0])
            )
        imgui.separator()
        if imgui.menu_item("Remove the key", "Delete", False)[0]:
            editor.remove_key()


def _eases(motion: Motion, part: str) -> dict[int, Ease]:
    """Return the frames at which a part has a key in any channel."""
    keys = (key for track in motion.tracks if track.part == part for key in track.keys)
    return {key.frame: key.ease for key in keys if key.frame < motion.frames}
