"""What a cart asks of the sound hardware, and the samples that come of it."""

import numpy as np
from numpy.typing import NDArray

from workbench.machines.pico8.sound.kernels import mixer, state, waves
from workbench.machines.pico8.sound.kernels.state import CHANNELS, MUSIC, NONE, NOTES, TICK
from workbench.machines.pico8.sound.text import parse

STOP, RELEASE = -1, -2
# As a channel: wherever the sound is playing, stop it.
SILENCE = -2

_ALL = range(CHANNELS)
_SCRATCH_SOUNDS = (63, 62, 61, 60)


class Synth:
    """Plays the sounds and music in `ram` as they are at each tick, so a cart may poke them.

    Ticks are made whole and up to one ahead, so a command is heard from the start of the next.
    """

    def __init__(self, ram: NDArray[np.uint8]) -> None:
        self._ram = ram
        self._cursors = np.zeros(3 * CHANNELS, state.CURSOR)
        self._playing = self._cursors["sfx"]
        self._songs = np.zeros(1, state.SONG)
        self._song = self._songs[0]
        # One more than there are channels, for the tone that is being replaced.
        self._tones = np.zeros(CHANNELS + 1, state.TONE)
        self._voices = np.zeros(CHANNELS, state.VOICE)
        self._voices["seed"] = _ALL
        self._tables = waves.build_tables()
        self._tape = np.zeros((CHANNELS + 1, 6 * TICK), np.int16)
        # How much of the tape the last render used: NONE if it holds nothing.
        self._heard = NONE
        self._ahead = 0
        self._last_count = 0
        self._reserved = 0
        self.stop_all()
        self._busy = False

    def stop_all(self) -> None:
        self._playing[:] = NONE
        self._song["pattern"] = NONE

    @property
    def is_playing(self) -> bool:
        return bool(self._song["pattern"] != NONE or (self._playing[:CHANNELS] != NONE).any())

    def sfx(self, n: int, channel: int = -1, offset: int = 0, length: int = 0) -> int:
        """Play, stop or release a sound effect. Return the channel it plays on, or -1."""
        if channel >= CHANNELS or not RELEASE <= n < 64:
            return NONE
        if n < 0:
            chosen = slice(CHANNELS) if channel < 0 else channel
            if n == STOP:
                self._playing[chosen] = NONE
            else:
                self._cursors["looping"][chosen] = False
            return NONE
        if channel == SILENCE:
            effects = self._playing[:CHANNELS]
            effects[effects == n] = NONE
            return NONE
        if channel < 0:
            channel = self._choose_channel(n)
        if channel == NONE or offset >= NOTES:
            return NONE
        notes = min(max(length, 0), 0x7FFF)
        self._cursors[channel] = n, max(offset, 0), 0, notes, True, state.MIDDLE_KEY
        self._busy = True
        return channel

    def _choose_channel(self, n: int) -> int:
        """Prefer the channel that has this sound, then an idle one, then one of the music's."""
        playing: list[int] = self._playing.tolist()
        reserved = 0 if self._song["pattern"] == NONE else self._reserved

        def cost(channel: int) -> tuple[int, int]:
            effect = playing[channel]
            if effect == n:
                return 0, channel
            if effect == NONE:
                return 1 if playing[MUSIC + channel] == NONE else 2, channel
            # The quickest sound is the least loss.
            speed = self._ram[state.SOUNDS + effect * state.SOUND_SIZE + state.SPEED]
            return 3 + int(speed), -channel

        return min((c for c in _ALL if not reserved >> c & 1), key=cost, default=NONE)

    def music(self, n: int, fade_ms: int = 0, mask: int = 0) -> None:
        """Start at pattern `n`, or stop if it is negative. `mask` reserves channels."""
        ticks = min(max(fade_ms, 0), 1 << 30) / 1000 * state.RATE / TICK
        if n < 0 and ticks and self._song["volume"] > 0:
            self._song["fade"] = -self._song["volume"] / ticks
        elif n < 0:
            self._song["pattern"] = NONE
            self._playing[MUSIC : MUSIC + CHANNELS] = NONE
        elif n < 64:
            volume, fade = (0, 1 / ticks) if ticks else (1, 0)
            self._songs[0] = n, 0, 0, 0, 0, volume, fade
            self._reserved = mask & 15
            self._run(0, audible=False)

    def stat(self, n: int) -> int | bool:
        """Answer queries 46 to 57, and their older names 16 to 26."""
        query = n + 30 if 16 <= n <= 26 else n
        if 46 <= query <= 53:
            channel = (query - 46) % CHANNELS
            index = MUSIC + channel if self._playing[channel] == NONE else channel
            sfx, note = self._cursors.item(index)[:2]
            return int(sfx if query < 50 or sfx == NONE else min(note, NOTES - 1))
        pattern, played, tick = self._songs.item(0)[:3]
        if 54 <= query <= 56:
            return NONE if pattern == NONE else int((pattern, played, tick)[query - 54])
        return bool(pattern != NONE) if query == 57 else 0

    def play_text(self, text: bytes, start: int) -> int:
        """Obey the `\\a` command that begins at `text[start]`; return where printing resumes."""
        start = min(max(start, 0), len(text))
        end = text.find(b" ", start)
        sfx, data = parse(text[start:] if end < 0 else text[start:end])
        if sfx is None:
            playing = self._playing[: MUSIC + CHANNELS].tolist()
            sfx = next((n for n in _SCRATCH_SOUNDS if n not in playing), _SCRATCH_SOUNDS[-1])
        if data:
            address = state.SOUNDS + sfx * state.SOUND_SIZE
            self._ram.data[address : address + len(data)] = data
        self.sfx(sfx)
        return len(text) if end < 0 else end + 1

    def render(self, count: int) -> NDArray[np.int16]:
        """Return the next `count` samples."""
        self._last_count = count = max(count, 0)
        if not self._busy:
            self._heard, self._ahead = NONE, (self._ahead - count) % TICK
            return np.zeros(count, np.int16)
        if count + TICK > self._tape.shape[1]:
            self._tape = np.pad(self._tape, ((0, 0), (0, count + TICK - self._tape.shape[1])))
        self._run(count, audible=True)
        self._heard = count
        return self._tape[CHANNELS, :count].copy()

    def skip(self, count: int) -> None:
        """Move on as `render` does, without making the samples."""
        self._heard = NONE
        if self._busy:
            self._run(max(count, 0), audible=False)
        else:
            self._ahead = (self._ahead - max(count, 0)) % TICK

    def scopes(self) -> NDArray[np.int16]:
        """Return each channel's share of the last render, shaped (4, count)."""
        if self._heard == NONE:
            return np.zeros((CHANNELS, self._last_count), np.int16)
        return self._tape[:CHANNELS, : self._heard].copy()

    def _run(self, count: int, audible: bool) -> None:
        ticks, ahead = divmod(self._ahead - count, TICK)
        self._busy = mixer.run(
            self._ram,
            self._cursors,
            self._songs,
            self._tones,
            self._voices,
            self._tables,
            self._tape,
            self._heard,
            self._ahead,
            -ticks,
            audible,
        )
        self._ahead = ahead
