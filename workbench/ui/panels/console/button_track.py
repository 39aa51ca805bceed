"""The buttons that were held, as a track along the timeline."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from numpy.typing import NDArray

from workbench.ui import theme
from workbench.ui.panels.console import keys
from workbench.ui.theme import em

NAMES = "Left", "Right", "Up", "Down", "O", "X", "Pause"
ARROWS = (
    icons.ICON_FA_ARROW_LEFT,
    icons.ICON_FA_ARROW_RIGHT,
    icons.ICON_FA_ARROW_UP,
    icons.ICON_FA_ARROW_DOWN,
)
FACES = *ARROWS, "O", "X", "P"
# Each lane's buttons and colour.
LANES = (
    (keys.LEFT | keys.RIGHT | keys.UP | keys.DOWN, theme.MUTED),
    (keys.BUTTON_O | keys.BUTTON_X | keys.PAUSE, theme.TEXT),
)
# In em.
LANE_HEIGHT = 0.7
TRACK_HEIGHT = LANE_HEIGHT * len(LANES)


def spell_buttons(buttons: int) -> str:
    """Say what each player held, as in "Left X  ·  Player 2: Up"."""
    held = (
        " ".join(n for bit, n in enumerate(NAMES) if buttons >> 8 * p + bit & 1) for p in range(4)
    )
    return "  ·  ".join(f"Player {p + 1}: " * bool(p) + text for p, text in enumerate(held) if text)


def holds(buttons: NDArray[np.uint8], per_column: int) -> list[tuple[int, int, int]]:
    """Return each stretch's first frame, its end and its buttons. No press is too short to show."""
    starts = np.arange(0, len(buttons), per_column)
    columns = np.bitwise_or.reduceat(buttons, starts).astype(int)
    changes = np.flatnonzero(np.diff(columns, prepend=-1))
    ends = [*starts[changes[1:]].tolist(), len(buttons)]
    stretches = zip(starts[changes].tolist(), ends, columns[changes].tolist(), strict=True)
    return [each for each in stretches if each[2]]


def draw_track(buttons: NDArray[np.uint8], top: float, x_of: Callable[[float], float]) -> None:
    lines, height = imgui.get_window_draw_list(), em(LANE_HEIGHT)
    per_column, size = max(int(em(0.25) / (x_of(1) - x_of(0))), 1), height - 1
    for lane, (mask, colour) in enumerate(LANES):
        y = round(top + lane * height)
        for first, end, held in holds(buttons & np.uint8(mask), per_column):
            left, right = round(x_of(first)), round(x_of(end))
            corner = max(right - 1, left + 1), y + size
            lines.add_rect_filled((left, y), corner, theme.faded(colour, 0.8))
            if right - left > size * held.bit_count() + 2:
                label = "".join(face for bit, face in enumerate(FACES) if held >> bit & 1)
                lines.add_text(imgui.get_font(), size, ImVec2(left + 2, y), theme.BACKDROP, label)
