"""HOSDP's equations 5 and 6. Each relation of the word graph has its own W."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.graphs.graph import WORD_RELATIONS
from sdp_gnn.models.layers.message_passing import Messenger, full_precision, messenger_for

GAT_SLOPE = 0.2

ByRelation = Mapping[str, Tensor]  # for each relation, a row for each of its edges


class GcnLayer(nn.Module):
    """(5) r_i = ReLU(W Σ_j r_j + B r_i)

    With `n_labels`, which is our addition, an edge's label l scales and shifts its message:
    W r_j becomes (1 + g_l) ∘ W r_j + b_l.
    """

    n_heads = 1

    def __init__(
        self,
        input_width: int,
        width: int,
        *,
        relations: Sequence[str] = WORD_RELATIONS,
        n_labels: int = 0,
    ) -> None:
        super().__init__()
        self.own = nn.Linear(input_width, width, bias=False)  # B
        self.neighbours = nn.ModuleDict(
            {name: nn.Linear(input_width, width, bias=False) for name in relations}  # W
        )
        self.labels = nn.ParameterDict(
            {name: torch.zeros(n_labels, 2, width) for name in relations if n_labels}  # g and b
        )

    def forward(
        self,
        graph: Any,
        states: Tensor,
        *,
        labels: ByRelation | None = None,
        edge_weight: ByRelation | None = None,
        get_attention: bool = False,
    ) -> Any:
        """From [nodes, input_width] to [nodes, width], over a DGL heterograph.

        `labels` are numbers below `n_labels`, and `edge_weight` multiplies each message. With
        `get_attention`, the weights of each relation's messages are returned too, as
        [edges, heads, 1].
        """
        messenger = messenger_for(graph, list(self.neighbours))
        if self.labels and labels is None:
            raise TypeError("A layer with n_labels needs labels={relation: tensor}.")
        total, attention = self.own(states), {}
        for relation, project in self.neighbours.items():
            values = self.by_head(full_precision(project(states)))
            weights = self.attend(relation, values, messenger)
            if edge_weight is not None:
                weights = weights * edge_weight[relation].view(-1, 1, 1)
            attention[relation] = weights
            if self.labels and labels is not None:
                own = self.labels[relation].index_select(0, labels[relation])
                scale, shift = map(self.by_head, own.unbind(1))
                shifts = messenger.sum(relation, torch.ones_like(values), weights * shift)
                total, weights = total + shifts.flatten(1), weights * (1 + scale)
            total = total + messenger.sum(relation, values, weights).flatten(1)
        return (total.relu(), attention) if get_attention else total.relu()

    def by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self.n_heads, -1))

    def attend(self, relation: str, values: Tensor, messenger: Messenger) -> Tensor:
        return values.new_ones(len(messenger.graph.relations[relation].sources), 1, 1)


class GatLayer(GcnLayer):
    """(6) r_i = ReLU(W Σ_j a_ij r_j + B r_i). Each attention head weights its own slice of W r_j.

    a_ij = softmax_j LeakyReLU(u · W r_i + v · W r_j), as in Veličković et al.
    """

    def __init__(
        self,
        input_width: int,
        width: int,
        n_heads: int = 8,
        *,
        relations: Sequence[str] = WORD_RELATIONS,
        n_labels: int = 0,
    ) -> None:
        if width % n_heads:
            raise ValueError(f"Make the width, {width}, a multiple of n_heads={n_heads}.")
        super().__init__(input_width, width, relations=relations, n_labels=n_labels)
        self.n_heads = n_heads
        shape = (2, n_heads, width // n_heads)  # u and v
        self.attention = nn.ParameterDict(
            {name: torch.randn(shape) / shape[-1] ** 0.5 for name in relations}
        )

    def attend(self, relation: str, values: Tensor, messenger: Messenger) -> Tensor:
        u, v = self.attention[relation]
        own, other = ((values * vector).sum(-1, keepdim=True) for vector in (u, v))
        scores = nn.functional.leaky_relu(messenger.add(relation, other, own), GAT_SLOPE)
        return messenger.softmax(relation, scores)
