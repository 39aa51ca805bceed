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

# The texture unit of each of the shaders' samplers.
UNITS = {"colours": 0, "slots": 1, "mask": 2, "palette": 3}


def create_context() -> moderngl.Context:
    """Attach to the window's OpenGL context. Dropped objects are released by its `gc()`."""
    context = moderngl.create_context(require=330)
    context.gc_mode = "context_gc"
    context.extra = {}
    return context


def pixel_density() -> float:
    """Return how many device pixels make one of ImGui's, which is 2 on a Retina screen."""
    return imgui.get_io().display_framebuffer_scale.x


class Pipeline:
    """A fragment shader, on a triangle that covers its target."""

    def __init__(self, context: moderngl.Context, fragment: str) -> None:
        self.program = context.program(shader("quad.vert"), shader(fragment))
        self.triangle = context.vertex_array(self.program, [])
        self._values: dict[str, object] = dict.fromkeys(self.program)
        self.set(**UNITS)

    def set(self, **values: object) -> None:
        """Set those uniforms that this shader has, and that have changed."""
        for name, value in values.items():
            if self._values.get(name, value) != value:
                self.program[name] = self._values[name] = value


def pipeline(fragment: str) -> Pipeline:
    context = moderngl.get_context()
    pipelines: dict[str, Pipeline] = context.extra
    if fragment not in pipelines:
        pipelines[fragment] = Pipeline(context, fragment)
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
        if isinstance(image, IndexedImage):
            sources: dict[str, NDArray[Any]] = {
                "slots": image.pixels,
                "palette": image.palette[np.newaxis],
            }
            if image.mask is not None:
                sources["mask"] = image.mask
        else:
            sources = {"colours": image}
        for name, texels in sources.items():
            self._upload(name, texels).use(UNITS[name])
        shading = pipeline(fragment)
        shading.set(
            origin=origin,
            scale=scale,
            indexed="slots" in sources,
            masked="mask" in sources,
            ground=tuple(each / 255 for each in (ground or 0).to_bytes(4, "little")),
        )
        self._target.use()
        shading.triangle.render(vertices=3)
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
            ImVec2(x / density, y / density),
            ImVec2((x + width) / density, (y + height) / density),
        )

    def _upload(self, name: str, texels: NDArray[Any]) -> moderngl.Texture:
        size = texels.shape[1], texels.shape[0]
        texture = self._sources.get(name)
        if texture is None or texture.size != size:
            components, dtype = (texels.shape[2], "f1") if texels.ndim == 3 else (1, "u1")
            texture = moderngl.get_context().texture(size, components, dtype=dtype)
            self._sources[name] = texture
        texture.write(texels.tobytes())
        return texture
