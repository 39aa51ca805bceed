"""How long work tells a front end where it is."""

from collections.abc import Callable

# Called with the steps done and the steps in all. It may raise, which cancels the work.
Report = Callable[[int, int], None]


def unreported(_done: int, _total: int) -> None:
    """The Report for callers who are not watching."""


def part_of(report: Report, number: int, count: int) -> Report:
    """Return the Report for one of `count` equal parts of some work, counted from 0."""
    return lambda done, total: report(number * total + done, count * total)
