"""An effect's source, and the process that runs it."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.children import HUNG_UP, cause_of_death, kill_family, start_child
from workbench.errors import FormatError, WorkbenchError, about
from workbench.files import read_bytes
from workbench.glass.party.compiler import require_compiler
from workbench.glass.party.mesh import Mesh, Texture
from workbench.glass.party.numerals import differs_only_in_numbers
from workbench.glass.party.protocol import CPP_SUFFIXES, FILE_NAME, Failure, Request, is_cpp_file

SUFFIXES = (".py", *CPP_SUFFIXES)
CONTEST_BYTES = 1024
LARGEST_SOURCE = 1 << 20


@dataclass(frozen=True)
class Effect:
    """An effect's source, which only an EffectProcess runs. Lines end in LF."""

    path: Path
    source: str
    newline: str = "\n"

    @property
    def byte_count(self) -> int:
        return len(self.source.encode())

    @property
    def is_cpp(self) -> bool:
        """C++ runs in a sandbox. Python runs with all the user's rights."""
        return is_cpp_file(self.path)

    def encode(self) -> bytes:
        return self.source.replace("\n", self.newline).encode()

    def is_tweak_of(self, other: "Effect") -> bool:
        """Tell whether only numbers differ, so that one process can run both."""
        is_same_file = self.path == other.path
        return is_same_file and differs_only_in_numbers(other.source, self.source, self.is_cpp)


def effects_in(folder: Path) -> list[Path]:
    with about(folder):
        found = (
            each for each in folder.iterdir() if each.suffix.lower() in SUFFIXES and each.is_file()
        )
        return sorted(found, key=lambda each: each.name.lower())


def read_effect(path: Path) -> Effect:
    data = read_bytes(path, LARGEST_SOURCE)
    with about(path):
        try:
            source = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
        except UnicodeDecodeError as error:
            found = error.object[error.start]
            raise FormatError(f"expected UTF-8 text, found the byte {found:#04x}") from error
        if "\0" in source:
            raise FormatError("expected UTF-8 text, found a zero byte")
    return Effect(path.absolute(), source, "\r\n" if b"\r\n" in data else "\n")


class EffectError(WorkbenchError):
    def __init__(self, effect: Effect, failure: Failure) -> None:
        where = f"{effect.path.name}:{failure.line}" if failure.line else effect.path.name
        where += f":{failure.column}" * bool(failure.column and effect.is_cpp)
        super().__init__(f"{where}: {failure.message}")
        self.effect, self.failure = effect, failure


class EffectProcess:
    """Keeps an effect's crashes and endless loops from its caller."""

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self._loaded = False
        self._textures: dict[int, Texture] = {}
        if effect.is_cpp:
            require_compiler()
        self._folder = TemporaryDirectory(prefix="workbench-", ignore_cleanup_errors=True)
        self._report = Path(self._folder.name, "crash.txt")
        self._report.touch()
        self._process, self._channel = start_child("workbench.glass.party.child", str(self._report))

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    def draw(self, request: Request, tweaked: Effect | None = None) -> Mesh:
        """Wait for one frame, of the effect or of a tweak of it. Or raise EffectError."""
        if not self._loaded:
            self._ask(self.effect, self.effect.path)
            self._loaded = True
        mesh: Mesh = self._ask(tweaked or self.effect, request)
        self._textures = self._textures | mesh.textures
        return mesh._replace(textures=self._textures)

    def kill(self) -> None:
        """End the process. Any thread may call this. A `draw` that is waiting then raises."""
        kill_family(self._process)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._channel.close()
        self._folder.cleanup()

    def _ask(self, effect: Effect, question: object) -> Any:
        # If the process has gone, it may have left the reason.
        with suppress(*HUNG_UP):
            self._channel.send((effect.source, question))
        try:
            result = self._channel.receive()
        except HUNG_UP:
            raise EffectError(effect, self._cause_of_death()) from None
        if isinstance(result, Failure):
            raise EffectError(effect, result)
        return result

    def _cause_of_death(self) -> Failure:
        # Any compiler that it started is still running.
        self.kill()
        status, dump = self._process.wait(), self._report.read_text("latin-1")
        if limit := re.search(r"Timeout \(0:00:(\d+)", dump):
            message = f"stopped after running for over {int(limit[1])} s"
        elif crashes := re.findall("(?:Fatal Python error|Windows fatal exception): (.*)", dump):
            message = f"crashed: {crashes[-1]}"
        else:
            message = f"the effect's process ended: {cause_of_death(status)}"
        # The last stack is the main thread's at the end, with its innermost call first.
        stack = dump.rpartition("(most recent call first)")[2]
        line = re.search(rf'File "{FILE_NAME}", line (\d+)', stack)
        return Failure(message, int(line[1]) if line else None)
