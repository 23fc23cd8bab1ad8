import networkx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn.models.decoding.rules import break_cycles, connect


@st.composite
def scores(draw):
    size, bias = draw(st.integers(2, 8)), draw(st.sampled_from([-1.5, -0.7, 0.0, 1.0]))
    logits = np.random.default_rng(draw(st.integers(0, 10**6))).normal(bias, size=(size, size))
    logits[:, 0] = -np.inf
    np.fill_diagonal(logits, -np.inf)
    return logits


def as_graph(edges):
    return networkx.from_numpy_array(edges, create_using=networkx.DiGraph)


def components(graph):
    return set(map(frozenset, networkx.strongly_connected_components(graph)))


@settings(max_examples=100)
@given(scores())
def test_breaking_cycles_keeps_each_edge_that_the_likelier_ones_allow(logits):
    edges = logits > 0
    expected = networkx.empty_graph(len(edges), networkx.DiGraph)
    for head, dependent in sorted(as_graph(edges).edges, key=lambda pair: -logits[pair]):
        if not networkx.has_path(expected, dependent, head):
            expected.add_edge(head, dependent)
    break_cycles(edges, logits)
    assert set(as_graph(edges).edges) == set(expected.edges)


@settings(max_examples=150)
@given(scores(), st.booleans())
def test_connecting_adds_the_fewest_edges_and_no_cycle(logits, one_top):
    edges, untouched = logits > 0, logits.copy()
    if one_top:
        edges[0] &= logits[0] == logits[0].max()
    before = as_graph(edges)
    connect(edges, logits, one_top=one_top)
    after = as_graph(edges)
    n_sources = sum(degree == 0 for _, degree in networkx.condensation(before).in_degree)
    assert networkx.descendants(after, 0) == set(range(1, len(edges)))
    assert len(after.edges - before.edges) == n_sources - 1
    assert components(after) == components(before)
    assert all(one_top and head == 0 for head, _ in before.edges - after.edges)
    assert not one_top or after.out_degree(0) == 1
    assert np.array_equal(logits, untouched)


@given(scores())
def test_a_lone_headless_word_takes_its_likeliest_head_outside_its_own_subgraph(logits):
    size = len(logits)
    orphan = size // 2
    edges = np.eye(size, k=1, dtype=bool)  # a chain, cut above the orphan
    edges[orphan - 1, orphan] = False
    connect(edges, logits, one_top=False)
    assert np.flatnonzero(edges[:, orphan]).tolist() == [logits[:orphan, orphan].argmax()]
