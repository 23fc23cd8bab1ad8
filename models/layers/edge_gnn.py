"""The E-GNN paper's section 2, from word states to a state for each pair."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any, Self

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.graphs.edge_graph import EDGE_RELATIONS
from sdp_gnn.models.config import EgnnConfig
from sdp_gnn.models.layers.basic import LEAKY_SLOPE, SharedDropout, select_ends
from sdp_gnn.models.layers.message_passing import messenger_for
from sdp_gnn.models.layers.neighbourhoods import GraphNeighbourhood, Neighbourhood

Attention = dict[str, Tensor]  # the weights of each relation


class BilinearPooling(nn.Module):
    """e_ij = U(tanh(V x_i) ∘ tanh(W x_j))"""

    def __init__(self, input_width: int, width: int, *, dropout: float, gain: float) -> None:
        super().__init__()
        self.head = nn.Linear(input_width, width)  # V
        self.dependent = nn.Linear(input_width, width)  # W
        self.output = nn.Linear(width, width)  # U
        self.dropout = SharedDropout(dropout, shared_axis=1)
        for linear in (self.head, self.dependent, self.output):
            nn.init.xavier_uniform_(linear.weight, gain if linear is self.output else 2.0)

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

    def __init__(self, config: EgnnConfig) -> None:
        super().__init__()
        width, relations = config.attention_width, config.relations
        self.width = width
        # Unscaled, the first updates fix each softmax on one neighbour, and it then stops learning.
        self.scale = width**-0.5 if config.scale_scores and config.update == "paper" else 1.0
        self.mlps = nn.Linear(config.hidden_width, 2 * len(relations) * width)  # a, b, a, b, ...
        self.bilinears = nn.ModuleDict({name: nn.Linear(width, width) for name in relations})
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, neighbourhood: Neighbourhood) -> Attention:
        hidden = self.dropout(nn.functional.leaky_relu(self.mlps(states), LEAKY_SLOPE))
        sides = iter(hidden.split(self.width, dim=-1))
        return {
            name: neighbourhood.weights(name, self.scale * bilinear(next(sides)), next(sides))
            for name, bilinear in self.bilinears.items()
        }


class PaperUpdate(nn.Module):
    """t = Σ_relations Σ_neighbours α e';  e = ReLU(Linear(e) + t)"""

    def __init__(self, config: EgnnConfig) -> None:
        super().__init__()
        self.norm = nn.Identity()
        self.linear = nn.Linear(config.hidden_width, config.hidden_width)
        # Start from how a pair differs from its neighbours, whose means would else drown its state.
        self.linear.weight.detach().diagonal().sub_(len(config.relations))

    def forward(
        self, states: Tensor, normed: Tensor, attention: Attention, neighbourhood: Neighbourhood
    ) -> Tensor:
        total = self.linear(states)
        for relation, weights in attention.items():
            total = total + neighbourhood.mix(relation, weights, normed)
        return total.relu()


class PrenormUpdate(nn.Module):
    """Ours: t = ⊕_relations Σ α V_relation Norm(e');  e += O(t);  e += FeedForward(Norm(e))"""

    def __init__(self, config: EgnnConfig) -> None:
        super().__init__()
        width, relations = config.hidden_width, config.relations
        self.value_width = config.attention_width
        self.norm = nn.LayerNorm(width) if relations else nn.Identity()
        if relations:
            self.values = nn.Linear(width, len(relations) * self.value_width)
            self.output = nn.Linear(len(relations) * self.value_width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, states: Tensor, normed: Tensor, attention: Attention, neighbourhood: Neighbourhood
    ) -> Tensor:
        if attention:
            values = self.values(normed).split(self.value_width, dim=-1)
            messages = [
                neighbourhood.mix(relation, weights, value).to(value.dtype)
                for (relation, weights), value in zip(attention.items(), values, strict=True)
            ]
            states = states + self.dropout(self.output(torch.cat(messages, dim=-1)))
        return states + self.dropout(self.feed_forward(states))


class EdgeGnnLayer(nn.Module):
    """One layer of E-GNN: `BiaffineAttention` in each relation, and then `PaperUpdate`.

    By default the attention is three fifths as wide as the states, as in the paper. `prenorm`
    takes our `PrenormUpdate` instead.
    """

    attention: BiaffineAttention | None
    update: PaperUpdate | PrenormUpdate

    def __init__(
        self,
        width: int,
        attention_width: int | None = None,
        *,
        relations: Sequence[str] = EDGE_RELATIONS,
        prenorm: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        config = EgnnConfig(relations=list(relations), hidden_width=width, dropout=dropout)
        config.attention_width = attention_width or max(3 * width // 5, 1)
        config.update = "prenorm" if prenorm else "paper"
        self.attention = BiaffineAttention(config) if relations else None
        self.update = PrenormUpdate(config) if prenorm else PaperUpdate(config)

    @classmethod
    def from_parts(cls, attention: Any, update: Any) -> Self:
        """A layer whose weights another module owns."""
        layer = cls.__new__(cls)
        nn.Module.__init__(layer)
        layer.attention, layer.update = attention, update
        return layer

    def forward(
        self,
        graph: Any,
        states: Tensor,
        *,
        attention: Attention | None = None,
        get_attention: bool = False,
    ) -> Any:
        """From [nodes, width] to the same, over a DGL heterograph or one of our `Neighbourhood`s.

        With `get_attention`, each relation's weights are returned too, as [edges, 1]. Given as
        `attention`, such weights replace the layer's own.
        """
        if hasattr(graph, "etypes"):
            relations = list(attention or (self.attention.bilinears if self.attention else ()))
            graph = GraphNeighbourhood(messenger_for(graph, relations))
        normed = self.update.norm(states)
        if attention is None:
            attention = self.attention(normed, graph) if self.attention else {}
        states = self.update(states, normed, attention, graph)
        return (states, attention) if get_attention else states


class EdgeGnn(nn.Module):
    """A stack of `EdgeGnnLayer`s, which may share their parts. With no relations it keeps its depth
    but passes no messages, which is the baseline that `egnn.messages=false` selects."""

    def __init__(self, config: EgnnConfig) -> None:
        super().__init__()
        n_layers, prenorm = config.n_layers, config.update == "prenorm"
        self.recompute_attention = config.recompute_attention
        n_updates = min(n_layers, 1) if config.share_layers else n_layers
        n_attentions = n_updates if config.recompute_attention else min(n_layers, 1)
        attentions = [BiaffineAttention(config) for _ in range(n_attentions) if config.relations]
        updates = [(PrenormUpdate if prenorm else PaperUpdate)(config) for _ in range(n_updates)]
        self.attentions, self.updates = nn.ModuleList(attentions), nn.ModuleList(updates)
        self.norm = nn.LayerNorm(config.hidden_width) if prenorm else nn.Identity()
        # A plain list, so that a shared part is stored once.
        parts = zip(cycle(attentions or [None]), cycle(updates))
        self.layers = [EdgeGnnLayer.from_parts(*own) for own in islice(parts, n_layers)]

    def forward(
        self, states: Tensor, neighbourhood: Neighbourhood
    ) -> tuple[Tensor, list[Attention]]:
        """The last states, [pairs, width], and each layer's attention."""
        history: list[Attention] = []
        for layer in self.layers:
            kept = history[0] if history and not self.recompute_attention else None
            states, attention = layer(neighbourhood, states, attention=kept, get_attention=True)
            history.append(attention)
        return self.norm(states), history
