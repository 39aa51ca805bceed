-- What happens at each site of debuggable code: counting, logging, watching and pausing.
-- A visit's index is the number of visits before it in the frame.
local rt, ram, capacity, functions, roles, ENTERS, LEAVES, HAS_EFFECT, LEVELS_PER_THREAD, brief = ...
local ffi = require("ffi")
local getinfo, rawequal, running, band = debug.getinfo, rawequal, coroutine.running, bit.band

local MOST_FAILURES = 100
-- The most levels of our own that lie below the cart's outermost function.
local OUR_LEVELS = 3

local probe = { frame = 0, hits = {}, spent = {}, endings = {}, failures = {} }
local count, pause_at, log = 0, -1, nil
-- By site: true, or a function that tells whether the breakpoint's condition holds.
local conditions = {}
local read, seen, seen_owner
-- True while a pin or a condition runs.
local is_read_only = false
-- Is given each table that the cart makes, during the first frame of a watch.
local on_birth
-- True in a frame that needs nothing but the watch. A search can run thousands of those.
local only_watches = false
local last_site, last_thread, levels, depth, thread_number = nil, nil, 2, 0, 0
local below = 0
local kept_ram = ffi.new("uint8_t[65536]")

-- log holds four numbers a visit: its site, its depth, its coroutine, and the cycles of built-ins
-- so far. Counting levels is slow, so it is done only where the depth can have changed.
local function add_to_log(site)
  local thread = running()
  if not last_site or thread ~= last_thread or functions[site] ~= functions[last_site]
    or band(roles[site], ENTERS) ~= 0 or band(roles[last_site], LEAVES) ~= 0 then
    while getinfo(levels + 1, "") do levels = levels + 1 end
    while not getinfo(levels, "") do levels = levels - 1 end
    -- The two innermost levels are this function and `visit`.
    if not last_site or thread ~= last_thread or levels - 2 <= OUR_LEVELS + 1 then
      below = 0
      while getinfo(levels - below, "S").source ~= "=cart" do below = below + 1 end
    end
    depth, thread_number = rt.resume_depth() * LEVELS_PER_THREAD + levels - 2 - below, rt.thread_number(thread)
  end
  last_site, last_thread = site, thread
  log[count * 4], log[count * 4 + 1], log[count * 4 + 2] = site, depth, thread_number
  log[count * 4 + 3] = rt.system_cycles()
end

-- Returns the fields of a Mark for a level of a thread, or else for its innermost cart function.
function probe.mark(thread, level)
  local last, stride = 0, 8
  while stride >= 1 do
    if getinfo(thread, last + stride, "") then last, stride = last + stride, stride * 2 else stride = stride / 2 end
  end
  -- A running thread's levels count from here, so these loops cannot move to another function.
  local innermost = level or 0
  while innermost < last and getinfo(thread, innermost, "S").source ~= "=cart" do innermost = innermost + 1 end
  while last > innermost and getinfo(thread, last, "S").source ~= "=cart" do last = last - 1 end
  return count, rt.thread_number(thread), last - innermost + 1
end

local function note_end(thread, has_failed, problem)
  probe.endings[rt.thread_number(thread)] = count
  if has_failed and (#probe.failures < MOST_FAILURES or rt.thread_number(thread) == 0) then
    local message = type(problem) == "string" and problem or ""
    probe.failures[#probe.failures + 1] = { message, rt.call_stack(thread), probe.mark(thread) }
  end
end

local function look()
  local value, owner = read()
  local is_new_table = not rawequal(owner, seen_owner)
  if not rawequal(value, seen) or (is_new_table and value ~= nil) then
    probe.changed_in, probe.changed_before, probe.old, probe.new = probe.frame, count, seen, value
    probe.is_new_table, probe.birth = is_new_table and owner ~= nil, nil
  end
  seen, seen_owner = value, owner
end

function rt.hidden.visit(site)
  if only_watches then
    look()
    count = count + 1
    return
  end
  if is_read_only then
    if band(roles[site], HAS_EFFECT) == 0 then return end
    error("a pin or a condition cannot run this line, which changes a variable or a table", 0)
  end
  if read then look() end
  if log and count < capacity then add_to_log(site) end
  local condition = conditions[site]
  if condition and #probe.hits < probe.most_hits and (condition == true or condition()) then
    probe.hits[#probe.hits + 1] = count
  end
  count = count + 1
  if count - 1 == pause_at then
    rt.paused, probe.site = rt.threads(), site
    rt.suspend("paused")
  end
end

function rt.hidden.born(t)
  if on_birth then on_birth(t) end
  return t
end

local function attribute(cycles)
  for level = 3, 13 do
    local caller = getinfo(level, "Sl")
    if caller and caller.source == "=cart" then
      probe.spent[caller.currentline] = (probe.spent[caller.currentline] or 0) + cycles
      return
    end
  end
end

function probe.begin_frame(frame, frame_log, profiles, pause_before)
  probe.frame, probe.most_hits = frame, frame_log and capacity or 1
  count, log, pause_at, last_site = 0, frame_log, pause_before, nil
  only_watches = read ~= nil and not log and pause_at < 0 and next(conditions) == nil
  if probe.hits[1] then probe.hits = {} end
  if profiles then probe.spent = {} end
  if log then probe.endings, probe.failures = {}, {} end
  rt.on_end = log and note_end
  rt.attribute = profiles and attribute or nil
  rt.probe(true)
end

-- Returns the number of visits, and whether a breakpoint was hit.
function probe.end_frame()
  if read and not rt.paused then look() end
  -- Python may free it from here on.
  log = nil
  last_thread, rt.attribute, on_birth, only_watches = nil, nil, nil, false
  rt.probe(false)
  return count, probe.hits[1] ~= nil
end

function probe.go_on_to(index)
  pause_at = index
  rt.probe(true)
  return rt.unpause()
end

local function first(value) return value end

-- Returns a function that runs a pin or a condition, and gives why it stopped and its value.
-- RAM is put back afterwards, so that `rnd` and the like change nothing.
local function quietly(run, has_calls, sees_locals)
  return function()
    if has_calls then ffi.copy(kept_ram, ram, 65536) end
    is_read_only = true
    local why, value = run(first, 1, sees_locals and rt.threads(), 0, true)
    is_read_only = false
    if has_calls then ffi.copy(ram, kept_ram, 65536) end
    return why, value
  end
end

-- Returns a function that gives why a pin stopped, then its value or its error, then its text.
function probe.pin(run, has_calls)
  local evaluate = quietly(run, has_calls, false)
  return function()
    local why, value = evaluate()
    if why ~= "returned" then return why, value, "" end
    if type(value) == "number" then return why, value, "" end
    return why, value ~= nil and (value and 1 or 0) or nil, brief(value)
  end
end

-- A condition that fails does not hold. `complain` gets the first such failure.
function probe.condition(run, has_calls, complain)
  local evaluate = quietly(run, has_calls, true)
  return function()
    local why, value = evaluate()
    if why == "returned" then return value end
    if complain then complain(why, value) end
    complain = nil
  end
end

function probe.break_at(site, condition)
  local other = conditions[site]
  if other and other ~= true and condition ~= true then
    conditions[site] = function() return other() or condition() end
  else
    conditions[site] = other == true or condition
  end
end

-- Notes the last change in what `reader` returns: at each visit, and at the end of each frame.
-- A reader that follows a path also returns the table at its end, which may become another.
function probe.watch(reader) read, seen, seen_owner = reader, reader() end

-- Returns the tables that the next frame will make, each with its number from 1.
function probe.number_births()
  local numbers, made = setmetatable({}, { __mode = "k" }), 0
  function on_birth(t)
    made = made + 1
    numbers[t] = made
  end
  return numbers
end

-- Watches a field of the next frame's table with this number, from the moment that it is made.
function probe.watch_birth(number, field_reader, key)
  probe.watch(function() return nil end)
  function on_birth(t)
    number = number - 1
    if number ~= 0 then return end
    read = field_reader(t, key)
    look()
    if seen ~= nil then probe.birth = { probe.mark(running()) } end
  end
end

function probe.with_value(variable, a, b) return a(variable.get()), b(variable.get()) end

return probe
