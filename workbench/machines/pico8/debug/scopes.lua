-- The cart's call stack, and what a name means at a place. Every lookup of the debugger's is here.
--
-- A variable is { identity, get, set }. Its `get` raises the reason if the value is out of reach.
-- A scope's `find` returns the variable that has a name, or nil if the name is a field of `_ENV`.
local rt, function_on, locals_outside, is_built_in = ...
local getinfo, getlocal, getupvalue, match = debug.getinfo, debug.getlocal, debug.getupvalue, string.match
local declared, top_locals, hidden = rt.declared, rt.top_locals, rt.hidden
local scopes = {}

-- Each level is found by counting from the top, so a stack that overflowed would take minutes.
local DEEPEST_LEVEL, DEEPEST_STACK = 250, 64
local MAIN = 0

local function name_of(identity) return (match(identity, "_(.+)")) end
local function rank_of(variable) return variable and tonumber(match(variable.identity, "^%d+")) or 0 end

local function remembering(ask)
  return setmetatable({}, { __index = function(known, key)
    known[key] = ask(key) or false
    return known[key]
  end })
end

-- A function's number by its first and last lines; and by that, the identities in scope around it.
local numbers, outside = remembering(function_on), remembering(locals_outside)

-- Returns nothing for a function that the compiler added.
local function number_of(frame)
  local number = numbers[frame.linedefined .. " " .. frame.lastlinedefined]
  if number ~= true then return number end
  for index = 1, math.huge do
    local spelling = getlocal(frame.thread, frame.level, index)
    if not spelling then return nil end
    if match(spelling, "^in%d+$") then return tonumber(match(spelling, "%d+")) end
  end
end

-- Lists the cart's functions on these coroutines, innermost first. None of them may be running.
local function frames_of(threads, most)
  local frames = {}
  for _, thread in ipairs(threads or {}) do
    for level = 0, DEEPEST_LEVEL do
      local frame = getinfo(thread, level, "Slf")
      if not frame then break end
      frame.thread, frame.level = thread, level
      frame.number = frame.source == "=cart" and number_of(frame)
      if frame.number then frames[#frames + 1] = frame end
      if #frames == most then return frames end
    end
  end
  return frames
end

-- Returns a frame's upvalues and live locals by identity, and the locals again by name.
local function held_by(frame)
  local held, own, thread, level, closure = {}, {}, frame.thread, frame.level, frame.func
  for index = 1, getinfo(closure, "u").nups do
    local identity = match(getupvalue(closure, index), "^v(%d+_.+)")
    if identity then
      held[identity] = {
        identity = identity,
        get = function() return (select(2, getupvalue(closure, index))) end,
        set = function(value) debug.setupvalue(closure, index, value) end,
      }
    end
  end
  for index = 1, math.huge do
    local spelling = getlocal(thread, level, index)
    if not spelling then return held, own end
    local identity = match(spelling, "^v(%d+_.+)")
    if identity then
      held[identity] = {
        identity = identity,
        frame = frame,
        get = function() return (select(2, getlocal(thread, level, index))) end,
        set = function(value) debug.setlocal(thread, level, index, value) end,
      }
      own[name_of(identity)] = held[identity]
    end
  end
end

local function varargs_of(frame)
  if not getinfo(frame.func, "u").isvararg then return nil end
  local values = { n = 0 }
  while getlocal(frame.thread, frame.level, -values.n - 1) do
    values.n = values.n + 1
    values[values.n] = select(2, getlocal(frame.thread, frame.level, -values.n))
  end
  return values
end

local function out_of_reach(identity, reason)
  local function refuse() error(name_of(identity) .. reason, 0) end
  return { identity = identity, get = refuse, set = refuse }
end

local UNCAPTURED = " is out of reach: this function does not use it, so it was not kept"
local NOT_RUNNING = " has no value now: its function is not running"
local NOT_IN_SCOPE = " has no value now: the cart is not within its block"

local built_ins = remembering(function(name)
  local key = "api_" .. name
  return is_built_in[name] and {
    is_built_in = true,
    get = function() return hidden[key] end,
    set = function(value) hidden[key] = value end,
  }
end)

local TOP = { own = {}, find = function(name) return top_locals[name] or built_ins[name] or nil end }

-- Returns the scope of a level, from 0, of these coroutines. Between frames there is only the top.
function scopes.at(threads, level)
  local frame = level and frames_of(threads, level + 1)[level + 1]
  if not frame then return TOP end
  local held, own = held_by(frame)
  local around, scope = outside[frame.number], { own = {} }
  function scope.varargs() return frame.number ~= MAIN and varargs_of(frame) or nil end

  function scope.find(name)
    local identity, top = around[name], top_locals[name]
    -- The top-level code has some of its locals among the hidden globals.
    if frame.number == MAIN and top and top.is_hidden and rank_of(top) > rank_of(own[name]) then return top end
    if own[name] or not identity then return own[name] or built_ins[name] or nil end
    return held[identity] or declared[identity] or out_of_reach(identity, UNCAPTURED)
  end

  for identity, variable in next, held do
    local name = name_of(identity)
    if not declared[identity] and scope.find(name) == variable then scope.own[name] = variable end
  end
  return scope
end

-- Returns the scope of a place in the code, given its locals' identities by name and its function.
-- The values are those of the chosen level, or of that function's nearest call.
function scopes.written_at(threads, level, identities, number)
  local frames, call = frames_of(threads, DEEPEST_STACK), nil
  for index, frame in ipairs(frames) do
    if frame.number == number and (not call or index <= level + 1) then call = frame end
  end
  local frame = call or frames[level + 1]
  local held, scope = frame and held_by(frame) or {}, {}
  function scope.varargs() return call and varargs_of(call) end

  function scope.find(name)
    local identity = identities[name]
    if not identity then return built_ins[name] or nil end
    local is_outer = frame and outside[frame.number][name] == identity
    local reason = is_outer and UNCAPTURED or call and NOT_IN_SCOPE or NOT_RUNNING
    return held[identity] or declared[identity] or out_of_reach(identity, reason)
  end
  return scope
end

-- Returns { function's number, current line } for each level of a paused cart.
function scopes.stack()
  local levels = {}
  for index, frame in ipairs(frames_of(rt.paused, DEEPEST_STACK)) do
    levels[index] = { frame.number, frame.currentline }
  end
  return levels
end

return scopes
