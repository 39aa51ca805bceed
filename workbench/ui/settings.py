"""What the window remembers between runs, as one versioned JSON file."""

import json
import time
from typing import Any, TypeVar

from workbench.errors import FormatError, about
from workbench.files import read_bytes, write_atomic
from workbench.resources import user_folders

VERSION = 1
SIZE_LIMIT = 4 << 20
# A change waits this long, so that a dragged slider is not written on every frame.
WAIT_SECONDS = 0.5

Value = TypeVar("Value")


class Settings:
    """The settings.

    Starts empty. Only the values set here are saved, so two windows keep each other's.
    """

    def __init__(self) -> None:
        self.path = user_folders.user_config_path / "settings.json"
        self._values: dict[str, Any] = {}
        self._changed: dict[str, Any] = {}
        self._changed_at = 0.0

    @property
    def is_due(self) -> bool:
        return bool(self._changed) and time.perf_counter() > self._changed_at + WAIT_SECONDS

    def get(self, key: str, default: Value) -> Value:
        """Return the stored value if it has the default's type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        if self._values.get(key) != value:
            self.insist(key, value)

    def insist(self, key: str, value: object) -> None:
        """Set a value, even over one that another window has saved since."""
        self._values[key] = self._changed[key] = value
        self._changed_at = time.perf_counter()

    def load(self) -> None:
        self._values = self._read()

    def save(self) -> None:
        if not self._changed:
            return
        changed, self._changed = self._changed, {}
        values = self._read() | changed | {"version": VERSION}
        with about(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(self.path, json.dumps(values, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        with about(self.path):
            if not self.path.exists():
                return {}
            try:
                values = json.loads(read_bytes(self.path, SIZE_LIMIT))
                # Half of a surrogate pair is valid JSON, but no path or label can hold it.
                json.dumps(values, ensure_ascii=False).encode(errors="surrogateescape")
            except (ValueError, RecursionError):
                values = None
            if not isinstance(values, dict) or "version" not in values:
                kept = self.path.replace(self.path.with_suffix(".damaged.json"))
                raise FormatError(f"the settings are damaged, and were set aside as {kept.name}")
            if values["version"] != VERSION:
                raise FormatError(f"expected version {VERSION}, found {values['version']!r}")
        return values
