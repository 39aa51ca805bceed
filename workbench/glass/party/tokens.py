"""Splits an effect's source into tokens, closely enough to find its numbers, calls and comments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

# A comment or a string that is left open ends with its line or the file, which keeps this linear.
_QUOTED = r""" "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'? """
_COMMON = r"""
    | (?P<name> [\w$]+ )
    | (?P<newline> \n )
    | (?P<space> \\[^\S\n]*\n | [^\S\n]+ )
"""
CPP = re.compile(
    rf"""
      (?P<comment> //(?:\\[^\S\n]*\n|[^\n])* | /\*.*?(?:\*/|\Z) )
    | (?P<raw> (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=fence)"|\Z) )
    | (?P<string> {_QUOTED} )
    | (?P<number> \.?[0-9](?:[eEpP][+-]|'\w|[\w.])* )
    {_COMMON}
    | (?P<mark> \+\+ | -- | :: | -> | \#\# | . )
    """,
    re.VERBOSE | re.DOTALL,
)
PYTHON = re.compile(
    rf"""
      (?P<comment> \#[^\n]* )
    | (?P<string> (?P<fence>'{{3}}|"{{3}})(?:\\.|.)*?(?:(?P=fence)|\Z) | {_QUOTED} )
    | (?P<number> 0[xXbBoO][0-9a-fA-F_]+
                | (?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:[eE][+-]?[0-9]+)?[jJ]? )
    {_COMMON}
    | (?P<mark> . )
    """,
    re.VERBOSE | re.DOTALL,
)
# After one of these, a name is being used and not declared, and a minus belongs to its number.
BEFORE_A_VALUE = frozenset("return else case do if elif in and or not while yield".split())


class Lexeme(NamedTuple):
    # The name of a group in the patterns above.
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def ends_a_value(self) -> bool:
        if self.kind == "mark":
            return self.text in (")", "]", "++", "--")
        return self.kind != "newline" and self.text not in BEFORE_A_VALUE


# Stands before the first token and after the last.
EDGE = Lexeme("newline", "\n", 0)


@lru_cache(maxsize=4)
def lex(source: str, is_cpp: bool) -> tuple[Lexeme, ...]:
    """Return every token but the spaces."""
    found = (CPP if is_cpp else PYTHON).finditer(source)
    return tuple(
        Lexeme(each.lastgroup or "", each[0], each.start())
        for each in found
        if each.lastgroup != "space"
    )


def code_of(source: str, is_cpp: bool) -> list[Lexeme]:
    return [each for each in lex(source, is_cpp) if each.kind != "comment"]


def lines_of(tokens: list[Lexeme]) -> Iterator[list[Lexeme]]:
    for is_break, line in groupby(tokens, lambda each: each.kind == "newline"):
        if not is_break:
            yield list(line)


def offset_of(source: str, line: int, column: int) -> int:
    """Turn a line and a column, both from 1, into an index."""
    return sum(len(each) + 1 for each in source.split("\n")[: line - 1]) + column - 1


def line_and_column(source: str, offset: int) -> tuple[int, int]:
    return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)


def column_of_byte(source: str, line: int, byte: int) -> int:
    """Compilers count a line's UTF-8 bytes, and editors its characters. Both count from 1."""
    text = "".join(source.split("\n")[line - 1 : line])
    return len(text.encode()[: max(byte - 1, 0)].decode(errors="ignore")) + 1


def extent(source: str, is_cpp: bool, offset: int) -> tuple[int, int]:
    """Return the start and the end of the call that is at this index, or else of the token.

    The index may be that of a closing bracket, which is where the compiler puts a macro's use.
    """
    tokens = [EDGE, *code_of(source, is_cpp), EDGE, EDGE]
    first = next((n for n, each in enumerate(tokens) if n and each.end > offset), None)
    if first is None:
        return offset, offset

    def partner(index: int, step: int) -> int | None:
        depth = 0
        for other in range(index, len(tokens) if step > 0 else 0, step):
            if not (depth := depth + (tokens[other].text == "(") - (tokens[other].text == ")")):
                return other
        return None

    opening = partner(first, -1) if tokens[first].text == ")" else None
    if opening and tokens[opening - 1].kind == "name":
        first = opening - 1
    last = first
    while tokens[last + 1].text in (".", "->", "::") and tokens[last + 2].kind == "name":
        last += 2
    if tokens[last].kind == "name" and tokens[last + 1].text == "(":
        last = partner(last + 1, 1) or last
    return tokens[first].start, tokens[last].end
