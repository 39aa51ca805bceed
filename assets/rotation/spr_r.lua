-- draws the sprite at tile i,j, w by h tiles, with its pivot on x,y.
-- angle is in turns, anticlockwise. the arguments and pixels are
-- those of spr_r by hsandt (pico-boots), after jihem.
function $routine(i,j,x,y,w,h,flip_x,flip_y,pivot_x,pivot_y,angle,clear)
 w*=8 h*=8
 local s,c,fx,fy=sin(angle),cos(angle),flip_x and -1 or 1,flip_y and -1 or 1
 local far_x,far_y=max(pivot_x,w-pivot_x)-.5,max(pivot_y,h-pivot_y)-.5
 -- the sprite turns inside a disc. this is where its
 -- row or column at an offset from the pivot begins.
 local function rim(offset)
  return .5-(sqrt(far_x*far_x+far_y*far_y-offset*offset)+.5)\1
 end
 for dy=rim(0),-rim(0) do
  -- walk through the sprite, one step for each pixel of the row
  local left=rim(dy)
  local u,v=pivot_x+fx*(left*c+dy*s),pivot_y+fy*(left*-s+dy*c)
  for column=x+left,x-left do
   local col=u|v>=0 and u<w and v<h and sget(i*8+u,j*8+v)
   if (col and col~=clear) pset(column,y+dy,col)
   u+=fx*c v-=fy*s
  end
 end
end
