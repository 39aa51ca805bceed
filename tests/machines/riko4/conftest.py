import shutil
from pathlib import Path

import pytest

from workbench.console import Inputs, Launch
from workbench.machines.riko4.machine import Riko4


class Run:
    """A machine, its latest frame, and all that it has logged."""

    def __init__(self, launch):
        self.machine = Riko4(launch)
        self.printed, self.notices = [], []

    def step(self, *events, frames=1, buttons=0):
        for _ in range(frames):
            self.frame = self.machine.step(Inputs(buttons, events=events))
            events = ()
            for line in self.frame.log:
                (self.notices if line.notice else self.printed).append(line.text)
        return self

    @property
    def output(self):
        assert self.frame.fault is None
        return [line.replace("\t", " ") for line in self.printed]

    @property
    def error(self):
        return str(self.frame.fault)

    def slots(self, width, height=1):
        assert self.frame.fault is None
        return self.frame.pixels[:height, :width].tolist()


def start(path, code, **options):
    if code is not None:
        path.write_bytes(code.encode() if isinstance(code, str) else code)
    return Run(Launch(path, **options)).step()


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """The guard against endless loops counts real time, of which a busy computer takes more."""
    monkeypatch.setattr("workbench.machines.riko4.machine.LONGEST_FRAME_SECONDS", 120)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "game").mkdir()
    return tmp_path / "game"


@pytest.fixture
def system(tmp_path):
    scripts = shutil.copytree(Path(__file__).with_name("system"), tmp_path / "scripts")
    (scripts / "home").mkdir()
    return scripts


@pytest.fixture
def launch():
    """Run the first frame of a program that exists."""
    return lambda path, **options: start(path, None, **options)


@pytest.fixture
def wiki(folder):
    """Run the first frame of some code on the wiki's console."""
    return lambda code, **options: start(folder / "main.lua", code, **options)


@pytest.fixture
def today(system):
    """Run the first frame of some code under the tests' own operating system."""

    def run(code, name="main.lua", **options):
        return start(system / "home" / name, code, system=system, **options)

    return run


@pytest.fixture(params=["wiki", "today"])
def either(request):
    return request.getfixturevalue(request.param)
