"""The debugger's moves, as commands and as two rows of buttons: forwards, and backwards."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.runner.debug.controls import Controls
from workbench.runner.debug.stepping import Stride
from workbench.ui.commands import CTRL, SHIFT, Command
from workbench.ui.finder import chord_name
from workbench.ui.panels.console.debug.queries import has_cart
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# Each move's word, its key, and its icons forwards and backwards, which mirror each other.
MOVES = (
    ("Over", imgui.Key.f2, icons.ICON_FA_ARROW_DOWN, icons.ICON_FA_ARROW_UP),
    ("Into", imgui.Key.f3, icons.ICON_FA_ARROW_TURN_DOWN, icons.ICON_FA_ARROW_TURN_UP),
    ("Out", imgui.Key.f12, icons.ICON_FA_ARROWS_DOWN_TO_LINE, icons.ICON_FA_ARROWS_UP_TO_LINE),
    ("Breakpoint", CTRL + imgui.Key.f5, icons.ICON_FA_ANGLES_DOWN, icons.ICON_FA_ANGLES_UP),
)
# In em.
ROW_WIDTH = 23


def step_commands(debug: Controls, forwards: bool, is_shown: bool = True) -> list[Command]:
    commands, usable = [], is_shown and has_cart(debug.session)
    for word, key, *_ in MOVES:
        if stride := Stride.__members__.get(word.upper()):
            label = f"Step {word.lower()}" + ", backwards" * (not forwards)
            run = partial(debug.step, stride, forwards)
        else:
            label = "On to the next breakpoint" if forwards else "Back to the last breakpoint"
            run = partial(debug.go_to_breakpoint, forwards)
        commands.append(Command(label, run, key if forwards else SHIFT + key, usable))
    return commands


def draw_step_buttons(debug: Controls) -> None:
    for forwards in True, False:
        if not forwards:
            controls.flow(em(ROW_WIDTH))
        heading = "Forward" if forwards else "Back"
        spare = imgui.calc_text_size("Forward").x - imgui.calc_text_size(heading).x
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + spare)
        controls.caption(heading)
        for number, command in enumerate(step_commands(debug, forwards)):
            imgui.same_line(0, 1 if number else -1)
            word, _, down, up = MOVES[number]
            face, keys = f"{down if forwards else up} {word}", chord_name(command)
            if controls.tool(face, command.label, keys, False, command.enabled, labelled=False):
                command.run()
