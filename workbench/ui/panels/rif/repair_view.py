"""Why a file has the wrong length: the likeliest cause, its rivals, and before and after."""

from functools import partial
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.formats.damage.verdict import Candidate, weigh
from workbench.formats.rif import decode_rif
from workbench.formats.rif_diagnosis import has_wrong_length
from workbench.formats.rif_document import RifDocument
from workbench.jobs import Latest
from workbench.pixels.image import IndexedImage
from workbench.progress import Report
from workbench.ui import theme
from workbench.ui.panels.rif.bytes_view import BytesView
from workbench.ui.panels.rif.findings import draw_place
from workbench.ui.panels.rif.panes import Pane, draw_panes
from workbench.ui.panels.rif.picture_view import PartialCanvas, boxes, draw_missing
from workbench.ui.panels.rif.tab import DocumentTab
from workbench.ui.widgets import controls
from workbench.ui.widgets.canvas import CanvasView, PixelCanvas


class Proposal(NamedTuple):
    candidate: Candidate
    data: bytes
    image: IndexedImage


def find_offers(data: bytes, report: Report) -> tuple[list[Proposal], str]:
    """Return the repairs to choose from, and any doubt about the first."""
    verdict = weigh(data, report)
    candidates = verdict.candidates if verdict.doubt else verdict.candidates[:1]
    files = {each: each.cause.repaired() for each in candidates}
    return [Proposal(each, data, decode_rif(data)) for each, data in files.items()], verdict.doubt


class RepairView:
    def __init__(self, tab: DocumentTab) -> None:
        self.tab = tab
        # Whether the user wants before and after, or the picture that can be inspected.
        self.compares = True
        self.chosen = 0
        self.before = PartialCanvas()
        self.canvases: list[PixelCanvas] = []
        self._search: Latest[tuple[list[Proposal], str]] = Latest()
        # The file's bytes, while it has the wrong length.
        self._damaged: bytes | None = None
        self._seen: object = None
        self._shown: object = None

    @property
    def is_ready(self) -> bool:
        return self._search.pending is None

    @property
    def offers(self) -> list[Proposal]:
        search = self._search
        return search.value[0] if search.value and search.answered == self._damaged else []

    @property
    def is_comparing(self) -> bool:
        return self.compares and bool(self.offers)

    @property
    def hint(self) -> str:
        choice = "Click a picture to choose it. " * (len(self.offers) > 1)
        return f"{choice}Red frames mark lost pixels, and yellow ones guessed transparency."

    def update(self) -> None:
        document, search = self.tab.document, self._search
        if self._seen != (document, document.revision):
            self._seen = document, document.revision
            self._damaged = bytes(document.data) if has_wrong_length(document.findings) else None
        if search.collect():
            self.chosen = 0
        search.abandon(self._damaged)
        if self._damaged:
            work = partial(find_offers, self._damaged)
            search.want(self._damaged, partial(self.tab.workspace.start, "", work))

    def apply(self) -> None:
        self.update()
        if self.offers:
            candidate, data, _ = self.offers[self.chosen]
            self.tab.document.override = None
            self.tab.document.replace_all(data)
            self.tab.workspace.notify(f"Repaired, but not saved yet. {candidate.cause.loss}")
            self.update()

    def draw_causes(self, bytes_view: BytesView) -> None:
        self.update()
        search = self._search
        if not self._damaged:
            return
        if not (search.value and search.answered == self._damaged):
            controls.caption(str(search.error or "Looking for the cause…"))
            return
        offers, doubt = search.value
        if not offers:
            controls.message(f"No repair is on offer: {doubt}. Try Read as.", theme.WARNING)
            return
        if controls.primary(f"{icons.ICON_FA_WRENCH} Repair###Repair"):
            self.apply()
        controls.tooltip("Undo takes it back. The file changes when you save.")
        imgui.same_line()
        tip = "Turn this off to point at pixels and find their bytes"
        self.compares ^= controls.tool(icons.ICON_FA_EYE, "Before and after", tip, self.compares)
        if doubt:
            controls.flow(theme.em(22))
            imgui.align_text_to_frame_padding()
            controls.message(f"The cause is unclear: {doubt}.", theme.WARNING)
            numbers = [str(number + 1) for number in range(len(offers))]
            self.chosen = numbers.index(controls.segmented(numbers, numbers[self.chosen]))
        controls.flow(theme.em(22))
        candidate = offers[self.chosen].candidate
        cause = candidate.cause
        if draw_place(f"{candidate}. {cause.loss}.", theme.TEXT if doubt else theme.GOOD):
            bytes_view.select(self.tab.document, cause.offset, -cause.missing)

    def draw_pictures(self, size: tuple[float, float]) -> None:
        document, offers = self.tab.document, self.offers
        if self._shown != (document, document.revision):
            self._shown = document, document.revision
            self._show(document, offers)
        sides = document.geometry.width, document.geometry.height
        missing = partial(draw_missing, document=document)
        panes = [Pane("Before, {} × {}".format(*sides), self.before, overlay=missing)]
        for index, (candidate, _, image) in enumerate(offers):
            title = f"After, {image.width} × {image.height}"
            if len(offers) > 1:
                cause = candidate.cause
                title = f"{index + 1}. {cause.title} at offset {cause.offset}"
            colour = theme.ACCENT if index == self.chosen else theme.MUTED
            panes.append(Pane(title, self.canvases[index], colour, partial(mark_loss, candidate)))
        if imgui.begin_child("before and after", size):
            draw_panes(panes)
        imgui.end_child()
        for index, canvas in enumerate(self.canvases):
            if canvas.last_view and canvas.last_view.pressed:
                self.chosen = index

    def _show(self, document: RifDocument, offers: list[Proposal]) -> None:
        self.before.show_rows(document.image, document.geometry.width, document.geometry.height)
        self.canvases = [PixelCanvas() for _ in offers]
        self.before.fit()
        for canvas, (_, _, image) in zip(self.canvases, offers, strict=True):
            canvas.show(IndexedImage(image.pixels, document.palette, image.mask))


def mark_loss(candidate: Candidate, view: CanvasView) -> None:
    """Frame the pixels that are gone in red, and those that lost only their mask bit in yellow."""
    cause = candidate.cause
    marked = cause.lost_pixels or cause.lost_mask_bits
    for box in boxes(marked, cause.geometry.width):
        view.outline(*box, theme.ERROR if cause.lost_pixels else theme.WARNING)
