"""The debugger's side of the machine."""

from workbench.console.debugging import (
    DescribeStop,
    Evaluate,
    ListSuspects,
    ListVariables,
    ReadKeys,
    ReadMemory,
    ReadPath,
    ReadPins,
    RunProfile,
)
from workbench.machines.pico8.debug.instrumented import Instrumented
from workbench.machines.pico8.debug.names import list_suspects, read_path
from workbench.machines.pico8.debug.prompt import evaluate
from workbench.machines.pico8.debug.state import list_variables, read_memory, tools_of
from workbench.machines.pico8.debug.watcher import keys_of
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
        case ReadPath(mention), _:
            return read_path(tools_of(machine.program, machine.ram), mention)
        case ReadKeys(mention), Instrumented(probe=probe):
            return keys_of(probe, mention)
        case ReadPins(texts), Instrumented(probe=probe):
            return [probe.pin(text)() for text in texts]
        case ListSuspects(message), Instrumented(probe=probe):
            return list_suspects(probe.tools, probe.lua.site, message)
        case Evaluate(code, level, as_values), _:
            return evaluate(machine, code, as_values, level)
        case DescribeStop(), Instrumented():
            return machine.describe_stop()
        case RunProfile(), Instrumented():
            return machine.run_profile()
    raise TypeError(f"{type(machine).__name__} cannot answer {question!r}")
