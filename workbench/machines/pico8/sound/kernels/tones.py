"""Turns the note under a cursor, with its effect and instrument, into one tick's tone."""

import numpy as np

from workbench.kernels import helper
from workbench.machines.pico8.sound.kernels.sequencer import (
    DROP,
    FADE_IN,
    FADE_OUT,
    FAST_ARPEGGIO,
    SLIDE,
    VIBRATO,
    effect_of,
    header,
    key_of,
    note_at,
    rewind,
    step,
    volume_of,
    wave_of,
)
from workbench.machines.pico8.sound.kernels.state import (
    FILTERS,
    INSTRUMENT,
    MIDDLE_KEY,
    NONE,
    RATE,
    SOUND_SIZE,
    SOUNDS,
    SPEED,
    Ram,
    Record,
)

# Waves 0 to 7 are built in. From here on they are the ones drawn in sounds 0 to 7.
DRAWN = 8

# Cycles a sample for each key. A2, key 33, is 440 Hz.
_PITCHES = 440 / RATE * 2 ** ((np.arange(64) - 33) / 12)
_SEMITONE = 2 ** (1 / 12) - 1
_VIBRATO_TICKS = 16
_CUSTOM = 0x8000
# In the loop start of a sound whose notes are the samples of a wave.
_DRAWN_FLAG = 0x80
_KEY_AND_WAVE = _CUSTOM | 0x1FF


@helper
def _vibrato(ticks: float) -> float:
    turn = ticks / _VIBRATO_TICKS
    return 1 + _SEMITONE * (abs(turn - int(turn) - 0.5) - 0.25)


@helper
def _apply_note(ram: Ram, cursor: Record, ticks: float, tone: Record) -> int:
    """Multiply the cursor's note into the tone, and return that note."""
    note = note_at(ram, cursor.sfx, cursor.note)
    speed = header(ram, cursor.sfx)[0]
    effect = effect_of(note)
    start, end = min(cursor.tick / speed, 1.0), min((cursor.tick + ticks) / speed, 1.0)
    elapsed = cursor.note * speed + cursor.tick
    pitch = end_pitch = _PITCHES[key_of(note)]
    gain = end_gain = volume_of(note) / 7
    if effect == SLIDE:
        rise = pitch - _PITCHES[key_of(cursor.previous)]
        pitch, end_pitch = pitch - rise * (1 - start), pitch - rise * (1 - end)
        if volume_of(cursor.previous):
            rise = gain - volume_of(cursor.previous) / 7
            gain, end_gain = gain - rise * (1 - start), gain - rise * (1 - end)
    elif effect == VIBRATO:
        pitch, end_pitch = pitch * _vibrato(elapsed), pitch * _vibrato(elapsed + ticks)
    elif effect == DROP and not _plays_sound(ram, note):
        pitch, end_pitch = pitch * (1 - start), pitch * (1 - end)
    elif effect == FADE_IN:
        # Fades go in steps, a tick at a time.
        gain = end_gain = gain * start
    elif effect == FADE_OUT:
        gain = end_gain = gain * (1 - start)
    elif effect >= FAST_ARPEGGIO:
        hold = (4 if effect == FAST_ARPEGGIO else 8) // (2 if speed <= 8 else 1)
        index = cursor.note & ~3 | int(elapsed / hold) & 3
        pitch = end_pitch = _PITCHES[note_at(ram, cursor.sfx, index) & 63]
    tone.key += key_of(note)
    tone.pitch *= pitch
    tone.end_pitch *= end_pitch
    tone.gain *= gain
    tone.end_gain *= end_gain
    _add_filters(ram, cursor.sfx, tone)
    return note


@helper
def _add_filters(ram: Ram, sfx: int, tone: Record) -> None:
    filters = ram[SOUNDS + sfx * SOUND_SIZE + FILTERS]
    tone.white |= filters >> 1 & 1
    tone.buzz |= filters >> 2 & 1
    tone.detune = max(tone.detune, filters // 8 % 3)
    tone.reverb = max(tone.reverb, filters // 24 % 3)
    tone.dampen = max(tone.dampen, filters // 72 % 3)


@helper
def _plays_sound(ram: Ram, note: int) -> bool:
    """Tell whether the note's instrument is another sound, rather than a wave of either kind."""
    return note & _CUSTOM != 0 and header(ram, wave_of(note))[1] < _DRAWN_FLAG


@helper
def _retriggers(cursor: Record, instrument: Record, note: int) -> bool:
    if cursor.tick != 0:
        # Music that resumes in mid-note may find another instrument on its channel.
        return bool(instrument.sfx != NONE and instrument.sfx != wave_of(note))
    changed = (note ^ cursor.previous) & _KEY_AND_WAVE != 0 or volume_of(cursor.previous) == 0
    return bool(instrument.sfx != wave_of(note) or changed != (effect_of(note) == DROP))


@helper
def read_tone(
    ram: Ram, cursor: Record, instrument: Record, ticks: float, scale: float, tone: Record
) -> None:
    """Fill in a tone whose gains already hold the channel's volume. `scale` shifts its pitch."""
    tone.key = tone.white = tone.buzz = tone.detune = tone.reverb = tone.dampen = 0
    tone.pitch = tone.end_pitch = scale
    note = _apply_note(ram, cursor, ticks, tone)
    scale = 1.0
    if _plays_sound(ram, note):
        if _retriggers(cursor, instrument, note):
            rewind(instrument, wave_of(note))
        if instrument.sfx == NONE:
            tone.gain = tone.end_gain = 0.0
        else:
            note = _apply_note(ram, instrument, ticks, tone)
            tone.key -= MIDDLE_KEY
            scale /= _PITCHES[MIDDLE_KEY]
            step(ram, instrument, ticks, np.int64(INSTRUMENT))
    tone.wave = wave_of(note)
    if note & _CUSTOM and not _plays_sound(ram, note):
        is_bass = ram[SOUNDS + tone.wave * SOUND_SIZE + SPEED] & 1
        scale *= 0.5 if is_bass else 1.0
        _add_filters(ram, tone.wave, tone)
        tone.wave += DRAWN
    tone.pitch *= scale
    tone.end_pitch *= scale
