"""The contract between a machine and whatever runs it."""

from workbench.console.contract import (
    SAMPLE_RATE,
    Console,
    Event,
    Fault,
    Frame,
    Inputs,
    Kind,
    Launch,
    LogLine,
    Mouse,
    SaveFiles,
    SourceLine,
    Step,
)

__all__ = [
    "SAMPLE_RATE",
    "Console",
    "Event",
    "Fault",
    "Frame",
    "Inputs",
    "Kind",
    "Launch",
    "LogLine",
    "Mouse",
    "SaveFiles",
    "SourceLine",
    "Step",
]
