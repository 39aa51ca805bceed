"""The syntax tree. Names are already resolved: a global is an index into `_ENV`."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Binding:
    name: str
    # How many functions enclose the declaration. The cart's top level is 1, and PICO-8's own
    # locals, which lie outside the cart, are 0.
    depth: int
    # Declared directly in the cart's outermost block.
    outermost: bool = False
    # Assigned anywhere after its declaration.
    reassigned: bool = False
    # Rises with each declaration in the cart, so of two in scope the higher hides the other.
    number: int = 0
    line: int = 0
    # The local that was declared last among those in scope at its declaration.
    previous: Binding | None = field(default=None, repr=False)


@dataclass(eq=False, slots=True)
class Node:
    line: int


@dataclass(eq=False, slots=True)
class Constant(Node):
    value: bool | float | str | None


@dataclass(eq=False, slots=True)
class Varargs(Node):
    pass


@dataclass(eq=False, slots=True)
class Name(Node):
    variable: Binding


@dataclass(eq=False, slots=True)
class Index(Node):
    table: Expression
    key: Expression


@dataclass(eq=False, slots=True)
class Call(Node):
    target: Expression
    arguments: list[Expression]
    # For `target:method(...)`.
    method: str | None = None


@dataclass(eq=False, slots=True)
class Function(Node):
    parameters: list[Binding] = field(default_factory=list)
    takes_varargs: bool = False
    body: Block = field(default_factory=list)
    last_line: int = 0
    name: str = "anonymous function"
    # For one in a table constructor, the name that the table is given.
    owner: str = ""
    # 1 for the main chunk, 2 for a function in that, and so on.
    depth: int = 1
    # How many `if` tests, binary operators and loops its own code has.
    branches: int = 0
    operators: int = 0
    loops: int = 0
    upvalues: set[Binding] = field(default_factory=set)
    # The last of the locals in scope where it is written.
    outer: Binding | None = field(default=None, repr=False)

    @property
    def is_tangled(self) -> bool:
        """Tell whether the JIT should not inline it: it would compile each path at each call."""
        return self.branches >= 6 and self.operators >= 60 and not self.loops


@dataclass(eq=False, slots=True)
class Table(Node):
    # A key of None is the next position of the list.
    fields: list[tuple[Expression | None, Expression]]


@dataclass(eq=False, slots=True)
class Unary(Node):
    operator: str
    operand: Expression


@dataclass(eq=False, slots=True)
class Binary(Node):
    operator: str
    left: Expression
    right: Expression


@dataclass(eq=False, slots=True)
class Brackets(Node):
    """An expression in brackets, which cut a call's results down to one."""

    inner: Expression


@dataclass(eq=False, slots=True)
class Local(Node):
    variables: list[Binding]
    values: list[Expression]


@dataclass(eq=False, slots=True)
class Assign(Node):
    targets: list[Name | Index]
    values: list[Expression]


@dataclass(eq=False, slots=True)
class CompoundAssign(Node):
    target: Name | Index
    operator: str
    value: Expression


@dataclass(eq=False, slots=True)
class LocalFunction(Node):
    variable: Binding
    function: Function


@dataclass(eq=False, slots=True)
class If(Node):
    # The `else` branch has no condition.
    branches: list[tuple[Expression | None, Block]]


@dataclass(eq=False, slots=True)
class While(Node):
    condition: Expression
    body: Block


@dataclass(eq=False, slots=True)
class Repeat(Node):
    body: Block
    condition: Expression


@dataclass(eq=False, slots=True)
class NumericFor(Node):
    variable: Binding
    # Start, limit and perhaps a step.
    bounds: list[Expression]
    body: Block


@dataclass(eq=False, slots=True)
class GenericFor(Node):
    variables: list[Binding]
    values: list[Expression]
    body: Block


@dataclass(eq=False, slots=True)
class Do(Node):
    body: Block


@dataclass(eq=False, slots=True)
class Return(Node):
    values: list[Expression]


@dataclass(eq=False, slots=True)
class Break(Node):
    pass


@dataclass(eq=False, slots=True)
class Goto(Node):
    label: str


@dataclass(eq=False, slots=True)
class Label(Node):
    name: str
    # Some later `goto` jumps back here.
    starts_loop: bool = False


@dataclass(slots=True)
class Chunk:
    main: Function
    # Every function, `main` included.
    functions: list[Function]
    # `_init`, `_update`, `_update60` and `_draw`, as seen from the end of the cart.
    callbacks: list[Expression]
    # For each variable's name and each `...`, by its offset in the code: the last of the locals in
    # scope there, and the function that it is in.
    mentions: dict[int, tuple[Binding | None, Function]]
    # The line of the first assignment to each global, and to each name of a field.
    first_assignments: dict[tuple[bool, str], int]


Expression = Constant | Varargs | Name | Index | Call | Function | Table | Unary | Binary | Brackets
Simple = Local | Assign | CompoundAssign | LocalFunction | Call | Return | Break | Goto | Label
Compound = If | While | Repeat | NumericFor | GenericFor | Do
Statement = Simple | Compound
Block = list[Statement]
