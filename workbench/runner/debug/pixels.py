"""Finds the call that drew a pixel, and the statements that gave it its colour."""

from typing import NamedTuple

from workbench.console.debugging import (
    DISPLAY_PALETTE,
    DRAW_PALETTE,
    SCREEN,
    SIZE,
    Bits,
    Place,
    Trace,
    TraceFrame,
)
from workbench.progress import Report
from workbench.runner.debug.replayer import LONGEST_SEARCH, Replayer
from workbench.runner.debug.writes import Write, last_write

READS_THE_SHEET = "spr", "sspr", "map", "tline"


class DrawnPixel(NamedTuple):
    """A displayed pixel, and one of a frame's calls that drew it."""

    x: int
    y: int
    frame: int
    number: int


class Clause(NamedTuple):
    """Part of a sentence. If it has a Write, the words lead up to "at line N"."""

    words: str
    write: Write | None = None

    def __str__(self) -> str:
        return f"{self.words} at line {self.write.line}" if self.write else self.words


def trace_of(replayer: Replayer, frame: int, report: Report) -> Trace:
    return replayer.ask(TraceFrame(), Place(frame), report)  # type: ignore[no-any-return]


def last_drawn(replayer: Replayer, frame: int, x: int, y: int, report: Report) -> DrawnPixel | None:
    """Return the last call that drew a pixel of the picture that is on show after a frame.

    If the frames that made that picture left the pixel alone, it is the last that changed it.
    """
    frames = range(frame, max(frame - LONGEST_SEARCH, -1), -1)
    shown = next((n for n in frames if trace_of(replayer, n, report).is_shown), None)
    if shown is None:
        return None
    row, column = divmod(int(trace_of(replayer, shown, report).displayed_places[y, x]), SIZE)

    def drawn_in(number: int) -> DrawnPixel | None:
        calls = trace_of(replayer, number, report).history(x, y)
        return DrawnPixel(x, y, number, calls[-1][0]) if calls else None

    for number in range(shown, -1, -1):
        if number < shown and trace_of(replayer, number, report).is_shown:
            write = last_write(replayer, Bits.pixel(SCREEN, column, row), Place(number), report)
            return write and drawn_in(write.frame)
        if found := drawn_in(number):
            return found
    return None


def explain_colour(replayer: Replayer, drawn: DrawnPixel, report: Report) -> list[Clause]:
    """Say how the colour that a call asked for became the one on the display."""
    trace = trace_of(replayer, drawn.frame, report)
    call, source = trace.calls[drawn.number], trace.source(drawn.number, drawn.x, drawn.y)
    colour, ram = dict(trace.history(drawn.x, drawn.y))[drawn.number], trace.memory.ram

    def by(words: str, entry: Bits, before: Place) -> Clause:
        write = last_write(replayer, entry, before, report)
        if not (write and write.line):
            return Clause(f"{words} by the palette")
        names = ["pal"] if "pal" in write.built_ins else write.built_ins
        return Clause(f"{words} by {names[0] if len(names) == 1 else 'the code'}", write)

    if not call.is_plain:
        clauses = [Clause(f"Drawn as {colour}, through bit planes or the secondary palette")]
    else:
        is_sprite = call.function in READS_THE_SHEET
        clauses = [Clause(f"Colour {source}" + " in the sprite" * is_sprite)]
    if call.is_plain and source != colour:
        is_last = call.mark.visits >= len(replayer.steps(drawn.frame, report))
        after_call = Place(drawn.frame, None if is_last else call.mark.visits)
        clauses.append(by(f"drawn as {colour}", Bits(DRAW_PALETTE + source, 0, 0xF), after_call))
    index, by_palette = trace.displayed_colours[drawn.y, colour], ram[DISPLAY_PALETTE + colour]
    # Carts number the second sixteen colours from 128.
    shown = int(index % 16 + index // 16 * 128)
    if shown != by_palette & 0x8F:
        clauses.append(Clause(f"displayed as {shown} by the scanline palette"))
    elif shown != colour:
        entry = Bits(DISPLAY_PALETTE + colour, 0, 0x8F)
        clauses.append(by(f"displayed as {shown}", entry, Place(drawn.frame)))
    return clauses
