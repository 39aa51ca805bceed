-- The cycle budget. Compiled code counts it down in an upvalue that is joined to this one.
local rt = ...
local getinfo = debug.getinfo

local budget = 0
-- The part of what has been spent that went on built-in functions.
local system = 0

-- Whether debuggable code calls `visit`. It is joined in the same way.
local probing = false

local function remaining() return budget end
local function is_probing() return probing end

function rt.share_budget(main)
  for index = 1, getinfo(main, "u").nups do
    local source = ({ budget = remaining, probing = is_probing })[debug.getupvalue(main, index)]
    if source then debug.upvaluejoin(main, index, source, 1) end
  end
end

function rt.grant(cycles) budget = cycles end
function rt.system_cycles() return system end
function rt.clear_system_cycles() system = 0 end
function rt.probe(wanted) probing = wanted end

-- Puts the counts aside, grants these cycles, and returns a function that puts them back.
function rt.lend(cycles)
  local old_budget, old_system, was_probing = budget, system, probing
  budget, probing = cycles, false
  return function() budget, system, probing = old_budget, old_system, was_probing end
end

-- The debugger sets `rt.attribute` while it wants to know whom each charge is for.
local function charge(cycles)
  budget, system = budget - cycles, system + cycles
  if probing and rt.attribute then rt.attribute(cycles) end
end

-- Like `charge`, for a loop of ours that runs the cart's code and so must be pre-empted too.
function rt.pay(cycles)
  charge(cycles)
  if budget < 0 then rt.overrun() end
end

rt.charge, rt.remaining = charge, remaining
