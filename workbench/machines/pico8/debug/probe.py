"""Drives probe.lua for one program."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.console.debugging import Breakpoint, Bytes, Steps
from workbench.formats.p8scii import from_unicode
from workbench.machines.pico8.debug.prompt import compile_line, runnable
from workbench.machines.pico8.debug.state import LUA_FOLDER, tools_of
from workbench.machines.pico8.program import Program
from workbench.machines.sandbox import LuaValue
from workbench.p8lua.sites import Role

# A frame's cycles allow fewer than this.
MOST_VISITS = 1 << 20
NO_LOG = np.zeros((0, 3), np.int32)


class Probe:
    def __init__(self, program: Program, ram: Bytes) -> None:
        self.program, self.tools = program, tools_of(program, ram)
        sandbox, sites = program.sandbox, program.code.sites
        # A column for each field of the sites.
        self.lines, self.last_lines, self.functions, self.cycles, self.roles = (
            np.array(sites, np.int64).reshape(-1, 5).T
        )
        self._log, self.visits = NO_LOG, 0
        changes_depth = self.roles & (Role.ENTERS | Role.LEAVES) != 0
        by_site = (dict(enumerate(each.tolist())) for each in (self.functions, changes_depth))
        self.lua = sandbox.run(
            LUA_FOLDER / "probe.lua",
            program.rt,
            sandbox.pointer(ram),
            MOST_VISITS,
            *map(sandbox.lua.table_from, by_site),
        )

    def begin_frame(
        self, frame: int, visits: bool, logs: bool, profiles: bool, pause_before: int
    ) -> None:
        """Prepare for a frame. A log is 12 MB, so only a frame that `logs` has one."""
        self._log = np.zeros((MOST_VISITS, 3), np.int32) if logs else NO_LOG
        log = self.program.sandbox.pointer(self._log, "int32_t*") if logs else None
        self.lua.begin_frame(frame, visits, log, profiles, pause_before)

    def drop_log(self) -> None:
        self._log = NO_LOG

    @property
    def log(self) -> NDArray[np.int32]:
        """Each visit's site in the last frame, its depth, and the built-ins' cycles before it."""
        return self._log[: self.visits].T

    def expression(self, text: str, sees_locals: bool) -> LuaValue:
        run = runnable(self.tools, compile_line(from_unicode(text), allows_statements=False))
        return self.lua.quietly(run, any(each in text for each in "({'\"["), sees_locals)

    def break_at(self, breakpoints: Sequence[Breakpoint]) -> None:
        """Set the breakpoints.

        A breakpoint is at the first statement on its line, or else on the next line with one.
        """
        numbers = np.flatnonzero(self.roles & Role.STATEMENT).tolist()
        # The statements of a function that fits on one line matter more than its definition.
        numbers.sort(key=lambda site: -self.functions[site])
        places = [(site, self.program.where(int(self.lines[site]))) for site in numbers]
        for (path, line), condition in breakpoints:
            here = [(at.line, site) for site, at in places if at.path == path and at.line >= line]
            if here:
                test = self.expression(condition, sees_locals=True) if condition.strip() else True
                self.lua.break_at(min(here, key=lambda each: each[0])[1], test)

    def steps(self, fault_line: int | None) -> Steps:
        sites, depths, _ = self.log
        roles = self.roles[sites]
        wanted = Role.STATEMENT, Role.ENTERS, Role.TAIL_CALL, Role.WRITES_VALUE, Role.WRITES_RAM
        statements, enters, tail_calls, values, ram = (roles & role != 0 for role in wanted)
        line = fault_line or -1
        failed = np.flatnonzero(
            statements & (self.lines[sites] <= line) & (line <= self.last_lines[sites])
        )
        hits, failure = list(self.lua.hits.values()), int(failed[-1]) if len(failed) else None
        return Steps(depths.copy(), statements, enters, tail_calls, values, ram, hits, failure)
