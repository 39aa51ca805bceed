"""The pieces of an SVG document, and the glass's shapes as one."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workbench.glass.shapes import Fill, Position, Rectangle, Shape, Stroke, unpack


def number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")


def points(corners: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in corners)


def area(start: Position, end: Position) -> dict[str, str]:
    values = {"x": start[0], "y": start[1], "width": end[0] - start[0], "height": end[1] - start[1]}
    return {name: number(value) for name, value in values.items()}


def paint(use: str, colour: int) -> dict[str, str]:
    *channels, alpha = unpack(colour)
    opacity = {f"{use}-opacity": number(alpha / 255)} if alpha < 255 else {}
    return {use: f"#{bytes(channels).hex()}"} | opacity


def _add_box(parent: Element, box: Rectangle) -> None:
    # Smoothed edges would leave seams between neighbours when the picture is scaled.
    crisp = {"shape-rendering": "crispEdges"}
    SubElement(parent, "rect", area(box.start, box.end) | crisp | paint("fill", box.colour))


def document(size: Position) -> Element:
    width, height = map(number, size)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", width=width, height=height)
    root.set("viewBox", f"0 0 {width} {height}")
    _add_box(root, Rectangle((0, 0), size, 0xFF000000))
    return root


def encoded(root: Element) -> bytes:
    indent(root)
    text: bytes = tostring(root, "utf-8", xml_declaration=True)
    return text + b"\n"


def encode_svg(shapes: Iterable[Shape], size: tuple[int, int]) -> bytes:
    root = document(size)
    for shape in shapes:
        match shape:
            case Rectangle():
                _add_box(root, shape)
            case Fill(corners, colour):
                SubElement(root, "polygon", paint("fill", colour), points=points(corners))
            case Stroke(corners, colour, thickness):
                style = {
                    "fill": "none",
                    "stroke-width": number(thickness),
                    "stroke-linejoin": "round",
                }
                SubElement(root, "polygon", style | paint("stroke", colour), points=points(corners))
    return encoded(root)
