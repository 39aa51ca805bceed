"""The file that holds one ID's `cartdata`: 256 bytes, as a small text."""

import hashlib
import re

from workbench.errors import FormatError

SIZE = 256
HEADER = "pixel-workbench cartdata 1"


def file_name(identifier: bytes) -> str:
    """Return the save file of an ID.

    An ID that PICO-8 would refuse is hashed, so that no ID can leave the folder.
    """
    if re.fullmatch(rb"[a-z0-9_-]{1,64}", identifier):
        return f"id-{identifier.decode()}.txt"
    return f"hash-{hashlib.sha256(identifier).hexdigest()[:32]}.txt"


def encode(data: bytes) -> bytes:
    return f"{HEADER}\n{data.hex(' ', 4)}\n".encode()


def decode(contents: bytes) -> bytes:
    header, *lines = contents.decode("utf-8-sig", errors="replace").strip().splitlines() or [""]
    if header.strip().lower() != HEADER:
        raise FormatError(f"expected the first line {HEADER!r}, found {header[:40]!r}")
    digits = "".join("".join(lines).split())
    if not re.fullmatch(f"[0-9a-fA-F]{{{2 * SIZE}}}", digits):
        raise FormatError(f"expected {2 * SIZE} hexadecimal digits after the first line")
    return bytes.fromhex(digits)
