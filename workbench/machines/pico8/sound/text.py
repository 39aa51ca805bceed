"""The sound command of P8SCII: `\\a`, then notes up to the next space."""

import re
import struct
from functools import lru_cache
from itertools import takewhile

from workbench.formats.p8_sections import pack_note
from workbench.machines.pico8.sound.kernels.state import NOTES

_SEMITONES = dict(zip(b"cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
_WORD = re.compile(rb"(?P<note>[a-g])(?P<shift>[#-]?)(?P<octave>[0-9]?)|l..|[sivxz].|.", re.DOTALL)
_BEEP = b"sgi0a#3"


def _parameter(character: int) -> int:
    """Read a digit. 0 to 9, then from `a` on as if hexadecimal went on."""
    return character - ord("0") if character <= ord("9") else character - ord("a") + 10


@lru_cache(maxsize=64)
def parse(command: bytes) -> tuple[int | None, bytes | None]:
    """Return the sound that is named, if any, and the 68 bytes to store in it, if any."""
    digits = bytes(takewhile(b"0123456789".__contains__, command[:2]))
    sfx = int(digits) % 64 if digits else None
    score = command[len(digits) :]
    if digits and not score:
        return sfx, None
    settings = {"s": 4, "z": 0, "i": 5, "v": 5, "x": 0}
    loop, octave, notes = [0, 0], 3, []
    for word in _WORD.finditer(score or _BEEP):
        letter, values = chr(word[0][0]), [_parameter(byte) & 255 for byte in word[0][1:]]
        if word["note"]:
            octave = int(word["octave"] or octave)
            shift = {b"#": 1, b"-": -1, b"": 0}[word["shift"]]
            key = min(max(12 * octave + _SEMITONES[ord(letter)] + shift, 0), 63)
            wave, volume, effect = settings["i"], settings["v"] & 7, settings["x"] & 7
            notes.append(pack_note(key, wave, volume, effect))
        elif letter == ".":
            notes.append(0)
        elif letter in "<>":
            settings["v"] = min(max(settings["v"] + (1 if letter == ">" else -1), 0), 7)
        elif letter == "l" and values:
            loop = values
        elif values:
            settings[letter] = values[0]
        if len(notes) == NOTES:
            break
    notes += [0] * (NOTES - len(notes))
    return sfx, struct.pack("<32H4B", *notes, settings["z"], settings["s"], *loop)
