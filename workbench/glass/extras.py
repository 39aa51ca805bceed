"""How to install an optional part of the workbench, which is not on PyPI."""

import shlex
import subprocess
import sys
from pathlib import Path

from workbench.errors import WorkbenchError

PROJECT = Path(__file__).parents[2]


def install_command(extra: str) -> str:
    """Return the command that adds an extra to this very copy, in this interpreter."""
    if (PROJECT / "pyproject.toml").is_file():
        wanted = ["-e", f"{PROJECT}[{extra}]"]
    else:
        from importlib import metadata

        # A copy that was installed from a wheel knows only what the extra consists of.
        listed = (each.partition(";") for each in metadata.requires("pixel-workbench") or ())
        wanted = [package for package, _, marker in listed if f'"{extra}"' in marker]
    command = [sys.executable, "-m", "pip", "install"]
    if sys.platform == "win32":
        return " ".join([subprocess.list2cmdline(command), *(f'"{each}"' for each in wanted)])
    return shlex.join(command + wanted)


def missing_extra(need: str, extra: str) -> WorkbenchError:
    return WorkbenchError(f"{need}. To add it: {install_command(extra)}")
