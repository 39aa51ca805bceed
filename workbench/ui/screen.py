"""Puts a picture on screen through a moderngl texture and a palette shader."""

from typing import Any

import moderngl
import numpy as np
from imgui_bundle import ImVec2, imgui
from numpy.typing import NDArray

from workbench.pixels.compare import size_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture
from workbench.resources import shader

# What the shader's unused textures hold.
NO_MASK = np.zeros((1, 1), np.uint8)
NO_SLOTS = IndexedImage(NO_MASK, np.zeros((1, 3), np.uint8))
NO_COLOURS = np.zeros((1, 1, 4), np.uint8)


def create_context() -> moderngl.Context:
    """Attach to the window's OpenGL context. Dropped objects are released by its `gc()`."""
    context = moderngl.create_context(require=330)
    context.gc_mode = "context_gc"
    context.extra = {}
    return context


def pixel_density() -> float:
    """Return how many device pixels make one of ImGui's, which is 2 on a Retina screen."""
    return imgui.get_io().display_framebuffer_scale.x


def pipeline(fragment: str) -> moderngl.VertexArray:
    context = moderngl.get_context()
    pipelines: dict[str, moderngl.VertexArray] = context.extra
    if fragment not in pipelines:
        program = context.program(shader("quad.vert"), shader(fragment))
        pipelines[fragment] = context.vertex_array(program, [])
    return pipelines[fragment]


class Screen:
    """A render target. `render` when the picture changes, and `draw` every frame."""

    def __init__(self) -> None:
        self._sources: dict[str, moderngl.Texture] = {}
        self._target: moderngl.Framebuffer | None = None

    def render(
        self,
        image: Picture,
        scale: int,
        size: tuple[int, int] | None = None,
        origin: tuple[int, int] = (0, 0),
        fragment: str = "palette.frag",
        ground: int | None = None,
    ) -> None:
        """Enlarge the image into a target of `size` device pixels, which it must cover.

        `ground` is the packed colour that shows through transparency. None is a chequerboard.
        """
        context = moderngl.get_context()
        width, height = size_of(image)
        size = size or (width * scale, height * scale)
        if self._target is None or self._target.size != size:
            self._target = context.framebuffer(context.texture(size, 4))
        indexed, colours = (
            (image, NO_COLOURS) if isinstance(image, IndexedImage) else (NO_SLOTS, image)
        )
        sources = {
            "colours": self._upload("colours", colours, "f1"),
            "slots": self._upload("slots", indexed.pixels, "u1"),
            "mask": self._upload("mask", NO_MASK if indexed.mask is None else indexed.mask, "u1"),
            "palette": self._upload("palette", indexed.palette[np.newaxis], "f1"),
        }
        values: dict[str, Any] = {
            "origin": origin,
            "scale": scale,
            "indexed": colours is NO_COLOURS,
            "ground": tuple(each / 255 for each in (ground or 0).to_bytes(4, "little")),
        }
        for unit, (name, texture) in enumerate(sources.items()):
            texture.use(unit)
            values[name] = unit
        triangle = pipeline(fragment)
        for name in triangle.program:
            if name in values:
                triangle.program[name] = values[name]
        self._target.use()
        triangle.render(vertices=3)
        context.screen.use()

    def draw(self, corner: ImVec2) -> None:
        """Show the target 1:1. Off the pixel grid it would blur, so the corner is rounded."""
        if self._target is None:
            return
        density = pixel_density()
        x, y = round(corner.x * density), round(corner.y * density)
        width, height = self._target.size
        imgui.get_window_draw_list().add_image(
            imgui.ImTextureRef(self._target.color_attachments[0].glo),
            (x / density, y / density),
            ((x + width) / density, (y + height) / density),
        )

    def _upload(self, name: str, texels: NDArray[Any], dtype: str) -> moderngl.Texture:
        size = texels.shape[1], texels.shape[0]
        texture = self._sources.get(name)
        if texture is None or texture.size != size:
            components = texels.shape[2] if texels.ndim == 3 else 1
            texture = moderngl.get_context().texture(size, components, dtype=dtype)
            self._sources[name] = texture
        texture.write(texels.tobytes())
        return texture
