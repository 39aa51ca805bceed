-- Today's `fs` table.
local riko = ...
local checks, files, host = riko.checks, riko.files, riko.checks.host
local fail, find, text = checks.fail, string.find, checks.text

local MISSING = 255

local fs = {}
local methods, wrap, file_of = files.handles()
local last_opened = ""

function methods:read(amount)
  local file = file_of(self, "read")
  if not find(file.mode, "^r") then fail("file is open for writing") end
  if file.at_end then return nil end
  if type(amount) == "number" then
    local count = checks.whole(amount)
    local data = files.read_bytes(file, count)
    file.at_end = #data < count
    return data
  end
  amount = text(amount or "*l", 1, "read")
  if find(amount, "^%*l") then return files.read_line(file) end
  if not find(amount, "^%*a") then fail("bad argument #1 to 'read' (invalid mode)") end
  file.at_end = true
  return files.contents(file)
end

function methods:write(data)
  local file = file_of(self, "write")
  if find(file.mode, "^r") then fail("file is not open for writing") end
  return files.write(file, text(data, 1, "write"))
end

function fs.open(path, mode)
  local file, problem = files.open(path, mode)
  if not file then return false, problem end
  last_opened = file.place
  return wrap(file)
end

function fs.getAttr(path)
  return host.attribute(text(path, 1, "getAttr")) or MISSING
end

function fs.list(path)
  local joined, names = host.list_folder(text(path, 1, "list")), {}
  if not joined then return end
  for name in string.gmatch(joined, "[^/]+") do names[#names + 1] = name end
  return names
end

function fs.mkdir(path)
  return (host.make_folder(text(path, 1, "mkdir")))
end

function fs.delete(path)
  return (host.delete(text(path, 1, "delete")))
end

function fs.move(source, target)
  return (host.move(text(source, 1, "move"), text(target, 2, "move")))
end

function fs.setCWD(path)
  if not host.set_working_folder(text(path, 1, "setCWD")) then fail("invalid path") end
end

function fs.getCWD()
  return (host.working_folder())
end

function fs.getLastFile()
  return last_opened
end

-- The clipboard is the machine's own. The user's text reaches it only when they paste.
function fs.setClipboard(contents)
  riko.clipboard = text(contents, 1, "setClipboard")
end

function fs.getClipboard()
  return riko.clipboard
end

return fs
