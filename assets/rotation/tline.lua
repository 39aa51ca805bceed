-- draws the sprite at tile i,j, w by h tiles, with its pivot on x,y.
-- angle is in turns, anticlockwise. tline reads the map, so this
-- borrows the map's first cells, and puts them back.
function $routine(i,j,x,y,w,h,flip_x,flip_y,pivot_x,pivot_y,angle)
 local kept,mode,wrap={},@0x5f36,peek4(0x5f38)
 for row=0,h-.1 do
  for col=0,w-.1 do
   add(kept,{col,row,mget(col,row)})
   mset(col,row,i+col+(j+row)*16)
  end
 end
 -- draw sprite 0 too, and do not wrap
 poke(0x5f36,mode|8) poke4(0x5f38,0)
 local s,c,fx,fy=sin(angle),cos(angle),flip_x and -8 or 8,flip_y and -8 or 8
 local du,dv=c/fx,-s/fy
 local middle,half=fx*s*(w/2-pivot_x/8)+fy*c*(h/2-pivot_y/8),abs(s*w*4)+abs(c*h*4)
 for dy=(middle-half)\1+.5,middle+half+.5 do
  -- the point of the sprite under column 0, and the
  -- columns in which this row crosses the four edges
  local u,v=pivot_x/8+(.5*c+dy*s)/fx,pivot_y/8+(dy*c-.5*s)/fy
  local u0,u1,v0,v1=-(u/du),(w-u-0x.0001)/du,-(v/dv),(h-v-0x.0001)/dv
  local from,to=max(min(u0,u1),min(v0,v1)),min(max(u0,u1),max(v0,v1))\1
  -- fake-08 would draw a row that is out of sight on the edge
  local left,top=x+.5-%0x5f28,y+dy-%0x5f2a
  if from<=to and top>=@0x5f21 and top<@0x5f23
  and left+to>=@0x5f20 and left+ceil(from)<@0x5f22 then
   from=ceil(from)
   tline(x+from+.5,y+dy,x+to+.5,y+dy,u+from*du,v+from*dv,du,dv)
  end
 end
 poke(0x5f36,mode) poke4(0x5f38,wrap)
 for cell in all(kept) do mset(unpack(cell)) end
end
