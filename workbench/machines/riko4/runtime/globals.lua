-- The standard library as a program gets it. What is not named here is out of its reach.
local riko = ...
local checks, order, scheduler = riko.checks, riko.order, riko.scheduler
local format, note = string.format, checks.note

local function pick(library, names)
  local picked = {}
  for name in string.gmatch(names, "%S+") do picked[name] = library[name] end
  return picked
end

local function nothing() end

local function is_object(value)
  local kind = type(value)
  return kind == "table" or kind == "function" or kind == "userdata" or kind == "thread"
end

local G = pick(_G, [[assert error getmetatable ipairs rawequal rawget select setmetatable tonumber
  type unpack xpcall _VERSION]])
G._G, G.os = G, riko.clock.library
G.bit = pick(bit, "arshift band bnot bor bswap bxor lshift rol ror rshift tobit tohex")
G.coroutine = pick(coroutine, "create isyieldable running status yield")
G.coroutine.resume, G.coroutine.wrap = scheduler.resume, scheduler.wrap
G.math = pick(math, [[abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log
  log10 max min modf pi pow rad random sin sinh sqrt tan tanh]])
G.string = pick(string, "byte char find gmatch len lower match rep reverse sub upper")
G.table = pick(table, "concat getn insert maxn move remove")
getmetatable("").__index = G.string

-- A call from C back into Lua takes some of the C stack, and LuaJIT does not check for its end.
local DEEPEST_CALLBACK = 100
local callbacks = 0

local function leave_callback(ok, ...)
  callbacks = callbacks - 1
  if ok then return ... end
  error((...), 0)
end

local function with_callback(func, ...)
  if callbacks >= DEEPEST_CALLBACK then checks.fail("stack overflow: %d callbacks within each other", callbacks) end
  callbacks = callbacks + 1
  return leave_callback(pcall(func, ...))
end

function G.string.gsub(text, pattern, replacement, most)
  text, pattern = checks.text(text, 1, "gsub"), checks.text(pattern, 2, "gsub")
  if is_object(replacement) then return with_callback(string.gsub, text, pattern, replacement, most) end
  return string.gsub(text, pattern, checks.text(replacement, 3, "gsub"), most)
end

function G.table.sort(list, precedes)
  return with_callback(table.sort, checks.of_type("table", list, 1, "sort"), precedes)
end

-- On the systems that it knows, Riko4's boot would make a clock of its own with the FFI.
G.jit = pick(jit, "version version_num")
G.jit.os, G.jit.on, G.jit.off, G.jit.flush = "Sandbox", nothing, nothing, nothing

math.randomseed(riko.seed)
function G.math.randomseed(seed)
  return math.randomseed(seed or riko.seed)
end

-- The heap's size depends on what the JIT has compiled, so a program is told a fixed one.
function G.collectgarbage(option)
  if option == nil or option == "collect" then collectgarbage() end
  return option == "count" and 1024 or 0
end

function G.pcall(func, ...)
  return xpcall(func, note, ...)
end

function G.pairs(t)
  return order.pairs(checks.of_type("table", t, 1, "pairs"))
end

function G.next(t, key)
  checks.of_type("table", t, 1, "next")
  if key == nil then return order.first(t) end
  return order.next(t, key)
end

function G.rawset(t, key, value)
  return rawset(t, order.key(key), value)
end

local function describe(value)
  if not is_object(value) then return tostring(value) end
  local metatable = debug.getmetatable(value)
  if metatable and rawget(metatable, "__tostring") ~= nil then return tostring(value) end
  return format("%s: 0x%08x", type(value), order.serial(value))
end
G.tostring = describe

local function without_addresses(value, ...)
  if is_object(value) then value = describe(value) end
  if select("#", ...) == 0 then return value end
  return value, without_addresses(...)
end

function G.string.format(pattern, ...)
  pattern = checks.text(pattern, 1, "format")
  if string.find(pattern, "%p", 1, true) then
    pattern = string.gsub(pattern, "%%.", { ["%p"] = "%s" })
  end
  if select("#", ...) == 0 then return format(pattern) end
  return format(pattern, without_addresses(...))
end

function G.print(...)
  local values = { ... }
  for index = 1, select("#", ...) do
    values[index] = checks.text(describe(values[index]), index, "print")
  end
  checks.host.print(table.concat(values, "\t"))
end

function G.load(source, name, _, environment)
  if type(source) == "function" then
    local pieces = {}
    for piece in source do
      if piece == "" then break end
      pieces[#pieces + 1] = checks.text(piece, 1, "load")
    end
    source, name = table.concat(pieces), name or "=(load)"
  end
  source, name = checks.text(source, 1, "load"), name and checks.text(name, 2, "load")
  return riko.loader.compile(source, name, type(environment) == "table" and environment or G)
end
G.loadstring = G.load

-- `subject` is a function, or a level of the stack as the caller of our caller counts them.
local function inspect(subject, name)
  if type(subject) == "function" then return debug.getinfo(subject, "Slf") end
  local level = checks.whole(subject, 1, name)
  local info = level >= 0 and debug.getinfo(level + 2, "nSlf") or nil
  return info
end

local function function_at(subject, name)
  local info = inspect(type(subject) == "number" and subject + 1 or subject, name)
  return info and info.func or checks.fail("bad argument #1 to '%s' (invalid level)", name)
end

function G.getfenv(subject)
  local func = function_at(subject or 1, "getfenv")
  return checks.is_ours(func) and G or getfenv(func)
end

function G.setfenv(subject, environment)
  local func = function_at(subject, "setfenv")
  if checks.is_ours(func) then checks.fail("'setfenv' cannot change environment of given object") end
  return setfenv(func, environment)
end

-- Of the debug library, only names and line numbers.
G.debug = {}

function G.debug.getinfo(subject)
  local info = inspect(subject, "getinfo")
  return info and pick(info, "currentline name short_src source what")
end

function G.debug.traceback(thread, message)
  if type(thread) ~= "thread" then thread, message = coroutine.running(), thread end
  if is_object(message) then return message end
  local lines = { message and tostring(message) .. "\nstack traceback:" or "stack traceback:" }
  for _, call in ipairs(checks.calls(thread)) do
    lines[#lines + 1] = format("\t%s:%d: in function '%s'", call[3], call[4], call[1])
  end
  return table.concat(lines, "\n")
end

return G
