"""The language, as the 0.2.7 manual and the Lua 5.2 manual describe it."""

import pytest

from tests.machines.pico8.running import boot, fault_of, printed
from workbench.errors import WorkbenchError

VALUES = {
    "0x11.4000": "17.25",
    "0b1010.1": "10.5",
    "32767+1": "-32768",
    "tostr(32767.99999,1)": "0x7fff.ffff",
    "tostr(1/0,1)": "0x7fff.ffff",
    "tostr(-1/0,1)": "0x8000.0001",
    "7%0": "0",
    "5%-3": "2",
    "9\\2": "4",
    "-1*0": "0",
    "-2^2": "-4",
    "2^3^2": "512",
    "67&63": "3",
    "5~1": "4",
    "1|2^^3&4<<1": "3",
    "1<<-1": "0.5",
    "-1>>>32": "0",
    "1!=2": "true",
    "2+'3'": "5",
    "'three '..4 ..1/3": "three 40.3333",
    "@'0'": "0",
    "('abc')[2]..tostr(('abc')[9])": "b[nil]",
    "#[==[a]]b]==]": "4",
    "ord('\\^')..ord('\\x41')..ord('\\065')..#'a\\z  b'": "665652",
    "⬅️..➡️..⬆️..⬇️..🅾️..❎": "012345",
    "tostr(▒,1)": "0x5a5a.8000",
}


def test_expressions():
    code = "\n".join(f"printh({expression})" for expression in VALUES)
    assert dict(zip(VALUES, printed(code), strict=True)) == VALUES


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("j=1 if j then x=j+1end printh(x)", "2"),
        ("x=0 x+=1x+=2 printh(x)", "3"),
        ("x=2 x*=1+2 x..='!' printh(x)", "6!"),
        ("for i=0,999do x=i end printh(x)", "999"),
        ("if(false)printh(1)printh(2)\nprinth(3)", "3"),
        ("if (false) or (1>(0)) printh(1) else printh(2)", "1"),
        ("if(false) --[[a\nb]] printh(1)\nprinth(2)", "2"),
        ("if(1) if(nil) printh(1)\nprinth(2)", "2"),
        ("function f() if(1)return\nprinth(1) end f() printh(2)", "2"),
        ("function f() if(1) printh(1) end f()", "1"),
        ("if 2==2 do printh(1) end", "1"),
        ("i=0 while(i<3)i+=1\nprinth(i)", "3"),
        ("★x=4 printh(★x) // comment", "4"),
        ("if(1)w=?'hoge',0,-20\nprinth(w)", "16"),
        ("n=0 t={5} function k() n+=1 return 1 end t[k()]+=1 printh(n..t[1])", "16"),
        ("for i=32766,32767 do printh(i) end", "32766 32767"),
        ("for i=1,2,0 do printh(i) end printh(0)", "0"),
        ("for i='1','2' do printh(i) end", "1 2"),
        ("for i=1,2 do goto next local x ::next:: end printh(0)", "0"),
        ("repeat local x=1 until x printh(0)", "0"),
        ("local p=printh do local _ENV={x=3} p(flr(x+.5)) end p(x)", "3 [nil]"),
        ("function f(_ENV) x+=1 end o={x=1} f(o) printh(o.x)", "2"),
        ("function flr() return 'mine' end printh(flr(1))", "mine"),
        ("local budget,overrun,add=1,2,3 printh(budget+overrun+add)", "6"),
        ("function f() return 1,2 end printh(#{f(),(f())}..10+f())", "211"),
        ("o={n=1} function o:get(k) return self.n+k end printh(o:get'2')", "3"),
        ("local function _init() printh(1) end", "1"),
        ("f=printh\n;(f)(1)", "1"),
    ],
)
def test_statements(code, expected):
    assert printed(code) == expected.split()


def test_a_hot_loop_over_fractions_can_run_no_times():
    code = """wrong=0
    function row(a,b,step) for n=a,b,step do if(n~=mid(a,n,b))wrong+=1
      end for n=a,b do if(n>b)wrong+=1
      end end
    for i=1,5000 do local a=rnd(20)-10 row(a,a+rnd(20)-3,1-i%2*2.5) end printh(wrong)"""
    assert printed(code) == ["0"]


def test_metamethods():
    code = """
    m={__add=function(a,b) return "add" end, __unm=function() return "unm" end,
       __len=function() return 7 end, __concat=function(a,b) return type(a)..type(b) end,
       __idiv=function() return "idiv" end, __lt=function() return true end,
       __call=function(_,x) return x end, __index=function(_,k) return k end,
       __tostring=function() return "named" end}
    v=setmetatable({},m)
    foreach({1+v,-v,#v,1 ..v,v\\2,v<v,v(4),v.key,v},printh)"""
    assert printed(code) == "add unm 7 numbertable idiv true 4 key named".split()


def test_one_operand_with_an_order_is_enough():
    code = """function n(v) return type(v)=="table" and v.n or v end
    v=setmetatable({n=2},{__lt=function(a,b) return n(a)<n(b) and 1 end})
    foreach({v<3,v>3,1<=v,v>=3,v<=2,"a"<"b",2<=1},printh)"""
    assert printed(code) == "true false true false true true false".split()


def test_a_function_may_use_more_upvalues_than_luajit_allows():
    names = [f"a{index}" for index in range(150)]
    declarations = "".join(f"local {name}=1\n" for name in names)
    uses = "".join(f"s+={name}\n" for name in names)
    assert printed(f"{declarations}function f() s=0\n{uses}end f() printh(s)") == ["150"]


def test_long_chains_of_operators():
    code = f"a=1 printh({'+'.join('a' * 300)}) printh(#({'..'.join('a' * 150)}))"
    assert printed(code) == ["300", "150"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\nlocal x-=1", "test.lua:2: syntax error: expected '=' after a new local, found '-='"),
        ("\n\nfunction f()\nx=1", "test.lua:3: syntax error: this 'function' has no 'end'"),
        ("x='abc\n", "test.lua:1: syntax error: unclosed string"),
        ("--[[\n\n]] x=(", "test.lua:3: syntax error: expected a value"),
        ("if x y=1", "test.lua:1: syntax error: expected 'then', found 'y'"),
        ("\ngoto nowhere", "test.lua:2: syntax error: undefined label 'nowhere'"),
        ("break", "test.lua:1: syntax error: this 'break' is not inside a loop"),
        ("x=" + "(" * 5000, "test.lua:1: syntax error: the code is nested too deeply"),
    ],
    ids=range(8),
)
def test_syntax_errors_name_the_line(code, message):
    with pytest.raises(WorkbenchError) as caught:
        boot(code)
    assert str(caught.value).startswith(message)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\nmissing()", "test.lua:2: attempt to call global 'missing' (a nil value)"),
        ("local t\n\nx=t.y", "test.lua:3: attempt to index local 't' (a nil value)"),
        ("t={}\nt.a.b=1", "test.lua:2: attempt to index field 'a' (a nil value)"),
        ("x=1\ny=x+z", "test.lua:2: attempt to perform arithmetic on global 'z' (a nil value)"),
        ("t={}\nt.n+=1", "test.lua:2: attempt to perform arithmetic on field 'n' (a nil value)"),
        ("local s\nx='a'..s", "test.lua:2: attempt to concatenate local 's' (a nil value)"),
        (
            "for i=1,n do end",
            "test.lua:1: attempt to count a 'for' loop with global 'n' (a nil value)",
        ),
        ("x={\n1,\n{}<1,\n}", "test.lua:3: attempt to compare table with number"),
        ("s=[[\n\n]] assert(false,'why')", "test.lua:3: assertion failed: why"),
    ],
)
def test_runtime_errors_use_the_carts_lines_and_names(code, message):
    assert str(fault_of(code)) == message


def test_a_fault_carries_the_call_stack():
    fault = fault_of(
        "ship={}\nfunction ship:move()\n x=-nil\nend\nfunction _init()\n ship:move()\nend"
    )
    assert [(name, at.line) for name, at in fault.stack] == [("ship:move", 3), ("_init", 6)]
    assert [name for name, _ in fault_of("function f() g() end f()").stack] == ["f", "main chunk"]


def test_a_pairs_loop_obeys_deletions_metamethods_and_the_carts_own_pairs():
    code = """
    t={5,b=2,a=1,c=3}
    for k,v in pairs(t) do t.b=nil printh(k..v) end
    for k in pairs(nil) do printh("never") end
    for k,v in pairs(setmetatable({},{__pairs=function() return ipairs{7} end})) do printh(k..v) end
    function pairs(n) return function(last,i) if (i<last) return i+1,"x"
    end,n,0 end
    for k,v in pairs(2) do printh(k..v) end
    """
    assert printed(code) == ["15", "a1", "c3", "17", "1x", "2x"]
