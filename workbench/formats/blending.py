"""Lays one RGBA picture over another, in each of Aseprite's blend modes.

The modes are those of the W3C's compositing specification, plus addition, subtraction and
division. Rounding follows Aseprite's 8-bit arithmetic, so a flattened file equals its own export.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from workbench.pixels.quantize import Rgba

# Channels from 0 to 255, with room for products.
Wide = NDArray[np.int32]
Unit = NDArray[np.float64]


def scaled(value: Wide | int, share: Wide | int) -> Wide:
    """Return `value * share / 255`, rounded."""
    product = np.multiply(value, share, dtype=np.int32) + 128
    return np.asarray(product + (product >> 8) >> 8)


def _ratio(part: Wide, whole: Wide) -> Wide:
    quotient = (part * 255 + whole // 2) // np.maximum(whole, 1)
    return np.asarray(np.where(part >= whole, 255, quotient) * (part > 0))


def _screen(below: Wide, above: Wide) -> Wide:
    return below + above - scaled(below, above)


def _hard_light(below: Wide, above: Wide) -> Wide:
    return np.where(above < 128, scaled(below, 2 * above), _screen(below, 2 * above - 255))


def _soft_light(below: Wide, above: Wide) -> Wide:
    back, light = below / 255, above / 255
    bright = np.where(back <= 0.25, ((16 * back - 12) * back + 4) * back, np.sqrt(back))
    darkened = back - (1 - 2 * light) * back * (1 - back)
    result = np.where(light <= 0.5, darkened, back + (2 * light - 1) * (bright - back))
    return np.asarray(result * 255 + 0.5, np.int32)


def _luminosity(colour: Unit) -> Unit:
    return 0.3 * colour[..., :1] + 0.59 * colour[..., 1:2] + 0.11 * colour[..., 2:]


def _mixed(hue: Wide, saturation: Wide, luminosity: Wide) -> Wide:
    """Return the colours that take one property from each of three."""
    colour = hue / 255
    with np.errstate(divide="ignore", invalid="ignore"):
        if saturation is not hue:
            wanted, span = (np.ptp(each, -1, keepdims=True) for each in (saturation / 255, colour))
            colour = np.where(span > 0, (colour - colour.min(-1, keepdims=True)) * wanted / span, 0)
        colour = colour + (_luminosity(luminosity / 255) - _luminosity(colour))
        grey = _luminosity(colour)
        low, high = colour.min(-1, keepdims=True), colour.max(-1, keepdims=True)
        colour = np.where(low < 0, grey + (colour - grey) * grey / (grey - low), colour)
        colour = np.where(high > 1, grey + (colour - grey) * (1 - grey) / (high - grey), colour)
    return np.asarray(np.nan_to_num(colour) * 255, np.int32)


NORMAL = 0
# By their numbers in a file. Each takes the colours below and above.
MODES: dict[int, Callable[[Wide, Wide], Wide]] = {
    NORMAL: lambda _, above: above,
    1: scaled,
    2: _screen,
    3: lambda below, above: _hard_light(above, below),
    4: np.minimum,
    5: np.maximum,
    6: lambda below, above: _ratio(below, 255 - above),
    7: lambda below, above: 255 - _ratio(255 - below, above),
    8: _hard_light,
    9: _soft_light,
    10: lambda below, above: abs(below - above),
    11: lambda below, above: below + above - 2 * scaled(below, above),
    12: lambda below, above: _mixed(above, below, below),
    13: lambda below, above: _mixed(below, above, below),
    14: lambda below, above: _mixed(above, above, below),
    15: lambda below, above: _mixed(below, below, above),
    16: lambda below, above: np.minimum(below + above, 255),
    17: lambda below, above: np.maximum(below - above, 0),
    18: _ratio,
}


def _over(below: Wide, colours: Wide, alpha: Wide) -> Wide:
    total = alpha + below[..., 3:] - scaled(below[..., 3:], alpha)
    step = np.trunc((colours - below[..., :3]) * alpha / np.maximum(total, 1)).astype(np.int32)
    return np.concatenate([below[..., :3] + step, total], axis=-1)


def blend(below: Rgba, above: Rgba, mode: int = NORMAL, opacity: int = 255) -> None:
    """Change `below` in place. Where it is partly transparent, a mode fades into Normal."""
    covering = above[..., 3] == 255 if (mode, opacity) == (NORMAL, 255) else False
    np.copyto(below, above, where=np.expand_dims(covering, -1))
    mixing = (above[..., 3] > 0) != covering
    back, front = below[mixing].astype(np.int32), above[mixing].astype(np.int32)
    alpha = scaled(front[:, 3:], opacity)
    result = _over(back, front[:, :3], alpha)
    if mode != NORMAL:
        blended = _over(back, MODES[mode](back[:, :3], front[:, :3]), alpha)
        for share in back[:, 3:], scaled(back[:, 3:], alpha):
            result += scaled(blended - result, share)
    below[mixing] = result
