-- The maths functions. Unlike the operators, they take anything that is not a number as 0.
local rt, api, ram, sines, arctangents = ...
local ffi = require("ffi")
local type, select = type, select
local floor, ceil, min, max, abs, sqrt = math.floor, math.ceil, math.min, math.max, math.abs, math.sqrt
local tobit, band, bxor, rshift, rol = bit.tobit, bit.band, bit.bxor, bit.rshift, bit.rol
local num, charge, op = rt.num, rt.charge, rt.operators

local LARGEST = 0x7fffffff / 65536

function api.flr(x) return (floor(num(x))) end
function api.min(a, b) return (min(num(a), num(b))) end
function api.max(a, b) return (max(num(a), num(b))) end
function api.abs(x) return (min(abs(num(x)), LARGEST)) end
function api.sgn(x) return max(min(floor(num(x)), 0), -1) * 2 + 1 end

function api.ceil(x)
  local whole = ceil(num(x))
  return whole < 32768 and whole or -32768
end

function api.mid(a, b, c)
  a, b = num(a), num(b)
  return (max(min(a, b), min(max(a, b), num(c))))
end

function api.sqrt(x)
  charge(28)
  return floor(sqrt(max(num(x), 0)) * 65536) / 65536
end

function api.sin(angle) return sines[band(rshift(num(angle) * 65536 + 2, 2), 16383)] / 65536 end
function api.cos(angle) return sines[band(rshift(num(angle) * 65536 - 16382, 2), 16383)] / 65536 end

function api.atan2(x, y)
  x, y = num(x), num(y)
  local angle = 0x4000
  if x ~= 0 then
    local slope = floor(abs(y) * 65536 / abs(x))
    if slope > 65536 then
      angle = angle - arctangents[floor(2 ^ 27 / slope)]
    else
      angle = arctangents[floor(slope / 32)]
    end
  end
  if x < 0 then angle = 0x8000 - angle end
  -- PICO-8 negates y, which leaves the lowest number as it is.
  if y > 0 or y == -32768 then angle = band(-angle, 0xffff) end
  return angle / 65536
end

function api.bnot(x) return (op.bnot(num(x))) end
function api.band(a, b) return (op.band(num(a), num(b))) end
function api.bor(a, b) return (op.bor(num(a), num(b))) end
function api.bxor(a, b) return (op.bxor(num(a), num(b))) end
function api.shl(a, b) return (op.shl(num(a), num(b))) end
function api.shr(a, b) return (op.shr(num(a), num(b))) end
function api.lshr(a, b) return (op.lshr(num(a), num(b))) end
function api.rotl(a, b) return (op.rotl(num(a), num(b))) end
function api.rotr(a, b) return (op.rotr(num(a), num(b))) end

-- The generator's two words are in RAM, where carts save and restore them.
local generator = ffi.cast("int32_t*", ram + 0x5f44)

local function random_word()
  local high = tobit(rol(generator[0], 16) + 0.0 + generator[1])
  generator[0], generator[1] = high, tobit(generator[1] + 0.0 + high)
  return high
end

local function unsigned(word) return rshift(word, 16) * 65536 + band(word, 0xffff) end

local function random(limit)
  charge(8)
  if type(limit) == "table" then
    if #limit == 0 then return nil end
    return limit[rshift(random_word(), 8) % #limit + 1]
  end
  limit = num(limit)
  if limit > 0 then return (unsigned(random_word()) / 65536) % limit end
  if limit == 0 then return 0 end
  return tobit(unsigned(random_word()) % ((limit + 65536) * 65536)) / 65536
end

function api.rnd(...)
  if select("#", ...) == 0 then return (random(1)) end
  return (random((...)))
end

function api.srand(seed)
  seed = band(num(seed) * 65536, 0x7fffffff)
  if seed == 0 then seed = tobit(0xdeadbeef) end
  generator[0], generator[1] = bxor(seed, 0xbead29ba), seed
  for _ = 1, 32 do random_word() end
end

-- PICO-8 takes a new seed from its clock. Ours comes from the old one, so that a run repeats.
local srand = api.srand
function rt.reseed() srand(bxor(random_word(), 0x5eed5eed) / 65536) end
