"""Periods, cross-fades and videos."""

import io
import json
import math
import shutil
import subprocess
from concurrent.futures import CancelledError

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.glass import extras, video
from workbench.glass.export import Loop, render_video
from workbench.glass.party.period import find_period
from workbench.progress import unreported

X = np.linspace(0, 6, 200)


def wave(phase):
    return (np.sin(X + phase) * 100 + 128).astype(np.uint8)


@pytest.mark.parametrize(
    ("picture_at", "period"),
    [
        (wave, 2 * math.pi),
        (lambda t: wave(t * 20), math.pi / 10),
        # It passes through each pose twice, and its faster half repeats sooner.
        (lambda t: wave(math.sin(t)), 2 * math.pi),
        (lambda t: np.r_[wave(t * 3), wave(t / 2)[:20]], 4 * math.pi),
        (lambda t: wave(round(t * 60) % 75 * 1.7), 75 / 60),
        (lambda t: np.r_[wave(t), wave(t * math.sqrt(2))], None),
        # It moves in jumps, and stands still for half of the time.
        (lambda t: wave(int(min(math.sin(t * 5.7), 0) * 30) / 10), 2 * math.pi / 5.7),
        (lambda t: wave(0), None),
    ],
)
def test_the_period_is_the_first_time_that_everything_repeats(picture_at, period):
    found = find_period(picture_at, picture_at, 0, unreported)
    assert found == (period and pytest.approx(period, abs=0.005))


class Dawn:
    """Grows brighter, from a colour that video's two standards would not agree on."""

    def pictures(self, times, size):
        for time in times:
            assert time >= 0
            yield np.full((*size[::-1], 3), (200, round(time * 40), 40), np.uint8)


def test_a_cross_fade_leads_back_to_the_first_frame():
    loop = Loop(4).fitted(None)
    greens = np.array([int(each[0, 0, 1]) for each in loop.pictures(Dawn(), 0, (2, 2), 80)])
    # A cut would jump by 158, where a fade spreads that over its 20 frames.
    assert abs(greens - np.roll(greens, 1)).max() <= 160 / 20
    assert (np.diff(greens[:60]) == 2).all()
    assert Loop().fitted(0.3).seconds == pytest.approx(1.2)


@pytest.mark.parametrize(("kind", "codec"), [("mp4", "h264"), ("webm", "vp9")])
def test_ffmpeg_plays_a_video_with_its_colours_and_timing(tmp_path, kind, codec):
    pytest.importorskip("av", reason="the video extra is not installed")
    if not shutil.which("ffprobe"):
        pytest.skip("FFmpeg is not installed")
    (path := tmp_path / f"a.{kind}").write_bytes(render_video(kind, Dawn(), 1, (64, 36), Loop(2)))
    probe = ["ffprobe", "-v", "error", "-show_streams", "-show_format", "-of", "json", path]
    facts = json.loads(subprocess.check_output(probe))
    assert [facts["streams"][0][key] for key in ("codec_name", "r_frame_rate")] == [codec, "60/1"]
    assert float(facts["format"]["duration"]) == pytest.approx(2, abs=0.002)
    decode = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(120, 36, 64, 3)
    assert abs(frames[[0, 60], 9, 9] - np.array([[200, 40, 40], [200, 80, 40]])).max() <= 4


def test_a_video_reports_its_progress_and_can_be_cancelled():
    av, seen = pytest.importorskip("av", reason="the video extra is not installed"), []

    def report(done, total):
        seen.append(done)
        if (done, total) == (5, 7200):
            raise CancelledError

    with pytest.raises(CancelledError):
        render_video("mp4", Dawn(), 0, (16, 16), Loop(120), report)
    assert seen == [0, 1, 2, 3, 4, 5]
    with av.open(io.BytesIO(render_video("webm", Dawn(), 0, (16, 16), Loop(1)))) as played:
        assert len(list(played.decode())) == 60


def test_a_copy_without_its_source_names_the_extras_own_packages(monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "PROJECT", tmp_path)
    monkeypatch.setattr(video, "find_spec", lambda _: None)
    listed = ["numpy>=2", 'av>=14; extra == "video"', 'wasmtime; extra == "cpp"']
    monkeypatch.setattr("importlib.metadata.requires", lambda _: listed)
    with pytest.raises(WorkbenchError, match=r"-m pip install .av>=14.$"):
        render_video("mp4", Dawn(), 0, (16, 16), Loop())
