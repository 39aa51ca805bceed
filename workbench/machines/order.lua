-- `pairs` and `next` in an order that repeats, where LuaJIT's depends on addresses and on chance.
-- First come the list's indices, then other numbers, strings, booleans, and objects by age as a key.
-- Lists start at `lowest_index`, 0 or 1. `charge`, if given, is told how many keys each sort takes.
local lowest_index, charge = ...
local type, next, rawget, sort = type, next, rawget, table.sort

local order = {}

local serials, last_serial = setmetatable({}, { __mode = "k" }), 0
local RANKS = {
  number = 1, string = 2, boolean = 3, table = 4, ["function"] = 4, thread = 4, userdata = 4, cdata = 4,
}
local NONE = {}

local function serial(object)
  local number = serials[object]
  if not number then
    number = last_serial + 1
    serials[object], last_serial = number, number
  end
  return number
end

-- Every key that may be an object passes through here as it is stored.
function order.key(key)
  local kind = type(key)
  if kind ~= "number" and kind ~= "string" and RANKS[kind] == 4 then serial(key) end
  return key
end

local function rank_of(key)
  local rank = RANKS[type(key)]
  return rank == 1 and key >= lowest_index and key < 2 ^ 31 and key % 1 == 0 and 0 or rank
end

local function precedes(a, b)
  local rank, other_rank = rank_of(a), rank_of(b)
  if rank ~= other_rank then return rank < other_rank end
  if rank == 4 then return serial(a) < serial(b) end
  if rank == 3 then return b and not a end
  return a < b
end

-- Objects of one kind have the same fields, so their sorted keys are kept. They are found in a tree,
-- by the keys in LuaJIT's own order. Nobody may change such a list.
local MOST_BRANCHES, SORTED = 4096, 1
local shapes, branches = {}, 0

-- Returns the node for a table whose keys past the list are all strings. Otherwise returns nil.
local function shape_of(t, listed)
  local node = shapes
  for key in next, t do
    if type(key) == "string" then
      local branch = node[key]
      if not branch then
        if branches >= MOST_BRANCHES then
          shapes, branches = {}, 0
          return nil
        end
        branch, branches = {}, branches + 1
        node[key] = branch
      end
      node = branch
    elseif rank_of(key) > 0 or key > listed then
      return nil
    end
  end
  return node
end

local function sorted_keys(t, listed)
  local keys, count, first_rank, mixed = NONE, 0, nil, false
  for key in next, t do
    local rank = rank_of(key)
    if rank > 0 or key > listed then
      if count == 0 then keys, first_rank = {}, rank end
      count, mixed = count + 1, mixed or rank ~= first_rank
      keys[count] = key
    end
  end
  if count > 1 then sort(keys, (mixed or first_rank > 2) and precedes or nil) end
  return keys
end

-- Returns the keys in order, leaving out the indices up to `listed`.
local function remaining_keys(t, listed)
  local shape = shape_of(t, listed)
  local keys = shape and shape[SORTED] or sorted_keys(t, listed)
  if shape then shape[SORTED] = keys end
  if charge and #keys > 1 then charge(#keys) end
  return keys
end

-- A walk's state is the keys past the list, or false while in the list, and a position in either.
-- Returns the new state, and then the key and the value, or nothing more at the end.
local function advance(t, keys, position)
  position = position + 1
  if not keys then
    local value = rawget(t, position)
    if value ~= nil then return false, position, position, value end
    keys, position = remaining_keys(t, position - 1), 1
  end
  local key = keys[position]
  if key == nil then return keys, position - 1 end
  local value = rawget(t, key)
  if value == nil then return advance(t, keys, position) end
  return keys, position, key, value
end

-- A walk is { table, keys, position }.
local function step(walk)
  local keys, position, key, value = advance(walk[1], walk[2], walk[3])
  walk[2], walk[3] = keys, position
  if key == nil then return nil end
  return key, value
end

local function new_walk(t)
  return { t, false, lowest_index == 0 and rawget(t, 0) ~= nil and -1 or 0 }
end

function order.pairs(t)
  return step, new_walk(t), nil
end

-- The latest walk of each table by `next`. It must not hold the table, or neither could be freed.
local walks = setmetatable({}, { __mode = "k" })

local function walk_to(t, key)
  if rank_of(key) == 0 then return { t, false, key } end
  local keys, position = remaining_keys(t, math.huge), 0
  while keys[position + 1] ~= nil and not precedes(key, keys[position + 1]) do
    position = position + 1
  end
  return { t, keys, position }
end

function order.next(t, key)
  local walk = walks[t]
  if key == nil then
    walk = new_walk(t)
  elseif walk and walk[4] == key then
    walk[1] = t
  else
    walk = walk_to(t, key)
  end
  local found, value = step(walk)
  walk[1], walk[4], walks[t] = false, found, walk
  if found == nil then return nil end
  return found, value
end

-- Is `next(t)`, without the sort that is wasted if no second key is asked for.
function order.first(t)
  walks[t] = nil
  local least = new_walk(t)[3] + 1
  if rawget(t, least) == nil then
    least = next(t)
    if least == nil then return nil end
    for key in next, t do
      if precedes(key, least) then least = key end
    end
  end
  return least, rawget(t, least)
end

order.serial, order.advance = serial, advance
return order
