-- a drop-in for spr_r by hsandt (pico-boots), after jihem: the same
-- arguments and pixels, but it visits only the turned sprite.
function $routine(i,j,x,y,w,h,flip_x,flip_y,pivot_x,pivot_y,angle,clear)
 w*=8 h*=8
 local s,c,fx,fy=sin(angle),cos(angle),flip_x and -1 or 1,flip_y and -1 or 1
 local far_x,far_y=max(pivot_x,w-pivot_x)-.5,max(pivot_y,h-pivot_y)-.5
 local du,dv=fx*c,fy*-s
 local middle,half=fx*s*(w/2-pivot_x)+fy*c*(h/2-pivot_y),abs(s*w/2)+abs(c*h/2)
 for dy=(middle-half)\1+.5,middle+half+.5 do
  -- the point of the sprite under column 0, and the
  -- columns in which this row crosses the four edges
  local u,v=pivot_x+fx*(.5*c+dy*s),pivot_y+fy*(.5*-s+dy*c)
  local u0,u1,v0,v1=-(u/du),(w-u-0x.0001)/du,-(v/dv),(h-v-0x.0001)/dv
  local first,last=max(min(u0,u1),min(v0,v1)),min(max(u0,u1),max(v0,v1))
  local disc=far_x*far_x+far_y*far_y-dy*dy
  for n=ceil(min(first,999)),last do
   local col,dx=sget(i*8+u+n*du,j*8+v+n*dv),n+.5
   if (col~=clear and dx*dx<=disc) pset(x+dx,y+dy,col)
  end
 end
end
