"""The PICO-8 console: steps a cart, switches carts, and turns RAM into frames."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from workbench.console import SAMPLE_RATE, Fault, Frame, Inputs, Launch, SaveFiles
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart, load_cart, sheet_of
from workbench.formats.p8_sections import ROM_SIZE
from workbench.formats.reach import OutsideProject
from workbench.machines.pico8 import pause_menu
from workbench.machines.pico8.devices import DEVKIT, MOUSE_AS_BUTTONS
from workbench.machines.pico8.graphics import display
from workbench.machines.pico8.host import Host
from workbench.machines.pico8.program import Program, compiled
from workbench.p8lua import fixed
from workbench.pixels.image import IndexedImage

PAUSE_BUTTON = 0x40
SUPPRESS_PAUSE, MUSIC_IN_MENU = 0x5F30, 0x5F2F
GENERATOR = slice(0x5F44, 0x5F4C)
SCREEN = slice(0x6000, 0x8000)
DRAW_STATE, MAPPING = slice(0x5F00, 0x5F80), slice(0x5F54, 0x5F56)
GPIO = slice(0x5F80, 0x6000)
# Save data, memory and the GPIO pins are looked at this often.
CHORE_FRAMES = 15
PARTS = {
    "the screen": (0x6000, 0x8000),
    "the random numbers": (0x5F44, 0x5F4C),
    "the save data": (0x5E00, 0x5F00),
    "the draw state": (0x5F00, 0x5F44),
    "the sprites or the map": (0, 0x3100),
    "the sounds or the music": (0x3100, 0x4300),
    "memory from 0x4300": (0x4300, 0x5E00),
    "memory from 0x8000": (0x8000, 0x10000),
}


class Pico8:
    """A `Console`. With `adjust`, which meets each program before it starts, code is debuggable."""

    name = "PICO-8"

    def __init__(
        self,
        launch: Launch,
        adjust: Callable[[Program], None] | None = None,
    ) -> None:
        self.host = Host(launch)
        self.ram, self.synth = self.host.ram, self.host.synth
        self._adjust, self._screen = adjust, self.ram[SCREEN]
        self.carts: dict[Path, Cart] = dict(launch.carts)
        self._frames, self._rate, self._cpu = 0, 30, 0.0
        self._sample_debt = 0
        # Code that has come to its end leaves its sound playing, and the run ends with that.
        self._returned = self._ended = False
        self._fault: Fault | None = None
        # Buttons as they were last frame, and those held since they closed the menu.
        self._buttons = self._swallowed = 0
        self._callback_buttons = 0
        # The values of the last overlay event.
        self._overlay: tuple[object, ...] = ()
        self.program = self._start()
        self.program.api.srand(fixed.wrap(launch.seed << 16 | launch.seed >> 16) / fixed.ONE)
        self._picture = display.show(self.ram)

    @property
    def sources(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(p for cart in self.carts.values() for p in cart.sources))

    @property
    def files_read(self) -> list[Path]:
        return [*self.sources, *self.host.shelf.files]

    @property
    def withheld(self) -> OutsideProject | None:
        return self.host.shelf.withheld

    def step(self, inputs: Inputs) -> Frame:
        self._advance(inputs)
        count = self._samples()
        if self._is_silent():
            audio = np.zeros(count, np.int16)
        else:
            audio = self.synth.render(count)
            self.host.stream.mix_into(audio)
        log = tuple(self.host.log)
        self.host.log.clear()
        starting = not (self._returned or self._ended) and self.program.is_starting(self._screen)
        pixels, palette = self._picture
        return Frame(
            pixels, palette, audio, self._rate, self._cpu, log, self._ended, self._fault, starting
        )

    def skip(self, inputs: Inputs) -> None:
        self._advance(inputs)
        count = self._samples()
        if not self._is_silent():
            self.synth.skip(count)
            self.host.stream.take(count)
        self.host.log.clear()

    def checksum(self) -> int:
        return zlib_ng.crc32(self.ram.data)

    def images(self) -> dict[str, IndexedImage]:
        return {"sprite sheet": sheet_of(self.ram[:0x2000].tobytes())}

    def parts(self) -> dict[str, memoryview]:
        return {name: self.ram.data[start:end] for name, (start, end) in PARTS.items()}

    def saves(self) -> SaveFiles:
        return self.host.save_data.current()

    def saves_used(self) -> set[str]:
        return set(self.host.save_data.stored)

    def heap_bytes(self) -> int:
        return self.program.sandbox.heap_bytes()

    def _start(self) -> Program:
        """Power on the requested cart. As on PICO-8, user memory keeps its contents."""
        host, path = self.host, self.host.request.path
        cart = self.carts.get(path) or load_cart(path)
        code = compiled(cart, debuggable=self._adjust is not None)
        self.carts[path] = cart
        host.save_data.close()
        host.menu = pause_menu.PauseMenu(host.request.breadcrumb)
        self.synth.stop_all()
        generator = self.ram[GENERATOR].copy()
        self.ram[:ROM_SIZE] = host.shelf.keep(path, cart.rom)
        self.ram[0x5E00 : SCREEN.stop] = 0
        display.reset_draw_state(self.ram)
        self.ram[GENERATOR] = generator
        return Program(cart, code, self.ram, host.calls(), self._adjust)

    def _advance(self, inputs: Inputs) -> None:
        host, buttons = self.host, inputs.buttons & 0x7F7F7F7F
        if host.devices.take(inputs):
            self.program.rt.forget_stats()
        for event in inputs.events:
            match event:
                case "poke", int(address), str(data):
                    self._poke(address, bytes.fromhex(data))
                case "overlay", str(name), *numbers:
                    self._overlay = name.encode(), *(int(each) / fixed.ONE for each in numbers)
        if inputs.mouse.buttons and self.ram[DEVKIT] & MOUSE_AS_BUTTONS == MOUSE_AS_BUTTONS:
            buttons |= host.devices.mouse_as_buttons()
        pressed, self._buttons = buttons & ~self._buttons, buttons
        self._swallowed &= buttons
        if self._ended:
            return
        if self._returned:
            self._cpu = 0.0
        elif host.menu.is_open:
            self._run_menu(pressed)
        else:
            self._run_cart(buttons & ~self._swallowed, pressed)
        if self._returned and not self.synth.is_playing:
            self._ended = True
        if self._ended:
            host.end_line()
        self._frames += 1
        if self._ended or self._frames % CHORE_FRAMES == 0:
            self._do_chores()

    def _run_cart(self, buttons: int, pressed: int) -> None:
        why, shown, self._rate, self._cpu = self.program.frame(buttons)
        if shown:
            self._picture = display.show(self._overlaid() if len(self._overlay) == 6 else self.ram)
        if why == b"returned":
            self._returned, self.host.menu.is_open = True, False
            return
        if why != b"flip":
            self._obey(why)
        if pressed & PAUSE_BUTTON:
            if self.ram[SUPPRESS_PAUSE] != 1:
                self.host.menu.open()
            self.ram[SUPPRESS_PAUSE] = 0

    def _overlaid(self) -> NDArray[np.uint8]:
        """Return a copy of RAM with the overlay on its screen. The cart never sees that."""
        kept, (name, transparent, x, y, angle, frame) = self.ram.copy(), self._overlay
        display.reset_draw_state(self.ram)
        self.ram[MAPPING] = kept[MAPPING]
        self.program.rt.hidden.api_palt(transparent)
        self.program.rt.call_global(name, x, y, angle, False, frame)
        self.ram[DRAW_STATE] = kept[DRAW_STATE]
        drawn, self.ram[:] = self.ram.copy(), kept
        return drawn

    def _run_menu(self, pressed: int) -> None:
        self._swallowed, self._cpu = self._buttons, 0.0
        host, menu = self.host, self.host.menu
        if self._callback_buttons:
            self._run_callback(None)
        elif choice := menu.press(pressed):
            slot, buttons = choice
            if slot == pause_menu.CONTINUE:
                menu.is_open = False
            elif slot >= pause_menu.RESET:
                self._obey(host.extcmd(b"reset" if slot == pause_menu.RESET else b"go_back"))
            else:
                self._callback_buttons = buttons
                self._run_callback(slot)
        covered = host.menu.is_open and not self._callback_buttons and not self._ended
        self._picture = display.show(menu.drawn_over(self.ram) if covered else self.ram)

    def _run_callback(self, slot: int | None) -> None:
        buttons = self._callback_buttons
        why, stay_open = self.program.rt.choose(slot, buttons)
        if why not in (b"flip", b"overrun"):
            self._callback_buttons = 0
            self.host.menu.is_open = stay_open or not buttons & pause_menu.CONFIRM
            self._obey(why)

    def _obey(self, why: bytes | None) -> None:
        if why == b"switched":
            try:
                holds, self.program = self.program.rt.holds(), self._start()
                self.program.rt.keep_holds(*holds)
            except WorkbenchError as error:
                self._ended, self._fault = True, Fault(str(error))
        elif why in (b"failed", b"stopped"):
            self._ended, self._fault = True, self.program.fault
            self.synth.stop_all()

    def _do_chores(self) -> None:
        self.host.save_data.flush()
        if self.ram[GPIO].tobytes().strip(b"\0"):
            self.host.notice("GPIO is not supported: the pins at 0x5f80 are plain memory")
        if not self._ended and self.program.rt.is_out_of_memory():
            self._ended = True
            self._fault = Fault("out of memory: the cart holds over 64 MB, where PICO-8 has 2")

    def _poke(self, address: int, data: bytes) -> None:
        target = self.ram[address & 0xFFFF :][: len(data)]
        target[:] = np.frombuffer(data, np.uint8)[: len(target)]

    def _is_silent(self) -> bool:
        return self.host.menu.is_open and self.ram[MUSIC_IN_MENU] != 2

    def _samples(self) -> int:
        """Return how many samples this frame has.

        A frame at 60 fps lasts 367.5 samples, so the half is carried over.
        """
        count, self._sample_debt = divmod(self._sample_debt + SAMPLE_RATE * (60 // self._rate), 60)
        return count
