"""What a cart may do with files, and what happens to one that misbehaves."""

import pytest

from tests.machines.pico8.running import boot, fault_of, lines, notices, play, printed, to_end
from workbench.console import Launch
from workbench.machines.pico8.machine import Pico8

HEADER = "pico-8 cartridge\nversion 42\n__lua__\n"


def run_file(path, code):
    path.write_text(HEADER + code, newline="")
    return to_end(Pico8(Launch(path)))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def saves_after(code, **launch):
    machine = boot(code, **launch)
    to_end(machine)
    return machine.saves()


def test_cartdata_starts_the_next_run():
    code = "printh(cartdata'my_game') printh(dget(3)) dset(3,dget(3)+1.5)"
    assert printed(code, saves=saves_after(code)) == ["true", "1.5"]
    assert printed(code) == ["false", "0"]


def test_a_cartdata_id_cannot_leave_its_folder():
    (name,) = saves_after("cartdata'../../x' dset(0,1)")
    assert name.startswith("hash-") and "/" not in name


def test_damaged_save_data_is_reported_and_kept():
    saves = {"id-game.txt": b"something else"}
    machine = boot("cartdata'game' dset(0,1)", saves=saves)
    assert "expected the first line" in notices(to_end(machine))[0]
    assert machine.saves() == saves


def test_save_data_of_version_1_opens_as_editors_save_it():
    text = "\ufeffpixel-workbench cartdata 1\r\n\r\n00800A00" + " 00000000" * 63
    saves = {"id-game.txt": text.encode()}
    assert printed("cartdata'game' printh(dget(0))", saves=saves) == ["10.5"]


def test_run_restarts_with_a_parameter_and_keeps_user_memory():
    code = "printh(stat(6)..tostr(x)..@0x4300) x=1 poke(0x4300,7) if(stat(6)=='')run'again'"
    assert printed(code) == ["[nil]0", "again[nil]7"]


def test_load_and_reload_reach_sibling_carts(tmp_path):
    (tmp_path / "Second.p8").write_text(f"{HEADER}printh(stat(6)..stat(100))\n__gfx__\n21\n")
    code = "reload(0,0,1,'second.p8') printh(@0) load('second','back','hi') printh'no'"
    assert lines(run_file(tmp_path / "first.p8", code)) == ["18", "hiback"]


def test_reload_and_cstore_follow_the_remapping():
    code = """poke(0,7) cstore() poke(0x5f54,0x80) reload(0,0,1) printh(@0x8000)
    poke(0x8000,9) cstore(0,0,1) poke(0x5f54,0) reload(0,0,1) printh(@0)"""
    assert printed(code) == ["7", "9"]


def test_ls_lists_the_carts_beside_it_and_nothing_else(tmp_path):
    for name in "b.P8.png", "notes.txt", ".hidden.p8", "a.p8.bak":
        (tmp_path / name).touch()
    frames = run_file(tmp_path / "a.p8", "foreach(ls(),printh) printh(#ls'/etc')")
    assert lines(frames) == ["a.p8", "b.P8.png", "0"]


def test_a_cart_outside_the_folder_or_missing_is_named(tmp_path):
    (tmp_path / "secret.p8").write_text(f"{HEADER}printh'secret'\n__gfx__\n21\n")
    (tmp_path / "game").mkdir()
    code = "load'../secret.p8' reload(0,0,1,'../secret.p8') printh(@0) printh(load'gone')"
    frames = run_file(tmp_path / "game" / "main.p8", code)
    assert lines(frames) == ["0", "false"]
    assert "outside the program's project" in notices(frames)[0]
    assert notices(frames)[-1].startswith("load: gone: there is no such file")


def test_a_loose_cart_sees_only_itself(private_home):
    (private_home / "secret.p8").write_text(f"{HEADER}printh'secret'")
    frames = run_file(private_home / "a.p8", "printh(#ls()..reload(0,0,1,'a.p8')) load'secret'")
    assert lines(frames) == ["01"] and "--allow-folder" in notices(frames)[-1]


def test_writing_calls_leave_files_alone_and_say_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = """poke(0,9) cstore() cstore(0,0,1,"new.p8") poke(0,0) reload(1,0,1,"new.p8") printh(@1)
    printh("x","log.txt") extcmd"screen" serial(0x806,0,1) poke(0x5f80,1)"""
    frames = run_file(tmp_path / "cart.p8", code)
    assert lines(frames) == ["9", "x"]
    assert contents(tmp_path) == {tmp_path / "cart.p8": (HEADER + code).encode()}
    for word in "cstore", "log.txt", "screen", "serial", "GPIO":
        assert any(word in notice for notice in notices(frames))


def test_nothing_reachable_is_a_python_object_or_the_ffi():
    code = """kinds={} seen={}
    function visit(v)
      kinds[type(v)]=true
      if type(v)=="table" and not seen[v] then
        seen[v]=true visit(getmetatable(v))
        for k,item in pairs(v) do visit(item) end
      end
    end
    visit{_ENV,all{1},{pairs{}},("").rep,getmetatable"",{stat(6)},{sfx(0)},ls(),{reload()}}
    printh(kinds.userdata or kinds.cdata)
    printh(python or ffi or io or os or require or debug or string or loadstring or _G or jit)"""
    assert printed(code) == ["[nil]", "[nil]"]


@pytest.mark.parametrize(
    "code",
    [
        "while true do end",
        "::a:: goto a",
        "function f() return f() end f()",
        "function f(n) if(n>0) f(n-1) f(n-1)\nend f(60)",
        "t={1} foreach(t,function(v) t[#t+1],t[#t-1]=v+1 end) repeat until false",
        "coresume(cocreate(function() while(1) do end end))",
        "run()",
        "t=setmetatable({},{__index=function(t,n) return n>0 and t[n-1]+t[n-1] or 0 end}) x=t[60]",
    ],
)
def test_endless_code_still_gives_frames(code):
    assert not play(boot(code), [0] * 3)[-1].ended


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("function f() return 1+f() end f()", "stack overflow"),
        ("function f() assert(coresume(cocreate(f))) end f()", "stack overflow"),
        ("s='x' while(1) s..=s", "out of memory"),
        ("s='x' for i=1,20 do s..=s end t={} while(1) add(t,s..#t)", "out of memory"),
        ("while(1) t={t,{},{},{}}", "out of memory"),
    ],
)
def test_runaway_code_stops_with_its_cause(code, cause):
    assert cause in fault_of(code).message
