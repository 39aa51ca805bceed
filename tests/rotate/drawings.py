"""Small drawings of our own that are hard to turn, each in its own way."""

import numpy as np

from tests.rotate.samples import COLOURS, drawn
from workbench.rotate.sprite import CLEAR, Sprite


def sprite_from(colours):
    return Sprite(np.asarray(colours, np.int32), COLOURS)


def outlined(colours):
    """Return a sprite whose outermost pixels are black."""
    solid = np.pad(colours != CLEAR, 1)
    inner = solid[:-2, 1:-1] & solid[2:, 1:-1] & solid[1:-1, :-2] & solid[1:-1, 2:]
    return sprite_from(np.where((colours != CLEAR) & ~inner, 0, colours))


def oval(width, height, paint=lambda x, y: 8):
    """Return colours. `paint` takes offsets from the middle."""
    y, x = np.indices((height, width)) - np.array([height - 1, width - 1])[:, None, None] / 2
    return np.where(np.hypot(x / width, y / height) < 0.5, paint(x, y), CLEAR)


def striped(length, *stripes):
    return np.repeat(np.array(stripes)[:, np.newaxis], length, 1)


BLADE = outlined(striped(29, 0, 7, 6, 13, 0))
CRATE = outlined(np.pad(np.full((5, 9), 12), ((3, 6), (4, 5)), constant_values=4))
EGG = sprite_from(oval(33, 23, lambda x, y: np.where(np.hypot((x - 2) / 1.7, y + 1) < 6, 9, 7)))
# The same in two whites that barely differ.
PALE_EGG = Sprite(EGG.colours, np.where(np.arange(16)[:, None] == 9, COLOURS[7] - 4, COLOURS))
BALL = outlined(oval(16, 16))
MELON = outlined(oval(25, 15))
# Every pixel is a shape of its own.
CONFETTI = outlined(oval(18, 16, lambda x, y: 8 + (x // 1 % 2 + 2 * (y // 1 % 2)).astype(int)))
CURL = drawn("""
    ....7777.....
    ..77....77...
    .7........7..
    .7...77....7.
    7...7..7...7.
    7...7......7.
    7....7....7..
    .7....7777...
    .7..........7
    ..77......77.
    ....777777...
""")
ROBOT = drawn("""
    ....000000000....
    ...06666666660...
    ..0666666666660..
    ..0607066607060..
    ..0600066600060..
    ..0666666666660..
    ..0660000000660..
    ...06666666660...
    .000000000000000.
    0ddd0ccccccc0ddd0
    0ddd0c8c9cac0ddd0
    0ddd0ccccccc0ddd0
    .0000ccccccc0000.
    ....0dd000dd0....
    ....0dd0.0dd0....
    .....00...00.....
""")
OWL = drawn("""
    .00.......00.
    0440000000440
    0444444444440
    0477744477740
    0470744470740
    0477749477740
    0444449444440
    0454444444540
    0445fffff5440
    0445f4f4f5440
    .045fffff540.
    ..000909000..
    ....00.00....
""")
SNAIL = drawn("""
    .....000000.........
    ...009999990........
    ..09994444990...0.0.
    .0994499994490.07070
    .0949994499490.0b0b0
    .0949949949490.0bbb0
    .09499494494900bbbb0
    .0994994999490bbbb0.
    ..099499444990bbbb0.
    .0b0999999990bbbb0..
    0bbb00000000bbbb0...
    .000000000000000....
""")
KEY = drawn(".666... 6...6.. 6.d.6.. .666666 ....6.6")
IMP = drawn("""
    a......a
    a.8888.a
    .888888.
    .818818.
    ..8888..
    f222222f
    ..2222..
    .55..55.
""")
