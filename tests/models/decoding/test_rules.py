import networkx
from hypothesis import example, given
from hypothesis import strategies as st

from sdp_gnn.data_utils.sentence import Edge, Sentence, Token
from sdp_gnn.models.config import DecodingConfig
from sdp_gnn.models.decoding.rules import Rules


def sentence(n_words, *pairs):
    return Sentence((Token("w"),) * n_words, tuple(Edge(*pair, "L") for pair in pairs))


@st.composite
def sentences(draw):
    """Often a tree, with a few more edges; so that each rule both holds and fails."""
    n_words = draw(st.integers(1, 4))
    tree = [(draw(st.integers(0, word - 1)), word) for word in range(1, n_words + 1)]
    pair = st.tuples(st.integers(0, n_words), st.integers(1, n_words))
    more = draw(st.lists(pair.filter(lambda ends: ends[0] != ends[1]), max_size=3))
    return sentence(n_words, *tree[draw(st.sampled_from([0, 0, 0, 1])) :], *more)


@given(st.lists(sentences(), min_size=1, max_size=3))
@example([sentence(2)])
@example([sentence(1, (0, 1)), sentence(3, (0, 1), (2, 3), (3, 2))])
def test_fit_finds_the_rules_that_every_graph_obeys(corpus):
    graphs = [networkx.DiGraph(member.to_networkx()) for member in corpus]
    n_tops = [graph.out_degree(0) for graph in graphs]
    assert Rules.fit(corpus) == Rules(
        acyclic=all(map(networkx.is_directed_acyclic_graph, graphs)),
        reachable=all(len(networkx.descendants(graph, 0)) == len(graph) - 1 for graph in graphs),
        tops="any" if max(n_tops) > 1 else "one" if min(n_tops) == 1 else "at-most-one",
    )


def test_the_config_overrides_the_corpus():
    tree, tangle = sentence(1, (0, 1)), sentence(3, (0, 1), (0, 2), (1, 2), (2, 1))
    free = {"acyclic": False, "reachable": False, "tops": "any"}
    strict = {"acyclic": True, "reachable": True, "tops": "one"}
    assert Rules.fit([tree]).overridden(DecodingConfig(**free)) == Rules(**free)
    assert Rules.fit([tangle]).overridden(DecodingConfig(**strict)) == Rules(**strict)


def test_a_word_that_hangs_from_an_empty_node_does_not_count_as_unreachable():
    gapped = sentence(2, (0, 1)).with_extras(empty_node_edges=(("1.1", 2, "obj"),))
    assert Rules.fit([sentence(1, (0, 1)), gapped]).reachable
    assert not Rules.fit([gapped]).reachable  # with no whole graph, nothing is assumed
