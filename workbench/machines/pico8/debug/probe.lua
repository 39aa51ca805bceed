-- What happens at each site of debuggable code: counting, logging, watching and pausing.
-- A visit's index is the number of visits before it in the frame.
local rt, ram, capacity, functions, changes_depth = ...
local ffi = require("ffi")
local getinfo, rawequal = debug.getinfo, rawequal

-- A depth is this many times the coroutines within each other, plus the innermost's levels.
local LEVELS_PER_THREAD = 65536
local MOST_HITS = 10000

local probe = { frame = 0, hits = {}, spent = {} }
local count, pause_at, log = 0, -1, nil
-- By site: true, or a function that tells whether the breakpoint's condition holds.
local conditions = {}
local read, seen
local last_site, last_thread, levels = nil, nil, 2
local kept_ram = ffi.new("uint8_t[65536]")

-- log holds three numbers a visit: its site, its depth, and the cycles of built-ins so far.
local function add_to_log(site)
  local thread = rt.resume_depth()
  if not last_site or thread ~= last_thread or functions[site] ~= functions[last_site]
    or changes_depth[site] or changes_depth[last_site] then
    while getinfo(levels + 1, "") do levels = levels + 1 end
    while not getinfo(levels, "") do levels = levels - 1 end
  end
  last_site, last_thread = site, thread
  log[count * 3], log[count * 3 + 1] = site, thread * LEVELS_PER_THREAD + levels
  log[count * 3 + 2] = rt.system_cycles()
end

local function look()
  local value = read()
  if not rawequal(value, seen) then
    probe.changed_in, probe.changed_before, probe.old, probe.new = probe.frame, count, seen, value
    seen = value
  end
end

function rt.hidden.visit(site)
  if read then look() end
  if log and count < capacity then add_to_log(site) end
  local condition = conditions[site]
  if condition and #probe.hits < probe.most_hits and (condition == true or condition()) then
    probe.hits[#probe.hits + 1] = count
  end
  count = count + 1
  if count - 1 == pause_at then
    rt.paused = rt.threads()
    rt.suspend("paused")
  end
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

function probe.begin_frame(frame, visits, frame_log, profiles, pause_before)
  probe.frame, probe.most_hits = frame, frame_log and MOST_HITS or 1
  count, log, pause_at, last_site = 0, frame_log, pause_before, nil
  if probe.hits[1] then probe.hits = {} end
  if profiles then probe.spent = {} end
  rt.attribute = profiles and attribute or nil
  rt.probe(visits)
end

-- Returns the number of visits, and whether a breakpoint was hit.
function probe.end_frame()
  if read and not rt.paused then look() end
  -- Python may free it from here on.
  log = nil
  rt.probe(false)
  return count, probe.hits[1] ~= nil
end

function probe.go_on_to(index)
  pause_at = index
  rt.probe(true)
  return rt.unpause()
end

local function first(value) return value end

-- Returns a function that gives a line's value, or nil if it fails. `rnd` and the like leave no mark.
function probe.quietly(run, has_calls, sees_locals)
  return function()
    if has_calls then ffi.copy(kept_ram, ram, 65536) end
    local why, value = run(first, 1, sees_locals and rt.threads(), 0)
    if has_calls then ffi.copy(ram, kept_ram, 65536) end
    if why == "returned" then return value end
  end
end

function probe.break_at(site, condition) conditions[site] = condition end

-- Notes the last change in what `reader` returns: at each visit, and at the end of each frame.
function probe.watch(reader, value) read, seen = reader, value end

return probe
