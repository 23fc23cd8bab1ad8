"""Li, Fan, Sataer and Gao: a GNN over the words of a first-pass graph, then a biaffine decoder."""

from abc import abstractmethod
from dataclasses import replace
from typing import cast

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import FirstPass, Gold
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.graphs.graph import word_graph
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.basic import SharedDropout
from sdp_gnn.models.layers.biaffine import EdgeBiaffine
from sdp_gnn.models.layers.message_passing import choose_kernel
from sdp_gnn.models.layers.word_gnn import GatLayer, GcnLayer
from sdp_gnn.models.parsers.base import EdgeScores, Losses, Parser, Words, edge_loss
from sdp_gnn.models.parsers.biaffine import BiaffineParser


class HosdpParser(Parser):
    graph_weight = BiaffineParser.graph_weight

    def __init__(self, config: ModelConfig, *, input_width: int, n_labels: int) -> None:
        super().__init__(config, input_width=input_width, n_labels=n_labels)
        hosdp, is_joint = config.hosdp, not self.reads_first_pass(config)
        if is_joint:  # a joint first pass is given whole, and unlabelled
            hosdp = replace(hosdp, withhold=0.0, labels=False, trust=1.0)
        self.config = hosdp
        widths = [input_width] + [hosdp.hidden_width] * hosdp.n_layers
        decoder_width = widths.pop() + input_width * (hosdp.concatenate and hosdp.n_layers > 0)
        # One more label stands for those that a file's first pass has, and training had not.
        n_known = (n_labels + 1) * hosdp.labels
        self.layers = nn.ModuleList(self.build_layer(width, n_known) for width in widths)
        self.dropout = SharedDropout(hosdp.dropout, shared_axis=1)
        self.decoder = BiaffineParser(config, input_width=decoder_width, n_labels=n_labels)
        self.adjacency = None
        if is_joint:
            width, dropout = config.scorer.edge_width, config.scorer.dropout
            self.adjacency = EdgeBiaffine(input_width, width=width, dropout=dropout)

    @abstractmethod
    def build_layer(self, input_width: int, n_labels: int) -> nn.Module: ...

    @classmethod
    def reads_first_pass(cls, config: ModelConfig) -> bool:
        return config.hosdp.first_pass != "joint"

    def forward(self, words: Words) -> EdgeScores:
        edges, _ = self.first_pass(words)
        return self.decoder(self.refine(words, edges))

    def loss(self, words: Words, gold: Gold) -> Losses:
        edges, logits = self.first_pass(words)
        if self.training and self.config.first_pass == "noised":
            edges = rewire(edges, words.lengths, rate=self.config.noise)
        if self.training and self.config.withhold:
            is_given = torch.rand_like(words.lengths.float()) >= self.config.withhold
            edges = edges.take(is_given[edges.pairs[:, 0]])
        losses = self.decoder.loss(self.refine(words, edges), gold)
        if logits is not None:
            losses["first_order"] = self.decoder.edge_weight * edge_loss(logits, words, gold)
        return losses

    def first_pass(self, words: Words) -> tuple[FirstPass, Tensor | None]:
        """(1) Ã. Its logits are returned too if this parser learns it jointly, without labels."""
        if self.adjacency is None:
            return cast(FirstPass, words.first_pass), None
        logits = self.adjacency(words.states)
        pairs = ((logits > 0) & words.edge_mask()).nonzero()
        return FirstPass(pairs, torch.zeros_like(pairs[:, 0])), logits

    def refine(self, words: Words, edges: FirstPass) -> Words:
        """(4) R^k = GNNLayer(R^(k-1), Ã), from R^0 = O"""
        if not self.layers:
            return words
        states, relations = words.states, self.config.relations
        n_sentences, n_positions, _ = states.shape
        graph = word_graph(
            edges.pairs, n_sentences=n_sentences, n_positions=n_positions, relations=relations
        )
        messenger = self.messenger(graph, states.device)
        labels = dict.fromkeys(relations, edges.labels)
        weights = None
        if not self.training and self.config.trust < 1:
            weights = dict.fromkeys(relations, torch.tensor(self.config.trust).to(states.device))
        for layer in self.layers:
            nodes = layer(messenger, states.flatten(0, 1), labels=labels, edge_weight=weights)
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

    def build_layer(self, input_width: int, n_labels: int) -> nn.Module:
        width, relations = self.config.hidden_width, self.config.relations
        return GcnLayer(input_width, width, relations=relations, n_labels=n_labels)


class GatParser(HosdpParser):
    unread = ("second_order.", "egnn.", "decoding.window")

    def build_layer(self, input_width: int, n_labels: int) -> nn.Module:
        width, relations = self.config.hidden_width, self.config.relations
        if width % (count := self.config.n_heads):
            raise SdpError(f"Make hosdp.hidden_width={width} a multiple of hosdp.n_heads={count}.")
        return GatLayer(input_width, width, count, relations=relations, n_labels=n_labels)


def rewire(edges: FirstPass, lengths: Tensor, *, rate: float) -> FirstPass:
    """Corrupt a share of the edges, to imitate a parser's errors. A third of those get a random
    head, a third get a random dependent, and a third are removed."""
    draws = torch.rand(len(edges.pairs), 2, device=lengths.device)
    fault = (3 * draws[:, 0] / rate).floor()  # 0, 1 and 2 are the faults
    sentences, heads, dependents = edges.pairs.unbind(1)
    elsewhere = 1 + (draws[:, 1] * (lengths[sentences] - 1)).long()
    heads = torch.where(fault == 0, elsewhere, heads)
    dependents = torch.where(fault == 1, elsewhere, dependents)
    moved = edges._replace(pairs=torch.stack([sentences, heads, dependents], dim=1))
    moved = moved.take((fault != 2) & (heads != dependents))
    _, groups, sizes = moved.pairs.unique(dim=0, return_inverse=True, return_counts=True)
    return moved.take(groups.argsort(stable=True)[sizes.cumsum(0) - sizes])  # each pair's first
