"""Puts a picture on screen through a moderngl texture and a palette shader."""

import struct
from typing import Any, NamedTuple

import moderngl
import numpy as np
from imgui_bundle import ImVec2, imgui
from numpy.typing import NDArray

from workbench.pixels.compare import size_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture
from workbench.resources import shader
from workbench.ui import theme
from workbench.ui.memo import Memo

# The texture unit of each of the shaders' samplers.
UNITS = {"colours": 0, "slots": 1, "mask": 2, "palette": 3}
# The shaders' uniform block, Look.
LOOK = struct.Struct("=4f 2i i i i 12x")


def create_context() -> moderngl.Context:
    """Attach to the window's OpenGL context. Dropped objects are released by its `gc()`."""
    context = moderngl.create_context(require=330)
    context.gc_mode = "context_gc"
    context.extra = Painter(context)
    return context


def pixel_density() -> float:
    """Return how many device pixels make one of ImGui's, which is 2 on a Retina screen."""
    return imgui.get_io().display_framebuffer_scale.x


class Pass(NamedTuple):
    """All that it takes to paint one screen."""

    fragment: str
    look: moderngl.Buffer
    sources: list[tuple[moderngl.Texture, int]]
    target: moderngl.Framebuffer


class Painter:
    """Uploads a frame's pictures and paints its screens, all together at its end.

    Spread through the frame, each upload makes software OpenGL stop and wait for its threads.
    """

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._triangles: dict[str, moderngl.VertexArray] = {}
        self.uploads: list[tuple[moderngl.Texture, bytes]] = []
        self.passes: list[Pass] = []

    def paint(self) -> None:
        uploads, passes, self.uploads, self.passes = self.uploads, self.passes, [], []
        for texture, data in uploads:
            texture.write(data)
        for fragment, look, sources, target in passes:
            for texture, unit in sources:
                texture.use(unit)
            look.bind_to_uniform_block()
            target.use()
            self._triangle(fragment).render(vertices=3)
        if passes:
            self._context.screen.use()

    def _triangle(self, fragment: str) -> moderngl.VertexArray:
        """Return a triangle that covers its target, with this fragment shader."""
        if fragment not in self._triangles:
            program = self._context.program(shader("quad.vert"), shader(fragment))
            for name in UNITS.keys() & program:
                program[name] = UNITS[name]
            self._triangles[fragment] = self._context.vertex_array(program, [])
        return self._triangles[fragment]


class Screen:
    """A render target. `render` when the picture changes, and `draw` every frame."""

    def __init__(self) -> None:
        self._sources: dict[str, moderngl.Texture] = {}
        self._look: Memo[moderngl.Buffer] = Memo()
        self._target: moderngl.Framebuffer | None = None
        self._texture, self.size = imgui.ImTextureRef(), (0, 0)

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
        if size is None:
            width, height = size_of(image)
            size = width * scale, height * scale
        if self._target is None or self.size != size:
            texture = context.texture(size, 4)
            self._target, self.size = context.framebuffer(texture), size
            self._texture = imgui.ImTextureRef(texture.glo)
        if isinstance(image, IndexedImage):
            indexed, masked = True, image.mask is not None
            palette = self._upload("palette", image.palette[np.newaxis])
            sources = [palette, self._upload("slots", image.pixels)]
            if image.mask is not None:
                sources.append(self._upload("mask", image.mask))
        else:
            indexed = masked = False
            sources = [self._upload("colours", image)]
        values = *origin, scale, indexed, masked
        look = self._look.get(
            (ground, values), lambda: context.buffer(LOOK.pack(*theme.vec4(ground or 0), *values))
        )
        context.extra.passes.append(Pass(fragment, look, sources, self._target))

    def draw(self, corner: ImVec2) -> None:
        """Show the target 1:1. Off the pixel grid it would blur, so the corner is rounded."""
        if self._target is None:
            return
        density = pixel_density()
        x, y = round(corner.x * density), round(corner.y * density)
        width, height = self.size
        imgui.get_window_draw_list().add_image(
            self._texture,
            ImVec2(x / density, y / density),
            ImVec2((x + width) / density, (y + height) / density),
        )

    def _upload(self, name: str, texels: NDArray[Any]) -> tuple[moderngl.Texture, int]:
        """Queue the texels for a sampler's texture, and return that with its unit."""
        size, texture = (texels.shape[1], texels.shape[0]), self._sources.get(name)
        if texture is None or texture.size != size:
            components, dtype = (texels.shape[2], "f1") if texels.ndim == 3 else (1, "u1")
            texture = moderngl.get_context().texture(size, components, dtype=dtype)
            self._sources[name] = texture
        texture.ctx.extra.uploads.append((texture, texels.tobytes()))
        return texture, UNITS[name]
