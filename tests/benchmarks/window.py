"""The whole window: start-up, work per frame, memory and idling. Needs Linux and a display."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time

from tests.processes import cpu_seconds, family, megabytes

LIVE_SECONDS, IDLE_SECONDS = 10, 10


def measure(started):
    """Run the window in this process, which began at `started`, and print its table."""
    from imgui_bundle import imgui

    from workbench.ui.app import App, panel_classes

    app = App(panel_classes(), remember=False)
    callbacks, draw = app.params.callbacks, app.params.callbacks.show_gui
    work, actions, rows = [], [], []
    mouse_moves = threading.Event()

    def timed_frame():
        while actions:
            actions.pop()()
        # On the glass. Otherwise the screen's size would decide whether a tooltip is open.
        imgui.get_io().add_mouse_pos_event(300 + len(work) % 100 * mouse_moves.is_set(), 200)
        before = time.thread_time()
        draw()
        work.append(time.thread_time() - before)

    def command(panel, label):
        commands = app.workspace.panels[panel].commands
        actions.append(lambda: next(c for c in commands() if label in c.label.lower()).run())
        app.workspace.wake()

    def seconds_until(condition):
        while not condition():
            time.sleep(0.005)
        return f"{time.time() - started:.2f} s"

    def work_a_frame():
        time.sleep(2)
        first = len(work)
        time.sleep(LIVE_SECONDS)
        live = [seconds * 1000 for seconds in work[first:]]
        mean, p99 = statistics.mean(live), statistics.quantiles(live, n=100)[98]
        return f"{mean:.2f} ms, p99 {p99:.2f} ms, at {len(live) / LIVE_SECONDS:.0f} frames a second"

    def script():
        rows.append(("First frame", seconds_until(lambda: len(work) > 1), "2 s"))
        session = app.workspace.panels["console"].session
        rows.append(("The console's first picture", seconds_until(lambda: session.frame), "2 s"))
        command("rotation", "spin")
        mouse_moves.set()
        rows.append(("Our work a frame, four panels live, mouse moving", work_a_frame(), "3 ms"))
        mouse_moves.clear()
        memory = megabytes(family(os.getpid()))
        rows.append(("Window and console in memory", f"{memory:.0f} MB", "600 MB"))
        pids = family(os.getpid())
        for panel, label in ("rotation", "spin"), ("glass", "pause"), ("console", "pause"):
            command(panel, label)
        time.sleep(3)
        before = cpu_seconds(pids)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(pids) - before) / IDLE_SECONDS
        rows.append(("Everything paused", f"{share:.1%} of a core", "1%"))
        app.exit()

    callbacks.show_gui = timed_frame
    threading.Thread(target=script, daemon=True).start()
    app.run()
    print("| The window at 1440x900 | Measured | Target |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def main():
    if sys.argv[1:]:
        return measure(float(sys.argv[1]))
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        subprocess.run([sys.executable, "-m", __spec__.name, str(time.time())], check=True)


if __name__ == "__main__":
    main()
