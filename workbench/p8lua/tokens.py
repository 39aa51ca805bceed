"""Counts tokens as PICO-8 does against its limit."""

from collections import Counter
from functools import lru_cache

from workbench.p8lua.lexer import tokenize

FREE = frozenset((",", ".", ":", ";", "::", ")", "]", "}", "end", "local", "<eof>"))
ENDS_A_VALUE = frozenset(("<number>", "<string>", "<name>", ")", "]", "}", ";", "end"))


def count_tokens(code: bytes) -> int:
    return tokens_by_line(code).total()


@lru_cache(maxsize=4)
def tokens_by_line(code: bytes) -> Counter[int]:
    tokens = tokenize(code)
    signs = Counter(
        sign.line
        for before, sign, number in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if sign.kind in ("-", "~")
        and number.kind == "<number>"
        and number.start == sign.start + 1
        and before.kind not in ENDS_A_VALUE
    )
    return Counter(token.line for token in tokens if token.kind not in FREE) - signs
