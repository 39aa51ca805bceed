"""Rewrites a C++ entry for our compiler. Every line keeps its number.

Comments and includes are taken out, what only Visual C++ accepts is respelled, and numbers are
read from a table, so that they can change while the entry runs.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workbench.glass.party.protocol import Failure, Refusal
from workbench.glass.party.slots import NumberSlot
from workbench.glass.party.tokens import (
    EDGE,
    Lexeme,
    code_of,
    column_of_byte,
    lex,
    line_and_column,
    lines_of,
    offset_of,
)

# A header with a plain name. Those of the standard library and our own are found, and no other.
PLAIN_INCLUDE = re.compile(
    r'#[ \t]*include[ \t]*[<"](?:[\w./]*/(?=imgui(?:_internal)?\.h))?(\w+(?:\.h|\.hpp)?)[>"]',
    re.ASCII,
)
# Any other way to name a file, however it is padded. It errs on the side of matching.
NAMES_A_FILE = re.compile(
    r"(?:#|%:)(?:(?>/\*.*?\*/)|(?!#|%:)[^A-Za-z0-9\n\\])*+(?:include|import|embed|\\)", re.DOTALL
)
SPLICE = re.compile(r"\\[^\S\n]*\n")
# Entries rely on what their authors' programs had included, so `std::NAME` includes its header.
STANDARD_HEADERS = {
    "algorithm": "min max clamp swap sort stable_sort fill reverse rotate copy find remove_if",
    "utility": "pair make_pair move",
    **{name: name for name in "array complex deque list map set tuple vector".split()},
    "string": "string to_string",
    "functional": "function",
    "cmath": "sin cos tan atan2 sqrt pow exp log abs fabs fmod floor ceil round hypot",
}
# To Visual C++ these are plain names.
OPERATOR_WORDS = frozenset("and or xor not compl bitand bitor".split())
# Our C library declares these, so a global could not have the name.
TAKEN_NAMES = frozenset("index gamma random y0 y1 yn j0 j1 jn drem finite".split())
# What party_windows.h offers, each behind PREFIX, to an entry that has none of its own.
WINDOWS_NAMES = frozenset(
    "min max BOOL BYTE WORD DWORD UINT INT LONG FLOAT TRUE FALSE RGB GetTickCount".split()
)
PREFIX = "party_"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Include(NamedTuple):
    name: str
    # None for one that the entry needs but does not name.
    line: int | None


@dataclass(frozen=True)
class Rewritten:
    source: str
    text: str
    includes: list[Include]
    # Each edit, after the index in `text` at which it starts.
    edits: list[tuple[int, Edit]]

    def origin(self, line: int, byte: int) -> tuple[int, int]:
        """Turn the compiler's line and column into those of the source."""
        offset = offset_of(self.text, line, column_of_byte(self.text, line, byte))
        if count := bisect_right(self.edits, offset, key=lambda each: each[0]):
            start, edit = self.edits[count - 1]
            beyond = offset - start - len(edit.text)
            offset = edit.end + beyond if beyond >= 0 else edit.start
        return line_and_column(self.source, min(offset, len(self.source)))


def _text_edits(source: str) -> Iterator[Edit]:
    """Empty the comments, and spell strings so that nothing in them looks like a directive."""
    for token in lex(source, True):
        text, breaks = token.text, token.text.count("\n")
        if token.kind == "comment":
            text = "/*" + "\n" * breaks + "*/"
        elif token.kind == "raw":
            prefix, _, body = text.partition('R"')
            body = body.partition("(")[2].rpartition(")")[0]
            body = re.sub(r'["\\\n#%]', lambda mark: f"\\{ord(mark[0]):03o}", body)
            text = f'{prefix}"{body}"/*' + "\n" * breaks + "*/"
        elif token.kind == "string":
            spelled = {"#": r"\043", "%:": r"\045:", "\\#": r"\043", "\\%": r"\045"}
            parts = re.split(r"(\\.|#|%:)", text)
            text = "".join(spelled.get(each, each) for each in parts)
        if text != token.text:
            yield Edit(token.start, token.end, text)


def _name_edits(tokens: list[Lexeme]) -> Iterator[Edit]:
    """Rename what Visual C++ lets an entry declare, and what `windows.h` would give it."""
    renamed, declared, depth = set[str](), set[str](), 0
    for before, token, after in zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False):
        word, follows_type = token.text, before.kind == "name" and before.ends_a_value
        depth += (word in ("(", "{")) - (word in (")", "}"))
        if word in OPERATOR_WORDS:
            is_name = after.text in tuple("=,;).") or before.text == "define"
            renamed |= {word} if is_name else set()
        elif word in TAKEN_NAMES and not depth and (follows_type or before.text in ",*&"):
            renamed.add(word)
        elif word in WINDOWS_NAMES and (follows_type or after.text == "="):
            declared.add(word)
    if {"namespace", "std"} <= {each.text for each in tokens}:
        declared |= {"min", "max"}
    for before, token, after in zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False):
        is_lent = token.text in WINDOWS_NAMES - declared and before.text not in (".", "->", "::")
        if token.text in ("min", "max"):
            is_lent &= after.text == "("
        if is_lent or token.text in renamed:
            yield Edit(token.start, token.end, PREFIX + token.text)


def _includes(source: str, tokens: list[Lexeme]) -> Iterator[tuple[Include, Edit | None]]:
    for first, *_ in lines_of(tokens):
        if match := PLAIN_INCLUDE.match(source, first.start):
            line = line_and_column(source, first.start)[0]
            yield Include(match[1], line), Edit(*match.span(), "")
    used = set(re.findall(r"\bstd\s*::\s*(\w+)", source))
    for header, names in STANDARD_HEADERS.items():
        if used & set(names.split()):
            yield Include(header, None), None


def rewrite(source: str, slots: dict[int, NumberSlot]) -> Rewritten:
    tokens = code_of(source, True)
    includes = list(_includes(source, tokens))
    edits = [*_text_edits(source), *_name_edits(tokens), *(each for _, each in includes if each)]
    for index, (numeral, may_be_constant, _) in slots.items():
        reader = "number_or_constant" if may_be_constant else "number"
        edits.append(Edit(numeral.start, numeral.end, f" {PREFIX}{reader}({numeral.text},{index})"))
    parts, placed, at, length = list[str](), [], 0, 0
    for edit in sorted(edits):
        if edit.start >= at:
            length += edit.start - at
            placed.append((length, edit))
            parts += source[at : edit.start], edit.text
            at, length = edit.end, length + len(edit.text)
    # The compiler ends a line at a carriage return too.
    text = ("".join(parts) + source[at:]).replace("\r", "\n")
    # Checked on the final text, in case our tokens and the compiler's differ.
    spliced = SPLICE.sub("", text)
    if match := NAMES_A_FILE.search(spliced):
        line = spliced.count("\n", 0, match.start()) + 1
        raise Refusal(Failure("an entry can include only standard headers and ImGui's", line))
    return Rewritten(source, text, [each for each, _ in includes], placed)
