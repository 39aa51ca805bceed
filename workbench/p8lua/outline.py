"""Finds places in a cart by its files' lines: where a breakpoint stops, and what a name means."""

from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from workbench.formats.cart import Cart
from workbench.p8lua import nodes as n
from workbench.p8lua.compiler import Compiled
from workbench.p8lua.scopes import in_scope
from workbench.p8lua.sites import Role

# A file, and a line as an editor counts it.
FileLine = tuple[Path, int]


class Outline:
    """Of a cart and its debuggable code. A *code line* counts with the includes expanded."""

    def __init__(self, cart: Cart, code: Compiled) -> None:
        self.cart, self.code = cart, code
        self._starts = [0, 0, *accumulate(len(each) + 1 for each in cart.code.split(b"\n"))]
        # A file can be included twice.
        self._code_lines: defaultdict[FileLine, list[int]] = defaultdict(list)
        for line in range(1, len(self._starts) - 1):
            self._code_lines[cart.origin(line)].append(line)
        self._sites_on: defaultdict[int, list[int]] = defaultdict(list)
        for number, site in enumerate(code.sites):
            self._sites_on[site.line].append(number)

    def is_of(self, path: Path, lines: list[bytes]) -> bool:
        """Tell whether these are the lines that were compiled, given all of a file's."""
        own, code = dict(enumerate(lines, 1)), self.cart.code.split(b"\n")
        return all(
            own.get(line, b"").strip() == code[numbers[0] - 1].strip()
            for (file, line), numbers in self._code_lines.items()
            if file == path
        )

    def stops(self, where: FileLine) -> list[int]:
        """Return the sites at which a breakpoint stops. They are all on one line of the file."""
        lines = self._code_lines.get(where, [])
        return [site for line in lines for site in self._stops_on(line) or self._moved(line)]

    def landing(self, where: FileLine) -> FileLine | None:
        """Return the line at which a breakpoint stops, or None if it has nowhere to."""
        sites = self.stops(where)
        return self.cart.origin(self.code.sites[sites[0]].line) if sites else None

    def mention(self, where: FileLine, column: int) -> tuple[dict[str, n.Binding], int] | None:
        """Return the locals in scope at a variable's name, and the number of the function there.

        `column` counts bytes from 0. None says that no variable's name starts at it.
        """
        for line in self._code_lines.get(where, []):
            if found := self.code.tree.mentions.get(self._starts[line] + column):
                return in_scope(found[0]), self.code.tree.functions.index(found[1])
        return None

    def functions(self) -> list[tuple[str, FileLine]]:
        """Return the functions that have names, such as `player.draw`, in the order of the code."""
        return [
            (f"{each.owner}." * bool(each.owner) + each.name, self.cart.origin(each.line))
            for each in self.code.tree.functions
            if " " not in each.name
        ]

    def definitions(self, where: FileLine, column: int, names: list[str]) -> list[FileLine]:
        """Return where a variable, or the last field of a path such as `a.b.c`, may be defined."""
        mention, name, is_field = self.mention(where, column), names[-1], len(names) > 1
        if mention and not is_field and name in mention[0]:
            return [self.cart.origin(mention[0][name].line)]
        if not (mention or is_field):
            return []
        spelled = [(text.replace(":", "."), place) for text, place in self.functions()]
        found = [place for text, place in spelled if text == ".".join(names)]
        if is_field and not found:
            found = [place for text, place in spelled if text.rpartition(".")[2] == name]
        assigned = self.code.tree.first_assignments.get((not is_field, name))
        if assigned and not (is_field and found):
            return [self.cart.origin(assigned)]
        return list(dict.fromkeys(found)) if is_field else []

    def _stops_on(self, line: int) -> list[int]:
        """A line with no statement of its own can still be a function's first, or its last."""
        for role in Role.OPENS_LINE, Role.ENTERS, Role.STATEMENT | Role.LEAVES:
            on_line = self._sites_on.get(line, [])
            if found := [each for each in on_line if self.code.sites[each].role & role]:
                return found
        return []

    def _moved(self, line: int) -> list[int]:
        """Move to the start of the statement, or else to its function's next line, or its last."""
        spans = enumerate(self.code.functions)
        function = max(n for n, each in spans if each.first_line <= line <= each.last_line)
        path = self.cart.origin(line)[0]
        own = [
            each
            for each in self.code.sites
            if each.function == function and self.cart.origin(each.line)[0] == path
        ]
        around = [each.line for each in own if each.line < line <= each.last_line]
        later = [each.line for each in own if each.line > line]
        # After a file's last statement there is nothing that the user can have meant.
        earlier = [each.line for each in own if function]
        chosen = max(around, default=0) or min(later, default=0) or max(earlier, default=0)
        return self._stops_on(chosen)
