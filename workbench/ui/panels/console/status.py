"""The banner over the screen, which says what the console is busy with, or what has gone wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from workbench.formats.rif import decode_rif
from workbench.pixels.palettes import RIKO4
from workbench.runner.session import Session
from workbench.saves.backups import Offer
from workbench.saves.keeper import Keeper
from workbench.ui import theme
from workbench.ui.panels.console.programs import Programs
from workbench.ui.state import chosen_outputs
from workbench.ui.theme import em
from workbench.ui.widgets import controls

# Work that is over sooner than this is not worth a progress bar.
NOTICEABLE_SECONDS = 0.2
USUAL_START_SECONDS = 2
MESSAGE_LENGTH = 600
RULE = "The save on disk is not the one that this run had"
OWN_COPY = "The run plays on with its own copy, which will be offered next time."
SECONDS_BACK = 1


@contextmanager
def banner(low: ImVec2, high: ImVec2) -> Iterator[None]:
    """Lay a strip of controls over the foot of an area, which must be in a group."""
    imgui.set_next_window_pos((low.x, high.y), pivot=(0, 1))
    imgui.set_next_window_size_constraints((0, 0), (high.x - low.x, high.y - low.y))
    imgui.set_cursor_screen_pos(low)
    imgui.push_style_color(imgui.Col_.child_bg, theme.faded(theme.BACKDROP, 0.92))
    flags = imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_use_window_padding
    imgui.begin_child("banner", (high.x - low.x, 0), flags)
    imgui.pop_style_color()
    yield
    imgui.end_child()


class Status:
    def __init__(self, session: Session, programs: Programs) -> None:
        self.session, self._programs = session, programs
        # The notes that the user has read, and the run that they were about.
        self._dismissed: set[str] = set()
        self._run = session.run
        self._offered: tuple[str, bytes] | None = None

    def draw(self, low: ImVec2, high: ImVec2, debug: Callable[[], None] | None) -> None:
        session, job = self.session, self.session.job
        age, keeper = job.age if job else 0, session.run and session.run.keeper
        if session.runner.preparing and (age > NOTICEABLE_SECONDS or not session.launch):
            with banner(low, high):
                controls.message("Preparing the console…", theme.TEXT)
                if age > USUAL_START_SECONDS:
                    controls.message("The first run compiles it. Later starts are quick.")
        elif job and job.label and age > NOTICEABLE_SECONDS:
            with banner(low, high):
                controls.message(job.label, theme.TEXT)
                imgui.progress_bar(job.fraction, (-em(4.5), 0))
                imgui.same_line()
                if imgui.button("Cancel"):
                    session.cancel()
        elif stopped := session.problem or session.failure or session.fault:
            with banner(low, high):
                controls.message(str(stopped)[:MESSAGE_LENGTH], theme.ERROR)
                self._draw_remedies(debug)
        elif note := self._note():
            with banner(low, high):
                controls.message(note[:MESSAGE_LENGTH], theme.WARNING)
                if note.endswith(OWN_COPY):
                    if controls.primary("Keep this copy"):
                        self._programs.keep_saves()
                    controls.tooltip("Write it to disk. What is there now is backed up first.")
                    imgui.same_line()
                if imgui.button("Dismiss"):
                    self._dismissed.add(note)
        elif session.loader.offers:
            with banner(low, high):
                self._offer_save(session.loader.offers[0])
        elif keeper and keeper.picture and keeper.picture != self._offered:
            with banner(low, high):
                self._offer_picture(keeper, keeper.picture)

    def _offer_save(self, offer: Offer) -> None:
        text = f"A save from {offer.date} could not be written then, and is among the backups."
        controls.message(text, theme.WARNING)
        if controls.primary("Play from that save"):
            self._programs.restart(offer)
        controls.tooltip("Restart with it. The save that it replaces is backed up first.")
        controls.flow("Dismiss")
        if imgui.button("Dismiss"):
            self.session.loader.offers = self.session.loader.offers[1:]
            offer.withdraw()
        controls.tooltip(f"It stays in {offer.backup}")

    def _offer_picture(self, keeper: Keeper, picture: tuple[str, bytes]) -> None:
        (place, data), workspace = picture, self._programs.workspace
        name = Path(place).name

        def save(path: Path) -> None:
            workspace.save(chosen_outputs(path), {path: data})

        controls.message(f"The program saved {name}, among its own files.", theme.TEXT)
        if inspects := "rif" in workspace.panels and controls.primary("Open in the inspector"):
            if place in keeper.unkept or not place.lower().endswith(".rif"):
                workspace.send(decode_rif(data, RIKO4), name, "rif")
            else:
                workspace.open(keeper.folder / place, "rif")
        controls.flow("Save among my files…")
        if saves := imgui.button("Save among my files…"):
            workspace.ask_save("Save the picture", save, f"{Path(name).stem}.rif", [".rif"])
        controls.flow("Dismiss")
        if imgui.button("Dismiss") or inspects or saves:
            self._offered = picture

    def _note(self) -> str:
        session, run = self.session, self.session.run
        if run is not self._run:
            self._run, self._dismissed = run, set()
        notes = list(session.loader.notices)
        if run and run.keeper and session.unkept:
            error = run.keeper.error
            notes.append(f"{error or RULE}. {OWN_COPY}")
        if session.divergence is not None:
            notes.append(f"The replay differs from the first run at frame {session.divergence:,}.")
        return next((note for note in notes if note not in self._dismissed), "")

    def _draw_remedies(self, debug: Callable[[], None] | None) -> None:
        session = self.session
        if session.problem and session.run and not session.failure:
            controls.message("The old version is still loaded. Save again to reload.")
            return
        history = session.history
        remedies: list[tuple[str, str, str, Callable[[], object]]] = []
        if session.cursor > 0:
            earlier = history.frame_at(history.time_of(session.cursor) - SECONDS_BACK)
            tip = "Show the run a second earlier. You can play on from there."
            go_back = partial(self._go_back, earlier)
            remedies.append((icons.ICON_FA_BACKWARD, "Go back", tip, go_back))
        if debug and not session.failure:
            remedies.append((icons.ICON_FA_BUG, "Debug", "See the line and what led to it", debug))
        tip = "Run the program from its start. Undo brings this run back."
        remedies.append((icons.ICON_FA_ROTATE_LEFT, "Restart", tip, self._programs.restart))
        for number, (icon, name, tip, action) in enumerate(remedies):
            if number:
                controls.flow(f"M {name}")
            if controls.tool(icon, name, tip, on=not number):
                action()

    def _go_back(self, frame: int) -> None:
        self.session.failure = ""
        self.session.seek(frame)
