"""Turns expressions into LuaJIT source, counting their cycles and keeping their lines."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from typing import NamedTuple

from workbench.p8lua import nodes as n
from workbench.p8lua import operators as op
from workbench.p8lua.lexer import KEYWORDS
from workbench.p8lua.naming import (
    BUILT_IN_PREFIX,
    HIDDEN_PREFIX,
    LOCAL_PREFIX,
    Glossary,
    identifier,
    identity,
    last_name,
)

# Each nested call takes registers, and LuaJIT has 250. Longer chains are done in steps.
LONGEST_CHAIN = 24
SHORT_LIST = 32
IDENTIFIER = re.compile(r"[A-Za-z_\x80-\xff][0-9A-Za-z_\x80-\xff]*")
STRING_ESCAPES = {code: f"\\{code:03}" for code in (*range(32), ord('"'), ord("\\"))}


class Code(NamedTuple):
    """LuaJIT source that can stand as an operand, and what is known of its value."""

    text: str
    number: op.Number | None = None
    is_string: bool = False


def is_field_name(key: object) -> bool:
    return isinstance(key, str) and key not in KEYWORDS and bool(IDENTIFIER.fullmatch(key))


def literal(value: bool | float | str | None) -> Code:
    if isinstance(value, str):
        return Code(f'"{value.translate(STRING_ESCAPES)}"', is_string=True)
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return Code(f"({text})" if value < 0 else text, op.exactly(value))
    return Code({None: "nil", True: "true", False: "false"}[value])


class ExpressionEmitter(ABC):
    """Emits expressions.

    Nodes must be visited in source order, since line breaks are written along the way.
    """

    def __init__(self, source: bytes, spilled: set[n.Binding]) -> None:
        self.line = 1
        # The functions that enclose the code being emitted.
        self.scope: list[n.Function] = []
        # Cycles for what has been emitted since the statement emitter last took them.
        self.cycles = 0
        # Names from the runtime that the code only reads, with how often.
        self.imports: Counter[str] = Counter()
        self.glossary = Glossary()
        # The names of the functions that are kept out of their callers' traces.
        self.tangled: set[str] = set()
        self.known: dict[n.Binding, op.Number] = {}
        # The top-level locals that are hidden globals.
        self.spilled = spilled
        # These metamethods rule out faster code, and few carts have them.
        self._overloads_length = b"__len" in source
        self._overloads_concat = b"__concat" in source
        self._overloads_order = bool(re.search(rb"__l[te]\b", source))

    @abstractmethod
    def function(self, node: n.Function) -> str: ...

    def reach(self, line: int) -> str:
        breaks, self.line = "\n" * (line - self.line), max(self.line, line)
        return breaks

    def helper(self, name: str, *arguments: str) -> str:
        self.imports[name] += 1
        return f"({name}({','.join(arguments)}))"

    def spelling(self, variable: n.Binding) -> str:
        if variable.depth == 0:
            name = identifier(variable.name)
            if not variable.reassigned:
                self.imports[BUILT_IN_PREFIX + name] += 1
            return BUILT_IN_PREFIX + name
        return (HIDDEN_PREFIX if variable in self.spilled else LOCAL_PREFIX) + identity(variable)

    def value(self, node: n.Expression) -> Code:
        """Emit an expression whose result PICO-8 would have to put in a fresh register."""
        before = self.cycles
        code = self.expression(node)
        self.cycles = max(self.cycles, before + op.MOVE)
        return code

    def values(self, nodes: list[n.Expression]) -> str:
        return ",".join([self.value(node).text for node in nodes])

    def expression(self, node: n.Expression) -> Code:
        if node.line > self.line:
            breaks = self.reach(node.line)
            code = self.expression(node)
            return code._replace(text=breaks + code.text)
        match node:
            case n.Name():
                self.cycles += op.UPVALUE * (node.variable.depth < len(self.scope))
                return Code(self.spelling(node.variable), self.known.get(node.variable))
            case n.Constant():
                return literal(node.value)
            case n.Index():
                return Code(self.index(node))
            case n.Binary(operator=".."):
                return self.concatenation(node)
            case n.Binary():
                return self.chain(node)
            case n.Call():
                return self.call(node)
            case n.Unary():
                return self.unary(node)
            case n.Brackets():
                code = self.expression(node.inner)
                several = isinstance(node.inner, n.Call | n.Varargs)
                return code._replace(text=f"({code.text})") if several else code
            case n.Table():
                return Code(self.table(node))
            case n.Function():
                self.cycles += op.NEW_OBJECT
                return Code(self.function(node))
            case n.Varargs():
                return Code("...")

    def prefix(self, node: n.Expression) -> str:
        text = self.expression(node).text
        return text if isinstance(node, n.Name | n.Index | n.Call) else f"({text})"

    def index(self, node: n.Index, storing: bool = False) -> str:
        before = self.cycles
        table = self.prefix(node.table)
        key = node.key.value if isinstance(node.key, n.Constant) else None
        if isinstance(node.table, n.Name):
            # One instruction reads an upvalue and indexes it.
            self.cycles = before
            if node.table.variable.name == "_ENV":
                self.glossary.globals.add((self.line, str(key)))
        self.cycles += op.INDEX
        if is_field_name(key):
            return f"{table}.{key}"
        return f"{table}[{self.key(node.key) if storing else self.expression(node.key).text}]"

    def key(self, node: n.Expression) -> str:
        """Emit a key that is being stored. An object is numbered then, for `pairs` to sort by."""
        code = self.expression(node)
        return code.text if code.number or code.is_string else self.helper("key", code.text)

    def call(self, node: n.Call) -> Code:
        target = self.prefix(node.target)
        texts = [self.value(each).text for each in node.arguments]
        is_single = texts and not isinstance(node.arguments[-1], n.Call | n.Varargs)
        if is_single and last_name(node.target) in self.tangled:
            texts[-1] = self.helper("end_trace", texts[-1])
        arguments = ",".join(texts)
        self.cycles += op.CALL + op.INDEX * bool(node.method)
        if isinstance(node.target, n.Name) and not node.method:
            variable = node.target.variable
            if variable.depth == 0 and not variable.reassigned and variable.name in op.RESULTS:
                return Code(f"{target}({arguments})", op.RESULTS[variable.name])
        if not node.method:
            return Code(f"{target}({arguments})")
        if is_field_name(node.method):
            return Code(f"{target}:{node.method}({arguments})")
        parts = filter(None, (target, literal(node.method).text, arguments))
        return Code(self.helper("invoke", *parts)[1:-1])

    def table(self, node: n.Table) -> str:
        """Emit a table constructor.

        `#` passes over holes only in a list that has no spare room, as Lua 5.2's have none.

        LuaJIT leaves room after constants and after `...`, so those are kept from it.
        """
        self.cycles += op.NEW_OBJECT
        items = [value for key, value in node.fields if key is None]
        is_short = len(items) <= SHORT_LIST
        has_hole = any(isinstance(item, n.Constant) and item.value is None for item in items)
        fields = []
        for key, value in node.fields:
            if key is not None:
                self.cycles += op.INDEX
                fields.append(f"[{self.key(key)}]={self.expression(value).text}")
                continue
            code = self.value(value)
            number = code.number
            may_be_constant = isinstance(value, n.Constant) or (
                number and number.low == number.high
            )
            disguised = may_be_constant and (is_short or has_hole)
            fields.append(f"(budget and {code.text})" if disguised else code.text)
        if is_short and len(items) == len(fields) and items and spreads(items[-1]):
            return self.helper("list", *fields)
        return f"{{{','.join(fields)}}}"

    def unary(self, node: n.Unary) -> Code:
        line, sign, operand = self.line, node.operator, self.expression(node.operand)
        number = operand.number
        if sign == "-" and number and number.fits and isinstance(node.operand, n.Constant):
            return literal(0.0 - number.low)
        self.cycles += op.UNARY[sign].cycles
        if sign == "not":
            return Code(f"(not {operand.text})")
        if sign == "#" and not self._overloads_length:
            return Code(f"(#{operand.text})", op.ANY_INTEGER)
        if sign == "-" and number and number.fits:
            return Code(f"(-{operand.text})", op.Number(-number.high, -number.low, number.whole))
        self.glossary.note_operand(line, op.UNARY[sign].helper, 1, node.operand)
        result = op.Number(0, 255, whole=True) if sign == "@" else op.ANY_NUMBER
        text = self.helper(op.UNARY[sign].helper, one(operand.text))
        return Code(text, result if number else None)

    def chain(self, node: n.Binary) -> Code:
        """Emit a run of operators that group to the left, such as `a + b - c`."""
        links = [node]
        while isinstance(links[-1].left, n.Binary) and links[-1].left.operator != "..":
            links.append(links[-1].left)
        line, result, steps = self.line, self.expression(links[-1].left), []
        for count, link in enumerate(reversed(links), 1):
            result = self.binary(link, line, result, self.expression(link.right))
            if count % LONGEST_CHAIN == 0:
                steps.append(f"so_far={result.text};")
                result = Code("so_far", result.number)
        if not steps:
            return result
        extra = "..." * self.scope[-1].takes_varargs
        body = f"local so_far {''.join(steps)} return {result.text}"
        return Code(f"((function({extra}) {body} end)({extra}))", result.number)

    def binary(self, node: n.Binary, line: int, left: Code, right: Code) -> Code:
        sign = node.operator
        helper, cycles = op.BINARY[sign]
        self.cycles += cycles
        if self._overloads_order and sign in op.OVERLOADED_ORDER:
            return Code(self.helper(op.OVERLOADED_ORDER[sign], left.text, one(right.text)))
        if not helper:
            return Code(f"({left.text} {sign} {right.text})")
        if sign == "..":
            return self.joined([(node.left, left), (node.right, right)], line)
        a, b = left.number, right.number
        if a and b and (result := op.native_result(sign, a, b)):
            return Code(f"({left.text}{sign}{right.text})", result)
        for position, (operand, number) in enumerate(((node.left, a), (node.right, b)), 1):
            if not number:
                self.glossary.note_operand(line, helper, position, operand)
        text = self.helper(helper, left.text, one(right.text))
        return Code(text, op.helper_result(sign, a, b) if a and b else None)

    def concatenation(self, node: n.Binary) -> Code:
        line, operands = self.line, [node.left]
        while isinstance(node.right, n.Binary) and node.right.operator == "..":
            node = node.right
            operands.append(node.left)
        self.cycles += op.BINARY[".."].cycles
        return self.joined(
            [(each, self.expression(each)) for each in (*operands, node.right)], line
        )

    def joined(self, parts: list[tuple[n.Expression, Code]], line: int) -> Code:
        for operand, code in parts:
            if not (code.is_string or code.number):
                self.glossary.note_operand(line, "text", 1, operand)
        codes = [code for _, code in parts]
        if self._overloads_concat:
            return Code(self.helper("concat", *(one(code.text) for code in codes)))
        texts = [c.text if c.is_string else self.helper("text", one(c.text)) for c in codes]
        return Code(self.helper("checked", "..".join(texts)), is_string=True)


def one(text: str) -> str:
    """Keep a last argument to a single value."""
    return f"({text})" if text.endswith((")", "...")) else text


def spreads(node: n.Expression) -> bool:
    is_unpack = isinstance(node, n.Call) and last_name(node.target) == "unpack"
    return is_unpack or isinstance(node, n.Varargs)
