pico-8 cartridge // http://www.pico-8.com
version 42
__lua__
cartdata("tally")
function _update()
 if (btnp(5)) dset(0,dget(0)+1) printh(dget(0))
end
function _draw() cls() print(dget(0),rnd(100),0,7) end
