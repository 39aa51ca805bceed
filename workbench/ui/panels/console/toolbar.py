"""The controls beside the screen, or in a bar below it where that leaves the picture larger."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.pixels.image import IndexedImage
from workbench.ui import theme
from workbench.ui.keyboard import as_labelled
from workbench.ui.panels.console import keys
from workbench.ui.panels.console.controller import Controller
from workbench.ui.panels.console.programs import Programs
from workbench.ui.speaker import Speaker
from workbench.ui.theme import em
from workbench.ui.widgets import controls
from workbench.ui.widgets.send_to import destinations

MOVE = keys.LEFT | keys.RIGHT | keys.UP | keys.DOWN
# What the row is for, its buttons, and each player's keys.
LEGEND = (
    ("Move", MOVE, "Arrows", "E  S  D  F"),
    ("O", keys.BUTTON_O, "Z  C  N", "Left Shift"),
    ("X", keys.BUTTON_X, "X  V  M", "Tab  W  Q  A"),
    ("Menu", keys.PAUSE, "Enter  P", ""),
)
RIKO4_KEYS = "Keys, mouse and gamepads go to the program, except F1, F4 to F9, F11 and Ctrl+digit."


def draw_what_fits(parts: list[str]) -> None:
    """Draw one line, of as many of the leading parts as there is room for."""
    room = imgui.get_content_region_avail().x
    lines = (controls.printable("  ·  ".join(parts[:end])) for end in range(len(parts), 0, -1))
    imgui.text_disabled(next((line for line in lines if imgui.calc_text_size(line).x <= room), ""))


@dataclass
class Preferences:
    """The choices that are remembered."""

    crt: bool = False
    volume: int = 80
    muted: bool = False
    paste_pictures: bool = False


class Toolbar:
    def __init__(
        self,
        programs: Programs,
        options: Preferences,
        speaker: Speaker,
        controller: Controller,
        export: Callable[[], object],
    ) -> None:
        self.programs, self.session, self.workspace = programs, programs.session, programs.workspace
        self.options, self.speaker = options, speaker
        self.controller, self.export = controller, export
        # The program's live pictures, as they were when the menu that sends them opened.
        self.images: dict[str, IndexedImage] = {}

    def draw_column(self, focused: bool) -> None:
        width = imgui.get_content_region_avail().x
        controls.caption(controls.shortened(self._title(), width), theme.TEXT)
        controls.tooltip(str(self.session.launch.path) if self.session.launch else "")
        self._draw_transport(labelled=width > em(11.4))
        if width > em(36):
            imgui.same_line(0, em(1))
        self._draw_extras(labelled=width > em(19))
        draw_what_fits(self._status())
        imgui.separator()
        self._draw_focus(focused)
        self._draw_legend()

    def draw_bar(self, focused: bool) -> None:
        roomy = imgui.get_content_region_avail().x > em(38)
        self._draw_transport(labelled=roomy)
        imgui.same_line()
        self._draw_extras(labelled=roomy)
        self._draw_focus(focused)
        if imgui.begin_item_tooltip():
            imgui.dummy((em(18), 0))
            self._draw_legend()
            imgui.end_tooltip()
        imgui.same_line()
        parts = [*self._status(), self._title()]
        if self.session.machine.has_buttons:
            parts.insert(1, "Arrows, Z, X")
        draw_what_fits(parts)

    def _title(self) -> str:
        return self.session.launch.path.name if self.session.launch else "Console"

    def _status(self) -> list[str]:
        session = self.session
        parts = [session.run.name] if session.run else []
        if session.ended:
            parts.append("ended")
        elif session.frame and not session.playing:
            parts.append(f"frame {session.cursor:,}")
        elif session.frame:
            parts.append(f"{session.frame.rate} fps")
        if session.frame and session.machine.counts_cycles:
            parts.append(f"CPU {session.frame.cpu:.0%}")
        return parts

    def _draw_transport(self, labelled: bool) -> None:
        session = self.session
        if session.running:
            icon, name, tip = icons.ICON_FA_PAUSE, "Pause", "Stop the machine (F5)"
        elif session.at_head:
            icon, name, tip = icons.ICON_FA_PLAY, "Run", "Start the machine (F5)"
        else:
            icon, name = icons.ICON_FA_PLAY, "Resume"
            tip = "Play on from this frame, in place of the later ones, which Undo brings back (F5)"
        imgui.begin_disabled(not session.can_run)
        if controls.primary(f"{icon} {name}###Run", em(5.2)):
            self.programs.toggle()
        imgui.end_disabled()
        controls.tooltip(tip)
        imgui.same_line()
        tip = "Run the program from its start. Undo brings this run back (F4)"
        if controls.tool(icons.ICON_FA_ROTATE_LEFT, "Restart", tip, labelled=labelled):
            self.programs.restart()

    def _draw_extras(self, labelled: bool) -> None:
        options, started = self.options, self.session.frame is not None
        silent = options.muted or not self.speaker.available
        icon = icons.ICON_FA_VOLUME_XMARK if silent else icons.ICON_FA_VOLUME_HIGH
        if controls.tool(icon, "Sound", "Volume and mute", labelled=False):
            imgui.open_popup("sound")
        imgui.same_line()
        if controls.tool("", "CRT", "Show the picture as a tube would", on=options.crt):
            options.crt = not options.crt
        imgui.same_line()
        tip = "Open the screen or a live image in another panel"
        if controls.tool(icons.ICON_FA_SHARE, "Send to", tip, False, started, labelled):
            self.images = {}
            self.session.when_done(self.session.images(), self.images.update)
            imgui.open_popup("send to")
        imgui.same_line()
        tip = "Save a picture, a GIF or a recording (Ctrl+E)"
        if controls.tool(icons.ICON_FA_FILE_EXPORT, "Export…", tip, False, started, labelled):
            self.export()
        popups = {"sound": self._draw_sound, "send to": self._draw_send}
        for name, draw in popups.items():
            if imgui.begin_popup(name):
                draw()
                imgui.end_popup()

    def _draw_sound(self) -> None:
        options = self.options
        imgui.dummy((em(15), 0))
        tip = "How loud the console is"
        _, options.volume = controls.whole_slider("Volume", options.volume, 0, 100, 80, "%d%%", tip)
        _, options.muted = imgui.checkbox("Mute", options.muted)
        if not self.speaker.available:
            controls.caption("No sound device was found.", theme.WARNING)

    def _draw_send(self) -> None:
        controls.keep_in_sight()
        pictures = {"screen": self.session.frame.image()} if self.session.frame else {}
        for row, (name, image) in enumerate((pictures | self.images).items()):
            label = f"{controls.plain(name.capitalize())}###{row}"
            if imgui.begin_menu(label, image.pixels.size > 0):
                destinations(self.workspace, "console", partial(self._named, image, name))
                imgui.end_menu()

    def _named(self, image: IndexedImage, name: str) -> tuple[IndexedImage, str]:
        return image, f"{self._title().split('.')[0]} {name}"

    def _draw_focus(self, focused: bool) -> None:
        if focused:
            text, colour = "The game has the keys", theme.GOOD
        else:
            text, colour = "Click to play", theme.ACCENT
        imgui.text_colored(theme.vec4(colour), f"{icons.ICON_FA_KEYBOARD}  {text}")

    def _draw_legend(self) -> None:
        if not self.session.machine.has_buttons:
            controls.message(as_labelled(RIKO4_KEYS))
            return
        held = self.controller.buttons.held if self.session.wants_input else 0
        if imgui.begin_table("keys", 3, imgui.TableFlags_.sizing_stretch_prop):
            for heading in "", "Player 1", "Player 2":
                imgui.table_next_column()
                imgui.text_disabled(heading)
            for name, buttons, *players in LEGEND:
                imgui.table_next_column()
                imgui.text_disabled(name)
                for player, text in enumerate(players):
                    imgui.table_next_column()
                    lit = held >> 8 * player & buttons
                    imgui.text_colored(theme.vec4(theme.GOOD if lit else theme.TEXT), text)
            imgui.end_table()
