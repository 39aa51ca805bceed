"""Includes, and the way back from a line of code to its file."""

from pathlib import Path

import pytest

from tests.links import link
from workbench.errors import WorkbenchError
from workbench.formats.cart import load_cart, outside_include
from workbench.formats.reach import allow_for_good

HEAD = "pico-8 cartridge // http://www.pico-8.com\nversion 42\n__lua__\n"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "game"
    (folder / "Lib").mkdir(parents=True)
    (folder / "Lib" / "my café.lua").write_bytes("\ufeffa=1\r\nb=❎\r\n".encode())
    (folder / "tabs.p8").write_text(f"{HEAD}t0=0\n-->8\nt1=1\n-->8\nt2=2\n__gfx__\n77\n")
    (tmp_path / "private.lua").write_text("secret=1")
    return folder


def load(folder, code):
    (folder / "main.p8").write_text(HEAD + code, encoding="utf-8")
    return load_cart(folder / "main.p8")


def test_files_tabs_and_carts_are_pasted_in_and_traced_back(folder):
    cart = load(folder, "x=1\n  #INCLUDE LIB\\MY CAFÉ.LUA\n#include tabs.p8:1 -- one\ny=2")
    assert cart.code == b"x=1\na=1\nb=\x97\nt1=1\ny=2"
    origins = [(path.name.lower(), line) for path, line in map(cart.origin, range(1, 6))]
    assert origins == [
        ("main.p8", 4),
        ("my café.lua", 1),
        ("my café.lua", 2),
        ("tabs.p8", 6),
        ("main.p8", 7),
    ]
    assert [path.name.lower() for path in cart.sources] == ["main.p8", "my café.lua", "tabs.p8"]
    whole = load(folder, "#include Lib/../tabs.p8")
    assert whole.code == b"t0=0\n-->8\nt1=1\n-->8\nt2=2"
    assert not whole.sheet().pixels.any()


def test_code_may_have_any_extension(folder):
    (folder / "level.txt").write_text("level=1")
    assert load(folder, "#include level.txt").code == b"level=1"


def test_includes_in_comments_and_strings_are_text(folder):
    code = '--[[\n#include a.lua\n]]s=[=[]]\n#include b.lua\n]=] -- [[\nq="[["\n'
    assert load(folder, code + "#include tabs.p8:0").code == code.encode() + b"t0=0"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.lua", "no such file"),
        ("tabs.p8:3", "no tab 3: the last is 2"),
        ("main.p8", "does not nest includes"),
        ("../private.lua", "private.lua is outside the program's project"),
        ("..\\private.lua", "private.lua is outside the program's project"),
        ("{outside}/private.lua", "private.lua is outside the program's project"),
        ("link.lua", "private.lua is outside the program's project"),
        ("up/private.lua", "private.lua is outside the program's project"),
        ("//host/share/a.lua", "on this computer"),
        (".env", "code files"),
        ("settings.toml", "code files"),
        ("id_key", "code files"),
        ("disguise.lua", "code files"),
        ("open.lua", "ends inside a string"),
        ("x" * 300 + ".lua", ""),
    ],
    ids=lambda value: value[:20],
)
def test_a_refused_include_names_its_line_and_cause(folder, name, cause):
    for private in (".env", "settings.toml", "id_key"):
        (folder / private).write_text("secret=1")
    (folder / "open.lua").write_text("loot=[[")
    for each, target in ("link.lua", "../private.lua"), ("disguise.lua", ".env"), ("up", ".."):
        if not link(folder / each, target) and name.startswith(each):
            pytest.skip("this account cannot make symbolic links")
    with pytest.raises(WorkbenchError, match=f"main.p8: line 5: #include .*{cause}"):
        load(folder, "\n#include " + name.format(outside=folder.parent))


def test_includes_cannot_multiply_past_the_limit(folder):
    (folder / "big.lua").write_text("x=1\n" * 100_000)
    with pytest.raises(WorkbenchError, match="over the limit"):
        load(folder, "#include big.lua\n" * 500)


def cart_in(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "game.p8").write_text(f"pico-8 cartridge\nversion 42\n__lua__\n#include {name}\n")
    return folder / "game.p8"


@pytest.mark.parametrize("mark", ["work/.git", "work/.hg", "pico-8/carts/any"])
def test_code_anywhere_in_the_project_can_be_included(tmp_path, mark):
    root = (tmp_path / mark).parent
    for name in mark, root / "lib", root / ".private":
        (tmp_path / name).mkdir(parents=True)
    for name in "lib/x.lua", ".private/x.lua", "lib/keys.toml", "../x.lua":
        (root / name).write_text("x=1")
    cart = load_cart(cart_in(root / "demos", "../LIB/x.lua"))
    assert (cart.code.strip(), cart.sources[1]) == (b"x=1", root / "lib/x.lua")
    for name in "../.private/x.lua", "../lib/keys.toml", "../../x.lua":
        with pytest.raises(WorkbenchError, match=r"hidden ones|outside the program's project"):
            load_cart(cart_in(root / "demos", name))


def test_a_repository_that_holds_the_home_folder_is_no_project(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (tmp_path / ".git").mkdir()
    (tmp_path / "notes.txt").write_text("pin=1234")
    with pytest.raises(WorkbenchError, match="outside the program's project"):
        load_cart(cart_in(tmp_path / "Downloads", "../notes.txt"))


def test_a_folder_that_was_allowed_stays_allowed(tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    (library / "x.lua").write_text("x=1")
    cart = cart_in(tmp_path / "game", "../library/x.lua")
    assert outside_include(cart).file == library / "x.lua"
    allow_for_good(library)
    assert (outside_include(cart), load_cart(cart).code.strip()) == (None, b"x=1")
