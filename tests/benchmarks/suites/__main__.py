"""Scores the PICO-8 engine on public suites: python -m tests.benchmarks.suites FOLDER [NAME...]

FOLDER holds clones of the repositories below, as OWNER/NAME. With NAMEs, only the suites whose
titles hold one of them run. The table is followed by each check that failed.
"""

import sys
from pathlib import Path

from tests.benchmarks.suites import celeste, cycles, printouts, screenshots, sound

# A suite takes its repositories, and yields each check's name and what is wrong, if anything.
SUITES = {
    "Screenshots": (screenshots.checks, "jtothebell/fake-08"),
    "Numbers as text": (printouts.numbers, "akd-io/pico8"),
    "Built-in names": (printouts.built_ins, "akd-io/pico8"),
    "Readings of stat(1), within 6%": (cycles.checks, "akd-io/pico8"),
    "femto8's test cart": (printouts.femto8, "benbaker76/femto8"),
    "open8's tests": (printouts.open8, "ngagesdk/open8"),
    "yocto-8's carts": (printouts.yocto8, "yocto-8/yocto-8"),
    "Minified carts": (printouts.shrinko8, "thisismypassport/shrinko8"),
    "Celeste's speed runs": (celeste.checks, "CelesteClassic/tasdatabase", "benbaker76/femto8"),
    "Exported sounds": (sound.checks, "lemon32767/ccleste", "benbaker76/femto8"),
}


def main(folder, *names):
    print("| Suite | From | Passed |\n|---|---|--:|")
    failures = []
    for title, (suite, *repositories) in SUITES.items():
        if names and not any(name.lower() in title.lower() for name in names):
            continue
        missing = [name for name in repositories if not Path(folder, name).is_dir()]
        results = [] if missing else list(suite(*(Path(folder, name) for name in repositories)))
        failed = [f"{title}: {name}: {problem}" for name, problem in results if problem]
        score = (
            f"needs {missing[0]}" if missing else f"{len(results) - len(failed)} of {len(results)}"
        )
        print(f"| {title} | {repositories[0]} | {score} |", flush=True)
        failures += failed
    print("", *failures, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
