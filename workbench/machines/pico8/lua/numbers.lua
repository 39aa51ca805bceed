-- Conversions to and from 16.16 numbers, which are doubles that always hold an exact such value.
-- Here and in the other hot files, brackets round a returned call keep it from being a tail call,
-- of which a trace may hold only a few.
local rt = ...
local type, tonumber, metatable_of, rawget = type, tonumber, debug.getmetatable, rawget
local floor, ceil, min, max, abs, huge = math.floor, math.ceil, math.min, math.max, math.abs, math.huge
local format, match, tobit = string.format, string.match, bit.tobit

-- Neither branches nor `modf`, which would split or stop a trace.
local function truncate(x)
  return (max(floor(x), min(ceil(x), 0)))
end

-- Rounds any finite double toward zero, and wraps it.
local function fixed(x)
  return tobit(truncate(x * 65536) % 2 ^ 32) / 65536
end

local function parse(text)
  local value = tonumber(text)
  if value then
    -- `tonumber` also reads "inf" and "nan".
    return abs(value) < huge and fixed(value) or nil
  end
  local sign, whole, fraction = match(text, "^%s*(%-?)0[bB]([01]*)%.([01]*)%s*$")
  if sign then
    value = tonumber("0" .. whole .. fraction, 2)
    return value and fixed((sign == "-" and -value or value) / 2 ^ #fraction)
  end
  return nil
end

local function num(value)
  if type(value) == "number" then return value end
  return type(value) == "string" and parse(value) or 0
end

local WITH_PLACES = { "%s%d.%d", "%s%d.%02d", "%s%d.%03d", "%s%d.%04d" }

local function decimal(x)
  local whole = floor(x)
  if whole == x then return (format("%d", whole)) end
  -- Within 0.0001 of a whole number, PICO-8 prints that number. It keeps the sign, even of 0.
  local size = abs(x)
  local nearest = floor(size + 0.5)
  if abs(size - nearest) < 0.0001 then return (format(x < 0 and "-%d" or "%d", nearest)) end
  local digits = floor(size * 10000 + 0.5)
  -- A tie goes to the even digit, as in C.
  if digits - size * 10000 == 0.5 then digits = digits - digits % 2 end
  local fraction, places = digits % 10000, 4
  if fraction % 100 == 0 then fraction, places = fraction / 100, 2 end
  if fraction % 10 == 0 then fraction, places = fraction / 10, places - 1 end
  return (format(WITH_PLACES[places], x < 0 and "-" or "", floor(digits / 10000), fraction))
end

local function metamethod(value, name)
  local metatable = type(value) == "table" and metatable_of(value)
  return metatable and rawget(metatable, name)
end

function rt.tostr(value)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" then return (decimal(value)) end
  if kind == "boolean" then return value and "true" or "false" end
  local describe = metamethod(value, "__tostring")
  if describe then
    local text = describe(value)
    if type(text) == "string" or type(text) == "number" then return rt.tostr(text) end
  end
  return "[" .. kind .. "]"
end

function rt.int(value) return (floor(num(value))) end
function rt.raw(value) return (tobit(num(value) * 65536)) end

rt.truncate, rt.fixed, rt.parse, rt.num = truncate, fixed, parse, num
rt.decimal, rt.metamethod = decimal, metamethod
