-- The draw state, shapes and sprites.
local api, rt, ram, arguments = ...
local kernels, num, int, charge, pairs = rt.kernels, rt.num, rt.int, rt.charge, rt.pairs
local ABSENT, optional, default = arguments.ABSENT, arguments.optional, arguments.default
local select, type, min, max = select, type, math.min, math.max

local CLIP, CURSOR_HOME, PEN, CURSOR = 0x5f20, 0x5f24, 0x5f25, 0x5f26
local camera = require("ffi").cast("int16_t*", ram + 0x5f28)

-- As in kernels/shapes.py.
local RECT, ROUNDED_RECT, OVAL, CIRCLE, FILLED = 0, 2, 4, 6, 1

-- The one piece of draw state that has no address.
local DEFAULT_PRECISION = 13
local tline_precision = DEFAULT_PRECISION

function api.reset()
  kernels.reset(ram)
  rt.reseed()
  tline_precision = DEFAULT_PRECISION
end

function api.cls(colour) charge(kernels.cls(ram, num(colour))) end
local function color(colour) return (kernels.color(ram, colour)) end
function api.color(...) return (color(optional(...))) end
function api.fillp(pattern) return (kernels.fillp(ram, num(pattern))) end

function api.camera(x, y)
  local old_x, old_y = camera[0], camera[1]
  camera[0], camera[1] = int(x), int(y)
  return old_x, old_y
end

function api.cursor(x, y, colour)
  local old_x, old_y, old_colour = ram[CURSOR], ram[CURSOR + 1], ram[PEN]
  x = int(x)
  ram[CURSOR_HOME], ram[CURSOR], ram[CURSOR + 1] = x, x, int(y)
  if colour ~= nil then kernels.color(ram, num(colour)) end
  return old_x, old_y, old_colour
end

function api.clip(x, y, width, height, within_previous)
  local old_left, old_top = ram[CLIP], ram[CLIP + 1]
  local old_right, old_bottom = ram[CLIP + 2], ram[CLIP + 3]
  local left, top, right, bottom = 0, 0, 128, 128
  if height ~= nil then
    if within_previous then left, top, right, bottom = old_left, old_top, old_right, old_bottom end
    x, y = int(x), int(y)
    left, top = min(max(left, x), 128), min(max(top, y), 128)
    right, bottom = max(min(right, x + int(width)), left), max(min(bottom, y + int(height)), top)
  end
  ram[CLIP], ram[CLIP + 1], ram[CLIP + 2], ram[CLIP + 3] = left, top, right, bottom
  return old_left, old_top, old_right - old_left, old_bottom - old_top
end

local function set_palette(colours, palette)
  for colour, replacement in pairs(colours) do
    if type(colour) == "number" then kernels.pal(ram, colour, num(replacement), palette) end
  end
end

local function pal(colour, others, replacement, palette)
  if type(colour) == "table" then
    set_palette(colour, num(replacement))
  elseif others == 0 then
    kernels.reset_palettes(ram, default(colour, ABSENT))
  else
    return (kernels.pal(ram, num(colour), num(replacement), num(palette)))
  end
end

function api.pal(colour, ...) return pal(colour, select("#", ...), ...) end

local function palt(colour, others, transparent)
  if others == 0 then return (kernels.palt(ram, default(colour, ABSENT), ABSENT)) end
  return kernels.palt(ram, num(colour), transparent and 1 or 0) == 1
end

function api.palt(colour, ...) return (palt(colour, select("#", ...), ...)) end

local function pset(x, y, colour) kernels.pset(ram, num(x), num(y), colour) end
function api.pset(x, y, ...) pset(x, y, optional(...)) end

local function line(count, a, b, c, d, e)
  if count >= 4 then
    charge(kernels.line(ram, num(a), num(b), num(c), num(d), count > 4 and num(e) or ABSENT))
  elseif count >= 2 then
    charge(kernels.line(ram, ABSENT, ABSENT, num(a), num(b), count > 2 and num(c) or ABSENT))
  else
    kernels.line(ram, ABSENT, ABSENT, ABSENT, ABSENT, count > 0 and num(a) or ABSENT)
  end
end

function api.line(...) line(select("#", ...), ...) end

local function figure(shape, x, y, a, b, radius, colour)
  charge(kernels.figure(ram, shape, num(x), num(y), num(a), num(b), radius, colour))
end

function api.rect(x0, y0, x1, y1, ...) figure(RECT, x0, y0, x1, y1, 0, optional(...)) end
function api.oval(x0, y0, x1, y1, ...) figure(OVAL, x0, y0, x1, y1, 0, optional(...)) end
function api.circ(x, y, r, ...) figure(CIRCLE, x, y, 0, 0, default(r, 4), optional(...)) end
function api.rrect(x, y, w, h, r, ...) figure(ROUNDED_RECT, x, y, w, h, num(r), optional(...)) end

function api.rectfill(x0, y0, x1, y1, ...)
  figure(RECT + FILLED, x0, y0, x1, y1, 0, optional(...))
end

function api.ovalfill(x0, y0, x1, y1, ...)
  figure(OVAL + FILLED, x0, y0, x1, y1, 0, optional(...))
end

function api.circfill(x, y, r, ...)
  figure(CIRCLE + FILLED, x, y, 0, 0, default(r, 4), optional(...))
end

function api.rrectfill(x, y, w, h, r, ...)
  figure(ROUNDED_RECT + FILLED, x, y, w, h, num(r), optional(...))
end

local function flips(flip_x, flip_y) return (flip_x and 1 or 0) + (flip_y and 2 or 0) end

function api.spr(sprite, x, y, w, h, flip_x, flip_y)
  charge(kernels.spr(ram, num(sprite), num(x), num(y), default(w, 1), default(h, 1),
    flips(flip_x, flip_y)))
end

function api.sspr(sx, sy, sw, sh, x, y, w, h, flip_x, flip_y)
  charge(kernels.sspr(ram, num(sx), num(sy), num(sw), num(sh), num(x), num(y),
    default(w, num(sw)), default(h, num(sh)), flips(flip_x, flip_y)))
end

function api.map(tile_x, tile_y, x, y, w, h, layers)
  charge(kernels.draw_map(ram, num(tile_x), num(tile_y), num(x), num(y),
    default(w, ABSENT), default(h, ABSENT), num(layers)))
end
api.mapdraw = api.map

function api.tline(x0, y0, x1, y1, map_x, map_y, map_dx, map_dy, layers)
  if y0 == nil and x1 == nil then
    tline_precision = default(x0, DEFAULT_PRECISION)
    return
  end
  charge(kernels.tline(ram, num(x0), num(y0), num(x1), num(y1), num(map_x), num(map_y),
    default(map_dx, 0.125), num(map_dy), num(layers), tline_precision))
end
