-- Runs the cart one frame at a time: the main loop, `flip`, pre-emption and coroutines.
local rt, api = ...
local create, resume, yield, status = coroutine.create, coroutine.resume, coroutine.yield, coroutine.status
local type, error, floor, min = type, error, math.floor, math.min
local remaining, grant = rt.remaining, rt.grant

local CYCLES_PER_SECOND = 2 ^ 23
-- Our cycles are an estimate, so a cart that finishes its frames gets this much more than its due.
local MARGIN = 1.06
-- PICO-8's own work round `_update` and `_draw`, fitted to the two lightest published readings.
local MAIN_LOOP_CYCLES = 320
-- In a cart that keeps flipping, an unfinished picture stays hidden for this many frames.
local PATIENCE = 8
local DEEPEST_RESUME = 180

local rate, clock = 30, 0
local main_thread
-- Why the cart is being suspended. It unwinds through the cart's own coroutines, unseen by them.
local reason
local granted, used_before, overruns, depth = 0, 0, 0, 0
-- The coroutines that are running, by `depth`.
local threads = {}
local drawing, hidden_frames, flips = false, 0, 0

local function suspend(why)
  reason = why
  yield()
end

local function used() return used_before + granted - remaining() end

local function wait_for_next_frame()
  suspend("flip")
  rt.poll_once(rate)
end

function rt.overrun()
  suspend("overrun")
  if drawing then return end
  -- A frame that is merely late keeps new presses for the next, which may read `btnp` only at its start.
  if hidden_frames > 0 then rt.refresh_held() else rt.poll_once(rate) end
end

function rt.wait(frames)
  for _ = 1, frames do wait_for_next_frame() end
end

local function share(cycles) return floor(min(cycles * rate / CYCLES_PER_SECOND, 32767) * 65536) / 65536 end

function rt.cpu() return share(used()) end
function rt.system_cpu() return share(rt.system_cycles()) end
function rt.rate() return rate end
function rt.achieved_rate() return overruns > 0 and rate / 2 or rate end
function rt.seconds() return clock / 60 end
rt.suspend = suspend

api.flip = wait_for_next_frame
function api.time() return (rt.fixed(clock / 60)) end
api.t = api.time
function api.holdframe() hidden_frames = PATIENCE end
function api._update_buttons() rt.poll_once(rate) end

function api._set_fps(wanted)
  wanted = rt.int(wanted)
  rate = (wanted == 15 or wanted == 60) and wanted or 30
end

local function resumed(thread, succeeded, ...)
  if reason then
    depth = depth - 1
    yield()
    depth = depth + 1
    threads[depth] = thread
    return resumed(thread, resume(thread))
  end
  if rt.on_end and status(thread) == "dead" then rt.on_end(thread, not succeeded, ...) end
  depth = depth - 1
  if succeeded then return true, ... end
  return false, rt.report_coroutine(thread, ...)
end

function api.coresume(thread, ...)
  if type(thread) ~= "thread" then
    error("coresume needs a coroutine, and found a " .. type(thread) .. " value", 0)
  end
  if status(thread) ~= "suspended" then
    return false, "cannot resume " .. (status(thread) == "dead" and "dead" or "non-suspended") .. " coroutine"
  end
  -- Each level takes C stack, which LuaJIT does not guard.
  if depth >= DEEPEST_RESUME then error("stack overflow: too many nested coroutines", 0) end
  depth = depth + 1
  threads[depth] = thread
  return resumed(thread, resume(thread, ...))
end

function api.yield(...)
  if depth == 0 then return wait_for_next_frame() end
  return yield(...)
end

-- Coroutines are numbered, so that the debugger can follow one from frame to frame.
local cocreate, numbers, made = create, setmetatable({}, { __mode = "k" }), 0

function api.cocreate(body)
  local thread = cocreate(body)
  made = made + 1
  numbers[thread] = made
  return thread
end

api.costatus = status

-- `apart[f]` calls f. A trace may end at the return from a metamethod, whereas one that returned into
-- the main loop, which is never compiled, would be thrown away and recorded again.
local apart = setmetatable({}, { __index = function(_, callback) return callback() end })
local function call(callback) return callback and apart[callback] end
jit.off(call)

local function main_loop(callbacks)
  local init = callbacks()
  if init then init() end
  rt.starting = false
  local _, update, update60, draw = callbacks()
  if not (update or update60 or draw) then return end
  rate = update60 and 60 or update and 30 or rate
  clock = clock + 60 / rate
  local late = false
  while true do
    rt.charge(MAIN_LOOP_CYCLES)
    -- A cart that fell behind gets two updates for one picture.
    for pass = 1, late and 2 or 1 do
      if pass == 2 then rt.poll(rate) end
      _, update, update60 = callbacks()
      update = update60 or update
      call(update)
    end
    _, _, _, draw = callbacks()
    drawing = true
    call(draw)
    drawing, late = false, overruns > 0
    call(wait_for_next_frame)
  end
end

jit.off(main_loop)

function rt.start(main)
  rt.starting = true
  main_thread = create(function()
    rt.poll_once(rate)
    local callbacks = main()
    if type(callbacks) == "function" then main_loop(callbacks) end
  end)
end

-- Returns why the thread stopped, then its result or its error.
local function carry_on(thread)
  local succeeded, result = resume(thread)
  local why = reason or (succeeded and "returned" or "failed")
  reason = nil
  return why, result
end

-- Runs a thread for one frame.
function rt.run(thread)
  granted = CYCLES_PER_SECOND / rate * (overruns == 0 and MARGIN or 1)
  grant(granted)
  threads[0] = thread
  return carry_on(thread)
end

-- Runs a thread of the debugger's, even in the middle of a frame, at no cost to the cart.
function rt.run_aside(thread, frames)
  local old_depth, old_threads, old_granted, lent = depth, threads, granted, CYCLES_PER_SECOND / rate * frames
  -- `stat(1)` goes on from what the frame has used.
  depth, threads, granted = 0, { [0] = thread }, granted - remaining() + lent
  local restore = rt.lend(lent)
  local why, result = carry_on(thread)
  depth, threads, granted = old_depth, old_threads, old_granted
  restore()
  return why, result
end

-- Calls one of the cart's global functions between frames. Errors and overruns are dropped.
function rt.call_global(name, ...)
  local callee, values = rawget(api, name), { ... }
  if type(callee) == "function" then rt.run_aside(create(function() callee(unpack(values)) end), 2) end
end

-- Lists the running coroutine, and then those that resumed it.
function rt.threads()
  local list = {}
  for level = depth, 0, -1 do list[#list + 1] = threads[level] end
  return list
end

function rt.resume_depth() return depth end
function rt.thread_number(thread) return numbers[thread] or 0 end

-- Tells whether the cart has flipped, whether it has functions for PICO-8's own loop, and its stack.
function rt.has_looped()
  local has_callbacks = rawget(api, "_update") or rawget(api, "_update60") or rawget(api, "_draw")
  return flips > 0, has_callbacks ~= nil, rt.call_stack(main_thread)
end

-- Goes on with a frame in which the debugger has paused.
function rt.unpause() return (carry_on(threads[0])) end

-- Returns why the frame ended, whether to show it, its rate and its share of the cycles.
function rt.frame(buttons)
  rt.report_buttons(buttons)
  local why, problem = rt.run(main_thread)
  if why == "paused" then return why, false, rate, 0 end
  local cpu, shown = rt.cpu(), true
  if why == "overrun" then
    shown = not drawing and hidden_frames <= 0
    overruns, hidden_frames, used_before = overruns + 1, hidden_frames - 1, shown and 0 or used()
  else
    flips = flips + 1
    overruns, hidden_frames, used_before = 0, flips > 1 and PATIENCE or 0, 0
  end
  if used_before == 0 then rt.clear_system_cycles() end
  if why == "failed" then rt.report_fault(main_thread, problem) end
  clock = clock + 60 / rate
  return why, shown, rate, cpu
end
