"""Where the dockable windows start out, in each arrangement."""

from collections.abc import Sequence
from functools import cache

from imgui_bundle import imgui

from workbench.ui.panel import View

# Each row cuts a new region off an existing one: (from, direction, share, new region).
SPLITS = {
    "all": (
        ("glass", imgui.Dir.down, 0.53, "rif"),
        ("glass", imgui.Dir.right, 0.58, "rotation"),
        ("rif", imgui.Dir.right, 0.42, "console"),
    ),
    "debug": (
        ("console", imgui.Dir.down, 0.2, "timeline"),
        ("console", imgui.Dir.right, 0.68, "code"),
        ("code", imgui.Dir.right, 0.45, "state"),
        ("console", imgui.Dir.down, 0.30, "log"),
        ("state", imgui.Dir.up, 0.45, "pixels"),
    ),
    # Debug, for a machine with no views of its state.
    "code": (
        ("console", imgui.Dir.right, 0.40, "code"),
        ("console", imgui.Dir.down, 0.18, "timeline"),
        ("code", imgui.Dir.down, 0.30, "log"),
    ),
    "trial": (("rotation", imgui.Dir.right, 0.42, "console"),),
}


def arrangement(layout: str, views: Sequence[View]) -> str:
    is_plain = layout == "debug" and all(view.place != "state" for view in views)
    return "code" if is_plain else layout


def window_name(view: View, layout: str) -> str:
    """Return ImGui's name for a view.

    Each layout has windows of its own, so that ImGui remembers each arrangement.
    """
    return f"{view.title}###{layout}.{view.key}"


@cache
def dock_id(layout: str) -> int:
    return imgui.internal.im_hash_str(f"layout.{layout}")


def build(layout: str, views: Sequence[View]) -> None:
    builder, root = imgui.internal, dock_id(layout)
    builder.dock_builder_remove_node(root)
    builder.dock_builder_add_node(root, builder.DockNodeFlagsPrivate_.dock_space)
    builder.dock_builder_set_node_size(root, imgui.get_main_viewport().work_size)
    # With no central node, every region keeps its share when the window is resized.
    builder.dock_builder_get_node(root).set_local_flags(builder.DockNodeFlagsPrivate_.dock_space)
    nodes = {SPLITS[layout][0][0]: root}
    for old, direction, share, new in SPLITS[layout]:
        _, nodes[new], nodes[old] = builder.dock_builder_split_node_py(nodes[old], direction, share)
    for view in views:
        builder.dock_builder_dock_window(window_name(view, layout), nodes[view.place])
    builder.dock_builder_finish(root)
