"""Turn drawings into figures, a PDF or a PNG, with each on a slide of 16 to 9."""

import io
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle
from matplotlib.typing import ColorType

from experiments.cli.trees.drawing import DIM, INK, Sheet

_WIDTH, _HEIGHT, _MARGIN = 960, 540, 16  # in points
_LARGEST_SCALE = 2.0
_DOTS_AN_INCH = 144  # which makes a slide 1920 by 1080


def scale_of(sheet: Sheet) -> float:
    """Return the points that one of its pixels takes."""
    fits = (_WIDTH - 2 * _MARGIN) / sheet.width, (_HEIGHT - 2 * _MARGIN) / (sheet.height + 14)
    return min(*fits, _LARGEST_SCALE)


def figure_of(sheet: Sheet) -> Figure:
    """Its font, its ink and its background are those of the user's Matplotlib theme."""
    figure, scale = Figure(figsize=(_WIDTH / 72, _HEIGHT / 72)), scale_of(sheet)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    left, top = (sheet.width - _WIDTH / scale) / 2, -_MARGIN / scale
    axes.set(xlim=(left, left + _WIDTH / scale), ylim=(top + _HEIGHT / scale, top))
    for shape in list(sheet.svg.iter())[2:]:  # past the drawing itself, and its background
        _draw(axes, shape, scale)
    return figure


def as_pdf(sheets: Iterable[Sheet]) -> bytes:
    content = io.BytesIO()
    with (
        matplotlib.rc_context({"pdf.fonttype": 42, "savefig.bbox": "standard"}),
        PdfPages(content, metadata={"CreationDate": None}) as pages,
    ):
        for sheet in sheets:
            pages.savefig(figure_of(sheet))
    return content.getvalue()


def as_png(sheet: Sheet) -> bytes:
    figure_of(sheet).savefig(content := io.BytesIO(), format="png", dpi=_DOTS_AN_INCH)
    return content.getvalue()


def _themed(colour: str) -> ColorType:
    ink, paper = matplotlib.rcParams["text.color"], matplotlib.rcParams["figure.facecolor"]
    themed: dict[str, ColorType] = {INK: ink, "black": ink, DIM: (ink, 0.7), "white": paper}
    return themed.get(colour, colour)


def _draw(axes: Axes, shape: Element, scale: float) -> None:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    stroke, fill = _themed(shape.get("stroke", "none")), _themed(shape.get("fill", "black"))
    width = scale * float(shape.get("stroke-width", 1))
    if shape.tag == "line":
        style = "-" if shape.get("stroke-dasharray", "none") == "none" else "--"
        axes.plot(numbers("x1", "x2"), numbers("y1", "y2"), style, c=stroke, lw=width, zorder=0)
    elif shape.tag == "polygon":
        corners = [[*map(float, corner.split(","))] for corner in shape.attrib["points"].split()]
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
            family=shape.get("font-family", matplotlib.rcParams["font.family"]),
            weight=shape.get("font-weight", "normal"),
            style=shape.get("font-style", "normal"),
            ha={"middle": "center", "end": "right"}.get(shape.get("text-anchor", ""), "left"),
            parse_math=False,
            usetex=False,
            bbox={"fc": stroke, "ec": "none", "pad": 0} if "stroke" in shape.attrib else None,
        )
