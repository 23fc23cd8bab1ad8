"""Pictures of a sentence's graph: alone, against gold, in a case study, and around one word."""

from collections.abc import Mapping
from typing import Any

import networkx
from matplotlib.figure import Figure

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.viz.drawing.canvas import BLACK, GREY
from sdp_gnn.viz.drawing.diagram import diagram
from sdp_gnn.viz.drawing.output import render
from sdp_gnn.viz.panels import WIDTH, Crop, Panel, case_panels, judge, sentence_panel, word_name

NOTEBOOK_WIDTH = 9.0  # in inches


def sentence_graph(
    sentence: Sentence,
    *,
    gold: Sentence | None = None,
    words: Crop | None = None,
    width: float = WIDTH,
) -> Figure:
    """The words with their arcs or spans. With `gold`, the mistakes are marked."""
    return diagram([sentence_panel(sentence, gold, words)], width)


def case_study(
    gold: Sentence, systems: Mapping[str, Sentence], *, words: Crop | None = None
) -> Figure:
    """Gold above each named parser's graph, in which the mistakes are marked."""
    return diagram(case_panels(gold, systems, "Gold", words), WIDTH)


def word_graph(
    sentence: Sentence, word: int, *, hops: int, words: Crop | None = None, width: float = WIDTH
) -> Figure:
    """Highlight the words whose states reach `word` through `hops` GNN layers.

    Messages pass along edges in both directions.
    """
    if not 1 <= word <= len(sentence):
        raise SdpError(
            f"{sentence.place}: there is no word {word}. Choose from 1 to {len(sentence)}."
        )
    title = f"The {hops}-hop neighbourhood of {word_name(sentence, word)}"
    # Messages pass along edges, so spans are drawn as their edges here.
    shown = sentence_panel(sentence, None, words).words
    edges = [edge for edge in judge(sentence, sentence) if edge.touches(shown)]
    graph = sentence.to_networkx().to_undirected(as_view=True)
    distances = networkx.single_source_shortest_path_length(graph, word, cutoff=hops)

    looks: dict[int, dict[str, Any]] = {position: {"colour": GREY} for position in graph}
    notes = {}
    for position, distance in distances.items():
        if distance:
            looks[position] = {"fill": str(0.62 + 0.3 * distance / max(distances.values()))}
            notes[position] = f"{position} · hop {distance}"
    looks[word] = {"colour": "white", "fill": BLACK}
    pens = {
        edge[:2]: "near" if min(distances.get(end, hops) for end in edge[:2]) < hops else "far"
        for edge in edges
    }
    return diagram([Panel(title, sentence, shown, edges, False, pens, looks, notes)], width)


def sentence_svg(sentence: Sentence) -> str | None:
    """The graph as SVG for a notebook, or None if it is too large. The notebook then shows text."""
    try:
        figure = sentence_graph(sentence, width=NOTEBOOK_WIDTH)
    except SdpError:
        return None
    svg = render(figure, "svg").decode()
    return svg[svg.index("<svg") :]
