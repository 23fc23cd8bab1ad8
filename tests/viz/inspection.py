"""Small sentences, and reading back what matplotlib really drew."""

from itertools import combinations, pairwise
from xml.etree import ElementTree

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import PathPatch

from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.viz.panels import sentence_panel
from sdp_gnn.viz.tikz import latex


def sentence_of(words, *edges, id=None):
    forms = words.split() if isinstance(words, str) else words
    return Sentence(tuple(map(Token, forms)), tuple(Edge(*edge) for edge in edges), id)


def tikz(sentence, gold=None, words=None):
    return latex([sentence_panel(sentence, gold, words)])


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def arcs(figure):
    return [patch for patch in figure.axes[0].patches if isinstance(patch, PathPatch)]


def extents(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    return [(text.get_text(), text.get_window_extent(renderer)) for text in figure.axes[0].texts]


def assert_legible(figure):
    """No text touches another text or the border, and no arc's leg runs through a text."""
    figure.set_dpi(150)
    boxes = extents(figure)
    for (first, one), (second, other) in combinations(boxes, 2):
        assert not one.overlaps(other), (first, second)
    for text, box in boxes:
        assert figure.bbox.contains(*box.min), text
        assert figure.bbox.contains(*box.max), text
    for arc in arcs(figure):
        points = arc.get_transform().transform(arc.get_path().vertices)
        for (x, y), (next_x, next_y) in pairwise(points):
            if abs(x - next_x) < 1e-6:
                low, high = min(y, next_y), max(y, next_y)
                for text, box in boxes:
                    assert not (box.x0 < x < box.x1 and low < box.y1 and box.y0 < high), text
