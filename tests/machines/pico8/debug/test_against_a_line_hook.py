"""Random programs, stopped at every line, beside what z8lua's line hook sees of them."""

import random
import re

import lupaz8
import pytest

from workbench.console import Inputs, Launch, SourceLine
from workbench.console.debugging import Breakpoint, DescribeStop, Evaluate, Mention, ReadPath
from workbench.errors import WorkbenchError
from workbench.machines.pico8 import debug
from workbench.runner.debug.stepping import Stride, goal_of, next_stop, previous_stop

NAMES = "a", "b", "c", "d"
UNREACHED = "out of reach"

# Each event is its line, its coroutine, its depth, `...`, and for each name what Lua holds: in the
# function, in the top-level code, and in `_ENV`.
RECORDER = """
local source, names = ...
local events, threads, main, globals = {}, {}, coroutine.running(), _ENV
local function held(thread, level, wanted, outermost)
  local found, closure = nil, debug.getinfo(thread, level, "f").func
  for i = 1, 255 do
    local name, value = debug.getupvalue(closure, i)
    if name == wanted then found = { value } elseif not name then break end
  end
  for i = 1, 255 do
    local name, value = debug.getlocal(thread, level, i)
    if name == wanted then found = { value } end
    if not name or (found and outermost) then break end
  end
  return found and found[1]
end
local function hook(_, line)
  if debug.getinfo(2, "S").source ~= "=cart" then return end
  local here, depth, level, dots = coroutine.running(), 0, 2, {}
  while debug.getinfo(level, "S") do
    if debug.getinfo(level, "S").source == "=cart" then depth = depth + 1 end
    level = level + 1
  end
  while debug.getlocal(2, -#dots - 1) do
    dots[#dots + 1] = select(2, debug.getlocal(2, -#dots - 1))
  end
  local event = { line = line, thread = threads[here] or 0, depth = depth, dots = dots }
  local top = 0
  while debug.getinfo(main, top, "S").what ~= "main" do top = top + 1 end
  local environment = held(here, 3, "_ENV")
  for name in all(split(names)) do
    event[name] = {
      own = held(here, 3, name),
      top = held(main, top + (here == main and 1 or 0), name, true),
      field = environment and environment[name],
      global = globals[name],
    }
  end
  events[#events + 1] = event
end
local made = 0
function cocreate(body)
  local thread = coroutine.create(body)
  made = made + 1
  threads[thread] = made
  debug.sethook(thread, hook, "l")
  return thread
end
local chunk = assert(load(source, "=cart"))
debug.sethook(hook, "l")
chunk()
debug.sethook()
return events
"""


class Program:
    """One statement to a line. `scopes` says, for each line that runs, what kind each local is."""

    def __init__(self, dice):
        self.dice, self.lines, self.scopes, self.count = dice, [], {}, 0
        self.say("a,b,c,d=1,2,3,4", {})
        self.say("box=setmetatable({a=50,b=60},{__index=_ENV})", {})
        top = dict.fromkeys(dice.sample(NAMES, dice.randrange(3)), "top")
        for number, name in enumerate(top):
            self.say(f"local {name}={70 + number}", dict(list(top.items())[:number]))
        self.functions, self.yielders = [], []
        for _ in range(3):
            self.function(top, 2)
        self.function(top, 2, yields=True)
        self.function(top, 2, yields=True)
        self.say(f"co=cocreate({self.yielders[-1]})", top)
        for _ in range(4):
            self.say("coresume(co,5,6,7)", top)
            self.say("do")
            self.block(top, 2)
            self.say("end")
        self.say("a=0", top)

    def say(self, text, scope=None):
        self.lines.append(text)
        if scope is not None:
            self.scopes[len(self.lines)] = dict(scope)

    def value(self):
        name, other = self.dice.choices(NAMES, k=2)
        return self.dice.choice([f"({name}+{other})%7", f"{name}%5+1", str(self.dice.randrange(9))])

    def test(self):
        return f"{self.dice.choice(NAMES)}%3=={self.dice.randrange(3)}"

    def function(self, scope, depth, yields=False):
        self.count += 1
        name, parameters = f"f{self.count}", self.dice.sample(NAMES, self.dice.randrange(3))
        dots = ["..."] * self.dice.randrange(2)
        self.say(f"function {name}({','.join(parameters + dots)})")
        own = {key: kind for key, kind in scope.items() if key != "..."}
        own |= dict.fromkeys(parameters + dots, "local")
        own = self.block(own, depth, yields)
        if yields:
            self.say("yield()", own)
        self.say(f"return {self.value()}" if self.dice.random() < 0.5 else "d=(d+1)%9", own)
        self.say("end")
        (self.yielders if yields else self.functions).append(name)

    def block(self, scope, depth, yields=False):
        scope, dice = dict(scope), self.dice
        for _ in range(dice.randint(1, 3)):
            name = dice.choice(NAMES)
            kinds = ["local", "assign", "call", *["yield"] * yields * 2]
            kinds += ["if", "if", "for", "in", "while", "repeat", "closure", "_ENV"] * bool(depth)
            self.statement(dice.choice(kinds), name, scope, depth - 1, yields)
        return scope

    def statement(self, kind, name, scope, depth, yields):
        dice = self.dice
        if kind == "local":
            self.say(f"local {name}={self.value()}", scope)
            scope[name] = "local"
        elif kind == "call" and self.functions:
            call = f"{dice.choice(self.functions)}({self.value()},8,9)"
            self.say(dice.choice([call, f"{name}={call} or 0"]), scope)
        elif kind == "yield":
            self.say(f"{self.yielders[0]}(1,2)" if self.yielders else "yield()", scope)
        elif kind == "if":
            for word in ["if", *["elseif"] * dice.randrange(3)]:
                self.say(f"{word} {self.test()} then", scope)
                self.block(scope, depth, yields)
            if dice.randrange(2):
                self.say("else")
                self.block(scope, depth, yields)
            self.say("end")
        elif kind in ("for", "in"):
            walk = dice.choice(["all", "pairs", "ipairs"])
            head = f"={dice.randint(1, 3)},2" if kind == "for" else f" in {walk}({{4,5}})"
            # Between two passes, we still show the variable that Lua has dropped.
            self.say(f"for {name}{head} do", scope | {name: "skipped"})
            inner = self.block(scope | {name: "local"}, depth, yields)
            if dice.random() < 0.3:
                self.say(f"if {self.test()} then", inner)
                self.say("c=1", inner)
                # Lua 5.2 gives this jump the line before it.
                self.say("break")
                self.say("end")
            self.say("end")
        elif kind in ("while", "repeat"):
            self.say(f"local n={dice.randrange(2)}", scope)
            self.say(*("while n<2 do", scope) if kind == "while" else ("repeat",))
            self.say("n+=1", scope)
            inner = self.block(scope, depth, yields)
            self.say(*("end",) if kind == "while" else ("until n>1", inner))
        elif kind == "closure":
            self.function(scope, depth)
            self.say(f"{self.functions.pop()}(3,4,5)", scope)
        elif kind == "_ENV":
            self.say("do")
            self.say("local _ENV=box", scope)
            self.block(scope | {"_ENV": "local"}, depth, yields)
            self.say("end")
        else:
            self.say(f"{name}={self.value()}", scope)


def expected(event, scope, name):
    seen = event[name]
    if name in scope:
        value = seen["own"] if seen["own"] is not None or scope[name] != "top" else seen["top"]
    else:
        value = seen["field"] if "_ENV" in scope else seen["global"]
    if value is None:
        return UNREACHED if name in scope or "_ENV" in scope else "nil"
    return str(int(value))


def shown(readout):
    return readout.text if readout.is_known or UNREACHED not in readout.text else UNREACHED


def typed(machine, code):
    try:
        return debug.answer(machine, Evaluate(code))
    except WorkbenchError as error:
        assert UNREACHED in str(error)
        return UNREACHED


def check_values(machine, path, program, event, dice):
    line = event["line"]
    scope, text = program.scopes[line], program.lines[line - 1]
    names = [name for name in NAMES if scope.get(name) != "skipped"]
    for name in names:
        assert shown(debug.answer(machine, ReadPath(Mention(name)))) == expected(event, scope, name)
    assert typed(machine, name := dice.choice(names)) == expected(event, scope, name)
    if "..." in scope:
        dots = ", ".join(str(int(each)) for each in event["dots"].values())
        assert typed(machine, "...") == dots
    # A declaration's own name, and a key in a table, are not uses.
    start = text.find("=") if text.startswith(("local", "for")) else 0
    for found in re.finditer(r"\b[a-d]\b", text if "{" not in text else ""):
        if found.start() >= start and found[0] in names:
            hover = Mention(found[0], 0, SourceLine(path, line), found.start())
            assert shown(debug.answer(machine, ReadPath(hover))) == expected(event, scope, found[0])


def next_over(events, index, way):
    """Return the nearest event on one side that is in the same coroutine, and no deeper."""
    thread, depth = events[index]["thread"], events[index]["depth"]
    others = range(index + way, len(events) if way > 0 else -1, way)
    fits = (n for n in others if events[n]["thread"] == thread and events[n]["depth"] <= depth)
    return next(fits, None)


@pytest.mark.parametrize("seed", range(30))
def test_lines_values_breakpoints_steps_and_costs_agree_with_z8lua(tmp_path, seed):
    dice = random.Random(seed)
    program, path = Program(dice), tmp_path / "random.lua"
    path.write_text(source := "\n".join(program.lines))
    recorded = lupaz8.LuaRuntime().execute(RECORDER, source, ",".join(NAMES)).values()
    events = [each for each in recorded if each["line"] in program.scopes]
    lines = [each["line"] for each in events]

    logger, paused = (debug.load(Launch(path, kind="pico8")) for _ in range(2))
    logger.set_probes([Breakpoint(SourceLine(path, line)) for line in program.scopes], ())
    steps = logger.log_steps(Inputs())
    line_of = logger.probe.lines[steps.sites].tolist()
    stops = [
        n for n, line in enumerate(line_of) if steps.is_statement[n] and line in program.scopes
    ]
    assert [line_of[visit] for visit in stops] == lines
    assert steps.hits == stops

    for index in sorted(dice.sample(range(len(stops)), min(len(stops), 60))):
        visit, event = stops[index], events[index]
        paused.pause_before(visit, Inputs())
        assert debug.answer(paused, DescribeStop()).stack[0][1].line == event["line"]
        assert (steps.threads[visit], steps.levels[visit]) == (event["thread"], event["depth"])
        check_values(paused, path, program, event, dice)
        for way, find in (1, next_stop), (-1, previous_stop):
            found, _ = find(steps, visit, goal_of(steps, visit, Stride.OVER, way > 0))
            wanted = next_over(events, index, way)
            is_unrecorded = found is not None and found not in stops
            assert wanted is None or is_unrecorded or found == stops[wanted]

    charged = {each.line for each in debug.load(Launch(path)).trace(Inputs()).profile.lines}
    unrecorded = {n for n, text in enumerate(program.lines, 1) if text.startswith("function")}
    unrecorded |= {n for n, text in enumerate(program.lines, 1) if text == "break"}
    assert charged - unrecorded == set(lines)
