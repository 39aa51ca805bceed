"""Counts tokens as PICO-8 does against its limit."""

from workbench.p8lua.lexer import tokenize

FREE = frozenset((",", ".", ":", ";", "::", ")", "]", "}", "end", "local", "<eof>"))
ENDS_A_VALUE = frozenset(("<number>", "<string>", "<name>", ")", "]", "}", ";", "end"))


def count_tokens(code: bytes) -> int:
    tokens = tokenize(code)
    signs = sum(
        sign.kind in ("-", "~")
        and number.kind == "<number>"
        and number.start == sign.start + 1
        and before.kind not in ENDS_A_VALUE
        for before, sign, number in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )
    return sum(token.kind not in FREE for token in tokens) - signs
