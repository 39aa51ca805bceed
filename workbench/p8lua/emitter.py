"""Turns statements into LuaJIT source that counts cycles and can be pre-empted.

`budget` counts down. A run of statements is paid for at its start, and wherever code can repeat,
`overrun()` is called once the budget is spent.
"""

from collections import defaultdict

from workbench.p8lua import nodes as n
from workbench.p8lua import operators as op
from workbench.p8lua.expressions import Code, ExpressionEmitter, literal
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.lifting import Lifting
from workbench.p8lua.naming import LABEL_PREFIX, identifier, last_name
from workbench.p8lua.sites import Role, Site, role_of

# After calling one of these, a cart can tell when its cycles were counted.
OBSERVERS = ("stat", "flip", "yield")
DRAWING = (
    "cls pset line rect rectfill rrect rrectfill circ circfill oval ovalfill spr sspr map "
    "tline print"
).split()
# Below the smallest 16.16 step. Lua 5.2 takes a step of 0 as counting down, and LuaJIT as up.
ZERO_STEP = "-2^-200"
NO_ROLE = Role(0)


class Emitter(ExpressionEmitter):
    def __init__(self, source: bytes, lifting: Lifting, debuggable: bool) -> None:
        super().__init__(source, lifting.variables)
        self._debuggable, self._to_lift = debuggable, lifting.functions
        # The statements that make lifted functions, with their lines, by the functions' depth.
        self.lifted: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        self.sites: list[Site] = []
        self._numbers: dict[n.Function, int] = {}
        self._called: set[str] = set()
        # Rises at each statement after which the rest of its block might not run at once.
        self._exits = 0
        self._loops = 0

    def program(self, program: n.Chunk) -> str:
        """Emit the main function, which ends by handing over a reader of the callbacks."""
        self._numbers = {each: number for number, each in enumerate(program.functions)}
        self.tangled = {each.name for each in program.functions if each.is_tangled}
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
        outer = self.cycles, self._exits, self._loops
        self.cycles, self._loops = 0, 0
        self.scope.append(node)
        parameters = [*map(self.spelling, node.parameters), *["..."] * node.takes_varargs]
        body = self.block(node.body, op.RETURN, Role.ENTERS)
        if self._debuggable:
            body = f"do {body} end {self.site(node.last_line, 0, Role.LEAVES)}"
        self.scope.pop()
        self.cycles, self._exits, self._loops = outer
        return (
            f"function({','.join(parameters)}) {self.check()}{body}{self.reach(node.last_line)} end"
        )

    def check(self) -> str:
        self.imports["overrun"] += 1
        return "if budget<0 then overrun() end "

    def site(self, line: int, cycles: int, role: Role) -> str:
        """Emit the debugger's call.

        The JIT tests `probing` once in a trace, so these cost almost nothing in play.
        """
        if not (self._debuggable and (cycles or role)):
            return ""
        self.sites.append(Site(line, line, self._numbers[self.scope[-1]], cycles, role))
        self.imports["visit"] += 1
        return f"if probing then visit({len(self.sites) - 1}) end "

    def exposure(self, statement: n.Statement) -> str:
        """Give the prompt a way to read each top-level local, and to set it if the cart does."""
        variables = statement.variables if isinstance(statement, n.Local) else []
        variables = [statement.variable] if isinstance(statement, n.LocalFunction) else variables
        exposed = ""
        for each in (each for each in variables if each.outermost):
            name = self.spelling(each)
            setter = f",set=function(value) {name}=value end" * each.reassigned
            access = f"{{get=function() return {name} end{setter}}}"
            exposed += f"top_locals[{literal(each.name).text}]={access};"
        return exposed

    def block(self, body: n.Block, entry_cycles: int = 0, role: Role = NO_ROLE) -> str:
        outer, due = (self.cycles, self._called), entry_cycles
        output, run = [], [self.site(self.line, due, role)]
        for position, statement in enumerate(body):
            self.cycles, self._called, exits = 0, set(), self._exits
            if isinstance(statement, n.Label):
                output += [pay(due), *run, self.label(statement, body[position:])]
                due, run = 0, []
                continue
            breaks, line = self.reach(statement.line), self.line
            site, number = self.site(line, 0, Role.STATEMENT), len(self.sites) - 1
            text = self.statement(statement)
            if site:
                role = role_of(statement, self._called)
                self.sites[number] = self.sites[number]._replace(
                    last_line=self.line, cycles=self.cycles, role=role
                )
            run += [breaks, site, text, ";", self.exposure(statement)]
            due += self.cycles
            if self._exits > exits:
                output += [pay(due), *run]
                due, run = 0, []
        self.cycles, self._called = outer
        return "".join([*output, pay(due), *run])

    def label(self, node: n.Label, rest: n.Block) -> str:
        # Code after a block's last label would put it in the scope of the block's locals.
        is_last = all(isinstance(statement, n.Label) for statement in rest)
        check = self.check() if node.starts_loop and not is_last else ""
        return f"{self.reach(node.line)}::{LABEL_PREFIX}{identifier(node.name)}:: {check}"

    def loop_body(self, body: n.Block, cycles: int) -> str:
        self._loops += 1
        text = self.check() + self.block(body, op.LOOP + cycles)
        self._loops -= 1
        return text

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
                condition = self.expression(node.condition).text
                return f"while {condition} do {self.loop_body(node.body, self.cycles)} end"
            case n.Repeat():
                body = self.loop_body(node.body, op.BINARY["<"].cycles)
                return f"repeat {body} until {self.expression(node.condition).text}"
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
        is_drawing = last_name(nodes[0].target) in DRAWING
        return (
            self.helper("results", code.text)[1:-1]
            if self._debuggable and is_drawing
            else code.text
        )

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
        later_tests = 0
        for condition, body in node.branches:
            before = self.cycles
            head = "else"
            if condition:
                head = f"{'elseif' if parts else 'if'} {self.value(condition).text} then"
            if parts:
                later_tests, self.cycles = later_tests + self.cycles - before, before
            parts.append(f"{head} {self.block(body, later_tests)}")
        return f"{' '.join(parts)} end"

    def generic_for(self, node: n.GenericFor) -> str:
        names = ",".join(map(self.spelling, node.variables))
        match node.variables, node.values:
            case [_], [n.Call(target=n.Index() as callee, arguments=[items], method=None)] if (
                last_name(callee) == "all"
            ):
                # As a plain `for`, this commonest of loops would make a table each time it starts.
                self.cycles += op.CALL
                self.imports["begin_all"] += 1
                start = f"begin_all({self.prefix(callee)},{self.value(items).text})"
                step = "index,item=advance(items,index,item) if item==nil then break end"
                body = f"{step} local {names}=item {self.loop_body(node.body, op.CALL)}"
                return f"do local advance,items,index,item={start} while true do {body} end end"
        values = self.values(node.values)
        return f"for {names} in {values} do {self.loop_body(node.body, op.CALL)} end"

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
        name, body = self.spelling(node.variable), self.loop_body(node.body, 0)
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
