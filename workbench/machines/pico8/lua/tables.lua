-- Lists, metatables and argument lists.
local rt, api = ...
local type, select, unpack, rawget, rawset, error = type, select, unpack, rawget, rawset, error
local setmetatable, getmetatable, ipairs, pay = setmetatable, getmetatable, ipairs, rt.pay
local new_table = require("table.new")
local min, max = math.min, math.max
local int, charge, key, nothing, metamethod = rt.int, rt.charge, rt.key, rt.nothing, rt.metamethod

-- LuaJIT's `unpack` stops at 8,000 values.
local UNPACK_LIMIT, VALUES_PER_LEVEL, MOST_VALUES = 7900, 200, 32767
local FOREACH_CYCLES = 6

function api.add(list, value, index)
  if type(list) ~= "table" or (value == nil and index == nil) then return end
  local size = #list
  if index == nil then
    list[size + 1] = value
  else
    index = max(1, min(int(index), size + 1))
    charge(size - index + 1)
    for i = size, index, -1 do list[i + 1] = list[i] end
    list[index] = value
  end
  return value
end

local function remove(list, index, size)
  local value = list[index]
  for i = index, size - 1 do list[i] = list[i + 1] end
  list[size] = nil
  return value
end

function api.del(list, value)
  if type(list) ~= "table" then return end
  local size = #list
  charge(size)
  for i = 1, size do
    if list[i] == value then return (remove(list, i, size)) end
  end
end

function api.deli(list, ...)
  if type(list) ~= "table" then return end
  local size = #list
  local index = select("#", ...) == 0 and size or int((...))
  if index >= 1 and index <= size then
    charge(size - index)
    return (remove(list, index, size))
  end
end

function api.count(list, value)
  if type(list) ~= "table" then return 0 end
  if value == nil then return #list end
  local found = 0
  for i = 1, #list do
    if list[i] == value then found = found + 1 end
  end
  charge(#list)
  return found
end

local function skip_holes(list, index)
  for i = index + 1, #list do
    if list[i] ~= nil then return i, list[i] end
  end
  return index, nil
end

-- Returns the next index and item. The index stays where it is if its item was deleted.
local function advance(list, index, previous)
  local item = list[index]
  if item == previous then
    index = index + 1
    item = list[index]
  end
  if item == nil and index < #list then index, item = skip_holes(list, index) end
  return index, item
end

local EMPTY = {}
local function as_list(list) return (type(list) == "table" or type(list) == "string") and list or EMPTY end

-- `all` returns a callable table { list, index, item }, since making a closure ends a trace.
local Iterator = { __metatable = false }
function Iterator.__call(state)
  state[2], state[3] = advance(state[1], state[2], state[3])
  return state[3]
end

local function all(list) return (setmetatable({ as_list(list), 1, nothing }, Iterator)) end
api.all = all

-- For `for item in all(list)`, which the compiler turns into a loop with its state in locals. This
-- returns the function that advances, and its three arguments. The cart may have its own `all`.
local function advance_other(iterator, _, previous)
  return false, (iterator[1](iterator[2], previous))
end

function rt.begin_all(callee, list)
  if callee == all then return advance, as_list(list), 1, nothing end
  if callee == nil then error("attempt to call global 'all' (a nil value)", 0) end
  local step, state, first = callee(list)
  return advance_other, { step, state }, false, first
end

function api.foreach(list, visit)
  local index, item = 1, nothing
  list = as_list(list)
  while true do
    index, item = advance(list, index, item)
    if item == nil then return end
    pay(FOREACH_CYCLES)
    if visit == nil then error("foreach needs a function, and found a nil value", 0) end
    visit(item)
  end
end

function api.inext(list, index)
  index = int(index) + 1
  local item = rawget(list, index)
  if item ~= nil then return index, item end
end

function api.ipairs(list)
  if type(list) ~= "table" then return nothing end
  local handler = metamethod(list, "__ipairs")
  if handler then return handler(list) end
  return ipairs(list)
end

-- Values can only be put in front of a call's results, which moves them all. So each level of this
-- adds as many as a function has registers for.
local items = {}
for i = 1, VALUES_PER_LEVEL do items[i] = "list[first+" .. i - 1 .. "]" end
local LEVEL = "local rest=... return function(list,first,last) return %s,rest(list,first+%d,last) end"
local unpack_long

-- LuaJIT refuses to grow a large stack by a large step, though the values would fit. Filling it in
-- small steps first takes it to its full size.
local function fill_stack() return 1 + fill_stack() end
jit.off(fill_stack)

local function spread(list, first, last)
  if last - first < UNPACK_LIMIT then return unpack(list, first, last) end
  if last - first >= MOST_VALUES then error("too many results to unpack", 0) end
  if last - first > MOST_VALUES / 3 then pcall(fill_stack) end
  return unpack_long(list, first, last)
end
unpack_long = load(LEVEL:format(table.concat(items, ","), VALUES_PER_LEVEL), "=tables.lua")(spread)
rt.spread = spread

function api.unpack(list, first, last)
  if type(list) ~= "table" then return end
  first, last = first == nil and 1 or int(first), last == nil and #list or int(last)
  local size = last - first + 1
  if size <= 0 then return end
  charge(size)
  -- The JIT cannot compile `unpack`, and most lists that carts unpack are short.
  if size > 4 or getmetatable(list) ~= nil then return spread(list, first, last) end
  if size == 1 then return list[first] end
  if size == 2 then return list[first], list[last] end
  if size == 3 then return list[first], list[first + 1], list[last] end
  return list[first], list[first + 1], list[first + 2], list[last]
end

-- `#` passes over holes, as it does in Lua 5.2, only in a list with no spare room.
local function tightened(list, size)
  if #list == size then return list end
  local tight = new_table(size, 0)
  for i = 1, size do tight[i] = list[i] end
  return tight
end

function rt.list(...) return (tightened({ ... }, select("#", ...))) end

-- The room for `n` is made at once, since adding it later would shrink a list with holes.
function api.pack(...)
  local size = select("#", ...)
  local list = new_table(size, 1)
  charge(size)
  list.n = size
  if size <= 4 then
    local a, b, c, d = ...
    if size > 0 then list[1] = a end
    if size > 1 then list[2] = b end
    if size > 2 then list[3] = c end
    if size > 3 then list[4] = d end
  else
    local values = { ... }
    for i = 1, size do list[i] = values[i] end
  end
  return list
end

function api.type(...)
  if select("#", ...) == 0 then return end
  local kind = type((...))
  return kind == "table" and getmetatable((...)) == false and "function" or kind
end

function api.setmetatable(t, metatable) return (setmetatable(t, metatable)) end
function api.getmetatable(t) return type(t) == "table" and getmetatable(t) or nil end
function api.rawset(t, name, value) return (rawset(t, key(name), value)) end
function api.rawlen(value) return #value end
api.rawget, api.rawequal, api.select = rawget, rawequal, select
