import pytest

from workbench.console import Kind, Launch
from workbench.console.kinds import resolve
from workbench.errors import WorkbenchError


@pytest.fixture
def system(tmp_path):
    folder = tmp_path / "riko4" / "scripts"
    (folder / "home").mkdir(parents=True)
    for name in "boot.lua", "shell.lua", "home/game.lua":
        (folder / name).write_text("cls()")
    return folder


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("function _draw() end", Kind.PICO8),
        ("x += 1", Kind.PICO8),
        ('?"hi"', Kind.PICO8),
        ("::a:: pset(1,2,3) goto a", Kind.PICO8),
        ('cls() print("gpu.clear") -- gpu.swap()', Kind.PICO8),
        ("gpu.drawPixel(1, 2, 3)", Kind.WIKI),
        ("local function cls() gpu.clear() end function _draw() cls() end", Kind.WIKI),
        ('print("why?") --[[ x += 1\r\ncls() ]]', Kind.WIKI),
        ("-- cls()\rlocal x = 1", Kind.WIKI),
        ("", Kind.WIKI),
    ],
)
def test_a_stand_alone_lua_file_is_for_the_wiki_unless_evidently_pico8(tmp_path, code, kind):
    path = tmp_path / "program.LUA"
    path.write_bytes(code.encode("utf-8-sig"))
    assert resolve(Launch(path)).kind == kind


def test_a_scripts_tree_means_todays_riko4(system):
    for path in system, system.parent, system / "home" / "game.lua":
        launch = resolve(Launch(path))
        assert (launch.kind, launch.system) == (Kind.RIKO4, system)
        assert launch.path == (system if path.is_dir() else path)


def test_the_system_and_the_kind_can_be_named(system, tmp_path):
    outside = tmp_path / "game.lua"
    outside.write_text("cls()")
    assert resolve(Launch(outside, system=system)).kind == Kind.RIKO4
    launch = resolve(Launch(system / "home" / "game.lua", kind=Kind.WIKI))
    assert (launch.kind, launch.system) == (Kind.WIKI, None)


def test_what_cannot_run_is_refused_with_the_cause(tmp_path):
    for name in "notes.txt", "a.lua", "a.rlua":
        (tmp_path / name).touch()
    for launch, cause in [
        (Launch(tmp_path / "notes.txt"), "expected a cart"),
        (Launch(tmp_path / "a.rlua"), "needs its scripts folder"),
        (Launch(tmp_path / "a.lua", system=tmp_path), "expected boot.lua"),
        (Launch(tmp_path / "gone.p8"), "No such file|not found|cannot find"),
    ]:
        with pytest.raises(WorkbenchError, match=cause):
            resolve(launch)
