"""Where a baked function goes in somebody's code, between comments that a later write can find."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.p8lua.lexer import LuaSyntaxError, tokenize
from workbench.p8lua.tokens import CHARACTER_LIMIT, TOKEN_LIMIT, count_tokens
from workbench.rotate.pico8.baked_lua import pixels_of
from workbench.rotate.pico8.lua import fill
from workbench.rotate.pico8.tiles import Block

FENCE_TILES = r", tiles ((?:\d\d?,\d\d?,\d\d?,\d\d? )+)sum (\w+)"
CALLBACKS = {"_draw", "_update", "_update60"}
# What the function calls. Carts from before PICO-8 had `split` and `unpack` bring their own.
BUILT_INS = ("palt", "pset", "sget", "split", "sspr", "unpack")


def checksum(pixels: NDArray[np.uint8], blocks: Sequence[Block]) -> str:
    return f"{zlib.crc32(b''.join(pixels[pixels_of(each)].tobytes() for each in blocks)):08x}"


def fenced(name: str, code: str, pixels: NDArray[np.uint8], blocks: Sequence[Block]) -> str:
    tiles = " ".join(",".join(map(str, block)) for block in blocks)
    return (
        f"-- begin {name}, baked by pixel workbench\n{code}"
        f"-- end {name}, tiles {tiles} sum {checksum(pixels, blocks)}"
    )


def earlier_write(text: str, name: str) -> re.Match[str] | None:
    """The match's groups are those of FENCE_TILES."""
    begin = f"-- begin {re.escape(name)}, baked by pixel workbench"
    end = rf"-- end {re.escape(name)}{FENCE_TILES}"
    return re.search(rf"^{begin}$(?:(?!{begin}).)*?^{end}$", text, re.MULTILINE | re.DOTALL)


def listed_blocks(fence: re.Match[str]) -> list[Block]:
    return [(i, j, w, h) for i, j, w, h in (map(int, each.split(",")) for each in fence[1].split())]


class OwnCode:
    """What a cart's own code means for a function that is added to it."""

    def __init__(self, cart: Cart) -> None:
        try:
            self.tokens = tokens = tokenize(cart.code)
        except LuaSyntaxError as error:
            path, line = cart.origin(error.line)
            raise WorkbenchError(f"{path.name}:{line}: {error.message}") from error
        self.names = {token.text for token in tokens if token.kind == "<name>"}
        named = [
            (tokens[index - 1].kind, token.text, tokens[index + 1].kind)
            for index, token in enumerate(tokens)
            if token.kind == "<name>" and tokens[index - 1].kind not in (".", ":")
        ]
        functions = [name for before, name, _ in named if before == "function"]
        self._defined = Counter(functions + [name for _, name, after in named if after == "="])
        self._replaced = [name for name in BUILT_INS if name in self._defined]
        has_own_loop = bool(self.names) and not CALLBACKS & self.names
        self._goes_first = bool(self._replaced) or has_own_loop
        keeps_its_draw = "_draw" in functions and self._defined["_draw"] == 1
        # Whether the sprite can be shown over the game, by wrapping `_draw`.
        self.can_show = not self._goes_first and (keeps_its_draw or not self.names)

    def check_name(self, name: str) -> None:
        for each in name, f"{name}_frames":
            if each in self._defined:
                raise WorkbenchError(f"the cart has its own {each}: choose another name")

    def guarded(self, definition: str) -> str:
        if not self._replaced:
            return definition
        return fill("baked_guarded", names=",".join(self._replaced), definition=definition)

    def with_code(self, text: str, code: str, earlier: re.Match[str] | None) -> str:
        """Add a last tab, unless the cart never gets that far or replaces what the code needs."""
        if earlier and not self._replaced:
            return text[: earlier.start()] + code + text[earlier.end() :]
        if earlier:
            text = text[: earlier.start()] + text[earlier.end() :].removeprefix("\n")
        if self._goes_first:
            title = re.match(r"(?:--(?!\[=*\[).*\n){0,2}", text)
            start = title.end() if title else 0
            return f"{text[:start]}{code}\n{text[start:]}"
        return f"{text}\n-->8\n{code}" if text else code


def checked_tokens(code: bytes, added: bytes) -> int:
    """Return the cart's new count. One that is past a limit already must be due for a minifier."""
    tokens = count_tokens(code + added)
    for unit, old, new, limit in (
        ("tokens", count_tokens(code), tokens, TOKEN_LIMIT),
        ("characters", len(code), len(code + added), CHARACTER_LIMIT),
    ):
        if old <= limit < new:
            raise WorkbenchError(f"no room: the code would have {new:,} {unit} of {limit:,}")
    return tokens
