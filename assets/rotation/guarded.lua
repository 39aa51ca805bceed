do
-- keeps pico-8's own, which the code below replaces
local $names=$names
${definition}end
