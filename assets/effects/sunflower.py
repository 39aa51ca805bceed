# Sunflower, by Pixel Workbench.
# Seeds a golden angle apart. Hold the left button and drag to change the angle.
from colorsys import hsv_to_rgb
from math import cos, sin


def fx(d, a, b, sz, mouse, t):
    d.add_rect_filled(a, b, 0xFF201018)
    angle = 2.39996 + (mouse.x - 0.5) * 0.1 * (mouse.z >= 0)
    _, seeds = imgui.slider_int("Seeds", 360, 1, 1000)
    _, hue = imgui.slider_float("Hue", 0.17, 0, 1)
    for i in range(seeds):
        out = (i / seeds) ** 0.5
        turn = i * angle + t / 5
        centre = (a + b) / 2 + sz.y * 0.46 * out * ImVec2(cos(turn), sin(turn))
        pulse = 0.6 + 0.4 * sin(out * 9 - t * 3)
        colour = hsv_to_rgb((hue - out * 0.3) % 1, 0.75, 155 + 100 * pulse)
        d.add_circle_filled(centre, sz.y * 0.02 * pulse, IM_COL32(*colour), 12)
