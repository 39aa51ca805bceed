"""Binary carts: 32 KiB in a .p8.rom file, or hidden in the low bits of a .p8.png picture."""

import hashlib
import io

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FormatError
from workbench.formats.p8 import P8
from workbench.formats.p8_compression import decompress
from workbench.formats.p8_compressor import compress
from workbench.formats.p8_sections import ROM_SIZE, blank_rom

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
PICTURE_SIZE = (160, 205)
CART_SIZE = 0x8000

# Where the two bits of red, green, blue and alpha are in a pixel's byte.
_SHIFTS = np.array([4, 2, 0, 6], np.uint8)
_CHECKSUM = slice(CART_SIZE + 6, CART_SIZE + 26)


def _checksum(data: bytes | bytearray) -> bytes:
    return hashlib.sha1(data[:CART_SIZE], usedforsecurity=False).digest()


def read_rom(data: bytes) -> P8:
    """Read a .p8.rom. One that would fit in the code area is nothing but code."""
    if len(data) > PICTURE_SIZE[0] * PICTURE_SIZE[1]:
        raise FormatError(f"a .p8.rom cart has {CART_SIZE:,} bytes, found {len(data):,}")
    if len(data) <= CART_SIZE - ROM_SIZE:
        data = bytes(blank_rom()) + data
    data = data.ljust(CART_SIZE, b"\0")
    checksum = data[_CHECKSUM]
    if any(checksum) and checksum != _checksum(data):
        raise FormatError("the checksum is wrong: this is not a cart, or an edited picture of one")
    return P8(data[:ROM_SIZE], decompress(data[ROM_SIZE:CART_SIZE]).replace(b"\r\n", b"\n"), 1)


def replace_in_rom(data: bytes, rom: bytes, code: bytes) -> bytes:
    """Return a .p8.rom with other contents. What follows them, such as the version, stays."""
    room, stored = CART_SIZE - ROM_SIZE, compress(code)
    if len(stored) > room:
        raise FormatError(f"the code compresses to {len(stored):,} bytes, and {room:,} fit")
    cart = bytearray(rom + stored.ljust(room, b"\0") + data[CART_SIZE:])
    if any(cart[_CHECKSUM]):
        cart[_CHECKSUM] = _checksum(cart)
    return bytes(cart)


def _pixels(data: bytes) -> NDArray[np.uint8]:
    from PIL import PngImagePlugin

    try:
        with PngImagePlugin.PngImageFile(io.BytesIO(data)) as picture:
            if picture.size != PICTURE_SIZE:
                raise FormatError(
                    f"a .p8.png cart is 160x205 pixels, found {picture.width}x{picture.height}"
                )
            return np.asarray(picture.convert("RGBA"))
    except (OSError, SyntaxError, ValueError) as error:
        raise FormatError("the PNG picture is damaged or cut short") from error


def _hidden_bytes(pixels: NDArray[np.uint8]) -> bytes:
    return bytes(((pixels & 3) << _SHIFTS).sum(axis=2, dtype=np.uint8).tobytes())


def read_png(data: bytes) -> P8:
    """Read a .p8.png. Each pixel holds a byte: two bits each in alpha, red, green and blue."""
    return read_rom(_hidden_bytes(_pixels(data)))


def replace_in_png(data: bytes, rom: bytes, code: bytes) -> bytes:
    """Return a .p8.png with other contents, and the same picture."""
    from PIL import Image

    pixels, file = _pixels(data), io.BytesIO()
    hidden = np.frombuffer(replace_in_rom(_hidden_bytes(pixels), rom, code), np.uint8)
    low_bits = hidden.reshape(*pixels.shape[:2], 1) >> _SHIFTS & 3
    Image.fromarray(pixels & 0xFC | low_bits).save(file, "PNG")
    return file.getvalue()
