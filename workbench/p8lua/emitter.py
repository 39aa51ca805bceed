"""Turns statements into LuaJIT source that counts cycles and can be pre-empted.

`budget` counts down. A run of statements is paid for at its start, and wherever code can repeat,
`overrun()` is called once the budget is spent.
"""

from collections import Counter, defaultdict
from collections.abc import Callable

from workbench.p8lua import nodes as n
from workbench.p8lua import operators as op
from workbench.p8lua.expressions import Code, ExpressionEmitter, literal
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.lifting import Lifting
from workbench.p8lua.naming import LABEL_PREFIX, identifier, identity, last_name
from workbench.p8lua.sites import (
    CHANGES_RAM,
    CHANGES_TABLES,
    Role,
    Site,
    SiteCode,
    is_definition,
    role_of,
)

# After calling one of these, a cart can tell when its cycles were counted.
OBSERVERS = ("stat", "flip", "yield")
# The built-ins that the debugger traces to their callers: they write, cost cycles or wait.
TRACED = {*CHANGES_RAM, *CHANGES_TABLES, *OBSERVERS, *"coresume count foreach split sqrt".split()}
# For a loop over one of these built-ins: the locals that hold its state, the code for a step,
# and the values of its variables.
WALKS = {
    "all": (
        "index,item",
        "index,item=advance(items,index,item) if item==nil then break end",
        ["item"],
    ),
    "pairs": (
        "keys,index",
        "local rest,place,name,item=advance(items,keys,index) if name==nil then break end "
        "keys,index=rest,place",
        ["name", "item"],
    ),
}
# Below the smallest 16.16 step. Lua 5.2 takes a step of 0 as counting down, and LuaJIT as up.
ZERO_STEP = "-2^-200"
# Passing a new table to `born` takes registers, which deeper nesting would use up.
DEEPEST_REPORTED_TABLE = 12


class Emitter(ExpressionEmitter):
    def __init__(self, source: bytes, lifting: Lifting, debuggable: bool) -> None:
        super().__init__(source, lifting.variables)
        self._debuggable, self._to_lift = debuggable, lifting.functions
        # The statements that make lifted functions, with their lines, by the functions' depth.
        self.lifted: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        self.sites: list[Site] = []
        self.site_code: list[SiteCode] = []
        # The first and last lines of each loop that is not a `for`.
        self.open_loops: list[tuple[int, int]] = []
        self._labels: dict[str, int] = {}
        # The line of the site that always runs just before the next one, or 0 if that varies.
        self._covered = 0
        # How many functions have the same first and last lines.
        self._spans = Counter[tuple[int, int]]()
        self._numbers: dict[n.Function, int] = {}
        self._called: set[str] = set()
        # Rises at each statement after which the rest of its block might not run at once.
        self._exits = 0
        self._loops = self._tables = 0

    def program(self, program: n.Chunk) -> str:
        """Emit the main function, which ends by handing over a reader of the callbacks."""
        self._numbers = {each: number for number, each in enumerate(program.functions)}
        self.tangled = {each.name for each in program.functions if each.is_tangled}
        self._spans.update((each.line, each.last_line) for each in program.functions)
        self.scope.append(program.main)
        body = self.block(program.main.body)
        callbacks = self.values(program.callbacks)
        return f"function(...) do {body} return function() return {callbacks} end end end"

    def function(self, node: n.Function) -> str:
        line, text = self.line, self.closure(node)
        if node not in self._to_lift:
            return text
        name = f"lifted{self._numbers[node]}"
        self.lifted[node.depth].append((line, f"{name}={text}"))
        return name + "\n" * (self.line - line)

    def closure(self, node: n.Function) -> str:
        outer = self.cycles, self._exits, self._loops, self._covered
        self.cycles = self._loops = self._covered = 0
        self.scope.append(node)
        parameters = [*map(self.spelling, node.parameters), *["..."] * node.takes_varargs]
        start = self.site(node, self.line, op.RETURN, Role.ENTERS)
        if self._debuggable and self._spans[node.line, node.last_line] > 1:
            # LuaJIT tells a function only by its lines. This name gives the debugger its number.
            start = f"local in{self._numbers[node]} {start}"
        body = self.block(node.body, op.RETURN)
        if self._debuggable:
            ends_in_label = node.body and isinstance(node.body[-1], n.Label)
            body = f"do {body} end " if ends_in_label else body
            if not (node.body and isinstance(node.body[-1], n.Return | n.Goto)):
                body += self.site(node, node.last_line, 0, Role.LEAVES)
        self.scope.pop()
        self.cycles, self._exits, self._loops, self._covered = outer
        head = f"function({','.join(parameters)}) {self.check()}{start}"
        return f"{head}{body}{self.reach(node.last_line)} end"

    def check(self) -> str:
        self.imports["overrun"] += 1
        return "if budget<0 then overrun() end "

    def site(self, node: n.Statement | n.Expression, line: int, cycles: int, role: Role) -> str:
        """Emit the debugger's call, as a statement.

        The JIT tests `probing` once in a trace, so these cost almost nothing in play.
        """
        if not self._debuggable:
            return ""
        return f"if probing then visit({self.new_site(node, line, cycles, role)}) end "

    def new_site(self, node: n.Statement | n.Expression, line: int, cycles: int, role: Role) -> int:
        # A breakpoint on a function's first line is meant for its calls, not for its definition.
        if role & Role.STATEMENT and not is_definition(node):
            role |= Role.OPENS_LINE if line != self._covered else 0
            self._covered = line
        self.sites.append(Site(line, line, self._numbers[self.scope[-1]], cycles, role))
        self.site_code.append(SiteCode(node))
        self.imports["visit"] += 1
        return len(self.sites) - 1

    def finish_site(self, number: int, last_line: int, cycles: int) -> None:
        """Fill in what is known of a site only once its code has been emitted."""
        site, node = self.sites[number], self.site_code[number].node
        role = site.role | role_of(node, self._called, self.scope[-1].depth)
        self.sites[number] = Site(site.line, last_line, site.function, cycles, role)
        self.site_code[number] = SiteCode(node, frozenset(self._called))

    def test(self, node: n.Expression, emit: Callable[[n.Expression], Code], extra: int = 0) -> str:
        """Emit a condition, which has a site of its own. `extra` is the cycles of its jump."""
        if not self._debuggable:
            return emit(node).text
        breaks, before, self._called = self.reach(node.line), self.cycles, set()
        number = self.new_site(node, self.line, 0, Role.STATEMENT)
        text = emit(node).text
        self.finish_site(number, self.line, self.cycles - before + extra)
        return f"{breaks}probing and visit({number}) or {text}"

    def exposure(self, statement: n.Statement) -> str:
        """Give the prompt a way to read each top-level local, and to set it if the cart does."""
        variables = statement.variables if isinstance(statement, n.Local) else []
        variables = [statement.variable] if isinstance(statement, n.LocalFunction) else variables
        exposed = ""
        for each in (each for each in variables if each.outermost):
            name = self.spelling(each)
            facts = f"{literal(identity(each)).text},{literal(each in self.spilled).text}"
            setter = f",function(value) {name}=value end" * each.reassigned
            exposed += f"expose({facts},function() return {name} end{setter});"
        return exposed

    def block(self, body: n.Block, entry_cycles: int = 0) -> str:
        outer, due = (self.cycles, self._called), entry_cycles
        output, run = [], list[str]()
        for position, statement in enumerate(body):
            self.cycles, self._called, exits = 0, set(), self._exits
            if isinstance(statement, n.Label):
                output += [pay(due), *run, self.label(statement, body[position:])]
                due, run = 0, []
                continue
            run += [self.reach(statement.line), self.visited(statement), ";"]
            run.append(self.exposure(statement))
            due += self.cycles
            if self._exits > exits:
                output += [pay(due), *run]
                due, run = 0, []
        self.cycles, self._called = outer
        return "".join([*output, pay(due), *run])

    def visited(self, node: n.Statement) -> str:
        """Emit a statement after its site. The sites of an `if` or a `while` are in its tests."""
        if not self._debuggable or isinstance(node, n.If | n.While | n.Repeat | n.Do):
            return self.statement(node)
        number, line = len(self.sites), self.line
        text = self.site(node, line, 0, Role.STATEMENT) + self.statement(node)
        is_loop = isinstance(node, n.NumericFor | n.GenericFor)
        head = node.bounds if isinstance(node, n.NumericFor) else getattr(node, "values", [])
        self.finish_site(number, max(line, head[-1].line) if is_loop else self.line, self.cycles)
        return text

    def label(self, node: n.Label, rest: n.Block) -> str:
        # Code after a block's last label would put it in the scope of the block's locals.
        is_last = all(isinstance(statement, n.Label) for statement in rest)
        self._labels[node.name], self._covered = node.line, 0
        check = self.check() if node.starts_loop and not is_last else ""
        return f"{self.reach(node.line)}::{LABEL_PREFIX}{identifier(node.name)}:: {check}"

    def loop_body(self, body: n.Block, cycles: int) -> str:
        self._loops += 1
        text = self.check() + self.block(body, op.LOOP + cycles)
        self._loops -= 1
        return text

    def for_body(self, node: n.NumericFor | n.GenericFor, cycles: int) -> str:
        """Emit the body of a `for`. As in Lua, each pass ends by going back to the `for` line."""
        self._covered, line = 0, node.line
        body = self.loop_body(node.body, cycles)
        if not self._debuggable:
            return body
        role = Role(0) if self._covered == line else Role.STATEMENT
        return f"do {body} end {self.site(node, line, op.LOOP + cycles, role)}"

    def table(self, node: n.Table) -> str:
        self._tables += 1
        text = super().table(node)
        self._tables -= 1
        is_reported = self._debuggable and self._tables < DEEPEST_REPORTED_TABLE
        return self.helper("born", text) if is_reported else text

    def call(self, node: n.Call) -> Code:
        self._exits += last_name(node.target) in OBSERVERS
        self._called.add(last_name(node.target))
        return super().call(node)

    def statement(self, node: n.Statement) -> str:
        match node:
            case n.Call():
                return self.call(node).text
            case n.Assign():
                targets = ",".join([self.target(each) for each in node.targets])
                stores = any(isinstance(each, n.Index) for each in node.targets)
                emit = self.expression if stores else self.value
                return f"{targets}={','.join([emit(each).text for each in node.values])}"
            case n.CompoundAssign():
                return self.compound_assignment(node)
            case n.Local():
                return self.local(node)
            case n.LocalFunction():
                name = self.spelling(node.variable)
                keyword = "" if node.variable in self.spilled else "local "
                function = self.expression(node.function).text
                if node.function in self._to_lift:
                    return f"{keyword}{name}={function}"
                return f"{keyword}function {name}{function.removeprefix('function')}"
            case n.If():
                return self.conditional(node)
            case n.While():
                self._covered = 0
                condition = self.test(node.condition, self.expression, op.LOOP)
                covered = self._covered
                text = f"while {condition} do {self.loop_body(node.body, self.cycles)} end"
                self._covered = covered
                self.open_loops.append((node.line, self.line))
                return text
            case n.Repeat():
                self._covered = 0
                body = self.loop_body(node.body, op.BINARY["<"].cycles)
                condition = self.test(node.condition, self.expression, op.LOOP)
                self.open_loops.append((node.line, self.line))
                return f"repeat {body} until {condition}"
            case n.NumericFor():
                return self.numeric_for(node)
            case n.GenericFor():
                return self.generic_for(node)
            case n.Do():
                return f"do {self.block(node.body)} end"
        return self.jump(node)

    def jump(self, node: n.Statement) -> str:
        self._exits += 1
        if isinstance(node, n.Return):
            return f"do return {self.returned(node.values)} end"
        self.cycles += op.JUMP
        if isinstance(node, n.Goto):
            if node.label in self._labels:
                self.open_loops.append((self._labels[node.label], node.line))
            return f"goto {LABEL_PREFIX}{identifier(node.label)}"
        if not self._loops:
            raise LuaSyntaxError("this 'break' is not inside a loop", node.line)
        return "do break end"

    def returned(self, nodes: list[n.Expression]) -> str:
        if len(nodes) != 1 or not isinstance(nodes[0], n.Call):
            return self.values(nodes)
        code = self.value(nodes[0])
        if code.number:
            return f"({code.text})"
        # A tail call would hide this line from the debugger. Only recursion needs to be one.
        is_traced = self._debuggable and last_name(nodes[0].target) in TRACED
        return self.helper("results", code.text)[1:-1] if is_traced else code.text

    def target(self, node: n.Name | n.Index) -> str:
        if isinstance(node, n.Index):
            return self.index(node, storing=True)
        return self.expression(node).text

    def compound_assignment(self, node: n.CompoundAssign) -> str:
        target, setup = node.target, ""
        if isinstance(target, n.Name) or all(
            isinstance(part, n.Name | n.Constant) for part in (target.table, target.key)
        ):
            place = self.expression(target).text.lstrip()
        else:
            table = self.expression(target.table).text
            setup = f"local owner,slot={table},{self.expression(target.key).text} "
            self.cycles += op.INDEX
            place = "owner[slot]"
        self.cycles += op.INDEX * isinstance(target, n.Index)
        operation = n.Binary(node.line, node.operator, target, node.value)
        result = self.binary(operation, self.line, Code(place), self.expression(node.value))
        return f"do {setup}{place}={result.text} end"

    def local(self, node: n.Local) -> str:
        values = [self.value(each) for each in node.values]
        for variable, value in zip(node.variables, values, strict=False):
            if value.number and not variable.reassigned:
                self.known[variable] = value.number
        keyword = "" if node.variables[0] in self.spilled else "local "
        names = ",".join(map(self.spelling, node.variables))
        return f"{keyword}{names}={','.join(value.text for value in values) or 'nil'}"

    def conditional(self, node: n.If) -> str:
        parts: list[str] = []
        # Every later test is paid for by the branch that it leads to.
        later_tests, covered = 0, []
        for condition, body in node.branches:
            before = self.cycles
            head = "else"
            if condition:
                head = f"{'elseif' if parts else 'if'} {self.test(condition, self.value)} then"
                covered.append(self._covered)
            if parts:
                later_tests, self.cycles = later_tests + self.cycles - before, before
            parts.append(f"{head} {self.block(body, later_tests)}")
            self._covered = covered[-1]
        self._covered = covered[0]
        return f"{' '.join(parts)} end"

    def generic_for(self, node: n.GenericFor) -> str:
        """As plain `for`s, the two commonest loops would make a table each time they start."""
        names = ",".join(map(self.spelling, node.variables))
        match node.values:
            case [n.Call(target=n.Index() as callee, arguments=[items], method=None)] if last_name(
                callee
            ) in WALKS and len(node.variables) <= len(WALKS[last_name(callee)][2]):
                self.cycles += op.CALL
                self.imports[begin := f"begin_{last_name(callee)}"] += 1
                start = f"{begin}({self.prefix(callee)},{self.value(items).text})"
                state, step, results = WALKS[last_name(callee)]
                values = ",".join(results[: len(node.variables)])
                body = f"{step} local {names}={values} {self.for_body(node, op.CALL)}"
                return f"do local advance,items,{state}={start} while true do {body} end end"
        values = self.values(node.values)
        return f"for {names} in {values} do {self.for_body(node, op.CALL)} end"

    def bound(self, node: n.Expression, line: int) -> tuple[str, op.Number]:
        code = self.value(node)
        if code.number:
            return code.text, code.number
        self.glossary.note_operand(line, "bound", 1, node)
        return self.helper("bound", code.text), op.ANY_NUMBER

    def numeric_for(self, node: n.NumericFor) -> str:
        bounds = [self.bound(each, self.line) for each in node.bounds]
        texts = [text for text, _ in bounds]
        start, limit, step, *_ = *(number for _, number in bounds), op.exactly(1.0)
        if step.low <= 0 <= step.high:
            texts[2] = f"{self.helper('nonzero', texts[2])} or {ZERO_STEP}"
        if not node.variable.reassigned:
            low = start.low if step.low > 0 else min(start.low, limit.low)
            high = start.high if step.high < 0 else max(start.high, limit.high)
            self.known[node.variable] = op.Number(low, high, start.whole and step.whole)
        name, body = self.spelling(node.variable), self.for_body(node, 0)
        is_fixed_step = step.low == step.high != 0
        if is_fixed_step and start.whole and limit.whole and step.whole:
            return f"for {name}={','.join(texts)} do {body} end"
        # On ARM, LuaJIT enters a compiled loop over fractions even if it should not run at all.
        stride = literal(step.low).text if is_fixed_step else "step"
        loop = f"for {name}=first,last,{stride} do {body} end"
        setup = f"local first,last,step={','.join(texts)}"
        return f"do {setup} if (last-first)*{stride}>=0 then {loop} end end"


def pay(cycles: int) -> str:
    return f"budget=budget-{cycles};" if cycles else ""
