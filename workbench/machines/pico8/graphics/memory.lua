-- peek, poke and the other functions that read or write RAM directly.
local api, rt, ram, arguments = ...
local kernels, num, int, charge = rt.kernels, rt.num, rt.int, rt.charge
local ABSENT, optional = arguments.ABSENT, arguments.optional
local select, spread = select, rt.spread
local peek, pget, sget = kernels.peek, kernels.pget, kernels.sget
local mget, fget = kernels.mget, kernels.fget

local band, bor, lshift, rshift = bit.band, bit.bor, bit.lshift, bit.rshift

local CYCLES_PER_EXTRA_VALUE = 2
local SHEET_PAGE, SCREEN_PAGE = 0x5f54, 0x5f55

-- Unless the sheet or the screen has moved, the commonest reads need no kernel.
local function is_unmapped() return ram[SHEET_PAGE] == 0 and ram[SCREEN_PAGE] == 0x60 end

local function peek_many(address, count, size)
  if count < 1 then return end
  charge((count - 1) * CYCLES_PER_EXTRA_VALUE)
  -- `unpack` would end a trace, so the common counts do without it.
  if count <= 4 then
    local a, b = peek(ram, address, size), peek(ram, address + size, size)
    if count == 1 then return a elseif count == 2 then return a, b end
    local c = peek(ram, address + 2 * size, size)
    if count == 3 then return a, b, c end
    return a, b, c, (peek(ram, address + 3 * size, size))
  end
  local values = {}
  for i = 1, count do values[i] = peek(ram, address + (i - 1) * size, size) end
  return spread(values, 1, count)
end

local function poke_rest(address, size, count, values)
  charge(count * CYCLES_PER_EXTRA_VALUE)
  for i = 1, count do kernels.poke(ram, address + i * size, num(values[i]), size) end
end

-- Written out for each size: the JIT treats upvalues as constants only in a one-off closure.
function api.peek(address, count)
  if count ~= nil then return peek_many(num(address), int(count), 1) end
  if is_unmapped() then return ram[band(int(address), 0xffff)] end
  return (peek(ram, num(address), 1))
end

function api.peek2(address, count)
  if count == nil then return (peek(ram, num(address), 2)) end
  return peek_many(num(address), int(count), 2)
end

function api.peek4(address, count)
  if count == nil then return (peek(ram, num(address), 4)) end
  return peek_many(num(address), int(count), 4)
end

local function poke(address, value, size) kernels.poke(ram, num(address), num(value), size) end

function api.poke(address, value, ...)
  poke(address, value, 1)
  if select("#", ...) > 0 then poke_rest(num(address), 1, select("#", ...), { ... }) end
end

function api.poke2(address, value, ...)
  poke(address, value, 2)
  if select("#", ...) > 0 then poke_rest(num(address), 2, select("#", ...), { ... }) end
end

function api.poke4(address, value, ...)
  poke(address, value, 4)
  if select("#", ...) > 0 then poke_rest(num(address), 4, select("#", ...), { ... }) end
end

function api.memcpy(target, source, length)
  charge(kernels.memcpy(ram, num(target), num(source), num(length)))
end

function api.memset(target, value, length)
  charge(kernels.memset(ram, num(target), num(value), num(length)))
end

function api.sget(x, y)
  x, y = int(x), int(y)
  if ram[SHEET_PAGE] ~= 0 or band(bor(x, y), -128) ~= 0 then return (sget(ram, x, y)) end
  local pair, shift = ram[bor(lshift(y, 6), rshift(x, 1))], lshift(band(x, 1), 2)
  return (band(rshift(pair, shift), 15))
end

function api.pget(x, y) return (pget(ram, num(x), num(y))) end
function api.mget(x, y) return (mget(ram, num(x), num(y))) end
function api.sset(x, y, ...) kernels.sset(ram, num(x), num(y), optional(...)) end
function api.mset(x, y, tile) kernels.mset(ram, num(x), num(y), num(tile)) end

function api.fget(sprite, flag)
  if flag == nil then return (fget(ram, num(sprite), ABSENT)) end
  return fget(ram, num(sprite), num(flag)) == 1
end

function api.fset(sprite, flag, ...)
  if select("#", ...) == 0 then
    kernels.fset(ram, num(sprite), ABSENT, num(flag))
  else
    kernels.fset(ram, num(sprite), num(flag), (...) and 1 or 0)
  end
end
