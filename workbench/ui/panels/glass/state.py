"""What the glass panel keeps in its draft."""

import msgspec

from workbench.glass.settings import ORIGINAL, Glass


class OpenEffect(msgspec.Struct, frozen=True):
    path: str
    # As its file was last read, and as the editor has it.
    source: str
    newline: str
    text: str
    is_running: bool
    # The named controls that the user has set, and whether the canvas fills the picture.
    values: dict[str, tuple[float, ...]] = {}
    fills: bool = False


class GlassState(msgspec.Struct, frozen=True):
    glass: Glass = ORIGINAL
    # Its .glass file, and what that held.
    path: str | None = None
    saved: Glass = ORIGINAL
    # The name of the open column.
    tool: str | None = None
    # None while the clock runs.
    time: float | None = None
    speed: float = 1.0
    gallery: str | None = None
    # The effect, if it is on show or has unsaved edits.
    effect: OpenEffect | None = None
    shows_effect: bool = False
