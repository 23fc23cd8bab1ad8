"""One edge's attention to its neighbours in E-GNN's edge graph, with the layers side by side."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.viz.drawing import fonts
from sdp_gnn.viz.drawing.canvas import BLACK, BLUE, GREY, LIGHT_GREY, SHADE, Canvas, Pen
from sdp_gnn.viz.panels import MAX_WORDS, Crop, check_size, shown_words, word_name
from sdp_gnn.viz.text import edge_label, visible

Pair = tuple[int, int]  # head, dependent
Layer = Mapping[str, Mapping[Pair, float]]  # relation -> neighbour -> weight
Row = tuple[str, list[float]]  # a neighbour, and its weight in each layer

ROW_HEIGHT = 12
TEXT_SIZE, WORD_SIZE, NUMBER_SIZE = 9, 10, 7
BAR_LENGTH = 32  # in points, for a weight of 1
FIGURE_ROOM = 23
COLUMN_WIDTH = FIGURE_ROOM + BAR_LENGTH + 6

_MEANINGS = {
    "sib": "sib: edges from the same head",
    "cop": "cop: edges into the same dependent",
    "grdp": "grdp: edges into the head",
    "grds": "grds: edges from the dependent",
}


def edge_graph(
    sentence: Sentence,
    head: int,
    dependent: int,
    layers: Sequence[Layer],
    *,
    shown: int = 5,
    words: Crop | None = None,
) -> Figure:
    """Draw the attention weights of the edge from `head` to `dependent`, under its sentence.

    Each relation gets a row for each of the `shown` neighbours with the largest weights, and one
    row for the sum of the others.
    """
    if not any(layers):
        raise SdpError(
            "This model has no E-GNN layers that pass messages, and so no attention. "
            "Use one with egnn.messages=true and egnn.n_layers of 1 or more."
        )
    tables = {
        _MEANINGS.get(relation) or visible(relation): list(_rows(sentence, layers, relation, shown))
        for relation in dict.fromkeys(relation for layer in layers for relation in layer)
    }
    names = [name for rows in tables.values() for name, _ in rows]
    left = 16 + max(fonts.width(name, TEXT_SIZE) for name in [*names, *tables])
    columns = [left + COLUMN_WIDTH * number for number in range(len(layers))]
    right = columns[-1] + COLUMN_WIDTH

    canvas = Canvas()
    y = _draw_sentence(canvas, sentence, shown_words(sentence, words), (head, dependent), right)
    title = f"Attention of {_name(sentence, (head, dependent))}"
    canvas.text(0, y, title, size=WORD_SIZE, align="left")
    y += ROW_HEIGHT + 3
    for number, x in enumerate(columns, start=1):
        canvas.text(x, y, f"Layer {number}", size=TEXT_SIZE, align="left")
    for relation, rows in tables.items():
        canvas.line([(0, y + 8), (right, y + 8)], Pen(LIGHT_GREY, 0.5))
        y += ROW_HEIGHT + 4
        canvas.text(0, y, relation, size=TEXT_SIZE, colour=GREY, align="left")
        for name, weights in rows:
            y += ROW_HEIGHT
            canvas.text(8, y, name, size=TEXT_SIZE, align="left")
            for x, weight in zip(columns, weights, strict=False):
                _draw_weight(canvas, x, y, weight)
    return canvas.finish(bottom=y + 4)


def _name(sentence: Sentence, pair: Pair) -> str:
    """The pair's two words, followed by its label if it is an edge of the parse."""
    labels = [edge_label(edge.head, edge.label) for edge in sentence.edges if edge[:2] == pair]
    name = " → ".join(word_name(sentence, end) for end in pair)
    return f"{name}: {', '.join(labels)}" if labels else name


def _rows(sentence: Sentence, layers: Sequence[Layer], relation: str, shown: int) -> Iterator[Row]:
    """The rows of one relation. A neighbour whose weights all round to zero is never named."""
    own = [layer.get(relation, {}) for layer in layers]
    weights = {pair: [each.get(pair, 0) for each in own] for layer in own for pair in layer}
    ranked = sorted(weights, key=lambda pair: (-max(weights[pair]), pair))
    heavy = [pair for pair in ranked if round(max(weights[pair]), 2)]
    named = heavy if len(ranked) == shown + 1 else heavy[:shown]
    for pair in named:
        yield _name(sentence, pair), weights[pair]
    if rest := [weights[pair] for pair in ranked[len(named) :]]:
        yield f"{len(rest)} other{'s' * (len(rest) > 1)}", list(map(sum, zip(*rest, strict=True)))
    if not ranked:
        yield "none", []


def _draw_sentence(
    canvas: Canvas, sentence: Sentence, words: range, pair: Pair, width: float
) -> float:
    """Draw the words as running text with their numbers. Returns the y of the next line."""
    check_size(sentence, "words", len(words), MAX_WORDS)
    looks: dict[int, dict[str, Any]] = {
        pair[1]: {"fill": SHADE, "outline": BLACK},
        pair[0]: {"fill": BLACK, "colour": "white"},
    }
    x, y = 0.0, 4.0
    for word in words:
        form = visible(sentence.tokens[word - 1].form)
        room = fonts.width(form, WORD_SIZE) + (3 if word in looks else 1)
        if x and x + room + 8 > width and any(map(str.isalnum, form)):
            x, y = 0, y + 17
        canvas.text(x, y, form, size=WORD_SIZE, align="left", **looks.get(word, {}))
        canvas.text(x + room, y + 4, str(word), size=NUMBER_SIZE, colour=GREY, align="left")
        x += room + fonts.width(str(word), NUMBER_SIZE) + 5
    return y + 24


def _draw_weight(canvas: Canvas, x: float, y: float, weight: float) -> None:
    if not round(weight, 2):
        canvas.text(x + 9, y, "·", size=TEXT_SIZE, colour=GREY)
        return
    canvas.text(x, y, f"{weight:.2f}", size=TEXT_SIZE, align="left")
    corner = (x + FIGURE_ROOM, y - 3.5)
    canvas.axes.add_artist(Rectangle(corner, BAR_LENGTH * weight, 7, color=BLUE, linewidth=0))
