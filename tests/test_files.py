import errno
import itertools
import os

import pytest

from tests.links import needs_links
from workbench.errors import WorkbenchError
from workbench.files import read_bytes, write_all, write_atomic


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "ship.rif"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(WorkbenchError, match=r"ship\.rif: No space left"):
        write_atomic(path, b"new")
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.EIO, "broken")])
@pytest.mark.parametrize("renames", range(6))
def test_a_write_that_stops_while_renaming_changes_no_file(tmp_path, monkeypatch, renames, failure):
    old = {tmp_path / name: name.encode() for name in ("a", "gone", "z")}
    write_all(old)
    rename, count = type(tmp_path).replace, itertools.count()

    def rename_then_fail(source, target):
        rename(source, target)
        if next(count) == renames:
            raise failure

    monkeypatch.setattr(type(tmp_path), "replace", rename_then_fail)
    new = {tmp_path / name: None if name == "gone" else b"new" for name in ("a", "b", "gone", "z")}
    with pytest.raises((KeyboardInterrupt, WorkbenchError)):
        write_all(new)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == old
    write_all(new)
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == dict.fromkeys(
        "abz", b"new"
    )


@needs_links
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_write_follows_a_link_and_keeps_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o640)
    link.symlink_to(target)
    write_atomic(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert target.stat().st_mode & 0o777 == 0o640


def test_reading_refuses_a_large_file_and_a_pipe(tmp_path):
    (tmp_path / "large").write_bytes(bytes(11))
    getattr(os, "mkfifo", os.mkdir)(tmp_path / "pipe")
    with pytest.raises(WorkbenchError, match="has 11 bytes; the limit is 10"):
        read_bytes(tmp_path / "large", 10)
    with pytest.raises(WorkbenchError, match="expected a file"):
        read_bytes(tmp_path / "pipe", 10)
