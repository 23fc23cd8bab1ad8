"""A sheet measured in points from its top left corner, as large as what is drawn on it."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path

from sdp_gnn.viz.drawing import fonts
from sdp_gnn.viz.panels import Panel
from sdp_gnn.viz.text import visible

POINTS_PER_INCH = 72
MARGIN = 10
WORD_SIZE = 11
LABEL_SIZE = 8

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLACK, GREY, LIGHT_GREY, SHADE = "#1a1a1a", "#666666", "#b0b0b0", "#e4e4e4"
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"

Point = tuple[float, float]


class Pen(NamedTuple):
    """How a line is drawn. Pens also differ in width or dashes, so that greyscale prints work."""

    colour: str = BLACK
    width: float = 0.9
    dashes: Any = "solid"
    legend: str = ""


PENS = {
    "correct": Pen(),
    "missing": Pen(BLUE, 1.5, (0, (1, 1.5)), legend="− missing"),
    "extra": Pen(RED, 1.5, (0, (4, 1.5)), legend="+ extra"),
    "mislabelled": Pen(GREEN, 2.4, legend="mislabelled ≠ gold"),
    "near": Pen(BLUE, 1.6, legend="carries its messages"),
    "far": Pen(LIGHT_GREY, 0.7, legend="too far"),
}


class Canvas:
    def __init__(self) -> None:
        self.figure = Figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1), autoscale_on=False)
        self.axes.set_axis_off()
        self.right = 0.0

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        size: float,
        colour: str = BLACK,
        align: str = "center",
        fill: str | None = None,
        outline: str = "none",
    ) -> None:
        """Write text as it is, never as mathematics, with its lower-case letters centred on y."""
        box = {"boxstyle": "round,pad=0.15", "facecolor": fill, "edgecolor": outline}
        self.axes.text(
            x,
            y + 0.33 * size,
            text,
            fontsize=size,
            fontfamily=fonts.families(text),
            color=colour,
            horizontalalignment=align,
            verticalalignment="baseline",
            parse_math=False,
            usetex=False,
            bbox=box if fill else None,
        )
        share = {"left": 1, "center": 0.5}[align]
        self.right = max(self.right, x + share * fonts.width(text, size))

    def line(self, corners: Sequence[Point], pen: Pen, *, arrow: bool = False) -> None:
        """A line of horizontal and vertical parts with rounded corners. An arrow points down."""
        points, codes = [corners[0]], [Path.MOVETO]
        for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
            points += [_towards(corner, before), corner, _towards(corner, after)]
            codes += [Path.LINETO, Path.CURVE3, Path.CURVE3]
        x, y = corners[-1]
        if arrow:
            head = [(x, y), (x - 2.3, y - 5.5), (x + 2.3, y - 5.5)]
            self.axes.add_artist(Polygon(head, facecolor=pen.colour, linewidth=0))
            y -= 5
        path = Path([*points, (x, y)], [*codes, Path.LINETO])
        self.axes.add_artist(
            PathPatch(path, fill=False, color=pen.colour, linewidth=pen.width, linestyle=pen.dashes)
        )
        self.right = max(self.right, *(x for x, _ in corners))

    def box(self, left: float, right: float, y: float, height: float, pen: Pen, fill: str) -> None:
        """Draw a rounded box that is vertically centred on y."""
        shape = (left, y - height / 2), right - left, height, "round,pad=0,rounding_size=3"
        self.axes.add_artist(
            FancyBboxPatch(*shape, fc=fill, ec=pen.colour, lw=pen.width, linestyle=pen.dashes)
        )
        self.right = max(self.right, right)

    def words(self, panel: Panel, words: range, xs: Sequence[float], y: float) -> float:
        """Draw a line's words at `xs[1:-1]`, with their notes under them, and an ellipsis in a
        margin where the sentence is cropped. Returns the y below them."""
        forms = panel.sentence.forms
        for word, x in zip(words, xs[1:-1], strict=True):
            look = panel.looks.get(word, {})
            self.text(x, y + 10, visible(forms[word - 1]), size=WORD_SIZE, **look)
            self.text(x, y + 24, panel.notes.get(word, str(word)), size=LABEL_SIZE, colour=GREY)
        if 1 < words.start == panel.words.start:
            self.text(xs[0], y + 10, "…", size=WORD_SIZE, colour=GREY)
        if len(forms) >= words.stop == panel.words.stop:
            self.text(xs[-1], y + 10, "…", size=WORD_SIZE, colour=GREY)
        return y + 31

    def legend(self, y: float, pens: Container[str]) -> float:
        """Draw a legend, wrapped to the width of the picture so far. Returns its lowest y."""
        x = 0.0
        for pen in (pen for name, pen in PENS.items() if name in pens):
            room = 25 + fonts.width(pen.legend, LABEL_SIZE)
            if x and x + room > self.right:
                x, y = 0, y + 12
            self.axes.add_artist(
                Line2D([x, x + 20], [y, y], color=pen.colour, lw=pen.width, linestyle=pen.dashes)
            )
            self.text(x + 25, y, pen.legend, size=LABEL_SIZE, colour=pen.colour, align="left")
            x += room + 12
        return y + 4

    def finish(self, bottom: float) -> Figure:
        self.axes.set_xlim(-MARGIN, self.right + MARGIN)
        self.axes.set_ylim(bottom + MARGIN, -MARGIN)
        self.figure.set_size_inches(
            (self.right + 2 * MARGIN) / POINTS_PER_INCH, (bottom + 2 * MARGIN) / POINTS_PER_INCH
        )
        return self.figure


def word_width(panel: Panel, word: int) -> float:
    """The width of a word with its number, or another note, under it."""
    form, note = panel.sentence.tokens[word - 1].form, panel.notes.get(word, str(word))
    return max(fonts.width(visible(form), WORD_SIZE), fonts.width(note, LABEL_SIZE))


def _towards(corner: Point, other: Point, radius: float = 6) -> Point:
    """Where the rounding of a corner meets its side towards `other`."""
    dx, dy = other[0] - corner[0], other[1] - corner[1]
    share = min(0.5, radius / (abs(dx) + abs(dy)))
    return corner[0] + share * dx, corner[1] + share * dy
