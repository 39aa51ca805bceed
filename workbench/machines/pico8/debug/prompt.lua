-- Runs a compiled line from the prompt under the cart's own budget, so that it cannot hang.
local rt, api, finish, source, most_frames, locals, assignable = ...

-- The line was compiled on its own, so it takes the cart's locals for globals or for built-ins.
local function with_locals(globals, prefix)
  local spelled = {}
  for name in pairs(assignable) do spelled[prefix .. name] = name end

  local function place(key)
    local name = spelled[key]
    if name and not locals[name] and rawget(globals, key) == nil then
      error("'" .. name .. "' is a local that the cart no longer uses, so it is gone", 0)
    end
    return locals[name]
  end

  return setmetatable({}, {
    __index = function(_, key)
      if place(key) then return place(key).get() end
      return globals[key]
    end,
    __newindex = function(_, key, value)
      if not place(key) then
        globals[key] = value
      elseif assignable[spelled[key]] then
        place(key).set(value)
      else
        error("the cart never assigns to '" .. spelled[key] .. "', so it is a constant", 0)
      end
    end,
  })
end

local hidden = rt.hidden
if locals then
  hidden = rawset(with_locals(hidden, "api_"), "api__ENV", with_locals(api, ""))
end
local chunk, problem = load(source, "=prompt.lua", "t", hidden)
if not chunk then return "failed", problem end

local thread = coroutine.create(function()
  local main = chunk()
  rt.share_budget(main)
  return finish(main())
end)
local why, result
for _ = 1, most_frames do
  why, result = rt.run(thread)
  if why ~= "overrun" then break end
end
if why ~= "failed" then return why, result end

local in_cart = type(result) ~= "string"
for level = 0, 8 do
  local frame = debug.getinfo(thread, level, "S")
  in_cart = in_cart or frame and frame.source == "=cart"
end
if in_cart then return "failed in the cart", rt.describe_error(thread, result) end
return why, result
