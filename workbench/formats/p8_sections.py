"""How each data section of a .p8 file spells its part of cart memory, one row a line."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

ROM_SIZE = 0x4300
SHEET, MAP, FLAGS, MUSIC, SFX = 0x0000, 0x2000, 0x3000, 0x3100, 0x3200

_SWAP_NIBBLES = bytes((byte >> 4 | byte << 4) & 255 for byte in range(256))


@dataclass(frozen=True)
class Section:
    address: int
    rows: int
    row_bytes: int
    row_digits: int
    # From exactly `row_digits` characters; raises ValueError.
    decode: Callable[[str], bytes]
    encode: Callable[[bytes], str]

    def row(self, index: int) -> slice:
        start = self.address + index * self.row_bytes
        return slice(start, start + self.row_bytes)


def _decode_pixels(digits: str) -> bytes:
    """Read a row of the sheet. The left pixel is written first, and lives in the low nibble."""
    return bytes.fromhex(digits).translate(_SWAP_NIBBLES)


def _encode_pixels(row: bytes) -> str:
    return row.translate(_SWAP_NIBBLES).hex()


def pack_note(pitch: int, wave: int, volume: int, effect: int) -> int:
    """Return a note's 16 bits. Waves 8 to 15 are the cart's own, which the top bit marks."""
    is_custom, wave = divmod(wave % 16, 8)
    return sum((pitch, wave << 6, volume << 9, effect << 12, is_custom << 15))


def _spell_note(note: int) -> str:
    pitch, volume, effect = note & 63, note >> 9 & 7, note >> 12 & 7
    wave = (note >> 6 & 7) + 8 * (note >> 15)
    return f"{pitch:02x}{wave:x}{volume}{effect}"


def _decode_sfx(digits: str) -> bytes:
    """Four header bytes, then 32 notes as `ppwve`. In memory the header comes last."""
    notes = []
    for start in range(8, 168, 5):
        note = int(digits[start : start + 5], 16)
        pitch, wave, volume, effect = note >> 12 & 63, note >> 8 & 15, note >> 4 & 7, note & 7
        notes.append(pack_note(pitch, wave, volume, effect))
    return struct.pack("<32H", *notes) + bytes.fromhex(digits[:8])


def _encode_sfx(row: bytes) -> str:
    return row[64:].hex() + "".join(map(_spell_note, struct.unpack("<32H", row[:64])))


def _decode_music(digits: str) -> bytes:
    """`ff aabbccdd`: in memory, flag n is the top bit of channel n."""
    if digits[2] != " ":
        # The first carts wrote the four bytes as they are.
        return bytes.fromhex(digits[:8])
    flags = int(digits[:2], 16)
    channels = bytes.fromhex(digits[3:])
    return bytes(sfx | (flags >> channel & 1) << 7 for channel, sfx in enumerate(channels))


def _encode_music(row: bytes) -> str:
    flags = sum(byte >> 7 << channel for channel, byte in enumerate(row))
    return f"{flags:02x} {bytes(byte & 127 for byte in row).hex()}"


# In the order that PICO-8 writes them.
SECTIONS = {
    "gfx": Section(SHEET, 128, 64, 128, _decode_pixels, _encode_pixels),
    "gff": Section(FLAGS, 2, 128, 256, bytes.fromhex, bytes.hex),
    "map": Section(MAP, 32, 128, 256, bytes.fromhex, bytes.hex),
    "sfx": Section(SFX, 64, 68, 168, _decode_sfx, _encode_sfx),
    "music": Section(MUSIC, 64, 4, 11, _decode_music, _encode_music),
}


def blank_rom() -> bytearray:
    """Return a new cart's memory, which is what the rows left out of a file stand for."""
    rom = bytearray(ROM_SIZE)
    rom[MUSIC:SFX] = b"\x41\x42\x43\x44" * 64
    rom[SFX + 65 :: 68] = [1] + [16] * 63
    return rom
