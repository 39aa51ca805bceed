pico-8 cartridge // http://www.pico-8.com
version 42
__lua__
-- save with ctrl+s to see
-- your change at once

x,y=64,64

function _update()
 if (btn(0)) x-=2
 if (btn(1)) x+=2
 if (btn(2)) y-=2
 if (btn(3)) y+=2
end

function _draw()
 cls(1)
 circfill(x,y,4,10)
 print("move with the arrows",24,8,7)
end
