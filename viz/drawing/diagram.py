"""Stacking graphs over the same words, and breaking a long sentence into lines."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.figure import Figure

from sdp_gnn.viz.drawing.arcs import ArcLine
from sdp_gnn.viz.drawing.canvas import GREY, POINTS_PER_INCH, Canvas, Pen
from sdp_gnn.viz.drawing.spans import SpanLine
from sdp_gnn.viz.panels import MAX_WORDS, Panel, check_size

TITLE_SIZE = 10
SLACK = 1.1  # a line is broken only if it is longer than this multiple of the width


def diagram(panels: Sequence[Panel], width: float) -> Figure:
    """Draw the panels one above another, in lines that are about `width` inches wide."""
    check_size(panels[0].sentence, "words", len(panels[0].words), MAX_WORDS)
    lines = [line_of(panels, panels[0].words)]
    if len(parts := _breaks(lines[0], width * POINTS_PER_INCH)) > 1:
        lines = [line_of(panels, words) for words in parts]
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
            y = line.draw(canvas, index, y) + 9
    used = {panel.pen(verdict) for panel in panels for verdict in panel.verdicts} - {"correct"}
    return canvas.finish(bottom=canvas.legend(y + 3, used) if used else max(y - 10, 0))


def line_of(panels: Sequence[Panel], words: range) -> ArcLine | SpanLine:
    """Lay out one line of words, with arcs or with spans.

    For n words the result has n + 2 `xs`, of which the first and last are the margins. Its `cuts`
    list the number g once for each edge or span that a line break after the g-th word would cut.
    """
    return SpanLine(panels, words) if panels[0].is_spans else ArcLine(panels, words)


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
