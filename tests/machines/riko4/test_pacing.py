import sys
import time

import pytest

from workbench.console import Inputs
from workbench.machines.riko4 import machine

ECHO = """
while true do
  local event = {coroutine.yield()}
  if event[1] then print(unpack(event)) end
end
"""


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize(
    "wait",
    [
        "gpu.swap()",
        "coroutine.yield()",
        "coroutine.yield() gpu.swap()",
        "coroutine.yield() coroutine.yield() gpu.swap()",
    ],
)
def test_a_second_has_as_many_passes_as_the_refresh_rate(either, rate, wait):
    run = either(f"while true do {wait} print(os.clock()) end", refresh_rate=rate)
    samples = sum(len(run.step().frame.audio) for _ in range(rate))
    times = [float(line) for line in run.output][-rate:]
    assert times == pytest.approx([(frame + 1) / rate for frame in range(rate)])
    assert (samples, run.frame.rate) == (22050, rate)


def test_events_come_one_at_a_time_and_then_the_cue_to_draw(either):
    run = either("while true do print(coroutine.yield()) end")
    run.printed.clear()
    run.step(("char", "é"), ("mousePressed", 3, 4, 1), ("joyAxis", 0, -32768, 0))
    assert run.output == ["char é", "mousePressed 3 4 1", "joyAxis 0 -32768 0", ""]


def test_buttons_become_key_events(either):
    run = either(ECHO).step(buttons=1, frames=3).step(buttons=32).step()
    assert run.output == ["key left", "keyUp left", "key x", "char x", "keyUp x"]


def test_a_swap_is_unseen_by_the_program_s_own_coroutines(either):
    run = either("""
        local inner = coroutine.wrap(function() pcall(gpu.swap) coroutine.yield("a", nil) end)
        print(coroutine.resume(coroutine.create(function() return inner() end)))
    """)
    assert run.output == []
    assert run.step().output == ["true a nil"]


def test_a_swap_inside_a_sort_is_no_error(wiki):
    assert wiki("table.sort({2, 1}, function() gpu.swap() end) print('on')").output == ["on"]


@pytest.mark.parametrize("condition", ["os.clock() < 1", "os.time() < 1"])
def test_a_loop_that_waits_on_the_clock_ends_on_time(wiki, condition):
    run = wiki(f"while {condition} do end").step(frames=59)
    assert not run.frame.ended
    assert run.step().frame.ended


def test_reading_the_clock_for_each_pixel_fits_in_a_frame(wiki):
    run = wiki("for _ = 1, 68000 do os.clock() end gpu.clear(3) gpu.swap()")
    assert run.slots(1) == [[3]]


def test_timers_fire_once_and_in_order(either):
    run = either("os.setTimer(0.5) os.setTimer(0.1) os.cancelTimer(os.setTimer(0.2))" + ECHO)
    assert run.step(frames=29).output == ["timer 2"]
    assert run.step().output == run.step(frames=60).output == ["timer 2", "timer 1"]


def test_the_calendar_is_the_launch_s(wiki):
    code = """print(os.time(), os.date("%Y-%m-%d %H:%M"), os.date("!%H"), os.time(os.date("*t")))"""
    run = wiki(code, date=951_782_400, utc_offset=5400)
    assert run.output == ["951782400 2000-02-29 01:30 00 951782400"]


def test_exit_ends_the_program(wiki):
    run = wiki("pcall(os.exit) print('still here')").step()
    assert (run.frame.ended, run.output) == (True, [])


def test_keys_have_one_order(wiki):
    assert wiki("""
        local function show(...) local all = {} for _, v in ... do all[#all + 1] = v end
          print(table.concat(all, " ")) end
        local t = {b = 4, a = 3, [2.5] = 2, [-1] = 1, [true] = 5, [{}] = 6}
        t[function() end], t[{}] = 7, 8
        rawset(t, {}, 9)
        show(pairs(t)) show(next, t)
        for k in pairs(t) do t[k], t.b = nil, nil collectgarbage() end
        print(next(t))
    """).output == ["1 2 3 4 5 6 7 8 9"] * 2 + ["nil"]


def test_next_goes_on_from_any_key(wiki):
    code = "local t = {[1e300] = 1, a = 2} print(next(t)) print(next(t, 1e300)) print(next(t, 'a'))"
    assert wiki(code).output == ["1e+300 1", "a 2", "nil"]


def test_a_list_that_starts_at_0_is_walked_from_there(wiki):
    code = "for k in pairs({[2] = 1, [1] = 1, [0] = 1, [7] = 1, x = 1}) do print(k) end"
    assert wiki(code).output == ["0", "1", "2", "7", "x"]


@pytest.mark.parametrize(
    "loop",
    [
        "while true do pcall(function() repeat until false end) end",
        "for i = 1, math.huge do end",
        "for i = 1, 9e4 do for j = 1, 9e4 do for k = 1, 9e4 do end end end",
        "for n in function() return 1 end do end",
        "local function f() return f() end f()",
        "::again:: gpu.clear() goto again",
        "table.sort({1, 2}, function() while true do end end)",
    ],
)
def test_an_endless_loop_is_stopped_at_its_line(today, monkeypatch, loop):
    # The limit applies to the first frame too, and a busy computer needs longer to boot.
    for seconds in 0.25, 2, 16:
        monkeypatch.setattr(machine, "LONGEST_FRAME_SECONDS", seconds)
        if (run := today(f"gpu.swap()\n\n{loop}")).frame.fault is None:
            break
    assert run.step().error.startswith(f"main.lua:3: this loop ran for {seconds} s without gpu")


@pytest.mark.parametrize(
    "call",
    [
        "('a'):gsub('.', f)",
        "('a'):gsub('.', setmetatable({}, {__index = f}))",
        "table.sort({1, 2}, f)",
    ],
)
def test_recursion_through_a_callback_is_a_stack_overflow_at_its_line(wiki, call):
    run = wiki(f"local function f()\n\nlocal _ = {call} end\npcall(f) f()")
    assert run.error.startswith("main.lua:3: stack overflow")


@pytest.mark.skipif(sys.platform != "linux", reason="glibc's strftime gives the right answers")
def test_dates_are_formatted_as_glibc_does(wiki):
    pattern = (
        " ".join(f"%{letter}" for letter in "aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyYzZ%q") + " %-d"
    )
    times = [0, 951_782_400, 1_609_459_199, 1_609_675_200, 1_735_560_061]
    code = "".join(f"print(os.date('!{pattern}', {each}))" for each in times)
    assert wiki(code).output == [time.strftime(pattern, time.gmtime(each)) for each in times]


def test_a_date_may_use_letters_that_windows_lacks(wiki):
    assert wiki("print(os.date('!%l:%M %P %q', 46800))").output == [" 1:00 pm %q"]


RESTLESS = """
local set = {}
for n = 1, 50 do set[{}], set["k" .. n * 7] = n, n end
while true do
  local seen = {}
  for key, n in pairs(set) do
    gpu.drawRectangle(math.random(300), math.random(150), n, n, n % 16)
    seen[#seen + 1] = tostring(key) .. ("%s %p"):format(set, print)
  end
  print(table.concat(seen), collectgarbage("count"), os.clock(), next(set))
  gpu.swap()
end
"""


def test_a_run_repeats_in_another_process_and_when_skipped(wiki, folder, workbench):
    run = wiki(RESTLESS, seed=5).step(frames=4)
    other = workbench("run", folder / "main.lua", "--frames", 5, "--seed", 5)
    assert other.stdout.splitlines() == run.printed
    for seed in (5, 6):
        skipper = wiki(RESTLESS, seed=seed).machine
        for _ in range(4):
            skipper.skip(Inputs())
        assert (skipper.checksum() == run.machine.checksum()) == (seed == 5)
