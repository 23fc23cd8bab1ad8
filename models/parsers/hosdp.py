"""Li, Fan, Sataer and Gao: a GNN over the words of a first-pass graph, then a biaffine decoder."""

from abc import abstractmethod
from typing import cast

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Gold
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.graphs.graph import word_graph
from sdp_gnn.models.config import HosdpConfig, ModelConfig
from sdp_gnn.models.layers.basic import SharedDropout
from sdp_gnn.models.layers.biaffine import EdgeBiaffine
from sdp_gnn.models.layers.word_gnn import GatLayer, GcnLayer
from sdp_gnn.models.message_passing import choose_kernel
from sdp_gnn.models.parsers.base import EdgeScores, Losses, Parser, Words, edge_loss
from sdp_gnn.models.parsers.biaffine import BiaffineParser


class HosdpParser(Parser):
    graph_weight = BiaffineParser.graph_weight

    def __init__(self, config: ModelConfig, *, input_width: int, n_labels: int) -> None:
        super().__init__(config, input_width=input_width, n_labels=n_labels)
        self.config = hosdp = config.hosdp
        widths = [input_width] + [hosdp.hidden_width] * hosdp.n_layers
        decoder_width = widths.pop() + input_width * (hosdp.concatenate and hosdp.n_layers > 0)
        self.layers = nn.ModuleList(self.build_layer(width, hosdp) for width in widths)
        self.dropout = SharedDropout(hosdp.dropout, shared_axis=1)
        self.decoder = BiaffineParser(config, input_width=decoder_width, n_labels=n_labels)
        self.adjacency = None
        if not self.reads_first_pass(config):
            scorer = config.scorer
            self.adjacency = EdgeBiaffine(
                input_width, width=scorer.edge_width, dropout=scorer.dropout
            )

    @staticmethod
    @abstractmethod
    def build_layer(input_width: int, config: HosdpConfig) -> nn.Module: ...

    @classmethod
    def reads_first_pass(cls, config: ModelConfig) -> bool:
        return config.hosdp.first_pass != "joint"

    def forward(self, words: Words) -> EdgeScores:
        pairs, _ = self.first_pass(words)
        return self.decoder(self.refine(words, pairs))

    def loss(self, words: Words, gold: Gold) -> Losses:
        pairs, logits = self.first_pass(words)
        if self.training and self.config.first_pass == "noised":
            pairs = rewire(pairs, words.lengths, rate=self.config.noise)
        losses = self.decoder.loss(self.refine(words, pairs), gold)
        if logits is not None:
            losses["first_order"] = self.decoder.edge_weight * edge_loss(logits, words, gold)
        return losses

    def first_pass(self, words: Words) -> tuple[Tensor, Tensor | None]:
        """(1) Ã, as [edges, 3]. Its logits are returned too if this parser learns it jointly."""
        if self.adjacency is None:
            return cast(Tensor, words.first_pass), None
        logits = self.adjacency(words.states)
        return ((logits > 0) & words.edge_mask()).nonzero(), logits

    def refine(self, words: Words, pairs: Tensor) -> Words:
        """(4) R^k = GNNLayer(R^(k-1), Ã), from R^0 = O"""
        if not self.layers:
            return words
        states = words.states
        n_sentences, n_positions, _ = states.shape
        graph = word_graph(
            pairs, n_sentences=n_sentences, n_positions=n_positions, relations=self.config.relations
        )
        messenger = self.messenger(graph, states.device)
        for layer in self.layers:
            nodes = layer(states.flatten(0, 1), messenger)
            states = self.dropout(nodes.unflatten(0, (n_sentences, n_positions)))
        if self.config.concatenate:
            states = torch.cat([words.states, states.to(words.states.dtype)], dim=-1)
        return words._replace(states=states)

    def messages(self, device: torch.device) -> str:
        return choose_kernel(self.kernel, device) if self.layers else "none"

    def cost(self, n_words: int) -> float:
        gnn = 10 * self.config.hidden_width * self.config.n_layers * n_words
        return self.decoder.cost(n_words) + gnn + 8 * n_words**2


class GcnParser(HosdpParser):
    unread = ("second_order.", "egnn.", "decoding.window", "hosdp.n_heads")

    @staticmethod
    def build_layer(input_width: int, config: HosdpConfig) -> nn.Module:
        return GcnLayer(input_width, width=config.hidden_width, relations=config.relations)


class GatParser(HosdpParser):
    unread = ("second_order.", "egnn.", "decoding.window")

    @staticmethod
    def build_layer(input_width: int, config: HosdpConfig) -> nn.Module:
        width, n_attentions = config.hidden_width, config.n_heads
        if width % n_attentions:
            raise SdpError(
                f"Make hosdp.hidden_width={width} a multiple of hosdp.n_heads={n_attentions}."
            )
        return GatLayer(
            input_width, width=width, relations=config.relations, n_attentions=n_attentions
        )


def rewire(pairs: Tensor, lengths: Tensor, *, rate: float) -> Tensor:
    """Corrupt a share of the edges, to imitate a parser's errors. A third of those get a random
    head, a third get a random dependent, and a third are removed."""
    draws = torch.rand(len(pairs), 2, device=pairs.device)
    fault = (3 * draws[:, 0] / rate).floor()  # 0, 1 and 2 are the faults
    sentences, heads, dependents = pairs.unbind(1)
    elsewhere = 1 + (draws[:, 1] * (lengths[sentences] - 1)).long()
    heads = torch.where(fault == 0, elsewhere, heads)
    dependents = torch.where(fault == 1, elsewhere, dependents)
    moved = torch.stack([sentences, heads, dependents], dim=1)
    return moved[(fault != 2) & (heads != dependents)].unique(dim=0)
