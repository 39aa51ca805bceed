-- draws the sprite at tile i,j, w by h tiles, with its pivot on x,y.
-- angle is in turns, anticlockwise, and snaps to a quarter.
function $routine(i,j,x,y,w,h,flip_x,flip_y,pivot_x,pivot_y,angle)
 angle=angle+.125&.75
 local s,c,left,top=sin(angle),cos(angle),(pivot_x+.5)\1-.5,(pivot_y+.5)\1-.5
 for sy=0,h*8-1 do
  local v=flip_y and top-sy or sy-top
  for sx=0,w*8-1 do
   local u=flip_x and left-sx or sx-left
   sspr(i*8+sx,j*8+sy,1,1,x+c*u-s*v,y+s*u+c*v)
  end
 end
end
