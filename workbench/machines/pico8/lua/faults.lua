-- Errors, traced back to the cart's own lines.
local rt, api, host = ...
local getinfo, running, type, select, error = debug.getinfo, coroutine.running, type, select, error

local DEEPEST_TRACE = 64

-- Lists the cart's active functions, innermost first: { current line, first line, last line }.
local function call_stack(thread)
  local stack = {}
  for level = 0, DEEPEST_TRACE do
    local frame = getinfo(thread, level, "Sl")
    if not frame then break end
    if frame.source == "=cart" then
      stack[#stack + 1] = { frame.currentline, frame.linedefined, frame.lastlinedefined }
    end
  end
  return stack
end

rt.call_stack = call_stack

local function message_of(problem)
  return type(problem) == "string" and problem or "an error with a " .. type(problem) .. " value"
end

function rt.describe_error(thread, problem)
  return host.describe(message_of(problem), call_stack(thread))
end

function rt.report_fault(thread, problem)
  if rt.on_end then rt.on_end(thread, true, problem) end
  host.fail(message_of(problem), call_stack(thread))
end

-- The cart goes on, as on PICO-8, and may never look at the message that this returns.
function rt.report_coroutine(thread, problem) return host.lose(message_of(problem), call_stack(thread)) end

function api.trace(...)
  local thread, message = ...
  if type(thread) ~= "thread" then thread, message = running(), thread end
  return host.trace(message ~= nil and rt.tostr(message) or "", call_stack(thread))
end

function api.assert(...)
  if (...) then return ... end
  local message = select(2, ...)
  error(message == nil and "assertion failed" or "assertion failed: " .. rt.tostr(message), 0)
end
