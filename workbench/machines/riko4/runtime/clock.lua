-- Virtual time: the `os` library, and the start of each frame.
local riko = ...
local checks, scheduler, rate, ticks = riko.checks, riko.scheduler, riko.rate, riko.ticks
local floor, read_ticks = math.floor, riko.kernels.read_ticks

-- Reading the clock moves it toward the frame's end, ever more slowly: half way after this many
-- readings. So a short wait ends, and a reading for each pixel still fits in one frame.
local HALF_WAY = 2000
-- A longer wait is taken into the next frame after this many, and sooner if it goes on there.
local FIRST_WAIT, FURTHER_WAIT = 150000, 4000
local MOST_TIMERS = 4096

local clock, library = {}, { difftime = os.difftime }
local frame, readings, patience = 0, 0, FIRST_WAIT
local timers, newest_timer = {}, 0
local last_tick

function library.clock()
  if readings >= patience then scheduler.pause() end
  local now = (frame + readings / (readings + HALF_WAY)) / rate
  readings = readings + 1
  return now
end

local function days_since_1970(year, month, day)
  -- Years that start in March have their leap day last.
  local months = year * 12 + month - 3
  local years = floor(months / 12)
  local leap_days = floor(years / 4) - floor(years / 100) + floor(years / 400)
  return years * 365 + leap_days + floor((153 * (months % 12) + 2) / 5) + day - 719469
end

function library.time(date)
  if date == nil then return riko.date + floor(library.clock()) end
  checks.of_type("table", date, 1, "time")
  local function field(name, default)
    return floor(tonumber(date[name]) or default or checks.fail("field '%s' missing in date table", name))
  end
  local days = days_since_1970(field("year"), field("month"), field("day"))
  return days * 86400 + field("hour", 12) * 3600 + field("min", 0) * 60 + field("sec", 0) - riko.utc_offset
end

function library.date(pattern, time)
  pattern = checks.text(pattern or "%c", 1, "date")
  time = time and checks.of_type("number", time, 2, "date") or library.time()
  if string.find(pattern, "^!") then return riko.dates(string.sub(pattern, 2), time) end
  return riko.dates(pattern, time + riko.utc_offset)
end

function library.setTimer(seconds)
  seconds = tonumber(seconds) or checks.refuse(seconds, 1, "setTimer", "number")
  if not (seconds > 0) then return nil, "timer delay must be positive" end
  if #timers >= MOST_TIMERS then checks.fail("too many timers: the limit is %d", MOST_TIMERS) end
  newest_timer = newest_timer + 1
  -- A little less, so that rounding never makes a timer a frame late.
  local timer, place = { id = newest_timer, due = frame + seconds * rate - 1e-6 }, #timers + 1
  while place > 1 and timers[place - 1].due > timer.due do place = place - 1 end
  table.insert(timers, place, timer)
  return timer.id
end

function library.cancelTimer(id)
  id = checks.whole(id, 1, "cancelTimer")
  for place, timer in ipairs(timers) do
    if timer.id == id then
      table.remove(timers, place)
      return true
    end
  end
  return false
end

function library.exit()
  scheduler.stop()
end

function library.getenv()
  return nil
end

local function give_up()
  local message = string.format("this loop ran for %g s without gpu.swap() or coroutine.yield()", riko.longest_frame)
  scheduler.stop({ message = message, calls = checks.calls(coroutine.running()) })
  -- Reached only in a callback from C, where the program cannot be paused.
  checks.fail("%s", message)
end

-- Real time decides nothing but when to give up on a frame.
function clock.watch()
  if read_ticks(ticks) > last_tick then give_up() end
end

-- Returns whether the program has ended, and its failure if it had one.
-- `before` runs first, on this frame's real time.
function clock.run_frame(number, events, before)
  last_tick = read_ticks(ticks) + riko.longest_frame * riko.ticks_a_second
  if before then before(number) end
  patience = readings >= patience and FURTHER_WAIT or FIRST_WAIT
  frame, readings = number, 0
  while timers[1] and timers[1].due <= frame do
    scheduler.post({ "timer", table.remove(timers, 1).id })
  end
  for _, event in ipairs(events or {}) do
    if event[1] == "clipboard" then riko.clipboard = tostring(event[2]) else scheduler.post(event) end
  end
  scheduler.run()
  return scheduler.ended, scheduler.failure
end

clock.library = library
return clock
