import contextlib
import re
import subprocess
import sys
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.formats.cart import load_cart
from workbench.machines.luajit import luajit
from workbench.p8lua.compiler import compile_cart
from workbench.p8lua.lexer import LuaSyntaxError
from workbench.p8lua.tokens import count_tokens
from workbench.resources import asset

PIECES = (
    "if while for do then else end function return local repeat until not and x y flr 1 .5 0x8000 "
    "'s' [[l]] ( ) (x) f(x) { } [ ] , ; : . .. ... = += ..= - + * \\ ^ # @ ? < >> -- x=1 \n"
).split(" ")
LUAJIT = luajit().LuaRuntime()


def test_token_counts_agree_with_shrinko8(tmp_path):
    tricky = tmp_path / "tricky.p8"
    code = "local a=-1 b=a-1 c=~2 d=- 3 t={a.b,c:d();[-4]=(5)-6}\n::l::s..='x'\n?a>>>-1\n"
    tricky.write_text(f"pico-8 cartridge\nversion 42\n__lua__\n{code}")
    for path in tricky, asset("sun_skimmer.p8"):
        command = [Path(sys.executable).with_name("shrinko8"), path, "--count"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert count_tokens(load_cart(path).code) == int(re.search(r"tokens: (\d+)", report)[1])


@given(st.binary(max_size=60))
def test_any_bytes_compile_or_are_refused_with_a_line(code):
    try:
        assert compile_cart(code).lua
    except LuaSyntaxError as error:
        assert 1 <= error.line <= code.count(b"\n") + 1


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9), st.sampled_from(["", "x=", "if(x)", "f("]))
def test_whatever_parses_becomes_valid_luajit(pieces, start):
    with contextlib.suppress(LuaSyntaxError):
        assert LUAJIT.compile(compile_cart((start + " ".join(pieces)).encode()).lua)
