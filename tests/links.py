"""Symbolic links, which Windows lets only some accounts make."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def link(path, target):
    """Make a link if that can be done, and tell whether it was."""
    with suppress(OSError):
        Path(path).symlink_to(target, Path(path).parent.joinpath(target).is_dir())
    return os.path.lexists(path)


with TemporaryDirectory() as folder:
    CAN_LINK = link(Path(folder, "link"), "target")
needs_links = pytest.mark.skipif(not CAN_LINK, reason="this account cannot make symbolic links")
