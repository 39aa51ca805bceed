"""A user's breakpoints, which keep to lines that can stop, and follow their code through edits."""

import difflib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from workbench.console import SourceLine
from workbench.console.debugging import Breakpoint
from workbench.formats.cart import Cart
from workbench.p8lua.compiler import compile_cart
from workbench.p8lua.outline import Outline


def outlines_of(carts: Iterable[Cart]) -> dict[Path, Outline]:
    """Return, for each file of these carts, the outline of the first that has it."""
    outlines = [Outline(cart, _compiled(cart.code, True)) for cart in carts]
    return {path: each for each in outlines[::-1] for path in each.cart.sources}


_compiled = lru_cache(maxsize=4)(compile_cart)


def landing(outline: Outline, where: SourceLine) -> SourceLine | None:
    found = outline.landing(where)
    return found and SourceLine(*found)


class Breakpoints(dict[SourceLine, str]):
    """Conditions by line, with "" for none."""

    def listed(self) -> tuple[Breakpoint, ...]:
        return tuple(Breakpoint(*each) for each in sorted(self.items()))

    def toggle(self, where: SourceLine) -> None:
        if self.pop(where, None) is None:
            self[where] = ""

    def land(self, path: Path, outline: Outline) -> list[tuple[SourceLine, SourceLine | None]]:
        """Move a file's breakpoints to where they stop. Return those that moved, or had to go."""
        moves = [(each, landing(outline, each)) for each in self if each.path == path]
        moves = [(old, new) for old, new in moves if old != new]
        for old, new in moves:
            condition = self.pop(old)
            if new:
                self[new] = condition or self.get(new, "")
        return moves

    def follow_edit(self, path: Path, old: list[str], new: list[str]) -> None:
        """Keep a file's breakpoints on their code, given all its lines before and after."""
        own = {where: self.pop(where) for where in list(self) if where.path == path}
        edits = difflib.SequenceMatcher(None, old, new).get_opcodes() if own else []
        for where, condition in own.items():
            index = where.line - 1
            for _, start, end, new_start, new_end in edits:
                if start <= index < end:
                    line = min(new_start + index - start, max(new_end - 1, new_start)) + 1
                    self[where._replace(line=line)] = condition
