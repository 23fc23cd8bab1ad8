"""Stacking graphs over the same words, and breaking a long sentence into lines."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from sdp_gnn.viz.drawing.arcs import ArcLine
from sdp_gnn.viz.drawing.canvas import GREY, LABEL_SIZE, POINTS_PER_INCH, WORD_SIZE, Canvas, Pen
from sdp_gnn.viz.drawing.spans import SpanLine
from sdp_gnn.viz.panels import Panel
from sdp_gnn.viz.text import visible

TITLE_SIZE = 10
SLACK = 1.1  # a line is broken only if it is longer than this multiple of the width


class Highlights(NamedTuple):
    """Styles that replace the usual ones for some edges and words."""

    pens: Mapping[tuple[int, int], Pen] = {}  # by head and dependent
    looks: Mapping[int, dict[str, Any]] = {}  # by word: keyword arguments of `Canvas.text`
    notes: Mapping[int, str] = {}  # by word: the text to show in place of its number


PLAIN = Highlights()


def diagram(
    panels: Sequence[Panel],
    *,
    width: float,
    legend: Mapping[str, Pen] | None = None,
    highlights: Highlights = PLAIN,
) -> Figure:
    """Draw the panels one above another, in lines that are about `width` inches wide."""
    lines = [line_of(panels, panels[0].words, highlights)]
    if len(parts := _breaks(lines[0], width * POINTS_PER_INCH)) > 1:
        lines = [line_of(panels, words, highlights) for words in parts]
    canvas = Canvas()
    y = 0.0
    for number, line in enumerate(lines):
        if number and len(panels) > 1:
            canvas.line([(0, y), (line.xs[-1], y)], Pen(GREY, 0.4))
            y += 10
        for index, panel in enumerate(panels):
            if panel.title and (number == 0 or len(panels) > 1):
                canvas.text(0, y + 6, panel.title, size=TITLE_SIZE, align="left")
                y += 18
            y = line.draw_above(canvas, index, y)
            _draw_words(canvas, panel, line, y, highlights)
            y = line.draw_below(canvas, index, y + 31) + 9
    return canvas.finish(bottom=canvas.legend(y + 3, legend) if legend else max(y - 10, 0))


def line_of(
    panels: Sequence[Panel], words: range, highlights: Highlights = PLAIN
) -> ArcLine | SpanLine:
    """Lay out one line of words, with arcs or with spans.

    For n words the result has n + 2 `xs`, of which the first and last are the margins. Its `cuts`
    list the number g once for each edge or span that a line break after the g-th word would cut.
    """
    if panels[0].is_spans:
        return SpanLine(panels, words)
    return ArcLine(panels, words, pens=highlights.pens, notes=highlights.notes)


def _breaks(whole: ArcLine | SpanLine, width: float) -> list[range]:
    """Divide the words into lines of similar length, breaking where few edges are cut."""
    xs, words, cuts = whole.xs, whole.words, Counter(whole.cuts)
    forms = whole.panels[0].sentence.forms[words.start - 1 : words.stop - 1]
    is_word = [any(map(str.isalnum, form)) for form in forms]
    # Closing punctuation never gets a line of its own.
    possible = [end for end in range(1, len(words)) if any(is_word[end:]) or len(words) - end > 3]
    ends = [0]
    while (rest := xs[-1] - xs[ends[-1]]) > SLACK * width:
        start = ends[-1]
        even = rest / math.ceil(rest / (0.9 * width))  # the margins will need the other tenth
        costs = {}
        for end in (end for end in possible if end > start):
            length = xs[end] - xs[start]
            uneven = abs(length / even - 1)
            # A line that is 10% off the even length costs as much as one cut edge. Before that cost
            # counts, a line should fit the width and be within a third of the even length.
            cost = cuts[end] / len(whole.panels) + 10 * uneven + 2 * (not is_word[end])
            costs[end] = (max(length, width), max(uneven, 1 / 3), cost)
        if not costs:
            break
        ends.append(min(costs, key=costs.__getitem__))
    return [words[start:end] for start, end in pairwise([*ends, len(words)])]


def _draw_words(
    canvas: Canvas, panel: Panel, line: ArcLine | SpanLine, base: float, highlights: Highlights
) -> None:
    forms = panel.sentence.forms
    for word, x in zip(line.words, line.xs[1:-1], strict=True):
        look, note = highlights.looks.get(word, {}), highlights.notes.get(word, str(word))
        canvas.text(x, base + 10, visible(forms[word - 1]), size=WORD_SIZE, **look)
        canvas.text(x, base + 24, note, size=LABEL_SIZE, colour=GREY)
    if 1 < line.words.start == panel.words.start:
        canvas.text(line.xs[0], base + 10, "…", size=WORD_SIZE, colour=GREY)
    if len(forms) >= line.words.stop == panel.words.stop:
        canvas.text(line.xs[-1], base + 10, "…", size=WORD_SIZE, colour=GREY)
