"""Resolves names to variables while the parser reads."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.p8lua.lexer import Token
from workbench.p8lua.nodes import Binding, Constant, Function, Index, Label, Name

# PICO-8 copies these into locals ahead of the cart's code, so they work under any `_ENV`.
BUILT_IN_LOCALS = (
    "time sub chr ord tostr tonum add del deli clip color pal palt fillp pget pset sget sset "
    "fget fset circ circfill rect rectfill oval ovalfill line spr sspr mget mset tline peek poke "
    "peek2 poke2 peek4 poke4 memcpy memset max min mid flr ceil cos sin atan2 srand band bor bxor "
    "bnot shl shr lshr rotl rotr"
).split()


def in_scope(latest: Binding | None) -> dict[str, Binding]:
    """Return the locals that names refer to, at a place where this one was declared last."""
    found: dict[str, Binding] = {}
    while latest:
        found.setdefault(latest.name, latest)
        latest = latest.previous
    return found


class Scopes:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._open_functions: list[Function] = []
        self._blocks = [{name: Binding(name, 0) for name in (*BUILT_IN_LOCALS, "_ENV")}]
        self._labels: list[dict[str, Label]] = []
        self._latest: Binding | None = None
        self._numbers = itertools.count(1)
        self.mentions: dict[int, tuple[Binding | None, Function]] = {}

    @property
    def function(self) -> Function:
        return self._open_functions[-1]

    @contextmanager
    def block(self) -> Iterator[None]:
        latest = self._latest
        self._blocks.append({})
        yield
        self._blocks.pop()
        self._latest = latest

    @contextmanager
    def inside(self, function: Function) -> Iterator[None]:
        self.functions.append(function)
        self._open_functions.append(function)
        function.depth, function.outer = len(self._open_functions), self._latest
        self._labels.append({})
        with self.block():
            yield
        self._labels.pop()
        self._open_functions.pop()

    def declare(self, name: Token) -> Binding:
        variable = Binding(name.text, len(self._open_functions), len(self._blocks) == 2)
        variable.number, variable.line = next(self._numbers), name.line
        variable.previous = self._latest
        self._blocks[-1][name.text] = self._latest = variable
        self.mention(name)
        return variable

    def mention(self, name: Token) -> None:
        self.mentions[name.start] = self._latest, self.function

    def resolve(self, name: str, line: int) -> Name | Index:
        for block in reversed(self._blocks):
            if variable := block.get(name):
                if variable.depth:
                    for function in self._open_functions[variable.depth :]:
                        function.upvalues.add(variable)
                return Name(line, variable)
        return Index(line, self.resolve("_ENV", line), Constant(line, name))

    def place(self, label: Label) -> Label:
        earlier = self._labels[-1].get(label.name)
        # The earlier one may be in an outer block, and still be jumped to from further on.
        if earlier:
            earlier.starts_loop = True
        self._labels[-1][label.name] = label
        return label

    def jump_to(self, name: str) -> None:
        if label := self._labels[-1].get(name):
            label.starts_loop = True
