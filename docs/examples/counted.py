"""A custom loss, which asks each word to expect as many heads as it has in the gold graph:

sdp train --code counted.py --parser counted --train train.sdp --dev dev.sdp --out runs/counted
"""

from dataclasses import dataclass

import torch

import sdp_gnn


@dataclass
class Settings:
    weight: float = 0.1


@sdp_gnn.register_parser("counted", settings=Settings)
class CountedParser(sdp_gnn.PrunedEgnnParser):
    def loss(self, words: sdp_gnn.Words, gold: sdp_gnn.Gold) -> dict[str, torch.Tensor]:
        probabilities = self(words).logits.sigmoid() * words.edge_mask()
        is_gold = torch.zeros_like(probabilities)  # [sentences, head, dependent]
        is_gold[gold.pairs.unbind(1)] = 1
        errors = (probabilities - is_gold).sum(1)  # [sentences, dependent]
        count = errors.square().sum() / gold.counts.words
        return super().loss(words, gold) | {"count": self.settings.weight * count}
