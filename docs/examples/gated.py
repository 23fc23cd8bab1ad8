"""A new DGL layer over the edge graph, compared with egnn-pruned:

sdp experiment gated.py --corpus data/deepbank-dm plugin.n_steps=3
sdp train --code gated.py --parser gated --train train.sdp --dev dev.sdp --out runs/gated
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

import sdp_gnn


@dataclass
class Settings:
    n_steps: int = 2


class GatedLayer(nn.Module):
    """Each pair takes the mean of its neighbours in each relation, and a GRU lets that in."""

    def __init__(self, width: int, n_relations: int) -> None:
        super().__init__()
        self.gru = nn.GRUCell(n_relations * width, width)

    def forward(self, graph: Any, states: torch.Tensor) -> torch.Tensor:
        import dgl  # after sdp_gnn has made a graph, which works round DGL 2's broken import

        means = [dgl.ops.copy_u_mean(graph[relation], states) for relation in graph.etypes]
        return self.gru(torch.cat(means, dim=-1), states)


@sdp_gnn.register_parser("gated", settings=Settings)
class GatedParser(sdp_gnn.PrunedEgnnParser):
    """Keeps the candidates, pair states, classifier and loss, and replaces the attention."""

    def build_gnn(self) -> nn.Module:
        return GatedLayer(self.config.hidden_width, len(self.config.relations))

    def refine(
        self, states: torch.Tensor, words: sdp_gnn.Words, pairs: torch.Tensor
    ) -> torch.Tensor:
        graph = sdp_gnn.edge_graph(words, pairs, relations=self.config.relations)
        with torch.autocast(states.device.type, enabled=False):  # DGL is safe in float32 alone
            for _ in range(self.settings.n_steps):
                states = self.gnn(graph, states.float())
        return states


STUDY = sdp_gnn.Study(
    name="gated",
    question="Does a gated mean do as well as attention?",
    variants={parser: {"parser": parser} for parser in ("egnn-pruned", "gated")},
)
