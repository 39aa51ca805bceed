"""Which files a stranger's program may read, through the real command."""

import tempfile
from pathlib import Path

import pytest

from workbench.formats.cart import load_cart
from workbench.formats.reach import OutsideProject, allow_for_good, is_common, is_private
from workbench.recordings.replay_files import read_recording

PRIVATE = ".ssh/id_test", ".env", "art/.notes.txt", "id_rsa", "Server.PEM", "art/config.json"
ORDINARY = "level.txt", "art/tiles.dat", "roms/PONG", "keys/a.txt"
READER = """
local all = ""
for _, name in ipairs{%s} do
  local file = io.open(name)
  if file then print(name) all = all .. file:read("*a") end
end
local file = io.open("score.dat", "w") file:write(all) file:close()
gpu.swap()
"""


def program_in(folder):
    for name in *PRIVATE, *ORDINARY:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("secret" if name in PRIVATE else "plain")
    (folder / "game.lua").write_text(READER % ",".join(map(repr, (*PRIVATE, *ORDINARY))))
    return folder / "game.lua"


def test_a_program_reads_its_project_but_no_keys_and_a_recording_says_what_it_carries(
    tmp_path, workbench
):
    game, recording = program_in(tmp_path), tmp_path / "a.replay"
    first = workbench("run", game, "--saves", "--record", recording)
    assert first.stdout.split() == list(ORDINARY)
    assert "id_rsa: a program may use only data" in first.stderr and "carries" not in first.stderr
    second = workbench("run", game, "--saves", "--record", recording, "--force")
    assert "carries the program's saved files (score.dat)" in second.stderr
    assert read_recording(recording).launch.saves["files/score.dat"] == b"plain" * len(ORDINARY)


def test_a_loose_program_reads_nothing_until_its_folder_is_allowed(private_home, workbench):
    game = program_in(private_home)
    loose = workbench("run", game)
    assert not loose.stdout and f"--allow-folder {private_home.resolve()}" in loose.stderr
    assert workbench("run", game, "--allow-folder", private_home).stdout.split() == list(ORDINARY)


@pytest.mark.parametrize("name", ["", "Desktop", "Documents", "Downloads"])
def test_a_loose_cart_includes_nothing_until_its_folder_is_allowed(private_home, name):
    (folder := private_home / name).mkdir(exist_ok=True)
    (folder / ".git").mkdir()
    (folder / "notes.txt").write_text("pin=1234")
    (folder / "a.p8").write_text("#include notes.txt")
    with pytest.raises(Exception, match="--allow-folder") as refusal:
        load_cart(folder / "a.p8")
    assert isinstance(refusal.value.__cause__, OutsideProject)
    allow_for_good(folder)
    assert b"1234" in load_cart(folder / "a.p8").code


def test_the_temporary_folder_and_a_disks_root_are_common_but_not_what_is_in_them(tmp_path):
    assert is_common(Path(tempfile.gettempdir())) and is_common(Path(tmp_path.anchor))
    assert not is_common(tmp_path)


def test_a_project_may_itself_lie_in_a_hidden_folder(tmp_path):
    assert not is_private(tmp_path / ".local/game/a.txt", tmp_path / ".local/game")
    assert is_private(tmp_path / ".local/game/a.txt", tmp_path)
