"""The E-GNN paper's section 2, from word states to a state for each pair."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sdp_gnn.models.layers.basic import LEAKY_SLOPE, SharedDropout, select_ends
from sdp_gnn.models.layers.neighbourhoods import Neighbourhood

Attention = dict[str, Tensor]  # the weights of each relation


class BilinearPooling(nn.Module):
    """e_ij = U(tanh(V x_i) ∘ tanh(W x_j))"""

    def __init__(self, input_width: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.head = nn.Linear(input_width, width)  # V
        self.dependent = nn.Linear(input_width, width)  # W
        self.output = nn.Linear(width, width)  # U
        self.dropout = SharedDropout(dropout, shared_axis=1)
        for linear in (self.head, self.dependent, self.output):
            nn.init.xavier_uniform_(linear.weight, gain=2.0)

    def forward(self, states: Tensor, pairs: Tensor | None = None) -> Tensor:
        """[pairs, width], for the given pairs or for all of [sentences, head, dependent]."""
        heads, dependents = self.dropout(self.head(states).tanh()), self.dependent(states).tanh()
        if pairs is None:
            return self.output((heads[:, :, None] * dependents[:, None]).flatten(0, 2))
        return self.output(torch.mul(*select_ends(heads, dependents, pairs)))


class BiaffineAttention(nn.Module):
    """s = [MLP_a(e); 1]' W [MLP_b(e'); 1], and a softmax for each relation.

    W's last column adds the same to all of a pair's scores and cancels in the softmax. What is
    left is Linear(MLP_a(e)) · MLP_b(e').
    """

    def __init__(
        self, *, width: int, attention_width: int, relations: Sequence[str], dropout: float
    ) -> None:
        super().__init__()
        self.mlps = nn.Linear(width, 2 * len(relations) * attention_width)  # a, b, a, b, ...
        self.bilinears = nn.ModuleDict(
            {name: nn.Linear(attention_width, attention_width) for name in relations}
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, neighbourhood: Neighbourhood) -> Attention:
        hidden = self.dropout(nn.functional.leaky_relu(self.mlps(states), LEAKY_SLOPE))
        sides = iter(hidden.chunk(2 * len(self.bilinears), dim=-1))
        return {
            relation: neighbourhood.weights(relation, bilinear(next(sides)), next(sides))
            for relation, bilinear in self.bilinears.items()
        }


class PaperUpdate(nn.Module):
    """t = Σ_relations Σ_neighbours α e';  e = ReLU(Linear(e) + t)"""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.norm = nn.Identity()
        self.linear = nn.Linear(width, width)

    def forward(
        self, states: Tensor, normed: Tensor, attention: Attention, neighbourhood: Neighbourhood
    ) -> Tensor:
        total = self.linear(states)
        for relation, weights in attention.items():
            total = total + neighbourhood.mix(relation, weights, normed)
        return total.relu()


class PrenormUpdate(nn.Module):
    """Ours: t = ⊕_relations Σ α V_relation Norm(e');  e += O(t);  e += FeedForward(Norm(e))"""

    def __init__(self, *, width: int, value_width: int, n_relations: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width) if n_relations else nn.Identity()
        if n_relations:
            self.values = nn.Linear(width, n_relations * value_width)
            self.output = nn.Linear(n_relations * value_width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, normed: Tensor, attention: Attention, neighbourhood: Neighbourhood
    ) -> Tensor:
        if attention:
            values = self.values(normed).chunk(len(attention), dim=-1)
            messages = [
                neighbourhood.mix(relation, weights, value).to(value.dtype)
                for (relation, weights), value in zip(attention.items(), values, strict=True)
            ]
            states = states + self.dropout(self.output(torch.cat(messages, dim=-1)))
        return states + self.dropout(self.feed_forward(states))


class EdgeGnn(nn.Module):
    """A stack of E-GNN layers. With no relations it keeps its depth but passes no messages, which
    is the baseline that `egnn.messages=false` selects."""

    def __init__(
        self,
        *,
        width: int,
        attention_width: int,
        relations: Sequence[str],
        n_layers: int,
        prenorm: bool,
        dropout: float,
        share_layers: bool,
        recompute_attention: bool,
    ) -> None:
        super().__init__()
        self.n_layers = n_layers
        self.recompute_attention = recompute_attention
        n_updates = min(n_layers, 1) if share_layers else n_layers
        n_attentions = n_updates if recompute_attention else min(n_layers, 1)
        self.attentions = nn.ModuleList(
            BiaffineAttention(
                width=width, attention_width=attention_width, relations=relations, dropout=dropout
            )
            for _ in range(n_attentions if relations else 0)
        )
        self.updates = nn.ModuleList(
            PrenormUpdate(
                width=width,
                value_width=attention_width,
                n_relations=len(relations),
                dropout=dropout,
            )
            if prenorm
            else PaperUpdate(width=width)
            for _ in range(n_updates)
        )
        self.norm = nn.LayerNorm(width) if prenorm else nn.Identity()

    def forward(
        self, states: Tensor, neighbourhood: Neighbourhood
    ) -> tuple[Tensor, list[Attention]]:
        """The last states, [pairs, width], and each layer's attention."""
        history: list[Attention] = []
        for depth in range(self.n_layers):
            index = depth % len(self.updates)
            update = self.updates[index]
            normed = update.get_submodule("norm")(states)
            if self.attentions and (self.recompute_attention or not history):
                history.append(self.attentions[index](normed, neighbourhood))
            else:
                history.append(history[0] if history else {})
            states = update(states, normed, history[-1], neighbourhood)
        return self.norm(states), history
