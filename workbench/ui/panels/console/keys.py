"""What the keyboard means to each machine."""

import string

from imgui_bundle import imgui

from workbench.ui.keyboard import KEY_OF, in_place_of, is_mac

Key = imgui.Key

LEFT, RIGHT, UP, DOWN, BUTTON_O, BUTTON_X, PAUSE = (1 << bit for bit in range(7))

# The defaults in PICO-8's manual, for each of two players. Letters stand for their places.
PLAYERS = (
    {
        LEFT: [Key.left_arrow],
        RIGHT: [Key.right_arrow],
        UP: [Key.up_arrow],
        DOWN: [Key.down_arrow],
        BUTTON_O: [Key.z, Key.c, Key.n],
        BUTTON_X: [Key.x, Key.v, Key.m],
        PAUSE: [Key.enter, Key.p],
    },
    {
        LEFT: [Key.s],
        RIGHT: [Key.f],
        UP: [Key.e],
        DOWN: [Key.d],
        BUTTON_O: [Key.left_shift],
        BUTTON_X: [Key.tab, Key.w, Key.q, Key.a],
    },
)


def buttons_held() -> int:
    return sum(
        button << 8 * player
        for player, buttons in enumerate(PLAYERS)
        for button, keys in buttons.items()
        if any(imgui.is_key_down(in_place_of(key)) for key in keys)
    )


# The panel's own keys, and the window's F11. Programs get every other one.
SHORTCUTS = Key.f4, Key.f5, Key.f6, Key.f7, Key.f8, Key.f9, Key.f11
RESTART, RUN, SAVE_PNG, STEP_BACK, STEP, SAVE_GIF = SHORTCUTS[:6]


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def riko4_names() -> dict[imgui.Key, str]:
    plain = (
        *(f"f{number}" for number in range(1, 25)),
        *(f"keypad{digit}" for digit in string.digits),
        *(f"{side}_{key}" for side in ("left", "right") for key in ("ctrl", "shift", "alt")),
        *("escape", "backspace", "tab", "space", "delete", "insert", "home", "end"),
        *("page_up", "page_down", "caps_lock", "scroll_lock", "print_screen", "pause"),
        "keypad_enter",
    )
    names = {name: camel_case(name) for name in plain}
    names |= {f"{side}_arrow": side for side in ("left", "right", "up", "down")}
    names |= {"enter": "return", "left_super": "leftGUI", "right_super": "rightGUI"}
    keys = {imgui.Key[name]: event for name, event in names.items()}
    keys |= {key: character for character, key in KEY_OF.items()}
    return {key: event for key, event in keys.items() if key not in SHORTCUTS}


NAME_OF = riko4_names()
# A program is told of the key that was pressed, whatever ImGui calls it on a Mac.
MAC_NAME_OF = NAME_OF | {
    Key.left_ctrl: "leftGUI",
    Key.right_ctrl: "rightGUI",
    Key.left_super: "leftCtrl",
    Key.right_super: "rightCtrl",
}


def key_names() -> dict[imgui.Key, str]:
    return MAC_NAME_OF if is_mac() else NAME_OF
