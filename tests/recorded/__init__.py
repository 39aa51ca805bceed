"""Numbers that were recorded from the originals, as a JSON value on each line.

glass  Every draw call of @P_Malin's C++ at t = 3.7, on a 640x480 canvas at (10, 20).
spr_r  Arguments of pico-boots' `spr_r`, run on z8lua, and the start of its screen's SHA-256.
rif    Width, height and mask flag of a file of noise, and the same for what Riko4 decodes it as.
"""

import json
from pathlib import Path


def recorded(name):
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text("ascii").splitlines()
    return [json.loads(line) for line in lines]
