"""Guesses the smooth edges that a drawing's staircases stand for."""

from workbench.kernels import compiled, helper
from workbench.rotate.redraw.kernels.records import FINE, Records

LONGEST_STEP = 12
# Which neighbour a subpixel was given to, as an index into `(0, 1, -1, stride, -stride)`.
RIGHT, LEFT, BELOW, ABOVE = 1, 2, 3, 4


@helper
def _run(colours: Records, start: int, along: int, beside: int, ink: int, inside: bool) -> int:
    """Count the pixels of a straight edge, which has `ink` on one side of it only."""
    length, place = 0, start
    while length < LONGEST_STEP and min(place, place + beside) >= 0:
        if max(place, place + beside) >= len(colours):
            break
        if (colours[place] == ink) != inside or (colours[place + beside] == ink) == inside:
            break
        length += 1
        place += along
    return length


@helper
def _ink_crosses(colours: Records, lightness: Records, at: int, across: int, down: int) -> bool:
    """Tell which of two crossing diagonals is the line.

    Where two diagonals cross, the rarer colour is a line. If they tie, the darker is.
    """
    own, ink, lead = colours[at], colours[at + across], 0
    for row in range(-1, 3):
        for column in range(-1, 3):
            colour = colours[at + row * down + column * across]
            lead += int(colour == own) - int(colour == ink)
    return lead > 0 or (lead == 0 and lightness[ink] < lightness[own])


@helper
def _legs(
    colours: Records, lightness: Records, at: int, across: int, down: int
) -> tuple[float, float]:
    """Return the sides of the triangle to cut off one corner of a pixel, or zeros."""
    own, right, below = colours[at], colours[at + across], colours[at + down]
    opposite = colours[at + across + down]
    if own in (right, below):
        return 0.0, 0.0
    if right == below:
        if opposite == own and not _ink_crosses(colours, lightness, at, across, down):
            return 0.0, 0.0
        ink, inside = right, False
    elif opposite == own:
        return 0.0, 0.0
    else:
        ink, inside = own, True
    wide = _run(colours, at, -across, down, ink, inside)
    tall = _run(colours, at, -down, across, ink, inside)
    if min(wide, tall) > 1:
        return 0.0, 0.0
    # A slope goes on past the step. A long edge with one step at its end is a rounded corner.
    next_wide = _run(colours, at + across - down, across, down, ink, inside)
    next_tall = _run(colours, at + down - across, down, across, ink, inside)
    if next_wide == next_tall == 0 and wide == tall:
        return 0.0, 0.0
    return min(wide, next_wide + 1) / 2, min(tall, next_tall + 1) / 2


@compiled
def cut_corners(colours: Records, lightness: Records, stride: int, owners: Records) -> None:
    """Mark in `owners`, shaped (pixels, FINE, FINE), the subpixels that belong to a neighbour.

    `colours` is flat, with a clear border of at least three pixels.
    """
    for at in range(2 * stride + 2, len(colours) - 2 * stride - 2):
        for corner in range(4):
            sign_x, sign_y = 1 - 2 * (corner & 1), 1 - (corner & 2)
            wide, tall = _legs(colours, lightness, at, sign_x, sign_y * stride)
            beside, below = RIGHT if sign_x > 0 else LEFT, BELOW if sign_y > 0 else ABOVE
            for down in range(int(tall * FINE)):
                # Of the subpixels that lie right on the cut, every other one is taken.
                row = wide * (FINE - (down + 0.5) / tall) + 0.49 + 0.02 * (down & 1)
                for across in range(int(row)):
                    pixel = at - across // FINE * sign_x - down // FINE * sign_y * stride
                    x = FINE - 1 - across % FINE if sign_x > 0 else across % FINE
                    y = FINE - 1 - down % FINE if sign_y > 0 else down % FINE
                    sideways = tall > wide or (tall == wide and across < down)
                    owners[pixel, y, x] = beside if sideways else below
