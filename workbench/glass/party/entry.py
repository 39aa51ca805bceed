"""Runs a compiled C++ entry up to any time, with the numbers and controls as the user has them."""

import time
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.glass.party.canvas import Canvas
from workbench.glass.party.compiler import CompiledEntry
from workbench.glass.party.controls import (
    MOST_CONTROLS,
    ControlKind,
    EffectControl,
    checked_control,
)
from workbench.glass.party.mesh import CallList, Mesh
from workbench.glass.party.numerals import Numeral, numerals_in
from workbench.glass.party.playback import play, play_one_by_one
from workbench.glass.party.protocol import (
    FRAME_SECONDS,
    LISTING_SECONDS,
    LOAD_SECONDS,
    RATE,
    Request,
)
from workbench.glass.party.recorded import WIDTHS, RecordedCalls, RecordedFrame
from workbench.glass.party.sandbox import WasmSandbox, overwritten
from workbench.glass.party.slots import number_type
from workbench.glass.party.tokens import line_and_column, offset_of

HURRIED_SECONDS = 0.1
# A state up to this size is copied before every frame that is shown.
SMALL_STATE = 2 << 20
# As `reads` in party_main.h.
NEVER_READ, READ_BEFORE = 0, 1
# As in party_controls.h.
CONTROL = np.dtype(
    [
        ("label", "S64"),
        *((name, "<i4") for name in ("kind", "is_shown", "is_set", "was_set")),
        *((name, "<f8") for name in ("low", "high")),
        *((name, "<f8", 4) for name in ("wanted", "value", "first")),
    ]
)


def _as_word(numeral: Numeral) -> int:
    if numeral.is_whole:
        return int(numeral.value) % (1 << 64)
    with np.errstate(over="ignore"):
        number = np.array(numeral.value, "<f4" if numeral.suffix else "<f8")
    return int.from_bytes(number.tobytes(), "little")


def _label_of(stored: bytes) -> str:
    return stored.partition(b"\0")[0].decode(errors="ignore")


class Entry:
    """A compiled entry, and how far it has run."""

    def __init__(self, compiled: CompiledEntry, watch: Callable[[float], None]) -> None:
        self._sandbox, self._watch = WasmSandbox(compiled, watch), watch
        self._slots, self._rewritten = compiled.slots, compiled.rewritten
        self._source = compiled.rewritten.source
        self._written = self._numerals = numerals_in(self._source, True)
        self._table = np.zeros(max(self._slots, default=0) + 1, np.uint64)
        self._table[list(self._slots)] = [_as_word(each.numeral) for each in self._slots.values()]
        # The number of the last frame to run, or None when it has to start again.
        self._tick: int | None = None
        self._request = Request(0, (0, 0))
        # What its memory held before that frame, so that the frame can be run again.
        self._before: NDArray[np.uint8] | None = None
        # Whether its state comes in part from other numbers, controls or sizes than the present.
        self._is_mixed = False

    @cached_property
    def _canvas(self) -> Canvas:
        return Canvas()

    def draw(self, source: str, request: Request) -> Mesh:
        is_behind = self.run_to(request, self._tweak(source))
        d, frame = self._canvas.begin(request), self.recorded()
        calls = None
        if request.lists_calls:
            self._watch(LISTING_SECONDS)
            ends = play_one_by_one(d, frame)
            drawing = np.flatnonzero(np.diff(ends, prepend=0))
            places = np.unique(frame.places(drawing)).tolist()
            origins = {each: self._origin(*divmod(each, 1 << 32)) for each in places}
            calls = CallList(RecordedCalls(frame, drawing, origins), ends[drawing])
        else:
            play(d, frame)
        return self._canvas.finish(request)._replace(
            is_behind=is_behind,
            needs_compiling=self._needs_compiling(),
            controls=self._controls(),
            calls=calls,
        )

    def run_to(self, request: Request, is_tweaked: bool = False) -> bool:
        """Run every frame up to this time, from the start if it is past. Tell if it is behind."""
        goal, started = max(round(request.time * RATE), 0), time.perf_counter()
        last, tick = self._request, self._tick
        is_changed = is_tweaked or (request.size, request.values) != (last.size, last.values)
        self._is_mixed |= is_changed
        if request.as_exported and self._is_mixed:
            tick = None
        elif tick == goal and not is_changed:
            # A screen that is faster than the entry shows some of its frames twice.
            is_between = request.hurried and goal and request.time != last.time
            if is_between or (request.time, request.mouse) == (last.time, last.mouse):
                return False
        # Set again below. After a crash it stays None, since the memory may then hold anything.
        self._tick, self._request = None, request
        if tick is None or goal < tick or goal == 0:
            self._restart()
            tick = -1
        elif goal == tick:
            self._step_back()
            self._run_frame(request.time, records=True)
        self._write_inputs()
        while tick < goal:
            tick += 1
            is_late = request.hurried and time.perf_counter() - started > HURRIED_SECONDS
            if is_last := is_late or tick == goal:
                state = self._sandbox.state()
                self._before = state.copy() if len(state) <= SMALL_STATE else None
            moment = request.time if tick == goal else tick / RATE
            self._run_frame(moment, is_last, FRAME_SECONDS if tick else LOAD_SECONDS)
            if is_last:
                break
        self._tick = tick
        return tick < goal

    def recorded(self) -> RecordedFrame:
        """View the last frame's calls."""
        view, at = self._sandbox.view, self._sandbox.addresses

        def vector(address: int, width: int) -> NDArray[np.uint32]:
            count, _, start = view(address, 3, np.uint32).tolist()
            return view(start, count * width, np.uint32)

        order, tables = vector(at.order, 2).reshape(-1, 2), {}
        counts = np.bincount(order[:, 0].astype(np.uint8))
        for method in np.flatnonzero(counts).tolist():
            if method >= len(WIDTHS):
                raise overwritten()
            words = vector(at.tables + 12 * method, 1)
            if len(words) != counts[method] * WIDTHS[method]:
                raise overwritten()
            tables[method] = words.reshape(counts[method], WIDTHS[method])
        return RecordedFrame(order, tables, vector(at.pool, 1).view(np.uint8))

    def _restart(self) -> None:
        self._is_mixed = False
        self._sandbox.renew()
        self._write_inputs()
        self._sandbox.call("_initialize", LOAD_SECONDS)

    def _step_back(self) -> None:
        """Undo the last frame. A large state has no copy yet, so it stays one frame ahead."""
        state = self._sandbox.state()
        # Memory cannot shrink, so each undo leaks what the frame allocated. That is limited.
        if self._before is not None and len(state) <= max(len(self._before), 8 * SMALL_STATE):
            state[: len(self._before)] = self._before
        else:
            self._before = state.copy()
        self._write_inputs()

    def _run_frame(self, moment: float, records: bool, seconds: int = FRAME_SECONDS) -> None:
        # Arguments would take longer to convert than most frames take to run.
        inputs = *self._request.size, *self._request.mouse, moment, records
        self._sandbox.view(self._sandbox.addresses.inputs, len(inputs), np.float32)[:] = inputs
        self._sandbox.call("frame", seconds)

    def _tweak(self, source: str) -> bool:
        """Take the source's numbers, and tell whether they have changed."""
        if source == self._source:
            return False
        self._source, self._numerals = source, numerals_in(source, True)
        table = self._table.copy()
        for index, slot in self._slots.items():
            if number_type(self._numerals[index]) == number_type(slot.numeral):
                self._table[index] = _as_word(self._numerals[index])
        # A number that only earlier frames have read, such as a first value, needs a new start.
        if self._tick is not None and READ_BEFORE in self._reads()[table != self._table]:
            self._tick = None
        return True

    def _needs_compiling(self) -> bool:
        if self._numerals is self._written:
            return False
        reads = self._reads()
        for index, (old, new) in enumerate(zip(self._written, self._numerals, strict=True)):
            if old.text != new.text:
                slot = self._slots.get(index)
                if not slot or slot.may_be_both or number_type(old) != number_type(new):
                    return True
                if slot.may_be_constant and reads[index] == NEVER_READ:
                    return True
        return False

    def _origin(self, line: int, byte: int) -> tuple[int, int]:
        """Find the compiler's place in the source as it is now, with its new numbers."""
        written = self._rewritten.source
        offset = offset_of(written, *self._rewritten.origin(line, byte))
        pairs = zip(self._written, self._numerals, strict=True)
        shifts = [new.end - old.end for old, new in pairs if old.end <= offset]
        return line_and_column(self._source, offset + sum(shifts[-1:]))

    def _reads(self) -> NDArray[np.uint8]:
        return self._sandbox.view(self._sandbox.addresses.reads, len(self._table), np.uint8)

    def _write_inputs(self) -> None:
        view, at = self._sandbox.view, self._sandbox.addresses
        view(at.numbers, len(self._table), np.uint64)[:] = self._table
        table = view(at.controls, MOST_CONTROLS, CONTROL)
        table["is_set"] = 0
        for label, value in self._request.values.items():
            labels = [_label_of(each) for each in table["label"].tolist()]
            if label not in labels and "" in labels:
                free = labels.index("")
                table["label"][free], labels[free] = label.encode()[:63], label
            own = [each == label for each in labels]
            table["wanted"][own], table["is_set"][own] = (*value, 1, 1, 1, 1)[:4], 1

    def _controls(self) -> tuple[EffectControl, ...]:
        table = self._sandbox.view(self._sandbox.addresses.controls, MOST_CONTROLS, CONTROL)
        shown = table[(table["is_shown"] != 0) & (table["kind"] > 0) & (table["kind"] <= 5)]
        return tuple(
            checked_control(_label_of(label), ControlKind(kind), low, high, value)
            for label, kind, _, _, _, low, high, _, value, _ in shown.tolist()
        )
