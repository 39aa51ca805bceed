-- The calls that leave Lua: sound, files, the menu and `stat`. Only plain numbers and strings
-- reach the host, and only those come back.
local rt, api, host = ...
local type, int, tostr, charge, suspend = type, rt.int, rt.tostr, rt.charge, rt.suspend
local band, rshift = bit.band, bit.rshift
local peek4, poke4, print = api.peek4, api.poke4, api.print

local ROM_SIZE, SAVE_DATA = 0x4300, 0x5e00

local ROM_CYCLES_PER_BYTE = 16

local function int_or(default, value) return value == nil and default or int(value) end
local function text_or_empty(value) return value ~= nil and tostr(value) or "" end

function api.sfx(n, channel, offset, length)
  charge(32)
  if n == nil then return end
  return host.sfx(int(n), int_or(-1, channel), int(offset), int(length))
end

function api.music(n, fade, mask)
  charge(32)
  host.music(int(n), int(fade), int(mask))
end

local OWN_STATS = {
  [0] = rt.footprint, [99] = rt.footprint, [1] = rt.cpu, [2] = rt.system_cpu,
  [7] = rt.achieved_rate, [8] = rt.rate, [9] = rt.rate,
}

-- A call to the host is slow, and some carts ask about every key in every frame.
local MOST_STATS = 1024
local known_stats, stat_count = {}, 0

function rt.forget_stats() known_stats, stat_count = {}, 0 end

function api.stat(n, detail)
  charge(32)
  n = int(n)
  if OWN_STATS[n] then return OWN_STATS[n]() end
  detail = int(detail)
  local key = n * 65536 + detail
  local value, is_steady = known_stats[key], false
  if value == nil then value, is_steady = host.stat(n, detail, rt.seconds()) end
  if is_steady and value ~= nil and stat_count < MOST_STATS then known_stats[key], stat_count = value, stat_count + 1 end
  return value
end

function api.printh(...)
  if select("#", ...) == 0 then return end
  local value, file = ...
  local text = tostr(value)
  charge(32 + #text)
  file = text_or_empty(file)
  if file == "@clip" then rt.forget_stats() end
  host.printh(text, file)
end

function api.cartdata(id)
  charge(4096)
  return host.cartdata(text_or_empty(id))
end

function api.dget(index)
  index = int(index)
  return index >= 0 and index < 64 and peek4(SAVE_DATA + index * 4) or 0
end

function api.dset(index, value)
  index = int(index)
  if index >= 0 and index < 64 then poke4(SAVE_DATA + index * 4, rt.num(value)) end
end

for _, name in ipairs({ "reload", "cstore" }) do
  local copy = host[name]
  api[name] = function(destination, source, length, file)
    length = int_or(ROM_SIZE, length)
    charge(math.max(length, 1) * ROM_CYCLES_PER_BYTE)
    return copy(band(int(destination), 0xffff), band(int(source), 0xffff), length, text_or_empty(file))
  end
end

function api.stop(message, ...)
  if message ~= nil then
    host.printh(tostr(message), "")
    print(message, ...)
  end
  suspend("stopped")
end

function api.run(parameter)
  host.restart(text_or_empty(parameter))
  suspend("switched")
end

function api.load(file, breadcrumb, parameter)
  charge(4096)
  if not host.load(text_or_empty(file), text_or_empty(breadcrumb), text_or_empty(parameter)) then
    return false
  end
  suspend("switched")
end

function api.extcmd(command)
  charge(32)
  local why = host.extcmd(text_or_empty(command))
  if why then suspend(why) end
end

function api.serial(channel, address, length)
  charge(256)
  return host.serial(int(channel), band(int(address), 0xffff), int_or(1, length))
end

function api.ls(folder)
  charge(32768)
  local names = {}
  for name in string.gmatch(host.ls(text_or_empty(folder)), "%Z+") do names[#names + 1] = name end
  return names
end
api.dir = api.ls

local UNSUPPORTED = "save export import folder info cd mkdir reboot _map_display set_draw_slice"
  .. " backup bbsreq help install_demos install_games keyconfig login logout radio scoresub splore"
for name in string.gmatch(UNSUPPORTED, "%S+") do
  api[name] = function()
    charge(32)
    host.unsupported(name)
    return 0
  end
end

-- These have no effect in a running cart, or only keep the books for PICO-8's own main loop.
local IDLE = "exit shutdown _startframe _mark_cpu _update_framerate _set_mainloop_exists _get_menu_item_selected"
for name in string.gmatch(IDLE, "%S+") do api[name] = rt.nothing end

local callbacks, chosen, running = {}, 0, nil

function api.menuitem(index, label, callback)
  charge(32)
  local bits = index == nil and chosen or int(index)
  local slot = band(bits, 0xff)
  if slot < 1 or slot > 5 then return end
  if callback ~= nil or label == nil then callbacks[slot] = callback end
  host.menuitem(slot, label ~= nil and tostr(label) or nil, index ~= nil and band(rshift(bits, 8), 0xff) or nil)
end

-- PICO-8's own Lua wraps these, and some carts call them directly.
api.__flip, api.__trace, api.__type, api._menuitem = api.flip, api.trace, api.type, api.menuitem
api._pausemenu = {}

-- Starts a menu item's callback, or with no slot carries on with one that outlasted its frame.
function rt.choose(slot, buttons)
  if slot then
    local callback = callbacks[slot]
    chosen = slot
    running = coroutine.create(function() return type(callback) == "function" and callback(buttons) end)
  end
  local why, result = rt.run(running)
  if why == "failed" then rt.report_fault(running, result) end
  return why, not not result
end

-- The glyphs from 128 on are variables: buttons, or fill patterns.
local GLYPH_VALUES = {
  0.5, 0x5a5a.8, 0x511f.8, 3, 0x7d7d.8, 0xb81d.8, 0xf99f.8, 0x51bf.8, 0xb5bf.8, 0x999f.8, 0xb11f.8,
  0, 0xa0e0.8, 0x9b3f.8, 4, 0xb1bf.8, 0xf5ff.8, 1, 0xb15f.8, 0x1b1f.8, 2, 0xf5bf.8, 0x7adf.8, 5,
  0x0f0f.8, 0x5555.8,
}
for index, value in ipairs(GLYPH_VALUES) do api[string.char(127 + index)] = rt.fixed(value) end
