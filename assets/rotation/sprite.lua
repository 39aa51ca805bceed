-- $usage: the pivot lands on x,y.
-- angle is in turns, anticlockwise.
function $name($inputs)
$body
end
