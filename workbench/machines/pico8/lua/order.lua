-- PICO-8's `pairs` and `next`, in the order that both machines share.
local rt, api, order = ...
local type, error, metamethod = type, error, rt.metamethod
local ordered_pairs, ordered_next = order.pairs, order.next

local function nothing() end

function api.pairs(t)
  if type(t) ~= "table" then return nothing end
  local handler = metamethod(t, "__pairs")
  if handler then return handler(t) end
  return ordered_pairs(t)
end

-- For `for key, value in pairs(t)`, which the compiler turns into a loop with its state in locals.
-- This returns the function that advances, and its three arguments. The cart may have its own `pairs`.
local own_pairs, advance = api.pairs, order.advance

local function advance_other(step, state, previous)
  local key, value = step(state, previous)
  return state, key, key, value
end

function rt.begin_pairs(callee, ...)
  local t = ...
  if callee == own_pairs and type(t) == "table" and not metamethod(t, "__pairs") then return advance, t, false, 0 end
  if callee == nil then error("attempt to call global 'pairs' (a nil value)", 0) end
  return advance_other, callee(...)
end

function api.next(t, key)
  if type(t) ~= "table" then error("next needs a table, and found a " .. type(t) .. " value", 0) end
  return ordered_next(t, key)
end

rt.key, rt.pairs, rt.serial, rt.nothing = order.key, ordered_pairs, order.serial, nothing
