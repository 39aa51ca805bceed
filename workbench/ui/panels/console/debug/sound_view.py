"""A scope for each sound channel."""

import numpy as np
from imgui_bundle import imgui

from workbench.console.debugging import Memory, Trace
from workbench.ui import theme
from workbench.ui.panels.console.debug.queries import Query

CHANNEL_COLOURS = theme.ACCENT, theme.GOOD, theme.WARNING, theme.HIGHLIGHT
# One channel at full volume stays within this.
PEAK = 8192


def draw_sound(memory: Query[Memory], trace: Query[Trace], playing: bool) -> None:
    """Draw each channel's samples.

    A quick replay makes no samples, so those of a paused frame come from its trace.
    """
    if playing:
        state = memory.get()
    else:
        traced = trace.get()
        state = traced.memory if traced else None
    if state is None:
        (memory if playing else trace).explain()
        return
    room, gap = imgui.get_content_region_avail(), imgui.get_style().item_spacing.y
    height = max((room.y + gap) // len(state.scopes) - gap, theme.em(1.5))
    peak = max(PEAK, int(np.abs(state.scopes.astype(np.int32)).max(initial=0)))
    for channel, (samples, sound) in enumerate(zip(state.scopes, state.sounds, strict=True)):
        low = imgui.get_cursor_screen_pos()
        imgui.push_style_color(imgui.Col_.frame_bg, theme.BACKDROP)
        imgui.push_style_color(imgui.Col_.plot_lines, CHANNEL_COLOURS[channel])
        values, size = samples.astype(np.float32), (room.x, height)
        imgui.plot_lines(f"##{channel}", values, scale_min=-peak, scale_max=peak, graph_size=size)
        imgui.pop_style_color(2)
        label = f"Channel {channel}: {'idle' if sound < 0 else f'sfx {sound}'}"
        imgui.get_window_draw_list().add_text((low.x + gap, low.y + 1), theme.MUTED, label)
