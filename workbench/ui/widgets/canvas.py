"""The pixel canvas: any picture, sharp at every zoom, with room for overlays."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from imgui_bundle import ImVec2, imgui

from workbench.pixels.compare import size_of
from workbench.pixels.image import IndexedImage
from workbench.pixels.quantize import Picture
from workbench.ui import theme
from workbench.ui.screen import Screen, pixel_density
from workbench.ui.widgets.wheel import Wheel

ZOOMS = (*(2.0**-n for n in range(9, 0, -1)), 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
# The share of a canvas's side that its true-size inset may cover.
LARGEST_INSET = 0.4
GRID_COLOUR = theme.rgb(0xFFFFFF, 0.12)
ANY_BUTTON = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
GESTURES = (
    ("Wheel", "Zoom about the pointer"),
    ("Right or middle drag", "Pan"),
    ("Right or middle double-click", "Fit the picture"),
)

# Left, top, width and height.
Box = tuple[int, int, int, int]
# Top left and bottom right, on the screen.
Corners = tuple[tuple[float, float], tuple[float, float]]


@dataclass
class CanvasView:
    """One frame of a canvas. Coordinates are in the picture's pixels unless they are ImVec2."""

    draw_list: imgui.ImDrawList
    # Where the picture's corner is on screen, and the size of one of its pixels there.
    origin: ImVec2
    zoom: float
    # The pixels in sight, as left, top, right, bottom; the last two are exclusive.
    visible: tuple[int, int, int, int]
    mouse: tuple[float, float]
    # Whether the mouse is over the canvas, and the pixel under it if there is one.
    inside: bool
    hovered: tuple[int, int] | None
    # The left button: went down here this frame, is held since, came up this frame.
    pressed: bool
    held: bool
    released: bool

    def to_screen(self, x: float, y: float) -> ImVec2:
        return ImVec2(self.origin.x + x * self.zoom, self.origin.y + y * self.zoom)

    def fill(self, x: float, y: float, width: float, height: float, colour: int) -> None:
        corners = self.to_screen(x, y), self.to_screen(x + width, y + height)
        self.draw_list.add_rect_filled(*corners, colour)

    def outline(self, x: float, y: float, width: float, height: float, colour: int) -> None:
        """Draw a frame just outside the rectangle, with a dark rim so that it shows on anything."""
        low, high = self.to_screen(x, y), self.to_screen(x + width, y + height)
        for gap, shade in (2, theme.rgb(0, 0.6)), (1, colour):
            self.draw_list.add_rect(low - ImVec2(gap, gap), high + ImVec2(gap, gap), shade)

    def point_out(self, x: int, y: int, colour: int) -> None:
        """Frame one pixel, and if it is small, draw four lines that lead the eye to it."""
        self.outline(x, y, 1, 1, colour)
        if self.zoom >= theme.em():
            return
        middle, near = self.to_screen(x + 0.5, y + 0.5), self.zoom / 2 + theme.em(0.4)
        for shade, thickness in (theme.rgb(0, 0.8), theme.em(0.3)), (colour, theme.em(0.14)):
            for ends in crosshair(middle.x, middle.y, near, near + theme.em(1.2)):
                self.draw_list.add_line(*ends, shade, thickness)

    def grid(self, step: int = 1, colour: int = GRID_COLOUR) -> None:
        """Rule a line every `step` pixels, if they are far enough apart to help."""
        if step * self.zoom < 6:
            return
        fill = self.draw_list.add_rect_filled
        for low, high in _rules(self.origin.x, self.origin.y, self.zoom, self.visible, step):
            fill(low, high, colour)


@lru_cache(maxsize=8)
def crosshair(x: float, y: float, near: float, far: float) -> list[tuple[ImVec2, ImVec2]]:
    """Return the ends of four lines that point at a place on the screen."""
    ways = ImVec2(1, 0), ImVec2(0, 1), ImVec2(-1, 0), ImVec2(0, -1)
    return [(ImVec2(x, y) + way * near, ImVec2(x, y) + way * far) for way in ways]


@lru_cache(maxsize=8)
def _rules(x: float, y: float, zoom: float, visible: Box, step: int) -> list[tuple[ImVec2, ImVec2]]:
    """Return the corners on screen of a grid's lines, for a picture whose corner is at x, y."""
    left, top, right, bottom = visible
    xs = (x + each * zoom for each in range(left - left % step + step, right, step))
    ys = (y + each * zoom for each in range(top - top % step + step, bottom, step))
    return [
        *((ImVec2(at, y + top * zoom), ImVec2(at + 1, y + bottom * zoom)) for at in xs),
        *((ImVec2(x + left * zoom, at), ImVec2(x + right * zoom, at + 1)) for at in ys),
    ]


class PixelCanvas:
    """A picture that zooms and pans.

    Fits its picture until the user zooms. Only the pixels in sight go to the GPU.
    """

    def __init__(self) -> None:
        self.image: Picture | None = None
        # Device pixels per picture pixel, and the point in the middle. None fits and centres.
        self.zoom: float | None = None
        self.centre: tuple[float, float] | None = None
        # The packed colour behind the picture. None shows a chequerboard through transparency.
        self.ground: int | None = None
        # Whether bars show which part of a cropped picture is in sight.
        self.shows_extent = True
        self.last_view: CanvasView | None = None
        self._screen, self._inset = Screen(), Screen()
        self._wheel = Wheel()
        self._rendered: object = None
        self._inset_rendered: object = None

    def show(self, image: Picture) -> None:
        """Set the picture. Call whenever the picture changes, even if it is the same object."""
        self.image, self._rendered, self._inset_rendered = image, None, None

    def fit(self) -> None:
        self.zoom = self.centre = None

    def draw(self, name: str, size: tuple[float, float] = (0, 0), still: bool = False) -> None:
        with self.view(name, size, left_pans=True, still=still):
            pass

    @contextmanager
    def view(
        self,
        name: str,
        size: tuple[float, float] = (0, 0),
        left_pans: bool = False,
        still: bool = False,
    ) -> Iterator[CanvasView]:
        """Draw the picture as one item, and clip overlays to it.

        As elsewhere in ImGui, a side of 0 or less is measured from the window's edge. A `still`
        canvas leaves the wheel to its window, and cannot be panned.
        """
        assert self.image is not None, "show() a picture first"
        room, low = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        width = max(size[0] if size[0] > 0 else room.x + size[0], 8) // 1
        height = max(size[1] if size[1] > 0 else room.y + size[1], 8) // 1
        low = ImVec2(round(low.x), round(low.y))
        high = ImVec2(low.x + width, low.y + height)
        imgui.invisible_button(name, ImVec2(width, height), ANY_BUTTON)
        density = pixel_density()
        area = int(width * density), int(height * density)
        pointer = imgui.get_mouse_pos()
        offset = (pointer.x - low.x) * density, (pointer.y - low.y) * density
        inside, active = imgui.is_item_hovered(), imgui.is_item_active()
        if (inside or active) and not still:
            self._navigate(self.image, area, offset, left_pans)
        zoom, corner = self._placement(self.image, area)

        draw_list = imgui.get_window_draw_list()
        draw_list.push_clip_rect(low, high, True)
        visible = self._render(self.image, area, zoom, corner)
        ground = self.ground or theme.BACKDROP
        if visible[0] < visible[2] and visible[1] < visible[3]:
            start = low + ImVec2(max(corner[0], 0), max(corner[1], 0)) / density
            end = start + ImVec2(*self._screen.size) / density
            _fill_around(draw_list, (low, high), (start, end), ground)
            self._screen.draw(start)
        else:
            draw_list.add_rect_filled(low, high, ground)
        x, y = (offset[0] - corner[0]) / zoom, (offset[1] - corner[1]) / zoom
        across, down = size_of(self.image)
        on_picture = inside and 0 <= x < across and 0 <= y < down
        self.last_view = CanvasView(
            draw_list,
            origin=low + ImVec2(*corner) / density,
            zoom=zoom / density,
            visible=visible,
            mouse=(x, y),
            inside=inside,
            hovered=(int(x), int(y)) if on_picture else None,
            pressed=inside and imgui.is_item_clicked(0),
            held=active and imgui.is_mouse_down(0),
            released=imgui.is_item_deactivated() and imgui.is_mouse_released(0),
        )
        yield self.last_view
        if self.shows_extent:
            self._draw_extent(self.last_view, low, high)
        draw_list.pop_clip_rect()

    def _draw_extent(self, view: CanvasView, low: ImVec2, high: ImVec2) -> None:
        """Where the picture is cut off, show which part is in sight, as scroll bars do."""
        assert self.image is not None
        width, height = size_of(self.image)
        if view.visible == (0, 0, width, height):
            return
        start, end = (low - view.origin) / view.zoom, (high - view.origin) / view.zoom
        room, thickness = high - low, theme.em(0.3)

        def draw_bar(first: float, last: float, box: Callable[[float, float], Corners]) -> None:
            if first > 0.01 or last < 0.99:
                view.draw_list.add_rect_filled(*box(0, 1), theme.faded(theme.BACKDROP, 0.8))
                grip = box(max(first, 0), min(last, 1))
                view.draw_list.add_rect_filled(*grip, theme.MUTED, thickness / 2)

        def across(first: float, last: float) -> Corners:
            return (low.x + room.x * first, high.y - thickness), (low.x + room.x * last, high.y)

        def down(first: float, last: float) -> Corners:
            return (high.x - thickness, low.y + room.y * first), (high.x, low.y + room.y * last)

        draw_bar(start.x / width, end.x / width, across)
        draw_bar(start.y / height, end.y / height, down)

    def draw_true_size(self, image: Picture | None = None) -> None:
        """Inside `view`: show the whole picture unenlarged in a corner, if there is room for it."""
        image = self.image if image is None else image
        assert image is not None and self.last_view is not None
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        density = pixel_density()
        scale = max(round(theme.em(1 / theme.FONT_SIZE) * density), 1)
        size = ImVec2(*size_of(image)) * scale / density
        room = (high - low) * LARGEST_INSET
        if self.last_view.zoom * density <= scale or size.x > room.x or size.y > room.y:
            return
        if self._inset_rendered != (scale, self.ground):
            self._inset_rendered = scale, self.ground
            self._inset.render(image, scale, ground=self.ground)
        corner = high - size - ImVec2(theme.em(0.4), theme.em(0.4))
        # It makes way for the pointer, and hides no more than a hundredth of a fitted picture.
        end = self.last_view.to_screen(*size_of(image))
        is_large = self.zoom is None and self.last_view.zoom * density < 10 * scale
        covers = is_large and end.x > corner.x and end.y > corner.y
        if covers or imgui.is_mouse_hovering_rect(corner, high):
            return
        self._inset.draw(corner)
        rim = ImVec2(1, 1)
        self.last_view.draw_list.add_rect(corner - rim, corner + size + rim, theme.rgb(0, 0.45))

    def _placement(self, image: Picture, area: tuple[int, int]) -> tuple[float, tuple[int, int]]:
        """Return the zoom, and where the picture's corner lies in the area."""
        width, height = size_of(image)
        room = max(min(area[0] / width, area[1] / height), ZOOMS[0])
        zoom = self.zoom or (min(room // 1, ZOOMS[-1]) or 2.0 ** math.floor(math.log2(room)))
        x, y = self.centre or (width / 2, height / 2)
        return zoom, (round(area[0] / 2 - x * zoom), round(area[1] / 2 - y * zoom))

    def _navigate(
        self,
        image: Picture,
        area: tuple[int, int],
        pointer: tuple[float, float],
        left_pans: bool,
    ) -> None:
        io = imgui.get_io()
        hovered = imgui.is_item_hovered()
        buttons = (0, 1, 2) if left_pans else (1, 2)
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
        zoom, (left, top) = self._placement(image, area)
        x, y = (pointer[0] - left) / zoom, (pointer[1] - top) / zoom
        if hovered and any(imgui.is_mouse_double_clicked(button) for button in buttons):
            self.fit()
            return
        notches = self._wheel.notches(io.mouse_wheel) if hovered else 0
        if notches > 0:
            zoom = next((each for each in ZOOMS if each > zoom), zoom)
        elif notches < 0:
            zoom = next((each for each in ZOOMS[::-1] if each < zoom), zoom)
        elif imgui.is_item_active() and any(imgui.is_mouse_dragging(b, 2) for b in buttons):
            x -= io.mouse_delta.x * pixel_density() / zoom
            y -= io.mouse_delta.y * pixel_density() / zoom
        else:
            return
        self.zoom, (width, height) = zoom, size_of(image)
        self.centre = (
            min(max(x + (area[0] / 2 - pointer[0]) / zoom, 0), width),
            min(max(y + (area[1] / 2 - pointer[1]) / zoom, 0), height),
        )

    def _render(
        self, image: Picture, area: tuple[int, int], zoom: float, corner: tuple[int, int]
    ) -> tuple[int, int, int, int]:
        """Bring the screen up to date, and return the bounds of the pixels in sight."""
        scale, stride = max(int(zoom), 1), max(int(1 / zoom), 1)
        left, top = (max(-edge, 0) // scale * stride for edge in corner)
        width, height = size_of(image)
        right = min(math.ceil((area[0] - corner[0]) / zoom), width)
        bottom = min(math.ceil((area[1] - corner[1]) / zoom), height)
        if self._rendered != (area, zoom, corner, self.ground) and left < right and top < bottom:
            self._rendered = area, zoom, corner, self.ground
            part = _part(image, (slice(top, bottom, stride), slice(left, right, stride)))
            x, y = (-(max(-edge, 0) % scale) for edge in corner)
            across, down = size_of(part)
            size = across * scale + x, down * scale + y
            self._screen.render(part, scale, size, (x, y), ground=self.ground)
        return left, top, right, bottom


def _fill_around(
    draw_list: imgui.ImDrawList,
    area: tuple[ImVec2, ImVec2],
    picture: tuple[ImVec2, ImVec2],
    colour: int,
) -> None:
    """Fill what the picture leaves of the area. Software OpenGL pays for each pixel filled."""
    (low, high), (start, end) = area, picture
    # Each strip reaches a pixel under the picture, so that no seam shows between them.
    draw_list.add_rect_filled(low, ImVec2(high.x, start.y + 1), colour)
    draw_list.add_rect_filled(low, ImVec2(start.x + 1, high.y), colour)
    draw_list.add_rect_filled(ImVec2(low.x, min(end.y, high.y) - 1), high, colour)
    draw_list.add_rect_filled(ImVec2(min(end.x, high.x) - 1, low.y), high, colour)


def _part(image: Picture, window: tuple[slice, slice]) -> Picture:
    if not isinstance(image, IndexedImage):
        return image[window]
    mask = None if image.mask is None else image.mask[window]
    return IndexedImage(image.pixels[window], image.palette, mask)
