"""The console's one Export: a picture, a GIF or a recording."""

from collections.abc import Callable

from imgui_bundle import imgui

from workbench.ui import dialogs
from workbench.ui.panels.console.captures import Captures
from workbench.ui.theme import em
from workbench.ui.widgets import controls

PNG, GIF, RECORDING = "PNG", "GIF", "Recording"


class ConsoleExport:
    title = "Export"

    def __init__(self, captures: Captures, save_recording: Callable[[], object]) -> None:
        self._captures, self._save_recording = captures, save_recording
        self.kind = GIF

    def draw(self) -> dialogs.Outcome:
        captures = self._captures
        imgui.dummy((em(26), 0))
        self.kind = controls.segmented((PNG, GIF, RECORDING), self.kind)
        about, export = {
            PNG: ("This frame. F6 saves one at once.", lambda: captures.save_png(ask=True)),
            GIF: (
                f"{captures.span.capitalize()}. Shift+drag on the timeline marks a range. "
                "F9 saves one at once.",
                lambda: captures.save_gif(ask=True),
            ),
            RECORDING: (
                "The run's inputs, so that anyone can play it again.",
                self._save_recording,
            ),
        }[self.kind]
        controls.message(about)
        if self.kind != RECORDING and imgui.checkbox("True size", captures.at_true_size)[0]:
            captures.toggle_size()
        imgui.spacing()
        if dialogs.confirm("Save as…"):
            return export
        imgui.same_line()
        return dialogs.cancel if imgui.button("Cancel") else None
