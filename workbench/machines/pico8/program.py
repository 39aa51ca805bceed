"""One run of one cart: its compiled code, and the Lua state that it lives in."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.console import Fault, SourceLine
from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.graphics import api as graphics
from workbench.machines.sandbox import LuaValue, Sandbox
from workbench.p8lua import fixed
from workbench.p8lua.compiler import Compiled, compile_cart
from workbench.p8lua.lexer import LuaSyntaxError

LUA_FOLDER = Path(__file__).with_name("lua")
# The position that LuaJIT puts in front of a message, in the cart or in one of our files.
POSITION = re.compile(r"(?:cart|[\w.]+\.lua):(\d+): ")
LONGEST_MESSAGE = 2000

# `run` and every replay start the same code again.
compile_once = lru_cache(maxsize=8)(compile_cart)


def syntax_error(cart: Cart, line: int, message: str) -> WorkbenchError:
    return WorkbenchError(str(Fault(f"syntax error: {message}", SourceLine(*cart.origin(line)))))


def compiled(cart: Cart, debuggable: bool) -> Compiled:
    try:
        return compile_once(cart.code, debuggable, lifts=True)
    except LuaSyntaxError as error:
        raise syntax_error(cart, error.line, error.message) from None


class Program:
    """A cart's code, loaded and ready for its first frame.

    `host` holds what `system.lua` calls. `adjust` may change the API before the cart sees it.
    """

    def __init__(
        self,
        cart: Cart,
        code: Compiled,
        ram: NDArray[np.uint8],
        host: dict[str, Callable[..., object]],
        adjust: Callable[["Program"], None] | None = None,
    ) -> None:
        self.cart, self.code = cart, code
        self.fault: Fault | None = None
        self._is_starting, self._lose_coroutine = True, host["lose_coroutine"]
        # The debugger's, once it has needed them.
        self.tools: object = None
        self.sandbox = sandbox = Sandbox()
        # The runtime's own functions, and the cart's globals.
        self.rt = rt = sandbox.run(LUA_FOLDER / "runtime.lua", host["play_text"])
        self.api = api = sandbox.table()
        memory = sandbox.pointer(ram)
        tables = (sandbox.pointer(each, "int32_t*") for each in (fixed.SINE, fixed.ARCTANGENT))
        reports = sandbox.table(
            describe=self._describe, fail=self._fail, lose=self._lose, trace=self._trace
        )

        def load(name: str, *extras: LuaValue) -> None:
            sandbox.run(LUA_FOLDER / f"{name}.lua", rt, api, *extras)

        load("budget")
        load("numbers")
        load("order", sandbox.key_order(lowest_index=1, charge=rt.charge))
        load("scheduler")
        load("tables")
        graphics.install(sandbox, ram, rt, api)
        load("operators")
        load("maths", memory, *tables)
        load("strings")
        load("input", memory)
        load("faults", reports)
        load("footprint")
        load("system", sandbox.table(**host))
        load("loader")
        if adjust:
            adjust(self)
        rt.seal()
        for chunk in code.lifted:
            self._load(chunk)()
        rt.start(self._load(code.lua))
        self.frame: Callable[[int], tuple[bytes, bool, int, float]] = rt.frame

    def is_starting(self, screen: NDArray[np.uint8]) -> bool:
        """Tell whether the top-level code or `_init` has yet to finish, and is no main loop.

        A cart's own main loop is not a `for`. It flips, or else draws in a cart with no `_draw`.
        """
        if self._is_starting and self.rt.starting:
            has_flipped, has_callbacks, stack = self.rt.has_looped()
            lines, loops = [frame[1] for frame in stack.values()], self.code.open_loops
            is_in_loop = any(first <= line <= last for line in lines for first, last in loops)
            shows = has_flipped or (not has_callbacks and screen.any())
            self._is_starting = not (is_in_loop and shows)
        else:
            self._is_starting = False
        return self._is_starting

    def _load(self, chunk: bytes) -> LuaValue:
        main, problem = self.rt.load(chunk, b"=cart")
        if main is None:
            position = POSITION.match(problem.decode("latin-1"))
            line = int(position[1]) if position else 1
            raise syntax_error(self.cart, line, self._in_cart_terms(problem, line))
        return main

    def where(self, line: int) -> SourceLine:
        return SourceLine(*self.cart.origin(line))

    def fault_from(self, message: bytes, stack: LuaValue) -> Fault:
        frames = [tuple(frame.values()) for frame in stack.values()]
        if frames and frames[0][0] < 0:
            # LuaJIT forgets where a dead coroutine was, but its message says.
            position = POSITION.match(message.decode("latin-1"))
            frames[0] = int(position[1]) if position else frames[0][1], *frames[0][1:]
        calls = tuple(
            (to_unicode(self.code.function_at(first, last).encode("latin-1")), self.where(line))
            for line, first, last in frames
        )
        text = self._in_cart_terms(message, frames[0][0] if frames else 0)
        return Fault(text, calls[0][1] if calls else None, calls)

    def _in_cart_terms(self, message: bytes, line: int) -> str:
        text = message[-LONGEST_MESSAGE:].decode("latin-1")
        if position := POSITION.match(text):
            text = text[position.end() :]
        return to_unicode(self.code.glossary.in_cart_terms(text, line).encode("latin-1"))

    def _describe(self, message: bytes, stack: LuaValue) -> bytes:
        return for_cart(str(self.fault_from(message, stack)))

    def _lose(self, message: bytes, stack: LuaValue) -> bytes:
        self._lose_coroutine(fault := self.fault_from(message, stack))
        return for_cart(str(fault))

    def _fail(self, message: bytes, stack: LuaValue) -> None:
        self.fault = self.fault_from(message, stack)

    def _trace(self, message: bytes, stack: LuaValue) -> bytes:
        calls = [f"{name} line {at.line}" for name, at in self.fault_from(b"", stack).stack]
        return b"\n".join(filter(None, [message, *map(for_cart, calls)]))


def for_cart(text: str) -> bytes:
    return text.encode("ascii", errors="replace")
