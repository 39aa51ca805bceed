# Cherry tree, by Pixel Workbench. The mouse spreads its branches.
from math import cos, sin


def fx(d, a, b, sz, mouse, t):
    d.add_rect_filled_multi_color(a, b, 0xFF603828, 0xFF603828, 0xFFB0C8FF, 0xFF98A8FF)
    d.add_circle_filled(a + sz * (0.76, 0.7), sz.y * 0.16, 0xC0E0F8FF)

    def grow(x, y, turn, length, n):
        turn += sin(t * 1.3 + x / 50) * 0.02 * n.bit_length() ** 0.7
        end = x + sin(turn) * length, y - cos(turn) * length
        d.add_line((x, y), end, 0xFF281820, length * length / sz.y * 0.7 + 0.3)
        if n > 255:
            d.add_circle_filled(end, sz.y / 60, IM_COL32(255, 150 + n * 37 % 90, 210, 170), 6)
        else:
            for k in 0, 1:
                bend = (k - 0.5) * (0.4 + mouse.x) + sin(n * 7 + k) * 0.16
                grow(*end, turn + bend, length * (0.75 + sin(n * 3 + k) * 0.07), 2 * n + k)

    grow(a.x + sz.x * 0.42, b.y, 0, sz.y * 0.23, 1)
    d.add_ellipse_filled(a + sz * (0.42, 1.1), sz * (0.7, 0.16), 0xFF281820)
