"""A real ImDrawList without a window. Only an effect's process imports this."""

import ctypes
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from imgui_bundle import imgui

from workbench.glass.party.mesh import VERTEX, DrawCommand, Mesh, Texture
from workbench.glass.party.protocol import Request

# A rectangle for each pixel of the contest's canvas takes 230,400.
MOST_VERTICES = 2_000_000
SMOOTHING = imgui.ImDrawFlags_.aa_fill | imgui.ImDrawFlags_.aa_lines
# Where the contest's ImGui had `closed`, before the thickness. Effects may call these that way.
CLOSED_AT = {"add_polyline": 2, "path_stroke": 1}


def _converted(value: Any) -> Any:
    """Convert as C++ would: an ImColor packs itself, and `~0` wraps to white."""
    if isinstance(value, imgui.ImColor):
        return imgui.color_convert_float4_to_u32(value.value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value) & 0xFFFFFFFF
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, list | tuple | np.ndarray | Iterator):
        return [float(each) if isinstance(each, Real) else _converted(each) for each in value]
    return value


def _lenient(name: str, method: Callable[..., object]) -> Callable[..., object]:
    closed_at = CLOSED_AT.get(name)

    def call(self: imgui.ImDrawList, *arguments: Any, **named: Any) -> object:
        if closed_at and len(arguments) > closed_at and isinstance(arguments[closed_at], bool):
            closed, thickness, *_ = *arguments[closed_at:], 1.0
            arguments = *arguments[:closed_at], thickness, closed * imgui.ImDrawFlags_.closed
        if name == "add_text" and arguments[:1] == (None,):
            arguments = imgui.get_font(), *arguments[1:]
        if name in ("add_rect", "add_rect_filled") and len(arguments) > 1:
            # The ImGui of the party took any two opposite corners. Today's draws nothing.
            (x0, y0), (x1, y1), *rest = arguments
            if x0 > x1 or y0 > y1:
                arguments = (min(x0, x1), min(y0, y1)), (max(x0, x1), max(y0, y1)), *rest
        try:
            return method(self, *arguments, **named)
        except TypeError:
            named = {key: _converted(value) for key, value in named.items()}
            return method(self, *map(_converted, arguments), **named)

    return call


class DrawList(imgui.ImDrawList):
    """ImGui's draw list, whose methods also take the arguments that C++ would convert."""


for _name in dir(imgui.ImDrawList):
    if _name.startswith(("add_", "path_", "prim_", "push_clip")):
        setattr(DrawList, _name, _lenient(_name, getattr(imgui.ImDrawList, _name)))


def _copied(vector: Any, kind: np.dtype[Any]) -> Any:
    data = (
        ctypes.string_at(vector.data_address(), len(vector) * kind.itemsize) if len(vector) else b""
    )
    return np.frombuffer(data, kind)


class Canvas:
    def __init__(self) -> None:
        imgui.create_context()
        io = imgui.get_io()
        io.set_ini_filename("")
        io.display_size = imgui.ImVec2(1, 1)
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        # Helpers such as `get_color_u32` and `calc_text_size` crash outside a frame.
        imgui.new_frame()
        self._list = DrawList(imgui.get_draw_list_shared_data())

    def begin(self, request: Request) -> DrawList:
        io, draw_list, size = imgui.get_io(), self._list, imgui.ImVec2(*request.size)
        imgui.end_frame()
        io.display_size = size
        io.display_framebuffer_scale = imgui.ImVec2(request.density, request.density)
        imgui.new_frame()
        draw_list._reset_for_new_frame()
        draw_list._set_pixel_density(request.density)
        draw_list.push_texture(io.fonts.tex_data.get_tex_ref())
        draw_list.push_clip_rect(imgui.ImVec2(), size)
        if not request.smooth:
            draw_list.push_draw_flag(
                SMOOTHING | imgui.ImDrawFlags_.use_tex_for_round_corners, False
            )
        return draw_list

    def finish(self, request: Request) -> Mesh:
        """Return what was drawn.

        The mesh has only the textures that have changed. Open channels end here.
        """
        draw_list, textures = self._list, dict[int, Texture]()
        draw_list.channels_merge()
        if len(draw_list.vtx_buffer) > MOST_VERTICES:
            raise OverflowError(f"a frame may have {MOST_VERTICES:,} vertices")
        vertices = _copied(draw_list.vtx_buffer, VERTEX)
        indices, batches = _copied(draw_list.idx_buffer, np.dtype(np.uint32)), []
        if len(indices) and indices.max() >= len(vertices):
            raise IndexError("a triangle has a vertex that was never written")
        for command in draw_list.cmd_buffer:
            clip, texture = command.clip_rect, command.tex_ref._tex_data
            if command.elem_count and texture:
                own = indices[command.idx_offset :][: command.elem_count // 3 * 3]
                batches.append(
                    DrawCommand((clip.x, clip.y, clip.z, clip.w), own, texture.unique_id)
                )
                # The atlas can grow in mid-frame, before ImGui lists its new texture.
                if texture.status != imgui.ImTextureStatus.ok:
                    pixels = texture.get_pixels_array().reshape(texture.height, texture.width, 4)
                    textures[texture.unique_id] = pixels.copy()
                    texture.set_tex_id(1)
                    texture.set_status(imgui.ImTextureStatus.ok)
        return Mesh(request.size, vertices, batches, textures)
