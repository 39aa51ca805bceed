"""Times PICO-8's drawing calls from a cart's loop, and the debugger's trace of a frame."""

import time
import timeit
from functools import partial

import numpy as np

from tests.machines.pico8.running import boot
from workbench.console import Inputs, Launch
from workbench.machines.pico8 import debug
from workbench.machines.pico8.graphics import display
from workbench.resources import asset

# Each call, and how many times a frame makes it. `i` counts the calls.
CALLS = {
    "pset(i&127,i>>7,i)": 16000,
    "x=pget(i&127,9)": 16000,
    "poke(0x6000+i,@i)": 8000,
    "x=mget(i&127,9)": 16000,
    "pal(i,3)": 16000,
    "line(i&127,0,60,127,i)": 1000,
    "rectfill(9,i&127,70,i&127,i)": 8000,
    "rectfill(0,0,127,127,i)": 100,
    "circfill(i&127,60,4,i)": 4000,
    "circ(i&127,60,30,i)": 1000,
    "spr(i&255,i&127,60)": 2000,
    "pal(1,2) spr(i&255,i&127,60)": 2000,
    "sspr(0,0,16,16,i&63,0,32,32)": 200,
    "sspr(i&63,0,1,32,i&127,0,1,128)": 1000,
    "map()": 10,
    "tline(0,i&127,127,i&127,3,i/16,.1,.03)": 1000,
    "print('hello world',i&63,9,7)": 500,
    "cls(i)": 100,
}


def best_seconds(work, repeats=30):
    return min(timeit.repeat(work, timer=time.thread_time, number=1, repeat=repeats))


def main():
    print("| What | Measured | Target |\n|---|--:|--:|")
    for call, count in CALLS.items():
        machine = boot(f"function _draw() for i=1,{count} do {call} end end")
        machine.ram[:0x3000] = np.random.default_rng(0).integers(0, 256, 0x3000)
        seconds = best_seconds(partial(machine.program.frame, 0))
        print(f"| `{call}` | {seconds / count * 1e9:,.0f} ns | |")
    seconds = best_seconds(partial(display.show, machine.ram))
    print(f"| The display stage | {seconds * 1e6:.1f} µs | 10 µs |")
    machine = debug.load(Launch(asset("sun_skimmer.p8")))
    seconds = best_seconds(partial(machine.trace, Inputs()))
    print(f"| Tracing a frame of Sun Skimmer | {seconds * 1e3:.1f} ms | 100 ms |")


if __name__ == "__main__":
    main()
