"""The sound engine, measured from its samples. Expected values are the PICO-8 manual's."""

import random
import struct

import numpy as np
import pytest

from workbench.machines.pico8.sound.synth import Synth

RATE, TICK = 22050, 183
TRIANGLE, SQUARE, ORGAN, NOISE = 0, 3, 5, 6
A2, C2 = 33, 24
BEGIN, BACK, STOP = 0, 1, 2


def note(key=A2, wave=TRIANGLE, volume=7, effect=0, custom=False):
    return key | wave << 6 | volume << 9 | effect << 12 | custom << 15


class Rig(Synth):
    def __init__(self):
        self.ram = np.zeros(0x10000, np.uint8)
        self.ram[0x3100:0x3200] = 0x40
        super().__init__(self.ram)

    def store(self, n, notes, speed=16, loop=(0, 0), filters=0):
        data = struct.pack("<32H4B", *notes, *[0] * (32 - len(notes)), filters, speed, *loop)
        self.ram.data[0x3200 + 68 * n : 0x3244 + 68 * n] = data

    def pattern(self, n, *sounds, flag=None):
        self.ram[0x3100 + 4 * n :][: len(sounds)] = sounds
        if flag is not None:
            self.ram[0x3100 + 4 * n + flag] |= 128

    def ticks(self, count):
        return self.render(count * TICK).astype(float)

    def hear(self, notes, speed=60, **options):
        """Play the notes, and return the samples of each."""
        self.store(9, notes, speed, **options)
        self.sfx(9, 0)
        return self.ticks(len(notes) * speed).reshape(len(notes), -1)

    def channels(self):
        return [self.stat(46 + channel) for channel in range(4)]


@pytest.fixture
def rig():
    return Rig()


def spectrum(samples):
    """Return the strength of each quarter of a hertz."""
    return abs(np.fft.rfft((samples - samples.mean()) * np.hanning(len(samples)), 4 * RATE))


def hertz(samples):
    return spectrum(samples).argmax() / 4


def loudness(samples):
    return np.sqrt(np.mean(samples**2))


def near(value, share=0.01):
    return pytest.approx(value, rel=share)


@pytest.mark.parametrize("wave", [0, 1, 2, 3, 4, 7])
@pytest.mark.parametrize("buzz", [0, 4])
def test_keys_are_tuned_to_a440(rig, wave, buzz):
    heard = rig.hear([note(key, wave) for key in (0, A2, 63)], filters=buzz)
    assert [hertz(samples) for samples in heard] == near([65.41, 440, 2489], 0.004)


def test_waves_have_their_harmonics(rig):
    def overtones(wave):
        strength = spectrum(rig.hear([note(wave=wave)])[0])
        return [strength[4 * 440 * n] / strength[4 * 440] for n in (2, 3)]

    assert overtones(TRIANGLE) == pytest.approx([0, 1 / 9], abs=0.01)
    assert overtones(2) == pytest.approx([1 / 2, 1 / 3], abs=0.01)
    assert overtones(SQUARE) == pytest.approx([0, 1 / 3], abs=0.01)
    assert overtones(ORGAN)[0] > 1


def test_noise_brightens_with_key_and_filters(rig):
    def brightness(key, filters=0):
        samples = rig.hear([note(key, NOISE)], filters=filters)[0]
        return loudness(np.diff(samples)) / loudness(samples)

    assert brightness(10) < brightness(40, filters=4) * 1.1 < brightness(40) < brightness(63)
    # Independent samples differ by the square root of 2.
    assert brightness(63, filters=2) == near(2**0.5, 0.03)


@pytest.mark.parametrize("speed", [1, 7, 120])
def test_a_note_lasts_183_samples_a_tick(rig, speed):
    rig.store(0, [note(wave=SQUARE)] * 32, speed)
    rig.sfx(0)
    last = np.flatnonzero(rig.ticks(33 * speed + 1))[-1]
    assert 0 <= last - 32 * speed * TICK < 64


def test_volume_is_linear_and_a_loud_mix_is_eased(rig):
    loud, soft = rig.hear([note(volume=7), note(volume=2)])[:, TICK:]
    assert loudness(soft) / loudness(loud) == near(2 / 7)
    for channel in range(4):
        rig.sfx(9, channel)
    mix = rig.render(4000)
    plain = rig.scopes().sum(axis=0)
    is_quiet = abs(plain) <= 24576
    assert np.array_equal(mix[is_quiet], plain[is_quiet])
    assert 24576 < abs(mix).max() < abs(plain).max() * 0.7
    assert rig.scopes().shape == (4, 4000)


def test_slide_comes_from_the_note_before(rig):
    _, slide = rig.hear([note(A2, volume=1), note(A2 + 12, effect=1)], speed=240)
    parts = np.split(slide, 40)
    assert [hertz(parts[n]) for n in (0, 20, 39)] == near([445, 665, 875])
    assert loudness(parts[20]) / loudness(parts[39]) == near(4 / 7, 0.05)


def test_vibrato_stays_within_a_quarter_tone(rig):
    pitches = [hertz(part) for part in np.split(rig.hear([note(57, effect=2)], speed=32)[0], 16)]
    assert 1.015 < max(pitches) / min(pitches) < 2 ** (1 / 24)
    assert pitches[:8] == near(pitches[8:], 0.002)


def test_a_square_wave_is_as_loud_as_in_exports(rig):
    assert rig.hear([note(wave=3)])[0, TICK:].max() == 8192


@pytest.mark.parametrize(
    ("key", "level", "jump"), [(22, 6350, 2640), (29, 7200, 3390), (40, 8900, 6500)]
)
def test_noise_is_the_walk_that_exports_show(rig, key, level, jump):
    """Read from Celeste's sound 3, at volume 7: the deviation of the samples, and of their steps.

    Those notes are short, so the level of a low one is only roughly known.
    """
    samples = rig.hear([note(key, 6)], speed=240)[0]
    assert np.diff(samples).std() == pytest.approx(jump, rel=0.15)
    assert samples.std() == pytest.approx(level, rel=0.2)


@pytest.mark.parametrize(("key", "cycles"), [(0, 97), (24, 110), (60, 127)])
def test_the_phaser_beats_as_measured_by_zepto8(rig, key, cycles):
    samples = rig.hear([note(key, 7)] * 8, speed=240).ravel()
    pitch = 440 * 2 ** ((key - 33) / 12)
    strengths = np.abs(np.fft.rfft(samples**2 - np.mean(samples**2), 100 * RATE))
    beat = strengths[: int(pitch * 10)].argmax() / 100
    assert pitch / beat == pytest.approx(cycles, rel=0.02)


def test_drop_and_fades_span_the_note(rig):
    drop, rise, fall = rig.hear([note(effect=effect) for effect in (3, 4, 5)], speed=240)
    assert hertz(drop[21000:23000]) == near(220)
    rising = [loudness(part) for part in np.split(rise, 4)]
    assert rising == sorted(rising) and rising[0] < rising[3] / 5
    assert [loudness(part) for part in np.split(fall, 4)] == pytest.approx(rising[::-1], rel=0.05)


@pytest.mark.parametrize(
    ("effect", "speed", "hold"), [(6, 32, 4), (7, 32, 8), (6, 8, 2), (7, 8, 4)]
)
def test_arpeggios_step_through_groups_of_four(rig, effect, speed, hold):
    samples = rig.hear([note(key, effect=effect) for key in (33, 45, 57, 40)], speed).ravel()
    steps = np.split(samples[: 4 * hold * TICK], 4)
    assert [hertz(step) for step in steps] == near([440, 880, 1760, 659.3], 0.02)


@pytest.mark.parametrize(("filters", "delay"), [(24, 2), (48, 4)])
def test_reverb_echoes_after_two_or_four_ticks(rig, filters, delay):
    dry = Rig().hear([note()] + [0] * 15, speed=1).ravel()
    wet = rig.hear([note()] + [0] * 15, speed=1, filters=filters).ravel()
    assert wet[delay * TICK :][: 2 * TICK] == pytest.approx(dry[: 2 * TICK] / 2, abs=2)


def test_dampen_cuts_the_highs_and_detune_adds_a_voice(rig):
    dry, *damped = (spectrum(rig.hear([note(wave=SQUARE)], filters=f)[0]) for f in (0, 72, 144))
    high = 4 * 440 * 19
    assert [strength[high] / dry[high] for strength in damped] == near([1 / 2, 1 / 4], 0.05)
    assert damped[0][4 * 440] == near(dry[4 * 440], 0.05)
    fifth = spectrum(rig.hear([note()], filters=16)[0])
    assert fifth[4 * 660] / fifth[4 * 440] == near(0.5, 0.03)


def test_hardware_switches(rig):
    rig.ram[0x5F40] = 1
    assert hertz(rig.hear([note(), note(45)]).ravel()) == near(220)
    rig.ram[0x5F40], rig.ram[0x5F42] = 16, 1
    crushed = rig.hear([note()])[0]
    assert hertz(crushed) == near(220) and len(set(crushed)) <= 9
    rig.sfx(9, 0)
    rig.ram[0x5F2F] = 1
    assert not rig.ticks(100)[TICK:].any() and rig.stat(50) == 0


def test_an_instrument_adds_its_pitch_and_multiplies_its_volume(rig):
    rig.store(1, [note(C2 + 12, volume=3)], loop=(0, 1))
    plain, custom = rig.hear([note(volume=5), note(wave=1, volume=5, custom=True)])
    assert hertz(custom) == near(880)
    assert loudness(custom) / loudness(plain) == near(3 / 7, 0.02)


def test_an_instrument_restarts_on_a_new_pitch_and_drop_inverts_that(rig):
    rig.store(0, [note(C2), *[note(C2 + 12)] * 31], speed=30)
    played = [(33, 0), (33, 0), (33, 3), (21, 0), (33, 3)]
    heard = rig.hear([note(key, 0, effect=effect, custom=True) for key, effect in played], 30)
    assert [hertz(samples) for samples in heard] == near([440, 880, 440, 220, 880])


@pytest.mark.parametrize(("bass", "pitch"), [(0, 440), (1, 220)])
def test_a_drawn_wave_is_one_cycle(rig, bass, pitch):
    rig.store(2, [], speed=bass, loop=(128, 0))
    rig.ram[0x3288:0x32C8] = (100 * np.sin(np.arange(64) / 32 * np.pi)).astype(np.int8).view("u1")
    strength = spectrum(rig.hear([note(wave=2, custom=True)])[0])
    assert strength.argmax() == 4 * pitch
    assert strength[4 * 3 * pitch] < strength.max() / 50


def test_nothing_clicks(rig):
    """A low triangle moves slowly, so any jump in its samples is a click."""
    dice = random.Random(1)
    for n in range(4):
        notes = [note(dice.randrange(13), 0, dice.randrange(8), n % 8) for n in range(32)]
        rig.store(n, [note(0), *dice.sample(notes, 31)], speed=1 + n)
    rig.pattern(0, 3, flag=BACK)
    samples = []
    for _ in range(400):
        dice.choice([lambda n: rig.sfx(n - 1, 0), lambda n: rig.music(n % 2 - 1)])(
            dice.randrange(5)
        )
        samples.append(rig.render(dice.choice([367, 735, 50])))
    sound = np.concatenate([[0], *samples])
    assert abs(sound).max() > 14000
    assert abs(np.diff(sound)).max() < 1000


def test_offset_length_loop_and_release(rig):
    def walk(count):
        return [(rig.stat(50), rig.skip(2 * TICK))[0] for _ in range(count)]

    rig.store(0, [note()] * 6, speed=2, loop=(1, 3))
    rig.sfx(0)
    assert walk(6) == [0, 1, 2, 1, 2, 1]
    rig.sfx(-2, 0)
    assert walk(5) == [2, 3, 4, 5, -1]
    rig.sfx(0, 0, 2, 3)
    assert walk(4) == [2, 1, 2, -1]
    rig.store(0, [note()] * 6, speed=2, loop=(3, 0))
    rig.sfx(0)
    assert walk(4) == [0, 1, 2, -1]


def test_channels_are_chosen_and_stopped(rig):
    for n in range(6):
        rig.store(n, [note()] * 32)
    rig.pattern(0, 4, 5)
    rig.music(0, 0, 0b0001)
    assert [rig.sfx(n) for n in (0, 1, 0, 2)] == [2, 3, 2, 1]
    assert rig.sfx(3, 0) == 0
    assert rig.channels() == [3, 2, 0, 1]
    rig.sfx(0, -2)
    rig.sfx(-1, 3)
    assert rig.channels() == [3, 2, -1, -1]
    rig.sfx(-1)
    assert rig.channels() == [4, 5, -1, -1]
    rig.stop_all()
    assert rig.channels() == [-1] * 4


def test_music_resumes_in_step_after_an_effect(rig):
    rig.store(0, [note(A2), note(A2), note(A2 + 12)], speed=20)
    rig.store(1, [note(21)], speed=40)
    rig.pattern(0, 0)
    rig.music(0)
    rig.sfx(1, 0)
    assert [hertz(rig.ticks(count)) for count in (40, 20)] == near([220, 880])


def test_patterns_follow_their_flags_and_leftmost_plain_sound(rig):
    rig.store(0, [note()], speed=9, loop=(0, 4))
    rig.store(1, [note()], speed=2, loop=(5, 0))
    rig.store(2, [note()], speed=1)
    for n, flag in enumerate([None, BEGIN, BACK, STOP, None]):
        rig.pattern(n, 0, 1, 2, flag=flag)
    rig.music(0)
    assert [(rig.stat(54), rig.skip(10 * TICK))[0] for _ in range(6)] == [0, 1, 2, 1, 2, 1]
    rig.skip(3 * TICK)
    assert [rig.stat(n) for n in (24, 25, 26, 55, 56, 57)] == [2, 6, 3, 6, 3, True]
    for last in (3, 4):
        rig.music(last)
        rig.skip(10 * TICK)
        assert [rig.stat(n) for n in (54, 55, 56, 57)] == [-1, -1, -1, False]


def test_music_fades_in_and_out(rig):
    rig.store(0, [note()], loop=(0, 1))
    rig.pattern(0, 0, flag=BACK)
    rig.music(0, 1000)
    rising, full = rig.render(RATE).astype(float), loudness(rig.ticks(20))
    assert loudness(rising[10000:12050]) / full == near(0.5, 0.03)
    rig.music(-1, 500)
    assert loudness(rig.render(RATE // 2)[5000:6000].astype(float)) / full == near(0.5, 0.03)
    rig.skip(TICK)
    assert rig.stat(57) is False


def test_printed_notes(rig):
    text = b"\as4x5c1e-.i3v7g#2 hello"
    assert text[rig.play_text(text, 1) :] == b"hello"
    stored = rig.ram[0x3200 + 68 * rig.stat(46) :][:68].tobytes()
    notes = [note(12, 5, 5, 5), note(15, 5, 5, 5), 0, note(32, 3, 7, 5), 0]
    assert struct.unpack("<5H55x3B", stored) == (*notes, 4, 0, 0)
    rig.store(12, [note()])
    assert rig.play_text(b"\a12", 1) == 3
    assert rig.play_text(b"\a", 1) == 1
    assert rig.channels() == [63, 12, 62, -1]
    rig.render(735)
    assert rig.scopes().any(axis=1).tolist() == [True, True, True, False]


def test_any_memory_and_arguments_give_one_result_however_time_is_cut():
    """Skipping, and rendering in other sizes, must not change what a cart can observe."""
    dice = random.Random(2)
    whole, split, skipped = rigs = Rig(), Rig(), Rig()

    def number():
        return dice.choice(
            [dice.randrange(-3, 5), dice.randrange(70), dice.randrange(-(9**30), 9**30)]
        )

    for turn in range(1500):
        if turn % 50 == 0:
            memory = np.frombuffer(dice.randbytes(0x10000), np.uint8).copy()
            memory[0x3241:0x4300:68] %= 5
            for rig in rigs:
                rig.ram[:] = memory
        text = bytes(dice.choices(b"abcg#-.0159slivxz<> \0\xff", k=dice.randrange(50)))
        name, *arguments = dice.choice(
            [
                ("sfx", number(), number(), number(), number()),
                ("sfx", dice.randrange(64)),
                ("music", number(), number(), number()),
                ("play_text", text, number()),
                ("stat", number()),
            ]
        )
        assert len({getattr(rig, name)(*arguments) for rig in rigs}) == 1
        count = dice.choice([0, 1, 367, 735, 735, 9000])
        parts = np.concatenate([split.render(count // 3), split.render(count - count // 3)])
        assert np.array_equal(whole.render(count), parts)
        skipped.skip(count)
        assert len({tuple(map(rig.stat, range(46, 58))) for rig in rigs}) == 1
    assert np.array_equal(whole.ram[:0x3200], memory[:0x3200])
    assert np.array_equal(whole.ram[0x4300:], memory[0x4300:])
