"""Where a cart stops and what is seen there, through `play`."""

import pytest

from workbench.console import SourceLine
from workbench.console.debugging import (
    Bits,
    Breakpoint,
    ListSuspects,
    ListVariables,
    Mention,
    Place,
    ReadMemory,
    ReadPath,
    ReadPins,
    TraceFrame,
)
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart
from workbench.progress import unreported
from workbench.runner import CartError
from workbench.runner.debug.breakpoints import Breakpoints, outlines_of
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.stepping import Stride

BOXES = """x=99 state=1
function _update()
 if state==0 then
  a=1
 elseif state==2 then
  a=2
 else
  -- a comment
  a=3
 end
end

function box(x,...)
 rectfill(
  x,20,
  x+9,100,8)
 local done={x=x}
end
function twice(n) return n*2 end
function half(n)
 return n/2
 -- nothing more
end
function _draw()
 cls(1)
 for i=1,3 do box(i*30,7,nil) end
end
-- the end"""
SCRIPT = """function wait(n)
 for i=1,n do yield() end
 return n
end
co=cocreate(function()
 a=1
 waited=wait(5)
 local q
 b=q+a
end)
function _update()
 coresume(co)
 after=1
end"""


def hover(game, line, text, level=0, nth=0):
    path = game._run.sources[0]
    column = -1
    for _ in range(nth + 1):
        column = path.read_text().split("\n")[line - 1].index(text, column + 1)
    mention = Mention(text, level, SourceLine(path, line), column)
    readout = game._debuggee.ask(ReadPath(mention), game._place)
    return readout and readout.text


def test_a_breakpoint_moves_to_a_line_that_can_stop_within_its_function(tmp_path):
    (path := tmp_path / "a.p8").write_text(BOXES)
    outline = outlines_of([load_cart(path)])[path]
    moves = {5: 5, 7: 9, 8: 9, 10: 11, 12: 13, 15: 14, 16: 14, 18: 18, 22: 21, 23: 21, 28: None}
    for line, landed in moves.items():
        points = Breakpoints({SourceLine(path, line): "x>1"})
        points.land(path, outline)
        assert points == ({(path, landed): "x>1"} if landed else {})
    assert outline.definitions((path, 26), 14, ["box"]) == [(path, 13)]
    assert outline.definitions((path, 15), 2, ["x"]) == [(path, 13)]
    assert outline.definitions((path, 3), 4, ["state"]) == [(path, 1)]


def test_run_to_stops_at_tests_first_lines_last_lines_and_each_pass(start, parking):
    game = start(BOXES)
    assert game.run_to(5)[1:4] == (5, "_update", 0)
    assert (game.run_to(13).line, game.eval("x, ...")) == (13, (30, 7, None))
    assert (game.run_to(18).line, game.eval("done")) == (18, {"x": 30})
    assert (game.run_to(26, condition="i==3").frame, game.screen[50, 60]) == (0, 8)
    assert game.screen[50, 90] == 1
    assert (game.run_to(16).line, game.eval("x"), game.eval("i", level=1)) == (14, 90, 3)
    assert (game.run_to(5, condition="t()>1").frame, game.frame) == (30, 31)
    with pytest.raises(WorkbenchError, match=r"a\.p8:4 was not reached by frame 41$"):
        game.run_to(4, frames=10)
    with pytest.raises(WorkbenchError, match="failed: the cart has no variable called stat3"):
        game.run_to(5, condition="stat3==1", frames=2)
    with pytest.raises(WorkbenchError, match="no code to stop at"):
        game.run_to(99)


def test_a_name_means_what_it_does_where_it_is_written(start):
    game = start(BOXES, 2)
    assert hover(game, 15, "x") == "x has no value now: its function is not running"
    assert game.drawn_by(65, 50)[1:4] == (14, "box", 1)
    assert (hover(game, 15, "x"), hover(game, 1, "x"), hover(game, 26, "i")) == ("60", "99", "2")
    assert (hover(game, 13, "..."), hover(game, 15, "x", level=1)) == ("7, nil", "60")
    assert (hover(game, 17, "x"), hover(game, 17, "x", nth=1)) == (None, "60")
    assert "not within its block" in hover(game, 17, "done")
    rows = game._debuggee.ask(ListVariables(), game._place)
    assert [(each.name, each.value) for each in rows[1:3]] == [("x", "60"), ("...", "7, nil")]
    assert game.eval("_ENV.x") == 99
    with pytest.raises(WorkbenchError, match=r"no \.\.\. here"):
        game.eval("...", level=1)


def test_a_local_that_was_not_kept_is_not_mistaken_for_a_global(start):
    game = start(
        "function early()\n seen=n\nend\nlocal n=1 _ENV.n=2 unused=3\n"
        "function make(unused) return function() seen=n end end tick=make(4)\n"
        "lazy=setmetatable({},{__index=function() return 5 end})\n"
        "function _update()\n early() tick() seen=lazy.x\nend"
    )
    assert (game.run_to(2).line, game.eval("n")) == (2, 2)
    game.step_out()
    assert (game.step_into()[1:3], game.eval("n")) == ((5, "anonymous function"), 1)
    with pytest.raises(WorkbenchError, match="unused is out of reach"):
        game.eval("unused")
    assert "__index function" in hover(game, 8, "lazy.x") and game.eval("lazy.x") == 5


def test_over_keeps_to_its_coroutine_through_new_frames_and_back(start, parking):
    game = start(SCRIPT)
    game.run_to(7)
    assert game.step_over()[1::2] == (8, 5)
    assert game.step_over(backwards=True)[1::2] == (7, 0)
    assert [game.step_over(backwards=True).line for _ in range(2)] == [6, 12]
    game.run_to(7)
    assert game.step_out()[1::2] == (13, 0)
    game.run_to(9)
    assert game.step_over()[1::2] == (13, 5)
    assert game.last_write("waited")[:3:2] == (5, 7)


def test_an_error_in_a_coroutine_is_logged_and_can_be_gone_to(start):
    game = start(SCRIPT, 9)
    (error,) = game.coroutine_errors
    assert (error.line, game.ended, game.log) == (9, False, [])
    stopped = game._debuggee.to_error(5, error.fault.where)
    assert game._debuggee.ask(ListSuspects(stopped.fault.message), stopped.place) == ["q"]
    write = game._debuggee.last_write(Mention("q"), stopped.place)
    assert (write.line, write.text) == (8, "set to nil")


@pytest.mark.parametrize(
    ("statement", "culprits"),
    [
        ("if (foes[i].hp<limit) x=1", ["foes[i].hp"]),
        ("x=limit>=best", ["best"]),
        ('x=name.." "..foes[1].title', ["foes[1].title"]),
        ("x=limit+\n speed", ["speed"]),
        ("foes[i].hp-=limit", ["foes[i].hp"]),
        ("x=limit+foes", ["foes"]),
        ("x=foes[i+1] or foes[limit].hp", ["foes[limit]"]),
        ("foes[(i+1)*limit]+=1", ["foes[(i+1)*limit]"]),
        ("foes[foes[1].row].x=1", ["foes[1].row"]),
        ("foes[1]:hurt()", ["foes[1].hurt"]),
        ("for n=1,best do end", ["best"]),
        ("x=depth>0 and act(depth-1,1)+best or 0", ["best"]),
    ],
)
def test_an_error_names_the_value_to_blame(tmp_path, bench, statement, culprits):
    code = f'foes={{{{}}}} limit=3 name="a"\nfunction act(depth,speed) local i=1\n{statement}\n'
    session = bench.open(tmp_path / "a.p8", f"{code}return 1 end\nfunction _update() act(1) end")
    debug = Controls(session)
    bench.run(0)
    bench.until(lambda: debug.update() or debug.fault)
    assert bench.answer(debug.ask(ListSuspects(debug.fault.message))) == culprits
    assert bench.answer(debug.evaluate("depth")) == "1"


def test_who_wrote_follows_inheritance_environments_and_arguments(start):
    game = start(
        "base={hp=3} base.__index=base kid=setmetatable({},base) n=0 x=0\n"
        "e=setmetatable({x=1},{__index=_ENV})\n"
        "function move(_ENV,by)\n x+=by\n by=0\n seen=x\nend\n"
        "function _update()\n n+=1\n if (n==3) move(e,2)\n if (n==5) base.hp=9\nend",
        9,
    )
    assert game.last_write("kid.hp")[2:5] == (11, 3, 9)
    game.seek(0)
    game.run_to(5)
    assert (game.last_write("x")[2:5], game.last_write("by").text) == ((4, 1, 3), "passed as 2")
    game.step_over()
    assert game.last_write("by").line == 5


def test_pins_read_the_moment_and_say_why_they_have_no_value(start):
    game = start("n=0\nfunction _update()\n local old=n\n n+=1\nend", 5)
    game.run_to(4)
    pins = "n", "old", "nn", "n.x", "n>2", '"a"..n', "n+"
    debuggee = game._debuggee
    assert debuggee.ask(ReadPins(pins), game._place)[0] == (5, "")
    debuggee.set_probes([Breakpoint(SourceLine(game._run.sources[0], 3), "old>1")], pins)
    debuggee.survey.read_next(0, 9, unreported)
    assert [debuggee.survey.reading(pin, 5)[1] for pin in range(len(pins))] == [
        "",
        "old is a local, and is not in scope between frames",
        "the cart has no variable called nn",
        "attempt to index global 'n' (a number value)",
        "true",
        '"a6"',
        "expected an expression, found 'n+'",
    ]
    assert [*debuggee.survey.problems.values()] == [
        "old is a local, and is not in scope at this line"
    ]


PAINTER = """function _init()
 sset(9,0,8) mset(3,40,1)
 pal(11,139,1)
 pset(0,99,7)
end
function draw(foe)
 spr(1,foe.x,0)
end
function _draw()
 rectfill(0,0,127,9,1)
 pal(8,11)
 palt(8,false) sset(8,0,2)
 draw({x=10}) coresume(cocreate(function() foreach({{x=20}},draw) end))
 pal(0)
 if (t()>1) for i=1,32000 do x=i*i*i*i*i end
end"""


def test_a_pixel_leads_to_its_call_its_locals_and_its_palettes(start, parking):
    game = start(PAINTER, 9)
    for x in 20, 10:
        assert (game.drawn_by(x + 1, 0)[1:4], game.eval("foe.x")) == ((7, "draw", 8), x)
    debuggee = game._debuggee
    clauses = debuggee.explain_colour(debuggee.last_drawn(8, 11, 0))
    assert ", ".join(map(str, clauses)) == (
        "Colour 8 in the sprite, drawn as 11 by pal at line 11, displayed as 139 by pal at line 3"
    )
    assert (game.drawn_by(0, 99)[1:4], game.drawn_by(5, 99), game.frame) == (
        (4, "_init", 0),
        None,
        9,
    )
    memory = debuggee.ask(ReadMemory(), Place(8))
    for bits, line in (
        (Bits.pixel(0, 9, 0), 2),
        (Bits.pixel(0, 8, 0), 12),
        (Bits(int(memory.tile_addresses[40, 3])), 2),
    ):
        assert debuggee.last_write(bits, Place(8)).line == line
    # From now on a picture takes two frames.
    game.step(30)
    for _ in range(2):
        game.step()
        assert (game.drawn_by(21, 0).line, game.eval("foe.x")) == (7, 20)


def test_a_scanline_palette_counts_in_a_pixels_colour(start):
    game = start("poke(0x5f5f,16) poke(0x5f70,2) pal(8,139,2) cls(8) flip()", 1)
    debuggee = game._debuggee
    said = [debuggee.explain_colour(debuggee.last_drawn(0, 0, y))[-1].words for y in (0, 1)]
    assert said == ["Colour 8", "displayed as 139 by the scanline palette"]
    assert debuggee.ask(TraceFrame(), Place(0)).picture_after(0)[:3, 0].tolist() == [8, 27, 8]


def test_a_step_onto_an_error_raises_it(start):
    game = start("function _update()\n x=1\n x+=nil\nend")
    game.run_to(3)
    with pytest.raises(CartError, match=r"a\.p8:3"):
        game.step_over()


def test_quick_steps_are_all_taken(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SCRIPT)
    debug = Controls(session)
    debug.update()
    debug.breakpoints[SourceLine(tmp_path / "a.p8", 6)] = ""
    debug.go_to_breakpoint(forwards=True)
    bench.until(lambda: debug.update() or (session.visit is not None and session.settled))
    for _ in range(3):
        debug.step(Stride.OVER, forwards=True)
    bench.until(lambda: debug.update() or (session.settled and not debug.is_moving))
    assert (session.cursor, bench.answer(debug.evaluate("waited,b,q"))) == (5, "5, nil, nil")
    debug.step(Stride.INTO, forwards=False)
    debug.step(Stride.INTO, forwards=False)
    bench.settle()
    assert bench.answer(debug.evaluate("waited,n")) == "nil, 5"
