"""The debugger's side of the machine."""

from workbench.console.debugging import (
    DescribeStop,
    Evaluate,
    ListVariables,
    ReadKeys,
    ReadMemory,
    ReadPath,
    RunProfile,
)
from workbench.machines.pico8.debug.instrumented import Instrumented
from workbench.machines.pico8.debug.prompt import evaluate
from workbench.machines.pico8.debug.state import describe_stop, list_variables, read_memory
from workbench.machines.pico8.debug.watcher import keys_of, read_path
from workbench.machines.pico8.machine import Pico8

__all__ = ["answer", "evaluate", "load"]

load = Instrumented


def answer(machine: Pico8, question: object) -> object:
    """Describe the machine as it is now. Only `Evaluate` can change it."""
    match question, machine:
        case ReadMemory(), _:
            return read_memory(machine)
        case ListVariables() as listing, _:
            return list_variables(machine, listing)
        case ReadPath(text, level), _:
            return read_path(machine, text, level)
        case ReadKeys(text), _:
            return keys_of(text)
        case Evaluate(code, level), _:
            return evaluate(machine, code, level=level)
        case DescribeStop(), _:
            return describe_stop(machine)
        case RunProfile(), Instrumented():
            return machine.run_profile()
    raise TypeError(f"{type(machine).__name__} cannot answer {question!r}")
