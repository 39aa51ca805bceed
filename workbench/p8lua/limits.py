"""The size of a cart's code, against PICO-8's three limits."""

from functools import lru_cache
from typing import NamedTuple

from workbench.formats.p8_compressor import compress
from workbench.p8lua.tokens import count_tokens


class CodeSize(NamedTuple):
    tokens: int
    characters: int
    # Only a .p8.png or .p8.rom must meet this limit, and so must anything that is published.
    compressed: int

    def minus(self, other: "CodeSize") -> "CodeSize":
        return CodeSize(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))

    def excesses(self, limits: "CodeSize | None" = None) -> list[str]:
        """Describe each limit that is passed, such as "12 tokens over the limit of 8,192"."""
        return [
            f"{size - limit:,} {unit} over the limit of {limit:,}"
            for size, limit, unit in zip(self, limits or LIMITS, UNITS, strict=True)
            if size > limit
        ]


LIMITS = CodeSize(8192, 65535, 15616)
UNITS = "tokens", "characters", "compressed bytes"


@lru_cache(maxsize=16)
def code_size(code: bytes) -> CodeSize:
    """Measure code against the three limits.

    Code past the limit of characters has no compressed form, so it is compressed in parts.
    """
    step = LIMITS.characters
    parts = (code[start : start + step] for start in range(0, len(code), step))
    return CodeSize(count_tokens(code), len(code), sum(len(compress(part)) for part in parts))


def excesses_of(code: bytes) -> list[str]:
    """Describe each limit that the code passes.

    Code that is short enough, or too long anyway, is not compressed, which saves time.
    """
    if LIMITS.compressed <= len(code) <= LIMITS.characters:
        return code_size(code).excesses()
    return CodeSize(count_tokens(code), len(code), 0).excesses()
