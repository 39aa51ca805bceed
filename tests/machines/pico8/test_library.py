"""Maths, strings and tables. Expected values are the manual's, or its version history's."""

import subprocess
import sys

import pytest

from tests.machines.pico8.running import fault_of, printed

SHOW = """function show(...) local s=""
for i=1,select("#",...) do s..=(i>1 and " " or "")..tostr((select(i,...))) end printh(s) end
"""


def check(cases):
    code = SHOW + "\n".join(f"show({expression})" for expression in cases)
    assert dict(zip(cases, printed(code), strict=True)) == cases


def test_maths():
    check(
        {
            "mid(7,5,10),max(-1),min('3',4)": "7 0 3",
            "flr(4.1),flr(-2.3),ceil(4.1),ceil(-2.3),flr()": "4 -3 5 -2 0",
            "sin(.25),cos(0),cos(.5),atan2(0,-1),atan2(1,0x8000)": "-1 1 -1 0.25 0.75",
            "sgn(0),sgn(-.1),sqrt(-1),tostr(abs(0x8000),1)": "1 -1 0 0x7fff.ffff",
            "band(0b1010,0b0110),bor(nil,1),shl(1,32),shr(-8,40)<0": "2 1 0 true",
        }
    )


def test_strings():
    check(
        {
            "tostr(17,1),tostr(17,3),tostr(17,2),tostr(nil),#tostr()": (
                "0x0011.0000 0x00110000 1114112 [nil] 0"
            ),
            "tonum('17.5'),tonum('ff',1),tonum('1114112',2),tonum('x',4)": "17.5 255 17 0",
            "tostr(tonum('1234abcd',3),1),tonum('0b1.1'),tonum(true)": "0x1234.abcd 1.5 1",
            "tonum('hoge')": "",
            "tonum('nan'),tonum('123abc'),tonum('-0x9000')": "[nil] [nil] 28672",
            "chr(104,105),ord('@'),ord('1',2),ord('1234',2,3)": "hi 64 [nil] 50 51 52",
            "sub('the quick',5,7),sub('the quick',5),sub('the quick',5,true)": "qui quick q",
            "sub(1234,-2),#sub('abc',4,4)": "34 0",
            "unpack(split'1,,b,')": "1  b ",
            "type(split('1:2',':',false)[1]),unpack(split('ab12',2))": "string ab 12",
            "#split('abc',''),#split'a\\0,b'[1]": "3 2",
        }
    )


def test_tables():
    check(
        {
            "add({},5),del({1,2},2),deli({1,2,3}),deli({4,5},1),count({1,2,1},1)": "5 2 3 4 2",
            "#{1,nil,3},#{unpack({1,nil,3})},#(function(...) return {...} end)(1,nil,3)": "3 3 3",
            "del({1},2)": "",
            "deli({1},nil)": "",
            "pack(1,nil,3).n,select(-1,1,2),select('#',unpack({},1,9000))": "3 2 9000",
            "type(all{}),all{7}(),next{}": "function 7 [nil]",
            "inext({8},0)": "1 8",
            "getmetatable'',rawlen{1},rawequal({},{})": "[nil] 1 false",
        }
    )


@pytest.mark.parametrize("count", [8192, 32700])
def test_long_lists_pass_through_calls_at_a_cost_in_proportion(count):
    code = f"""t={{}} for i=1,{count} do t[i]=i end flip()
    poke(0x8000,unpack(t)) printh(stat(1)<.5)
    s=chr(peek(0x8000,#t)) u=pack(ord(s,1,#s))
    for i=1,#t do assert(u[i]==i%256) end printh(#u)"""
    assert printed(code) == ["true", str(count)]


def test_the_calls_of_a_hand_made_main_loop_exist():
    code = """_set_mainloop_exists(1) _startframe() _mark_cpu(0) _update_framerate() mapdraw()
    _get_menu_item_selected(1) _map_display(0) exit() printh() printh(trace"here")"""
    assert printed(code)[0].startswith("here")


def test_items_may_be_deleted_and_added_during_all():
    code = """a={1,10,2,11,3,12}
    for item in all(a) do if(item<10)del(a,item)
    end
    add(a,9,1) foreach(a,printh)
    for v in all(nil) do end for k in pairs(nil) do end"""
    assert printed(code) == ["9", "10", "11", "12"]


def test_pairs_and_next_visit_each_key_once_while_keys_are_removed():
    code = """for walk in all{pairs,function(t) return next,t end} do
      local t,n={1,2,3,[0]=4,[9]=5,x=6,y=7,[true]=8,[{}]=9},0
      for k,v in walk(t) do n+=v t[k]=nil for _ in walk(t) do end end
      printh(n..tostr(next(t)))
    end"""
    assert printed(code) == ["45[nil]"] * 2


def test_pairs_has_the_same_order_in_every_process(tmp_path):
    cart = tmp_path / "order.p8"
    cart.write_text(
        "t,s={},''\nfor i=1,40 do t['k'..i]=i t[{}]=-i t[function() return i end]=i/2 end\n"
        "for k,v in pairs(t) do s..=v..' ' end printh(s..stat(0)..tostr({},1))"
    )
    command = [sys.executable, "-m", "workbench", "run", cart, "--frames", "1"]
    runs = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(2)]
    assert runs[0] == runs[1]
    assert len(runs[0].split()) > 120


def test_random_numbers_follow_the_published_generator():
    low = 33 << 16
    high, expected = low ^ 0xBEAD29BA, []
    for step in range(32 + 200):
        high = ((high << 16 | high >> 16) + low) & 0xFFFFFFFF
        low = (low + high) & 0xFFFFFFFF
        if step >= 32:
            expected.append(str(high % (100 << 16)))
    assert printed("srand(33) for i=1,200 do printh(tostr(rnd(100),2)) end") == expected


def test_the_seed_fixes_the_first_random_number():
    firsts = [printed("printh(rnd(1000))", seed=seed)[0] for seed in (1, 1, 2, 70000)]
    assert firsts[0] == firsts[1]
    assert len(set(firsts)) == 3


def test_coroutines():
    code = """c=cocreate(function(a) printh(yield(a+1,5)) x=-b end)
    show(coresume(c,1)) show(costatus(c)) show(coresume(c,"back"))
    show(costatus(c),(coresume(c)))"""
    assert printed(SHOW + code) == [
        "true 2 5",
        "suspended",
        "back",
        "false test.lua:3: attempt to perform arithmetic on global 'b' (a nil value)",
        "dead false",
    ]


def test_numbers_near_a_whole_one_print_as_recorded_from_pico8():
    check(
        {
            "0x.0006,-0x.0006,0x.0007,-0x.0007": "0 -0 0.0001 -0.0001",
            "0x7fff.fff9,0x7fff.fffa": "32767.9999 32768",
            "0x8000.0006,0x8000.0007": "-32768 -32767.9999",
            "0x.0041,0x.028f,0x.1999,0xffff.e667": "0.001 0.01 0.1 -0.1",
        }
    )


def test_corners_recorded_by_other_emulators_suites():
    check(
        {
            "sub(tostr({},2),1,9),sub(tostr(cls,0),1,12)": "table: 0x function: 0x",
            "#pack(1,nil,3),unpack(pack(1,nil,3))": "3 1 [nil] 3",
            "select('#',add({})),#{peek(0,32767)}": "0 32767",
            "type(scoresub),type(__flip),type(_pausemenu)": "function function table",
        }
    )
    assert printed("pset(40,40,9) printh(pget(40,40)) clip(0,0,8,8) printh(pget(40,40))") == [
        "9",
        "0",
    ]
    assert printed('local a,b=?"hi"\n,9 printh(b)') == ["9"]


def test_reset_takes_a_new_seed_that_a_replay_repeats():
    code = "srand(1) printh(rnd()) srand(1) reset() printh(rnd())"
    plain, after_reset = printed(code)
    assert plain != after_reset == printed(code)[1]


def test_serial_writes_to_standard_output_and_the_clipboard_reads_back():
    code = "poke(0,ord('a\\nbc',1,4)) serial(0x805,0,3) serial(0x805,3,1)"
    assert printed(code) == ["a", "bc"]
    assert printed("printh('kept','@clip') printh(stat(4)..'!')")[-1] == "kept!"


def test_a_cart_may_have_its_own_all():
    code = """function all(n) return function() n-=1 if(n>0) return n
    end end for n in all(3) do printh(n) end"""
    assert printed(code) == ["2", "1"]


def test_an_error_in_an_inner_function_names_its_line():
    fault = fault_of(
        "function make()\nreturn {\nf=function()\nreturn nil+1\nend}\nend\n\nx=make().f()"
    )
    assert [(name, where.line) for name, where in fault.stack] == [("f", 4), ("main chunk", 8)]
