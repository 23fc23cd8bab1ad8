"""The trainable part of a head."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import FirstPass
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.basic import Mlp
from sdp_gnn.models.layers.message_passing import full_precision

Losses = dict[str, Tensor]  # each is weighted already, and training minimises their sum


class Words(NamedTuple):
    states: Tensor  # [sentences, N, width], with the root at position 0
    lengths: Tensor  # [sentences], with the root
    first_pass: FirstPass | None = None

    def mask(self) -> Tensor:
        """[sentences, N]: false on padding."""
        return torch.arange(self.states.shape[1], device=self.states.device) < self.lengths[:, None]

    def pair_mask(self) -> Tensor:
        """[sentences, head, dependent]: false on padding."""
        mask = self.mask()
        return mask[:, :, None] & mask[:, None]

    def edge_mask(self) -> Tensor:
        """The pairs that can be edges: no self-loops, and nothing into the root."""
        places = torch.arange(self.states.shape[1], device=self.states.device)
        return self.pair_mask() & (places[:, None] != places) & (places > 0)


class OutputLayer(nn.Module, ABC):
    """A head's torch module, which scores word states."""

    kernel = "auto"  # the back end that passes any messages: auto, dgl or torch

    @abstractmethod
    def loss(self, words: Words, gold: Any) -> Losses: ...

    @abstractmethod
    def cost(self, n_words: int) -> float:
        """Roughly how many numbers a sentence keeps in memory for the backward pass."""

    def predict(self, words: Words) -> Any:
        """The scores that the head's `decode` is given."""
        return self(words)


class WordClassifier(OutputLayer):
    def __init__(self, config: ModelConfig, input_width: int, n_labels: int, weight: float) -> None:
        super().__init__()
        width = config.outputs.hidden_width
        self.hidden = Mlp(input_width, width, dropout=config.scorer.dropout)
        self.output = nn.Linear(width, n_labels)
        self.loss_weight = weight

    def forward(self, words: Words) -> Tensor:
        """[sentences, N, classes]"""
        return full_precision(self.output(self.hidden(words.states)))

    def loss(self, words: Words, gold: tuple[Tensor, int]) -> Losses:
        classes, n_words = gold
        scores = self(words).flatten(0, 1)
        total = nn.functional.cross_entropy(scores, classes.flatten(), reduction="sum")
        return {"": self.loss_weight * total / n_words}

    def cost(self, n_words: int) -> float:
        return n_words * (3 * self.output.in_features + 2 * self.output.out_features)


class WordRegressor(WordClassifier):
    """Its one output is the word's rating."""

    def loss(self, words: Words, gold: tuple[Tensor, int]) -> Losses:
        ratings, n_words = gold
        errors = nn.functional.smooth_l1_loss(
            self(words).squeeze(-1), ratings.nan_to_num(), reduction="none"
        )
        return {"": self.loss_weight * (errors * ~ratings.isnan()).sum() / n_words}
