"""The header's fields, and the controls that overrule them."""

from imgui_bundle import imgui

from workbench.formats.rif import LONGEST_SIDE
from workbench.formats.rif_diagnosis import guess_widths
from workbench.formats.rif_document import Override, RifDocument
from workbench.formats.spans import Span
from workbench.ui import theme
from workbench.ui.panels.rif.bytes_view import FIELD_COLOURS, BytesView
from workbench.ui.theme import em
from workbench.ui.widgets import controls

NIBBLE_ORDERS = "High first", "Low first"


def value_of(document: RifDocument, span: Span) -> str:
    length = span.end - span.start
    if span.name == "signature":
        return document.shown[span.start : span.end].decode("ascii")
    if span.name in ("version", "width", "height", "mask flag"):
        return str(int.from_bytes(document.shown[span.start : span.end]))
    if span.name == "reserved":
        return "in use" if any(document.shown[span.start : span.end]) else "zeros"
    geometry = document.geometry
    if span.name == "pixels" and geometry.count % 2 and span.end == geometry.mask_offset:
        offset, shift = geometry.nibble_of(geometry.count)
        return f"{length:,} bytes, pad {document.shown[offset] >> shift & 15}"
    return f"{length:,} bytes"


def draw_header(document: RifDocument, bytes_view: BytesView) -> None:
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, em(0.12))
    for span in document.regions:
        imgui.push_style_color(imgui.Col_.text, FIELD_COLOURS[span.name])
        if imgui.selectable(span.name, bytes_view.hex.selection == range(span.start, span.end))[0]:
            bytes_view.hex.select(span.start, span.end)
        imgui.pop_style_color()
        imgui.same_line(em(5.2))
        imgui.text_colored(theme.vec4(theme.MUTED), f"{span.start:04X}")
        imgui.same_line(em(9))
        imgui.text_unformatted(value_of(document, span))
    imgui.pop_style_var()


def draw_header_line(document: RifDocument, bytes_view: BytesView) -> None:
    """The fields that matter most, in their colours, where there is no room for a table."""
    forms = {"signature": "{}", "version": "{}", "width": " {} wide", "height": " {} high"}
    for span in document.regions:
        if span.name in (*forms, "mask"):
            text = forms.get(span.name, " mask").format(value_of(document, span))
            imgui.text_colored(theme.vec4(FIELD_COLOURS[span.name]), text)
            controls.tooltip(f"{span.name}, at offset {span.start}. Click to select.")
            if imgui.is_item_clicked():
                bytes_view.hex.select(span.start, span.end)
            imgui.same_line(0, em(0.25))
    imgui.text_unformatted("" if document.header else "No header")


class ReadAs:
    """Width, offset and nibble order, to be tried live."""

    def __init__(self) -> None:
        self.guesses: list[tuple[int, float]] = []
        self._guessed_for: object = None

    def draw(self, document: RifDocument) -> None:
        geometry = document.geometry
        before = Override(geometry.width, geometry.offset, geometry.high_first)
        imgui.dummy((em(20), 0))
        width = imgui.input_int(controls.field("Width"), before.width, 1, 8)[1]
        width = self._draw_guesses(document) or width
        offset = imgui.input_int(controls.field("Offset"), before.offset, 1, 16)[1]
        controls.tooltip("Where the pixels start, in bytes")
        controls.field("Nibbles")
        order = controls.segmented(NIBBLE_ORDERS, NIBBLE_ORDERS[not before.high_first])
        if (width, offset, order == NIBBLE_ORDERS[0]) != before:
            document.override = Override(
                min(max(width, 1), LONGEST_SIDE),
                min(max(offset, 0), max(len(document.shown) - 1, 0)),
                order == NIBBLE_ORDERS[0],
            )
            document.refresh()
        imgui.begin_disabled(document.override is None)
        if imgui.button("Reset"):
            document.override = None
            document.refresh()
        imgui.same_line()
        if imgui.button("Rewrite the file as shown"):
            document.keep_override()
        controls.tooltip("Undo takes it back. The file changes when you save.")
        imgui.end_disabled()

    def _draw_guesses(self, document: RifDocument) -> int | None:
        state = document, len(document.shown), document.stated
        if state != self._guessed_for:
            self._guessed_for, self.guesses = state, guess_widths(document.shown, document.stated)
        controls.field("Best fits")
        chosen = None
        for width, score in self.guesses:
            if (controls.primary if width == document.geometry.width else imgui.button)(str(width)):
                chosen = width
            controls.tooltip(f"Score {score:.0%}, by how well the rows line up and fill the file")
            imgui.same_line(0, 2)
        controls.caption("" if self.guesses else "Too little to go on")
        return chosen
