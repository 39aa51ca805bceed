"""Exported Lua: spelling values, a sprite's own function, and a snippet or a cart round them."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from string import Template

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.formats.cart import SHEET_SIDE, is_cart_file, read_cart_file
from workbench.formats.p8 import replace_sheet, write_p8
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.p8lua import fixed
from workbench.p8lua.limits import CodeSize, code_size
from workbench.resources import asset
from workbench.rotate.pico8.tiles import TileBox
from workbench.rotate.sprite import CLEAR

ANGLE = "angle"
# Stands for the shared function's name until that is chosen. No string literal holds a tab.
ROUTINE = "\troutine\t"
# The bytes that a string cannot hold as they are. Pasting into PICO-8 changes capitals.
ESCAPED = re.compile(rb'([\0\t\n\r"\\A-Z])(?=(\d?))')


@cache
def _template(name: str) -> Template:
    return Template(asset(f"rotation/{name}.lua").read_text(encoding="utf-8"))


def fill(template: str, /, **values: object) -> str:
    return _template(template).substitute(values)


def is_demo(cart: Path) -> bool:
    """Tell whether a cart is one of our demos, with its title and main loop as we wrote them."""
    fixed_parts = re.split(r"\$\w+", _template("demo").template.rstrip())
    code = to_unicode(read_cart_file(cart).code).rstrip()
    # Each part is matched once, so a long cart costs one pass.
    pattern = "".join(f"(?>.*?{re.escape(each)})" for each in fixed_parts[1:])
    return bool(re.fullmatch(re.escape(fixed_parts[0]) + pattern, code, re.DOTALL))


def check_demo_may_replace(path: Path, how_to_add: str) -> None:
    """Refuse to put a demo in place of somebody's game, even if they agreed to replace the file."""
    if is_cart_file(path) and not is_demo(path):
        raise WorkbenchError(
            f"{path}: a demo would replace this cart's code and art. To add the sprite to it, "
            f"{how_to_add}. For a demo, choose a new name"
        )


def literal(value: float | str) -> str:
    """Spell a value for PICO-8. A number gets the fewest digits that give the same 16.16 bits."""
    if isinstance(value, bool | str):
        return str(value).lower()
    raw = fixed.from_float(value)
    size = abs(raw)
    # Five digits always tell two values apart.
    for digits in range(6):
        tens = 10**digits
        whole = -(-size * tens // fixed.ONE)
        if whole * fixed.ONE // tens == size:
            break
    return f"{'-' * (raw < 0)}{whole / tens:.{digits}f}"


def string_literal(data: bytes) -> str:
    def escape(match: re.Match[bytes]) -> bytes:
        return (b"\\%03d" if match[2] else b"\\%d") % match[1][0]

    return f'"{to_unicode(ESCAPED.sub(escape, data))}"'


def call(function: str, *arguments: float | str) -> str:
    return f"{function}({','.join(map(literal, arguments))})"


def transparency(clear: int) -> int:
    """Return `palt`'s bit field for one transparent colour."""
    return 0 if clear == CLEAR else 0x8000 >> clear


def with_transparency(statements: Sequence[str], clear: int, shows_black: bool) -> list[str]:
    """Hide a colour other than 0 while the statements draw. The game's other choices hold.

    `clear` is CLEAR for a sprite that shows all 16 colours, whose black may still need showing.
    """
    if not clear or (clear == CLEAR and not shows_black):
        return list(statements)
    wanted = f"before{'&0x7fff' * shows_black}" + f"|{transparency(clear):#06x}" * (clear != CLEAR)
    return [f"local before=palt(0) palt({wanted})", *statements, "palt(before)"]


def empty_sheet() -> NDArray[np.uint8]:
    return np.zeros((SHEET_SIDE, SHEET_SIDE), np.uint8)


@dataclass(frozen=True, eq=False)
class Routine:
    """Lua that draws a sprite, complete with a call."""

    definition: str
    # The statements that draw it, at the angle in the variable ANGLE.
    draw: tuple[str, ...]
    # The sheet that they expect, how much of it they use, and the sprite's transparent colour.
    pixels: NDArray[np.uint8]
    tiles: int
    clear: int = 0
    # How its colours differ from the art's, if they do.
    remark: str = ""

    @property
    def size(self) -> CodeSize:
        """What is paid once, however many calls there are."""
        return code_size(from_unicode(self.definition))

    def calls(self, angle: float) -> str:
        return literal(angle).join(self._text_between_angles)

    @cached_property
    def _text_between_angles(self) -> list[str]:
        return re.split(rf"\b{ANGLE}\b", "\n".join(self.draw))

    def snippet(self, angle: float) -> str:
        return fill("snippet", definition=self.definition, draw=self.calls(angle))

    def cart(self, template: str, **values: object) -> bytes:
        """Return a .p8 file whose code is a template, given `$definition` and `$draw`."""
        palt = f"palt({transparency(self.clear):#06x})\n" * (self.clear != 0)
        draw = "\n ".join(self.draw)
        code = fill(template, definition=self.definition + palt, draw=draw, **values)
        return replace_sheet(write_p8(b"", from_unicode(code.rstrip())), self.pixels)

    def demo(self, angle: float) -> bytes:
        used = set(np.unique(self.pixels).tolist())
        background = next((slot for slot in (1, 5, 13, 2, 3, 12) if slot not in used), 0)
        return self.cart("demo", angle=literal(angle), background=background)


@dataclass(frozen=True, eq=False)
class Addition:
    """What a cart gains for one sprite: a function of its own, and a routine that sprites share."""

    # The routine's file in `assets/rotation`, and the name that it would like.
    template: str
    routine_name: str
    # The sprite's function, which calls ROUTINE.
    parameters: str
    body: Sequence[str]
    frames: int
    clear: int
    # A sheet with what the function draws from, and the parts of it that a cart must be given.
    pixels: NDArray[np.uint8] = field(default_factory=empty_sheet)
    blocks: Sequence[TileBox] = ()
    # As for a Routine.
    remark: str = ""

    @property
    def tiles(self) -> int:
        return sum(w * h for _, _, w, h in self.blocks)

    def usage(self, name: str) -> str:
        return f"{name}(x,y,angle,flip_x{',frame' * (self.frames > 1)})"

    def routine(self, routine_name: str) -> str:
        return fill(self.template, routine=routine_name)

    def function(self, name: str, routine_name: str) -> str:
        body = textwrap.indent("\n".join(self.body), " ").replace(ROUTINE, routine_name)
        return fill("sprite", usage=self.usage(name), name=name, inputs=self.parameters, body=body)

    def standing_alone(self, name: str, position: tuple[float, float]) -> Routine:
        definition = f"{self.routine(self.routine_name)}\n{self.function(name, self.routine_name)}"
        draw = call(name, *position, ANGLE)
        return Routine(definition, (draw,), self.pixels, self.tiles, self.clear, self.remark)
