import pytest

from tests.runner.bench import Bench
from workbench.runner import Game, play, process
from workbench.runner import parking as distances


@pytest.fixture(scope="module")
def bench():
    bench = Bench()
    yield bench
    bench.session.close()


@pytest.fixture
def start(tmp_path):
    games: list[Game] = []

    def start(code, frames=0):
        (tmp_path / "a.p8").write_text(code)
        games.append(play(tmp_path / "a.p8"))
        games[-1].step(frames)
        return games[-1]

    yield start
    for game in games:
        game.close()


@pytest.fixture(params=["fork", "no fork"])
def parking(request, monkeypatch):
    """Park a machine after every few frames, in either of the two ways."""
    monkeypatch.setattr(process, "CAN_FORK", process.CAN_FORK and request.param == "fork")
    monkeypatch.setattr(distances, "NEAR", 0.0003)
    monkeypatch.setattr(distances, "FAR", 0.002)
