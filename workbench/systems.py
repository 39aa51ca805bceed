"""What Windows and macOS need done in their own way."""

import ctypes
import signal
import sys

MISSING_RUNTIME = (
    "Microsoft's C++ runtime (MSVCP140.dll) is missing. Install it with: "
    "winget install Microsoft.VCRedist.2015+.x64"
)
WINDOWS_CRASHES = {
    0xC0000005: "access violation",
    0xC000001D: "illegal instruction",
    0xC0000094: "division by zero",
    0xC00000FD: "stack overflow",
    0xC0000409: "aborted",
}


def describe_exit(status: int) -> str:
    """Say what a process's exit status means."""
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return WINDOWS_CRASHES.get(status, f"status {status}")


def lacks_cpp_runtime() -> bool:
    """Tell whether Microsoft's C++ runtime is missing.

    imgui-bundle and numba need it on Windows, and do not bring it.
    """
    if sys.platform == "win32":
        try:
            ctypes.WinDLL("msvcp140")
        except OSError:
            return True
    return False


if sys.platform == "win32":
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
    KILL_ON_JOB_CLOSE, EXTENDED_LIMITS, SET_QUOTA_AND_TERMINATE = 0x2000, 9, 0x101

    # A job object for each child, by its id. What the child starts joins its job.
    _jobs: dict[int, wintypes.HANDLE] = {}

    def end_with_us(pid: int) -> None:
        """Have a child end when this process does, even if it is stuck in a loop.

        Windows ends a job's processes when its last handle closes, as ours does with us.
        """
        job = _jobs[pid] = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 32-bit words. The fifth holds the flags.
        limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, KILL_ON_JOB_CLOSE)
        _kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        process = wintypes.HANDLE(_kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(job, process)
        _kernel.CloseHandle(process)

    def end_family(pid: int) -> None:
        if job := _jobs.pop(pid, None):
            _kernel.CloseHandle(job)

    def peak_memory() -> int:
        """Return the most bytes that this process has had in RAM."""
        # PROCESS_MEMORY_COUNTERS as 64-bit words. The second is the peak.
        counters = (ctypes.c_uint64 * 9)()
        _kernel.K32GetProcessMemoryInfo(wintypes.HANDLE(-1), counters, ctypes.sizeof(counters))
        return int(counters[1])

else:
    import resource

    def peak_memory() -> int:
        """Return the most bytes that this process has had in RAM."""
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024
