from contextlib import closing
from dataclasses import replace

import pytest

from tests.runner.bench import COUNTER, SAVER, Bench
from workbench.console import Inputs
from workbench.console.debugging import ReadMemory, TraceFrame
from workbench.console.kinds import save_folder
from workbench.errors import WorkbenchError
from workbench.recordings.history import unpack
from workbench.saves.keeper import read_saves


def test_scrubbing_shows_stored_frames_and_resuming_replaces_the_later_ones(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(32, 32, 0, 32, 32, 32)
    random_row = session.frame.pixels[1].tolist()
    assert (session.cursor, bench.corner()) == (5, [5, 7])
    session.seek(2)
    assert bench.corner() == [2, 7]
    session.step(1)
    session.step(-1)
    assert (session.cursor, len(session.history)) == (2, 6)
    bench.run(0, 0, 32)
    assert (len(session.history), bench.corner(), bench.followed) == (6, [3, 7], 3)
    assert session.frame.pixels[1].tolist() == random_row
    assert session.divergence is None


def test_watching_follows_the_tape_and_keeps_it(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(32, 0, 32, 0)
    session.seek(0)
    bench.inputs = Inputs(32)
    session.play(watch=True)
    bench.until(lambda: not session.playing)
    assert (session.cursor, len(session.history), bench.corner()) == (3, 4, [2, 7])


def test_a_replay_that_differs_is_reported_at_its_first_frame(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(0, 0, 32, 0, 0)
    session.history.tape.inputs[2] = Inputs(0)
    session.seek(3)
    bench.run(0)
    assert session.divergence == 2


def test_traces_follow_the_cursor_and_then_new_play(bench, tmp_path, parking):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(*[0] * 30, *[32] * 10)

    def presses():
        trace = bench.answer(session.ask(TraceFrame()))
        assert bench.answer(session.ask(ReadMemory())).ram == trace.memory.ram
        return trace.history(0, 0)[-1][1]

    assert presses() == 10
    session.step(-3)
    assert presses() == 7
    session.seek(35)
    bench.run(0, 0)
    assert (presses(), session.divergence) == (6, None)


def test_a_reload_keeps_the_later_inputs_and_finds_the_first_new_picture(bench, tmp_path):
    path = tmp_path / "a.p8"
    session = bench.open(path, COUNTER)
    bench.run(32, 0, 32, 32, 0, 32)
    session.seek(1)
    bench.save(path, COUNTER.replace("cls()", "cls(presses\\3)"))
    assert (session.cursor, len(session.history), session.loader.first_change) == (1, 6, 3)
    assert [frame for frame, line in session.history.log if "at frame 3" in line.text] == [1]
    session.play(watch=True)
    bench.until(lambda: not session.playing)
    assert (bench.corner(), session.divergence) == ([4, 7], None)


def test_undo_after_a_copy_was_saved_stays_with_the_copy(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(32, 32, 32)
    session.seek(0)
    bench.run(0)
    (copy := tmp_path / "copy.p8").write_text(COUNTER.replace("colour=7", "colour=9"))
    session.loader.reload(replace(session.launch, path=copy))
    session.loader.undo()
    bench.until(lambda: session.settled and not session.loading)
    assert (session.launch.path, bench.corner()) == (copy, [3, 9])


def test_cancelling_a_resume_loses_nothing(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(32, 32, 32)
    session.seek(1)
    session.play()
    bench.frame()
    session.cancel()
    bench.settle()
    assert (len(session.history), session.playing, session.failure) == (3, False, "")
    session.seek(2)
    bench.run(32)
    assert bench.corner() == [4, 7]


def test_a_save_reloads_to_the_same_frame_and_mistakes_lose_nothing(bench, tmp_path):
    path = tmp_path / "a.p8"
    session = bench.open(path, COUNTER)
    bench.run(32, 32, 0, 32)
    bench.save(path, COUNTER.replace("colour=7", "colour=9"))
    assert (session.cursor, bench.corner()) == (3, [3, 9])
    assert unpack(session.history.still(0)).pixels[0, :2].tolist() == [1, 9]

    bench.save(path, COUNTER.replace("colour=7", "colour=="))
    assert session.problem.where == (path, 2)
    bench.run(0)
    session.seek(3)
    bench.run(32)
    assert (bench.corner(), session.failure, session.divergence) == ([4, 9], "", None)
    assert bench.answer(session.ask(TraceFrame())).history(1, 0)[-1] == (2, 9)

    bench.save(path, COUNTER.replace("cls()", "cls() assert(presses<2)"))
    assert (session.problem, session.cursor, session.fault.where) == (None, 1, (path, 7))
    bench.save(path, COUNTER)
    assert (session.cursor, bench.corner(), session.fault) == (4, [4, 7], None)


def test_a_cart_that_opens_with_a_syntax_error_runs_once_it_is_mended(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", "x=1\ny==")
    assert session.problem.where == (tmp_path / "a.p8", 2) and session.frame is None
    (tmp_path / "a.p8").write_text(COUNTER)
    session.loader.reload()
    bench.until(lambda: session.frame)
    assert session.problem is None


def test_a_file_that_is_no_cart_leaves_the_run_alone(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(32)
    with pytest.raises(WorkbenchError, match=r"b\.p8\.png"):
        bench.open(tmp_path / "b.p8.png", "not a picture")
    bench.run(32)
    assert (session.launch.path.name, bench.corner()) == ("a.p8", [2, 7])


def test_a_recording_carries_only_its_own_carts_save_data(bench, tmp_path):
    for name in "other", "tally", "tally":
        session = bench.open(tmp_path / "a.p8", SAVER.replace("tally", name))
        bench.run(32)
    tape = bench.answer(session.recording())
    assert len(read_saves(save_folder(session.launch))) == 2 and len(tape.launch.saves) == 1
    session.loader.open_recording(tape)
    bench.until(lambda: not session.loading)
    assert (bench.corner(), session.divergence) == ([2, 2], None)


def test_what_the_prompt_changes_is_repeated_by_replays(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", COUNTER)
    bench.run(0, 0)
    bench.answer(session.evaluate("colour=12"))
    bench.run(0, 0, 0)
    session.seek(3)
    bench.run(0)
    assert (bench.corner(), session.divergence) == ([0, 12], None)


def test_frames_past_the_cap_are_drawn_again_and_a_dead_process_is_replaced(tmp_path):
    with closing(Bench(cap=3000)) as bench:
        session = bench.open(tmp_path / "a.p8", COUNTER)
        bench.run(*[32] * 12)
        assert session.history.first_still > 2
        session.runner.processes[0].popen.kill()
        bench.run(32)
        assert "ended unexpectedly" in session.failure
        session.seek(1)
        bench.settle()
        assert bench.corner() == [2, 7]
        stills = bench.answer(session.stills(0, 11))
        assert [unpack(still).pixels[0, 0] for still in stills] == list(range(1, 13))
        bench.run(32)
        assert (bench.corner(), session.failure, session.divergence) == ([3, 7], "", None)


def test_a_hung_process_is_killed_when_the_user_moves_on(tmp_path, monkeypatch):
    """Riko4 would stop this loop itself after five seconds, and then its process would live."""
    monkeypatch.setattr("workbench.runner.session.PATIENCE", 0.1)
    with closing(Bench()) as bench:
        session = bench.open(tmp_path / "spin.lua", "gpu.clear() while true do end")
        hung = session.run.pool.current.process
        session.step()
        bench.until(lambda: session.job and session.job.age > 0.5)
        bench.open(tmp_path / "a.p8", COUNTER)
        bench.run(32)
        assert "did not answer" in hung.death and hung.popen.poll() is not None
        assert (bench.corner(), session.failure) == ([1, 7], "")
