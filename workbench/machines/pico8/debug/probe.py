"""Drives probe.lua for one program."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.console.debugging import (
    LEVELS_PER_THREAD,
    Breakpoint,
    Bytes,
    Mark,
    MarkedFault,
    Steps,
)
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.prompt import TypedLine, compile_line
from workbench.machines.pico8.debug.state import LUA_FOLDER, tools_of
from workbench.machines.pico8.program import Program
from workbench.machines.sandbox import LuaValue
from workbench.p8lua.compiler import Compiled, compile_cart
from workbench.p8lua.sites import Role

# A frame's cycles allow fewer than this.
MOST_VISITS = 1 << 20
NO_LOG = np.zeros((0, 4), np.int32)

# Gives a pin's entries in a Reading.
Pin = Callable[[], tuple[float, str]]


@lru_cache(maxsize=8)
def site_columns(code: Compiled) -> NDArray[np.int32]:
    """Return a row for each field of the sites."""
    return np.ascontiguousarray(np.array(code.sites, np.int32).reshape(-1, 5).T)


def may_call(expression: str) -> bool:
    return any(each in expression for each in "({'\"[")


class Probe:
    def __init__(self, program: Program, ram: Bytes) -> None:
        self.program, self.tools, sandbox = program, tools_of(program, ram), program.sandbox
        self.lines, _, self.functions, self.cycles, self.roles = site_columns(program.code)
        self._log, self.visits = NO_LOG, 0
        # Why conditions have failed, by their places among the breakpoints.
        self.problems: dict[int, str] = {}
        self.lua = sandbox.run(
            LUA_FOLDER / "probe.lua",
            program.rt,
            sandbox.pointer(ram),
            MOST_VISITS,
            *(sandbox.pointer(each, "int32_t*") for each in (self.functions, self.roles)),
            *map(int, (Role.ENTERS, Role.LEAVES, Role.HAS_EFFECT)),
            LEVELS_PER_THREAD,
            self.tools.values.arguments,
        )

    def begin_frame(self, frame: int, logs: bool, profiles: bool, pause_before: int) -> None:
        """Prepare for a frame. A log is 16 MB, so only a frame that `logs` has one."""
        self._log = np.zeros((MOST_VISITS, 4), np.int32) if logs else NO_LOG
        log = self.program.sandbox.pointer(self._log, "int32_t*") if logs else None
        self.lua.begin_frame(frame, log, profiles, pause_before)

    def drop_log(self) -> None:
        self._log = NO_LOG

    @property
    def log(self) -> NDArray[np.int32]:
        """The last frame's visits: sites, depths, coroutines, and the built-ins' cycles so far."""
        return self._log[: self.visits].T

    def pin(self, text: str) -> Pin:
        try:
            line, run = self._expression(text, "between frames")
        except WorkbenchError as error:
            problem = str(error)
            return lambda: (math.nan, problem)
        evaluate = self.lua.pin(run, may_call(text))

        def read() -> tuple[float, str]:
            why, value, spelled = evaluate()
            if why != b"returned":
                return math.nan, line.explain(why, value)
            return math.nan if value is None else value, to_unicode(spelled)

        return read

    def break_at(self, breakpoints: Sequence[Breakpoint]) -> None:
        for number, (where, condition) in enumerate(breakpoints):
            sites = self.tools.outline.stops(where)
            test = self._condition(number, condition) if sites and condition.strip() else True
            for site in sites if test else ():
                self.lua.break_at(site, test)

    def steps(self, restarts: bool) -> Steps:
        sites, depths, threads, _ = self.log.copy()
        wanted = Role.STATEMENT, Role.ENTERS, Role.LEAVES, Role.TAIL_CALL, Role.WRITES_VALUE
        roles = self.roles[sites]
        statements, enters, leaves, tail_calls, values = (roles & role != 0 for role in wanted)
        failures = [
            MarkedFault(Mark(*mark), self.program.fault_from(message, stack))
            for message, stack, *mark in (each.values() for each in self.lua.failures.values())
        ]
        flags = statements, enters, leaves, tail_calls, values, roles & Role.WRITES_RAM != 0
        hits, endings = list(self.lua.hits.values()), dict(self.lua.endings.items())
        return Steps(sites, depths, threads, *flags, hits, endings, failures, restarts)

    def _condition(self, number: int, text: str) -> LuaValue:
        try:
            line, run = self._expression(text, "at this line")
        except WorkbenchError as error:
            self.problems[number] = str(error)
            return None

        def complain(why: bytes, problem: bytes) -> None:
            self.problems[number] = line.explain(why, problem)

        return self.lua.condition(run, may_call(text), complain)

    def _expression(self, text: str, place: str) -> tuple[TypedLine, LuaValue]:
        """Compile a pin or a condition. It fails if it reads a global that the cart never names."""
        line, (globals_, locals_), unknown = compile_line(text, False), self._names, {}
        sites = compile_cart(b"return " + from_unicode(text), debuggable=True).sites
        if any(each.role & Role.HAS_EFFECT for each in sites):
            raise WorkbenchError("a pin or a condition cannot change a variable or a table")
        for name in {name for _, name in line.code.glossary.globals} - globals_:
            reason = f"the cart has no variable called {name}"
            if name in locals_:
                reason = f"{name} is a local, and is not in scope {place}"
            unknown[name.encode("latin-1")] = reason.encode("latin-1")
        return line, line.runnable(self.tools, unknown)

    @cached_property
    def _names(self) -> tuple[set[str], set[str]]:
        """The names of the globals and of the locals in the cart's code."""
        code = self.program.code
        variables = (variable for variable, _ in code.tree.mentions.values() if variable)
        return {name for _, name in code.glossary.globals}, {each.name for each in variables}
