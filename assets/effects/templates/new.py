# My effect, by me.
# Drag a number, or click a colour. F5 runs any other change.
from math import cos, pi, sin


# Draws a frame on d. The canvas runs from a to b, and t is in seconds.
def fx(d, a, b, sz, mouse, t):
    # A control appears below the picture.
    _, count = imgui.slider_int("Dots", 12, 1, 60)

    # Colours are 0xAABBGGRR.
    d.add_rect_filled(a, b, 0xFF301810)

    for i in range(count):
        angle = t + i * 2 * pi / count
        place = a + sz / 2 + ImVec2(cos(angle), sin(angle)) * 60
        radius = 8 + 4 * sin(angle * 3)
        d.add_circle_filled(place, radius, IM_COL32(255, 190, 60, 255))
