import numpy as np
import pytest

from tests.machines.pico8.running import boot
from workbench.formats.cart import sheet_of
from workbench.machines.pico8.debug import evaluate
from workbench.machines.pico8.graphics import display


class Bench:
    """One machine, given a line at a time."""

    def __init__(self):
        self.machine = boot("function _draw() end")
        self.ram = self.machine.ram

    def clear(self):
        self.ram[:] = 0
        self.run("reset()")
        return self

    def run(self, code):
        """Return the values of an expression, as text."""
        return evaluate(self.machine, code)

    def draw(self, code):
        """Return screen memory as (128, 128) colours."""
        self.run(code)
        return sheet_of(self.ram[0x6000:0x8000].tobytes()).pixels

    def sketch(self, code, width, height):
        """Return the screen's corner as rows of hexadecimal digits, with dots for 0."""
        screen = self.draw(code)
        assert np.count_nonzero(screen) == np.count_nonzero(screen[:height, :width])
        return ["".join(".123456789abcdef"[c] for c in row) for row in screen[:height, :width]]

    def fresh(self, code):
        return self.clear().draw(code)

    def shown(self, code):
        self.run(code)
        return display.show(self.ram)[0]


@pytest.fixture
def p8():
    return Bench().clear()
