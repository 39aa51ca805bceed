-- Prepares a fresh LuaJIT state, and returns the functions that turn addresses into pointers.
local ffi = require("ffi")

python = nil
package.loaded.python = nil

-- Games have far more hot paths than the default limits expect, and a full cache is thrown away.
jit.opt.start("maxtrace=16000", "maxmcode=65536", "sizemcode=512")

-- Addresses arrive as hexadecimal text, since they are below 2^53 but may not fit a Lua integer.
local function cast(c_type, address)
  return ffi.cast(c_type, ffi.cast("uintptr_t", tonumber(address)))
end

-- `describe` takes a kernel's name, and returns its C type and its address.
local function bind(describe)
  return setmetatable({}, {
    __index = function(kernels, name)
      kernels[name] = cast(describe(name))
      return kernels[name]
    end,
  })
end

return cast, bind
