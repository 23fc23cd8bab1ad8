from itertools import product

import networkx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sdp_gnn.data_utils.graphs.edge_graph import edge_graph
from sdp_gnn.data_utils.graphs.graph import word_graph
from tests.models.layers.checking import on_each_device, require

N_SENTENCES, N_POSITIONS = 3, 4
TRIPLES = list(product(range(N_SENTENCES), range(N_POSITIONS), range(N_POSITIONS)))
pair_lists = st.lists(st.sampled_from(TRIPLES), unique=True, max_size=25)

# Whether (m, n) is a neighbour of (i, j), by the E-GNN paper's section 2.
IS_NEIGHBOUR = {
    "sib": lambda i, j, m, n: m == i,
    "cop": lambda i, j, m, n: n == j,
    "grdp": lambda i, j, m, n: n == i,
    "grds": lambda i, j, m, n: m == j,
}


def tensor(pairs, device="cpu"):
    return torch.tensor(pairs, dtype=torch.long, device=device).view(-1, 3)


def edge_list(sources, targets):
    return sorted(zip(sources.tolist(), targets.tolist(), strict=True))


@on_each_device
@given(
    pairs=pair_lists,
    relations=st.lists(st.sampled_from(list(IS_NEIGHBOUR)), unique=True, min_size=1),
    include_self=st.booleans(),
)
def test_the_edge_graph_has_the_papers_neighbours(pairs, relations, include_self, device):
    graph = edge_graph(
        tensor(pairs, device),
        n_positions=N_POSITIONS,
        relations=relations,
        include_self=include_self,
    )
    assert (graph.n_nodes, list(graph.relations)) == (len(pairs), relations)
    for name, relation in graph.relations.items():
        assert relation.sources.device.type == relation.targets.device.type == device
        assert edge_list(*relation) == [
            (source, target)
            for (source, other), (target, own) in product(enumerate(pairs), repeat=2)
            if (own[0] == other[0] and IS_NEIGHBOUR[name](*own[1:], *other[1:]))
            or (include_self and own == other)
        ]


@given(pair_lists)
def test_grandparent_relations_are_the_line_graph_and_its_reverse(pairs):
    edges = [((sentence, head), (sentence, dependent)) for sentence, head, dependent in pairs]
    line = networkx.line_graph(networkx.DiGraph(edges))
    line = networkx.relabel_nodes(line, {edge: index for index, edge in enumerate(edges)})
    graph = edge_graph(tensor(pairs), n_positions=N_POSITIONS)
    assert edge_list(*graph.relations["grdp"]) == sorted(line.edges)
    assert edge_list(*graph.relations["grds"]) == sorted(line.reverse().edges)


@on_each_device
@given(pairs=pair_lists)
def test_the_word_graph_is_the_sentences_side_by_side(pairs, device):
    sentences = [networkx.empty_graph(N_POSITIONS, networkx.DiGraph) for _ in range(N_SENTENCES)]
    for sentence, head, dependent in pairs:
        sentences[sentence].add_edge(head, dependent)
    union = networkx.disjoint_union_all(sentences)
    graph = word_graph(tensor(pairs, device), n_sentences=N_SENTENCES, n_positions=N_POSITIONS)
    assert graph.n_nodes == len(union)
    assert edge_list(*graph.relations["heads"]) == sorted(union.edges)
    assert edge_list(*graph.relations["dependents"]) == sorted(union.reverse().edges)


@on_each_device
@pytest.mark.parametrize("node", ["word", "pair"])
def test_the_heterograph_has_every_node_and_the_same_edges_in_the_same_order(node, device):
    @settings(max_examples=20)
    @given(pair_lists)
    def check(pairs):
        pairs = tensor(pairs, device)
        if node == "word":
            graph = word_graph(pairs, n_sentences=N_SENTENCES, n_positions=N_POSITIONS)
        else:
            graph = edge_graph(pairs, n_positions=N_POSITIONS)
        heterograph = graph.to_dgl()
        assert heterograph.device.type == device
        assert heterograph.num_nodes(node) == graph.n_nodes
        assert set(heterograph.canonical_etypes) == {(node, name, node) for name in graph.relations}
        for name, relation in graph.relations.items():
            assert torch.equal(torch.stack(heterograph.edges(etype=name)), torch.stack(relation))

    require("dgl", device)
    check()
