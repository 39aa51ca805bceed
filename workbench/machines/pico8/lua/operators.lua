-- What compiled carts call in place of LuaJIT's operators. The JIT inlines these and drops their
-- type tests, so each keeps its common case first and free of anything else.
local rt, api = ...
local type, select, error = type, select, error
local floor, ceil, min, max, abs = math.floor, math.ceil, math.min, math.max, math.abs
local sqrt, ldexp = math.sqrt, math.ldexp
local tobit, band, bor, bxor, bnot = bit.tobit, bit.band, bit.bor, bit.bxor, bit.bnot
local lshift, rshift, arshift, rol, ror = bit.lshift, bit.rshift, bit.arshift, bit.rol, bit.ror
local parse, fixed, decimal, metamethod = rt.parse, rt.fixed, rt.decimal, rt.metamethod
local charge = rt.charge

local LARGEST = 0x7fffffff / 65536
-- All of PICO-8's Lua memory.
local LONGEST_STRING = 2 * 1024 * 1024

-- What a fractional power costs on top of the operator.
local ROOT_CYCLES = 30

local op = {}

local function as_number(value)
  if type(value) == "string" then return (parse(value)) end
  return type(value) == "number" and value
end

-- The compiler knows what the operand was called, and finds it by the note in brackets.
local function refuse(action, culprit, operation, position)
  local helper = "unknown"
  for name, candidate in pairs(op) do
    if candidate == operation then helper = name end
  end
  error(string.format("attempt to %s a %s value [%s %d]", action, type(culprit), helper, position), 0)
end

local function coerce(operation, event, a, b)
  local handler = metamethod(a, event) or metamethod(b, event)
  if handler then return (handler(a, b)) end
  local x, y = as_number(a), as_number(b)
  if x and y then return (operation(x, y)) end
  if x then refuse("perform arithmetic on", b, operation, 2) end
  refuse("perform arithmetic on", a, operation, 1)
end

function op.add(a, b)
  if type(a) == "number" and type(b) == "number" then
    local sum = a + b
    if sum < 32768 and sum >= -32768 then return sum end
    return tobit(sum * 65536) / 65536
  end
  return (coerce(op.add, "__add", a, b))
end

function op.sub(a, b)
  if type(a) == "number" and type(b) == "number" then
    local difference = a - b
    if difference < 32768 and difference >= -32768 then return difference end
    return tobit(difference * 65536) / 65536
  end
  return (coerce(op.sub, "__sub", a, b))
end

function op.mul(a, b)
  if type(a) == "number" and type(b) == "number" then
    local product = a * 65536.0 * b
    if abs(product) < 0x7fffffff then return floor(product) / 65536 end
    -- An overflowing product can need 62 bits, so multiply by b's two halves in turn.
    local whole = floor(b)
    return tobit(a * 65536 * whole + floor(a * 65536 * (b - whole))) / 65536
  end
  return (coerce(op.mul, "__mul", a, b))
end

local function div(a, b)
  if type(a) == "number" and type(b) == "number" then
    local quotient = a * 65536 / b
    if abs(quotient) < 2 ^ 31 then return max(floor(quotient), min(ceil(quotient), 0)) / 65536 end
    if b == 1 then return a end
    return (a < 0) == (b < 0) and LARGEST or -LARGEST
  end
  return (coerce(div, "__div", a, b))
end
op.div = div

function op.idiv(a, b)
  if type(a) == "number" and type(b) == "number" then return (floor(div(a, b))) end
  return (coerce(op.idiv, "__idiv", a, b))
end

function op.mod(a, b)
  if type(a) == "number" and type(b) == "number" then
    if b > 0 then return a % b end
    return b == 0 and 0 or a % -b
  end
  return (coerce(op.mod, "__mod", a, b))
end

function op.pow(a, b)
  if type(a) == "number" and type(b) == "number" then
    if b ~= floor(b) then charge(ROOT_CYCLES) end
    local power = b == 2 and a * a or b == 0.5 and sqrt(a) or a == 2 and b == floor(b) and ldexp(1, b) or a ^ b
    if power >= 0 and power < 32768 then return floor(power * 65536) / 65536 end
    if abs(power) < 2 ^ 1000 then return (fixed(power)) end
    return power == power and LARGEST or 0
  end
  return (coerce(op.pow, "__pow", a, b))
end

function op.neg(a)
  if type(a) == "number" then
    if a > -32768 then return 0 - a end
    return a
  end
  return (coerce(op.neg, "__unm", a, a))
end

function op.band(a, b)
  if type(a) == "number" and type(b) == "number" then return band(a * 65536, b * 65536) / 65536 end
  return (coerce(op.band, "__and", a, b))
end

function op.bor(a, b)
  if type(a) == "number" and type(b) == "number" then return bor(a * 65536, b * 65536) / 65536 end
  return (coerce(op.bor, "__or", a, b))
end

function op.bxor(a, b)
  if type(a) == "number" and type(b) == "number" then return bxor(a * 65536, b * 65536) / 65536 end
  return (coerce(op.bxor, "__xor", a, b))
end

function op.bnot(a)
  if type(a) == "number" then return bnot(a * 65536) / 65536 end
  return (coerce(op.bnot, "__not", a, a))
end

-- A negative count shifts the other way, and always brings in zeros.
function op.shl(a, b)
  if type(a) == "number" and type(b) == "number" then
    if b < 0 then return (op.lshr(a, -floor(b))) end
    return b < 32 and lshift(a * 65536, floor(b)) / 65536 or 0
  end
  return (coerce(op.shl, "__shl", a, b))
end

function op.shr(a, b)
  if type(a) == "number" and type(b) == "number" then
    if b < 0 then return (op.shl(a, -floor(b))) end
    return arshift(a * 65536, floor(min(b, 31))) / 65536
  end
  return (coerce(op.shr, "__shr", a, b))
end

function op.lshr(a, b)
  if type(a) == "number" and type(b) == "number" then
    if b < 0 then return (op.shl(a, -floor(b))) end
    return b < 32 and rshift(a * 65536, floor(b)) / 65536 or 0
  end
  return (coerce(op.lshr, "__lshr", a, b))
end

function op.rotl(a, b)
  if type(a) == "number" and type(b) == "number" then return rol(a * 65536, floor(b)) / 65536 end
  return (coerce(op.rotl, "__rotl", a, b))
end

function op.rotr(a, b)
  if type(a) == "number" and type(b) == "number" then return ror(a * 65536, floor(b)) / 65536 end
  return (coerce(op.rotr, "__rotr", a, b))
end

local peek, peek2, peek4 = api.peek, api.peek2, api.peek4

function op.peek(a)
  if type(a) == "number" then return (peek(a)) end
  return (coerce(op.peek, "__peek", a, a))
end

function op.peek2(a)
  if type(a) == "number" then return (peek2(a)) end
  return (coerce(op.peek2, "__peek2", a, a))
end

function op.peek4(a)
  if type(a) == "number" then return (peek4(a)) end
  return (coerce(op.peek4, "__peek4", a, a))
end

function op.len(value)
  local handler = metamethod(value, "__len")
  if handler then return handler(value) end
  return #value
end

local function text(value)
  if type(value) == "string" then return value end
  if type(value) == "number" then return (decimal(value)) end
  refuse("concatenate", value, text, 1)
end

local function checked(joined)
  if #joined > 256 then
    if #joined > LONGEST_STRING then error("out of memory: a string grew past 2 MB", 0) end
    charge(floor(#joined / 64))
  end
  return joined
end

function op.concat(a, b, ...)
  if select("#", ...) > 0 then b = op.concat(b, ...) end
  local handler = metamethod(a, "__concat") or metamethod(b, "__concat")
  if handler then return (handler(a, b)) end
  return checked(text(a) .. text(b))
end

function op.bound(value)
  if type(value) == "number" then return value end
  return as_number(value) or refuse("count a 'for' loop with", value, op.bound, 1)
end

-- LuaJIT tries these metamethods only if both operands have the same one, and Lua 5.2 if either has.
function op.less(a, b)
  local handler = metamethod(a, "__lt") or metamethod(b, "__lt")
  if handler then return not not handler(a, b) end
  return a < b
end

function op.at_most(a, b)
  local handler = metamethod(a, "__le") or metamethod(b, "__le")
  if handler then return not not handler(a, b) end
  if metamethod(a, "__lt") or metamethod(b, "__lt") then return not op.less(b, a) end
  return a <= b
end

function op.greater(a, b) return (op.less(b, a)) end
function op.at_least(a, b) return (op.at_most(b, a)) end

function op.nonzero(step) return step ~= 0 and step end

-- The JIT cannot compile `running`. As the last of a call's arguments, it ends the trace for good.
local running = coroutine.running
local function first(value) return value end
function op.end_trace(value) return (first(value, running())) end

function op.results(...) return ... end

function op.invoke(object, method, ...) return object[method](object, ...) end

op.text, op.checked, op.key, op.list, op.overrun = text, checked, rt.key, rt.list, rt.overrun
op.begin_all, op.begin_pairs = rt.begin_all, rt.begin_pairs
rt.operators = op
