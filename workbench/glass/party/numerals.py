"""The numbers and colours that are written in an effect's source, and how to change them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from workbench.glass.party.tokens import EDGE, code_of

HEXADECIMAL = re.compile(r"(-?0x)([0-9a-f]{1,16})([ul]{0,3})", re.IGNORECASE)
DECIMAL = re.compile(
    r"(?P<digits>-?(?:\d{1,20}\.?\d{0,40}|\.\d{1,40}))(?P<power>e[+-]?\d{1,2})?(?P<suffix>[fjul]*)",
    re.IGNORECASE | re.ASCII,
)
# In C++ a leading zero means base 8.
OCTAL = re.compile(r"-?0[0-7]{1,20}[ul]*", re.IGNORECASE)
COLOUR_MAKERS = "IM_COL32", "ImColor"


class Numeral(NamedTuple):
    """A number as it is written, with its own minus sign, but without digit separators."""

    start: int
    end: int
    text: str

    @property
    def suffix(self) -> str:
        match = HEXADECIMAL.fullmatch(self.text) or DECIMAL.fullmatch(self.text)
        return match[3] if match else ""

    @property
    def base(self) -> int:
        return 16 if HEXADECIMAL.fullmatch(self.text) else 8 if OCTAL.fullmatch(self.text) else 10

    @property
    def is_whole(self) -> bool:
        return self.base == 16 or not re.search("[.eEjJ]", self.text)

    @property
    def value(self) -> int | float:
        digits = self.text.removesuffix(self.suffix)
        return int(digits, self.base) if self.is_whole else float(digits)

    def nudged(self, steps: int, is_fine: bool = False) -> str:
        """Spell the number so many steps on, in its own style and type.

        A step is 1 for a small whole number, and otherwise 1 to 10 percent of the number. A
        fine step is a tenth of that.
        """
        if not steps:
            return self.text
        if self.base != 10:
            value = int(self.value) + steps
            return "-" * (value < 0) + self._in_own_base(abs(value))
        parts = DECIMAL.fullmatch(self.text)
        assert parts
        digits, power = Decimal(parts["digits"]), parts["power"] or ""
        step = Decimal(1).scaleb((digits.adjusted() - 1 if digits else -2) - is_fine)
        digits += steps * (max(step, Decimal(1)) if self.is_whole else step)
        text = f"{max(digits, Decimal(0)) if 'u' in self.suffix.lower() else digits:f}"
        if not (self.is_whole or power or "." in text):
            text += "." if parts["digits"].endswith(".") else ".0"
        if parts["digits"].lstrip("-").startswith("."):
            text = re.sub(r"^(-?)0\.(?=\d)", r"\1.", text)
        return text + power + self.suffix

    def _in_own_base(self, value: int) -> str:
        if parts := HEXADECIMAL.fullmatch(self.text):
            digits = f"{value:0{len(parts[2])}x}"
            return f"0x{digits.upper() if parts[2].isupper() else digits}{self.suffix}"
        return f"0{value:o}{self.suffix}"


class WrittenColour(NamedTuple):
    """Eight hexadecimal digits, or IM_COL32 or ImColor with nothing but numbers in it."""

    # The part that stands for the colour as a whole: the digits, or the name.
    start: int
    end: int
    numerals: tuple[Numeral, ...]
    # What a channel is at its fullest.
    full: int = 255

    @property
    def channels(self) -> list[float]:
        """Red, green, blue and perhaps alpha, from 0 to 1."""
        values: Sequence[float] = [each.value for each in self.numerals]
        if len(values) == 1:
            values = int(values[0]).to_bytes(4, "little")
        return [min(max(each / self.full, 0), 1) for each in values]

    def spelled(self, channels: Sequence[float]) -> list[str]:
        """Return a new text for each of its numerals."""
        octets = bytes(round(min(max(each, 0), 1) * 255) for each in channels)
        if len(self.numerals) == 1:
            return [self.numerals[0]._in_own_base(int.from_bytes(octets, "little"))]
        return [
            (str(octet) if each.is_whole else f"{octet / 255 * self.full:.3f}") + each.suffix
            for each, octet in zip(self.numerals, octets, strict=True)
        ]


@lru_cache(maxsize=4)
def numerals_in(source: str, is_cpp: bool) -> tuple[Numeral, ...]:
    found, tokens = [], [EDGE, EDGE, EDGE, *code_of(source, is_cpp)]
    for index, token in enumerate(tokens):
        text = re.sub("['_]", "", token.text) if token.kind == "number" else ""
        if HEXADECIMAL.fullmatch(text) or DECIMAL.fullmatch(text):
            earlier, before, sign = tokens[index - 3 : index]
            is_operand = before.ends_a_value and earlier.text != "define"
            is_signed = (sign.text, sign.end) == ("-", token.start) and not is_operand
            found.append(Numeral(token.start - is_signed, token.end, "-" * is_signed + text))
    return tuple(found)


@lru_cache(maxsize=4)
def colours_in(source: str, is_cpp: bool) -> tuple[WrittenColour, ...]:
    numerals = {each.start: each for each in numerals_in(source, is_cpp)}
    found = [
        WrittenColour(each.start, each.end, (each,))
        for each in numerals.values()
        if each.base == 16 and len(each.text) - len(each.suffix) == 10 and each.text[0] != "-"
    ]
    tokens = code_of(source, is_cpp)
    for index, name in enumerate(tokens):
        call = tokens[index + 1 : index + 10] if name.text in COLOUR_MAKERS else []
        for count in 3, 4:
            marks = "".join(each.text for each in call[: 2 * count + 1 : 2])
            own = [numerals[each.start] for each in call[1::2][:count] if each.start in numerals]
            if marks == f"({',' * (count - 1)})" and len(own) == count:
                is_shares = name.text == "ImColor" and not own[0].is_whole
                if not (is_shares and any(each.is_whole for each in own)):
                    full = 1 if is_shares else 255
                    found.append(WrittenColour(name.start, name.end, tuple(own), full))
    return tuple(found)


def respelled(source: str, numerals: Sequence[Numeral], texts: Sequence[str]) -> str:
    """Return what replaces the source from the first of these numerals to the last."""
    parts, at = list[str](), numerals[0].start
    for each, text in zip(numerals, texts, strict=True):
        # Two minus signs together would be another operator, and `else-1` may lose its sign.
        before = source[each.start - 1 : each.start]
        is_crowded = before == "-" if text[0] == "-" else before.isalnum()
        parts += source[at : each.start], " " * is_crowded + text
        at = each.end
    return "".join(parts)


def differs_only_in_numbers(old: str, new: str, is_cpp: bool) -> bool:
    def between(source: str) -> list[str]:
        numerals = numerals_in(source, is_cpp)
        starts, ends = [0, *(each.end for each in numerals)], [each.start for each in numerals]
        return [source[a:b].rstrip(" ") for a, b in zip(starts, [*ends, None], strict=True)]

    return between(old) == between(new)
