"""The base class of all parsers, and the edge and label losses that most of them use."""

from abc import abstractmethod
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import EdgeScores, Gold
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.graphs.graph import Graph
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.basic import put_pairs
from sdp_gnn.models.layers.message_passing import MESSENGERS, Messenger, choose_kernel
from sdp_gnn.models.layers.output import Losses, OutputLayer, Words
from sdp_gnn.models.parsers.windows import score_in_windows
from sdp_gnn.models.settings import fill

__all__ = ["EdgeScores", "Gold", "Losses", "Parser", "Words"]

Pair = tuple[int, int]  # head, dependent
LayerAttention = dict[str, dict[Pair, float]]  # by relation and neighbour


class Parser(OutputLayer):
    """Scores edges, given word states."""

    windowed: ClassVar[bool] = False  # whether long sentences are scored a window at a time
    # The weight of the final graph's log-likelihood in the loss. The other heads' weights are
    # relative to it, so that they pull on the encoder equally hard in all parsers.
    graph_weight: ClassVar[float] = 1.0
    unread: ClassVar[tuple[str, ...]] = ()  # prefixes of the settings that this parser ignores
    settings_class: ClassVar[type | None] = None  # the dataclass of a plug-in's own settings

    def __init__(self, config: ModelConfig, *, input_width: int, n_labels: int) -> None:
        super().__init__()
        self.n_labels, self.decoding = n_labels, config.decoding
        self.settings: Any = self.settings_class and fill(self.settings_class, config.plugin)

    @abstractmethod
    def forward(self, words: Words) -> EdgeScores: ...

    @abstractmethod
    def loss(self, words: Words, gold: Gold) -> Losses: ...

    def predict(self, words: Words) -> EdgeScores:
        if not self.windowed or words.states.shape[1] - 1 <= self.decoding.window:
            return self(words)
        return score_in_windows(self, words, window=self.decoding.window, n_labels=self.n_labels)

    def attention(self, words: Words, pair: Pair) -> list[LayerAttention] | None:
        """The weights with which one pair attends to its neighbours in each layer, or None if the
        pair is not in the edge graph. `words` holds a single sentence."""
        raise SdpError(
            f"{type(self).__name__} has no E-GNN attention over its pairs to show. Use an "
            "egnn or egnn-pruned model, or give your own parser a method attention(words, pair)."
        )

    @classmethod
    def reads_first_pass(cls, config: ModelConfig) -> bool:
        """Whether `Words.first_pass` must hold another parser's edges."""
        return False

    def messages(self, device: torch.device) -> str:
        """The name of the back end that passes this parser's messages, which a run reports."""
        return "none"

    def messenger(self, graph: Graph, device: torch.device) -> Messenger:
        return MESSENGERS[choose_kernel(self.kernel, device)](graph)


def edge_loss(logits: Tensor, words: Words, gold: Gold) -> Tensor:
    """HOSDP's equation 17: binary cross-entropy over the pairs that can be edges."""
    targets = put_pairs(torch.zeros_like(logits), gold.pairs, 1.0)
    total = nn.functional.binary_cross_entropy_with_logits(
        logits, targets, weight=words.edge_mask().to(logits.dtype), reduction="sum"
    )
    return total / gold.counts.pairs


def label_loss(scores: Tensor, gold: Gold) -> Tensor:
    """HOSDP's equation 18: cross-entropy over the gold edges."""
    return nn.functional.cross_entropy(scores, gold.labels, reduction="sum") / gold.counts.edges
