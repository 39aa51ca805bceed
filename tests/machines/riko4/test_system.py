"""Booting an operating system, and starting programs under it."""

import sys

import pytest

from workbench.errors import WorkbenchError

# Windows allows no double quotes in a name.
ODD_NAME = "my 'é' game.lua" if sys.platform == "win32" else 'my "é" game.lua'
PROMPT = [[1]]


def test_the_folder_boots_to_a_shell_that_takes_commands(launch, system):
    (system / "hello.lua").write_text("print('hello')")
    run = launch(system, system=system)
    assert run.frame.pixels.shape == (180, 320)
    assert run.slots(1) == PROMPT
    assert "today" in run.notices[0]
    assert run.machine.sources == ()
    assert run.machine.images() == {}
    assert run.step(("char", "hello.lua"), ("key", "return"), frames=2).output == ["hello"]


def test_a_program_starts_in_its_folder_on_frame_0_and_returns_to_the_shell(today):
    run = today("print(fs.getCWD(), os.clock()) gpu.clear(9) gpu.swap()", name=ODD_NAME)
    assert (run.output, run.slots(1)) == (["/home 0"], [[8]])
    assert run.step().slots(1) == PROMPT
    assert not run.frame.ended


def test_a_program_outside_the_system_sees_its_own_folder(launch, system, folder):
    (folder / "data").write_text("mine")
    (folder / "main.lua").write_text("""
        print(fs.open("data", "r"):read("*a"), table.concat(fs.list(".."), " "))
        error("stop")""")
    run = launch(folder / "main.lua", system=system)
    assert run.printed == ["mine\t. boot.lua home program shell.lua tmp"]
    assert run.frame.fault.where == (folder / "main.lua", 3)


@pytest.mark.parametrize(
    ("name", "code", "error"),
    [
        ("a.lua", "\nerror('bad t[1] here')", "a.lua:2: bad t[1] here"),
        ("a.lua", "pcall(error, 'caught')\n\nx = = 1", "a.lua:3: unexpected symbol near '='"),
        ("a.lua", "\ndot()", "a.lua:2: /boot.lua:11: bad argument #1 to 'drawPixel'"),
        ("a.rlua", "#define A 1\ncls()\n\nerror('no')\nswap()", "a.rlua:4: no"),
        ("a.rlua", "\ufeffcls()\r\nx = = 1\r\n", "a.rlua:2: unexpected symbol"),
        ("a.lua", "net.request('x')", "a.lua:1: the network is left out"),
        ("a.lua", "shader(print)", "a.lua:1: GPU shaders are left out"),
        ("a.lua", "image.createImage(1, 1)", "a.lua:1: image.createImage belongs to the wiki's"),
        ("a.lua", "gpu.blitPixels(0, 0, 2, 2, {1})", "a.lua:1: blitPixels expected 4 pixels"),
    ],
)
def test_an_error_that_the_shell_catches_is_still_a_fault(today, name, code, error):
    assert today(code, name).error.startswith(error)


@pytest.mark.parametrize("call", ["f()", "coroutine.wrap(f)()"])
def test_a_slip_is_blamed_on_its_own_line_and_not_its_caller_s(either, call):
    fault = either(f"local function f()\n  x.y = 1\nend\n{call}").frame.fault
    assert (fault.where.line, fault.message) == (2, "attempt to index global 'x' (a nil value)")


def test_a_slip_in_a_file_with_a_long_name_has_its_line(launch, folder):
    path = folder / f"{'игра ' * 12}.lua"
    path.write_text("\nx.y = 1")
    assert launch(path).frame.fault.where == (path, 2)


def test_an_extension_in_capitals_is_refused_with_the_reason(today):
    with pytest.raises(WorkbenchError, match="extension in lower case"):
        today("gpu.swap()", "GAME.LUA")


def test_files_are_read_as_riko4_reads_them(today, system):
    (system / "home/text").write_bytes(b"one\r\ntwo")
    assert today("""
        local file = fs.open("text", "rb")
        print(fs.getLastFile(), file:read("*line"), file:read(2), file:read("*all"), file:read(1))
        print(fs.getAttr("text"), fs.getAttr("."), fs.getAttr("none"), fs.open("none", "r"))
        print(table.concat(fs.list("."), " "), fs.list("none"))
        print((pcall(fs.open, "text", "x")), (pcall(file.write, file, "a")), fs.getClipboard())
        fs.setClipboard("kept") fs.setCWD("..") print(fs.getClipboard(), fs.getCWD())
    """).output == [
        "/home/text one tw one\r\ntwo nil",
        "0 2 255 false File does not exist",
        ". .. main.lua text",
        "false false nil",
        "kept /",
    ]
