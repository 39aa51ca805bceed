pico-8 cartridge // http://www.pico-8.com
version 42
__lua__
-- moth
-- a cart with one bug in it

lamps={
 {x=24,y=96},
 {x=64,y=32},
 {x=104,y=88},
}
moth={x=8,y=16,visits=0}
moth.goal=lamps[1]

function arrive()
 moth.visits+=1
 moth.goal=lamps[moth.visits+1]
end

function _update()
 local dx=moth.goal.x-moth.x
 local dy=moth.goal.y-moth.y
 local way=atan2(dx,dy)
 moth.x+=2*cos(way)
 moth.y+=2*sin(way)
 if (abs(dx)+abs(dy)<4) arrive()
end

function _draw()
 cls(1)
 for lamp in all(lamps) do
  line(lamp.x,lamp.y,lamp.x,127,5)
  circfill(lamp.x,lamp.y,9,2)
  circfill(lamp.x,lamp.y,6,9)
  circfill(lamp.x,lamp.y,3,10)
 end
 local wing=2+t()*8%2
 ovalfill(moth.x-wing*2,moth.y-3,moth.x+wing*2,moth.y+1,15)
 line(moth.x,moth.y-4,moth.x,moth.y+3,4)
 print("lamps visited: "..moth.visits,4,4,7)
end
