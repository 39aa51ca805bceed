"""Adds up the cycles that a program's lines and functions have spent."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.console import SourceLine
from workbench.console.debugging import FunctionCost, Profile
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.debug.probe import Probe
from workbench.machines.pico8.program import Program
from workbench.p8lua.compiler import FunctionSpan
from workbench.p8lua.sites import Role
from workbench.p8lua.tokens import tokens_by_line

CYCLES_PER_SECOND = 1 << 23
# Callers beyond this many distinct depths are left out of the inclusive figures.
DEEPEST_CALLER = 40

# A function's name, and where it starts.
FunctionKey = tuple[str, SourceLine]


@lru_cache(maxsize=4)
def owners(functions: tuple[FunctionSpan, ...]) -> dict[int, int]:
    """Return the number of the innermost function on each line."""
    by_line = dict.fromkeys(range(1, functions[0].last_line + 1), 0)
    for number, span in enumerate(functions[1:], 1):
        by_line |= dict.fromkeys(range(span.first_line, span.last_line + 1), number)
    return by_line


def inclusive_cycles(
    functions: NDArray[np.int32], depths: NDArray[np.int32], cycles: NDArray[np.int32], count: int
) -> NDArray[np.float64]:
    """Charge each visit's cycles to every function on the stack, and to a recursive one once."""
    totals, indices, outer = np.zeros(count), np.arange(len(depths)), list[NDArray[np.int64]]()
    for depth in np.unique(depths)[:DEEPEST_CALLER]:
        latest = np.maximum.accumulate(np.where(depths <= depth, indices, 0))
        holders = np.where((depths[latest] == depth) & (depths >= depth), functions[latest], -1)
        is_new = holders >= 0
        for each in outer:
            is_new &= each != holders
        totals += np.bincount(holders[is_new], cycles[is_new], count)
        outer.append(holders)
    return totals


def _function(program: Program, number: int) -> FunctionKey:
    span = program.code.functions[number]
    return to_unicode(span.name.encode("latin-1")), program.where(span.first_line)


@dataclass
class Tally:
    """Cycles, which may come from several programs if the cart restarts or loads another."""

    frames: int = 0
    lines: Counter[SourceLine] = field(default_factory=Counter)
    own: Counter[FunctionKey] = field(default_factory=Counter)
    inclusive: Counter[FunctionKey] = field(default_factory=Counter)
    calls: Counter[FunctionKey] = field(default_factory=Counter)

    def add(self, probe: Probe) -> None:
        """Add the frame that the probe has just logged."""
        program, (sites, depths, _, built_ins) = probe.program, probe.log
        count, owner = len(program.code.functions), owners(tuple(program.code.functions))
        functions, cycles = probe.functions[sites], probe.cycles[sites]
        by_line = np.bincount(probe.lines[sites], cycles, len(owner) + 2)
        own, spent = np.bincount(functions, cycles, count), dict(probe.lua.spent.items())
        for line, charged in spent.items():
            by_line[line] += charged
            own[owner.get(line, 0)] += charged
        # A built-in is charged to the visit before it, which is nearly always its own statement.
        end = built_ins[:1].sum() + sum(spent.values())
        charged = np.diff(built_ins, append=end).clip(0) if len(sites) else built_ins
        inclusive = np.maximum(inclusive_cycles(functions, depths, cycles + charged, count), own)
        calls = np.bincount(functions[probe.roles[sites] & Role.ENTERS != 0], minlength=count)
        self.frames += 1
        for line in np.flatnonzero(by_line).tolist():
            self.lines[program.where(line)] += int(by_line[line])
        for number in np.flatnonzero(inclusive).tolist():
            function = _function(program, number)
            self.own[function] += int(own[number])
            self.inclusive[function] += int(inclusive[number])
            self.calls[function] += int(calls[number])

    def profile(self, program: Program, rate: int) -> Profile:
        frames, tokens = max(self.frames, 1), Counter[FunctionKey]()
        owner = owners(tuple(program.code.functions))
        for line, count in tokens_by_line(program.cart.code).items():
            tokens[_function(program, owner.get(line, 0))] += count
        functions = [
            FunctionCost(
                *each,
                self.own[each] / frames,
                self.inclusive[each] / frames,
                self.calls[each] / frames,
                tokens[each],
            )
            for each in sorted({*self.own, *tokens}, key=lambda each: (-self.own[each], each[1]))
        ]
        lines = {line: cycles / frames for line, cycles in self.lines.items()}
        return Profile(self.frames, CYCLES_PER_SECOND / rate, lines, functions)
