-- Buttons. They live in RAM, a byte per player, and change only when the scheduler asks.
local rt, api, ram = ...
local ffi = require("ffi")
local select, int, charge = select, rt.int, rt.charge
local band, bor, lshift, rshift = bit.band, bit.bor, bit.lshift, bit.rshift

local HELD, FIRST_DELAY, LATER_DELAY, NEVER = 0x5f4c, 0x5f5c, 0x5f5d, 255

-- Players 0 to 3: as the host last reported them, and all that it reported since the last poll.
local current, seen, stale = 0, 0, true
local held_in_ram = ffi.cast("int32_t*", ram + HELD)
local polled, pressed, frames_held = 0, 0, {}

function rt.report_buttons(buttons)
  current, seen, stale = buttons, bor(seen, buttons), true
end

local function delay(address, default, rate)
  return (ram[address] == 0 and default or ram[address]) * rate / 30
end

function rt.poll(rate)
  local held = bor(current, band(seen, bit.bnot(polled)))
  pressed = 0
  if held ~= 0 then
    local first, later = delay(FIRST_DELAY, 15, rate), delay(LATER_DELAY, 4, rate)
    for button = 0, 31 do
      local mask = lshift(1, button)
      if rshift(held, button) == 0 then break end
      if band(held, mask) ~= 0 then
        local frames = band(polled, mask) ~= 0 and frames_held[button] + 1 or 0
        local repeats = ram[FIRST_DELAY] ~= NEVER and frames >= first and (frames - first) % later < 1
        frames_held[button] = frames
        if frames == 0 or repeats then pressed = bor(pressed, mask) end
      end
    end
  end
  held_in_ram[0] = held
  polled, seen, stale = held, 0, false
end

-- A button that is held through `run` or `load` is no new press, so the next program is told of it.
function rt.holds()
  local counts = {}
  for button = 0, 31 do counts[button + 1] = frames_held[button] or 0 end
  return polled, unpack(counts)
end

function rt.keep_holds(held, ...)
  polled = held
  for button = 0, 31 do frames_held[button] = select(button + 1, ...) end
end

function rt.refresh_held() held_in_ram[0] = current end

function rt.poll_once(rate)
  if stale then rt.poll(rate) end
end

local function is_set(bits, button, player)
  return button >= 0 and button < 7 and player >= 0 and player < 4 and band(rshift(bits, button), 1) == 1
end

local function is_held(button, player)
  return (is_set(ram[HELD + band(player, 3)], button, player))
end

function api.btn(...)
  if select("#", ...) == 0 then return band(ram[HELD], 0x7f) + band(ram[HELD + 1], 0x7f) * 256 end
  local button, player = ...
  charge(8)
  return (is_held(int(button), int(player)))
end

function api.btnp(...)
  if select("#", ...) == 0 then return (band(pressed, 0x7f7f)) end
  local button, player = ...
  charge(8)
  player = int(player)
  return (is_set(rshift(pressed, player * 8), int(button), player))
end
