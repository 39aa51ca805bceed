"""Draws our time a frame against the peer's, a dot for each run, as an SVG."""

import math

WIDTH, HEIGHT, LEFT, BOTTOM = 720, 440, 60, 390
# Powers of ten, in milliseconds, and the pixels for each.
LOWEST, HIGHEST = -2, 2
ACROSS, UP = 155, 92
INK, FAINT, HEAVY, LIGHT = "#30343f", "#d5d8e0", "#1f6fd0", "#a9afbf"


def place(peer_ms, our_ms):
    x, y = (min(max(math.log10(each), LOWEST), HIGHEST) - LOWEST for each in (peer_ms, our_ms))
    return round(LEFT + x * ACROSS), round(BOTTOM - y * UP)


def line(start, end, colour):
    return f'<path d="M{start[0]} {start[1]}L{end[0]} {end[1]}" stroke="{colour}"/>'


def text(x, y, words, anchor="middle"):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{words}</text>'


def plot(times, heavy_ms):
    low, high = 10**LOWEST, 10**HIGHEST
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for ms in (10**power for power in range(LOWEST, HIGHEST + 1)):
        x, y = place(ms, ms)
        parts += [line(place(ms, low), place(ms, high), FAINT), text(x, BOTTOM + 18, f"{ms:g}")]
        parts += [
            line(place(low, ms), place(high, ms), FAINT),
            text(LEFT - 8, y + 4, f"{ms:g}", "end"),
        ]
    for ratio, label in (1, "as fast"), (5, "5 times as fast"), (25, "25 times"):
        x, y = place(high / 2, high / 2 / ratio)
        parts.append(line(place(low * ratio, low), place(high, high / ratio), INK))
        parts.append(text(x - 6, y - 4, label, "end"))
    for peer_ms, our_ms in times:
        (x, y), colour = place(peer_ms, our_ms), HEAVY if peer_ms > heavy_ms else LIGHT
        parts.append(f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}" opacity=".6"/>')
    parts.append(text(WIDTH // 2, HEIGHT - 10, "FAKE-08, milliseconds a frame"))
    parts.append(text(8, 14, "Pixel Workbench, milliseconds a frame", "start"))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
