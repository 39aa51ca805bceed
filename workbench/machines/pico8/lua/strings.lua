-- Strings and their conversions.
local rt, api = ...
local type, select, tonumber = type, select, tonumber
local byte, char, sub, find, gsub = string.byte, string.char, string.sub, string.find, string.gsub
local format, concat, min, max = string.format, table.concat, math.min, math.max
local band, tobit, tohex = bit.band, bit.tobit, bit.tohex
local int, parse, decimal, tostr, charge = rt.int, rt.parse, rt.decimal, rt.tostr, rt.charge

local unpack, checked = api.unpack, rt.operators.checked

local HEXADECIMAL, AS_BITS, ZERO_ON_FAILURE = 1, 2, 4
-- For `text[i]`, and for `tostr` of a number. Together they fit one published reading.
local LETTER_CYCLES, NUMBER_CYCLES = 8, 16

-- This also takes the `string` library, and its bytecode dumper, out of a cart's reach.
debug.setmetatable("", {
  __index = function(text, index)
    if type(index) ~= "number" then return nil end
    charge(LETTER_CYCLES)
    index = int(index)
    local letter = sub(text, index, index)
    return letter ~= "" and letter or nil
  end,
})

local function as_string(value)
  if type(value) == "string" then return value end
  return type(value) == "number" and decimal(value)
end

local function flags_of(value) return value == true and HEXADECIMAL or int(value) end

local function address(object) return format("%s: 0x%08x", type(object), rt.serial(object)) end

local function is_plain_object(value)
  local kind = type(value)
  return (kind == "table" or kind == "function" or kind == "thread")
    and not rt.metamethod(value, "__tostring")
end

local function formatted(value, flags)
  if type(value) ~= "number" then
    -- Any flags at all, even 0, ask for an object's address.
    return flags and is_plain_object(value) and address(value) or tostr(value)
  end
  flags = band(flags_of(flags), HEXADECIMAL + AS_BITS)
  if flags == 0 then return decimal(value) end
  if flags == AS_BITS then return format("%d", value * 65536) end
  local digits = tohex(value * 65536)
  return "0x" .. (flags == HEXADECIMAL and sub(digits, 1, 4) .. "." .. sub(digits, 5) or digits)
end

function api.tostr(...)
  if select("#", ...) == 0 then return "" end
  local value, flags = ...
  if type(value) == "number" then charge(NUMBER_CYCLES) end
  return (formatted(value, flags))
end

function api.tostring(value)
  if value == nil then return "nil" end
  return (formatted(value, 0))
end

local function read(text, flags)
  if band(flags, HEXADECIMAL + AS_BITS) == 0 then return parse(text) end
  local whole
  if band(flags, HEXADECIMAL) ~= 0 then
    whole = tonumber("0x0" .. gsub(sub(text, -8), "%X", "0"))
  else
    whole = find(text, "^%-?%d+$") and #text < 16 and tonumber(text)
  end
  return whole and tobit(band(flags, AS_BITS) ~= 0 and whole or whole * 65536) / 65536
end

function api.tonum(value, flags)
  if type(value) == "boolean" then return value and 1 or 0 end
  if type(value) == "number" and not flags then return value end
  flags, value = flags_of(flags), as_string(value)
  local number = value and read(value, flags)
  if number then return number end
  if band(flags, ZERO_ON_FAILURE) ~= 0 then return 0 end
end

function api.sub(text, first, last)
  text = as_string(text)
  if not text then return end
  first = first == nil and 1 or int(first)
  if last == nil then
    last = -1
  else
    last = (type(last) == "number" or type(last) == "string") and int(last) or first
  end
  return (checked(sub(text, first, last)))
end

function api.chr(...)
  local size = select("#", ...)
  if size == 1 then return char(band(int((...)), 255)) end
  local letters = { ... }
  for i = 1, size do letters[i] = char(band(int(letters[i]), 255)) end
  charge(size)
  return concat(letters)
end

function api.ord(text, index, count)
  text, index = as_string(text), index == nil and 1 or int(index)
  if not text or index < 1 or index > #text then return nil end
  if count == nil then return (byte(text, index)) end
  local codes = {}
  count = min(int(count), #text - index + 1)
  for i = 1, count do codes[i] = byte(text, index + i - 1) end
  return unpack(codes)
end

function api.split(text, separator, convert)
  text = as_string(text)
  if not text then return end
  local size = type(separator) == "number" and max(int(separator), 1) or separator == "" and 1
  separator = type(separator) == "string" and sub(separator, 1, 1) or ","
  local parts, count, start = {}, 0, 1
  while start <= #text + (size and 0 or 1) do
    local stop = size and start + size or find(text, separator, start, true) or #text + 1
    local part = sub(text, start, stop - 1)
    count, start = count + 1, size and stop or stop + 1
    parts[count] = convert ~= false and parse(part) or part
  end
  charge(count * 2)
  return parts
end
