# Ridges, by Pixel Workbench. Each hides the ones behind it. The mouse steers.
from math import sin


def fx(d, a, b, sz, mouse, t):
    night, dusk = 0xFF300C14, 0xFF7050FF
    d.add_rect_filled_multi_color(a, b, night, night, dusk, dusk)
    d.add_circle_filled(a + sz * (0.5, 0.36), sz.y * 0.2, 0xFF90D8FF)
    for row in range(18, 0, -1):
        z = row - t * 2 % 1 + 0.6
        ahead = row + t * 2 // 1
        line = []
        for i in range(49):
            x = (i / 48 - 0.5) * (z + 4) + mouse.x * 4
            hill = abs(sin(x * 0.9 + ahead * 1.7) + sin(x * 2.1 - ahead) * 0.4)
            line.append(a + sz * (i / 48, 0.32 + (3.6 - hill * 0.7) / (z + 3.5)))
        fade = min(255, (18.6 - z) * 120)
        rock = IM_COL32(20 + z * 6, 8 + z, 44 + z * 3, fade)
        d.add_concave_poly_filled([*line, b * 2, (a.x, b.y * 2)], rock)
        d.add_polyline(line, IM_COL32(40 + z * 12, 230 - z * 7, 255, fade), 1, 0)
