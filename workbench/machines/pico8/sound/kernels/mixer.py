"""The one entry point: runs ticks, and records each channel and their sum."""

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import compiled, helper
from workbench.machines.pico8.sound.kernels.filters import apply_filters
from workbench.machines.pico8.sound.kernels.sequencer import begin_pattern, clock, step_all
from workbench.machines.pico8.sound.kernels.state import (
    CHANNELS,
    EFFECT,
    FORCE_SLOW,
    INSTRUMENT,
    MUSIC,
    NONE,
    PAUSE,
    TICK,
    Ram,
    Record,
    Records,
)
from workbench.machines.pico8.sound.kernels.tones import read_tone
from workbench.machines.pico8.sound.kernels.waves import (
    PHASER,
    Signal,
    Tables,
    generate,
    phaser_ratio,
)

# Samples over which a tone gives way to a different one, so that there is no click.
BLEND = 64
# Ticks after which an echo is below the last bit, and in which an empty echo line fills up.
_ECHO_LIFE, _QUIET_LIFE = 64, 6
# Past this level the output grows a fifth as fast, so that loud chords do not crackle.
_KNEE, _LOUDEST = np.int32(24576), np.int32(32767)


@helper
def _clipped(sample: np.int32) -> np.int32:
    """Soften a sample that is too loud.

    All in 32 bits and with no branch, so that it is done on several samples at once.
    """
    held = min(max(sample, np.int32(-_KNEE)), _KNEE)
    eased = np.int32(held + np.int32(np.float32(np.int32(sample - held)) * np.float32(0.2)))
    return min(max(eased, np.int32(-_LOUDEST)), _LOUDEST)


@helper
def _choose_tone(ram: Ram, cursors: Records, song: Record, channel: int, tone: Record) -> None:
    cursor = cursors[EFFECT + channel]
    tone.gain = tone.end_gain = 1.0
    if cursor.sfx == NONE:
        cursor = cursors[MUSIC + channel]
        tone.gain, tone.end_gain = song.volume, min(max(song.volume + song.fade, 0.0), 1.0)
    if cursor.sfx == NONE or ram[PAUSE] == 1:
        tone.gain = tone.end_gain = 0.0
        return
    ticks = clock(ram, channel)
    scale = ticks / 2 if ram[FORCE_SLOW] >> (4 + channel) & 1 else ticks
    read_tone(ram, cursor, cursors[INSTRUMENT + channel], ticks, scale, tone)


@helper
def _sound(
    ram: Ram, tables: Tables, tone: Record, last: Record, voice: Record, out: Signal, tail: Signal
) -> None:
    """Fill `out` with the tone, blended in from the last one if they do not join up."""
    generate(ram, tables, tone, voice, out)
    same_shape = tone.wave == last.wave and tone.buzz == last.buzz and tone.detune == last.detune
    if not same_shape or abs(tone.gain - last.end_gain) > 1e-6:
        last.pitch, last.gain = last.end_pitch, last.end_gain
        generate(ram, tables, last, voice, tail)
        for index in range(BLEND):
            out[index] += (tail[index] - out[index]) * np.float32(1 - index / BLEND)
    cycles = (tone.pitch + tone.end_pitch) / 2 * TICK
    voice.phase += cycles
    if tone.wave == PHASER:
        voice.phaser_lag += cycles * (1 - phaser_ratio(tone))


@compiled
def run(
    ram: Ram,
    cursors: Records,
    songs: Records,
    tones: Records,
    voices: Records,
    tables: Tables,
    tape: NDArray[np.int16],
    heard: int,
    ahead: int,
    ticks: int,
    audible: bool,
) -> bool:
    """Run whole ticks, and tell whether anything is still playing.

    The tape has a row for each channel and one for their sum. Its `ahead` samples that follow the
    `heard` ones (silence, if that is NONE) move to the front, and the new ticks come after them.
    """
    song = songs[0]
    if song.pattern != NONE and song.length == 0:
        begin_pattern(ram, cursors, song)
    if audible:
        for row in range(CHANNELS + 1):
            for index in range(ahead):
                tape[row, index] = 0 if heard == NONE else tape[row, np.uint64(heard + index)]
    out, tail, mix = (
        np.empty(TICK, np.float32),
        np.empty(BLEND, np.float32),
        np.empty(TICK, np.int32),
    )
    for tick in range(ticks):
        if audible:
            start = ahead + tick * TICK
            for index in range(TICK):
                mix[index] = 0
            for channel in range(CHANNELS):
                tone, voice = tones[channel], voices[channel]
                tones[CHANNELS] = tone
                _choose_tone(ram, cursors, song, channel, tone)
                _play(ram, tables, channel, tone, tones[CHANNELS], voice, out, tail)
                for index in range(TICK):
                    sample = np.int32(out[index])
                    mix[index] += sample
                    tape[channel, np.uint64(start + index)] = _clipped(sample)
            for index in range(TICK):
                tape[CHANNELS, np.uint64(start + index)] = _clipped(mix[index])
        if ram[PAUSE] != 1:
            step_all(ram, cursors, song)
    playing = song.pattern != NONE
    for channel in range(CHANNELS):
        playing |= cursors[EFFECT + channel].sfx != NONE or voices[channel].ringing > 0
    return bool(playing)


@helper
def _play(
    ram: Ram,
    tables: Tables,
    channel: int,
    tone: Record,
    last: Record,
    voice: Record,
    out: Signal,
    tail: Signal,
) -> None:
    sounding = tone.gain > 0 or tone.end_gain > 0
    if sounding or voice.ringing > 0:
        _sound(ram, tables, tone, last, voice, out, tail)
        echoes = apply_filters(ram, channel, tone, voice, out)
        if sounding:
            voice.ringing = _ECHO_LIFE if echoes else _QUIET_LIFE
        voice.ringing -= 1
    else:
        for index in range(TICK):
            out[index] = 0
