import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

# Linux and macOS go by the XDG variables.
USER_FOLDERS = {
    "HOME": "",
    "XDG_CONFIG_HOME": "config",
    "XDG_DATA_HOME": "data",
    "XDG_PICTURES_DIR": "Pictures",
    "USERPROFILE": "",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA": "data",
    "WIN_PD_OVERRIDE_MYPICTURES": "Pictures",
}
# Compiled kernels are shared by all the tests, in the checkout.
os.environ["WORKBENCH_CACHE"] = str(Path(__file__).parents[1] / ".cache")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@contextmanager
def use_private_folders():
    """Keep the home folder, settings, save data and pictures away from the real ones."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, folder in USER_FOLDERS.items():
            patch.setenv(name, str(Path(home, folder)))
        yield Path(home)


@pytest.fixture(autouse=True)
def private_home():
    with use_private_folders() as home:
        yield home


@pytest.fixture(scope="session")
def shared():
    """The folder of originals and recorded answers, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the originals and their recorded answers in ../shared")
    return SHARED


@pytest.fixture
def workbench():
    """Run the real command, and return the finished process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=900, **options
        )

    return run


@pytest.fixture(scope="session")
def display():
    """Start a virtual screen, so that window tests never take over a real one."""
    if sys.platform != "linux":
        pytest.skip("only Linux has a virtual screen")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-noreset", "-screen", "0", "2880x1800x24"]
    with (
        subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        os.close(writer)
        with os.fdopen(reader) as announcement:
            patch.setenv("DISPLAY", f":{announcement.readline().strip()}")
        yield os.environ["DISPLAY"]
        server.terminate()
