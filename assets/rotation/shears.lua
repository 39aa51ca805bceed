-- draws the sprite at tile i,j, w by h tiles, with its pivot on x,y.
-- angle is in turns, anticlockwise. every pixel is drawn once: a
-- quarter turn, then three shears for the rest of the angle.
function $routine(i,j,x,y,w,h,flip_x,flip_y,pivot_x,pivot_y,angle)
 local quarter=angle+.125&.75
 local qs,qc,s=sin(quarter),cos(quarter),sin(angle-quarter)
 local slant,left,top=-s/(1+cos(angle-quarter)),(pivot_x+.5)\1-.5,(pivot_y+.5)\1-.5
 for sy=0,h*8-1 do
  for sx=0,w*8-1 do
   local u,v=flip_x and left-sx or sx-left,flip_y and top-sy or sy-top
   u,v=qc*u-qs*v,qs*u+qc*v
   u+=(slant*v+.5)\1
   v+=(s*u+.5)\1
   sspr(i*8+sx,j*8+sy,1,1,x+u+(slant*v+.5)\1,y+v)
  end
 end
end
