"""The names that compiled code uses, and how to get the cart's own back in error messages."""

import re
from collections import defaultdict

from workbench.p8lua import nodes as n

# Every name that the cart chose gets a prefix, so none can shadow a helper.
# A local's is followed by its `identity`. One that had to become a hidden global has its own.
LOCAL_PREFIX, HIDDEN_PREFIX = "v", "s"
BUILT_IN_PREFIX = "api_"
LABEL_PREFIX = "to_"

QUOTED_NAME = re.compile(r"(local|upvalue|global|field|label) '((?:api|to|[sv]\d+)_)?(.*?)'")
# A helper cannot know what its operand was called, so it ends its message with which one failed.
FAILED_OPERAND = re.compile(r"(a \w+ value) \[(\w+) (\d)\]$")


def identifier(name: str) -> str:
    """Respell the two characters that PICO-8 allows in names and LuaJIT does not."""
    return name.replace("\x1e", "_x1e_").replace("\x1f", "_x1f_")


def identity(variable: n.Binding) -> str:
    """Tell a local from all the cart's others, such as `12_x`. No global can have this name."""
    return f"{variable.number}_{identifier(variable.name)}"


def is_global(node: n.Index) -> bool:
    return isinstance(node.table, n.Name) and node.table.variable.name == "_ENV"


def last_name(node: n.Expression) -> str:
    """Return the `c` of `a.b.c`, or "" for an expression that does not end in a name."""
    match node:
        case n.Name(variable=variable):
            return variable.name
        case n.Index(key=n.Constant(value=str(key))):
            return key
    return ""


def describe(node: n.Expression) -> str:
    match node:
        case n.Name(variable=variable):
            return f"local '{variable.name}'"
        case n.Index(key=n.Constant(value=str(key))):
            return f"{'global' if is_global(node) else 'field'} '{key}'"
        case n.Index():
            return "field '?'"
        case n.Brackets(inner=inner):
            return describe(inner)
        case n.Binary(operator=sign) | n.Unary(operator=sign) if sign not in ("and", "or", "not"):
            # This would have failed by itself, so it is no suspect.
            return ""
    return "an expression"


class Glossary:
    """What the compiler saw on each line."""

    def __init__(self) -> None:
        self.globals: set[tuple[int, str]] = set()
        self._operands: defaultdict[tuple[int, str, int], list[n.Expression]] = defaultdict(list)

    def note_operand(self, line: int, helper: str, position: int, node: n.Expression) -> None:
        self._operands[line, helper, position].append(node)

    def in_cart_terms(self, message: str, line: int) -> str:
        def restore(match: re.Match[str]) -> str:
            kind, prefix, name = match.groups()
            if kind == "field":
                name = (prefix or "") + name
                kind = "global" if (line, name) in self.globals else kind
            elif prefix and prefix[0] in "as":
                kind = "local"
            return f"{kind} '{name}'"

        def name_suspects(match: re.Match[str]) -> str:
            nodes = self._operands.get((line, match[2], int(match[3])), [])
            names = [name for name in dict.fromkeys(map(describe, nodes)) if name]
            unhelpful = not 0 < len(names) <= 3 or names == ["an expression"]
            return match[1] if unhelpful else f"{' or '.join(names)} ({match[1]})"

        return FAILED_OPERAND.sub(name_suspects, QUOTED_NAME.sub(restore, message))
