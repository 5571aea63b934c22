"""Turn drawings into a PDF, with each on a slide of 16 to 9."""

import io
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle

from experiments.cli.trees.drawing import Sheet

_WIDTH, _HEIGHT, _MARGIN = 960, 540, 16  # in points
_LARGEST_SCALE = 2.0


def scale_of(sheet: Sheet) -> float:
    """Return the points that one of its pixels takes."""
    fits = (_WIDTH - 2 * _MARGIN) / sheet.width, (_HEIGHT - 2 * _MARGIN) / (sheet.height + 14)
    return min(*fits, _LARGEST_SCALE)


def as_pdf(sheets: Iterable[Sheet]) -> bytes:
    content = io.BytesIO()
    with (
        matplotlib.rc_context({"pdf.fonttype": 42, "text.parse_math": False}),
        PdfPages(content, metadata={"CreationDate": None}) as pages,
    ):
        for sheet in sheets:
            figure, scale = Figure(figsize=(_WIDTH / 72, _HEIGHT / 72)), scale_of(sheet)
            axes = figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            left, top = (sheet.width - _WIDTH / scale) / 2, -_MARGIN / scale
            axes.set(xlim=(left, left + _WIDTH / scale), ylim=(top + _HEIGHT / scale, top))
            for shape in list(sheet.svg.iter())[2:]:  # past the drawing itself, and its background
                _draw(axes, shape, scale)
            pages.savefig(figure)
    return content.getvalue()


def _draw(axes: Axes, shape: Element, scale: float) -> None:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    stroke, fill = shape.get("stroke", "none"), shape.get("fill", "black")
    width = scale * float(shape.get("stroke-width", 1))
    if shape.tag == "line":
        style = "-" if shape.get("stroke-dasharray", "none") == "none" else "--"
        axes.plot(numbers("x1", "x2"), numbers("y1", "y2"), style, c=stroke, lw=width, zorder=0)
    elif shape.tag == "polygon":
        corners = [[*map(float, own.split(","))] for own in shape.attrib["points"].split()]
        axes.add_patch(Polygon(corners, fc=fill, ec=stroke, lw=width))
    elif shape.tag == "circle":
        x, y, radius = numbers("cx", "cy", "r")
        axes.add_patch(Circle((x, y), radius, fc=fill, ec=stroke, lw=width))
    elif shape.tag == "rect":
        x, y, across, down = numbers("x", "y", "width", "height")
        axes.add_patch(Rectangle((x, y), across, down, fc=fill, ec=stroke, lw=width))
    elif shape.tag == "text" and shape.text:
        x, y = numbers("x", "y")
        axes.text(
            x,
            y,
            shape.text.replace("\ufe0e", ""),
            color=fill,
            size=scale * float(shape.get("font-size", 12)),
            family=shape.get("font-family", "sans-serif"),
            weight=shape.get("font-weight", "normal"),
            style=shape.get("font-style", "normal"),
            ha="center" if shape.get("text-anchor") else "left",
            bbox={"fc": "white", "ec": "none", "pad": 0} if stroke == "white" else None,
        )
