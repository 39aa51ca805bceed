"""The debugger's side of the machine."""

from workbench.console.debugging import ListVariables, ReadMemory, RunProfile
from workbench.machines.pico8.debug.instrumented import Instrumented
from workbench.machines.pico8.debug.prompt import evaluate
from workbench.machines.pico8.debug.state import list_variables, read_memory
from workbench.machines.pico8.machine import Pico8

__all__ = ["answer", "evaluate", "load", "start_profile", "trace"]

load, start_profile, trace = Instrumented, Instrumented.start_profile, Instrumented.trace


def answer(machine: Pico8, question: object) -> object:
    """Describe the machine as it is now, and change nothing."""
    match question, machine:
        case ReadMemory(), _:
            return read_memory(machine)
        case ListVariables(expanded), _:
            return list_variables(machine.program, expanded)
        case RunProfile(), Instrumented():
            return machine.run_profile()
    raise TypeError(f"{type(machine).__name__} cannot answer {question!r}")
