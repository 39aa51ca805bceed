import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.machines.riko4.disk import Attribute, Disk
from workbench.machines.riko4.overlay import Overlay
from workbench.saves.keeper import Keeper, read_saves

COUNTER = """
local file = io.open("count")
local count = (file and file:read("*n") or 0) + 1
io.open("count", "w"):write(count) print(count)
"""


def test_changes_stay_in_memory_and_start_the_next_run(wiki):
    first = wiki(COUNTER)
    assert [first.output, wiki(COUNTER).output] == [["1"], ["1"]]
    assert wiki(COUNTER, saves=first.machine.saves()).output == ["2"]


def test_a_program_that_deleted_itself_says_how_to_get_it_back(wiki):
    saves = wiki("os.remove('main.lua')").machine.saves()
    with pytest.raises(WorkbenchError, match=r"deleted main.lua .* remove .*overlay.json"):
        wiki(None, saves=saves)


def test_a_file_that_is_still_open_is_among_the_saves(wiki):
    code = "local file = io.open('log', 'w') while true do file:write('x') gpu.swap() end"
    assert wiki(code).step(frames=2).machine.saves()["files/log"] == b"xxx"


@pytest.mark.parametrize(
    ("index", "message"), [("{", "damaged"), ('{"version": 2}', "version 1, found 2")]
)
def test_an_unreadable_index_is_named(wiki, index, message):
    with pytest.raises(WorkbenchError, match=f"overlay.json: .*{message}"):
        wiki(COUNTER, saves={"overlay.json": index.encode()})


def rename(source, target):
    """Rename as POSIX does, which Riko4 follows. Windows differs where the target is in the way."""
    if sys.platform == "win32" and source.is_dir() and target.exists() and source != target:
        if source in target.parents:
            raise OSError
        target.rmdir()
    source.replace(target)


def disk_of(root, saves):
    return Disk(root, Overlay(saves, root.parent), {}, Path("main.lua"), print)


def tree(disk, place=()):
    if disk.attribute(place) == Attribute.FILE:
        return disk.read(place)
    return {name: tree(disk, (*place, name)) for name in disk.names(place)}


places = st.lists(st.sampled_from("ab"), min_size=1, max_size=2).map(tuple)
actions = st.tuples(st.sampled_from(["write", "mkdir", "delete", "move", "save"]), places, places)


@given(st.lists(actions, min_size=10, max_size=40))
def test_the_overlay_behaves_as_a_real_folder_would(tmp_path_factory, steps):
    home = tmp_path_factory.mktemp("disk")
    for root in (home / "user", home / "real"):
        (root / "a").mkdir(parents=True)
        (root / "a/b").write_bytes(b"original")
    disk, keeper = disk_of(home / "user", {}), Keeper(home / "saves", {})

    def save():
        keeper.store(disk.overlay.saves())
        assert not keeper.unkept

    def works(action, *arguments):
        try:
            action(*arguments)
        except OSError:
            return False
        return True

    for number, (action, place, other) in enumerate(steps):
        path, data = home.joinpath("real", *place), b"%d" % number
        ours, real = {
            "write": ((disk.write, place, data), (path.write_bytes, data)),
            "mkdir": ((disk.make_folder, place), (path.mkdir,)),
            "delete": ((disk.delete, place), (path.rmdir if path.is_dir() else path.unlink,)),
            "move": ((disk.move, place, other), (rename, path, home.joinpath("real", *other))),
            "save": ((save,), (home.stat,)),
        }[action]
        assert works(*ours) == works(*real)
    save()
    reopened = disk_of(home / "user", read_saves(home / "saves"))
    assert tree(disk) == tree(reopened) == tree(disk_of(home / "real", {}))


@pytest.fixture
def caseless(tmp_path, monkeypatch):
    """A disk as Windows and macOS have it, with one file of the user's."""
    monkeypatch.setattr("workbench.machines.riko4.overlay.IGNORES_CASE", True)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/Score.txt").write_text("old")
    return disk_of(tmp_path / "own", {})


def test_where_case_is_ignored_a_file_has_one_spelling(caseless):
    for name, data in (b"score.txt", b"new"), (b"a", b"1"), (b"A", b"2"):
        caseless.write(caseless.locate(name), data)
    assert {name: caseless.read((name,)) for name in caseless.names(())} == {
        "Score.txt": b"new",
        "a": b"2",
    }
    caseless.delete(caseless.locate(b"SCORE.TXT"))
    assert caseless.attribute(caseless.locate(b"score.txt")) == Attribute.MISSING


@pytest.mark.parametrize("name", ["save.txt", "Score.txt"])
def test_a_rename_that_changes_only_case_keeps_the_file(caseless, tmp_path, name):
    keeper = Keeper(tmp_path / "saves", {})
    caseless.write((name,), b"best")
    keeper.store(caseless.overlay.saves())
    caseless.move((name,), caseless.new_name(name.upper().encode(), (name,)))
    keeper.store(caseless.overlay.saves())
    assert name.upper() in caseless.names(()) and name not in caseless.names(())
    files = {each.name: each.read_bytes() for each in (tmp_path / "saves/files").iterdir()}
    assert (files, keeper.unkept) == ({name.upper(): b"best"}, [])
