"""Dozat and Manning 2018: the vanilla parser, and the decoder of HOSDP."""

from functools import partial
from typing import ClassVar

from torch import Tensor

from sdp_gnn.data_utils.batching.batch import Gold
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.biaffine import EdgeBiaffine, LabelBiaffine
from sdp_gnn.models.parsers.base import EdgeScores, Losses, Parser, Words, edge_loss, label_loss


class BiaffineParser(Parser):
    graph_weight = 0.5  # the mean of λ and 1 - λ
    unread: ClassVar[tuple[str, ...]] = ("second_order.", "hosdp.", "egnn.", "decoding.window")

    def __init__(self, config: ModelConfig, *, input_width: int, n_labels: int) -> None:
        super().__init__(config, input_width=input_width, n_labels=n_labels)
        scorer = config.scorer
        self.edges = EdgeBiaffine(input_width, width=scorer.edge_width, dropout=scorer.dropout)
        self.labels = LabelBiaffine(
            input_width, width=scorer.label_width, n_labels=n_labels, dropout=scorer.dropout
        )
        self.edge_weight = scorer.edge_weight
        self._floats_per_word = 8 * scorer.edge_width + (8 + 2 * n_labels) * scorer.label_width

    def forward(self, words: Words) -> EdgeScores:
        return EdgeScores(self.edge_logits(words), partial(self.labels, words.states))

    def edge_logits(self, words: Words) -> Tensor:
        return self.edges(words.states)

    def loss(self, words: Words, gold: Gold) -> Losses:
        """HOSDP's (19): L = λ L_edge + (1 - λ) L_label"""
        scores = self(words)
        return {
            "edge": self.edge_weight * edge_loss(scores.logits, words, gold),
            "label": (1 - self.edge_weight) * label_loss(scores.labels(gold.pairs), gold),
        }

    def cost(self, n_words: int) -> float:
        return n_words * self._floats_per_word + 8 * n_words**2
