import pytest

from tests.runner.bench import Bench
from workbench.runner import pool, process


@pytest.fixture(scope="module")
def bench():
    bench = Bench()
    yield bench
    bench.session.close()


@pytest.fixture(params=["fork", "no fork"])
def parking(request, monkeypatch):
    """Park a machine after every few frames, in either of the two ways."""
    monkeypatch.setattr(process, "CAN_FORK", process.CAN_FORK and request.param == "fork")
    monkeypatch.setattr(pool, "NEAR", 0.0003)
    monkeypatch.setattr(pool, "FAR", 0.002)
