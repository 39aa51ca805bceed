"""Celeste's sound effects beside the WAV files that PICO-8 exported from them."""

import wave

import numpy as np

from workbench.formats.cart import load_cart
from workbench.machines.pico8.sound.synth import Synth

MOST_DECIBELS, LEAST_LIKENESS = 1.5, 0.96
TAKES = 8
WINDOW = 512
# A sixth of an octave each, and no narrower than the window resolves.
BAND_STARTS = np.unique(np.geomspace(1, WINDOW // 2, 49).astype(int))[:-1]


def bands(samples):
    """Return the strength of each band of pitch over the whole sound."""
    windows = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[:: WINDOW // 4]
    windows = windows - windows.mean(axis=1, keepdims=True)
    power = abs(np.fft.rfft(windows * np.hanning(WINDOW))) ** 2
    return np.sqrt(np.add.reduceat(power.sum(axis=0), BAND_STARTS))


def compare(ours, theirs):
    """Return how much louder ours is, in decibels, and the cosine between the two spectra."""
    a, b = bands(ours), bands(theirs)
    return 10 * np.log10((a @ a) / (b @ b)), a @ b / np.sqrt((a @ a) * (b @ b))


def takes(rom, number, length):
    """An export starts wherever earlier sounds left the noise and the phaser, so try several."""
    for take in range(TAKES):
        synth = Synth(np.pad(np.frombuffer(rom, np.uint8), (0, 0x10000 - len(rom))))
        synth._voices["seed"], synth._voices["phaser_lag"] = take, take / TAKES
        synth.sfx(number)
        yield synth.render(length).astype(float)


def measurements(exports, carts):
    rom = load_cart(carts / "carts/Celeste.p8").rom
    for path in sorted((exports / "data").glob("snd*.wav")):
        with wave.open(str(path)) as file:
            theirs = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float)
        results = [compare(ours, theirs) for ours in takes(rom, int(path.stem[3:]), len(theirs))]
        yield path.name, *max(results, key=lambda result: result[1])


def checks(exports, carts):
    for name, decibels, likeness in measurements(exports, carts):
        is_near = abs(decibels) <= MOST_DECIBELS and likeness >= LEAST_LIKENESS
        yield name, "" if is_near else f"{decibels:+.1f} dB, likeness {likeness:.2f}"
