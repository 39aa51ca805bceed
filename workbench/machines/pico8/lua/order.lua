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

function api.next(t, key)
  if type(t) ~= "table" then error("next needs a table, and found a " .. type(t) .. " value", 0) end
  return ordered_next(t, key)
end

rt.key, rt.pairs, rt.serial, rt.nothing = order.key, ordered_pairs, order.serial, nothing
