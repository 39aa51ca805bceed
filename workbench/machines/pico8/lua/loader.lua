-- Loads compiled code. Its real globals hold only helpers; the cart's are fields of `api`.
local rt, api = ...

-- Games branch a lot, and compiling each rare path, or trying a failed one again, costs more than
-- it saves. These did best in tests/benchmarks/peer.py.
jit.opt.start("hotloop=80", "hotexit=200", "tryside=1", "loopunroll=15", "maxrecord=1500")

local MEMORY_LIMIT_KB = 64 * 1024

local hidden = { visit = rt.nothing, api__ENV = api }

-- The cart's top-level locals, by their identities, and the latest of each name.
rt.declared, rt.top_locals = {}, {}

function hidden.expose(identity, is_hidden, get, set)
  local variable = { identity = identity, is_hidden = is_hidden, get = get, set = set }
  rt.declared[identity], rt.top_locals[string.match(identity, "_(.+)")] = variable, variable
end

for name, helper in pairs(rt.operators) do hidden[name] = helper end

-- Copies the built-ins that PICO-8 keeps in locals, so call it once the API is complete.
function rt.seal()
  for name, value in pairs(api) do hidden["api_" .. name] = value end
end

-- Returns the code's main function, or nil and LuaJIT's complaint.
function rt.load(source, name)
  local chunk, problem = load(source, name, "t", hidden)
  if not chunk then return nil, problem end
  local main = chunk()
  rt.share_budget(main)
  return main, nil
end

function rt.is_out_of_memory()
  if collectgarbage("count") < 2 * MEMORY_LIMIT_KB then return false end
  collectgarbage()
  return collectgarbage("count") > MEMORY_LIMIT_KB
end

rt.hidden = hidden
