"""Edges as arcs over their words. Lengths are in points.

An arc has a horizontal part at some level, and a vertical leg down to each of its words. Labels
cannot collide: no two arcs share a level over the same gap between words, and the words are spread
until each label fits between the legs of higher arcs.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from sdp_gnn.viz.drawing import fonts
from sdp_gnn.viz.drawing.canvas import LABEL_SIZE, PENS, Canvas, word_width
from sdp_gnn.viz.panels import Arc, Panel, word_name

LEVEL_HEIGHT = 14
CLEARANCE = 4  # below the first level, for the arrowheads
LEG_SPACING = 5.5
WORD_SPACING = 12
LABEL_SPACING = 10

Leg = tuple[Arc, bool]  # an arc's end at a word, and whether that word is its head


class ArcLine:
    """Some words of a sentence, each column's x, and each panel's arcs over those words."""

    def __init__(self, panels: Sequence[Panel], words: range) -> None:
        self.panels, self.words = panels, words
        self.arcs = [panel.arcs(words, word_name) for panel in panels]
        self.legs = [_legs(arcs, len(words)) for arcs in self.arcs]
        columns = zip(*self.legs, strict=True)
        self.leg_widths = [LEG_SPACING * max(map(len, column)) for column in columns]
        word_widths = [word_width(panels[0], word) for word in words]
        self.xs = _columns([0, *word_widths, 0], self.leg_widths, self.arcs)
        crossing = (arc for arcs in self.arcs for arc in arcs if arc.head != arc.dependent)
        self.cuts = [gap for arc in crossing for gap in arc.gaps]

    def draw(self, canvas: Canvas, index: int, y: float) -> float:
        heights = {arc: CLEARANCE + LEVEL_HEIGHT * arc.level for arc in self.arcs[index]}
        base = y + max((height + LABEL_SIZE / 2 for height in heights.values()), default=0)
        legs = {
            leg: x + LEG_SPACING * (number - (len(column) - 1) / 2)
            for x, column in zip(self.xs, self.legs[index], strict=True)
            for number, leg in enumerate(column)
        }
        for arc, height in heights.items():
            start = legs.get((arc, True), self.xs[arc.head or 0])
            end = legs.get((arc, False), self.xs[arc.dependent])
            top, pen = base - height, PENS[self.panels[index].pen(arc.verdict)]
            if arc.head is None:  # the arrows of stacked tops all start under the lowest label
                lowest = min(heights[other] for other in heights if other.head is None)
                corners, x = [(end, base - lowest + 0.7 * LABEL_SIZE)], end
            else:
                corners, x = [(start, top), (end, top)], self._label_x(arc, start, end, legs)
            if (arc, True) in legs:
                corners.insert(0, (start, base))
            if (arc, False) in legs:
                corners.append((end, base))
            canvas.line(corners, pen, arrow=(arc, False) in legs)
            canvas.text(x, top, arc.text, size=LABEL_SIZE, colour=pen.colour, fill="white")
        return canvas.words(self.panels[index], self.words, self.xs, base)

    def _label_x(self, arc: Arc, start: float, end: float, legs: dict[Leg, float]) -> float:
        """The x of the label: as near the arc's middle as the legs of higher arcs allow."""
        room, (left, right) = _room(arc), sorted((start, end))
        if arc.head == arc.dependent:
            return self.xs[arc.dependent] + self.leg_widths[arc.dependent] / 2 + room / 2 - 2
        walls = [
            x for (other, _), x in legs.items() if left < x < right and other.level > arc.level
        ]
        middle = (left + right) / 2
        places = [
            min(max(middle, first + room / 2), last - room / 2)
            for first, last in pairwise([left, *walls, right])
            if last - first >= room - 1e-6
        ]
        return min(places, key=lambda x: abs(x - middle))


def _room(arc: Arc) -> float:
    return fonts.width(arc.text, LABEL_SIZE) + LABEL_SPACING


def _legs(arcs: list[Arc], n_words: int) -> list[list[Leg]]:
    """Each column's legs from left to right, ordered so that nested arcs do not cross."""

    def order(leg: Leg) -> tuple[int, int]:
        arc, at_head = leg
        if arc.head is None:
            return 1, arc.level
        here, there = (arc.head, arc.dependent) if at_head else (arc.dependent, arc.head)
        return (0, arc.level) if there < here else (2, -arc.level)

    columns: list[list[Leg]] = [[] for _ in range(n_words + 2)]
    for arc in arcs:
        for column, at_head in ((arc.head, True), (arc.dependent, False)):
            if column is not None and 1 <= column <= n_words:
                columns[column].append((arc, at_head))
    return [sorted(legs, key=order) for legs in columns]


def _columns(
    word_widths: list[float], leg_widths: list[float], arcs: list[list[Arc]]
) -> list[float]:
    """Each column's x, with gaps that are wide enough for the words and for every label."""
    widths = list(map(max, word_widths, leg_widths))
    for top in (arc for some in arcs for arc in some if arc.head is None):
        column = top.dependent
        widths[column] = max(widths[column], _room(top) + leg_widths[column] - WORD_SPACING)
    steps = [(left + right) / 2 + WORD_SPACING for left, right in pairwise(widths)]

    def free(gaps: range) -> float:
        legs = (leg_widths[gaps.start] + leg_widths[gaps.stop]) / 2
        return sum(steps[gaps.start : gaps.stop]) - legs

    for arc, stretches in sorted(_stretches(arcs), key=lambda item: len(item[0].gaps)):
        widest = max(stretches, key=free)
        lack = max(0, _room(arc) - free(widest))
        for gap in widest:
            steps[gap] += lack / len(widest)
    return [0.0, *accumulate(steps)]


def _stretches(arcs: list[list[Arc]]) -> Iterator[tuple[Arc, list[range]]]:
    """Each arc with its runs of gaps that no higher arc's leg interrupts."""
    for of_one_graph in arcs:
        highest = {
            column: arc.level
            for arc in sorted(of_one_graph, key=lambda arc: arc.level)
            for column in (arc.head, arc.dependent)
        }
        for arc in (arc for arc in of_one_graph if arc.gaps):
            crossed = [column for column in arc.gaps[1:] if highest.get(column, 0) > arc.level]
            walls = [arc.gaps.start, *crossed, arc.gaps.stop]
            yield arc, [range(start, stop) for start, stop in pairwise(walls)]
