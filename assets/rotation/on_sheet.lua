-- draws a frame from the sprite sheet. a row has its x,y,w,h there,
-- its pivot, the signs of x and y, and 1 if x and y are swapped.
function $routine(rows,count,frames,x,y,angle,flip_x,frame)
 local side=flip_x and -1 or 1
 local sx,sy,w,h,px,py,fx,fy,swap=
  unpack(split(split(rows,"\n")[flr(frame)%frames*count+(angle*side%1*count+.5)\1%count+1]))
 fx*=side
 if swap>0 then
  -- sspr cannot make a quarter turn
  for row=0,h-1 do
   local dx,dy,v=x+fx*(row+.5-py)&-1,y+fy*(.5-px)&-1,sy+row
   for u=sx,sx+w-1 do
    sspr(u,v,1,1,dx,dy)
    dy+=fy
   end
  end
 else
  sspr(sx,sy,w,h,x+.5-(fx<0 and w-px or px)&-1,
   y+.5-(fy<0 and h-py or py)&-1,w,h,fx<0,fy<0)
 end
end
