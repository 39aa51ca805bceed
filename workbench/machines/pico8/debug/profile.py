"""Turns a program's count of cycles by line into costs by file line and by function."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.console import SourceLine
from workbench.console.debugging import FunctionCost, Profile
from workbench.formats.p8scii import to_unicode
from workbench.machines.pico8.program import Program
from workbench.p8lua.compiler import FunctionSpan
from workbench.p8lua.limits import LIMITS, UNITS, code_size

CYCLES_PER_SECOND = 1 << 23


def owners(program: Program) -> dict[int, FunctionSpan]:
    """Return the innermost function on each line. One that fits on a line shares its parent's."""
    main, *others = program.code.functions
    by_line = dict.fromkeys(range(1, main.last_line + 1), main)
    for span in sorted(others, key=lambda span: (span.first_line, -span.last_line)):
        parent = by_line[span.first_line]
        if span.first_line < span.last_line or parent is main:
            by_line |= dict.fromkeys(range(span.first_line, span.last_line + 1), span)
    return by_line


def spent(program: Program) -> Counter[int]:
    return Counter(dict(program.rt.spent.items()))


@dataclass
class Tally:
    """Cycles, which may come from several programs if the cart restarts or loads another."""

    lines: Counter[SourceLine] = field(default_factory=Counter)
    functions: Counter[tuple[str, SourceLine]] = field(default_factory=Counter)

    def add(self, program: Program, cycles_by_line: Counter[int]) -> None:
        functions = owners(program)
        for line, cycles in (+cycles_by_line).items():
            span = functions[line]
            self.lines[program.where(line)] += cycles
            self.functions[
                to_unicode(span.name.encode("latin-1")), program.where(span.first_line)
            ] += cycles

    def profile(self, program: Program, frames: int, rate: int) -> Profile:
        code, divisor = program.cart.code, max(frames, 1)
        return Profile(
            frames,
            CYCLES_PER_SECOND / rate,
            {line: cycles / divisor for line, cycles in self.lines.items()},
            [FunctionCost(*key, cycles / divisor) for key, cycles in self.functions.most_common()],
            dict(zip(UNITS, zip(code_size(code), LIMITS, strict=True), strict=True)),
        )
