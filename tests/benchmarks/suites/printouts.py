"""Suites that are judged by what their carts print."""

import ast
import re
import time
from dataclasses import replace

from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart
from workbench.machines.pico8.machine import Pico8

MOST_FRAMES = 3000
SKIP_BTNP = (
    b"setmetatable(_ENV,{__newindex=function(t,k,v) rawset(t,k,k=='test_btnp' and max or v) end}) "
)


def printout(path, before=b"", after=b"", frames=MOST_FRAMES):
    """Return the printed lines, and the error that stopped the cart. Code can be put round it."""
    lines = []
    try:
        cart = load_cart(path)
        carts = {path: replace(cart, code=before + cart.code + after)}
        machine = Pico8(Launch(path, date=int(time.time()), carts=carts))
    except WorkbenchError as error:
        return lines, str(error)
    for _ in range(frames):
        frame = machine.step(Inputs())
        lines += [line.text for line in frame.log if not line.notice]
        if frame.ended:
            break
    return lines, str(frame.fault or "")


def differs(found, expected):
    return "" if found == expected else f"expected {expected!r:.80}, found {found!r:.80}"


def numbers(repository):
    path = repository / "demos/number-edge-cases.p8"
    pattern = re.compile(r"Input: +(\S+)[ |]+Decimal: +(\S+)[ |]+Hex: (0x\S+)")
    found = {name: rest for name, *rest in pattern.findall("\n".join(printout(path)[0]))}
    for name, *expected in pattern.findall(path.read_text("utf-8")):
        yield name, differs(found.get(name), expected)


def built_ins(repository):
    path = repository / "demos/builtins.p8"
    listing = path.read_text("utf-8").split("--[[ Output:")[1].split("]]")[0]
    # The cart calls a function that its library has since lost.
    lines, _ = printout(path, b"function objectToString(t) return next(t) or '{}' end ")
    found = set(re.split(r", |\n", "\n".join(lines)))
    for item in re.split(r",\s+|\n", listing.strip()):
        if not item.endswith(":") and item != "None":
            yield item, "" if item in found else "it is not printed"


def femto8(repository):
    lines, error = printout(repository / "carts/tests.p8")
    yield from [("the cart", error)] * bool(error)
    for before, line in zip(["", *lines], lines, strict=False):
        if result := re.fullmatch(r"(\S+): (PASS|FAIL)", line):
            yield result[1], before * (result[2] == "FAIL")


def open8(repository):
    """Its C harness gives it `log` and `crc32`. The test of `btnp` needs the emulator's insides."""

    harness = b"""log,init_crc32,string=printh,t,{format=function(_,n) return tostr(n) end} \
    function crc32(start,length) local crc=0x1234.5678 for at=start,start+length-1 do \
    crc^^=@at<<8 for _=1,8 do crc=crc<<1^^(crc<0 and 0x04c1.1db7 or 0) end end \
    return crc<<16 end """
    lines, error = printout(repository / "tests/tests.lua", harness + SKIP_BTNP)
    yield from [("the file", error)] * bool(error)
    for line in lines:
        if result := re.fullmatch(r"(.*?) (passed|failed.*)", line):
            yield result[1], result[2] * (result[2] != "passed")


def yocto8(repository):
    """Its author compares the printouts with a running PICO-8's. Only the assertions are here."""
    for path in sorted((repository / "src/tests/roms").rglob("*.p8")):
        yield path.name, printout(path, frames=100)[1]


def shrinko8(repository):
    """Its test script names each cart that it writes, and what PICO-8 prints for that."""
    folder = repository / "test_compare"
    for call in ast.walk(ast.parse((repository / "run_tests.py").read_text("utf-8"))):
        if not (isinstance(call, ast.Call) and getattr(call.func, "id", "") == "run_test"):
            continue
        options = {each.arg: getattr(each.value, "value", None) for each in call.keywords}
        expected, name = options.get("pico8_output_val"), getattr(call.args[2], "value", "")
        if options.get("pico8_output"):
            expected = (folder / options["pico8_output"]).read_text("utf-8")
        if expected and (folder / name).is_file():
            lines, error = printout(folder / name)
            found = [each.strip() for each in "\n".join(lines).splitlines()]
            pairs = zip([*found, None], [*expected.splitlines(), None], strict=False)
            yield name, error or next(filter(None, (differs(*pair) for pair in pairs)), "")
