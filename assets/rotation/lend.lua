-- borrows the top of the sprite sheet for the sprite
local kept={peek4(0,$words)}
for row=0,$last_row do
 poke(row*64,ord($data,$row*$bytes+1,$bytes))
end
$draw
poke4(0,unpack(kept))
