"""Making an untrained model do as much work as a trained one.

An untrained model predicts almost no edges, so it has little to label and write. Its candidate
edges all share a few heads, which makes the edge graph quadratic in size. To avoid both, its scores
are computed as usual and then replaced by realistic ones.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn

from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.models.parsers.base import EdgeScores
from sdp_gnn.models.parsers.egnn_pruned import PrunedEgnnParser
from sdp_gnn.models.pipeline.model import Model
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.storage.folder import read_model


@dataclass(frozen=True)
class Subject:
    """What to measure: the model in `folder`, or else an untrained one.

    The model itself is built in the measurement's process.
    """

    config: RunConfig
    edges_per_word: float
    materials: Materials
    backend: str = "auto"
    folder: Path | None = None

    def build(self) -> Model:
        """Build the model to run in torch, even if it has been exported."""
        placement = Placement("cpu", self.backend)
        if self.folder:
            stored = read_model(self.folder)._replace(exported={})
            return Model.restore(stored, placement, place=str(self.folder))
        model = self.materials.build(self.config.model(), seed=1, placement=placement)
        for network in filter(None, (model.network, model.network.vanilla)):
            network.parsers["main/graph"].register_forward_hook(self._predict_chain)
        if isinstance(parser := model.network.parsers["main/graph"], PrunedEgnnParser):
            parser.first_order.register_forward_hook(_prefer_near_pairs)
        return model

    def _predict_chain(self, parser: nn.Module, _: object, scores: EdgeScores) -> EdgeScores:
        if parser.training:
            return scores
        logits = chain_logits(scores.logits.shape[1], self.edges_per_word)
        return scores._replace(logits=logits.expand_as(scores.logits))


@cache
def chain_logits(n_positions: int, edges_per_word: float) -> Tensor:
    """Logits [head, dependent] by which evenly spaced words each depend on the word before."""
    has_head = (torch.arange(n_positions) * edges_per_word).ceil().diff() > 0
    return torch.where(has_head.diag(1), 5.0, -5.0)


@cache
def nearness_logits(n_positions: int) -> Tensor:
    """Logits [head, dependent] whose best k are a random sample of pairs, weighted by 1 /
    distance²."""
    positions = torch.arange(n_positions)
    distances = (positions[:, None] - positions).abs().clamp(min=1)
    uniform = torch.rand(distances.shape, generator=torch.Generator().manual_seed(0))
    return -2 * distances.log() - (-uniform.clamp(min=1e-9).log()).log()  # Gumbel's trick


def _prefer_near_pairs(_scorer: nn.Module, _inputs: object, logits: Tensor) -> Tensor:
    """Replace the logits' values, in such a way that the gradient still reaches the scorer."""
    return logits - logits.detach() + nearness_logits(logits.shape[1])
