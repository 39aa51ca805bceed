"""What a cart's calls do outside Lua. This outlasts `run` and `load`, as RAM does."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.console import Fault, Launch, LogLine, SourceLine
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.devices import Devices
from workbench.machines.pico8.graphics.display import addresses
from workbench.machines.pico8.pause_menu import PauseMenu
from workbench.machines.pico8.save_data import SaveData
from workbench.machines.pico8.shelf import Shelf
from workbench.machines.pico8.sound import stream
from workbench.machines.pico8.sound.synth import Synth

MOST_NOTICES = 100
STANDARD_OUTPUT, LONGEST_UNENDED = 0x805, 1 << 16
Stat = int | bool | bytes | None
SOUND_STATS = frozenset((*range(16, 27), *range(46, 58)))
# With those of typed text, the date and the sample queue.
CHANGING_STATS = SOUND_STATS | {30, 31, *range(80, 96), 108}
FIXED_STATS: dict[int, Stat] = {
    5: 43, 11: 1, 101: None, 109: stream.ADVISED, 110: False, 120: False, 121: False,
    122: False, 124: b"/",
}  # fmt: skip


class CartRequest(NamedTuple):
    """A cart to start, with its `stat(6)`, and the way back from it."""

    path: Path
    parameter: bytes = b""
    breadcrumb: bytes | None = None
    previous: "CartRequest | None" = None


class Host:
    def __init__(self, launch: Launch) -> None:
        self.ram = np.zeros(0x10000, np.uint8)
        self.synth = Synth(self.ram)
        self.stream = stream.SampleQueue()
        self.devices = Devices(launch)
        self.save_data = SaveData(launch.saves, self.ram, self.notice)
        self.shelf = Shelf(launch.path)
        self.menu = PauseMenu(None)
        # The cart that is running, or that is to start once the running one has been suspended.
        self.request = CartRequest(launch.path)
        self.log: list[LogLine] = []
        self._noticed: set[str] = set()
        self._unended = self._clipboard = self._last_file = b""

    def calls(self) -> dict[str, Callable[..., object]]:
        own = "stat printh reload cstore restart load extcmd unsupported menuitem serial ls".split()
        return {name: getattr(self, name) for name in own} | {
            "sfx": self.synth.sfx,
            "music": self.synth.music,
            "play_text": self.synth.play_text,
            "cartdata": self.save_data.open,
            "lose_coroutine": self.lose_coroutine,
        }

    def notice(self, text: str, where: SourceLine | None = None) -> None:
        """Log something about the cart, once."""
        if text not in self._noticed and len(self._noticed) < MOST_NOTICES:
            self._noticed.add(text)
            self.log.append(LogLine(text, True, where))

    def lose_coroutine(self, fault: Fault) -> None:
        self.notice(
            str(replace(fault, message=f"a coroutine failed: {fault.message}")), fault.where
        )

    def stat(self, index: int, detail: int, seconds: float) -> tuple[Stat, bool]:
        """Return a reading, and whether it holds until the devices or the clipboard change."""
        return self._stat(index, detail, seconds), index not in CHANGING_STATS

    def _stat(self, index: int, detail: int, seconds: float) -> Stat:
        if index in SOUND_STATS:
            return self.synth.stat(index)
        if index == 4:
            return self._clipboard
        if index == 6:
            return self.request.parameter
        if index == 100:
            return self.request.breadcrumb
        if index == 108:
            return len(self.stream)
        if index in FIXED_STATS:
            return FIXED_STATS[index]
        reading = self.devices.stat(index, detail, seconds)
        return 0 if reading is None else reading

    def printh(self, text: bytes, file: bytes) -> None:
        if file == b"@clip":
            # The cart can read it back. The desktop's own clipboard stays out of its reach.
            self._clipboard = text
        if file and file != self._last_file:
            self._last_file = file
            self.notice(f"printh to {to_unicode(file[:64])} goes to this log, not to a file")
        self.log.append(LogLine(to_unicode(text)))

    def menuitem(self, slot: int, label: bytes | None, ignored_buttons: int | None) -> None:
        self.menu.set_item(slot, label, ignored_buttons)

    def reload(self, address: int, rom_address: int, length: int, name: bytes) -> int:
        try:
            rom = self.shelf.rom(name or self.request.path)
        except WorkbenchError as error:
            self.notice(f"reload: {error}")
            return 0
        data = np.frombuffer(rom, np.uint8)[rom_address:][: max(length, 0)]
        self.ram[addresses(self.ram, address, len(data))] = data
        return len(data)

    def cstore(self, rom_address: int, address: int, length: int, name: bytes) -> int:
        try:
            rom = self.shelf.rom(name or self.request.path, create=True)
        except WorkbenchError as error:
            self.notice(f"cstore: {error}")
            return 0
        self.notice("cstore changes a copy of the cart for this run, not its file")
        data = np.frombuffer(rom, np.uint8)[rom_address:][: max(length, 0)]
        data[:] = self.ram[addresses(self.ram, address, len(data))]
        return len(data)

    def serial(self, channel: int, address: int, length: int) -> int:
        if channel == STANDARD_OUTPUT:
            return self._write_out(self.ram[addresses(self.ram, address, length)].tobytes())
        if channel != stream.CHANNEL:
            self.unsupported(b"serial(0x%x)" % (channel & 0xFFFF))
            return 0
        length = min(length, stream.CAPACITY)
        return self.stream.write(self.ram[addresses(self.ram, address, length)])

    def _write_out(self, data: bytes) -> int:
        *lines, self._unended = (self._unended + data).split(b"\n")
        self.log += [LogLine(line.decode(errors="replace")) for line in lines]
        if len(self._unended) > LONGEST_UNENDED:
            self.end_line()
        return len(data)

    def end_line(self) -> None:
        """Log what `serial` has written to standard output since its last line break."""
        if self._unended:
            self.log.append(LogLine(self._unended.decode(errors="replace")))
            self._unended = b""

    def ls(self, folder: bytes) -> bytes:
        if folder.strip(b"./"):
            self.notice("ls lists only the cart's own folder")
            return b""
        try:
            return b"\0".join(self.shelf.names())
        except WorkbenchError as error:
            self.notice(f"ls: {error}")
            return b""

    def restart(self, parameter: bytes) -> None:
        self.request = self.request._replace(parameter=parameter)

    def load(self, name: bytes, breadcrumb: bytes, parameter: bytes) -> bool:
        try:
            path = self.shelf.find(name)
        except WorkbenchError as error:
            self.notice(f"load: {error}")
            return False
        if breadcrumb:
            self.request = CartRequest(path, parameter, breadcrumb, self.request)
        else:
            self.request = self.request._replace(path=path, parameter=parameter)
        return True

    def extcmd(self, command: bytes) -> bytes | None:
        """Obey a system command. Return why the cart should be suspended, if it should."""
        if command == b"pause":
            self.menu.open()
        elif command in (b"go_back", b"breadcrumb"):
            if self.request.previous:
                self.request = self.request.previous
                return b"switched"
        elif command in (b"reset", b"shutdown"):
            return b"switched" if command == b"reset" else b"stopped"
        else:
            self.unsupported(b'extcmd("%s")' % command[:32])
        return None

    def unsupported(self, name: bytes) -> None:
        self.notice(f"{to_unicode(name)} is not supported, and does nothing")
