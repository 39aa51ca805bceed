"""Random expressions and programs, beside an independent implementation of the language."""

import random
from itertools import product

import lupaz8
import pytest

from tests.machines.pico8.running import printed

EDGES = "0 1 2 3 31 32 0.5 0x0.0001 0x7fff.ffff 0x8000 0x8000.0001 0xffff.ffff 181.02 255".split()
OPERATORS = "+ - * / \\ & | ^^ << >> >>> <<> >><".split()
FUNCTIONS = {"flr": 1, "ceil": 1, "sgn": 1, "min": 2, "max": 2, "mid": 3, "band": 2, "shl": 2}


def on_z8lua(code):
    output = []
    runtime = lupaz8.LuaRuntime()
    runtime.globals().printh = output.append
    runtime.execute(code)
    return output


def number(dice):
    if dice.random() < 0.4:
        return dice.choice(EDGES)
    if dice.random() < 0.5:
        return str(round(dice.uniform(0, 40), dice.randrange(5)))
    return f"0x{dice.getrandbits(dice.randint(1, 16)):x}.{dice.getrandbits(16):04x}"


def expression(dice, names, depth):
    if depth == 0 or dice.random() < 0.15:
        return dice.choice(names) if dice.random() < 0.6 else number(dice)
    a, b, c = (expression(dice, names, depth - 1) for _ in range(3))
    function = dice.choice(list(FUNCTIONS))
    return dice.choice(
        [
            *[f"({a} {dice.choice(OPERATORS)} {b})"] * 4,
            f"{a} {dice.choice('+-*/')} {b}",
            # z8lua predates the rule that x%0 is 0.
            f"({a})%({b}|0x0.0001)",
            f"({dice.choice('-~')}({a}))",
            f"({a}+'{dice.choice(['12', '-3.25', '0x1f.8', '0.1'])}')",
            f"(({a})<({b}) and {c} or 1)",
            f"{function}({','.join([a, b, c][: FUNCTIONS[function]])})",
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_expressions(seed):
    dice = random.Random(seed)
    setup = f"a,b={number(dice)},-{number(dice)} local c,d=3,{number(dice)}\n"
    rows = [f"printh(tostr({expression(dice, 'abcd', 3)},1))" for _ in range(300)]
    code = setup + "\n".join(rows)
    assert list(zip(rows, printed(code), strict=True)) == list(
        zip(rows, on_z8lua(code), strict=True)
    )


@pytest.mark.parametrize("seed", range(12))
def test_programs_that_run_long_enough_to_be_compiled(seed):
    dice = random.Random(seed)
    bounds = dice.choice(["1,300", "32400,32766", "-32500,-32767,-1", "0,1,0x0.00c1", "-90,90,.6"])
    rows = [
        f"{dice.choice(['a', 'b', 't.x'])} {dice.choice(['=', '+=', '-=', '^^='])} "
        f"{expression(dice, ['a', 'b', 't.x', 'i', 'i', 'k'], 2)}"
        for _ in range(5)
    ]
    body = "\n".join(rows)
    code = f"""a,t=1,{{x=2}} local b=3
    for i={bounds} do
      local k=flr(i)%7
      {body}
      printh(tostr(a,1)..tostr(b,1)..tostr(t.x,1))
    end"""
    assert printed(code) == on_z8lua(code)


def test_functions_that_use_tables_or_floating_point():
    code = """for i=-300,300 do
      local x,y=i*.37,(i*i%91-45)/7
      printh(tostr(atan2(x,y),1)..tostr(sqrt(abs(x)),1)..tostr(y^2,1)..tostr(abs(y)^.7,1))
      printh(tostr(mid(-1,sin(x),1),1)..tostr(mid(-1,cos(y),1),1))
    end"""
    assert printed(code) == on_z8lua(code)


def test_the_length_of_a_list_with_holes():
    dice, rows = random.Random(0), []
    for _ in range(200):
        size = dice.randint(1, 12)
        items = ",".join(dice.choice(["1", "a", "nil"]) for _ in range(size))
        start = dice.choice([f"t={{{items}}}", f"t={{}} for i=1,{size} do t[i]=i end"])
        holes = "".join(f"t[{dice.randint(1, size)}]=nil " for _ in range(dice.randrange(4)))
        rows.append(f"{start} {holes} printh(tostr(#t))")
    code = "a=1\n" + "\n".join(rows)
    assert list(zip(rows, printed(code), strict=True)) == list(
        zip(rows, on_z8lua(code), strict=True)
    )


def test_pack_keeps_every_pattern_of_nils():
    patterns = (each for size in range(1, 7) for each in product(["1", "nil"], repeat=size))
    code = "\n".join(f"printh(tostr(#pack({','.join(each)})))" for each in patterns)
    assert printed(code) == on_z8lua(code)


@pytest.mark.parametrize(
    "code",
    [
        "function make() return function() end end printh(tostr(make()==make()))",
        "function make(n) return function() return n end end printh(tostr(make(1)==make(1)))",
        "local a,n=5,0 function make() return function() n+=1 return n+a end end\n"
        "make()() n+=10 printh(tostr(make()()))",
        "fs={} ::again:: local n=#fs add(fs,(function() return function() return n end end)())\n"
        "if(n<2) goto again\nprinth(fs[1]()..fs[3]())",
        "function outer() return function() return function() return 'deep' end end end\n"
        "printh(outer()()())",
        "function f() local function g(n) return n<1 and 0 or n+g(n-1) end return g(4) end\n"
        "printh(tostr(f()))",
    ],
)
def test_inner_functions_are_shared_and_see_their_variables_as_in_lua_5_2(code):
    assert printed(code) == on_z8lua(code)
