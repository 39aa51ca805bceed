"""What the compiler knows of the open files: their functions, names, and lines that can stop."""

from pathlib import Path

from workbench.console import SourceLine
from workbench.formats.p8scii import from_unicode, to_unicode
from workbench.jobs import Latest
from workbench.p8lua.outline import Outline
from workbench.runner.debug.breakpoints import outlines_of
from workbench.runner.session import Session
from workbench.ui.panels.console.debug.document import Document
from workbench.ui.state import Workspace


class CodeMap:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session
        self._outlines = Latest[dict[Path, Outline]]()
        # By file: the outline and the text that were last compared, and whether they agree.
        self._compared: dict[Path, tuple[Outline, str, bool]] = {}

    def update(self) -> None:
        carts = tuple(self._session.history.tape.launch.carts.values())
        self._outlines.collect()
        self._outlines.want(carts, lambda: self._workspace.start("", lambda _: outlines_of(carts)))

    def outline(self, document: Document) -> Outline | None:
        """Return the outline of the code that is running, if the editor shows that very code."""
        path, text = document.path, document.editor.text
        if not (outline := (self._outlines.value or {}).get(path)):
            return None
        if self._compared.get(path, ())[:2] != (outline, text):
            agrees = outline.is_of(path, list(map(from_unicode, document.lines)))
            self._compared[path] = outline, text, agrees
        return outline if self._compared[path][2] else None

    def functions(self) -> list[tuple[str, SourceLine]]:
        outlines = dict.fromkeys((self._outlines.value or {}).values())
        return [
            (to_unicode(name.encode("latin-1")), SourceLine(*place))
            for outline in outlines
            for name, place in outline.functions()
        ]
