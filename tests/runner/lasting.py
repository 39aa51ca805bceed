"""One console process for many tests, since starting it would take most of their time."""

import pytest

from tests.conftest import use_private_folders
from workbench.runner import Runner


class LastingRunner(Runner):
    def close(self):
        pass


@pytest.fixture(scope="session")
def lasting_runner():
    with use_private_folders():
        runner = LastingRunner()
    yield runner
    Runner.close(runner)


@pytest.fixture
def quick_start(lasting_runner, monkeypatch):
    """Give the lasting process to this test's sessions, games and runs. Their machines are new."""
    for module in "runner.session", "runner.game", "cli.run":
        monkeypatch.setattr(f"workbench.{module}.Runner", lambda: lasting_runner)
    # A busy computer is no hung console.
    monkeypatch.setattr("workbench.runner.session.PATIENCE", 600)
    yield
    for fork in [each for each in lasting_runner.processes if not each.popen]:
        lasting_runner.end(fork)
