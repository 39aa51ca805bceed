"""Programs are strangers' code. Each test checks one promise of docs/riko4.md."""

import os

import pytest

from tests.links import link
from workbench.machines.riko4.disk import Disk


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def secret(tmp_path, folder, system):
    """A file outside both kinds of root, with links to it from inside them."""
    (tmp_path / "private").mkdir()
    path = tmp_path / "private/secret.lua"
    path.write_text("return 'secret'")
    for inside in (folder, system / "home"):
        link(inside / "link.lua", path)
        link(inside / "door", path.parent)
        (inside / "own").write_text("own")
        link(inside / "alias", "own") or os.link(inside / "own", inside / "alias")
        if hasattr(os, "mkfifo"):
            os.mkfifo(inside / "pipe")
    return path


def test_nothing_outside_can_be_read(either, secret):
    assert either(f"""
        local open = io and io.open or fs.open
        for _, path in ipairs{{
          "link.lua", "door/secret.lua", "../private/secret.lua", "../../private/secret.lua",
          "..\\\\..\\\\private\\\\secret.lua", "door/../private/secret.lua",
          "{secret.as_posix()}", "own\\0", "pipe",
        }} do
          assert(not open(path, "r") and not open(path, "r+"), path)
        end
        print(open("alias", "r"):read("*a"))
    """).output == ["own"]


def test_nothing_outside_can_be_loaded(wiki, secret):
    assert wiki("""
        print(loadfile("link.lua"), (pcall(dofile, "link.lua")), (pcall(require, "door.secret")))
    """).output == ["nil false false"]


def test_nothing_outside_can_be_listed_or_moved_in(today, secret):
    assert today("""
        print(table.concat(fs.list("."), " "), fs.getAttr("door"), fs.list("door"), fs.list("/.."))
        print(fs.move("link.lua", "mine"), fs.delete("door/secret.lua"), (pcall(fs.setCWD, "/..")))
    """).output == [". .. alias main.lua own 255 nil", "false false false"]


CHANGES = """
local function put(path, mode, text) fs.open(path, mode):write(text) end
put("own", "a", "+") put("link.lua", "w", "mine")
assert(fs.mkdir("new") and fs.move("/tools", "new/moved") and fs.delete("alias"))
assert(not fs.open("../../escape", "w") and not fs.open("c:x", "w") and not fs.delete("new"))
"""
LOOK = """
local function text(path) return fs.open(path, "r"):read("*a") end
print(text("own"), text("link.lua"), text("new/moved/tool"))
print(fs.getAttr("/tools"), fs.getAttr("/tools/tool"), fs.getAttr("alias"), #fs.list("/tmp"))
"""


def test_changes_go_to_an_overlay_that_persists(today, launch, system, secret, tmp_path_factory):
    for name in ("tmp/draft", "tools/tool"):
        (system / name).parent.mkdir()
        (system / name).write_text("user's")
    (system / "home/change.lua").write_text(CHANGES)
    (system / "home/look.lua").write_text(LOOK)
    before = snapshot(system.parent)

    run = launch(system / "home/change.lua", system=system)
    saves = run.machine.saves()
    assert run.frame.fault is None
    assert snapshot(system.parent) == before
    assert saves["files/home/own"] == b"own+"
    later = launch(system / "home/look.lua", system=system, saves=saves)
    assert later.output == ["own+ mine user's", "255 255 255 2"]


def test_image_memory_is_capped_but_garbage_does_not_count(wiki):
    run = wiki("""
        for _ = 1, 30 do image.createImage(2000, 2000) end
        local kept = {}
        for count = 1, 30 do kept[count] = image.createImage(2000, 2000) print(count) end
    """)
    assert run.printed[-1] == "8"
    assert run.error.startswith("main.lua:4: out of image memory")
    assert "out of image memory" in wiki("image.createImage(65535, 65535)").error


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        (
            "local f, s = io.open('a', 'w'), ('x'):rep(2^20) for _ = 1, 33 do f:write(s) end",
            "32 MB",
        ),
        ("local f = io.open('a', 'w') f:seek('set', 2^30) f:write('x')", "32 MB"),
        ("for n = 1, 5000 do io.open(n, 'w') end", "4,096 files and folders"),
    ],
)
def test_disk_use_is_capped(wiki, code, limit):
    assert wiki(code).error == f"main.lua:1: the disk is full: a program may store {limit}"


def test_seeking_does_not_read_the_file_again(wiki, monkeypatch):
    run = wiki("f = io.open('a', 'w') gpu.swap() f:write('abc') f:seek('set') print(f:seek('end'))")
    monkeypatch.delattr(Disk, "read")
    assert run.step().output == ["3"]


def test_memory_that_grows_without_end_is_an_error(folder, workbench):
    (folder / "main.lua").write_text(
        "gpu.swap() local kept = {}\nwhile true do kept[#kept + 1] = ('x'):rep(2^24) .. #kept end"
    )
    result = workbench("run", folder / "main.lua", "--frames", 5)
    assert result.returncode == 1
    assert "not enough memory" in result.stderr or "out of memory" in result.stderr


def test_runaway_recursion_through_coroutines_is_an_error(either):
    run = either("local function f() coroutine.wrap(f)() end\nf()")
    assert run.error.startswith("main.lua:1: stack overflow")


def test_a_flood_of_output_is_cut(wiki):
    run = wiki("for n = 1, 5000 do print(('x'):rep(n * 10)) end gpu.swap()")
    assert sum(map(len, run.printed)) == 4 << 20
    assert "is cut" in run.notices[1]
    assert "left out" in wiki("for n = 1, 5000 do print(n) end gpu.swap()").notices[1]


def test_the_dangerous_parts_of_lua_are_absent(either):
    assert either("""
        print(ffi, python, package, module, newproxy, os.execute, string.dump, ("").dump)
        print(os.getenv("HOME"), io and io.popen, jit.attach, jit.util, jit.opt)
        for name in pairs(debug) do print(name) end
        print(debug.getinfo(1, "f").func, debug.getinfo(gpu.swap, "f").func, getmetatable(1LL))
    """).output == ["nil " * 7 + "nil", "nil " * 4 + "nil", "getinfo", "traceback", "nil nil ffi"]


def test_require_gives_no_native_module(wiki, launch, system):
    assert "Native modules are never loaded" in wiki("require('ffi')").error
    (system / "boot.lua").write_text("assert(require('ffi') == nil)\nrequire('jit.util')")
    assert launch(system, system=system).error == "boot.lua:2: native modules cannot be loaded"


def test_bytecode_is_refused(either):
    output = either(r"""
        print(loadstring("\27LJ\2"))
        local parts = {"\27", "LJ\2"}
        print(load(function() return table.remove(parts, 1) end, "name", "b"))
        print((loadstring("\239\187\191\27LJ\2")), (loadstring("#!\n\27LJ\2")))
    """).output
    assert output == ["nil bytecode cannot be loaded"] * 2 + ["nil nil"]


def test_getfenv_never_gives_the_real_globals(either):
    assert either("""
        local function check(globals) assert(globals.package == nil and globals.gpu == gpu) end
        check(getfenv(0)) check(getfenv(gpu.swap)) check(getfenv(select)) check(getfenv(__key))
        check(loadstring("return getfenv()")()) check(load("return _G")())
        tostring(setmetatable({}, {__tostring = function()
          for level = 0, 2 do check(getfenv(level)) end
          return ""
        end}))
        print((pcall(setfenv, gpu.swap, {})), (pcall(setfenv, 0, {})))
        local function own() setfenv(1, {x = 7}) return x end
        print(own(), getfenv(own).x)
    """).output == ["false false", "7 7"]


def test_all_that_a_program_can_reach_is_plain_lua(either):
    """Walk every value, metatable and environment. Only images and files may be userdata."""
    output = either("""
        local seen, count = {}, 0
        local function walk(value)
          local kind = type(value)
          if value == nil or value ~= value or seen[value] then return end
          seen[value], count = true, count + 1
          assert(kind ~= "cdata" and (kind ~= "userdata" or tostring(value):find("^Image")))
          walk(getmetatable(value))
          if kind == "function" then walk(getfenv(value)) end
          if kind == "table" then
            assert(not rawget(value, "cdef") and not rawget(value, "getupvalue"))
            for key, each in next, value do walk(key) walk(each) end
          end
        end
        walk(_G)
        local open = io and io.open or fs.open
        walk({pcall(image.createImage, "RIF")}) walk({pcall(open, "\\255\\0", "w")})
        walk({pcall(open, "\\255", "r")}) walk({pcall(os.date, "*t", 1e300)})
        print(count)
    """).output
    assert int(output[0]) > 200


def test_replacing_library_functions_does_not_reach_the_machine(wiki):
    assert wiki("""
        local string_methods, print, gpu, io = getmetatable("").__index, print, gpu, io
        for name in pairs(string_methods) do string_methods[name] = error end
        math.floor, table.concat, type, tonumber = nil
        io.open("a", "w"):write("text") gpu.drawPixel(0, 0, 1) print(io.open("a"):read())
    """).output == ["text"]
