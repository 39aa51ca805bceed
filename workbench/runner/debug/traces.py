"""Keeps the traces of the frames round the one that the user is looking at."""

from collections.abc import Callable

from workbench.console.debugging import Trace
from workbench.errors import WorkbenchError
from workbench.runner import process
from workbench.runner.debug import operations
from workbench.runner.pool import Pool
from workbench.runner.process import Machine

MOST_KEPT, MOST_BYTES = 30, 32 << 20
# Without fork, a step back is a long replay. So once the user steps, this many frames are traced.
LOOK_BEHIND = 10


class Traces(dict[int, Trace]):
    """By position: the trace of the frame that leads up to it."""

    def make(self, pool: Pool, position: int, seek: Callable[[int], Machine]) -> Trace:
        is_stepping_back = position + 1 in self and not process.CAN_FORK
        for frame in range(max(position - (LOOK_BEHIND if is_stepping_back else 1), 0), position):
            machine = seek(frame)
            try:
                self[frame + 1], checksum = machine.call(operations.trace, pool.tape.inputs[frame])
            except WorkbenchError:
                pool.drop_current()
                raise
            machine.position += 1
            pool.check(frame, checksum)
        while len(self) > 1 and (
            len(self) > MOST_KEPT or sum(each.size for each in self.values()) > MOST_BYTES
        ):
            del self[max(self, key=lambda each: abs(each - position))]
        return self[position]
