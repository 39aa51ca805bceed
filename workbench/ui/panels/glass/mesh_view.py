"""Copies an effect's triangles into the window's own draw list."""

import moderngl
import numpy as np
from imgui_bundle import ImVec2, imgui

from workbench.glass.party.mesh import INDEX, VERTEX, Mesh, Texture, tail


class MeshView:
    def __init__(self) -> None:
        self._textures: dict[int, tuple[Texture, moderngl.Texture]] = {}

    def draw(self, mesh: Mesh | None, corner: ImVec2, size: ImVec2) -> None:
        draw_list = imgui.get_window_draw_list()
        draw_list.add_rect_filled(corner, corner + size, 0xFF000000)
        if not (mesh and mesh.batches):
            return
        zoom, count = size.x / mesh.size[0], len(mesh.vertices)
        draw_list.push_clip_rect(corner, corner + size, True)
        first = draw_list._vtx_current_idx
        draw_list.prim_reserve(0, count)
        # Five words a vertex, of which the first two are its position.
        words = tail(draw_list.vtx_buffer, count, VERTEX).view(np.float32).reshape(count, 5)
        words.view(np.uint32)[:] = mesh.vertices.view(np.uint32).reshape(count, 5)
        for axis in 0, 1:
            words[:, axis] *= zoom
            words[:, axis] += corner[axis]
        draw_list._vtx_current_idx = first + count
        for clip, indices, texture in mesh.batches:
            draw_list.push_clip_rect(
                corner + ImVec2(*clip[:2]) * zoom, corner + ImVec2(*clip[2:]) * zoom, True
            )
            draw_list.push_texture(self._uploaded(texture, mesh.textures[texture]))
            draw_list.prim_reserve(len(indices), 0)
            np.add(indices, first, out=tail(draw_list.idx_buffer, len(indices), INDEX))
            draw_list.pop_texture()
            draw_list.pop_clip_rect()
        # Moves ImGui's write pointers past what was copied in. It checks them when it renders.
        draw_list.prim_reserve(0, 0)
        draw_list.pop_clip_rect()

    def _uploaded(self, key: int, pixels: Texture) -> imgui.ImTextureRef:
        if key not in self._textures or self._textures[key][0] is not pixels:
            texture = moderngl.get_context().texture(pixels.shape[1::-1], 4, pixels.tobytes())
            texture.repeat_x = texture.repeat_y = False
            self._textures[key] = pixels, texture
        return imgui.ImTextureRef(self._textures[key][1].glo)
