-- Shows the cart's values as text. It runs none of the cart's code, not even a metamethod.
local rt, paths = ...
local concat, sort = table.concat, table.sort
local sub, gsub, find, byte = string.sub, string.gsub, string.find, string.byte

local LONGEST_STRING, PREVIEWED_FIELDS, MOST_CHILDREN, MOST_VALUES = 80, 6, 1000, 16
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }
local RANKS = { number = 1, string = 2 }
local NAME = "^[%a_\128-\255][%w_\128-\255]*$"
-- Stands for nil in a table of variables.
local NIL = {}

local function escape(character) return ESCAPES[character] or "\\" .. byte(character) end

local function brief(value)
  local kind = type(value)
  if kind == "number" then
    local text = rt.decimal(value)
    -- Four decimals hide the smallest fractions, which carts use as counters and flags.
    if value % 1 == 0 or find(text, ".", 1, true) then return text end
    local bits = bit.tohex(rt.raw(value))
    return "0x" .. sub(bits, 1, 4) .. "." .. sub(bits, 5)
  elseif kind == "string" then
    local text = gsub(sub(value, 1, LONGEST_STRING), '[%z\1-\15"\\]', escape)
    return '"' .. text .. (#value > LONGEST_STRING and '"...' or '"')
  elseif kind == "table" then
    return next(value) == nil and "{}" or "{...}"
  elseif kind == "thread" then
    return "coroutine, " .. coroutine.status(value)
  end
  return kind == "function" and kind or tostring(value)
end

local function label(key)
  local is_name = type(key) == "string" and #key <= LONGEST_STRING and find(key, NAME)
  return is_name and key or "[" .. brief(key) .. "]"
end

local function precedes(a, b)
  local rank, other_rank = RANKS[type(a)] or 3, RANKS[type(b)] or 3
  if rank ~= other_rank then return rank < other_rank end
  return rank < 3 and a < b
end

local function sorted_keys(t)
  local keys = {}
  for key in next, t do keys[#keys + 1] = key end
  sort(keys, precedes)
  return keys
end

local function describe(value)
  if type(value) ~= "table" then return brief(value) end
  local keys, fields = sorted_keys(value), {}
  for index, key in ipairs(keys) do
    local field = rawget(value, key)
    -- An object's methods would crowd out its data.
    if type(field) ~= "function" or #keys <= PREVIEWED_FIELDS then
      fields[#fields + 1] = (key == index and "" or label(key) .. "=") .. brief(field)
    end
    if #fields == PREVIEWED_FIELDS then break end
  end
  if #keys > #fields then fields[#fields + 1] = "... " .. #keys .. " in all" end
  return "{" .. concat(fields, ", ") .. "}"
end

-- Returns how the cart's code would name a field, or "" if it could not.
local function spelled(parent, key)
  if parent == "" or not RANKS[type(key)] then return "" end
  local text = label(key)
  if sub(text, 1, 1) == "[" then return (parent or "_ENV") .. text end
  return parent and parent .. "." .. text or text
end

local function row(id, depth, name, value, expression, is_local)
  local has_children = type(value) == "table" and next(value) ~= nil
  local number = type(value) == "number" and value
  return { id, depth, name, describe(value), has_children, expression, number, is_local or false }
end

local function describe_all(describe_one, ...)
  local texts = {}
  for index = 1, math.min(select("#", ...), MOST_VALUES) do
    texts[index] = describe_one((select(index, ...)))
  end
  return concat(texts, ", ") .. (select("#", ...) > #texts and ", ..." or "")
end

local function values_of(variables)
  local values = {}
  for name, variable in pairs(variables) do
    values[name] = variable.get()
    if values[name] == nil then values[name] = NIL end
  end
  return values
end

-- Returns a row for each variable in sight, with the fields of `Variable`.
local function list(expanded, scope)
  local rows, is_local = {}, true
  local add_children

  local function add(parent, depth, name, value, expression)
    local id = parent .. "\n" .. name
    if value == NIL then value = nil end
    -- A top-level local hides the global of its name.
    if parent == "" and rt.top_locals[name] then expression = "_ENV." .. name end
    rows[#rows + 1] = row(id, depth, name, value, expression, is_local)
    if rows[#rows][5] and expanded[id] then add_children(id, depth + 1, value, expression) end
  end

  function add_children(id, depth, t, expression)
    local keys, functions = sorted_keys(t), {}
    for index = 1, math.min(#keys, MOST_CHILDREN) do
      local key = keys[index]
      local value = rawget(t, key)
      if type(value) == "function" and type(key) == "string" then
        functions[#functions + 1] = key
      else
        add(id, depth, label(key) .. (RANKS[type(key)] and "" or " " .. index), value, spelled(expression, key))
      end
    end
    for _, key in ipairs(functions) do add(id, depth, label(key), rawget(t, key), spelled(expression, key)) end
    if #keys > MOST_CHILDREN then
      rows[#rows + 1] = { id .. "\n", depth, "...", #keys - MOST_CHILDREN .. " more", false, "", false, false }
    end
  end

  -- A level's own variables come first, under a heading that is open unless it has been toggled.
  local function add_group(name, variables, is_open, varargs)
    if next(variables) == nil and not varargs then return end
    local id = "\n" .. name
    rows[#rows + 1] = { id, 0, name, "", true, "", false, false }
    if is_open == (expanded[id] or false) then return end
    add_children(id, 1, values_of(variables))
    if varargs then
      local text = varargs.n > 0 and describe_all(describe, unpack(varargs, 1, varargs.n)) or "no values"
      rows[#rows + 1] = { id .. "\n...", 1, "...", text, false, "", false, true }
    end
  end
  add_group("(this function)", scope.own, true, scope.varargs and scope.varargs())
  is_local = false
  add_group("(locals)", rt.top_locals, false)
  add_children("", 0, paths.own_globals())
  return rows
end

-- Returns a row for each field, at any depth, whose path holds this text and ends with a match.
local function search(wanted, scope)
  local rows, roots = {}, paths.own_globals()
  local last = string.match(wanted, "[^.]*$")
  for _, variables in ipairs({ rt.top_locals, scope.own }) do
    for name, variable in next, variables do roots[name] = variable.get() end
  end
  paths.walk(roots, function(entry, key, value)
    if #rows < MOST_CHILDREN and find(string.lower(label(key)), last, 1, true) then
      local path, expression = paths.of(entry, key), nil
      for _, each in ipairs(path) do expression = spelled(expression, each) end
      if find(string.lower(expression), wanted, 1, true) then
        rows[#rows + 1] = row(expression, 0, expression, value, expression, scope.own[path[1]] ~= nil)
        rows[#rows][5] = false
      end
    end
  end)
  sort(rows, function(a, b) return #a[1] < #b[1] or #a[1] == #b[1] and a[1] < b[1] end)
  return rows
end

-- `tostring` would run the cart's metamethod.
local function address_of(t) return string.format("%p", t) end

return {
  list = list,
  search = search,
  arguments = function(...) return describe_all(brief, ...) end,
  packed = function(...) return { n = select("#", ...), address_of = address_of, ... } end,
  results = function(...) return describe_all(describe, ...) end,
}
