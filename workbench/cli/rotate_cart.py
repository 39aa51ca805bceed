"""What `workbench rotate` does for PICO-8: Lua, a demo, a write into a cart, and the costs."""

from pathlib import Path

import typer

from workbench.cli import common
from workbench.cli.common import parse_numbers, progress_bar, say
from workbench.cli.rotate_request import Opened
from workbench.errors import WorkbenchError
from workbench.formats.sheets import suffix_of
from workbench.p8lua.limits import LIMITS, UNITS
from workbench.rotate.methods import METHODS
from workbench.rotate.pico8.cart_write import Choices, Target, Way
from workbench.rotate.pico8.costs import BAKED, Cost, compare_costs, measure
from workbench.rotate.pico8.live_lua import live_routine
from workbench.rotate.pico8.names import check_name
from workbench.rotate.pico8.packed_lua import packed_routine
from workbench.rotate.pico8.placing import DoubtfulRoom
from workbench.rotate.pico8.tiles import SHEET_TILES
from workbench.rotate.reel import turn_reel
from workbench.rotate.setups import Setup
from workbench.rotate.sheet import Sheet
from workbench.runner.trials import printouts, rehearsals


def parse_tile(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    i, j = parse_numbers("--at", text, "8,4")
    if not {i, j} <= set(range(SHEET_TILES)):
        raise WorkbenchError(f"--at: expected two whole numbers from 0 to 15, found {text!r}")
    return int(i), int(j)


def save_lua(sprite: Opened, baking: bool, output: Path, name: str, force: bool) -> None:
    _, sheet, setup, puppet = sprite
    if name:
        check_name(name)
    is_cart = suffix_of(output) == ".p8"
    outputs = common.plan_outputs([output], sprite.reads, force, [output] * is_cart)
    if baking:
        routine = packed_routine(turn_reel(puppet, setup, True), sheet, setup, name)
    else:
        routine = live_routine(sheet, setup, name)
    data = routine.demo(setup.angle) if is_cart else routine.snippet(setup.angle).encode()
    common.write_outputs(outputs, {output: data})
    typer.echo(f"{output}: {routine.size.tokens} tokens")
    if routine.remark:
        say(f"{output}: {routine.remark}")


def write_into_cart(sprite: Opened, output: Path, name: str, choices: Choices) -> None:
    _, sheet, setup, puppet = sprite
    target, reel = Target(output, sheet, setup, name), None
    what = setup.method.function
    if choices.way is not Way.LIVE:
        with progress_bar("Turning") as report:
            reel = turn_reel(puppet, setup, True, report)
        what = f"{setup.directions} directions"
    try:
        with rehearsals({}) as rehearse:
            change = target.plan(choices, reel, rehearse)
    except DoubtfulRoom as error:
        raise WorkbenchError(f"{error}. To take them all the same, add --any-blank") from error
    if change.after == change.before:
        typer.echo(f"{output}: up to date")
        return
    with printouts() as run:
        share = measure(run, change.routine)
    backup, tiles = change.commit(), change.addition.tiles
    where = f"in {tiles} tiles" if tiles else choices.way.lower()
    replacing = f", in place of the earlier {change.name}" * change.replaces
    typer.echo(f"{output}: {what}, {where}{replacing}; the old cart is {backup.name}")
    for unit, more, size, limit in zip(UNITS, change.growth, change.size, LIMITS, strict=True):
        typer.echo(f"{more:+8,} {unit}, now {size:,} of {limit:,}")
    typer.echo(f"{share:8.1%} of a 60 fps frame for each draw")
    typer.echo(f"draw it with {change.addition.usage(change.name)}")
    if change.addition.remark:
        say(f"{output}: {change.addition.remark}")
    if setup.rig.motions:
        typer.echo(common.harmless(f"its frames are {puppet.contents}"))


def print_costs(sheet: Sheet, setup: Setup) -> None:
    with printouts() as run, progress_bar("Measuring") as report:
        costs = compare_costs(run, sheet, setup, report)
    typer.echo(
        f"{'method':<12}{'tokens':>6}{'characters':>12}{'compressed':>12}"
        f"{'30 fps':>9}{'60 fps':>9}  needs"
    )
    for key in (*METHODS, BAKED):
        label = f"{BAKED} {setup.directions}" if key == BAKED else key
        cost = costs.get(key, "baked frames only")
        if isinstance(cost, Cost):
            shares = f"{cost.share_at(30):>9.1%}{cost.share_at(60):>9.1%}"
            size = "{:>6}{:>12}{:>12}".format(*cost.size)
            typer.echo(f"{label:<12}{size}{shares}  {cost.space}")
        else:
            typer.echo(f"{label:<12}{'-':>6}{'-':>12}{'-':>12}{'-':>9}{'-':>9}  {cost}")
    typer.echo("CPU is an estimate for one call, measured at 16 angles. The highest is shown.")
