"""The window: starts ImGui and OpenGL, runs the frames, and remembers how it was left."""

import math
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from imgui_bundle import glfw_utils, hello_imgui, imgui, immapp
from numpy.typing import NDArray

# isort: split
# Imported before the bundle, glfw would load a second copy of its library.
import glfw

from workbench.errors import WorkbenchError
from workbench.ui import screen, theme
from workbench.ui.chrome import Chrome
from workbench.ui.comeback import Comeback
from workbench.ui.desk import Desk
from workbench.ui.panel import Panel
from workbench.ui.state import Workspace
from workbench.ui.tabbing import follow_tab

# Each is a package in `panels/` that exports its panel's class as PANEL.
PANEL_KEYS = ("glass", "rotation", "rif", "console")
DEFAULT_SIZE = 1440, 900
WITHOUT_WINDOW = "workbench run, rotate, rif, convert and glass work without one"
# Only software OpenGL spends this many seconds of CPU on a frame.
COSTLY_FRAME = 0.03
# ImGui settles a new layout over its first few frames.
SETTLING_FRAMES = 4
# Time for a tooltip to open and for a tab bar to scroll, after the last input.
SETTLING_SECONDS = 1.0

Screenshot = NDArray[np.uint8]


def panel_classes(keys: Sequence[str] = PANEL_KEYS) -> list[type[Panel]]:
    return [import_module(f"workbench.ui.panels.{key}").PANEL for key in keys]


def require_opengl() -> None:
    """Fail with one line, where hello_imgui would stop on an assertion."""
    glfw.ERROR_REPORTING = "ignore"
    if not glfw.init():
        raise WorkbenchError(f"the window needs a display and found none; {WITHOUT_WINDOW}")
    glfw.window_hint(glfw.VISIBLE, False)
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    probe = glfw.create_window(1, 1, "", None, None)
    if not probe:
        raise WorkbenchError(f"the window needs an OpenGL 3.3 driver; {WITHOUT_WINDOW}")
    glfw.destroy_window(probe)
    glfw.default_window_hints()


class App:
    """The window. With `remember` off, it starts from the defaults and stores nothing."""

    def __init__(
        self,
        panels: Sequence[type[Panel]],
        files: Sequence[Path] = (),
        panel: str = "",
        size: tuple[int, int] | None = None,
        remember: bool = True,
    ) -> None:
        self.panels: dict[str, Panel] = {}
        self.workspace = Workspace(self._wake, self.panels)
        self.desk = Desk(self.workspace, self.panels)
        self._classes, self._files, self._first_panel = panels, files, panel
        self._remember = remember
        self.comeback = Comeback(self.workspace, self.panels) if remember else None
        self._context: moderngl.Context | None = None
        self._dropped: list[Path] = []
        self._captures: list[Callable[[Screenshot], object]] = []
        self._ready_frames = 0
        self._window: Any = None
        # The scale of the screen that the window is on, and the size of the design's pixel there.
        self._scale = self._unit = 0.0
        # The system tells us of these. To ask on every frame would cost a tenth of a millisecond.
        self.screen_scale, self.is_minimised = 1.0, False
        # The window's place and size, while it fills the screen.
        self._windowed: tuple[int, ...] = ()
        self._frames_due, self._cpu_seconds = SETTLING_FRAMES, 0.0
        if remember:
            with self.workspace.acting_for(""):
                self.workspace.settings.load()
        self.params = self._runner_params(size or self._stored_size())
        self.add_ons = immapp.AddOnsParams(with_implot=True)

    def run(self) -> None:
        require_opengl()
        with self._waking_on_signals():
            immapp.run(self.params, self.add_ons)

    @contextmanager
    def _waking_on_signals(self) -> Iterator[None]:
        """Wake the window when a signal arrives.

        Python handles Ctrl+C only between frames, and an idle window has none.
        """
        listener, sender = socket.socketpair()

        def listen() -> None:
            with listener:
                while listener.recv(1):
                    self._wake()

        threading.Thread(target=listen, daemon=True).start()
        with sender:
            sender.setblocking(False)
            signal.set_wakeup_fd(sender.fileno())
            try:
                yield
            finally:
                signal.set_wakeup_fd(-1)

    def capture(self, then: Callable[[Screenshot], object]) -> None:
        """Pass on the window's RGB pixels, once every panel has its first picture."""
        self._captures.append(then)

    def drop(self, paths: Iterable[str | Path]) -> None:
        """Open files on the next frame, in the panel under the mouse where it can take them."""
        self._dropped += map(Path, paths)

    def exit(self) -> None:
        self.params.app_shall_exit = True

    def leave(self) -> None:
        """Exit. Unsaved work waits in drafts, and is asked about only if it cannot."""
        unsaved = [each for panel in self.panels.values() for each in panel.unsaved()]
        is_kept = self.comeback and self.comeback.keep_now()
        leave = partial(
            self.workspace.after_saving, [] if is_kept else unsaved, self.exit, "Discard and quit"
        )
        if busy := [job.label for _, job, then in self.workspace.jobs if job.label and then]:
            self.workspace.ask("Quit now?", f"{busy[0]} has not finished.", {"Quit": leave})
        else:
            leave()

    def _stored_size(self) -> tuple[int, int]:
        width = self.workspace.settings.get("window.width", DEFAULT_SIZE[0])
        height = self.workspace.settings.get("window.height", DEFAULT_SIZE[1])
        return min(max(width, 640), 8192), min(max(height, 400), 8192)

    def _runner_params(self, size: tuple[int, int]) -> hello_imgui.RunnerParams:
        params = hello_imgui.RunnerParams()
        params.ini_disable = True
        params.app_window_params.window_title = "Pixel Workbench"
        params.app_window_params.window_geometry.size = size
        # ImGui smooths its own edges, and multisampling makes software OpenGL several times slower.
        params.renderer_backend_options.open_gl_options.anti_aliasing_samples = 0
        window = params.imgui_window_params
        window.default_imgui_window_type = hello_imgui.DefaultImGuiWindowType.no_default_window
        window.background_color = theme.vec4(theme.SURFACE)
        params.fps_idling.fps_idle = 0.1
        params.fps_idling.time_active_after_last_event = SETTLING_SECONDS
        params.fps_idling.fps_max = 144
        callbacks = params.callbacks
        callbacks.load_additional_fonts = theme.load_fonts
        callbacks.post_init = self._start
        callbacks.show_gui = self._frame
        callbacks.before_swap = self._before_swap
        callbacks.after_swap = self._make_way
        callbacks.confirm_exit = self._confirm_exit
        callbacks.before_exit = self._stop
        return params

    def _start(self) -> None:
        self._context = screen.create_context()
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable
        io.config_flags &= ~imgui.ConfigFlags_.nav_enable_keyboard
        io.config_windows_move_from_title_bar_only = True
        self._window = glfw_utils.glfw_window_hello_imgui()
        glfw.set_drop_callback(self._window, lambda _, paths: self.drop(paths))  # type: ignore[arg-type, misc]
        glfw.set_window_iconify_callback(self._window, self._on_minimise)
        # On macOS the system enlarges the whole window, so there our scale is always 1.
        if sys.platform != "darwin":
            glfw.set_window_content_scale_callback(self._window, self._on_scale)
            self._on_scale(self._window, *glfw.get_window_content_scale(self._window))
        workspace = self.workspace
        if docking := workspace.settings.get("window.docking", ""):
            imgui.load_ini_settings_from_memory(docking)
        for panel_class in self._classes:
            with workspace.acting_for(""):
                self.panels[panel_class.key] = panel_class(workspace)
        self.chrome = Chrome(workspace, self.desk, self.leave, self.comeback)
        layout = self._first_panel or workspace.settings.get("window.layout", "all")
        self.chrome.layouts.get(layout, self.chrome.layouts["all"]).run()
        if self.comeback:
            self.comeback.start(restores=not self._files)
        takers = {workspace.open(path, self._first_panel) for path in self._files} - {""}
        if takers and not self._first_panel:
            workspace.layout = takers.pop() if len(takers) == 1 else "all"

    def _follow_tab(self) -> None:
        panel = self.panels.get(self.workspace.in_use)
        follow_tab(is_allowed=not (panel and panel.takes_tab()))

    def _frame(self) -> None:
        workspace = self.workspace
        self._follow_scale()
        # ImGui takes quick typing from its queue a little each frame.
        workspace.animating = bool(
            self._captures or len(imgui.get_current_context().input_events_queue)
        )
        workspace.begin_frame()
        for key, panel in self.panels.items():
            if key not in workspace.faults:
                with workspace.acting_for(key):
                    panel.update()
        self._follow_tab()
        self.chrome.run_shortcuts()
        self._follow_full_screen()
        workspace.settings.set("window.layout", workspace.layout)
        if not workspace.full_screen:
            self.chrome.draw_bars()
        if not self.is_minimised:
            self.desk.draw()
        self.chrome.draw_dialog()
        while self._dropped:
            workspace.open(self._dropped.pop(0), self.desk.hovered)
            workspace.animate()
        if imgui.get_io().want_save_ini_settings or (self._remember and workspace.settings.is_due):
            self._store_settings()
        self._end_frame()
        self._frames_due = SETTLING_FRAMES if workspace.animating else self._frames_due - 1
        if self.comeback:
            self.comeback.update(before_sleep=self._frames_due == 0)
        driven = self.params.use_imgui_test_engine
        self.params.fps_idling.enable_idling = self._frames_due <= 0 and not driven

    def _end_frame(self) -> None:
        assert self._context is not None
        with self.workspace.acting_for(""):
            self._context.extra.paint()
        for panel in self.panels.values():
            panel.end_frame()

    def _follow_scale(self) -> None:
        """Resize text and controls when the window moves to a screen with another scale."""
        scale, style = self.screen_scale, imgui.get_style()
        # hello_imgui sets and scales a style of its own after `post_init`.
        if scale != self._scale or imgui.get_frame_count() <= 2:
            change, self._scale = scale / (self._scale or scale), scale
            self._unit = (self._unit or hello_imgui.dpi_window_size_factor()) * change
            style.font_scale_dpi *= change
            theme.apply(self._unit)

    def _on_scale(self, _window: object, across: float, _down: float) -> None:
        self.screen_scale = across or self.screen_scale

    def _on_minimise(self, _window: object, is_minimised: int) -> None:
        self.is_minimised = bool(is_minimised)
        self.workspace.wake()

    def _follow_full_screen(self) -> None:
        if bool(self.workspace.full_screen) == bool(self._windowed):
            return
        window = self._window
        ground = theme.SURFACE if self._windowed else theme.BACKDROP
        self.params.imgui_window_params.background_color = theme.vec4(ground)
        if self._windowed:
            x, y, width, height = self._windowed
            glfw.set_window_monitor(window, None, x, y, width, height, glfw.DONT_CARE)  # type: ignore[arg-type]
            self._windowed = ()
        else:
            x, y, width, height = self._windowed = (
                *glfw.get_window_pos(window),
                *glfw.get_window_size(window),
            )

            def distance(monitor: Any) -> float:
                left, top, across, down = glfw.get_monitor_workarea(monitor)
                return math.dist(
                    (x + width / 2, y + height / 2), (left + across / 2, top + down / 2)
                )

            monitor = min(glfw.get_monitors(), key=distance)
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(window, monitor, 0, 0, *mode.size, mode.refresh_rate)
        self.workspace.animate()

    def _before_swap(self) -> None:
        assert self._context is not None
        self._context.gc()
        workspace = self.workspace
        ready = all(p.ready() or key in workspace.faults for key, p in self.panels.items())
        self._ready_frames = self._ready_frames + 1 if ready else 0
        while self._captures and self._ready_frames > SETTLING_FRAMES:
            width, height = glfw.get_framebuffer_size(self._window)
            rows = self._context.screen.read((0, 0, width, height))
            self._captures.pop(0)(np.frombuffer(rows, np.uint8).reshape(height, width, 3)[::-1])

    def _make_way(self) -> None:
        """Leave the cores to the console's compiler if frames are costly, until any input."""
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        is_costly = self._cpu_seconds - before > COSTLY_FRAME
        if is_costly and self.workspace.is_compiling and not self.params.use_imgui_test_engine:
            glfw.wait_events_timeout(1)

    def _store_settings(self) -> None:
        io = imgui.get_io()
        io.want_save_ini_settings = False
        if self._remember:
            settings, scale = self.workspace.settings, hello_imgui.dpi_window_size_factor()
            settings.set("window.docking", imgui.save_ini_settings_to_memory())
            if not self._windowed:
                settings.set("window.width", round(io.display_size.x / scale))
                settings.set("window.height", round(io.display_size.y / scale))
            with self.workspace.acting_for(""):
                settings.save()

    def _confirm_exit(self) -> bool:
        self.leave()
        return self.params.app_shall_exit

    def _stop(self) -> None:
        self._context = None
        if self.comeback:
            self.comeback.close()
        self.chrome.manual.close()
        self.workspace.close()
        self.workspace.settings.insist("window.layout", self.workspace.layout)
        self._store_settings()

    def _wake(self) -> None:
        self._frames_due = SETTLING_FRAMES
        if self._context is not None:
            glfw.post_empty_event()
