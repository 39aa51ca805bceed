-- Follows paths such as { "player", "solids" } through the cart's tables, and finds them for tables.
-- A path starts at a top-level local or a global. No metamethod runs.
local rt, api, scopes, ram = ...
local top_locals, rawget, type, next = rt.hidden.top_locals, rawget, type, next
local paths = {}

local function root(name)
  local variable = top_locals[name]
  if variable then return variable.get() end
  return (rawget(api, name))
end

local function follow(value, path, first, last)
  for index = first, last do
    if type(value) ~= "table" then return nil end
    value = rawget(value, path[index])
  end
  return value
end

-- Calls `visit` with the parent's entry, the key and the value of every field, the nearest first.
-- An entry is { parent's entry, key }. Returns the entries by table.
function paths.walk(visit, locals)
  local entries, queue = {}, {}
  local function add(parent, key, value)
    if type(key) ~= "string" and type(key) ~= "number" then return end
    if visit then visit(parent, key, value) end
    if type(value) == "table" and not entries[value] then
      entries[value], queue[#queue + 1] = { parent, key }, value
    end
  end
  locals, entries[api] = locals or {}, {}
  for name, variable in next, locals do add(nil, name, variable.get()) end
  for name, variable in next, top_locals do
    if not locals[name] then add(nil, name, variable.get()) end
  end
  for name, value in next, api do
    if not (locals[name] or top_locals[name] or rawequal(rt.hidden["api_" .. tostring(name)], value)) then
      add(nil, name, value)
    end
  end
  for _, t in ipairs(queue) do
    for key, value in next, t do add(entries[t], key, value) end
  end
  return entries
end

-- Returns the path of a field of the table with this entry.
function paths.of(entry, key)
  local path = { key }
  while entry and entry[2] do
    table.insert(path, 1, entry[2])
    entry = entry[1]
  end
  return path
end

-- Returns the table whose field a path names. At a pause, the path may start at a level's local.
function paths.owner(path, level)
  local variables = scopes.variables_at(level and rt.paused, level)
  local variable, scope = variables[path[1]], variables._ENV
  if scope and not variable and type(scope.get()) == "table" and rawget(api, path[1]) == nil then
    local owner = follow(scope.get(), path, 1, #path - 1)
    return type(owner) == "table" and owner or nil
  end
  if #path == 1 then return (variable and not top_locals[path[1]]) and "local" or api end
  local owner
  if variable then owner = variable.get() else owner = root(path[1]) end
  owner = follow(owner, path, 2, #path - 1)
  return type(owner) == "table" and owner or nil
end

function paths.value(path, level)
  local owner = paths.owner(path, level)
  if type(owner) == "string" then return scopes.variables_at(rt.paused, level)[path[1]].get() end
  if rawequal(owner, api) then return (root(path[#path])) end
  return owner and rawget(owner, path[#path])
end

-- These three return a function for `probe.watch`.
function paths.byte_reader(address) return function() return (rt.kernels.peek(ram, address, 1)) end end

function paths.path_reader(path)
  local name, length = path[1], #path
  if length == 1 then return function() return (root(name)) end end
  return function() return (follow(root(name), path, 2, length)) end
end

function paths.field_reader(owner, key) return function() return (rawget(owner, key)) end end

paths.rawequal = rawequal
return paths
