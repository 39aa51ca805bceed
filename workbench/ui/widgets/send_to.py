"""The button that moves a picture to another panel."""

from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from workbench.pixels.image import IndexedImage
from workbench.ui.state import Workspace
from workbench.ui.widgets import controls

# Gives the picture and its name. It is called only once a destination has been chosen.
PictureSource = Callable[[], tuple[IndexedImage, str]]


def destinations(workspace: Workspace, sender: str, source: PictureSource) -> None:
    """List the panels that take pictures, as menu items. `sender` is the key of one to omit."""
    for key, panel in workspace.panels.items():
        if key != sender and panel.takes_pictures and imgui.menu_item_simple(panel.title):
            workspace.send(*source(), key)


def send_to_button(
    workspace: Workspace, sender: str, source: PictureSource, labelled: bool = True
) -> None:
    tip = "Open this picture in another panel"
    if controls.tool(icons.ICON_FA_SHARE, "Send to", tip, labelled=labelled):
        imgui.open_popup("send to")
    if imgui.begin_popup("send to"):
        destinations(workspace, sender, source)
        imgui.end_popup()
