"""Parses Lua 5.2 with PICO-8's shorthand and operators."""

from workbench.p8lua import nodes as n
from workbench.p8lua.lexer import LuaSyntaxError, Token, number_value, tokenize
from workbench.p8lua.naming import is_global, last_name
from workbench.p8lua.scopes import Scopes

CALLBACKS = ("_init", "_update", "_update60", "_draw")
LOOSEST_FIRST = (
    "or", "and", "< > <= >= == ~= !=", "|", "^^ ~", "&", "<< >> >>> <<> >><", "..", "+ -",
    "* / \\ %", "unary", "^",
)  # fmt: skip
PRECEDENCE = {name: rank for rank, names in enumerate(LOOSEST_FIRST, 1) for name in names.split()}
UNARY = frozenset(("not", "-", "~", "#", "@", "%", "$"))
COMPOUND = frozenset(f"{name}=" for name in "| ^^ & << >> >>> <<> >>< .. + - * / \\ % ^".split())
SYNONYMS = {"!=": "~=", "~": "^^"}
WORDS = {"nil": None, "true": True, "false": False}
BLOCK_ENDS = frozenset(("end", "else", "elseif", "until", "<eof>"))


def parse(code: bytes, is_typed: bool = False) -> n.Chunk:
    """`is_typed` is for a line of the debugger's, which has to look even `_ENV` up by name."""
    parser = Parser(tokenize(code), is_typed)
    try:
        return parser.program()
    except RecursionError:
        raise LuaSyntaxError("the code is nested too deeply", parser.token.line) from None


class Parser:
    def __init__(self, tokens: list[Token], is_typed: bool) -> None:
        self._tokens, self._is_typed = iter(tokens), is_typed
        self._first_assignments: dict[tuple[bool, str], int] = {}
        self.token = self.previous = next(self._tokens)
        self.scopes = Scopes()

    def take(self) -> Token:
        self.previous, self.token = self.token, next(self._tokens, self.token)
        return self.previous

    def accept(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.take())

    def error(self, expected: str) -> LuaSyntaxError:
        if self.token.kind == "<eof>":
            message = f"expected {expected}, found the end of the code"
            return LuaSyntaxError(message, self.previous.line)
        return LuaSyntaxError(
            f"expected {expected}, found {self.token.text[:24]!r}", self.token.line
        )

    def expect(self, kind: str, closing: Token | None = None) -> Token:
        if self.token.kind == kind:
            return self.take()
        if closing and self.token.kind == "<eof>":
            raise LuaSyntaxError(f"this '{closing.text}' has no '{kind}' to close it", closing.line)
        raise self.error("a name" if kind == "<name>" else f"'{kind}'")

    def name(self) -> str:
        return self.expect("<name>").text

    def names(self) -> list[Token]:
        names = [self.expect("<name>")]
        while self.accept(","):
            names.append(self.expect("<name>"))
        return names

    def variable(self, name: Token) -> n.Name | n.Index:
        self.scopes.mention(name)
        node = self.scopes.resolve(name.text, name.line)
        if self._is_typed and name.text == "_ENV" and not node.variable.depth:  # type: ignore[union-attr]
            return n.Index(name.line, node, n.Constant(name.line, "_ENV"))
        return node

    def program(self) -> n.Chunk:
        main = n.Function(1, takes_varargs=True, name="main chunk")
        with self.scopes.inside(main):
            main.body = self.statements()
            if self.token.kind != "<eof>":
                raise self.error("a statement")
            # One past the end, so that no function of the cart has the same span.
            main.last_line = self.token.line + 1
            callbacks = [self.scopes.resolve(name, main.last_line) for name in CALLBACKS]
        names = self.scopes.mentions, self._first_assignments
        return n.Chunk(main, self.scopes.functions, list(callbacks), *names)

    def block(self, row: int | None = None) -> n.Block:
        with self.scopes.block():
            return self.statements(row)

    def statements(self, row: int | None = None) -> n.Block:
        """Read to the end of a block, or of the `row` on which a shorthand began."""
        body = []
        while not self.at_block_end(row):
            if not self.accept(";"):
                body.append(self.statement(row))
        return body

    def at_block_end(self, row: int | None) -> bool:
        return self.token.kind in BLOCK_ENDS or (row is not None and self.token.row > row)

    def body_to_end(self, opener: Token) -> n.Block:
        body = self.block()
        self.expect("end", opener)
        return body

    def statement(self, row: int | None) -> n.Statement:
        if self.token.kind in ("<name>", "(", "?"):
            return self.assignment_or_call()
        first = self.token
        self.scopes.function.loops += first.kind in ("for", "while", "repeat")
        match first.kind:
            case "if":
                return self.if_statement(self.take())
            case "for":
                return self.for_statement(self.take())
            case "local":
                return self.local_statement(self.take())
            case "function":
                return self.function_statement(self.take())
            case "while":
                self.take()
                condition = self.expression()
                if self.accept("do"):
                    return n.While(first.line, condition, self.body_to_end(first))
                return n.While(first.line, condition, self.block(self.shorthand_row("'do'")))
            case "repeat":
                self.take()
                with self.scopes.block():
                    body = self.statements()
                    self.expect("until", first)
                    return n.Repeat(first.line, body, self.expression())
            case "do":
                return n.Do(first.line, self.body_to_end(self.take()))
            case "return":
                self.take()
                bare = self.at_block_end(row) or self.token.kind == ";"
                return n.Return(first.line, [] if bare else self.expressions())
            case "break":
                return n.Break(self.take().line)
            case "goto":
                jump = n.Goto(self.take().line, self.name())
                self.scopes.jump_to(jump.label)
                return jump
            case "::":
                label = n.Label(self.take().line, self.name())
                self.expect("::")
                return self.scopes.place(label)
        raise self.error("a statement")

    def shorthand_row(self, keyword: str) -> int:
        if self.previous.kind != ")":
            raise self.error(keyword)
        return self.previous.row

    def if_statement(self, first: Token) -> n.If:
        branches: list[tuple[n.Expression | None, n.Block]] = []
        while True:
            condition = self.expression()
            self.scopes.function.branches += 1
            if not (self.accept("then") or self.accept("do")):
                row = self.shorthand_row("'then'")
                branches.append((condition, self.block(row)))
                if self.token.row == row and self.accept("else"):
                    branches.append((None, self.block(row)))
                return n.If(first.line, branches)
            branches.append((condition, self.block()))
            if not self.accept("elseif"):
                break
        if self.accept("else"):
            branches.append((None, self.block()))
        self.expect("end", first)
        return n.If(first.line, branches)

    def for_statement(self, first: Token) -> n.NumericFor | n.GenericFor:
        names = self.names()
        numeric = len(names) == 1 and self.accept("=")
        if not numeric:
            self.expect("in")
        values = self.expressions()
        if numeric and len(values) not in (2, 3):
            raise LuaSyntaxError("a 'for' takes a start, a limit and perhaps a step", first.line)
        self.expect("do")
        with self.scopes.block():
            variables = [self.scopes.declare(name) for name in names]
            body = self.body_to_end(first)
        if numeric:
            return n.NumericFor(first.line, variables[0], values, body)
        return n.GenericFor(first.line, variables, values, body)

    def local_statement(self, first: Token) -> n.Local | n.LocalFunction:
        if self.accept("function"):
            opener, variable = self.previous, self.scopes.declare(self.expect("<name>"))
            return n.LocalFunction(first.line, variable, self.function(opener, variable.name))
        names = self.names()
        if self.token.kind in COMPOUND:
            raise self.error("'=' after a new local")
        values = self.expressions() if self.accept("=") else []
        name_functions([name.text for name in names], values)
        return n.Local(first.line, [self.scopes.declare(name) for name in names], values)

    def function_statement(self, first: Token) -> n.Assign:
        path = self.name()
        target, is_method = self.variable(self.previous._replace(line=first.line)), False
        while not is_method and self.token.kind in (".", ":"):
            separator, key = self.take().kind, self.name()
            target = n.Index(first.line, target, n.Constant(first.line, key))
            path, is_method = path + separator + key, separator == ":"
        function = self.function(first, path, is_method)
        return n.Assign(first.line, [self.assignable(target)], [function])

    def assignment_or_call(self) -> n.Statement:
        line, first = self.token.line, self.suffixed()
        if self.token.kind in COMPOUND:
            target, operator = self.assignable(first), self.take().kind[:-1]
            return n.CompoundAssign(line, target, operator, self.expression())
        if isinstance(first, n.Call) and self.token.kind not in ("=", ","):
            return first
        targets = [self.assignable(first)]
        while self.accept(","):
            targets.append(self.assignable(self.suffixed()))
        self.expect("=")
        values = self.expressions()
        name_functions([last_name(target) for target in targets], values)
        return n.Assign(line, targets, values)

    def assignable(self, target: n.Expression) -> n.Name | n.Index:
        if isinstance(target, n.Name):
            target.variable.reassigned = True
        elif not isinstance(target, n.Index):
            raise LuaSyntaxError("expected a variable or a field to assign to", target.line)
        else:
            self._first_assignments.setdefault((is_global(target), last_name(target)), target.line)
        return target

    def expressions(self) -> list[n.Expression]:
        values = [self.expression()]
        while self.accept(","):
            values.append(self.expression())
        return values

    def expression(self, tighter_than: int = 0) -> n.Expression:
        left: n.Expression
        if self.token.kind in UNARY:
            sign = self.take()
            left = n.Unary(sign.line, sign.kind, self.expression(PRECEDENCE["unary"]))
        else:
            left = self.operand()
        while (rank := PRECEDENCE.get(self.token.kind, 0)) > tighter_than:
            operator = self.take()
            self.scopes.function.operators += 1
            right = self.expression(rank - (operator.kind in ("^", "..")))
            left = n.Binary(left.line, SYNONYMS.get(operator.kind, operator.kind), left, right)
        return left

    def operand(self) -> n.Expression:
        kind, line = self.token.kind, self.token.line
        if kind == "<number>":
            return n.Constant(line, number_value(self.take().text))
        if kind == "<string>":
            return n.Constant(line, self.take().text)
        if kind in WORDS:
            return n.Constant(line, WORDS[self.take().kind])
        if kind == "{":
            return self.table()
        if kind == "function":
            return self.function(self.take())
        if kind == "..." and self.scopes.function.takes_varargs:
            self.scopes.mention(self.token)
            return n.Varargs(self.take().line)
        return self.suffixed()

    def suffixed(self) -> n.Expression:
        first = self.token
        value: n.Expression
        if self.accept("<name>"):
            value = self.variable(first)
        elif self.accept("("):
            value = n.Brackets(first.line, self.expression())
            self.expect(")", first)
        elif self.accept("?"):
            return self.short_print(first)
        else:
            raise self.error("a value")
        while True:
            opener = self.token
            if opener.kind in ("(", "<string>", "{"):
                value = n.Call(value.line, value, self.arguments())
            elif self.accept("."):
                value = n.Index(value.line, value, n.Constant(opener.line, self.name()))
            elif self.accept("["):
                value = n.Index(value.line, value, self.expression())
                self.expect("]", opener)
            elif self.accept(":"):
                method = self.name()
                value = n.Call(value.line, value, self.arguments(), method)
            else:
                return value

    def short_print(self, first: Token) -> n.Call:
        """Read the shorthand for `print`.

        `?` takes the values on its line. A comma that starts the next line is not its own.
        """
        arguments = [] if self.at_block_end(first.row) else [self.expression()]
        while arguments and self.token.row == self.previous.row and self.accept(","):
            arguments.append(self.expression())
        return n.Call(first.line, self.scopes.resolve("print", first.line), arguments)

    def arguments(self) -> list[n.Expression]:
        if self.token.kind in ("<string>", "{"):
            return [self.operand()]
        opener = self.expect("(")
        arguments = [] if self.token.kind == ")" else self.expressions()
        self.expect(")", opener)
        return arguments

    def table(self) -> n.Table:
        opener = self.take()
        table = n.Table(opener.line, [])
        while self.token.kind not in ("}", "<eof>"):
            table.fields.append(self.field())
            if not (self.accept(",") or self.accept(";")):
                break
        self.expect("}", opener)
        return table

    def field(self) -> tuple[n.Expression | None, n.Expression]:
        first = self.token
        if self.accept("["):
            key = self.expression()
            self.expect("]", first)
            self.expect("=")
            return key, self.expression()
        value = self.expression()
        if self.previous is first and first.kind == "<name>" and self.accept("="):
            # That was a key, and no variable.
            del self.scopes.mentions[first.start]
            value = self.expression()
            name_functions([first.text], [value])
            return n.Constant(first.line, first.text), value
        return None, value

    def function(self, opener: Token, name: str = "", is_method: bool = False) -> n.Function:
        function = n.Function(opener.line)
        name_functions([name], [function])
        with self.scopes.inside(function):
            names = [opener._replace(text="self", start=-1)] if is_method else []
            self.expect("(")
            while self.token.kind != ")":
                if self.accept("..."):
                    function.takes_varargs = True
                    self.scopes.mention(self.previous)
                    break
                names.append(self.expect("<name>"))
                if not self.accept(","):
                    break
            self.expect(")")
            function.parameters = [self.scopes.declare(each) for each in names]
            function.body = self.statements()
            function.last_line = self.expect("end", opener).line
        return function


def name_functions(names: list[str], values: list[n.Expression]) -> None:
    """Name functions after what they are assigned to, for call stacks and the profiler."""
    for name, value in zip(names, values, strict=False):
        if name and isinstance(value, n.Function):
            value.name = name
        elif isinstance(value, n.Table):
            for method in (each for _, each in value.fields if isinstance(each, n.Function)):
                method.owner = name
