"""Yang and Tu: a GNN whose nodes are all the word pairs."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import IGNORED, Gold
from sdp_gnn.data_utils.graphs.edge_graph import (
    PLUGIN_RELATIONS,
    Neighbours,
    edge_graph,
    neighbour_mask,
)
from sdp_gnn.data_utils.graphs.graph import Graph
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.basic import LEAKY_SLOPE, at_pairs, put_pairs
from sdp_gnn.models.layers.edge_gnn import Attention, BilinearPooling, EdgeGnn
from sdp_gnn.models.layers.message_passing import choose_kernel, full_precision
from sdp_gnn.models.layers.neighbourhoods import CompleteNeighbourhood, GraphNeighbourhood
from sdp_gnn.models.parsers.base import EdgeScores, LayerAttention, Losses, Pair, Parser, Words

NULL = 0  # the class of a pair that is no edge; label l is class l + 1


class EgnnParser(Parser):
    windowed = True
    unread: ClassVar[tuple[str, ...]] = (
        *("second_order.", "hosdp.", "egnn.candidates_per_word"),
        *("scorer.edge_width", "scorer.label_width", "scorer.edge_weight"),
    )

    def __init__(self, config: ModelConfig, *, input_width: int, n_labels: int) -> None:
        super().__init__(config, input_width=input_width, n_labels=n_labels)
        self.config = egnn = config.egnn
        self.relations = egnn.relations if egnn.messages and egnn.n_layers else []
        self.plugin_relations = config.plugin_relations if self.relations else []
        width = egnn.hidden_width
        gain = 0.4 if egnn.update == "paper" else 2.0  # the paper's layers magnify their input
        self.pooling = BilinearPooling(input_width, width, dropout=config.scorer.dropout, gain=gain)
        self.gnn = self.build_gnn()
        output = nn.Linear(width, n_labels + 1)
        nn.init.constant_(output.bias[NULL:1], 5.0)  # most pairs are no edge
        self.classifier = nn.Sequential(
            nn.Linear(width, width), nn.LeakyReLU(LEAKY_SLOPE), nn.Dropout(egnn.dropout), output
        )
        per_layer = 8 * width + 24 * egnn.attention_width
        self._floats_per_pair = 5 * width + 3 * n_labels + egnn.n_layers * per_layer

    def build_gnn(self) -> nn.Module:
        return EdgeGnn(replace(self.config, relations=self.relations))

    @property
    def by_matrix_products(self) -> bool:
        """Whether attention runs as matrix products instead of message passing. That needs built-in
        relations and the back end `auto`, so a back end that the user names is always used."""
        is_automatic = self.config.matrix_products and self.kernel == "auto"
        return not self.relations or (is_automatic and not self.plugin_relations)

    def messages(self, device: torch.device) -> str:
        if not self.relations:
            return "none"
        return "matrix products" if self.by_matrix_products else choose_kernel(self.kernel, device)

    def forward(self, words: Words) -> EdgeScores:
        classes = self.classify_all(words)
        return EdgeScores(edge_log_odds(classes), partial(at_pairs, classes[..., 1:]))

    def loss(self, words: Words, gold: Gold) -> Losses:
        classes = self.classify_all(words).flatten(0, 2)
        return {"pair": pair_loss(classes, gold_classes(words, gold).flatten(), gold)}

    def classify_all(self, words: Words) -> Tensor:
        """d_ij: [sentences, head, dependent, classes]."""
        mask = words.pair_mask()
        if not self.by_matrix_products:
            classes = self.classify(words, mask.nonzero())
            return classes.new_zeros(*mask.shape, classes.shape[1]).index_put((mask,), classes)
        neighbourhood = CompleteNeighbourhood(words.mask(), include_self=self.config.include_self)
        states, _ = self.gnn(self.pooling(words.states), neighbourhood)
        return full_precision(self.classifier(states)).unflatten(0, mask.shape)

    def classify(self, words: Words, pairs: Tensor) -> Tensor:
        """d_ij, [pairs, classes], by message passing among just these pairs."""
        states = self.refine(self.pooling(words.states, pairs), words, pairs)
        return full_precision(self.classifier(states))

    def refine(self, states: Tensor, words: Words, pairs: Tensor) -> Tensor:
        """From the pairs' first states to their last, [pairs, width]."""
        graph = edge_graph(
            pairs,
            n_positions=words.states.shape[1],
            relations=self.relations,
            include_self=self.config.include_self,
        )
        return self.gnn(states, GraphNeighbourhood(self.messenger(graph, pairs.device)))[0]

    def nodes(self, words: Words) -> Tensor:
        """The pairs in the edge graph, [pairs, 3]."""
        return words.pair_mask().nonzero()

    def attention(self, words: Words, pair: Pair) -> list[LayerAttention] | None:
        """Forward hooks record the attention, so this also works if a plug-in overrides
        `refine`."""
        pairs = self.nodes(words)
        heard: list[tuple[Graph, list[Attention]]] = []

        def listen(_: nn.Module, inputs: Any, outputs: Any) -> None:
            heard.append((inputs[1].messenger.graph, outputs[1]))

        with ExitStack() as hooks:
            for gnn in (module for module in self.modules() if isinstance(module, EdgeGnn)):
                hooks.enter_context(gnn.register_forward_hook(listen))
            self.classify(words, pairs)
        if not heard or any(graph.n_nodes != len(pairs) for graph, _ in heard):
            return super().attention(words, pair)
        names = [(head, dependent) for _, head, dependent in pairs.tolist()]
        if pair not in names:
            return None
        return [
            incoming(graph, attention, names, pair)
            for graph, history in heard
            for attention in history
        ]

    def cost(self, n_words: int) -> float:
        n_pairs = (n_words + 1) ** 2
        n_neighbours = (len(self.relations) - len(self.plugin_relations)) * (n_words + 1) + sum(
            mean_neighbours(PLUGIN_RELATIONS.find(name), n_words) for name in self.plugin_relations
        )
        per_neighbour = 3 if self.by_matrix_products else self.floats_per_neighbour()
        return n_pairs * (
            self._floats_per_pair + self.config.n_layers * n_neighbours * per_neighbour
        )

    def floats_per_neighbour(self) -> float:
        """The memory that one edge of the edge graph takes in training. DGL's kernels keep only the
        weights, while torch also keeps each query, key and value."""
        config = self.config
        if choose_kernel(self.kernel, self.pooling.head.weight.device) == "dgl":
            return 20
        value_width = config.attention_width if config.update == "prenorm" else config.hidden_width
        return 20 + 2 * config.attention_width + 2 * value_width


def incoming(graph: Graph, attention: Attention, names: list[Pair], pair: Pair) -> LayerAttention:
    """The weights of one pair's neighbours. `names` are the pairs that the nodes stand for."""
    layer = {}
    for relation, (sources, targets) in graph.relations.items():
        own = targets == names.index(pair)
        neighbours = [names[source] for source in sources[own].tolist()]
        layer[relation] = dict(zip(neighbours, attention[relation][own, 0].tolist(), strict=True))
    return layer


@cache
def mean_neighbours(relation: Neighbours, n_words: int) -> float:
    """The mean number of neighbours of a pair in the complete graph, estimated from a sample."""
    pairs = torch.ones(n_words + 1, n_words + 1).nonzero()
    sample = torch.randperm(len(pairs), generator=torch.Generator().manual_seed(0))[:32]
    return int(neighbour_mask(relation, pairs[sample], pairs).sum()) / len(sample)


def edge_log_odds(classes: Tensor) -> Tensor:
    """log P(some label) - log P(NULL)"""
    labels = classes[..., 1:]  # `logsumexp` would do, but ONNX Runtime computes it slowly
    return labels.amax(-1) - labels.log_softmax(-1).amax(-1) - classes[..., NULL]


def gold_classes(words: Words, gold: Gold) -> Tensor:
    """y*: [sentences, head, dependent]."""
    return put_pairs(torch.where(words.pair_mask(), NULL, IGNORED), gold.pairs, gold.labels + 1)


def pair_loss(classes: Tensor, targets: Tensor, gold: Gold) -> Tensor:
    """L = -Σ_ij log softmax(d_ij)[y*_ij]"""
    return nn.functional.cross_entropy(classes, targets, reduction="sum") / gold.counts.pairs
