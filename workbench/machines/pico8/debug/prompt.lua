-- Runs compiled lines of the user's under a budget of their own, so that they cannot hang.
local rt, api, scopes = ...
local top_locals = rt.hidden.top_locals

-- A line was compiled on its own, so it takes the cart's locals for globals or for built-ins.
-- `find` gives the local for a key, if there is one, and `outer` the table behind the locals.
local function with_locals(find, outer)
  return setmetatable({}, {
    __index = function(_, key)
      local variable = find(key)
      if variable then return variable.get() end
      return outer()[key]
    end,
    __newindex = function(_, key, value)
      local variable = find(key)
      if not variable then
        outer()[key] = value
      elseif variable.set then
        variable.set(value)
      else
        error("the cart never assigns to '" .. string.gsub(key, "^api_", "") .. "', so it is a constant", 0)
      end
    end,
  })
end

local function in_cart(thread, problem)
  for level = 0, 8 do
    local frame = debug.getinfo(thread, level, "S")
    if frame and frame.source == "=cart" then return true end
  end
  return type(problem) ~= "string"
end

-- Returns a function that runs the line at a level of some coroutines, or nil and a complaint.
-- That function returns why the line stopped, and then what `finish` made of its values.
return function(source)
  local locals = {}
  local function find(name) return locals[name] or top_locals[name] end
  local function find_built_in(key) return find(string.match(key, "^api_(.+)")) end
  local function globals() return find("_ENV") and find("_ENV").get() or api end
  local hidden = with_locals(find_built_in, function() return rt.hidden end)
  rawset(rawset(hidden, "api__ENV", with_locals(find, globals)), "top_locals", {})
  local chunk, problem = load(source, "=prompt.lua", "t", hidden)
  if not chunk then return nil, problem end

  return function(finish, frames, threads, level)
    local thread = coroutine.create(function()
      locals = scopes.variables_at(threads, level)
      local main = chunk()
      rt.share_budget(main)
      return finish(main())
    end)
    local why, result = rt.run_aside(thread, frames)
    if why == "failed" and in_cart(thread, result) then
      return "failed in the cart", rt.describe_error(thread, result)
    end
    return why, result
  end, nil
end
