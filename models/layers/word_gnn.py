"""HOSDP's equations 5 and 6. Each relation of the word graph has its own W."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sdp_gnn.models.message_passing import Messenger, full_precision

GAT_SLOPE = 0.2


class GcnLayer(nn.Module):
    """(5) r_i = ReLU(W Σ_j r_j + B r_i)"""

    def __init__(self, input_width: int, *, width: int, relations: Sequence[str]) -> None:
        super().__init__()
        self.own = nn.Linear(input_width, width, bias=False)  # B
        self.neighbours = nn.ModuleDict(
            {name: nn.Linear(input_width, width, bias=False) for name in relations}  # W
        )

    def forward(self, states: Tensor, messenger: Messenger) -> Tensor:
        """states: [nodes, width]."""
        total = self.own(states)
        for relation, project in self.neighbours.items():
            total = total + self.gather(relation, project(states), messenger)
        return total.relu()

    def gather(self, relation: str, projected: Tensor, messenger: Messenger) -> Tensor:
        return messenger.sum(relation, projected)


class GatLayer(GcnLayer):
    """(6) r_i = ReLU(W Σ_j a_ij r_j + B r_i). Each attention head weights its own slice of W r_j.

    a_ij = softmax_j LeakyReLU(u · W r_i + v · W r_j), as in Veličković et al.
    """

    def __init__(
        self, input_width: int, *, width: int, relations: Sequence[str], n_attentions: int
    ) -> None:
        super().__init__(input_width, width=width, relations=relations)
        shape = (2, n_attentions, width // n_attentions)  # u and v
        self.attention = nn.ParameterDict(
            {name: torch.randn(shape) / shape[-1] ** 0.5 for name in relations}
        )

    def gather(self, relation: str, projected: Tensor, messenger: Messenger) -> Tensor:
        u, v = self.attention[relation]
        values = full_precision(projected).unflatten(-1, u.shape)  # [nodes, attentions, width]
        own, other = ((values * vector).sum(-1, keepdim=True) for vector in (u, v))
        scores = nn.functional.leaky_relu(messenger.add(relation, other, own), GAT_SLOPE)
        return messenger.sum(relation, values, messenger.softmax(relation, scores)).flatten(1)
