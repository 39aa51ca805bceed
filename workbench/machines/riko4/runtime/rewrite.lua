-- Adds calls to a program's source, which is known to compile. Every line keeps its number.
--
--   t[k] = v          t[__key(k)] = v
--   for i = a, b do   for i = __first(a, b, 1), __limit(), __step() do __watch_long();
--   while c do        while c do __watch();
--
-- `for ... in`, `repeat`, `goto` and tail calls are watched as `while` is.
local riko = ...
local find, match, sub, tonumber = string.find, string.match, string.sub, tonumber

local watch = riko.clock.watch
local limit, step

-- Looking at the time would slow a loop over pixels. So numeric loops look as they start, and at
-- each pass only once the program has begun one of more passes than this.
local LONG_LOOP = 1e5
local has_long_loop = false
local function watch_long()
  if has_long_loop then watch() end
end

-- On ARM, LuaJIT's interpreter enters a compiled loop over fractions even if its range is empty.
-- So an empty range is replaced by one of whole numbers. What is no number is left to `for`.
local function first(start, new_limit, new_step)
  local from, to, by = tonumber(start), tonumber(new_limit), tonumber(new_step)
  if from and to and by and not (by < 0 and from >= to or by >= 0 and from <= to) then
    start, new_limit, new_step = 1, 0, 1
  elseif from and to and by and not (math.abs(to - from) < math.abs(by) * LONG_LOOP) then
    has_long_loop = true
  end
  watch()
  limit, step = new_limit, new_step
  return start
end

local rewrite = {
  helpers = {
    riko.order.key, first, function() return limit end, function() return step end, watch, watch_long,
  },
}
local OPENING = "local __key, __first, __limit, __step, __watch, __watch_long = ... return function(...) "
local WATCH = " __watch(); "

-- Returns the last position of the long string that starts at `at`, if one does.
local function long_string_end(source, at)
  local level = match(source, "^%[(=*)%[", at)
  return level and select(2, find(source, "]" .. level .. "]", at, true))
end

local function string_end(source, at, quote)
  at = find(source, "[\\" .. quote .. "]", at + 1)
  while sub(source, at, at) == "\\" do
    at = find(source, "[\\" .. quote .. "]", at + 2)
  end
  return at
end

-- Returns the end, text and start of the next word, square bracket or `=` that is code.
local function next_token(source, last)
  while true do
    local at = find(source, "[][\"'=%w_\128-\255-]", last + 1)
    if not at then return nil end
    local token = match(source, "^[%w_\128-\255]+", at) or sub(source, at, at)
    if token == '"' or token == "'" then
      last = string_end(source, at, token)
    elseif find(source, "^%-%-", at) then
      last = long_string_end(source, at + 2) or find(source, "[\r\n]", at) or #source
    else
      last = long_string_end(source, at)
      if not last then return at + #token - 1, token, at end
    end
  end
end

local function may_be_assigned(source, at)
  return find(source, "^%s*=[^=]", at) or find(source, "^%s*,", at) or find(source, "^%s*%-%-", at)
end

-- The result is a chunk that takes the helpers, and returns the program.
function rewrite.source(source)
  local pieces, copied = { OPENING }, 0
  local function insert_after(position, text)
    pieces[#pieces + 1] = sub(source, copied + 1, position)
    pieces[#pieces + 1], copied = text, position
    return #pieces
  end

  -- The pieces that follow each open `[`, and the word that each open block is at.
  local brackets, blocks = {}, {}
  for last, token, at in next_token, source, 0 do
    local block = blocks[#blocks]
    if token == "[" then
      brackets[#brackets + 1] = insert_after(last, "")
    elseif token == "]" then
      local opening = table.remove(brackets)
      if may_be_assigned(source, last + 1) then
        pieces[opening] = "__key("
        insert_after(at - 1, ")")
      end
    elseif block == "for" and (token == "=" or token == "in") then
      blocks[#blocks] = token
      if token == "=" then insert_after(last, " __first(") end
    elseif token == "do" and (block == "=" or block == "in" or block == "while") then
      blocks[#blocks] = token
      -- The 1 is the step if there is none.
      if block == "=" then insert_after(at - 1, ", 1), __limit(), __step() ") end
      insert_after(last, block == "=" and " __watch_long(); " or WATCH)
    elseif token == "do" or token == "for" or token == "function" or token == "if" or token == "while" then
      blocks[#blocks + 1] = token
    elseif token == "end" then
      blocks[#blocks] = nil
    elseif token == "repeat" then
      insert_after(last, WATCH)
    elseif token == "goto" and find(source, "^%s+[%a_]", last + 1)
      or token == "return" and find(source, "^%s+[%w_.:]+%s*%b()%s*e", last + 1) then
      insert_after(at - 1, WATCH)
    end
  end
  insert_after(#source, "\nend")
  return table.concat(pieces)
end

return rewrite
