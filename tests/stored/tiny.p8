pico-8 cartridge // http://www.pico-8.com
version 42
__lua__
function _draw()
 cls() ?0x.0006
 if(btnp(5)) printh"pressed"
end
