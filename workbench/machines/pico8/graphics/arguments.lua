-- Optional arguments. PICO-8 counts them, so a nil colour is 0 and a missing one is the pen's.
-- The JIT resolves `...` and `select("#")` while it records, so traces pay nothing for them.
-- No trace can start in a function with `...`, so the busy ones hand over to one without.
-- No binding makes a tail call, since a trace may hold only a few.
local rt, ABSENT = ...
local num, select = rt.num, select

local arguments = { ABSENT = ABSENT }

function arguments.optional(...)
  if select("#", ...) == 0 then return ABSENT end
  return (num((...)))
end

function arguments.default(value, fallback)
  if value == nil then return fallback end
  return (num(value))
end

return arguments
