"""Semantic roles are drawn as spans in every kind of picture."""

import random

import pytest
from matplotlib.patches import FancyBboxPatch

from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.spans import Span, span_edges
from sdp_gnn.viz import terminal
from sdp_gnn.viz.graphs import case_study, sentence_graph
from sdp_gnn.viz.panels import distance
from tests.viz.inspection import arcs, assert_legible, extents, sentence_of, texts, tikz


def roles(words, senses, *spans):
    sentence = sentence_of(words, *span_edges(senses, [Span(*span) for span in spans]))
    return sentence.with_layer("senses", map(senses.get, range(1, len(sentence) + 1)))


WORDS = "The board wants to buy it"
WANTING = [(3, 1, 2, "ARG0"), (3, 4, 6, "ARG1")]
GOLD = roles(WORDS, {3: "want.01", 5: "buy.01"}, *WANTING, (5, 1, 2, "ARG0"), (5, 6, 6, "ARG1"))
WRONG = roles(WORDS, {3: "want.01", 5: "buy.05"}, *WANTING, (5, 2, 2, "ARG0"), (5, 6, 6, "ARG2"))


def boxes(figure):
    """Each box's label and the words that stand over it. No two overlap."""
    written = extents(figure)
    words = [(text, (box.x0 + box.x1) / 2) for text, box in written if text in WORDS.split()][:6]
    patches = figure.axes[0].patches
    frames = [each.get_window_extent() for each in patches if isinstance(each, FancyBboxPatch)]
    assert all(frame.count_overlaps(frames) == 1 for frame in frames)
    return [
        (label, " ".join(word for word, x in words if frame.containsx(x)))
        for frame in frames
        for label, box in written
        if frame.contains(*box.min) and frame.contains(*box.max)
    ]


def test_each_span_is_a_box_under_its_words():
    figure = sentence_graph(GOLD)
    assert boxes(figure) == [
        *[("want.01", "wants"), ("ARG0", "The board"), ("ARG1", "to buy it")],
        *[("buy.01", "buy"), ("ARG0", "The board"), ("ARG1", "it")],
    ]
    assert "want.01" in GOLD._repr_svg_()


def test_mistakes_are_marked_and_counted_by_span():
    figure = case_study(GOLD, {"mine": WRONG})
    assert_legible(figure)
    assert boxes(figure)[9:] == [
        *[("buy.05 ≠ buy.01", "buy"), ("+ ARG0", "board")],
        *[("ARG2 ≠ ARG1", "it"), ("− ARG0", "The board")],
    ]
    assert "mine: 3 correct, 1 missing, 1 extra, 2 mislabelled" in texts(figure)
    assert distance(GOLD, WRONG) == 4
    assert distance(GOLD, WRONG.with_layer("senses", None)) == 3


def test_a_span_that_is_cut_says_so_and_names_its_predicate():
    shown = texts(sentence_graph(GOLD, words=(2, 4)))
    assert shown[-4:] == ["want.01", "… ARG0", "ARG1 …", "… ARG0 of buy (5)"]


def test_a_predicate_without_arguments_is_one_and_half_a_span_stays_an_edge():
    assert texts(sentence_graph(roles("Go", {1: "go.02"}))) == ["Go", "1", "go.02"]
    broken = GOLD.with_graph(GOLD.edges[1:])
    assert len(arcs(sentence_graph(broken))) == len(broken.edges)


@pytest.mark.parametrize("seed", range(6))
def test_any_spans_are_legible_on_several_lines(seed):
    generator = random.Random(seed)
    words = generator.choices(["a", ",", "committee"], k=16)

    def sentence():
        senses = dict.fromkeys(generator.sample(range(1, 17), 2), "underestimate.01")
        ends = {top: sorted(generator.sample(range(1, 17), 4)) for top in senses}
        spans = [(top, *own[n : n + 2], "ARGM-TMP") for top, own in ends.items() for n in (0, 2)]
        return roles(words, senses, *spans)

    assert_legible(sentence_graph(sentence(), gold=sentence(), width=4))


def test_every_real_sentence_with_a_predicate_is_shown_as_spans(shared):
    for sentence in read(shared / "corpora/propbank-ewt/dev.jsonl.gz"):
        assert "-- top" not in terminal.render(sentence)


def test_the_terminal_lists_each_predicates_phrases():
    assert terminal.render(GOLD).splitlines()[1:] == [
        "  wants (3): want.01",
        "    ARG0  The board (1-2)",
        "    ARG1  to buy it (4-6)",
        "  buy (5): buy.01",
        "    ARG0  The board (1-2)",
        "    ARG1  it (6)",
    ]


def test_latex_has_a_cell_across_the_words_of_each_span():
    rows = [line.split("&") for line in tikz(WRONG, GOLD, words=(2, 6)).splitlines()[3:-1]]
    assert "".join(rows[0]).split() == [r"\dots{}", *WORDS.split()[1:], r"\\"]
    _, agent, predicate, wish = rows[2]
    assert r"\multicolumn{1}" in agent and r"\dots{} ARG0" in agent
    assert "want.01" in predicate
    assert r"\multicolumn{3}" in wish
    assert r"ARG2 $\neq$ ARG1" in rows[4][5]
