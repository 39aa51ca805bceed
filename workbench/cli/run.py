"""`workbench run`: run a cart or a Riko4 program with no display."""

import itertools
import json
import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from workbench.cli.common import (
    Force,
    flag,
    harmless,
    new_app,
    option,
    plan_outputs,
    progress_bar,
    write_outputs,
)
from workbench.console import SAMPLE_RATE, Fault, Frame, Inputs, Kind, Launch
from workbench.console.debugging import RunProfile, profile_table
from workbench.console.kinds import machine_of
from workbench.errors import WorkbenchError, about
from workbench.pixels.image import IndexedImage
from workbench.runner.batch import Outcome, held_buttons, parse_buttons, run_batch
from workbench.runner.process import Runner
from workbench.runner.recording import REFRESH_RATES, encode_recording, for_program, read_recording
from workbench.runner.tape import Player, Saving, Tape

DEFAULT_FRAMES = 60
GIF_FRAMES_LIMIT = 10_000
WAV_FRAMES_LIMIT = 500_000
# 2024-01-01 00:00 UTC.
FIXED_DATE = 1_704_067_200

app = new_app()


@app.command()
def run(
    file: Annotated[Path, typer.Argument(help="A cart, a Lua program or Riko4's scripts folder.")],
    frames: Annotated[int | None, option("How many to run: 60, or all of --replay.", "N")] = None,
    seed: Annotated[int | None, option("For the random numbers. 0 unless given.", "S")] = None,
    buttons: Annotated[str, option("Each mask is held until the next.", "FRAME:MASK,...")] = "",
    png: Annotated[Path | None, option("Save the last frame.", "OUT")] = None,
    gif: Annotated[Path | None, option("Save every frame.", "OUT")] = None,
    wav: Annotated[Path | None, option("Save the sound.", "OUT")] = None,
    stats: Annotated[Path | None, option("Save the machine's times as JSON.", "OUT")] = None,
    machine: Annotated[Kind | None, option("Override the choice of machine.")] = None,
    system: Annotated[Path | None, option("Run on this Riko4 scripts folder.", "FOLDER")] = None,
    refresh_rate: Annotated[int | None, option("Riko4: 30, 60 (default) or 144.", "HZ")] = None,
    saves: Annotated[bool, flag("--saves", "Read and write save data.")] = False,
    record: Annotated[Path | None, option("Save the run as a recording.", "OUT")] = None,
    replay: Annotated[Path | None, option("Play this recording.", "FILE")] = None,
    verify: Annotated[bool, flag("--verify", "Fail where --replay differs.")] = False,
    profile: Annotated[bool, flag("--profile", "Print cycles by function.")] = False,
    force: Force = False,
) -> None:
    """Run a PICO-8 cart or a Riko4 program as fast as it goes. What it prints goes to stdout.

    Button masks: 1 left, 2 right, 4 up, 8 down, 16 O, 32 X, 64 pause; times 256 for player 2.
    """
    inputs: Iterable[Inputs]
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
        tape, inputs = Tape.blank(launch, saves), held_buttons(parse_buttons(buttons))
    frames = len(tape) or DEFAULT_FRAMES if frames is None else frames
    check_frames(frames, bool(gif), bool(wav))
    outputs = plan_outputs([png, gif, wav, stats, record], [file, replay], force)
    if profile and not machine_of(tape.launch).debugger:
        raise WorkbenchError(f"{file}: --profile works with PICO-8 carts only")

    saving = Saving.NOW if saves else Saving.NEVER
    collector = Collector(bool(gif), bool(wav))
    files: dict[Path, bytes] = {}
    recorded = tape.rewound() if record else None
    try:
        with Runner() as runner, closing(Player(runner, tape, saving, profile)) as player:
            outputs.reading(player.machine.sources)
            chosen = itertools.islice(inputs, frames)
            outcome = run_batch(player, chosen, collector.add, recorded, verify)
            if profile:
                print_profile(player)
            if record and recorded and not (verify and player.divergence is not None):
                files[record] = encode_recording(
                    record, replace(recorded, saves=player.used_saves())
                )
            outputs.reading(player.machine.call("files_read"))
    except WorkbenchError as error:
        raise WorkbenchError(harmless(str(error))) from error
    write_outputs(outputs, files | collector.files(outcome, png, gif, wav, stats))
    if player.divergence is not None:
        differs = f"{replay}: frame {player.divergence} differs from the recording"
        if verify:
            raise WorkbenchError(differs)
        typer.echo(differs, err=True)
    if verify and outcome.frames < min(frames, len(tape)):
        raise WorkbenchError(f"{replay}: frame {outcome.frames} differs: the program has ended")
    if outcome.last.fault:
        raise WorkbenchError(describe(outcome.last.fault))
    if verify:
        typer.echo(f"{min(outcome.frames, len(tape))} frames match the recording", err=True)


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


def check_frames(frames: int, gif: bool, wav: bool) -> None:
    limit = GIF_FRAMES_LIMIT if gif else WAV_FRAMES_LIMIT if wav else 1_000_000_000
    if not 1 <= frames <= limit:
        purpose = " for a GIF" if gif else " for a WAV" if wav else ""
        raise WorkbenchError(f"expected 1 to {limit:,} frames{purpose}, found {frames:,}")


def describe(fault: Fault) -> str:
    calls = [f"  in {name} ({where.path.name}:{where.line})" for name, where in fault.stack]
    shown = calls if len(calls) <= 12 else [*calls[:8], "  ...", *calls[-3:]]
    return harmless("\n".join([str(fault), *shown]))


def print_profile(player: Player) -> None:
    typer.echo(harmless(profile_table(player.machine.call("answer", RunProfile()))))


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
        self,
        outcome: Outcome,
        png: Path | None,
        gif: Path | None,
        wav: Path | None,
        stats: Path | None,
    ) -> dict[Path, bytes]:
        from workbench.formats.pictures import encode_gif, encode_png
        from workbench.formats.wav import encode_wav

        files = {}
        if png:
            files[png] = encode_png(outcome.last.image())
        if gif:
            with progress_bar("Writing the GIF") as report:
                files[gif] = encode_gif(self.pictures, self.seconds, report)
        if wav:
            files[wav] = encode_wav(np.concatenate(self.sound), SAMPLE_RATE)
        if stats:
            files[stats] = json.dumps(outcome.stats(), indent=1).encode() + b"\n"
        return files
