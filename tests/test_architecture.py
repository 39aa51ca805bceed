"""Holds the code to the table of rooms in docs/architecture.md."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "workbench"
ROOMS = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
# An effect's own process has an ImDrawList.
EFFECT_PROCESS = "canvas.py", "playback.py", "script.py", "script_calls.py"
LIBRARY_ROOMS = {
    **dict.fromkeys(("imgui_bundle", "moderngl", "glfw", "miniaudio"), "ui"),
    "lupa": "machines",
    **dict.fromkeys(("typer", "rich"), "cli"),
}


def documented_rooms():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)/` \|.*\| (.*) \|$", page, re.MULTILINE)
    return {room: set(re.findall(r"`(\w+)`", allowed)) for room, allowed in rows}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_rooms_import_only_what_the_table_allows():
    table = documented_rooms()
    assert set(table) == ROOMS
    breaches = []
    for path in PACKAGE.rglob("*.py"):
        room, *rest = path.relative_to(PACKAGE).parts
        for module in imports(path):
            allowed = LIBRARY_ROOMS.get(module[0], room) == room
            if module[0] == "workbench" and module[1] in ROOMS and room != "__main__.py":
                allowed = module[1] in {room, *table.get(room, ())}
            if module[0] == "imgui_bundle" and rest[:1] == ["party"]:
                allowed = rest[1] in EFFECT_PROCESS
            if module[1:3] == ["ui", "panels"] and room == "ui":
                allowed = module[2:4] == rest[:2]
            if not allowed:
                breaches.append(f"{path.relative_to(ROOT)} imports {'.'.join(module)}")
    assert breaches == []


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_no_imports_go_round_in_a_circle():
    paths = {module_name(path): path for path in PACKAGE.rglob("*.py")}

    def imported(parts):
        name = ".".join(parts)
        return name if name in paths else ".".join(parts[:-1])

    graph = {name: {*map(imported, imports(path))} & {*paths} for name, path in paths.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


def test_no_two_classes_have_one_name():
    trees = (ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py"))
    names = Counter(
        node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_the_list_of_the_lua_runtimes_members_names_each_ones_owner():
    machine = PACKAGE / "machines" / "pico8"
    listing = (machine / "lua" / "runtime.lua").read_text("utf-8")
    owners = re.findall(r"^-- (\w+\.\w+) .*\n((?:--   .*\n)+)", listing, re.MULTILINE)
    listed = {(file, name) for file, names in owners for name in re.findall(r"\w+", names)}
    found = {("api.py", "kernels"), ("runtime.lua", "play_text")}
    for path in machine.rglob("*.lua"):
        code = path.read_text("utf-8")
        for start in re.findall(r"^ *(function rt\.\w+\(|rt\.[\w., ]+ = )", code, re.MULTILINE):
            found |= {(path.name, name) for name in re.findall(r"rt\.(\w+)", start)}
    assert found == listed
