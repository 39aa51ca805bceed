"""Stepping, breakpoints, pins and writes, on carts whose order of statements is plain to see."""

import numpy as np
import pytest

from workbench.console import SourceLine
from workbench.console.debugging import (
    Breakpoint,
    DescribeStop,
    Evaluate,
    ListVariables,
    Mention,
    Place,
    ReadPath,
)
from workbench.errors import WorkbenchError
from workbench.progress import unreported
from workbench.runner.debug.stepping import Stride
from workbench.runner.debug.survey import HIT, RunSurvey

STEPS = """n=0
local function double(x)
 local twice=x*2
 return twice
end
counter=cocreate(function()
 while true do
  n+=1
  yield()
 end
end)
function _update()
 coresume(counter)
 local a=double(n)
 total=a
end
function _draw()
 cls(1)
 pset(0,0,8)
end
"""
WRITES = """player={solids={1}} foes={} local lives=3 n=0
function strip(o,key)
 o[key]=nil
end
function seven()
 other=1
 return flr(7.5)
end
function _update()
 n+=1
 if (n==5) add(foes,{hp=1})
 if (n==9) add(foes,{hp=2})
 if (n==100) foes[2].hp=seven()
 if (n==120) strip(player,"sol".."ids")
 if (n==150) deli(foes,1)
 if (n==160) poke2(0x4306,0x0900)
 if (n==170) lives-=1
 if n==200 then
  flag=true
  flag=nil
 end
end
"""


def walk(game, place, *strides, forwards=True):
    """Return where the strides end, and the line after each."""
    lines = []
    for stride in strides:
        place = game._debuggee.step(place, stride, forwards).place
        lines.append(game._debuggee.ask(DescribeStop(), place).stack[0][1].line)
    return place, lines


def test_steps_go_into_calls_and_coroutines_and_come_back_the_same_way(start, parking):
    game, order = start(STEPS, 5), [13, 7, 8, 9, 14, 3, 4, 15, 18, 19, 13]
    place, lines = walk(game, Place(1), *[Stride.INTO] * 11)
    assert (lines, place.frame) == (order, 3)
    assert walk(game, place, *[Stride.INTO] * 10, forwards=False)[1] == order[-2::-1]


def test_steps_go_over_and_out(start):
    game = start(STEPS, 5)
    place, lines = walk(game, Place(1), *[Stride.OVER] * 6)
    assert lines == [13, 14, 15, 18, 19, 13]
    assert walk(game, place, *[Stride.OVER] * 4, forwards=False)[1] == [19, 18, 15, 14]
    inside, _ = walk(game, place, Stride.OVER, Stride.INTO)
    assert walk(game, inside, Stride.OUT, Stride.OUT)[1] == [15, 18]
    assert walk(game, inside, Stride.OUT, forwards=False)[1] == [14]


def test_a_stop_shows_every_levels_locals_and_the_screen_so_far(start):
    game = start(STEPS, 5)
    ask, (place, _) = game._debuggee.ask, walk(game, Place(1), *[Stride.INTO] * 7)
    assert [name for name, _ in ask(DescribeStop(), place).stack] == ["double", "_update"]
    rows = ask(ListVariables(), place)
    assert [(each.name, each.value) for each in rows[1:3]] == [("twice", "6"), ("x", "3")]
    assert ask(Evaluate("twice+n"), place) == "9"
    assert ask(ReadPath(Mention("twice", 1)), place).text == "nil"
    ask(Evaluate("twice=99"), place)
    place, _ = walk(game, place, Stride.INTO)
    assert ask(ReadPath(Mention("a")), place).text == "6"
    in_coroutine, _ = walk(game, Place(1), *[Stride.INTO] * 3)
    assert [at.line for _, at in ask(DescribeStop(), in_coroutine).stack] == [8, 13]
    before_pset, _ = walk(game, Place(2), Stride.INTO, forwards=False)
    assert ask(DescribeStop(), before_pset).picture.pixels[0, 0] == 1 and game.screen[0, 0] == 8


def test_breakpoints_and_pins_read_the_past_and_change_nothing(start, tmp_path, parking):
    game = start(STEPS, 40)
    # The condition and the pin would both change the random numbers.
    point = Breakpoint(SourceLine(tmp_path / "a.p8", 4), "rnd()<2 and twice%20==0")
    survey, places = (
        RunSurvey(game._run, (point,), ("total+flr(rnd())", "n>30", "nothing")),
        [Place(0)],
    )
    while place := survey.next_hit(game._debuggee._replayer, places[-1], True, unreported):
        places.append(place)
    assert [each.frame for each in places[1:]] == [9, 19, 29, 39]
    assert survey.next_hit(game._debuggee._replayer, places[2], False, unreported) == places[1]
    while not survey.is_complete:
        survey.read_next(0, 1, unreported)
    assert np.flatnonzero(survey.states == HIT).tolist() == [9, 19, 29, 39]
    assert survey.values(0).tolist() == list(range(2, 82, 2))
    assert survey.values(1).argmax() == 30 and np.isnan(survey.values(2)).all()
    game.step(5)
    assert game._run.history.tape.checksums == start(STEPS, 45)._run.history.tape.checksums
    survey.close()


def test_a_pin_or_a_condition_that_would_change_the_cart_is_refused(start):
    game = start(
        "n=0 list={} local kept=0\nfunction next_id()\n n+=100 return n\nend\n"
        "function keep() kept=1 end\n"
        "function twice(x) local y=x y*=2 return setmetatable({y},{})[1] end\n"
        "function _update()\n n+=1\nend",
        3,
    )
    pins = "next_id()", "keep()", "add(list,1)", "twice(n)+#list+kept"
    game._debuggee.set_probes((), pins)
    survey = game._debuggee.survey
    survey.read_next(0, 9, unreported)
    assert survey.values(3).tolist() == [2, 4, 6]
    assert survey.reading(0, 2)[1].startswith("a.p8:3: a pin or a condition cannot run this line")
    assert all("cannot" in survey.reading(pin, 2)[1] for pin in (1, 2))
    with pytest.raises(WorkbenchError, match=r"failed: a\.p8:3: a pin or a condition cannot"):
        game.run_to(8, condition="next_id()>0", frames=2)


SPAWNER = """foes={{},{}} base={speed=2} base.__index=base
function spawn(kind)
 local new={x=flr(roll()),bag={n=1}}
 new.hp=kind.hp
 setmetatable(new,base)
 return add(foes,new)
end
function roll() return 7 end
function _update()
 if t()>1 and not done then
  done=spawn({hp=3})
  words=split"a,b"
  deli(foes,1)
 end
end"""


def test_a_field_of_a_new_table_leads_to_the_line_that_set_it_before_it_had_a_name(start, parking):
    game = start(SPAWNER, 40)
    names = "foes[2].x", "foes[2].bag.n", "foes[2].hp", "foes[2].speed", "words[1]"
    writes = list(map(game.last_write, names))
    assert [(each.frame, each.line, each.text) for each in writes] == [
        (30, 3, "7 when its table was made"),
        (30, 3, "1 when its table was made"),
        (30, 4, "nil → 3"),
        (30, 5, "nil → 2"),
        (30, 12, '"a" when its table was put there'),
    ]
    assert [game.last_write("", each) for each in writes] == [None] * 5
    game.seek(0)
    game.run_to(6)
    assert (game.last_write("new.hp").line, game.last_write("kind.hp").line) == (4, 11)


def test_a_search_finds_fields_of_closed_tables_by_their_paths(start):
    game = start(WRITES, 10)
    rows = game._debuggee.ask(ListVariables(search="HP"), Place(9))
    assert [(each.name, each.number) for each in rows] == [("foes[1].hp", 1), ("foes[2].hp", 2)]


def test_the_last_write_is_found_by_whatever_name_it_was_made(start, parking):
    game = start(WRITES, 300)

    def found(what, before=None):
        write = game.last_write(what, before)
        return write, (write.frame + 1, write.line, write.old, write.new)

    assert found("player.solids")[1] == (120, 3, [1], None)
    assert found(0x4307)[1] == (160, 16, 0, 9)
    assert found("lives")[1] == (170, 17, 3, 2)
    undone, figures = found("flag")
    assert (figures, found("flag", undone)[1]) == ((200, 20, True, None), (200, 19, None, True))
    # It was the second foe then, and the line that waited for `seven` did the writing.
    hurt, figures = found("foes[1].hp")
    assert figures == (100, 13, 2, 7) and hurt.path.name == "a.p8"
    born, figures = found("foes[1].hp", hurt)
    assert figures == (9, 12, None, 2) and game.last_write("foes[1].hp", born) is None
    assert game.last_write("never") is None
    game.step(600)
    assert found("player.solids")[1] == (120, 3, [1], None)
    assert found("foes[1].hp")[1] == (100, 13, 2, 7)
    assert found("flag")[1] == (200, 20, True, None)
    with pytest.raises(WorkbenchError, match="a name or a field"):
        game.last_write("n+1")
