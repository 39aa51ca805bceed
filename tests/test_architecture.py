"""Holds the code to the table of rooms in docs/architecture.md."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "workbench"
ROOMS = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
# An effect's own process has an ImDrawList.
EFFECT_PROCESS = "child.py", "canvas.py", "entry.py"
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
