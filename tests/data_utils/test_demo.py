from collections import Counter

import networkx
import pytest

from sdp_gnn.data_utils.demo import DEV, TRAIN
from sdp_gnn.data_utils.formats import read


@pytest.fixture(scope="module")
def train():
    return list(read(TRAIN))


def test_no_sentence_occurs_twice(train):
    dev = list(read(DEV))
    assert (len(train), len(dev)) == (240, 40)
    assert len({tuple(sentence.forms) for sentence in train + dev}) == 280


def test_graphs_are_acyclic_and_connected_with_one_top(train):
    for sentence in train + list(read(DEV)):
        graph = sentence.to_networkx()
        graph.remove_nodes_from(list(networkx.isolates(graph)))
        assert networkx.is_directed_acyclic_graph(graph)
        assert networkx.is_weakly_connected(graph)
        assert len(sentence.tops) == 1
        assert all(token.lemma and token.tag for token in sentence.tokens)
        assert {n for n, token in enumerate(sentence.tokens, 1) if token.frame} == set(graph) - {0}


def test_a_controlled_verb_shares_its_agent(train):
    checked = 0
    for sentence in train:
        argument = {(edge.head, edge.label): edge.dependent for edge in sentence.edges}
        for verb, token in enumerate(sentence.tokens, 1):
            if token.lemma in ("want", "try", "hope", "ask", "persuade"):
                agent, action = ("ARG2", "ARG3") if (verb, "ARG3") in argument else ("ARG1", "ARG2")
                assert argument[argument[verb, action], "ARG1"] == argument[verb, agent]
                checked += 1
    assert checked > 30


def test_the_constructions_are_frequent_enough_to_learn(train):
    labels = Counter(edge.label for sentence in train for edge in sentence.edges)
    forms = Counter(form for sentence in train for form in sentence.forms)
    assert min(labels[label] for label in ("_and_c", "_or_c", "compound", "neg", "ARG3")) >= 10
    assert min(forms[form] for form in ("who", "that", "by", "to")) >= 10
