"""A cart of 16 workloads. A comment in each has what PICO-8's CPU meter showed for it."""

import re

from tests.benchmarks.suites.printouts import printout

TOLERANCE = 0.06


def checks(repository):
    path = repository / "demos/profiling-tests.p8"
    readings = re.findall(r'name = "(.*)",\s+func.*\s+--.*\d+/60 ([\d.]+)', path.read_text("utf-8"))
    for index, (name, published) in enumerate(readings):
        meter = b"\noptionIndex=%d local draw=_draw function _draw() draw() printh(stat(1)) end"
        lines, error = printout(path, after=meter % index, frames=24)
        ours, published = float(lines[-1]), float(published)
        is_near = abs(ours - published) <= published * TOLERANCE
        yield name, error or ("" if is_near else f"{ours} against {published}")
