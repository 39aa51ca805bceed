"""The list of what is wrong with a file, each with its remedy."""

from imgui_bundle import imgui

from workbench.formats.rif_diagnosis import Finding
from workbench.formats.rif_document import RifDocument
from workbench.ui import theme
from workbench.ui.panels.rif.bytes_view import BytesView
from workbench.ui.theme import em
from workbench.ui.widgets import controls

READINGS = "Repaired", "As Riko4 sees it"


def draw(document: RifDocument, bytes_view: BytesView, most_height: float) -> None:
    if not document.findings:
        return
    imgui.set_next_window_size_constraints((0, 0), (imgui.FLT_MAX, most_height))
    if imgui.begin_child("findings", (0, 0), imgui.ChildFlags_.auto_resize_y):
        for finding in document.findings:
            imgui.push_id(finding.kind)
            _draw_finding(document, bytes_view, finding)
            imgui.pop_id()
    imgui.end_child()


def _draw_finding(document: RifDocument, bytes_view: BytesView, finding: Finding) -> None:
    text, length = str(finding), finding.length
    colour = theme.MUTED if finding.harmless else theme.ERROR
    if finding.kind == "crlf":
        chosen = READINGS[not document.prefer_repaired]
        if controls.segmented(READINGS, chosen) != chosen:
            document.prefer_repaired = not document.prefer_repaired
            document.refresh()
        imgui.same_line()
        if document.showing_repaired:
            text, length, colour = f"Shown repaired. {text}", 1, theme.WARNING
    if finding.repair:
        if imgui.button(finding.repair.label):
            document.apply(finding.repair)
        controls.tooltip("Undo takes it back. The file changes when you save.")
        imgui.same_line()
    if draw_place(text, colour):
        bytes_view.select(document, finding.offset, length)


def draw_place(text: str, colour: int) -> bool:
    """Draw a sentence about some bytes. True asks to select them."""
    # The text lies over a button of its own size, since a button's label cannot wrap.
    corner, width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, em(4))
    size = imgui.calc_text_size(text, wrap_width=width)
    height = max(size.y, imgui.get_frame_height())
    clicked = imgui.invisible_button("select", (width, height))
    controls.tooltip("Select these bytes")
    colour = theme.TEXT if imgui.is_item_hovered() else colour
    position = corner.x, corner.y + (height - size.y) // 2
    imgui.get_window_draw_list().add_text(imgui.get_font(), em(), position, colour, text, width)
    return clicked
