"""Finds the numbers of a C++ entry that can be read from a table, and so change as it runs."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from workbench.glass.party.numerals import Numeral, numerals_in
from workbench.glass.party.tokens import EDGE, Lexeme, code_of, lines_of

NEEDS_CONSTANTS = frozenset("constexpr constinit enum template static_assert using".split())


class NumberSlot(NamedTuple):
    """A number that can be read from the table."""

    numeral: Numeral
    # Whether C++ may need it while compiling. It then has its written value there.
    may_be_constant: bool
    # Whether it may be used both while compiling and while running, as a macro's can.
    may_be_both: bool


def slots_in(source: str) -> dict[int, NumberSlot]:
    """Return the numbers that can be read from the table, by their places among all numerals."""
    numerals = {each.end: (index, each) for index, each in enumerate(numerals_in(source, True))}
    lines, slots = list(lines_of(code_of(source, True))), dict[int, NumberSlot]()
    directives = [[each.text for each in line] for line in lines if line[0].text == "#"]
    # The preprocessor needs the spelling of numbers in macros that it tests, quotes or pastes.
    spelled = {word for words in directives if words[1:2] in (["if"], ["elif"]) for word in words}
    spelled = {each for each in spelled if each.isidentifier()} - {"if"}
    spelled |= {words[2] for words in directives if {"#", "##"} & set(words[3:])}
    macros = {words[2]: words[3:] for words in directives if len(words) > 3}
    has_constexpr, code = "constexpr" in source, list[Lexeme]()
    for line in lines:
        if line[0].text != "#":
            code += line
        elif len(line) > 3 and line[1].text == "define" and line[2].text not in spelled:
            own = (numerals[each.end] for each in _outside(line, spelled) if each.end in numerals)
            slots |= {index: NumberSlot(numeral, True, True) for index, numeral in own}
    for token, is_plain_start in _starting_values(list(_outside(code, spelled)), macros):
        if token.end in numerals:
            index, numeral = numerals[token.end]
            slots[index] = NumberSlot(numeral, not is_plain_start, has_constexpr)
    return {index: each for index, each in slots.items() if number_type(each.numeral)}


def number_type(numeral: Numeral) -> str:
    """Name a number's type in C++, as far as the table cares. Empty for one that it cannot hold."""
    suffix = numeral.suffix.lower()
    if not numeral.is_whole:
        return {"": "double", "f": "float"}.get(suffix, "")
    is_short = abs(numeral.value) < 1 << (31 if numeral.base == 10 else 32)
    fits = abs(numeral.value) < 1 << 64 and not {"f", "j"} & set(suffix)
    return f"int{32 if is_short else 64}{suffix}" if fits else ""


def _outside(tokens: list[Lexeme], macros: Collection[str]) -> Iterator[Lexeme]:
    """Pass over the arguments of these macros."""
    depth = 0
    for before, token in zip([EDGE, *tokens], tokens, strict=False):
        if depth or (token.text == "(" and before.text in macros):
            depth += (token.text == "(") - (token.text == ")")
        else:
            yield token


def _starting_values(
    tokens: list[Lexeme], macros: Mapping[str, list[str]]
) -> Iterator[tuple[Lexeme, bool]]:
    """Yield each number, and whether it only gives a global or a static its first value.

    Those are not needed while compiling, so the compiler is kept from working them out.
    """
    braces, brackets, statement = list[bool](), 0, set[str]()
    for before, token, after in zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False):
        word, is_function_edge = token.text, False
        brackets += (word == "[") - (word == "]")
        if word == "{":
            braces.append(is_function_edge := before.text in (")", "const"))
        elif word == "}" and braces:
            is_function_edge = braces.pop()
        statement.update([word], macros.get(word, ()))
        if word == ";" or is_function_edge:
            statement = set()
        if token.kind == "number":
            is_count = "const" in statement and not statement & {"float", "double", "ImVec2"}
            is_size = brackets or before.text in ("<", ":") or after.text == ">"
            is_needed = is_count or is_size or statement & NEEDS_CONSTANTS
            yield token, not is_needed and ("static" in statement or not any(braces))
