from itertools import product

import pytest
import torch

from sdp_gnn.models.layers.biaffine import EdgeBiaffine, LabelBiaffine
from tests.models.layers import plain
from tests.models.layers.checking import assert_same, noise, on_each_device, randomised


@on_each_device
@pytest.mark.parametrize("n_positions", [1, 4])
def test_edge_scores_are_equation_12_indexed_by_head_then_dependent(n_positions, device):
    def slow(scorer, states):
        pairs = [pair for words in states for pair in product(words, words)]
        scores = [plain.edge_score(scorer, head, dependent) for head, dependent in pairs]
        return torch.stack(scores).view(2, n_positions, n_positions)

    scorer = randomised(EdgeBiaffine(5, width=3, dropout=0))
    assert_same(EdgeBiaffine.forward, slow, scorer, noise(2, n_positions, 5), device=device)


@on_each_device
@pytest.mark.parametrize("n_labels", [1, 3, 4])
@pytest.mark.parametrize("training", [True, False])
def test_label_scores_are_equation_13(n_labels, training, device):
    def slow(scorer, states, pairs):
        scores = [plain.label_scores(scorer, states[s, h], states[s, d]) for s, h, d in pairs]
        return torch.stack(scores)

    scorer = randomised(LabelBiaffine(5, width=3, n_labels=n_labels, dropout=0)).train(training)
    pairs = torch.tensor([[1, 3, 1], [0, 0, 2], [1, 1, 3], [1, 3, 1], [1, 2, 1], [0, 3, 1]])
    assert_same(LabelBiaffine.forward, slow, scorer, noise(2, 4, 5), pairs, device=device)
