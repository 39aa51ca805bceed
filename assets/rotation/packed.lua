-- draws a frame that is packed in a string. it borrows
-- the start of the sprite sheet, and puts it back.
function $routine(data,count,frames,size,x,y,angle,flip_x,frame)
 local kept,u,v,side={peek(0,size)},0,0,flip_x and -1 or 1
 poke(0,ord(data,(flr(frame)%frames*count+(angle*side%1*count+.5)\1%count)*14+1,14))
 local first,last,left,top,flip,fy=%0,%2,%6,%8,%10*side<0,%12
 poke(0,ord(data,last+2,%4))
 for i=first,last,2 do
  local from,w=ord(data,i,2)
  from+=left/2
  if (u+w>128) u=0 v+=1
  sspr(u,v,w,1,x+.5+(flip and -from-w or from)&-1,y+top/2&-1,w,1,flip)
  u+=w top+=fy
 end
 poke(0,unpack(kept))
end
