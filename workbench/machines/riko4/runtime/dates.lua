-- Formats a date as glibc's `strftime` does in the C locale, on every system. Microsoft's ends the
-- process at a letter that it does not know.
local format, floor = string.format, math.floor

local DAYS = { "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday" }
local MONTHS = {
  "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
  "November", "December",
}
local SHORTHANDS = {
  c = "%a %b %e %H:%M:%S %Y", D = "%m/%d/%y", F = "%Y-%m-%d", r = "%I:%M:%S %p", R = "%H:%M",
  T = "%H:%M:%S", x = "%m/%d/%y", X = "%H:%M:%S",
}
-- How the numbers that are not two digits with a leading zero are padded.
local WIDTHS = { e = "%2d", k = "%2d", l = "%2d", j = "%03d", s = "%.0f", u = "%d", w = "%d", G = "%d", Y = "%d" }

local function fields_at(time)
  local date = os.date("!*t", time)
  if not date then return nil end
  local weekday, hour12 = date.wday - 1, (date.hour + 11) % 12 + 1
  local since_monday = (weekday + 6) % 7
  -- An ISO week belongs to the year of its Thursday.
  local thursday = os.date("!*t", time + (3 - since_monday) * 86400) or date
  local day, month, is_morning = DAYS[date.wday], MONTHS[date.month], date.hour < 12
  return {
    a = string.sub(day, 1, 3), A = day, b = string.sub(month, 1, 3), h = string.sub(month, 1, 3), B = month,
    C = floor(date.year / 100), y = date.year % 100, Y = date.year, m = date.month,
    d = date.day, e = date.day, j = date.yday, u = since_monday + 1, w = weekday,
    U = floor((date.yday + 6 - weekday) / 7), W = floor((date.yday + 6 - since_monday) / 7),
    V = floor((thursday.yday + 6) / 7), g = thursday.year % 100, G = thursday.year,
    H = date.hour, k = date.hour, I = hour12, l = hour12, M = date.min, S = date.sec, s = floor(time),
    p = is_morning and "AM" or "PM", P = is_morning and "am" or "pm",
    z = "+0000", Z = "GMT", n = "\n", t = "\t", ["%"] = "%",
  }
end

local function fill(pattern, fields)
  return (string.gsub(pattern, "%%(%-?)[EO]?(.)", function(unpadded, letter)
    local value = fields[letter]
    if SHORTHANDS[letter] then return fill(SHORTHANDS[letter], fields) end
    if type(value) ~= "number" then return value end
    return format(unpadded == "-" and "%.0f" or WIDTHS[letter] or "%02d", value)
  end))
end

-- `time` is in seconds since 1970, in UTC.
return function(pattern, time)
  if pattern == "*t" then return os.date("!*t", time) end
  local fields = fields_at(time)
  return fields and fill(pattern, fields)
end
