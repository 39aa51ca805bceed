import os
from contextlib import closing
from dataclasses import replace
from shutil import copytree

from tests.links import needs_links
from tests.runner.bench import SAVER, Bench
from workbench.console import Launch, SourceLine
from workbench.console.cartdata import decode
from workbench.console.kinds import resolve, save_folder
from workbench.runner.debug.controls import Controls
from workbench.runner.debug.stepping import Stride
from workbench.saves.keeper import Keeper, read_saves

DIARY = """
local seen = io.open("level.txt") print(seen and seen:read("*a"))
local file = io.open("level.txt", "w")
while true do file:write("x") gpu.swap() end
"""


def tally(folder):
    return decode((folder / "id-tally.txt").read_bytes())[2]


def start_diary(bench, folder):
    """Return what the program found in its file."""
    folder.mkdir(exist_ok=True)
    session = bench.open(folder / "diary.lua", DIARY)
    bench.run(0, 0, 0)
    return next(line.text for _, line in session.history.log if not line.notice)


def test_play_after_a_rewind_has_its_own_copy_until_that_is_kept(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SAVER)
    folder = save_folder(session.launch)
    bench.run(*[32] * 9, 0, 0)
    session.seek(9)
    bench.run(32)
    assert (tally(folder), session.unkept) == (10, [])
    session.seek(0)
    bench.run(32)
    bench.save(tmp_path / "a.p8", SAVER + "x=1")
    assert (tally(folder), bench.corner(), session.unkept) == (10, [2, 2], ["id-tally.txt"])
    assert tally(bench.answer(session.keep_saves())) == 10
    bench.run(32)
    assert (tally(folder), session.unkept) == (3, [])


def backups(folder):
    return [tally(each) for each in sorted(folder.parent.glob("*-backups/*")) if each.is_dir()]


def test_a_reload_goes_on_saving_and_backs_up_what_differs(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SAVER)
    folder = save_folder(session.launch)
    bench.run(32, 32, 32)
    bench.save(tmp_path / "a.p8", SAVER + "x=1")
    bench.run(0)
    assert backups(folder) == []
    bench.save(tmp_path / "a.p8", SAVER.replace("+1", "+10"))
    assert tally(folder) == 3
    bench.run(32, 32)
    assert (tally(folder), session.unkept, backups(folder)) == (50, [], [3])


def test_stepping_back_is_no_rewind(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SAVER)
    bench.run(32, 32, 32, 32)
    session.step(-1), session.step(-1)
    bench.run(0)
    folder = save_folder(session.launch)
    assert (tally(folder), session.unkept, backups(folder)) == (2, [], [4])


def test_nothing_after_a_stop_is_saved_until_the_user_has_gone_past_it(
    bench, tmp_path, parking, monkeypatch
):
    code = 'cartdata"tally"\nfunction _update()\n if dget(0)==5 then\n  x=1\n end\n'
    session = bench.open(tmp_path / "a.p8", f"{code} dset(0,dget(0)+1)\nend")
    folder, debug = save_folder(session.launch), Controls(session)
    debug.breakpoints[SourceLine(tmp_path / "a.p8", 4)] = ""
    # As on a slow machine, where frames come in batches.
    monkeypatch.setattr(session._pacer, "due", lambda *_: 4)

    def until_stopped_in(frame):
        bench.until(
            lambda: (
                debug.update() or (session.cursor == frame and session.visit and session.settled)
            )
        )

    debug.update()
    session.play()
    until_stopped_in(5)
    assert (tally(folder), len(session.history)) == (5, 6)
    for _ in range(2):
        debug.step(Stride.OVER, forwards=True)
        bench.settle()
    assert (tally(folder), session.visit) == (6, None)
    debug.step(Stride.OVER, forwards=True)
    bench.until(lambda: debug.update() or (session.visit is not None and session.settled))
    assert (tally(folder), session.cursor) == (6, 6)
    session.tap = None
    bench.run(0, 0)
    assert (tally(folder), session.unkept, backups(folder)) == (9, [], [])


def test_an_own_copy_is_put_aside_at_quitting_and_offered_until_it_is_answered(bench, tmp_path):
    with closing(Bench()) as earlier:
        session = earlier.open(tmp_path / "a.p8", SAVER)
        earlier.run(32, 32, 32, 32)
        session.seek(0)
        earlier.run(32)
    folder = save_folder(session.launch)
    assert (tally(folder), backups(folder)) == (4, [2])
    assert not bench.open(tmp_path / "other.p8", "x=1").loader.offers
    session = bench.open(tmp_path / "a.p8", SAVER + "edited=1")
    session.loader.open(session.launch, *session.loader.offers)
    bench.until(lambda: not session.loading)
    assert (tally(folder), sorted(backups(folder)), session.loader.offers) == (2, [2, 4], [])


def test_a_restart_can_be_undone_and_that_too(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SAVER)
    bench.run(32, 32, 32)
    first = session.launch
    bench.open(tmp_path / "a.p8", SAVER)
    bench.run(0)
    for frames in 3, 1, 3:
        session.loader.undo()
        bench.until(lambda: session.settled and not session.loading)
        assert (len(session.history), session.playing, bench.corner()) == (frames, False, [3, 3])
    bench.run(32)
    assert (tally(save_folder(first)), session.unkept) == (4, [])
    bench.open(tmp_path / "a.p8", "x==")
    assert (len(session.history), session.problem.where.line) == (4, 1)


def test_playing_on_from_a_recording_leaves_the_save_alone(bench, tmp_path):
    session = bench.open(tmp_path / "a.p8", SAVER)
    bench.run(32)
    theirs = bench.answer(session.recording())
    bench.run(*[32] * 6)
    session.loader.open_recording(theirs)
    bench.until(lambda: not (session.loading or session.playing))
    bench.run(32)
    assert (tally(save_folder(session.launch)), bench.corner()) == (7, [2, 2])


def test_a_second_console_does_not_wipe_the_firsts_save(bench, tmp_path):
    with closing(Bench()) as other:
        session = other.open(tmp_path / "a.p8", SAVER)
        bench.open(tmp_path / "a.p8", SAVER)
        bench.run(32, 32, 32)
        other.run(32)
        assert session.unkept
    assert tally(save_folder(session.launch)) == 3


def test_a_rewind_does_not_shorten_a_riko4_file(bench, tmp_path):
    start_diary(bench, tmp_path)
    bench.run(0, 0)
    bench.session.seek(0)
    bench.run(0)
    assert (save_folder(bench.session.launch) / "files/level.txt").read_text() == "xxxxx"
    assert bench.session.unkept == ["files/level.txt"]


def test_the_users_newer_file_wins_and_the_programs_is_kept_aside(bench, tmp_path):
    (level := tmp_path / "level.txt").write_text("old")
    os.utime(level, (0, 0))
    assert [start_diary(bench, tmp_path) for _ in range(2)] == ["old", "xxx"]
    folder = save_folder(bench.session.launch)
    os.utime(folder / "files/level.txt", (9, 9))
    level.write_text("mine")
    assert start_diary(bench, tmp_path) == "mine"
    assert "Your level.txt is newer" in bench.session.loader.notices[0]
    assert [each.read_text() for each in folder.parent.glob("*-backups/*/files/*")] == ["xxx"]


def test_saved_files_follow_a_renamed_folder_and_no_other(bench, tmp_path):
    start_diary(bench, tmp_path / "before")
    assert start_diary(bench, tmp_path / "another") == "nil"
    (tmp_path / "before").rename(tmp_path / "after")
    assert start_diary(bench, tmp_path / "after") == "xxx"


def test_a_copy_in_another_folder_saves_its_own_files(bench, tmp_path):
    start_diary(bench, tmp_path / "first")
    first, copy = bench.session.launch, copytree(tmp_path / "first", tmp_path / "copy")
    bench.session.loader.reload(replace(first, path=copy / "diary.lua"))
    bench.settle()
    bench.run(0)
    saved = [save_folder(each) / "files/level.txt" for each in (first, bench.session.launch)]
    assert [each.read_text() for each in saved] == ["xxx", "xxxx"]


@needs_links
def test_a_link_left_among_the_saves_is_never_followed(tmp_path):
    (tmp_path / "user's").write_text("41")
    folder = save_folder(resolve(Launch(tmp_path / "user's", kind="wiki")))
    folder.mkdir(parents=True)
    (folder / "count").symlink_to(tmp_path / "user's")
    keeper = Keeper(folder, read_saves(folder))
    keeper.store({"count": b"1"})
    assert (tmp_path / "user's").read_text() == "41" and "symbolic link" in keeper.error


def test_save_data_reads_with_any_line_ends():
    text = "pixel-workbench cartdata 1\n" + "07" * 256 + "\n"
    for end in "\r\n", "\r":
        assert decode(text.replace("\n", end).encode()) == b"\7" * 256
