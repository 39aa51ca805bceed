"""Opens a line in the user's own editor. The path is an argument, and no shell ever sees it."""

import shlex
import shutil
import subprocess
import threading
from pathlib import Path

from imgui_bundle import imgui

from workbench.console import SourceLine
from workbench.errors import WorkbenchError
from workbench.ui import dialogs
from workbench.ui.state import Workspace
from workbench.ui.theme import em
from workbench.ui.widgets import controls

SETTING = "console.editor"
KNOWN = (
    "code --goto {path}:{line}",
    "codium --goto {path}:{line}",
    "subl {path}:{line}",
    "zed {path}:{line}",
    "kate --line {line} {path}",
    "geany --line {line} {path}",
    "gedit +{line} {path}",
    "gvim +{line} {path}",
    "notepad++ -n{line} {path}",
)
# Windows runs these through its shell, which would read a file's name as commands.
SHELL_SCRIPTS = ".bat", ".cmd"


def arguments(command: str, where: SourceLine) -> list[str]:
    """Split a command into words, and only then put the path and the line into them."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        name, *words = lexer
    except ValueError:
        raise WorkbenchError(f"expected an editor's command, found {command!r}") from None
    words += ["{path}"] * all("{path}" not in each for each in words)
    path, line = str(where.path.absolute()), str(where.line)
    return [
        _program(name),
        *(each.replace("{line}", line).replace("{path}", path) for each in words),
    ]


def _program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise WorkbenchError(f"there is no program called {name}: see Edit > Choose my editor")
    if not found.lower().endswith(SHELL_SCRIPTS):
        return found
    # VS Code's script is in `bin`, beside the program that it starts.
    for each in "Code.exe", "VSCodium.exe":
        if (program := Path(found).parent.with_name(each)).is_file():
            return str(program)
    raise WorkbenchError(f"{found} is a script: name the editor's .exe in Edit > Choose my editor")


def open_line(workspace: Workspace, where: SourceLine) -> None:
    """The first time, ask which editor."""
    if not (command := workspace.settings.get(SETTING, "")):
        workspace.show(EditorChoice(workspace, where))
        return
    words, quiet = arguments(command, where), subprocess.DEVNULL
    try:
        editor = subprocess.Popen(
            words, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError as error:
        raise WorkbenchError(f"{words[0]} did not start: {error.strerror}") from error
    threading.Thread(target=editor.wait, daemon=True).start()
    workspace.notify(f"Opening {where.path.name}:{where.line} in {Path(words[0]).stem}")


class EditorChoice:
    title = "Choose my editor"

    def __init__(self, workspace: Workspace, then_open: SourceLine | None = None) -> None:
        self._workspace, self._then_open = workspace, then_open
        self._installed = [each for each in KNOWN if shutil.which(each.split()[0])]
        self._command = workspace.settings.get(SETTING, "") or next(iter(self._installed), "")

    def draw(self) -> dialogs.Outcome:
        controls.caption("The command that opens it. {path} and {line} are filled in.")
        imgui.set_next_item_width(em(28))
        _, self._command = imgui.input_text_with_hint("##command", KNOWN[0], self._command)
        for each in self._installed:
            if imgui.radio_button(each.split()[0], each == self._command):
                self._command = each
        imgui.spacing()
        imgui.begin_disabled(not self._command.strip())
        is_chosen = dialogs.confirm("Open" if self._then_open else "Use this editor")
        imgui.end_disabled()
        imgui.same_line()
        return dialogs.cancel if imgui.button("Cancel") else self._choose if is_chosen else None

    def _choose(self) -> None:
        self._workspace.settings.set(SETTING, self._command.strip())
        if self._then_open:
            open_line(self._workspace, self._then_open)
