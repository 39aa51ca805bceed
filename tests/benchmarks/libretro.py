"""Times a cart on a libretro core, in a child process, since a core may hang or crash."""

import ctypes
import multiprocessing
import os
import re
import signal
import tempfile
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numba

Clock = Callable[[], float]

PATIENCE_SECONDS = 5
# How many frames are watched for movement.
WATCHED_FRAMES = 30
GET_SYSTEM_DIRECTORY, SET_PIXEL_FORMAT, GET_SAVE_DIRECTORY = 9, 10, 31
JOYPAD, ALL_BUTTONS = 1, 256
# libretro's numbers for left, right, up, down, B (O) and A (X).
BUTTON_IDS = (6, 7, 4, 5, 0, 8)
# The interface cannot report that a cart failed, but cores print Lua's message.
LUA_ERROR = re.compile(rb'\[string ".*"\]:\d+: .*')
HERE = ctypes.create_string_buffer(b".")


class Plan(NamedTuple):
    # For each of a cart's frames: the buttons held, and how many calls of `retro_run` it takes.
    frames: list[tuple[int, int]]
    # The picture should still be moving at the end. A cart may also stop without a message.
    animated: bool


class CoreError(Exception):
    """The core did not play the cart to the end."""


class GameInfo(ctypes.Structure):
    _fields_ = (
        ("path", ctypes.c_char_p),
        ("data", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("meta", ctypes.c_char_p),
    )


@cache
def callbacks() -> dict[str, Any]:
    """Return the front end's callbacks as machine code, so that no Python runs inside a frame."""
    folder = ctypes.addressof(HERE)

    def environment(command: int, data: Any) -> bool:
        if command in (GET_SYSTEM_DIRECTORY, GET_SAVE_DIRECTORY):
            data[0] = folder
            return True
        return command == SET_PIXEL_FORMAT

    native = numba.cfunc
    return {
        "environment": native("boolean(uint32, CPointer(intp))")(environment),
        "video_refresh": native("void(voidptr, uint32, uint32, uintp)")(
            lambda _p, _w, _h, _s: None
        ),
        "audio_sample": native("void(int16, int16)")(lambda _left, _right: None),
        "audio_sample_batch": native("uintp(voidptr, uintp)")(lambda _, count: count),
        "input_poll": native("void()")(lambda: None),
        "input_state": holding(0),
    }


@cache
def holding(buttons: int) -> Any:
    """Return an input callback that reports these PICO-8 buttons."""
    held = sum(1 << number for bit, number in enumerate(BUTTON_IDS) if buttons >> bit & 1)

    def state(port: int, device: int, _index: int, number: int) -> int:
        if port != 0 or device != JOYPAD:
            return 0
        return held if number == ALL_BUTTONS else held >> number & 1

    return numba.cfunc("int16(uint32, uint32, uint32, uint32)")(state)


def time_core(core: Path, cart: Path, data: bytes, plan: Plan, clock: Clock) -> list[float]:
    """Return the seconds that each frame of the plan takes. `data` is the cart as .p8 text."""
    return play_on_core(core, cart, data, plan, clock)[0]


def play_on_core(
    core: Path, cart: Path, data: bytes, plan: Plan, clock: Clock
) -> tuple[list[float], bytes]:
    """Like `time_core`, but also return what was printed."""
    # Compiled here once, rather than in every child.
    callbacks()
    for buttons, _ in plan.frames:
        holding(buttons)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder, receiver:
        arguments = (core.resolve(), cart.resolve(), data, plan, clock, folder, sender)
        child = context.Process(target=_play, args=arguments)
        child.start()
        sender.close()
        try:
            seconds, moving = receiver.recv()
        except EOFError:
            seconds, moving = [], False
        child.join()
        if not seconds:
            raise CoreError("hangs" if child.exitcode == -signal.SIGALRM else "crashes")
        printed = Path(folder, "output").read_bytes()
        if LUA_ERROR.search(printed):
            raise CoreError("stops with a Lua error")
        if plan.animated and not moving:
            raise CoreError("stops drawing")
        return seconds, printed


def _play(
    core: Path, cart: Path, data: bytes, plan: Plan, clock: Clock, folder: str, sender: Connection
) -> None:
    os.chdir(folder)
    output = os.open("output", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(PATIENCE_SECONDS)
    library = ctypes.CDLL(str(core))
    for name, callback in callbacks().items():
        getattr(library, f"retro_set_{name}")(ctypes.c_void_p(callback.address))
    library.retro_init()
    game = GameInfo(os.fsencode(cart), data, len(data), None)
    library.retro_load_game.restype = ctypes.c_bool
    if not library.retro_load_game(ctypes.byref(game)):
        return
    library.retro_get_system_av_info(ctypes.create_string_buffer(64))
    run = library.retro_run
    # FAKE-08 spends its first call on loading.
    run()
    seconds = []
    for buttons, calls in plan.frames:
        library.retro_set_input_state(ctypes.c_void_p(holding(buttons).address))
        signal.alarm(PATIENCE_SECONDS)
        start = clock()
        for _ in range(calls):
            run()
        seconds.append(clock() - start)
    moving = _is_moving(library)
    ctypes.CDLL(None).fflush(None)
    sender.send((seconds, moving))


def _is_moving(library: ctypes.CDLL) -> bool:
    pictures = set()

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint, ctypes.c_size_t)
    def look(address: int | None, _width: int, height: int, pitch: int) -> None:
        if address:
            pictures.add(ctypes.string_at(address, height * pitch))

    library.retro_set_video_refresh(look)
    for _ in range(2 * WATCHED_FRAMES):
        signal.alarm(PATIENCE_SECONDS)
        library.retro_run()
        if len(pictures) > 1:
            return True
    return False
