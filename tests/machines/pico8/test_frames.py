"""The main loop, pre-emption, the cycle estimate and input."""

import numpy as np
import pytest

from tests.machines.pico8.running import boot, lines, play, printed, to_end
from workbench.console import Inputs, Mouse

PAUSE, DOWN, X = 0x40, 8, 32


def colour_at(frame, x=0, y=0):
    return tuple(frame.palette[frame.pixels[y, x]].tolist())


RED, GREEN = (255, 0, 77), (0, 228, 54)


@pytest.mark.parametrize(
    ("code", "rate"),
    [
        ("function _update() printh(t()) end", 30),
        ("function _update60() printh(t()) end", 60),
        ("function _draw() printh(t()) end", 30),
        ("::_:: flip() printh(t()) goto _", 30),
        ("_set_fps(60) while(1) flip() printh(t())", 60),
    ],
)
def test_time_and_sound_follow_the_frame_rate(code, rate):
    frames = play(boot(code), [0] * 2 * rate)
    assert {frame.rate for frame in frames} == {rate}
    assert sum(len(frame.audio) for frame in frames) == 2 * 22050
    assert lines(frames)[rate - 1] == "1"


def test_a_cart_that_never_flips_is_shown_and_gets_input():
    frames = play(boot("::r:: pset(0,0,btn(5) and 11 or 8) goto r"), [0, X, 0])
    assert [colour_at(frame) for frame in frames] == [RED, GREEN, RED]


def test_a_slow_flip_loop_does_not_flicker_but_a_cart_that_stops_flipping_is_shown():
    slow = "::_:: cls(8) for i=1,20 do for j=1,30000 do end end cls(11) flip() goto _"
    assert {colour_at(frame) for frame in play(boot(slow), [0] * 24)[10:]} == {GREEN}
    stopped = play(boot("cls(8) flip() cls(11) while true do end"), [0, 0])
    assert [colour_at(frame) for frame in stopped] == [RED, GREEN]


def test_an_unfinished_draw_is_never_shown():
    code = "function _draw() cls(8) for i=1,20 do for j=1,30000 do end end cls(11) end"
    frames = play(boot(code), [0] * 12)
    assert {colour_at(frame) for frame in frames} == {(0, 0, 0), GREEN}


@pytest.mark.parametrize(("share", "draws"), [(0.99, 20), (1.08, 10), (1.9, 10)])
def test_a_cart_slows_down_where_pico8_does(share, draws):
    """PICO-8's meter shows 30 of 60 fps at a reading of 1.08."""
    code = f"function _update60() end function _draw() while(stat(1)<{share}) do end printh(1) end"
    assert len(lines(play(boot(code), [0] * 20))) == draws


def test_the_carts_coroutines_do_not_see_flips_or_pre_emption():
    code = """inner=cocreate(function()
      flip() for i=1,30 do for j=1,30000 do end end yield("mine") end)
    outer=cocreate(function() return select(2,coresume(inner)) end)
    printh((select(2,coresume(outer)))) printh(t()>.1)"""
    assert printed(code) == ["mine", "true"]


@pytest.mark.parametrize(
    ("work", "reading"),
    [
        ("for y=0,127 do for x=0,127 do pset(x,y,2) end end", 1.08),
        ("for y=0,127 do for x=0,127 do pset(x,y,y%16) end end", 1.20),
        ("for y=0,127 do for x=0,127 do pset(x,y,flr(rnd(16))) end end", 2.84),
        ("rectfill(0,0,127,127,15)", 0.04),
        ("for y=0,127 do rectfill(0,y,127,y,y%16) end", 0.05),
        ("for y=1,122,6 do for x=2,124,4 do print('a',x,y,1) end end", 0.54),
        (f"for y=1,122,6 do print('{'a' * 31}',2,y,2) end", 0.15),
        ("for y=0,127,8 do for x=0,127,8 do print('\\^:00ff00ff00ff00ff',x,y,3) end end", 0.36),
        (f"for i=0,0x1fff,16 do poke(0x6000+i{',15' * 16}) end", 0.21),
        ("for i=0x6000,0x7ffc,4 do poke4(i,rnd(-1)) end", 0.32),
        ("for x=0,15 do for y=0,15 do spr(1,x*8,y*8) end end", 0.28),
        ("for x=0,15,2 do for y=0,15,2 do spr(1,x*8,y*8,2,2) end end", 0.26),
    ],
)
def test_stat_1_is_near_the_published_readings(work, reading):
    """The readings are from akd-io/pico8, whose cart also reads two buttons and draws a label."""
    label = "rectfill(1,120,126,126,2) print('0: a label of some length',2,121,0)"
    draw = f"function _draw() cls() {work} {label} printh(stat(1)) end"
    code = f"function _update60() btnp(4) btnp(5) end {draw}"
    assert float(lines(play(boot(code), [0] * 8))[-1]) == pytest.approx(reading, rel=0.06)


@pytest.mark.parametrize(
    ("call", "free", "cycles"),
    [
        ("sqrt(2)", "abs(2)", 28),
        ("2^.5", "2", 32),
        ("btn(0)", "abs(0)", 8),
        ("reload(0,0,256)", "abs(0,0,0)", 4096),
    ],
)
def test_built_ins_cost_what_is_published(call, free, cycles):
    timed = "a=stat(1) for i=1,50 do x={} end printh((stat(1)-a)*5592.4) flip() "
    costs = printed(timed.format(call) + timed.format(free))
    assert float(costs[0]) - float(costs[1]) == pytest.approx(cycles, abs=1.5)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("function _update()", [0, 15, 19, 23]),
        ("function _update60()", [0]),
        ("poke(0x5f5c,10,7) function _update()", [0, 10, 17, 24]),
        ("poke(0x5f5c,255) function _update()", [0]),
    ],
)
def test_btnp_repeats(code, expected):
    frames = play(boot(f"{code} if(btnp(❎))printh(1)\nend"), [X] * 25)
    assert [number for number, frame in enumerate(frames) if frame.log] == expected


def test_stat_2_counts_only_the_built_in_functions():
    code = "function _draw() cls() for i=1,9999 do end printh(stat(2)) printh(stat(1)) end"
    system, total = map(float, lines(play(boot(code), [0] * 3))[-2:])
    assert system == pytest.approx(2048 / 279_620, rel=0.2)
    assert total > 5 * system


def test_a_sound_plays_out_after_the_code_has_ended():
    frames = to_end(boot("?'\\asgceg'"))
    assert len(frames) == pytest.approx(3 * 16 * 183 / 735, abs=1.5)
    assert frames[-3].audio.any()


def test_sampled_sound_plays_and_its_queue_drains():
    code = """poke(0,0,0,0,0,0,255,255,255,255,255)
    function _update() while(stat(108)<stat(109)) serial(0x808,0,10)
    printh(1) end"""
    frames = play(boot(code), [0] * 30)
    assert len(lines(frames)) == 30
    spectrum = np.abs(np.fft.rfft(np.concatenate([frame.audio for frame in frames])))
    assert spectrum.argmax() == round(5512.5 / 10)


@pytest.mark.parametrize("start", range(6, 10))
def test_a_slow_update_loses_no_press(start):
    work = "for i=1,20 do for j=1,30000 do end end"
    code = f"flip() function _update() if(btnp(5))printh(1)\n{work} end"
    assert lines(play(boot(code), [0] * start + [X] + [0] * 20)) == ["1"]


def test_two_players():
    code = "function _update() printh(btn()..tostr(btn(1,1))..tostr(btn(1))) end"
    assert lines(play(boot(code), [0x0201])) == ["513truefalse"]


def test_a_custom_main_loop_sees_each_press_once():
    code = "while(1) _update_buttons() printh(btnp(5)) holdframe() flip()"
    assert lines(play(boot(code), [0, X, X])) == ["false", "true", "false"]


def test_mouse_keyboard_and_calendar():
    code = """poke(0x5f2d,1) s=""
    while(stat(30)) s..=stat(31)
    foreach({s,stat(32),stat(33),stat(34),stat(28,4),stat(80),stat(83),stat(93)},printh)"""
    machine = boot(code, date=86400 * 366 + 3600, utc_offset=7200)
    events = ("key", "a"), ("char", "a"), ("char", "1")
    frame = machine.step(Inputs(0, Mouse(12, 34, 2), events))
    assert lines([frame]) == "a1 12 34 2 true 1971 1 3".split()


def test_the_pause_menu_stops_the_cart_and_runs_its_items():
    code = """menuitem(1,"hello",function(b) printh("item "..b) end)
    function _update() printh(btn(5)) end"""
    frames = play(boot(code), [PAUSE, 0, DOWN, 0, X, X, 0])
    assert lines(frames) == ["false", "item 112", "false", "false"]
    assert frames[1].pixels.any()
    assert not frames[-1].pixels.any()


def test_a_cart_can_keep_the_pause_menu_shut():
    code = "function _update() printh(1) if(btn(6))poke(0x5f30,1)\nend"
    assert len(lines(play(boot(code), [PAUSE, 0, 0]))) == 3


def test_stop_ends_the_cart_even_from_a_coroutine():
    frames = to_end(boot("coresume(cocreate(function() printh(1) stop() end)) printh(2)"))
    assert lines(frames) == ["1"]


def test_skipping_frames_is_the_same_as_stepping():
    code = """function _update() pset(rnd(128),rnd(128),btn()) if(btnp(5))?'\\aceg'
    poke(0,stat(50)) end"""
    stepped, skipped = boot(code), boot(code)
    for mask in [0, X, 0, 3] * 10:
        stepped.step(Inputs(mask))
        skipped.skip(Inputs(mask))
        assert stepped.checksum() == skipped.checksum()


@pytest.mark.parametrize(
    ("code", "is_starting"),
    [
        ("::_:: cls(1) flip() goto _", False),
        ("::_:: pset(rnd(128),0,7) goto _", False),
        ("function main()\n while true do\n flip()\n end\nend\nfunction _init() main() end", False),
        ("for i=1,99 do flip() end", True),
        ("while true do end", True),
        ("function _draw() end function _init() cls(1) repeat until false end", True),
    ],
)
def test_a_carts_own_main_loop_is_not_a_slow_start(code, is_starting):
    assert play(boot(code), [0] * 3)[-1].starting == is_starting


def test_a_button_that_is_held_through_a_restart_is_no_new_press():
    """The manual: btnp is true if the button was not down in the last frame, or after 15 frames."""
    frames = play(boot("function _update() if (btnp(4)) printh(1) run()\nend"), [0] + [16] * 17)
    assert [number for number, frame in enumerate(frames) if frame.log] == [1, 16]


def test_readings_of_stat_follow_the_mouse_the_keys_and_the_clipboard():
    machine = boot(
        "function _update() if (#stat(4)==0 or stat(38)>0) printh(#stat(4)+1,'@clip')\n"
        "printh(stat(32)..' '..stat(38)..tostr(stat(28,4))..stat(4)) end"
    )
    moved, key = Mouse(5, 0), (("key", "a"),)
    frames = map(
        machine.step, [Inputs(), Inputs(0, moved), Inputs(0, moved), Inputs(0, moved, key)]
    )
    readings = [frame.log[-1].text for frame in frames]
    assert readings == ["0 0false1", "5 5false2", "5 0false2", "5 0true2"]
