"""`workbench run`: run a cart or a Riko4 program with no display."""

import itertools
import json
import math
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from workbench.cli.common import (
    AllowFolders,
    Force,
    flag,
    harmless,
    new_app,
    option,
    plan_outputs,
    progress_bar,
    say,
    write_outputs,
)
from workbench.cli.streams import reader_has_left
from workbench.console import SAMPLE_RATE, Fault, Frame, Inputs, Kind, Launch
from workbench.console.debugging import RunProfile, profile_table
from workbench.console.kinds import machine_of, resolve, save_folder
from workbench.errors import WorkbenchError, about
from workbench.p8lua.limits import LIMITS, UNITS, code_size
from workbench.pixels.image import IndexedImage
from workbench.recordings.replay_files import (
    REFRESH_RATES,
    SUFFIX,
    encode_recording,
    for_program,
    read_recording,
)
from workbench.recordings.tape import CORRECTED, Tape
from workbench.runner import operations
from workbench.runner.batch import Batch, held_buttons, parse_buttons
from workbench.runner.debug.operations import start_profile
from workbench.runner.game import FIXED_DATE
from workbench.runner.process import Machine, Runner
from workbench.runner.run import limit_warnings
from workbench.saves.backups import offers_for
from workbench.saves.keeper import Keeper
from workbench.saves.overlays import with_saves

DEFAULT_FRAMES = 60
GIF_FRAMES_LIMIT = 10_000
WAV_FRAMES_LIMIT = 500_000
FRAMES_LIMIT = 1_000_000_000
LARGEST_SCALE = 16
USE_OFFER = "open the program in the window to use it"

app = new_app()


@app.command()
def run(
    file: Annotated[
        Path, typer.Argument(help="A cart, a Lua program, Riko4's scripts folder or a recording.")
    ],
    frames: Annotated[int | None, option("How many to run: 60, or all of --replay.", "N")] = None,
    until_exit: Annotated[bool, flag("--until-exit", "Run to the program's end, or fail.")] = False,
    time_limit: Annotated[float, option("For --until-exit.", "SECONDS")] = 30,
    strict: Annotated[bool, flag("--strict", "Fail if a cart is over PICO-8's limits.")] = False,
    seed: Annotated[int | None, option("For the random numbers. 0 unless given.", "S")] = None,
    buttons: Annotated[str, option("Each mask is held until the next.", "FRAME:MASK,...")] = "",
    png: Annotated[Path | None, option("Save the last frame.", "OUT")] = None,
    gif: Annotated[Path | None, option("Save every frame.", "OUT")] = None,
    scale: Annotated[int, option("Enlarge the PNG and the GIF.", "N")] = 1,
    wav: Annotated[Path | None, option("Save the sound.", "OUT")] = None,
    stats: Annotated[Path | None, option("Save the times and the CPU use as JSON.", "OUT")] = None,
    machine: Annotated[Kind | None, option("Override the choice of machine.")] = None,
    system: Annotated[Path | None, option("Run on this Riko4 scripts folder.", "FOLDER")] = None,
    refresh_rate: Annotated[int | None, option("Riko4: 30, 60 (default) or 144.", "HZ")] = None,
    saves: Annotated[bool, flag("--saves", "Read and write save data.")] = False,
    record: Annotated[Path | None, option("Save the run as a recording.", "OUT")] = None,
    replay: Annotated[Path | None, option("Play this recording.", "FILE")] = None,
    verify: Annotated[bool, flag("--verify", "Fail where --replay differs.")] = False,
    profile: Annotated[bool, flag("--profile", "Print cycles by function.")] = False,
    _allowed: AllowFolders = None,
    force: Force = False,
) -> None:
    """Run a PICO-8 cart or a Riko4 program as fast as it goes. What it prints goes to stdout.

    Button masks: 1 left, 2 right, 4 up, 8 down, 16 O, 32 X, 64 pause; times 256 for player 2.
    """
    inputs: Iterable[Inputs]
    if file.suffix.lower() == SUFFIX:
        if replay:
            raise WorkbenchError(
                f"{file} is a recording already: name its program, or drop --replay"
            )
        replay, file = file, program_of(file)
    if replay:
        if buttons or saves or (seed, refresh_rate, machine) != (None, None, None):
            raise WorkbenchError(
                "a recording has its own --buttons, --seed, --saves, --machine and --refresh-rate"
            )
        tape = recording_for(replay, file, system)
        inputs = itertools.chain(tape.inputs, itertools.repeat(Inputs()))
    elif verify:
        raise WorkbenchError("--verify checks a recording: name one with --replay")
    else:
        rate = 60 if refresh_rate is None else refresh_rate
        launch = Launch(file, seed or 0, FIXED_DATE, system=system, refresh_rate=rate, kind=machine)
        check_launch(launch)
        launch, notices = with_saves(resolve(launch)) if saves else (resolve(launch), [])
        tape, inputs = Tape.blank(launch), held_buttons(parse_buttons(buttons))
        for offer in offers_for(save_folder(launch), launch.path, tape.digest) if saves else ():
            notices.append(f"a save that could not be written is in {offer.backup}; {USE_OFFER}")
        for notice in notices:
            say(notice)
    limit = GIF_FRAMES_LIMIT if gif else WAV_FRAMES_LIMIT if wav else FRAMES_LIMIT
    if frames is None:
        frames = limit if until_exit else len(tape) or DEFAULT_FRAMES
    check_ranges(frames, limit, scale, time_limit)
    outputs = plan_outputs([png, gif, wav, stats, record], [file, replay], force)
    if profile and not machine_of(tape.launch).debugger:
        raise WorkbenchError(f"{file}: --profile works with PICO-8 carts only")

    keeper = Keeper(save_folder(tape.launch), tape.launch.saves) if saves else None
    collector = Collector(bool(gif), bool(wav))
    only_prints = not (outputs.paths or saves or verify)
    try:
        with Runner() as runner:
            console = runner.load(tape.launch, debuggable=profile)
            outputs.reading(console.news.sources)
            if profile:
                console.call(start_profile)
            batch = Batch(console, tape, bool(record), keeper)
            deadline = time.perf_counter() + time_limit if until_exit else math.inf
            for frame in batch.play(itertools.islice(inputs, frames)):
                collector.add(frame)
                if (verify and batch.divergence) or time.perf_counter() > deadline:
                    break
                if only_prints and reader_has_left():
                    return
            batch.catch_up()
            if profile:
                print_profile(console)
    except WorkbenchError as error:
        raise WorkbenchError(harmless(str(error))) from error
    finally:
        if keeper and (backup := keeper.put_aside(tape.launch.path, tape.digest)):
            cause = keeper.error or "the save data changed on disk meanwhile"
            say(f"{cause}; this run's copy is in {backup}")
    outputs.reading(console.news.files_read)
    files, disclosure = collector.files(frame, png, gif, wav, scale), ""
    if stats:
        files[stats] = json.dumps(batch.stats(), indent=1).encode() + b"\n"
    if record and batch.recorded and not (verify and batch.divergence):
        recording = batch.recorded.shareable(console.news.saves_used)
        files[record], disclosure = encode_recording(record, recording), recording.disclosure
    write_outputs(outputs, files)
    if disclosure:
        say(f"{record}: {disclosure}")
    warnings = limit_warnings(console)
    for warning in warnings:
        say(warning)
    if replay:
        report_replay(replay, tape, batch, min(frames, len(tape)), verify)
    report_ending(file, frame, batch.frames, until_exit)
    if verify:
        say(f"{min(batch.frames, len(tape))} frames match the recording")
    if strict and warnings:
        raise typer.Exit(1)


def report_replay(replay: Path, tape: Tape, batch: Batch, wanted: int, verify: bool) -> None:
    if batch.divergence:
        differs = "{}: frame {} differs from the recording, in {}".format(replay, *batch.divergence)
        differs += f". {CORRECTED}" * tape.predates_corrections
        if verify:
            raise WorkbenchError(differs)
        say(differs)
    if verify and batch.frames < wanted:
        raise WorkbenchError(f"{replay}: frame {batch.frames} differs: the program has ended")


def report_ending(file: Path, last: Frame, frames: int, must_end: bool) -> None:
    if last.fault:
        raise WorkbenchError(describe(last.fault))
    if must_end and not last.ended:
        raise WorkbenchError(
            f"{file}: it was still running after {frames:,} frames, so it was stopped"
        )
    if last.starting:
        say(
            f"{file}: after {frames:,} frames it is still in its top-level code or _init; "
            "--until-exit runs it to its end"
        )


def program_of(replay: Path) -> Path:
    program = read_recording(replay).launch.path
    if not os.path.exists(program):  # noqa: PTH110
        advice = f"name it, as in: workbench run PROGRAM --replay {replay}"
        raise WorkbenchError(harmless(f"{replay}: its program is not at {program}; {advice}"))
    return program


def recording_for(replay: Path, file: Path, system: Path | None) -> Tape:
    tape = read_recording(replay)
    try:
        with about(replay):
            tape, changed = for_program(tape, file, system)
    except WorkbenchError as error:
        raise WorkbenchError(harmless(str(error))) from error
    if changed:
        typer.echo(f"{file} has changed since the recording, or is another cart", err=True)
    return tape


def check_launch(launch: Launch) -> None:
    if launch.refresh_rate not in REFRESH_RATES:
        raise WorkbenchError(
            f"expected a refresh rate of 30, 60 or 144, found {launch.refresh_rate}"
        )
    if not -(1 << 31) <= launch.seed < 1 << 32:
        raise WorkbenchError(f"expected a seed that fits 32 bits, found {launch.seed}")


def check_ranges(frames: int, limit: int, scale: int, seconds: float) -> None:
    if not 1 <= frames <= limit:
        purpose = {GIF_FRAMES_LIMIT: " for a GIF", WAV_FRAMES_LIMIT: " for a WAV"}.get(limit, "")
        raise WorkbenchError(f"expected 1 to {limit:,} frames{purpose}, found {frames:,}")
    if not 1 <= scale <= LARGEST_SCALE:
        raise WorkbenchError(f"expected a scale of 1 to {LARGEST_SCALE}, found {scale}")
    if not seconds > 0:
        raise WorkbenchError(f"expected a time limit above 0, found {seconds:g}")


def describe(fault: Fault) -> str:
    calls = [f"  in {name} ({where.path.name}:{where.line})" for name, where in fault.stack]
    shown = calls if len(calls) <= 12 else [*calls[:8], "  ...", *calls[-3:]]
    return harmless("\n".join([str(fault), *shown]))


def print_profile(console: Machine) -> None:
    typer.echo(harmless(profile_table(console.call(operations.answer, RunProfile()))))
    sizes = zip(code_size(next(iter(console.carts.values())).code), LIMITS, UNITS, strict=True)
    typer.echo(", ".join(f"{count:,} of {limit:,} {unit}" for count, limit, unit in sizes))


class Collector:
    """Prints the log as it comes, and keeps the pictures and the sound if they are wanted."""

    def __init__(self, keep_pictures: bool, keep_sound: bool) -> None:
        self._keep_pictures, self._keep_sound = keep_pictures, keep_sound
        self.pictures: list[IndexedImage] = []
        self.seconds: list[float] = []
        self.sound: list[NDArray[np.int16]] = []

    def add(self, frame: Frame) -> None:
        for line in frame.log:
            stream = sys.stderr if line.notice else sys.stdout
            stream.buffer.write(f"{harmless(line.text)}\n".encode())
            stream.buffer.flush()
        if self._keep_pictures:
            self.pictures.append(frame.image())
            self.seconds.append(1 / frame.rate)
        if self._keep_sound:
            self.sound.append(frame.audio)

    def files(
        self, last: Frame, png: Path | None, gif: Path | None, wav: Path | None, scale: int
    ) -> dict[Path, bytes]:
        from workbench.formats.pictures import encode_gif, encode_png
        from workbench.formats.wav import encode_wav

        files = {}
        if png:
            files[png] = encode_png(last.image().enlarged(scale))
        if gif:
            with progress_bar("Writing the GIF") as report:
                files[gif] = encode_gif(self.pictures, self.seconds, report, scale)
        if wav:
            files[wav] = encode_wav(np.concatenate(self.sound), SAMPLE_RATE)
        return files
