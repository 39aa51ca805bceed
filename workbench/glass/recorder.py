"""Takes the three calls that draw the glass, for its exports."""

from collections.abc import Iterable

from workbench.glass.shapes import Fill, Position, Rectangle, Shape, Stroke


class Recorder:
    def __init__(self) -> None:
        self.shapes: list[Shape] = []

    def add_rect_filled(self, start: Position, end: Position, colour: int) -> None:
        self.shapes.append(Rectangle(start, end, colour))

    def add_convex_poly_filled(self, points: Iterable[Position], colour: int) -> None:
        self.shapes.append(Fill(list(points), colour))

    def add_polyline(
        self, points: Iterable[Position], colour: int, thickness: float, _closed: int
    ) -> None:
        self.shapes.append(Stroke(list(points), colour, thickness))
