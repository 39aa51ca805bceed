-- Runs compiled lines of the user's under a budget of their own, so that they cannot hang.
local rt, scopes = ...

-- A line was compiled on its own, so it takes the cart's locals for globals or for built-ins.
-- `find` gives the variable for a key, if there is one, and `outer` the table behind the variables.
local function with_locals(find, outer, unknown)
  return setmetatable({}, {
    __index = function(_, key)
      local variable = find(key)
      if variable then return variable.get() end
      local value = outer()[key]
      if value == nil and unknown[key] then error(unknown[key], 0) end
      return value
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
-- `unknown` says, by name, why it is a mistake to read a global that is nil.
return function(source, needs_varargs, unknown)
  local scope = scopes.at()
  local function find(name) return name and scope.find(name) end
  local function find_built_in(key) return find(string.match(key, "^api_(.+)")) end
  local hidden = with_locals(find_built_in, function() return rt.hidden end, {})
  rawset(hidden, "api__ENV", with_locals(find, function() return find("_ENV").get() end, unknown))
  local chunk, problem = load(source, "=prompt.lua", "t", hidden)
  if not chunk then return nil, problem end

  return function(finish, frames, threads, level, visits_sites)
    local thread = coroutine.create(function()
      scope = scopes.at(threads, level)
      local varargs = needs_varargs and scope.varargs and scope.varargs()
      if needs_varargs and not varargs then error("there is no ... here", 0) end
      local main = chunk()
      rt.share_budget(main)
      rt.probe(visits_sites or false)
      if varargs then return finish(main(unpack(varargs, 1, varargs.n))) end
      return finish(main())
    end)
    local why, result = rt.run_aside(thread, frames)
    if why == "failed" and in_cart(thread, result) then
      return "failed in the cart", rt.describe_error(thread, result)
    end
    return why, result
  end, nil
end
