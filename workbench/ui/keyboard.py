"""What differs between keyboards: where the letters lie, and what the modifiers are called."""

import re
import string

from imgui_bundle import imgui

# isort: split
# Imported before the bundle, glfw would load a second copy of its library.
import glfw

Key = imgui.Key

# The keys that type something, by what they type on a US keyboard.
KEY_OF: dict[str, imgui.Key] = {
    **{letter: imgui.Key[letter] for letter in string.ascii_lowercase},
    **{digit: imgui.Key[f"_{digit}"] for digit in string.digits},
    **{"'": Key.apostrophe, ",": Key.comma, "-": Key.minus, ".": Key.period, "/": Key.slash},
    **{";": Key.semicolon, "=": Key.equal, "[": Key.left_bracket, "]": Key.right_bracket},
    **{"\\": Key.backslash, "`": Key.grave_accent},
}
# GLFW numbers each of these places by its US capital.
PLACE_OF = {key: ord(character.upper()) for character, key in KEY_OF.items()}


def in_place_of(key: imgui.Key) -> imgui.Key:
    """Return what ImGui calls the key that lies where a US keyboard has this one.

    ImGui goes by labels. On a French keyboard, the key beside X is W, and the 4 is an apostrophe.
    """
    if key not in PLACE_OF:
        return key
    return KEY_OF.get(glfw.get_key_name(PLACE_OF[key], 0) or "", key)


def split_chord(chord: int) -> tuple[int, imgui.Key]:
    """Return a shortcut's modifier bits, and its key."""
    modifiers = int(chord) & int(Key.mod_mask_)
    return modifiers, Key(chord - modifiers)


def is_mac() -> bool:
    """Tell whether the keyboard is a Mac's. There, ImGui reports Cmd as Ctrl, and Ctrl as Super."""
    return imgui.get_io().config_mac_osx_behaviors


def as_labelled(text: str) -> str:
    """Spell the shortcuts in a text, such as Ctrl+S, as this keyboard does."""
    if not is_mac():
        return text
    return re.sub(r"\bAlt\+", "Option+", re.sub(r"\bCtrl\+", "Cmd+", text))
