-- Follows names and fields through the cart's tables, and finds paths to tables. No cart code runs.
--
-- A *mention* is { name }, { constant }, { varargs }, { table, key } or { operator, left, right }.
-- A *path* lists a global's name or a top-level local's identity, and then keys.
local rt, api, ram = ...
local declared, rawget, rawequal, type, next = rt.declared, rawget, rawequal, type, next
local getmetatable = debug.getmetatable
local paths = {}

local LONGEST_INHERITANCE = 100
local ENVIRONMENT = { name = "_ENV", text = "_ENV" }

local function inherited(t, key)
  for _ = 1, LONGEST_INHERITANCE do
    local value, metatable = rawget(t, key), getmetatable(t)
    if value ~= nil or not metatable then return value, false end
    t = rawget(metatable, "__index")
    if type(t) ~= "table" then return nil, t ~= nil end
  end
  return nil, true
end

-- Reads a field as the cart would. The second result is true if that needs an `__index` function.
-- A watch calls this at every statement, so the common case has no loop to end its trace.
local function field(t, key)
  local value = rawget(t, key)
  if value ~= nil or not getmetatable(t) then return value, false end
  return inherited(t, key)
end

local value_of

-- Returns the variable that is mentioned, or else nil, the table and the key.
local function locate(scope, mention)
  if mention.name then
    local variable = scope.find(mention.name)
    if variable then return variable end
  end
  local owner = value_of(scope, mention.table or ENVIRONMENT)
  if type(owner) ~= "table" then
    error((mention.table or ENVIRONMENT).text .. " is " .. (owner == nil and "nil" or "a " .. type(owner)) .. ", not a table", 0)
  end
  return nil, owner, mention.name or (value_of(scope, mention.key))
end

function value_of(scope, mention)
  if mention.varargs then
    local values = scope.varargs and scope.varargs() or error("... has no value now: its function is not running", 0)
    return unpack(values, 1, values.n)
  end
  if mention.operator then
    local left, right = value_of(scope, mention.left), value_of(scope, mention.right)
    if type(left) ~= "number" or type(right) ~= "number" then error("its key is not made of numbers", 0) end
    return (rt.operators[mention.operator](left, right))
  end
  if not (mention.name or mention.table) then return mention.constant end
  local variable, owner, key = locate(scope, mention)
  if variable then return (variable.get()) end
  local value, is_computed = field(owner, key)
  if is_computed then error(mention.text .. " comes from an __index function: ask at the prompt", 0) end
  return value
end

-- These two return false and the reason, or true and their results. `finish` gets the values.
function paths.read(scope, mention, finish)
  return pcall(function() return (finish(value_of(scope, mention))) end)
end

function paths.locate(scope, mention)
  return pcall(function()
    local variable, owner, key = locate(scope, mention)
    if not variable then return { owner = owner, key = key } end
    variable.get()
    if variable.is_built_in then error(mention.name .. " is built in", 0) end
    if declared[variable.identity] then return { owner = api, key = variable.identity } end
    return { variable = variable }
  end)
end

-- Tells whether two scopes mean the same variables by a mention.
function paths.agree(scope, other, mention)
  local first, second = mention.table or mention.left, mention.key or mention.right
  if first then return paths.agree(scope, other, first) and paths.agree(scope, other, second) end
  if not mention.name then return not mention.varargs end
  local a, b = scope.find(mention.name), other.find(mention.name)
  if not (a or b) then return paths.agree(scope, other, ENVIRONMENT) end
  return a ~= nil and b ~= nil and a.identity == b.identity
end

-- Returns the globals that the cart made or changed.
function paths.own_globals()
  local globals = {}
  for name, value in next, api do
    if type(name) ~= "string" or not rawequal(rt.hidden["api_" .. name], value) then globals[name] = value end
  end
  return globals
end

-- Calls `visit` with the parent's entry, the key and the value of every field, the nearest first.
-- An entry is { parent's entry, key }. Returns the entries by table.
function paths.walk(roots, visit)
  local entries, queue = { [api] = {} }, {}
  local function add(parent, key, value)
    if type(key) ~= "string" and type(key) ~= "number" then return end
    if visit then visit(parent, key, value) end
    if type(value) == "table" and not entries[value] then
      entries[value], queue[#queue + 1] = { parent, key }, value
    end
  end
  for name, value in next, roots do add(nil, name, value) end
  for _, t in ipairs(queue) do
    for key, value in next, t do add(entries[t], key, value) end
  end
  return entries
end

-- Returns the entries of all the tables that a path leads to.
function paths.known_tables()
  local roots = paths.own_globals()
  for identity, variable in next, declared do roots[identity] = variable.get() end
  return paths.walk(roots)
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

local function root(name)
  local variable = declared[name]
  if variable then return (variable.get()) end
  return (field(api, name))
end

local function follow(path, last)
  local value = root(path[1])
  for index = 2, last do
    if type(value) ~= "table" then return nil end
    value = field(value, path[index])
  end
  return value
end

-- Returns the table whose field a path names.
function paths.owner(path)
  if #path == 1 then return api end
  local owner = follow(path, #path - 1)
  return type(owner) == "table" and owner or nil
end

-- These three return a function for `probe.watch`.
function paths.bits_reader(address, shift, mask)
  return function() return (bit.band(bit.rshift(rt.kernels.peek(ram, address, 1), shift), mask)) end
end

function paths.path_reader(path)
  local name, length = path[1], #path
  if length == 1 then return function() return (root(name)) end end
  return function()
    local owner = paths.owner(path)
    if owner then return field(owner, path[length]), owner end
  end
end

function paths.field_reader(owner, key) return function() return (field(owner, key)) end end

function paths.type_of(value) return type(value) end

paths.rawequal = rawequal
return paths
