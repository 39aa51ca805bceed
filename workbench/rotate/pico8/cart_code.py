"""Adds a sprite's function to somebody's code: under which names, and where."""

import itertools
import re
from collections.abc import Iterator, Sequence

from workbench.errors import WorkbenchError
from workbench.formats.cart import Cart
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.p8lua import nodes
from workbench.p8lua.lexer import LuaSyntaxError, Token, tokenize
from workbench.p8lua.parser import parse
from workbench.rotate.pico8.fences import Fence, blanked, find_fences, without
from workbench.rotate.pico8.lua import Addition, fill
from workbench.rotate.pico8.names import TAKEN_NAMES

CALLBACKS = {"_draw", "_update", "_update60"}
TAB, MOST_TABS = "\n-->8\n", 16


def _uses(tokens: Sequence[Token]) -> Iterator[tuple[str, str, str]]:
    """Yield each name that is not a field, between the kinds of the tokens on either side."""
    for index, token in enumerate(tokens):
        if token.kind == "<name>" and tokens[index - 1].kind not in (".", ":"):
            yield tokens[index - 1].kind, token.text, tokens[index + 1].kind


def _numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))


def _ends_plainly(code: bytes) -> bool:
    """Tell whether the top-level code runs to its end, with no loop of its own."""
    try:
        body = parse(code).main.body
    except LuaSyntaxError:
        return False
    endless = nodes.Return | nodes.Label | nodes.Repeat | nodes.While
    return not any(isinstance(each, endless) for each in body)


class OwnCode:
    """What a cart's own code means for a function that is added to it."""

    def __init__(self, cart: Cart) -> None:
        text = to_unicode(cart.code)
        self.fences, code = find_fences(text), from_unicode(blanked(text))
        try:
            self.tokens = tokenize(code)
        except LuaSyntaxError as error:
            path, line = cart.origin(error.line)
            raise WorkbenchError(f"{path.name}:{line}: {error.message}") from error
        uses = list(_uses(self.tokens))
        self.names = {name for _, name, _ in uses}
        self._defined = {name for last, name, then in uses if last == "function" or then == "="}
        self._defined |= _listed_targets(self.tokens)
        has_own_loop = "flip" in self.names or not CALLBACKS & self.names
        self._is_unreached = bool(self.names) and (
            has_own_loop or "_ENV" in self._defined or not _ends_plainly(code)
        )

    def free_name(self, name: str, source: str) -> str:
        """Return the name that this source was written under, or else the first that is free.

        Carts from 0.1.0 note a source without its checksum, or not at all.
        """
        for key, fence in self.fences.items():
            if fence.source == source and re.fullmatch(rf"{name}(_\d+)?", key):
                return key
        earlier = "", source.rpartition("_")[0]
        others = {key for key, each in self.fences.items() if each.source not in earlier}
        return next(each for each in _numbered(name) if each not in self._defined | others)

    def check_name(self, name: str) -> None:
        if name in self._defined or (name in self.fences and self.fences[name].shared):
            raise WorkbenchError(f"the cart has its own {name}: choose another name")

    def _replaced(self, code: str) -> list[str]:
        """Return the built-ins that this code calls, and whose names the cart takes for itself."""
        called = {name for _, name, then in _uses(tokenize(from_unicode(code))) if then == "("}
        return sorted(called & TAKEN_NAMES & self._defined)

    def _guarded(self, code: str) -> str:
        names = ",".join(self._replaced(code))
        return fill("guarded", names=names, definition=code) if names else code

    def _routine(self, addition: Addition, sprite: str) -> Fence:
        """Name the shared routine. One that is there already, and no different, is used again."""
        for name in _numbered(addition.routine_name):
            fence = Fence(name, self._guarded(addition.routine(name)), shared=True)
            if name != sprite and name not in self._defined:
                others = {key: each for key, each in self.fences.items() if key != sprite}
                if self.fences.get(name, fence) == fence or not self._is_needed(name, others):
                    return fence
        raise AssertionError("the names never run out")

    def _is_needed(self, name: str, fences: dict[str, Fence]) -> bool:
        if name in fences and not fences[name].shared:
            return True
        callers = (each.code for each in fences.values() if not each.shared)
        return name in self.names or any(f" {name}(" in each for each in callers)

    def with_sprite(self, text: str, addition: Addition, sprite: Fence) -> tuple[str, str]:
        """Return the text of the cart's file with the sprite's fence filled in, and what is new."""
        routine = self._routine(addition, sprite.name)
        function = addition.function(sprite.name, routine.name)
        sprite = sprite._replace(code=self._guarded(function))
        for fence, code in (sprite, function), (routine, addition.routine(routine.name)):
            if fence != self.fences.get(fence.name):
                text = self._placed(text, fence, must_lead=bool(self._replaced(code)))
        fences = self.fences | {sprite.name: sprite}
        for fence in fences.values():
            if fence.shared and not self._is_needed(fence.name, fences):
                text = without(text, fence)
        return text, f"{sprite}\n{routine}"

    def _placed(self, text: str, fence: Fence, must_lead: bool) -> str:
        """Put a fence of code into the cart's.

        Code goes in a last tab, unless the cart never gets that far or replaces a built-in.
        """
        here = find_fences(text)
        if fence.name in self.fences and fence.name not in here:
            raise WorkbenchError(f"{fence.name} is in an included file: choose another name")
        if fence.name in here:
            if not must_lead or self._leads(text, here[fence.name]):
                return text.replace(str(here[fence.name]), str(fence))
            text = without(text, here[fence.name])
        if must_lead or self._is_unreached:
            # PICO-8 takes the first two comments as the cart's title and author.
            title = re.match(r"(?:--(?!\[=*\[|>8| begin \w+, ).*\n){0,2}", text)
            start = title.end() if title else 0
            return f"{text[:start]}{fence}\n{text[start:]}"
        has_tab = any(text.endswith(str(each)) for each in here.values())
        joint = "\n" if has_tab or text.count(TAB) + 1 >= MOST_TABS else TAB
        return f"{text}{joint}{fence}" if text else str(fence)

    @staticmethod
    def _leads(text: str, fence: Fence) -> bool:
        """Tell whether only comments and other fences come before this one."""
        before = blanked(text[: text.index(str(fence))])
        return all(line.startswith("--") for line in before.split("\n") if line.strip())


def _listed_targets(tokens: Sequence[Token]) -> set[str]:
    """Return the names before the last in an assignment to several, as in `a,b=1,2`."""
    targets = set()
    for index, token in enumerate(tokens):
        if token.kind == "=":
            place = index - 2
            while place > 0 and (tokens[place - 1].kind, tokens[place].kind) == ("<name>", ","):
                targets.add(tokens[place - 1].text)
                place -= 2
    return targets
