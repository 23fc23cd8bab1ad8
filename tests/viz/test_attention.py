import pytest
from matplotlib.patches import Rectangle

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.viz.attention import edge_graph
from tests.viz.inspection import assert_legible, sentence_of, texts

SENTENCE = sentence_of("We want to hire new staff", (0, 2, "root"), (2, 4, "ARG2"), (4, 6, "ARG2"))
LAYER = {
    "sib": {(2, 1): 0.4, (2, 2): 0.05, (2, 3): 0.1, (2, 4): 0.3, (2, 5): 0.15},
    "cop": {(2, 4): 0.75, (3, 4): 0.25},
    "grdp": {(0, 2): 1.0},
    "grds": {(4, 6): 0.9, (4, 1): 0.1},
}


def test_the_sentence_is_shown_and_the_heaviest_neighbours_are_named_and_the_rest_summed():
    shown = texts(edge_graph(SENTENCE, 2, 4, [LAYER], shown=2))
    assert shown[:12:2] == SENTENCE.forms
    start = shown.index("sib: edges from the same head")
    assert shown[start + 1 : start + 7] == [
        *("want (2) → We (1)", "0.40"),
        *("want (2) → hire (4): ARG2", "0.30"),
        *("3 others", "0.30"),
    ]
    assert "ROOT → want (2): top" in shown


def test_weights_that_round_to_zero_are_folded():
    first = {(2, 1): 0.992, (2, 3): 0.004, (2, 5): 0.004, (2, 6): 0}
    second = {(2, 1): 0.5, (2, 3): 0.499, (2, 5): 0.001, (2, 6): 0}
    shown = texts(edge_graph(SENTENCE, 2, 4, [{"mine": first}, {"mine": second}]))
    assert shown[shown.index("mine") + 1 :] == [
        *("want (2) → We (1)", "0.99", "0.50"),
        *("want (2) → to (3)", "·", "0.50"),
        *("2 others", "·", "·"),
    ]


def test_a_bar_is_as_long_as_its_weight():
    patches = edge_graph(SENTENCE, 2, 4, [LAYER]).axes[0].patches
    bars = sorted(bar.get_width() for bar in patches if isinstance(bar, Rectangle))
    weights = sorted(weight for neighbours in LAYER.values() for weight in neighbours.values())
    assert [bar / bars[-1] for bar in bars] == pytest.approx(weights)


def test_a_long_sentence_and_an_empty_relation_are_legible_in_one_column():
    long = sentence_of(SENTENCE.forms * 6, *SENTENCE.edges)
    figure = edge_graph(long, 2, 4, [LAYER | {"grds": {}}] * 2)
    assert_legible(figure)
    assert figure.get_figwidth() < 5
    assert texts(figure)[-2:] == ["grds: edges from the dependent", "none"]


@pytest.mark.parametrize("layers", [[], [{}, {}]])
def test_a_model_without_messages_has_nothing_to_show(layers):
    with pytest.raises(SdpError, match="no E-GNN layers"):
        edge_graph(SENTENCE, 2, 4, layers)
