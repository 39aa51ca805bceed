"""Damages pictures in every way that repair knows, and in some that it does not.

python -m tests.benchmarks.repair FOLDER... [--rounds N] [--seed N]

It takes the RIFs in the folders, and makes RIFs of their PNGs. Each repair is judged against the
undamaged file, by a reader of its own. It fails if a file with one fault comes back wrong.
"""

import argparse
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.formats.damage import DOUBLE_DAMAGE, SINGLE_DAMAGE, judged
from workbench.errors import FormatError
from workbench.formats.repairs import Unclear, repaired
from workbench.formats.rif import encode_rif, undo_text_mode
from workbench.formats.sheets import load_picture
from workbench.pixels.palettes import RIKO4

COLUMNS = "exact", "whole", "within a row", "left", "unnoticed", "wrong", "left, but on offer"
RIGHT = COLUMNS[:3]


def originals(folders):
    for path in sorted(path for folder in folders for path in folder.iterdir()):
        if path.suffix == ".rif":
            yield path.name, undo_text_mode(path.read_bytes()) or path.read_bytes()
        elif path.suffix == ".png":
            yield path.name, encode_rif(load_picture(path, RIKO4))


def outcomes(original, damaged, lost):
    try:
        data, done = repaired(damaged)
    except Unclear as doubt:
        offers = (each.cause.repaired() for each in doubt.verdict.candidates)
        on_offer = any(judged(original, offer, lost) in RIGHT for offer in offers)
        return ["left", *["left, but on offer"] * on_offer], doubt
    except FormatError as error:
        return ["left"], error
    return [judged(original, data, lost) if done else "unnoticed"], done


def measure(files, kinds, rounds, seed, verbose):
    table, seconds = defaultdict(Counter), []
    for name, original in files:
        for kind, damage in kinds.items():
            seen = {original}
            for round_ in range(rounds):
                damaged, lost, how = damage(
                    original, random.Random(f"{seed} {name} {kind} {round_}")
                )
                if damaged in seen:
                    continue
                seen.add(damaged)
                start = time.process_time()
                results, said = outcomes(original, damaged, lost)
                seconds.append(time.process_time() - start)
                for row in kind, "All":
                    table[row].update([*results, "files"])
                if results == ["wrong"] or (verbose and results[0] not in RIGHT):
                    print(f"{results[0]}: {name}, {how}: {said}", file=sys.stderr)
    print(
        f"\n| Damage | files | right | {' | '.join(COLUMNS)} |\n|---|{'--:|' * (len(COLUMNS) + 2)}"
    )
    for kind in *kinds, "All":
        if counts := table[kind]:
            right = sum(counts[each] for each in RIGHT) / counts["files"]
            cells = " | ".join(str(counts[each]) for each in COLUMNS)
            print(f"| {kind} | {counts['files']} | {right:.1%} | {cells} |")
    seconds.sort()
    print(f"\nCPU a file: median {seconds[len(seconds) // 2]:.3f} s, longest {seconds[-1]:.1f} s")
    return table["All"]["wrong"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the files that were left")
    parser.add_argument("--faults", type=int, default=2, help="1 leaves out the second table")
    options = parser.parse_args()
    files = list(originals(options.folders))
    tables = SINGLE_DAMAGE, DOUBLE_DAMAGE
    tables = tables[: options.faults]
    wrong = [measure(files, each, options.rounds, options.seed, options.verbose) for each in tables]
    sys.exit(bool(wrong[0]))
