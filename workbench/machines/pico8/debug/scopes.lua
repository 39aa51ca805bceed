-- The cart's call stack, and the variables that each of its levels can see.
local rt = ...
local getinfo, getlocal, getupvalue, match = debug.getinfo, debug.getlocal, debug.getupvalue, string.match

-- Each level is found by counting from the top, so a stack that overflowed would take minutes.
local DEEPEST_LEVEL = 250

-- Lists the cart's functions on these coroutines, innermost first. None of them may be running.
local function frames_of(threads, most)
  local frames = {}
  for _, thread in ipairs(threads) do
    for level = 0, DEEPEST_LEVEL do
      local frame = getinfo(thread, level, "Slf")
      if not frame then break end
      if frame.source == "=cart" then
        frame.thread, frame.level, frames[#frames + 1] = thread, level, frame
        if #frames == most then return frames end
      end
    end
  end
  return frames
end

-- Returns `get` and `set` by name, for a frame's upvalues, arguments and locals.
local function variables_of(frame)
  local found, thread, level, closure = {}, frame.thread, frame.level, frame.func
  for index = 1, getinfo(closure, "u").nups do
    local name = match(getupvalue(closure, index), "^v_(.+)")
    if name then
      found[name] = {
        get = function() return (select(2, getupvalue(closure, index))) end,
        set = function(value) debug.setupvalue(closure, index, value) end,
      }
    end
  end
  for index = 1, math.huge do
    local spelling = getlocal(thread, level, index)
    if not spelling then return found end
    local name = match(spelling, "^v_(.+)")
    if name then
      found[name] = {
        get = function() return (select(2, getlocal(thread, level, index))) end,
        set = function(value) debug.setlocal(thread, level, index, value) end,
      }
    end
  end
end

-- Returns the variables of a level, from 0, of these coroutines. Between frames there are none.
local function variables_at(threads, level)
  local frame = threads and frames_of(threads, level + 1)[level + 1]
  return frame and variables_of(frame) or {}
end

-- As in faults.lua: { current line, first line, last line } for each level.
local function stack()
  local lines = {}
  for index, frame in ipairs(frames_of(rt.paused or {}, 64)) do
    lines[index] = { frame.currentline, frame.linedefined, frame.lastlinedefined }
  end
  return lines
end

return { variables_at = variables_at, stack = stack }
