"""What Linux says about a process and its descendants."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path


def status(pid):
    """Return the fields of /proc/PID/stat from the state on, or None once the process is gone."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields
    return None


def family(pid):
    running = {int(path.name): status(path.name) for path in Path("/proc").glob("[0-9]*")}
    members = [pid]
    for member in members:
        members += [each for each, fields in running.items() if fields and int(fields[1]) == member]
    return members


def cpu_seconds(pids):
    ticks = sum(int(fields[11]) + int(fields[12]) for fields in map(status, pids) if fields)
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(pids):
    pages = sum(int(fields[21]) for fields in map(status, pids) if fields)
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def wait_for_end(pids, seconds=10):
    deadline = time.monotonic() + seconds
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    """Unlike the rest, this works on every system."""
    if sys.platform == "linux":
        return status(pid) is not None
    with suppress(OSError):
        if sys.platform != "win32":
            return os.kill(int(pid), 0) is None
        import _winapi

        process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
    return False
