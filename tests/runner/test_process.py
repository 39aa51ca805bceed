import subprocess
import sys

import pytest

from tests.processes import is_running, wait_for_end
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
machine = machine.fork() or machine
pids = f"{runner.pid},{machine.process.pid}"
threading.Timer(0.2, print, (pids, *heavy), {"flush": True}).start()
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


def test_a_frame_that_never_ends_meets_the_deadline_and_a_forks_original_lives_on(tmp_path):
    (tmp_path / "spin.lua").write_text("gpu.clear() while true do end")
    with Runner() as runner:
        machine = runner.load(Launch(tmp_path / "spin.lua"))
        for each in filter(None, (machine.fork(), machine)):
            # Set only now, since a busy computer can take longer than this to load or to fork.
            runner.deadline = 0.25
            assert is_running(runner.pid)
            with pytest.raises(ConsoleDied, match=r"took over 0\.25 s"):
                list(each.play([Inputs()]))
            wait_for_end([each.process.pid])


def test_the_child_ignores_the_current_folder_and_dies_with_its_parent_as_its_forks_do(tmp_path):
    (tmp_path / "spin.lua").write_text("gpu.clear() while true do end")
    (tmp_path / "numba.py").write_text("raise SystemExit('imported from the current folder')")
    command = [sys.executable, "-P", "-c", PARENT, "spin.lua"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as parent:
        try:
            children, *imported_by_parent = parent.stdout.readline().split()
            assert all(map(is_running, children.split(","))) and not imported_by_parent
        finally:
            parent.kill()
    wait_for_end(children.split(","))
