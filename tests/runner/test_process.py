import subprocess
import sys
import time

import pytest

from tests.processes import is_running
from workbench.console import Inputs, Launch
from workbench.errors import WorkbenchError
from workbench.runner.process import ConsoleDied, Runner

# Starts a child on a loop that nothing can interrupt, and says so once it is spinning.
PARENT = """
import sys, threading
from pathlib import Path
from workbench.console import Inputs, Launch
from workbench.runner.process import Runner
runner = Runner(deadline=600)
machine = runner.load(Launch(Path(sys.argv[1])))
heavy = [name for name in ("numba", "lupa", "imgui_bundle") if name in sys.modules]
threading.Timer(0.2, print, (runner.pid, *heavy), {"flush": True}).start()
list(machine.play([Inputs()]))
"""


def last_frame(runner, path, code, frames=5):
    path.write_text(code)
    machine = runner.load(Launch(path))
    try:
        return list(machine.play([Inputs()] * frames))[-1].frame
    finally:
        machine.close()


def test_runaway_carts_end_in_a_fault_or_go_on_and_the_process_survives(tmp_path):
    cart = tmp_path / "cart.p8"
    with Runner() as runner:
        looping = last_frame(runner, cart, "cls(3) while true do end")
        assert not looping.ended and (looping.pixels == 3).all()
        recursion = last_frame(runner, cart, "x=1\nfunction f() return 1+f() end\nf()", 300).fault
        assert "stack overflow" in recursion.message and recursion.where == (cart, 2)
        for name, code in [
            ("cart.p8", "s='x' while true do s=s..s end"),
            ("grow.lua", "local t={} while true do t[#t+1]=('x'):rep(5e7+#t) end gpu.swap()"),
        ]:
            try:
                message = last_frame(runner, tmp_path / name, code, 300).fault.message
            except WorkbenchError as error:
                message = str(error)
            assert "memory" in message or "too long" in message
        assert (last_frame(runner, cart, "cls(5)").pixels == 5).all()


def test_a_frame_that_never_ends_meets_the_deadline(tmp_path):
    with Runner(deadline=1) as runner, pytest.raises(ConsoleDied, match="took over 1 s"):
        last_frame(runner, tmp_path / "spin.lua", "gpu.clear() while true do end")


def test_the_child_ignores_the_current_folder_and_dies_with_its_parent(tmp_path):
    (tmp_path / "spin.lua").write_text("gpu.clear() while true do end")
    (tmp_path / "numba.py").write_text("raise SystemExit('imported from the current folder')")
    command = [sys.executable, "-P", "-c", PARENT, "spin.lua"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as parent:
        try:
            child, *imported_by_parent = parent.stdout.readline().split()
            assert is_running(child) and not imported_by_parent
        finally:
            parent.kill()
    deadline = time.monotonic() + 10
    while is_running(child):
        assert time.monotonic() < deadline
        time.sleep(0.01)
