"""Semantic roles as boxes under their words, with a band of rows for each predicate."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from sdp_gnn.data_utils.sentence import ROOT
from sdp_gnn.viz.drawing import fonts
from sdp_gnn.viz.drawing.canvas import LABEL_SIZE, LIGHT_GREY, PENS, SHADE, Canvas, Pen, word_width
from sdp_gnn.viz.panels import Panel, Verdict, covered

ROW_HEIGHT = 16
BOX_HEIGHT = 12.5
INSET = 2  # from a column's side to a box's
WORD_SPACING = 8
LABEL_SPACING = 10
MARGIN = 8  # room for the ellipsis of a cropped sentence


class SpanLine:
    """Some words of a sentence, in columns that are wide enough for every panel's labels."""

    def __init__(self, panels: Sequence[Panel], words: range) -> None:
        self.panels, self.words = panels, words
        widths = {word: WORD_SPACING + word_width(panels[0], word) for word in words}
        boxes = [
            (covered(span, words), panel.span_text(span, words))
            for panel in panels
            for span in panel.verdicts
            if span.touches(words)
        ]
        for own, text in sorted(boxes, key=lambda box: len(box[0])):
            lack = fonts.width(text, LABEL_SIZE) + LABEL_SPACING - sum(widths[n] for n in own)
            for word in own:
                widths[word] += max(lack, 0) / len(own)
        self.sides = list(accumulate(widths.values(), initial=MARGIN))
        centres = [(left + right) / 2 for left, right in pairwise(self.sides)]
        self.xs = [0, *centres, self.sides[-1] + MARGIN]
        self.cuts = [word - words.start + 1 for own, _ in boxes for word in own[:-1]]

    def draw(self, canvas: Canvas, index: int, y: float) -> float:
        panel = self.panels[index]
        top = y = canvas.words(panel, self.words, self.xs, y - 4)
        for rows in panel.span_rows(self.words):
            canvas.line([(self.sides[0], y), (self.sides[-1], y)], Pen(LIGHT_GREY, 0.4))
            for number, row in enumerate(rows):
                for span in row:
                    self._draw_box(canvas, panel, span, y + 2 + ROW_HEIGHT * (number + 0.5))
            y += 4 + ROW_HEIGHT * len(rows)
        canvas.axes.vlines(self.sides[1:-1], top, y, color=SHADE, linewidth=0.6, zorder=0)
        return y

    def _draw_box(self, canvas: Canvas, panel: Panel, span: Verdict, y: float) -> None:
        own, pen = covered(span, self.words), PENS[span.kind]
        left, right = (self.sides[word - self.words.start] for word in (own.start, own.stop))
        fill = SHADE if span.head == ROOT else "white"
        canvas.box(left + INSET, right - INSET, y, BOX_HEIGHT, pen, fill)
        text = panel.span_text(span, self.words)
        canvas.text((left + right) / 2, y, text, size=LABEL_SIZE, colour=pen.colour)
