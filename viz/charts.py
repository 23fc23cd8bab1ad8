"""Charts for studies, drawn from plain data and legible in greyscale at a column's width."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from sdp_gnn.viz.drawing import fonts
from sdp_gnn.viz.drawing.canvas import BLACK, BLUE, GREEN, GREY, POINTS_PER_INCH, RED
from sdp_gnn.viz.text import visible

MAX_SERIES = 4  # in one panel
WIDTH = 4.2  # in inches; when shrunk to a 3-inch column, the text is still 7 points high
PANEL_HEIGHT = 2.7
TEXT_SIZE = 10

_COLOURS = (BLACK, BLUE, RED, GREEN)
_DASHES = ("solid", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)))
_MARKERS = "os^Dv<>PX*h"
_MAX_NAME = 48


class Score(NamedTuple):
    """A mean over seeds, in the unit to be shown. With one seed, `deviation` is None."""

    mean: float
    deviation: float | None = None


def by_bucket(
    buckets: Sequence[str],
    systems: Mapping[str, Mapping[str, Score]],
    *,
    x_label: str,
    y_label: str = "LF",
    reference: float | None = None,
) -> Figure:
    """A line for each system over ordered buckets, such as sentence lengths.

    A band shows one standard deviation on either side. A system need not have every bucket.
    `reference` is the height of a horizontal line, such as 0 in a chart of gains.
    """
    lines = {
        name: {x: scores.get(bucket, Score(math.nan)) for x, bucket in enumerate(buckets)}
        for name, scores in systems.items()
    }
    figure = _lines(lines, x_label, y_label)
    names = [visible(name, _MAX_NAME) for name in buckets]
    widest_two = max((_inches([a + b]) for a, b in pairwise(names)), default=0)
    is_crowded = len(names) * widest_two / 2 > WIDTH - 1
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    for axes in figure.axes:
        axes.set_xticks(range(len(names)), names, **slant if is_crowded else {})
        if reference is not None:
            axes.axhline(reference, color=GREY, linewidth=0.9, zorder=1)
    return _finish(figure)


def curves(systems: Mapping[str, Mapping[float, Score]]) -> Figure:
    """A training curve for each system, by epoch, in a band of one deviation."""
    figure = _lines(systems, "Epoch", "Dev LF")
    figure.axes[0].xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return _finish(figure)


def variants(scores: Mapping[str, Score], *, baseline: str | None = None) -> Figure:
    """A dot for each variant, the first on top, and a vertical line at the baseline's score.

    Bars would have to start at zero, which would hide differences of one point.
    """
    names = [visible(name, _MAX_NAME) for name in scores]
    size = max(WIDTH, 2.8 + _inches(names)), 0.8 + 0.25 * len(scores)
    figure, [axes] = _chart("LF", "", size)
    means, deviations = _columns(list(scores.values()))
    rows = range(len(scores))
    axes.errorbar(means, rows, xerr=deviations, fmt="o", color=BLACK, capsize=3, linewidth=1.2)
    if baseline is not None:
        axes.axvline(scores[baseline].mean, color=GREY, linestyle="dashed", linewidth=0.9)
    axes.set_yticks(rows, names)
    axes.set_ylim(len(scores) - 0.4, -0.6)
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(rows, [_written(score) for score in scores.values()])
    figures.tick_params(length=0)
    figures.spines["right"].set_visible(False)
    return _finish(figure)


def against_speed(
    systems: Mapping[str, tuple[float, Score]], *, x_label: str = "Tokens a second"
) -> Figure:
    """A point for each system's (speed, score). Speeds over a tenfold range get a log scale."""
    figure, [axes] = _chart(x_label, "LF", (WIDTH, PANEL_HEIGHT))
    handles = []
    for index, (speed, score) in enumerate(systems.values()):
        look: dict[str, Any] = _look(index) | {"linestyle": "none", "markersize": 7}
        handles.append(axes.errorbar([speed], *_columns([score]), capsize=3, **look))
    speeds = [speed for speed, _ in systems.values()]
    if speeds and 0 < 10 * min(speeds) < max(speeds):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if max(speeds) < 300 * min(speeds) else (1,))
        )
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.8g}"))
    _add_legend(figure, axes, handles, list(systems))
    return _finish(figure)


def _lines(systems: Mapping[str, Mapping[Any, Score]], x_label: str, y_label: str) -> Figure:
    """Plot a line for each system, with further panels if there are more than MAX_SERIES.

    Every panel repeats the first system, for comparison.
    """
    names, step = list(systems), MAX_SERIES - 1
    groups = [names[:1] + names[at : at + step] for at in range(1, max(len(names), 2), step)]
    size = WIDTH, PANEL_HEIGHT * len(groups)
    figure, panels = _chart(x_label, y_label, size, n_panels=len(groups))
    for axes, group in zip(panels, groups, strict=True):
        handles = [_line(axes, systems[name], _look(index)) for index, name in enumerate(group)]
        _add_legend(figure, axes, handles, group)
    return figure


def _line(axes: Axes, scores: Mapping[Any, Score], look: dict[str, Any]) -> Any:
    xs = np.array(sorted(scores))
    means, deviations = _columns([scores[x] for x in xs])
    lows, highs = means - deviations, means + deviations
    axes.fill_between(xs, lows, highs, color=look["color"], alpha=0.16, linewidth=0)
    # A band is invisible at a point with no neighbours, so such a point gets a bar instead.
    is_gap = np.pad(np.isnan(lows), 1, constant_values=True)
    if (alone := is_gap[:-2] & is_gap[2:] & ~is_gap[1:-1]).any():
        axes.vlines(xs[alone], lows[alone], highs[alone], look["color"], alpha=0.3, linewidth=5)
    return axes.plot(xs, means, markevery=max(1, len(xs) // 10), **look)[0]


def _chart(
    x_label: str, y_label: str, size: tuple[float, float], n_panels: int = 1
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=size, layout="constrained")
    for axes in figure.subplots(n_panels, sharex=True, sharey=True, squeeze=False).flat:
        axes.set(xlabel=visible(x_label, 80), axisbelow=True)
        axes.set_ylabel(textwrap.fill(visible(y_label, 80), 28))
        axes.tick_params(labelbottom=True)
        axes.ticklabel_format(useOffset=False, style="plain")
        axes.grid(color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, figure.axes


def _add_legend(figure: Figure, axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Put a legend above the panel, and enlarge the figure to make room for it."""
    if not names:
        return
    names = [visible(name, _MAX_NAME) for name in names]
    n_columns = 2 if _inches(names) < 1.2 else 1
    width, height = figure.get_size_inches()
    n_rows = math.ceil(len(names) / n_columns)
    figure.set_size_inches(max(width, 1.4 + _inches(names)), height + 0.2 * n_rows)
    legend = axes.legend(
        handles,
        "x" * len(names),  # matplotlib would drop a name such as `_and_c`, so names are set below
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=n_columns,
        frameon=False,
        handlelength=3,
        columnspacing=1,
        labelspacing=0.3,
        borderpad=0,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _look(index: int) -> dict[str, Any]:
    """Series differ in their marker, its filling and their dashes, as well as in colour."""
    colour = _COLOURS[index % len(_COLOURS)]
    return {
        "color": colour,
        "marker": _MARKERS[index % len(_MARKERS)],
        "markerfacecolor": "white" if index % 2 else colour,
        "linestyle": _DASHES[index % len(_DASHES)],
        "markersize": 5,
        "linewidth": 1.3,
    }


def _inches(names: Sequence[str]) -> float:
    """The width of the widest name, in inches."""
    return max((fonts.width(name, TEXT_SIZE) for name in names), default=0) / POINTS_PER_INCH


def _columns(scores: Sequence[Score]) -> np.ndarray:
    """A row of means and a row of deviations. None becomes NaN, which is not drawn."""
    return np.array(scores, dtype=float).reshape(-1, 2).T


def _written(score: Score) -> str:
    return f"{score.mean:.2f}" + ("" if score.deviation is None else f" ± {score.deviation:.2f}")


def _finish(figure: Figure) -> Figure:
    """Turn off mathematics in all text, and choose fonts that have its characters."""
    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False, fontfamily=fonts.families(text.get_text()))
    return figure
