"""Resolves names to variables while the parser reads."""

from collections.abc import Iterator
from contextlib import contextmanager

from workbench.p8lua.nodes import Binding, Constant, Function, Index, Label, Name

# PICO-8 copies these into locals ahead of the cart's code, so they work under any `_ENV`.
BUILT_IN_LOCALS = (
    "time sub chr ord tostr tonum add del deli clip color pal palt fillp pget pset sget sset "
    "fget fset circ circfill rect rectfill oval ovalfill line spr sspr mget mset tline peek poke "
    "peek2 poke2 peek4 poke4 memcpy memset max min mid flr ceil cos sin atan2 srand band bor bxor "
    "bnot shl shr lshr rotl rotr"
).split()


class Scopes:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._open_functions: list[Function] = []
        self._blocks = [{name: Binding(name, 0) for name in (*BUILT_IN_LOCALS, "_ENV")}]
        self._labels: list[dict[str, Label]] = []

    @property
    def function(self) -> Function:
        return self._open_functions[-1]

    @contextmanager
    def block(self) -> Iterator[None]:
        self._blocks.append({})
        yield
        self._blocks.pop()

    @contextmanager
    def inside(self, function: Function) -> Iterator[None]:
        self.functions.append(function)
        self._open_functions.append(function)
        function.depth = len(self._open_functions)
        self._labels.append({})
        with self.block():
            yield
        self._labels.pop()
        self._open_functions.pop()

    def declare(self, name: str) -> Binding:
        variable = Binding(name, len(self._open_functions), outermost=len(self._blocks) == 2)
        self._blocks[-1][name] = variable
        return variable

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
