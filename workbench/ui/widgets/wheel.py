"""Whole notches of the mouse wheel, from the fractions that a trackpad sends on every frame."""


class Wheel:
    def __init__(self) -> None:
        self._left_over = 0.0

    def notches(self, moved: float) -> int:
        """Add a frame's movement, and return the whole notches that it completes."""
        # A turn the other way starts afresh, so that a mouse's first notch always counts.
        total = moved + (self._left_over if moved * self._left_over >= 0 else 0)
        whole = int(round(total, 4))
        self._left_over = total - whole
        return whole
