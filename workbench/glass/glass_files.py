"""The .glass file: every setting of a reshaped glass, in JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from workbench.errors import FormatError, about
from workbench.files import read_bytes
from workbench.formats.json_files import fit, parse_json
from workbench.glass.settings import Glass

FORMAT, VERSION, SUFFIX = "pixel-workbench glass", 1, ".glass"
SIZE_LIMIT = 1 << 20


def encode_glass(glass: Glass) -> bytes:
    values = {"format": FORMAT, "version": VERSION, **asdict(glass)}
    del values["phases"]
    lines = (f' "{name}": {json.dumps(value)}' for name, value in values.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def read_glass(path: Path) -> Glass:
    """Read a glass. A setting that the file leaves out is the original's."""
    with about(path):
        values = parse_json(read_bytes(path, SIZE_LIMIT))
        if not isinstance(values, dict) or values.pop("format", None) != FORMAT:
            raise FormatError(f'expected a glass with "format": "{FORMAT}"')
        if (version := values.pop("version", None)) != VERSION:
            raise FormatError(f"expected version {VERSION}, found {version!r:.40}")
        if unknown := values.keys() - (Glass.__annotations__.keys() - {"phases"}):
            raise FormatError(f"the glass has no setting {min(unknown)!r:.40}")
        return fit(values, Glass)
