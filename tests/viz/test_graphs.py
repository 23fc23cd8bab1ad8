import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read
from sdp_gnn.viz.drawing.diagram import _breaks, line_of
from sdp_gnn.viz.graphs import case_study, sentence_graph, word_graph
from sdp_gnn.viz.panels import case_panels
from tests.viz.inspection import arcs, assert_legible, extents, sentence_of, texts

WORDS = ["a", ",", "committee", "WWWWWWWWWWWW", "$5 and $6"]
LABELS = ["BV", "ARG1", "_and_c", "obl:in_front_of", "root"]
CONTROL = sentence_of(
    "We want to hire new staff",
    (0, 2, "root"),
    (2, 1, "ARG1"),
    (2, 4, "ARG2"),
    (4, 1, "ARG1"),
    (4, 6, "ARG2"),
    (5, 6, "ARG1"),
)


def random_sentence(n_words, n_edges, seed):
    generator = random.Random(seed)
    words = generator.choices(WORDS, k=n_words)
    edges = [
        (generator.randint(0, n_words), generator.randint(1, n_words), generator.choice(LABELS))
        for _ in range(n_edges)
    ]
    return sentence_of(words, *edges)


def test_each_arrow_runs_from_its_head_to_its_dependent_through_its_label():
    figure = sentence_graph(CONTROL)
    boxes = extents(figure)
    words = [(box.x0 + box.x1) / 2 for text, box in boxes if text in CONTROL.forms]
    drawn = set()
    for arc in arcs(figure):
        points = arc.get_transform().transform(arc.get_path().vertices)
        head, dependent = (
            1 + min(range(len(words)), key=lambda n: abs(words[n] - x)) for x in points[[0, -1], 0]
        )
        (left, _), (right, top) = points.min(0), points.max(0)
        [label] = [t for t, b in boxes if b.y0 - 3 < top < b.y1 and b.x0 < right and left < b.x1]
        drawn.add((0, dependent, "root") if label == "top" else (head, dependent, label))
    assert drawn == {edge[:3] for edge in CONTROL.edges}


@settings(max_examples=20)
@given(st.integers(1, 12), st.integers(0, 16), st.integers(0, 999), st.sampled_from([3, 12]))
def test_any_graph_is_legible(n_words, n_edges, seed, width):
    sentence = random_sentence(n_words, n_edges, seed)
    figure = sentence_graph(sentence, width=width)
    assert_legible(figure)
    assert [text for text in texts(figure) if text in WORDS] == sentence.forms


@pytest.mark.parametrize("width", [12, 100])
def test_labels_do_not_collide_at_forty_words(width):
    assert_legible(sentence_graph(random_sentence(40, 45, seed=0), width=width))


@pytest.mark.parametrize(
    "corpus", ["redwoods-dm/dev.sdp.gz", "ud-english-ewt/en_ewt-ud-dev.conllu.gz"]
)
def test_a_real_long_sentence_fits_a_screen(shared, corpus):
    sentence = next(s for s in read(shared / "corpora" / corpus) if len(s) >= 40)
    figure = sentence_graph(sentence)
    assert_legible(figure)
    assert figure.get_figwidth() < 14


def test_loops_cycles_and_parallel_edges_each_keep_their_label():
    edges = [(1, 1, "loop"), (1, 2, "there"), (1, 2, "twice"), (2, 1, "back"), (0, 2, "Root")]
    figure = sentence_graph(sentence_of("x y", *edges))
    assert Counter(texts(figure)) == Counter(["x", "y", "1", "2", *(edge[2] for edge in edges)])
    assert len(arcs(figure)) == len(edges)


def test_an_edge_between_lines_names_its_other_end_on_both():
    words = ["first", *["between"] * 148, "last"]
    figure = sentence_graph(sentence_of(words, (1, 150, "far")))
    assert [text for text in texts(figure) if text.startswith("far")] == [
        "far to last (150)",
        "far from first (1)",
    ]
    assert texts(figure).count("between") == 148
    assert figure.get_figwidth() < 14


def test_a_case_study_marks_each_kind_of_edge_without_colour():
    vanilla = sentence_of(
        CONTROL.forms, (0, 2, "root"), (2, 1, "ARG1"), (2, 4, "ARG3"), (4, 6, "ARG2"), (4, 5, "x")
    )
    figure = case_study(CONTROL, {"vanilla": vanilla, "deep": CONTROL})
    assert_legible(figure)
    shown = texts(figure)
    titles = ["Gold", "vanilla: 3 correct, 2 missing, 1 extra, 1 mislabelled", "deep: 6 correct"]
    assert [text for text in shown if text in titles] == titles
    assert [shown.count(mark) for mark in ("− ARG1", "+ x", "ARG3 ≠ ARG2")] == [2, 1, 1]
    strokes = Counter((arc.get_linewidth(), str(arc.get_linestyle())) for arc in arcs(figure))
    assert sorted(strokes.values()) == [1, 1, 2, 6 + 3 + 6]
    assert len({box.x0 for text, box in extents(figure) if text == "staff"}) == 1


def test_a_long_case_study_is_legible():
    gold = random_sentence(25, 20, seed=1)
    system = gold.with_graph(random_sentence(25, 10, seed=2).edges + gold.edges[5:])
    assert_legible(case_study(gold, {"system": system}))


@pytest.mark.parametrize(
    ("hops", "notes", "n_carrying"),
    [
        (1, {"6 · hop 1"}, 1),
        (2, {"6 · hop 1", "4 · hop 2"}, 2),
        (3, {"6 · hop 1", "4 · hop 2", "1 · hop 3", "2 · hop 3"}, 4),
    ],
)
def test_the_neighbourhood_follows_edges_both_ways(hops, notes, n_carrying):
    figure = word_graph(CONTROL, 5, hops=hops)
    assert_legible(figure)
    assert {text for text in texts(figure) if "·" in text} == notes
    assert sum(arc.get_linewidth() > 1 for arc in arcs(figure)) == n_carrying


def test_an_unattached_word_has_no_neighbours():
    assert not any("·" in text for text in texts(word_graph(CONTROL, 3, hops=4)))


@pytest.mark.parametrize("word", [0, 7])
def test_a_word_outside_the_sentence_is_refused(word):
    with pytest.raises(SdpError, match="Choose from 1 to 6"):
        word_graph(CONTROL, word, hops=1)


@pytest.mark.parametrize("n_words", [14, 30])
@pytest.mark.parametrize("width", [3, 5, 8, 12])
def test_no_line_is_a_stub_however_many_edges_the_other_breaks_cut(n_words, width):
    edges = [(head, word, "x") for head in (1, 2, 3) for word in range(4, n_words)]
    panels = case_panels(sentence_of(["word"] * (n_words - 1) + ["."], *edges), {}, "", None)
    lines = _breaks(line_of(panels, panels[0].words), 72 * width)
    assert [word for line in lines for word in line] == list(range(1, n_words + 1))
    assert len(lines[-1]) > 2


def test_a_crop_keeps_the_words_numbers_and_counts_only_what_it_shows():
    system = CONTROL.with_graph(CONTROL.edges[1:-1])
    figure = case_study(CONTROL, {"mine": system}, words=(4, 5))
    assert_legible(figure)
    shown = texts(figure)
    assert shown[shown.index("hire") :][:6] == ["hire", "4", "new", "5", "…", "…"]
    assert {"mine: 3 correct, 1 missing", "ARG2 from want (2)", "− ARG1 to staff (6)"} <= set(shown)
