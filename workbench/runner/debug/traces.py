"""Keeps the traces of the frames round the one that the user is looking at."""

from collections.abc import Callable

from workbench.console.debugging import Trace
from workbench.errors import WorkbenchError
from workbench.runner.debug import operations
from workbench.runner.pool import Pool
from workbench.runner.process import Machine

MOST_KEPT, MOST_BYTES = 30, 32 << 20


class Traces(dict[int, Trace]):
    """By position: the trace of the frame that leads up to it."""

    def make(self, pool: Pool, position: int, seek: Callable[[int], Machine]) -> Trace:
        count = pool.parking.look_behind if position + 1 in self else 1
        for frame in range(max(position - count, 0), position):
            machine, inputs = seek(frame), pool.tape.inputs[frame]
            try:
                self[frame + 1], checksum = machine.run_frame(operations.trace, inputs)
            except WorkbenchError:
                pool.drop_current()
                raise
            pool.check(frame, checksum)
        while len(self) > 1 and (
            len(self) > MOST_KEPT or sum(each.size for each in self.values()) > MOST_BYTES
        ):
            del self[max(self, key=lambda each: abs(each - position))]
        return self[position]
