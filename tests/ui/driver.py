"""Drives the real window with Dear ImGui Test Engine."""

import signal
import time

import moderngl
import numpy as np
from imgui_bundle import ImVec2, hello_imgui, imgui
from imgui_bundle.immapp import testing
from PIL import Image

from workbench.ui.app import PANEL_KEYS, App, panel_classes

GL_RASTERIZER_DISCARD = 0x8C89


class Driver:
    """What a test script holds. `ctx` is the engine's TestContext."""

    def __init__(self, app):
        self.app = app
        self.ctx = None
        self.workspace = app.workspace
        self._painting = False
        callbacks = app.params.callbacks
        finish_frame = callbacks.before_swap

        # Software OpenGL is slow, so only the frames that a test looks at are painted.
        def before_render():
            # The engine takes SIGPIPE for a crash, where Python expects an error from the write.
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)
            if not self._painting:
                moderngl.get_context().enable_direct(GL_RASTERIZER_DISCARD)

        def after_render():
            moderngl.get_context().disable_direct(GL_RASTERIZER_DISCARD)
            finish_frame()

        callbacks.before_imgui_render, callbacks.before_swap = before_render, after_render

    def panel(self, key, view=None):
        """Make item paths relative to this panel's window, and return the panel."""
        self.frames(1)
        self.ctx.set_ref(f"//###{self.app.desk.arrangement}.{view or key}")
        return self.workspace.panels[key]

    def frames(self, count=2):
        self.ctx.yield_(count)

    def until(self, condition, seconds=120):
        """Run frames until the condition holds. The limit only keeps a failure from hanging."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert not self.ctx.is_error(), "the test engine reported an error"
            assert not self.workspace.faults, self.workspace.faults
            assert time.monotonic() < deadline, f"gave up waiting; {self.workspace.errors}"
            self.ctx.yield_()

    def screenshot(self, save_to=None):
        """Return the window's pixels, shaped (height, width, 3)."""
        pictures = []
        self._painting = True
        self.frames(1)
        self.app.capture(pictures.append)
        self.until(lambda: pictures)
        self._painting = False
        if save_to:
            Image.fromarray(pictures[0]).save(save_to)
        return pictures[0]

    def canvas_pixels(self, canvas):
        """Return the colour on screen in the middle of each visible pixel of a PixelCanvas."""
        picture, view = self.screenshot(), canvas.last_view
        left, top, right, bottom = view.visible
        columns = (view.origin.x + (np.arange(left, right) + 0.5) * view.zoom).astype(int)
        rows = (view.origin.y + (np.arange(top, bottom) + 0.5) * view.zoom).astype(int)
        return picture[np.ix_(rows, columns)]

    def point_at(self, canvas, x, y):
        """Move the mouse to a position in a canvas's picture. A pixel's middle is at +0.5."""
        position = canvas.last_view.to_screen(x, y)
        self.ctx.mouse_move_to_pos(ImVec2(position.x, position.y))
        self.frames()

    def drag(self, canvas, start, end):
        self.point_at(canvas, *start)
        self.ctx.mouse_down(0)
        self.point_at(canvas, *end)
        self.ctx.mouse_up(0)
        self.frames()

    def answer(self, label):
        """Click a button of the open dialog."""
        self.frames()
        self.ctx.item_click(f"//###dialog/{label}")
        self.frames()

    def choose_file(self, path):
        """Type a path into the open file dialog, and press Enter."""
        self.frames()
        self.ctx.item_input_value("//###dialog/##name", str(path))
        self.frames()

    def command(self, label):
        """Run a command through the palette."""
        self.ctx.menu_click("//##MainMenuBar/Help/Commands…")
        self.frames(3)
        self.ctx.key_chars(label)
        self.ctx.key_press(imgui.Key.enter)
        self.frames()


def painting(draw):
    """For timing: make a panel's `draw` include the uploads and shader passes that it asks for."""

    def draw_and_paint():
        draw()
        moderngl.get_context().extra.paint()

    return draw_and_paint


def drive(script, panels=PANEL_KEYS, size=(1280, 720), remember=False, **options):
    """Open the window and call `script(driver)`. `panels` holds keys or classes.

    The options are App's: `files`, and `panel` to start with one maximised.
    """
    classes = [panel_classes([each])[0] if isinstance(each, str) else each for each in panels]
    app = App(classes, size=size, remember=remember, **options)
    driver = Driver(app)

    def run(ctx):
        driver.ctx = ctx
        engine = imgui.test_engine.get_io(hello_imgui.get_imgui_test_engine())
        engine.config_mouse_draw_cursor = False
        engine.config_watchdog_warning = engine.config_watchdog_kill_test = 1e6
        imgui.get_io().mouse_draw_cursor = False
        ctx.yield_(3)
        script(driver)

    testing.run(test_function=run, runner_params=app.params, add_ons_params=app.add_ons)
    assert not app.workspace.faults, app.workspace.faults
    return app
