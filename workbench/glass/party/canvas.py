"""A real ImDrawList without a window. Only an effect's process imports this."""

from typing import Any

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from workbench.glass.party.mesh import INDEX, VERTEX, DrawCommand, Mesh, Texture, tail
from workbench.glass.party.protocol import Request

# A rectangle for each pixel of the contest's canvas takes 230,400.
MOST_VERTICES = 2_000_000
SMOOTHING = imgui.ImDrawFlags_.aa_fill | imgui.ImDrawFlags_.aa_lines


def require_room(draw_list: imgui.ImDrawList, vertices: int = 0) -> None:
    if len(draw_list.vtx_buffer) + vertices > MOST_VERTICES:
        raise OverflowError(f"a frame may have {MOST_VERTICES:,} vertices")


def _whole(vector: Any, kind: np.dtype[Any]) -> NDArray[Any]:
    return tail(vector, len(vector), kind)


class Canvas:
    def __init__(self, kind: type[imgui.ImDrawList] = imgui.ImDrawList) -> None:
        imgui.create_context()
        io = imgui.get_io()
        io.set_ini_filename("")
        io.display_size = imgui.ImVec2(1, 1)
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        # Helpers such as `get_color_u32` and `calc_text_size` crash outside a frame.
        imgui.new_frame()
        self._list = kind(imgui.get_draw_list_shared_data())

    def begin(self, request: Request) -> imgui.ImDrawList:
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
        """Return what was drawn, as views that last until the next frame begins.

        The mesh has only the textures that have changed. Open channels end here.
        """
        draw_list, textures = self._list, dict[int, Texture]()
        draw_list.channels_merge()
        require_room(draw_list)
        vertices = _whole(draw_list.vtx_buffer, VERTEX)
        indices, batches = _whole(draw_list.idx_buffer, INDEX), []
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
