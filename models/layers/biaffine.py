"""HOSDP's equations 7 to 13: Biaff(x1, x2) = x1' U x2 + W (x1 ⊕ x2) + b, for graphs and trees."""

from functools import partial

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import EdgeScores, Gold
from sdp_gnn.data_utils.graphs.graph import endpoints
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.basic import Mlp, at_pairs, select_ends
from sdp_gnn.models.layers.message_passing import full_precision
from sdp_gnn.models.layers.output import Losses, OutputLayer, Words

IMPOSSIBLE = -1e4  # finite, or the root and padding, which can have no head, would give NaN


class EdgeBiaffine(nn.Module):
    """Scores whether each pair of words is an edge."""

    def __init__(self, input_width: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.head = Mlp(input_width, width, dropout=dropout)  # (7)
        self.dependent = Mlp(input_width, width, dropout=dropout)  # (9)
        self.bilinear = nn.Linear(width, width)  # U, and W's half for the dependent as the bias
        self.head_bias = nn.Linear(width, 1)  # W's half for the head, and b
        nn.init.zeros_(self.bilinear.weight)
        nn.init.constant_(self.head_bias.bias, -2.0)  # most pairs are no edge

    def forward(self, states: Tensor) -> Tensor:
        """[sentences, N, width] to [sentences, head, dependent]: equation 12."""
        heads, dependents = self.head(states), self.dependent(states)
        products = self.bilinear(heads) @ dependents.transpose(1, 2)
        return full_precision(products) + self.head_bias(heads)


class LabelBiaffine(nn.Module):
    """Scores labels only for the given pairs, since all pairs would cost n times as much."""

    def __init__(self, input_width: int, *, width: int, n_labels: int, dropout: float) -> None:
        super().__init__()
        self.head = Mlp(input_width, width, dropout=dropout)  # (8)
        self.dependent = Mlp(input_width, width, dropout=dropout)  # (10)
        self.bilinear = nn.Parameter(torch.zeros(n_labels, width, width))  # U
        self.linear = nn.Linear(2 * width, n_labels)  # W and b

    def forward(self, states: Tensor, pairs: Tensor) -> Tensor:
        """[sentences, N, width] and [pairs, 3] to [pairs, labels]: equation 13."""
        as_heads, as_dependents = self.head(states), self.dependent(states)
        heads, dependents = select_ends(as_heads, as_dependents, pairs)
        if self.training:  # U is most of the cost, so a word with several heads meets it only once
            rows, of_pair = endpoints(pairs, states.shape[1])[1].unique(return_inverse=True)
            distinct = as_dependents.flatten(0, 1).index_select(0, rows)
            projected = torch.einsum("wd,ldh->wlh", distinct, self.bilinear)
            terms = projected.index_select(0, of_pair) * heads[:, None]
        else:  # this needs no copy of U, and can be exported
            projected = nn.functional.linear(heads, self.bilinear.flatten(0, 1))
            terms = projected.unflatten(1, self.bilinear.shape[:2]) * dependents[:, None]
        return full_precision(terms.sum(-1)) + self.linear(torch.cat([dependents, heads], dim=-1))


class TreeScorer(OutputLayer):
    """Dozat and Manning 2017: each word chooses one head, and then that edge's label."""

    def __init__(self, config: ModelConfig, input_width: int, n_labels: int, weight: float) -> None:
        super().__init__()
        width, dropout = config.outputs.hidden_width, config.scorer.dropout
        edge_width, label_width = 2 * width, -(-width // 2)
        self.edges = EdgeBiaffine(input_width, width=edge_width, dropout=dropout)
        self.labels = LabelBiaffine(
            input_width, width=label_width, n_labels=n_labels, dropout=dropout
        )
        self.loss_weight = weight
        self._floats_per_word = 8 * edge_width + (8 + 2 * n_labels) * label_width

    def forward(self, words: Words) -> EdgeScores:
        """The logits are log P(head | dependent)."""
        logits = self.edges(words.states).masked_fill(~words.edge_mask(), IMPOSSIBLE)
        return EdgeScores(logits.log_softmax(1), partial(self.labels, words.states))

    def loss(self, words: Words, gold: Gold) -> Losses:
        """Cross-entropy over each word's possible heads, and over its gold edge's labels."""
        scores = self(words)
        edges = -at_pairs(scores.logits, gold.pairs).sum()
        labels = nn.functional.cross_entropy(
            scores.labels(gold.pairs), gold.labels, reduction="sum"
        )
        return {"": self.loss_weight * (edges + labels) / gold.counts.words}

    def cost(self, n_words: int) -> float:
        return n_words * self._floats_per_word + 8 * n_words**2
