"""The torch module of a whole model: an encoder, and a module for each head."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, cast

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Batch, FirstPass
from sdp_gnn.data_utils.sentence import ROOT
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.decoding.edges import log_odds
from sdp_gnn.models.description import Description
from sdp_gnn.models.encoder.encoder import Encoder
from sdp_gnn.models.heads.graph import GraphHead
from sdp_gnn.models.layers.output import Losses, OutputLayer, Words
from sdp_gnn.models.parsers.base import Parser
from sdp_gnn.models.parsers.registry import parser_class


def vanilla_config(config: ModelConfig) -> ModelConfig | None:
    """The config of the biaffine parser that a model holds for its first pass, if it holds one."""
    if parser_class(config.parser).reads_first_pass(config) and config.hosdp.first_pass != "file":
        return replace(config, parser="biaffine", plugin={})
    return None


class Network(nn.Module):
    def __init__(
        self, description: Description, *, vectors: Tensor | None = None, transformer: Any = None
    ) -> None:
        super().__init__()
        config = description.config
        self.encoder = Encoder(config, description.vocabularies, vectors, transformer)
        self.heads = nn.ModuleDict(
            {
                name: head.module(config, self.encoder.output_width)
                for name, head in description.heads.items()
            }
        )
        self._described = description.heads
        self.vanilla: Network | None = None
        if description.graphs and (vanilla := vanilla_config(config)):
            first = replace(description, config=vanilla)
            self.vanilla = Network(first, vectors=vectors, transformer=deepcopy(transformer))
            self.vanilla.requires_grad_(False)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def parsers(self) -> dict[str, Parser]:
        """The modules of the graph heads, by name."""
        return {name: own for name, own in self.heads.items() if isinstance(own, Parser)}

    def forward(
        self, batch: Batch, gold: Mapping[str, Any], imitated: tuple[Tensor, float] | None = None
    ) -> Losses:
        """The losses of the heads that `gold` has targets for, under keys of the form HEAD/PART.

        `imitated` has another encoder's states, and the weight of each word's distance from them.
        """
        words = self.encode(batch, list(gold))
        losses = {
            f"{name}/{part}": loss
            for name, own in gold.items()
            for part, loss in self.output(name).loss(words[name], own).items()
        }
        if imitated:
            (states, weight), own = imitated, next(iter(words.values()))
            mask = own.mask()
            found, wanted = own.states[mask].float(), states[mask].float()
            errors = (found - wanted).square().sum() / wanted.square().sum(-1).mean()
            losses["imitation"] = weight * errors
        return losses

    def predict(self, batch: Batch, names: Sequence[str]) -> dict[str, Any]:
        """The scores of the named heads. No other head runs."""
        words = self.encode(batch, names)
        return {name: self.output(name).predict(words[name]) for name in names}

    def encode(self, batch: Batch, names: Sequence[str]) -> dict[str, Words]:
        """Run the encoder once, and give each named head its input.

        First-pass graphs that come with the batch serve the first graph head. The vanilla parser,
        if the model has one, makes those of the other graph heads.
        """
        words = Words(self.encoder(batch), batch.lengths, batch.first_pass)
        graphs = [name for name in names if name in self.parsers][batch.first_pass is not None :]
        own = self.vanilla.adjacency(batch, graphs) if self.vanilla is not None and graphs else {}
        return {name: words._replace(first_pass=own.get(name, batch.first_pass)) for name in names}

    @torch.no_grad()
    def adjacency(self, batch: Batch, names: Sequence[str]) -> dict[str, FirstPass]:
        """HOSDP's (1): for each graph, the pairs whose probability is above its threshold."""
        found = {}
        for name, words in self.encode(batch, names).items():
            scores, head = self.parsers[name](words), cast(GraphHead, self._described[name])
            is_edge = (scores.logits > log_odds(head.first_pass_threshold)) & words.edge_mask()
            pairs = is_edge.nonzero()
            labels = scores.labels(pairs)
            penalties = labels.new_tensor(head.penalties)[(pairs[:, 1] == ROOT).long()]
            found[name] = FirstPass(pairs, (labels + penalties).argmax(-1))
        return found

    def output(self, name: str) -> OutputLayer:
        return cast(OutputLayer, self.heads[name])

    def cost(self, n_words: int, n_subwords: int) -> float:
        """Roughly the megabytes that training on one sentence takes."""
        heads = sum(self.output(name).cost(n_words) for name in self.heads)
        return 4 * (self.encoder.cost(n_words, n_subwords) + heads) / 2**20
