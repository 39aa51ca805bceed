-- borrows the top of the sprite sheet for the sprite
local kept={peek(0,$size)}
for row=0,$last_row do
 poke(row*64$start,ord($data,$row*$bytes+1,$bytes))
end
$draw
poke(0,unpack(kept))
