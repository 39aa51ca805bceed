from contextlib import ExitStack, closing

import pytest

from tests.runner.bench import Bench
from tests.runner.lasting import lasting_runner, quick_start  # noqa: F401
from workbench.runner import parking as distances
from workbench.runner import play, process


@pytest.fixture
def bench(quick_start):  # noqa: F811
    with closing(Bench()) as bench:
        yield bench


@pytest.fixture
def start(tmp_path, quick_start):  # noqa: F811
    def start(code, frames=0):
        (tmp_path / "a.p8").write_text(code)
        game = games.enter_context(play(tmp_path / "a.p8"))
        games.callback(game._run.close)
        game.step(frames)
        return game

    with ExitStack() as games:
        yield start


@pytest.fixture(params=["fork", "no fork"])
def parking(request, monkeypatch):
    """Park a machine after every few frames, in either of the two ways."""
    monkeypatch.setattr(process, "CAN_FORK", process.CAN_FORK and request.param == "fork")
    monkeypatch.setattr(distances, "NEAR", 0.0003)
    monkeypatch.setattr(distances, "FAR", 0.002)
