"""What the Lua runtime may ask of Python. Only bytes, numbers and booleans go back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.console import LogLine
from workbench.errors import WorkbenchError
from workbench.formats.rif import check_complete, decode_rif, read_header, undo_text_mode
from workbench.machines.riko4.disk import Attribute, Disk, spell
from workbench.machines.riko4.kernels.layout import CLEAR
from workbench.machines.riko4.speaker import Note, SoundChip

MOST_LINES_A_FRAME = 1000
# In bytes, of all that is printed in one frame.
MOST_TEXT_A_FRAME = 4 << 20

Service = Callable[..., Any]


class Log:
    def __init__(self) -> None:
        self._lines: list[LogLine] = []
        self._noticed: set[str] = set()
        self._room = MOST_TEXT_A_FRAME

    def print(self, text: bytes) -> None:
        if len(self._lines) < MOST_LINES_A_FRAME:
            room, self._room = self._room, max(self._room - len(text), 0)
            if room:
                self._lines.append(LogLine(text[:room].decode(errors="replace")))
            if len(text) > room:
                self.notice(f"Output past {MOST_TEXT_A_FRAME >> 20} MB a frame is cut.")
        else:
            self.notice(f"Output past {MOST_LINES_A_FRAME:,} lines a frame is left out.")

    def notice(self, text: str) -> None:
        """Log something about the program, once."""
        if text not in self._noticed and len(self._noticed) < MOST_LINES_A_FRAME:
            self._noticed.add(text)
            self._lines.append(LogLine(text, notice=True))

    def take(self) -> tuple[LogLine, ...]:
        lines, self._lines, self._room = self._lines, [], MOST_TEXT_A_FRAME
        return tuple(lines)


def guarded(service: Service) -> Service:
    """Answer True and the results, or False and the message of an error to raise.

    An OSError counts as a result: False and the reason. No exception may get through, since
    the program could catch it and would then hold a Python object.
    """

    def call(*arguments: object) -> tuple[object, ...]:
        try:
            results = service(*arguments)
        except OSError as error:
            return True, False, (error.strerror or str(error)).encode(errors="replace")
        except Exception as error:
            message = str(error) if isinstance(error, WorkbenchError) else repr(error)
            return False, message.encode(errors="replace")
        if results is None:
            return True, True
        return (True, *results) if isinstance(results, tuple) else (True, results)

    return call


def file_services(disk: Disk) -> dict[str, Service]:
    def open_file(path: bytes, mode: bytes) -> bytes:
        place = disk.locate(path)
        appends = mode.startswith(b"a")
        if mode.startswith(b"w") or (appends and disk.attribute(place) == Attribute.MISSING):
            disk.write(place, b"")
        elif appends or b"+" in mode:
            disk.write(place, disk.read(place))
        return spell(place)

    def list_folder(path: bytes) -> bytes:
        place = disk.locate(path)
        disk.explain_folder(place)
        return spell((".", *([".."] if place else []), *disk.names(place)))

    def attribute(path: bytes) -> int:
        disk.explain(place := disk.locate(path))
        return int(disk.attribute(place))

    def set_working_folder(path: bytes) -> None:
        disk.working = disk.locate(path)

    return {
        "open_file": open_file,
        "read_file": lambda path: disk.read(disk.locate(path)),
        "write_file": lambda path, *change: disk.overlay.write(disk.locate(path), *change),
        "attribute": attribute,
        "list_folder": list_folder,
        "make_folder": lambda path: disk.make_folder(disk.locate(path)),
        "delete": lambda path: disk.delete(disk.locate(path)),
        "move": lambda source, target: disk.move(
            place := disk.locate(source), disk.new_name(target, place)
        ),
        "working_folder": lambda: spell(disk.working),
        "set_working_folder": set_working_folder,
    }


def measure_rif(data: bytes) -> tuple[int, int]:
    data = undo_text_mode(data) or data
    geometry = read_header(data).geometry
    check_complete(geometry, len(data))
    return geometry.width, geometry.height


def rif_plane(data: bytes) -> bytes:
    image = decode_rif(data)
    plane = image.pixels if image.mask is None else np.where(image.mask, CLEAR, image.pixels)
    return plane.astype(np.uint8).tobytes()


def services(disk: Disk, speaker: SoundChip, log: Log) -> dict[str, Service]:
    def load_sequence(slot: int, loop: int, values: bytes) -> None:
        speaker.load_sequence(slot, [int(value) for value in values.split()], loop)

    offered: dict[str, Service] = {
        **file_services(disk),
        "measure_rif": measure_rif,
        "rif_plane": rif_plane,
        "play": lambda channel, *fields: speaker.play(channel, Note(*fields)),
        "stop_channel": speaker.stop,
        "load_sequence": load_sequence,
        "print": log.print,
        "notice": lambda text: log.notice(text.decode(errors="replace")),
    }
    return {name: guarded(service) for name, service in offered.items()}
