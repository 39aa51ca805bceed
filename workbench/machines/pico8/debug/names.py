"""Reads a name or a field where it is mentioned, without running any of the cart's code."""

import re

from workbench.console.debugging import Mention, Readout
from workbench.errors import WorkbenchError
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.machines.pico8.debug.state import Tools
from workbench.machines.sandbox import LuaValue
from workbench.p8lua import nodes as n
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.naming import identifier, is_global
from workbench.p8lua.operands import is_arithmetic, spelled, suspects
from workbench.p8lua.operators import BINARY
from workbench.p8lua.parser import parse

# The types of value that an error's message names.
TYPES_NAMED = re.compile(r"\ba (\w+) value|compare (\w+) with (\w+)|compare two (\w+) values")


def parsed(tools: Tools, text: str) -> LuaValue:
    """Read a name or a field, such as `foes[i].hp`, as paths.lua takes it."""
    problem = WorkbenchError(f"expected a name or a field, such as foes[2].hp, found {text!r}")
    table = tools.program.sandbox.table

    def convert(node: n.Expression) -> LuaValue:
        words = spelled(node).encode("latin-1")
        match node:
            case n.Name(variable=n.Binding(name=name)):
                return table(name=name.encode(), text=words)
            case n.Index(table=n.Name(), key=n.Constant(value=str(name))) if is_global(node):
                return table(name=identifier(name).encode("latin-1"), text=words)
            case n.Index():
                return table(table=convert(node.table), key=convert(node.key), text=words)
            case n.Constant(value=value):
                return table(constant=value.encode("latin-1") if isinstance(value, str) else value)
            case n.Unary(operator="-", operand=n.Constant(value=float(number))):
                return table(constant=-number)
            case n.Brackets():
                return convert(node.inner)
            case n.Binary() if is_arithmetic(node):
                helper = BINARY[node.operator].helper.encode()
                return table(operator=helper, left=convert(node.left), right=convert(node.right))
            case n.Varargs():
                return table(varargs=True)
        raise problem

    try:
        (statement,) = parse(b"return " + from_unicode(text), is_typed=True).main.body
        (node,) = statement.values  # type: ignore[union-attr]
    except (LuaSyntaxError, ValueError):
        raise problem from None
    if not isinstance(node, n.Name | n.Index | n.Varargs):
        raise problem
    return convert(node)


def scope_of(tools: Tools, mention: Mention) -> LuaValue:
    """Return its scope, as scopes.lua has it, or None if no variable is written there."""
    paused = tools.program.rt.paused
    if mention.where is None:
        return tools.scopes.at(paused, mention.level)
    if not (found := tools.outline.mention(mention.where, mention.column)):
        return None
    return tools.scopes.written_at(paused, mention.level or 0, tools.identities(found[0]), found[1])


def read_path(tools: Tools, mention: Mention) -> Readout | None:
    if (scope := scope_of(tools, mention)) is None:
        return None
    path = parsed(tools, mention.text)
    is_known, text = tools.paths.read(scope, path, tools.values.results)
    is_lasting = tools.paths.agree(scope, tools.scopes.at(), path)
    return Readout(to_unicode(text) or "no values", is_known, is_lasting)


def locate(tools: Tools, mention: Mention) -> LuaValue:
    """Return the `variable` of a function that is mentioned, or else the `owner` and the `key`."""
    if (scope := scope_of(tools, mention)) is None or mention.text == "...":
        raise WorkbenchError(f"{mention.text} is not a variable or a field")
    succeeded, found = tools.paths.locate(scope, parsed(tools, mention.text))
    if not succeeded:
        raise WorkbenchError(to_unicode(found))
    return found


def list_suspects(tools: Tools, site: int, message: str) -> list[str]:
    match = TYPES_NAMED.search(message)
    types = {each.encode() for each in match.groups() if each} if match else set()
    # Of a comparison's two sides, the one that could have been compared is not to blame.
    types = types - {b"number", b"string"} or types
    scope = tools.scopes.at(tools.program.rt.paused, 0)

    def text_of(node: n.Expression) -> str:
        return to_unicode(spelled(node).encode("latin-1"))

    def type_of(node: n.Expression) -> bytes:
        if not (text := text_of(node)):
            return b""
        is_known, kind = tools.paths.read(scope, parsed(tools, text), tools.paths.type_of)
        return bytes(kind) if is_known else b""

    found = []
    for node in suspects(tools.program.code.site_code[site].node, message):
        if type_of(node) in types:
            # If `grid[y]` is nil because `y` is, then `y` is to blame.
            while isinstance(node, n.Index) and type_of(node.key) == b"nil":
                node = node.key
            found.append(text_of(node))
    return list(dict.fromkeys(found))
