"""Opens the window with all its panels, saves a picture, and checks that it is scaled to 150%."""

import sys

from imgui_bundle import imgui
from PIL import Image

from tests.conftest import use_private_folders
from workbench.ui.app import App, panel_classes

if __name__ == "__main__":
    with use_private_folders():
        app = App(panel_classes(), size=(1280, 720), remember=False)
        seen = []
        app.capture(lambda picture: seen.extend([picture, imgui.get_style().font_scale_dpi]))
        app.capture(lambda _: app.exit())
        app.run()
    picture, text_scale = seen
    Image.fromarray(picture).save(sys.argv[1])
    assert not app.workspace.errors and not app.workspace.faults, app.workspace.errors
    assert app.workspace.panels["console"].session.frame.pixels.any()
    assert picture.shape[:2] == (1080, 1920), picture.shape
    assert text_scale == 1.5, text_scale
