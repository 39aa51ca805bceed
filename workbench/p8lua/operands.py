"""Lists the variables and fields that a statement's error may be about."""

from collections.abc import Iterator
from dataclasses import fields

from workbench.p8lua import nodes as n
from workbench.p8lua.expressions import is_field_name, literal
from workbench.p8lua.naming import is_global

# How an error's message names what went wrong, by operator. The rest are arithmetic.
ACTIONS = {
    **dict.fromkeys(("<", ">", "<=", ">="), "compare"),
    **dict.fromkeys(("==", "~=", "and", "or", "not"), ""),
    "..": "concatenate",
    "#": "get length of",
}
ARITHMETIC = "perform arithmetic on"


def spelled(node: n.Expression) -> str:
    """Return a variable or a field as code, such as `foes[i].hp`, or "" for anything else."""
    match node:
        case n.Name():
            return node.variable.name
        case n.Brackets():
            return spelled(node.inner)
        case n.Index(key=n.Constant(value=str(key))) if is_global(node) and is_field_name(key):
            return key
        case n.Index(key=n.Constant(value=str(key))) if is_field_name(key):
            return spelled(node.table) and f"{spelled(node.table)}.{key}"
        case n.Index():
            table, key = spelled(node.table), _spelled_key(node.key)
            return table and key and f"{table}[{key}]"
    return ""


def is_arithmetic(node: n.Binary) -> bool:
    return node.operator not in ACTIONS


def _spelled_key(node: n.Expression) -> str:
    match node:
        case n.Constant():
            return literal(node.value).text
        case n.Brackets(inner=n.Binary()):
            return (inner := _spelled_key(node.inner)) and f"({inner})"
        case n.Binary() if is_arithmetic(node):
            left, right = _spelled_key(node.left), _spelled_key(node.right)
            return left and right and f"{left}{node.operator}{right}"
    return spelled(node)


def suspects(node: n.Statement | n.Expression, message: str) -> list[n.Expression]:
    """Return the variables and fields that a statement uses in the way that the message names."""
    used = (each for action, each in _uses(node) if action and f"attempt to {action}" in message)
    return list(filter(spelled, used))


def _uses(root: n.Node) -> Iterator[tuple[str, n.Expression]]:
    waiting: list[object] = [root]
    while waiting:
        node = waiting.pop()
        match node:
            case n.Binary(left=a, right=b) | n.CompoundAssign(target=a, value=b):
                yield from ((ACTIONS.get(node.operator, ARITHMETIC), each) for each in (a, b))
            case n.Unary():
                yield ACTIONS.get(node.operator, ARITHMETIC), node.operand
            case n.Index():
                yield "index", node.table
            case n.Call(method=str(method)):
                yield "index", node.target
                yield "call", n.Index(node.line, node.target, n.Constant(node.line, method))
            case n.Call():
                yield "call", node.target
            case n.NumericFor():
                yield from (("count a 'for' loop", each) for each in node.bounds)
        if isinstance(node, list | tuple):
            waiting += reversed(node)
        elif isinstance(node, n.Node):
            waiting += [getattr(node, f.name) for f in reversed(fields(node)) if f.name != "body"]
