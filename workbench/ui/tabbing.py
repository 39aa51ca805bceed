"""Tab moves a visible focus among the controls, until the next click or Esc.

ImGui's keyboard navigation is on only meanwhile, since it takes the arrows, Space and Enter, which
are otherwise the panels' shortcuts and the game's buttons.
"""

from imgui_bundle import imgui

NAVIGATION = int(imgui.ConfigFlags_.nav_enable_keyboard)
NAVIGATION_KEYS = ("space", "enter", "left_arrow", "right_arrow", "up_arrow", "down_arrow")


def is_tabbing() -> bool:
    return bool(imgui.get_io().config_flags & NAVIGATION)


def follow_tab(is_allowed: bool) -> None:
    """Call once a frame."""
    io, context, was_on = imgui.get_io(), imgui.get_current_context(), is_tabbing()
    ends = imgui.is_any_mouse_down() or imgui.is_key_pressed(imgui.Key.escape) or not is_allowed
    is_on = not ends and (was_on or imgui.is_key_pressed(imgui.Key.tab))
    if is_on == was_on:
        return
    io.config_flags ^= NAVIGATION
    imgui.set_nav_cursor_visible(is_on)
    # ImGui has already taken this Tab to mean the next field. With none, start at the first button.
    if is_on and context.nav_window and not context.nav_id:
        imgui.internal.nav_init_window(context.nav_window, True)
