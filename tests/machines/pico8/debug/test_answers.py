import pytest

from workbench.console import Inputs, Launch
from workbench.console import debugging as questions
from workbench.errors import WorkbenchError
from workbench.machines.pico8 import debug
from workbench.machines.pico8.machine import Pico8
from workbench.resources import asset

LAYERS = """local copy=rectfill
function dot(x) pset(x,5,8) end
function _init() memset(4,0x99,4) mset(3,2,1) end
function _draw()
 cls(1)
 copy(0,0,9,9,8)
 foreach({2},dot)
 spr(1,2.5,5)
 print("i",1,5,7)
 poke(0x6141,0x77)
 camera(20,8) map() camera()
end"""


@pytest.fixture
def cart(tmp_path):
    def write(code):
        (tmp_path / "game.lua").write_text(code, encoding="utf-8")
        return Launch(tmp_path / "game.lua")

    return write


def traced(launch, frames_before=0):
    machine = debug.load(launch)
    for _ in range(frames_before):
        machine.skip(Inputs())
    return machine.trace(Inputs())


def history(trace, x, y):
    calls = [(trace.calls[number], colour) for number, colour in trace.history(x, y)]
    return [(str(call), colour, call.stack[0][1].line) for call, colour in calls]


def test_a_pixel_lists_each_call_that_drew_it_even_in_the_colour_it_had(cart):
    trace = traced(cart(LAYERS), 2)
    assert history(trace, 2, 5) == [
        ("cls(1)", 1, 5),
        ("rectfill(0, 0, 9, 9, 8)", 8, 6),
        ("pset(2, 5, 8)", 8, 2),
        ("spr(1, 2.5, 5)", 9, 8),
        ('print("i", 1, 5, 7)', 7, 9),
        ("poke(24897, 119)", 7, 10),
    ]
    assert [name for name, _ in trace.calls[2].stack] == ["dot", "_draw"]
    assert trace.overdraw[5, 2] == 6 and trace.overdraw[99, 99] == 1
    # The sprite's second row is transparent.
    assert [call for call, _, _ in history(trace, 5, 6)] == ["cls(1)", "rectfill(0, 0, 9, 9, 8)"]


def test_a_sprite_and_a_map_tile_lead_to_the_sheet(cart):
    trace = traced(cart(LAYERS))
    assert trace.sprite(3, None) == (8, 0, 8, 8) and trace.area(3) == (2, 5, 8, 1)
    number, _ = trace.history(4, 8)[-1]
    assert str(trace.calls[number]) == "map()" and trace.sprite(number, (4, 8)) == (8, 0, 8, 8)
    assert trace.sprite(0, (4, 8)) is None


def test_a_frame_is_rebuilt_call_by_call_through_the_display_stage(cart):
    launch = cart(
        "poke(0x5f2c,3) pal(8,136,1) cls(2) flip()\npset(1,0,8)\nreload(0x6040,0,1) flip()"
    )
    trace = traced(launch, 1)
    assert trace.picture_after(0)[:3, :5].tolist() == [[2, 2, 24, 24, 2]] * 2 + [[2] * 5]
    assert history(trace, 3, 1) == [("pset(1, 0, 8)", 8, 2)]
    assert history(trace, 0, 2) == [("reload(24640, 0, 1)", 0, 3)]


def test_tracing_changes_nothing_and_accounts_for_the_whole_picture():
    launch = Launch(asset("sun_skimmer.p8"), seed=7)
    plain, instrumented = Pico8(launch), debug.load(launch)
    for number in range(60):
        inputs = Inputs(32 if number == 20 else 5)
        frame = plain.step(inputs)
        if number % 13:
            instrumented.skip(inputs)
        else:
            trace = instrumented.trace(inputs)
            assert (trace.picture_after(len(trace.calls) - 1) == frame.pixels).all()
            assert trace.profile.cycles / trace.profile.budget == pytest.approx(frame.cpu, rel=0.03)
        assert instrumented.checksum() == plain.checksum()


def test_a_frame_that_draws_too_much_says_so(cart):
    trace = traced(cart("for i=1,200 do cls(i) end"))
    assert not trace.complete and 100 < len(trace.calls) < 200


def test_the_profile_charges_built_ins_to_the_line_that_calls_them(cart):
    launch = cart("function wipe()\n cls()\nend\nfunction _draw()\n wipe() wipe()\n x=1\nend")
    machine = debug.load(launch)
    machine.start_profile()
    for _ in range(4):
        machine.step(Inputs())
    profile = debug.answer(machine, questions.RunProfile())
    # A global read and a call are 2 each, and cls adds 2,048.
    assert profile.lines[launch.path, 2] == 2 * 2052
    assert [each.name for each in profile.functions[:2]] == ["wipe", "_draw"]
    wipe, draw = profile.functions[:2]
    assert (wipe.calls, wipe.tokens, draw.calls, draw.tokens) == (2, 5, 1, 10)
    assert draw.inclusive == draw.cycles + wipe.cycles and wipe.inclusive == wipe.cycles
    assert "wipe  game.lua:1" in questions.profile_table(profile).splitlines()[1]


def test_memory_follows_a_moved_sheet_and_map(cart):
    machine = Pico8(cart("poke(0x5f54,0x60,0x60,0x80,16) pset(3,1,9) mset(2,1,77) sfx(5,2)"))
    machine.step(Inputs())
    memory = debug.answer(machine, questions.ReadMemory())
    assert memory.sheet[1, 3] == 9 and memory.tiles.shape == (2048, 16) and memory.tiles[1, 2] == 77
    assert memory.sounds == (-1, -1, 5, -1) and len(memory.scopes) == 4


def test_variables_are_the_carts_own_and_listing_them_runs_no_code(cart):
    code = """local hidden=0x.0001 function f() return hidden end
    ship=setmetatable({10,x=1.5,name="a\\n"},{__index=stop,__tostring=stop,__len=stop})
    ship.self=ship"""
    machine = Pico8(cart(code))
    machine.step(Inputs())
    closed = debug.answer(machine, questions.ListVariables())
    assert [each.name for each in closed] == ["(locals)", "ship", "f"]
    opened = debug.answer(machine, questions.ListVariables(frozenset(v.path for v in closed)))
    assert [(v.depth, v.name, v.value) for v in opened if v.depth and not v.has_children] == [
        (1, "hidden", "0x0000.0001"),
        (1, "[1]", "10"),
        (1, "name", '"a\\n"'),
        (1, "x", "1.5"),
    ]


def test_the_prompt_reads_and_changes_globals_and_survives_any_line(cart):
    machine = Pico8(cart("n=1\nfunction bad() return n.x end\nfunction _update() printh(n) end"))
    machine.step(Inputs())
    assert debug.evaluate(machine, "n/4, {n,k='v'}, nil") == '0.25, {1, k="v"}, nil'
    assert debug.evaluate(machine, "n+=4 printh('hello') -- a comment") == "hello"
    for line, problem in {
        "n+": "syntax error",
        "nope()": "attempt to call global 'nope'",
        "bad()": "game.lua:2: attempt to index global 'n'",
        "while true do end": "still running",
        "flip()": "cannot wait",
        "run()": "cannot end or switch",
    }.items():
        with pytest.raises(WorkbenchError, match=problem):
            debug.evaluate(machine, line)
    frame = machine.step(Inputs())
    assert [line.text for line in frame.log] == ["5"] and not frame.ended


MANY = ",".join(f"a{number}" for number in range(50))
COUNTING = {
    "upvalue": "local function _update() n+=1 printh(n..time..k) end",
    "method": "o={f=function() n+=1 printh(n..time..k) end}\nfunction _update() o.f() end",
    "main chunk": "while true do n+=1 printh(n..time..k) local n=99 flip() end",
    "hidden": f"local {MANY}\nfunction _update() n+=1 printh(n..time..k) return {MANY} end",
}


@pytest.mark.parametrize("loop", COUNTING.values(), ids=COUNTING)
def test_the_prompt_reads_and_changes_top_level_locals(cart, loop):
    namesake = "do local n=7\nfunction other() return n end\nend"
    machine = Pico8(cart(f"local n=50\n{namesake}\nlocal n,time,k=0,0,'k' time=3\n{loop}"))
    for _ in range(200):
        machine.step(Inputs())
    assert debug.evaluate(machine, "n, time, k, other()") == '200, 3, "k", 7'
    debug.evaluate(machine, "n=10 time+=1")
    with pytest.raises(WorkbenchError, match="never assigns to 'k'"):
        debug.evaluate(machine, "k=1")
    assert [line.text for line in machine.step(Inputs()).log] == ["114k"]
    listed = debug.answer(machine, questions.ListVariables(frozenset([b"\n(locals)"])))
    assert ("n", "11") in [(each.name, each.value) for each in listed]


def test_a_function_from_the_prompt_finds_a_local_again_at_each_call(cart):
    machine = Pico8(cart("local n=0\nwhile true do n+=1 if (f) foreach({1},f)\nflip() end"))
    machine.step(Inputs())
    debug.evaluate(machine, "function f() n*=10 printh(n) end")
    assert [machine.step(Inputs()).log[0].text for _ in range(2)] == ["20", "210"]


def test_locals_can_be_read_after_a_stack_overflow(cart):
    machine = Pico8(cart("local n=5\nfunction f() return n+f() end\nfunction _draw() f() end"))
    while not machine.step(Inputs()).ended:
        pass
    assert debug.evaluate(machine, "n") == "5"


def test_a_local_that_nothing_uses_keeps_its_value(cart):
    machine = Pico8(cart("local n=1 function _draw() end"))
    machine.step(Inputs())
    assert debug.evaluate(machine, "n") == "1"
