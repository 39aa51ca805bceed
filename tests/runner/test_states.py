"""Random use of a session, against a model that is only a list of buttons."""

import random

import pytest

from tests.runner.bench import COUNTER
from workbench.console.debugging import ReadMemory, TraceFrame


class Model:
    def __init__(self, bench, path, chance):
        self.bench, self.path, self.chance = bench, path, chance
        self.session = bench.open(path, COUNTER)
        self.masks, self.branches, self.cursor, self.colour = [], [], -1, 7
        self.play()

    def play(self):
        masks = self.chance.choices([0, 32], k=self.chance.randint(1, 6))
        if self.cursor < len(self.masks) - 1:
            self.branches = [*self.branches, self.masks][-16:]
        self.masks = self.masks[: self.cursor + 1] + masks
        self.cursor = len(self.masks) - 1
        self.bench.run(*masks)

    def seek(self):
        self.cursor = self.chance.randrange(len(self.masks))
        self.session.seek(self.cursor)

    def watch(self):
        self.cursor = max(self.cursor, len(self.masks) - 3)
        self.session.seek(self.cursor)
        self.session.play(watch=True)
        self.bench.until(lambda: not self.session.playing)
        self.cursor = len(self.masks) - 1

    def undo(self):
        self.session.loader.undo()
        if self.branches:
            self.masks, self.branches = self.branches[-1], [self.masks, *self.branches[:-1]]
            self.cursor = len(self.masks) - 1

    def reload(self):
        self.colour = self.chance.randrange(16)
        self.bench.save(self.path, COUNTER.replace("colour=7", f"colour={self.colour}"))

    def mistake(self):
        self.bench.save(self.path, "x==")
        assert self.session.problem

    def cancel(self):
        self.session.ask(TraceFrame())
        self.bench.frame()
        self.session.cancel()

    def ask(self):
        memory = self.bench.answer(self.session.ask(ReadMemory()))
        assert memory.ram[0x6000] == self.presses % 16 | self.colour << 4

    def trace(self):
        trace = self.bench.answer(self.session.ask(TraceFrame()))
        assert trace.history(0, 0)[-1][1] == self.presses % 16

    def prompt(self):
        assert self.bench.answer(self.session.evaluate("presses")) == str(self.presses)

    @property
    def presses(self):
        return self.masks[: self.cursor + 1].count(32)

    def check(self):
        session = self.session
        self.bench.settle()
        assert [each.buttons for each in session.history.tape.inputs] == self.masks
        assert (session.cursor, session.failure, session.divergence) == (self.cursor, "", None)
        assert self.bench.corner() == [self.presses % 16, self.colour]


ACTIONS = "play play seek seek seek watch undo reload mistake cancel ask trace prompt".split()


@pytest.mark.parametrize("seed", range(2))
def test_a_session_agrees_with_its_model(bench, tmp_path, parking, seed):
    chance = random.Random(seed)
    model = Model(bench, tmp_path / "a.p8", chance)
    for action in chance.choices(ACTIONS, k=90):
        getattr(model, action)()
        model.check()
    assert len(model.session.runner.processes) <= len(model.session.run.pool.parking.parked) + 7
