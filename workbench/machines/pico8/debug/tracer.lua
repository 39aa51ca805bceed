-- Notes which pixels each call writes, by standing in for the kernels that can reach the screen.
--
-- Comparing the screen before and after would miss a pixel that is painted its own colour. So each
-- kernel also runs on a copy of RAM with the screen inverted, where that pixel does change.
-- Under a draw palette it runs once more, on a copy without one, for the colours that it asked for.
local rt, api, values, ram, log, capacity, report, job_fields, mark = ...
local ffi = require("ffi")
local band, bor, bxor, bnot, rshift = bit.band, bit.bor, bit.bxor, bit.bnot, bit.rshift
local getinfo, getlocal = debug.getinfo, debug.getlocal

local SCREEN, SCREEN_WORDS, SHEET_PAGE, CAMERA = 0x6000, 2048, 0x5f54, 0x5f28
local DRAW_PALETTE, PATTERN_FLAGS, BIT_MASK = 0x5f00, 0x5f33, 0x5f5e
-- The pattern's flags that bring in the secondary palette.
local USES_SECONDARY = 6
local DEEPEST_LEVEL = 16
local WATCHED = {
  "cls", "pset", "line", "figure", "spr", "sspr", "draw_map", "tline", "print_text",
  "poke", "memcpy", "memset", "sset",
}

local twin, twin_job = ffi.new("uint8_t[65536]"), ffi.new("int32_t[?]", job_fields)
local before = ffi.new("int32_t[?]", SCREEN_WORDS)
local screen, twin_screen = ffi.cast("int32_t*", ram + SCREEN), ffi.cast("int32_t*", twin + SCREEN)
local bare = ffi.new("uint8_t[65536]")
local bare_screen = ffi.cast("int32_t*", bare + SCREEN)
local camera = ffi.cast("int16_t*", ram + CAMERA)
local kernels, originals, names = rt.kernels, {}, {}
local tracing = false

-- log[0] counts the entries after it. In nibbles, from the lowest, each is a pixel's colour, the one
-- in `sources`, and then its place.
local function log_writes(sources)
  local start = log[0]
  local count = start
  for word = 0, SCREEN_WORDS - 1 do
    local old, new = before[word], screen[word]
    local written = bor(bxor(old, new), bxor(bnot(old), twin_screen[word]))
    if written ~= 0 then
      for nibble = 0, 7 do
        if band(rshift(written, nibble * 4), 15) ~= 0 then
          count = count + 1
          local source = band(rshift(sources[word], nibble * 4), 15)
          log[count] = (word * 8 + nibble) * 256 + source * 16 + band(rshift(new, nibble * 4), 15)
        end
      end
    end
  end
  log[0] = count
  return count > start
end

local function prepare()
  ffi.copy(twin, ram, 65536)
  ffi.copy(before, screen, SCREEN_WORDS * 4)
  for word = 0, SCREEN_WORDS - 1 do twin_screen[word] = bnot(before[word]) end
end

local function has_draw_palette()
  for colour = 0, 15 do
    if band(ram[DRAW_PALETTE + colour], 15) ~= colour then return true end
  end
end

local function prepare_bare()
  ffi.copy(bare, ram, 65536)
  for colour = 0, 15 do bare[DRAW_PALETTE + colour] = band(bare[DRAW_PALETTE + colour], 0xf0) + colour end
end

local function arguments_at(level)
  local arguments, count = {}, getinfo(level + 1, "u").nparams
  for index = 1, count do arguments[index] = select(2, getlocal(level + 1, index)) end
  for index = 1, 20 do
    local name, value = getlocal(level + 1, -index)
    if not name then break end
    count = count + 1
    arguments[count] = value
  end
  while count > 0 and arguments[count] == nil do count = count - 1 end
  return (values.arguments(unpack(arguments, 1, count)))
end

local function report_call(...)
  local name, arguments, stack = nil, nil, {}
  for level = 2, DEEPEST_LEVEL do
    local frame = getinfo(level, "Slf")
    if not frame then break end
    if frame.source == "=cart" then
      local lines = { frame.currentline, frame.linedefined, frame.lastlinedefined }
      stack[#stack + 1] = table.concat(lines, " ")
    elseif not name and names[frame.func] then
      name, arguments = names[frame.func], arguments_at(level)
    end
  end
  local is_plain = ram[BIT_MASK] == 0xff and band(ram[PATTERN_FLAGS], USES_SECONDARY) == 0
  local visits, thread, level = mark(coroutine.running())
  report(log[0], name, arguments, table.concat(stack, ","), visits, thread, level, is_plain,
    camera[0], camera[1], ...)
end

local function has_room() return log[0] + SCREEN_WORDS * 8 < capacity end

local function stand_in(name, kernel)
  local reads_sheet = name == "spr" or name == "sspr" or name == "draw_map" or name == "tline"
  local function rehearse(copy, ...)
    if name ~= "print_text" then return kernel(copy, ...) end
    local font, job = ...
    ffi.copy(twin_job, job, ffi.sizeof(twin_job))
    kernel(copy, font, twin_job, select(3, ...))
  end

  return function(_, ...)
    if not has_room() then return kernel(ram, ...) end
    prepare()
    -- With the screen as the sheet, inverting it would change what is transparent.
    if not (reads_sheet and ram[SHEET_PAGE] == SCREEN / 256) then rehearse(twin, ...) end
    local is_swapped = has_draw_palette()
    if is_swapped then
      prepare_bare()
      rehearse(bare, ...)
    end
    local cycles = kernel(ram, ...)
    if log_writes(is_swapped and bare_screen or screen) then
      if reads_sheet then report_call(...) else report_call() end
    end
    return cycles
  end
end

-- `reload` is the one way to the screen that is no kernel.
local reload = api.reload
function api.reload(...)
  if not (tracing and has_room()) then return reload(...) end
  prepare()
  local length = reload(...)
  if log_writes(screen) then report_call() end
  return length
end

for name, value in pairs(api) do
  if type(value) == "function" and name ~= "mapdraw" then names[value] = name end
end

return function(wanted)
  tracing = wanted
  for _, name in ipairs(WATCHED) do
    originals[name] = originals[name] or kernels[name]
    kernels[name] = wanted and stand_in(name, originals[name]) or originals[name]
  end
end
