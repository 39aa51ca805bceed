"""Moves through sounds and music patterns. This is all of the sound that a cart can observe."""

from workbench.kernels import helper
from workbench.machines.pico8.sound.kernels.state import (
    CHANNELS,
    EFFECT,
    FORCE_SLOW,
    LOOP_END,
    LOOP_START,
    MIDDLE_KEY,
    MUSIC,
    NONE,
    NOTES,
    PATTERNS,
    SOUND_SIZE,
    SOUNDS,
    SPEED,
    Ram,
    Record,
    Records,
    Whole,
)

SLIDE, VIBRATO, DROP, FADE_IN, FADE_OUT, FAST_ARPEGGIO, SLOW_ARPEGGIO = range(1, 8)

# A pattern's flags are the top bits of its first three bytes.
_LOOP_BEGINS, _LOOPS_BACK, _STOPS = 0, 1, 2
_MUTED = 0x40


@helper
def header(ram: Ram, sfx: int) -> tuple[int, int, int]:
    """Return the speed, loop start and loop end."""
    address = SOUNDS + sfx * SOUND_SIZE
    speed, start, end = ram[address + SPEED], ram[address + LOOP_START], ram[address + LOOP_END]
    return max(speed, 1), start, end


@helper
def key_of(note: int) -> int:
    return note & 63


@helper
def wave_of(note: int) -> int:
    return note >> 6 & 7


@helper
def volume_of(note: int) -> int:
    return note >> 9 & 7


@helper
def effect_of(note: int) -> int:
    return note >> 12 & 7


@helper
def note_at(ram: Ram, sfx: int, index: int) -> int:
    """Return a note's bits: key 0-5, wave 6-8, volume 9-11, effect 12-14, custom wave 15."""
    address = SOUNDS + sfx * SOUND_SIZE + 2 * index
    return ram[address] + 256 * ram[address + 1] if index < NOTES else 0


@helper
def clock(ram: Ram, channel: int) -> float:
    """Return how far the channel moves in a tick."""
    return 0.5 if ram[FORCE_SLOW] >> channel & 1 else 1.0


@helper
def rewind(cursor: Record, sfx: int) -> None:
    cursor.sfx = sfx
    cursor.note = 0
    cursor.tick = 0.0
    cursor.notes_left = 0
    cursor.looping = 1
    cursor.previous = MIDDLE_KEY


@helper
def step(ram: Ram, cursor: Record, ticks: float, role: Whole) -> None:
    if cursor.sfx == NONE:
        return
    speed, loop_start, loop_end = header(ram, cursor.sfx)
    cursor.tick += ticks
    if cursor.tick < speed:
        return
    cursor.previous = note_at(ram, cursor.sfx, cursor.note)
    cursor.tick = 0.0
    cursor.note += 1
    cursor.notes_left -= 1
    if cursor.notes_left == 0:
        cursor.sfx = NONE
    elif cursor.looping and loop_end > loop_start:
        if cursor.note >= loop_end:
            cursor.note = loop_start
    elif role == MUSIC:
        # In music, a length only sets the pattern's, and a finished sound keeps its channel.
        cursor.note = min(cursor.note, NOTES)
    elif loop_end == 0 and loop_start > 0:
        if cursor.note >= loop_start:
            cursor.sfx = NONE
    elif cursor.note >= NOTES or (role == EFFECT and _rest_is_silent(ram, cursor)):
        cursor.sfx = NONE


@helper
def _rest_is_silent(ram: Ram, cursor: Record) -> bool:
    for index in range(cursor.note, NOTES):
        if volume_of(note_at(ram, cursor.sfx, index)):
            return False
    slides = effect_of(note_at(ram, cursor.sfx, cursor.note)) == SLIDE
    return not (slides and volume_of(cursor.previous) != 0)


@helper
def begin_pattern(ram: Ram, cursors: Records, song: Record) -> None:
    """Start `song.pattern`, or stop the music if there is no such pattern or it is empty.

    It lasts as long as its leftmost sound that does not loop, or else as its slowest.
    """
    song.tick = 0.0
    song.length = 0
    settled = False
    for channel in range(CHANNELS):
        cursor = cursors[MUSIC + channel]
        cursor.sfx = NONE
        if not 0 <= song.pattern < 64:
            continue
        entry = ram[PATTERNS + 4 * song.pattern + channel]
        if entry & _MUTED:
            continue
        rewind(cursor, entry & 63)
        speed, loop_start, loop_end = header(ram, cursor.sfx)
        length = speed * (loop_start if loop_end == 0 and loop_start > 0 else NOTES)
        loops = loop_end > loop_start
        if not settled and (not loops or length > song.length):
            song.length, song.leader, settled = length, channel, not loops
    if song.length == 0:
        song.pattern = NONE


@helper
def _next_pattern(ram: Ram, pattern: int) -> int:
    if ram[PATTERNS + 4 * pattern + _STOPS] & 128:
        return NONE
    if not ram[PATTERNS + 4 * pattern + _LOOPS_BACK] & 128:
        return pattern + 1
    while pattern > 0 and not ram[PATTERNS + 4 * pattern + _LOOP_BEGINS] & 128:
        pattern -= 1
    return pattern


@helper
def step_all(ram: Ram, cursors: Records, song: Record) -> None:
    for index in range(2 * CHANNELS):
        channel = index % CHANNELS
        step(ram, cursors[index], clock(ram, channel), index - channel)
    if song.pattern == NONE:
        return
    song.tick += clock(ram, song.leader)
    song.volume = min(song.volume + song.fade, 1.0)
    faded = song.volume <= 0 and song.fade < 0
    if faded or song.tick >= song.length:
        song.pattern = NONE if faded else _next_pattern(ram, song.pattern)
        song.played += 1
        begin_pattern(ram, cursors, song)
