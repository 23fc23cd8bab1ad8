"""Scoring each word's status, and the words that are its cue and its source."""

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import IGNORED
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.layers.biaffine import IMPOSSIBLE, EdgeBiaffine
from sdp_gnn.models.layers.output import Losses, OutputLayer, WordClassifier, Words

REACH = 16  # distances beyond this many words count alike
LOWEST = -30.0  # what a parse gets for the score of padding
POINTER_WEIGHT = 0.3  # of the losses for cues and sources, beside that for the status


class StatusScorer(OutputLayer):
    def __init__(self, config: ModelConfig, input_width: int, n_labels: int, weight: float) -> None:
        super().__init__()
        self.classes = WordClassifier(config, input_width, n_labels, weight)
        width, dropout = config.outputs.hidden_width // 2, config.scorer.dropout
        self.cues = EdgeBiaffine(input_width, width=width, dropout=dropout)
        self.sources = EdgeBiaffine(input_width, width=width, dropout=dropout)
        self.distances = nn.Embedding(2 * REACH + 1, 2)
        nn.init.zeros_(self.distances.weight)

    def pointers(self, words: Words) -> tuple[Tensor, Tensor]:
        """Two of [sentences, event, word]: the log-odds that the word is part of the event's cue,
        and its score as the source, where the root stands for none."""
        places = torch.arange(words.states.shape[1], device=words.states.device)
        nearness = self.distances((places - places[:, None]).clamp(-REACH, REACH) + REACH)
        padding = ~words.mask()[:, None]
        return (
            (self.cues(words.states) + nearness[..., 0]).masked_fill(padding, IMPOSSIBLE),
            (self.sources(words.states) + nearness[..., 1]).masked_fill(padding, IMPOSSIBLE),
        )

    def forward(self, words: Words) -> Tensor:
        """[sentences, N, classes + N + N]"""
        pointers = (each.clamp(min=LOWEST) for each in self.pointers(words))
        return torch.cat([self.classes(words), *pointers], dim=-1)

    def loss(self, words: Words, gold: tuple[Tensor, Tensor, int]) -> Losses:
        """`gold` has each word's class, source and cue words as [sentences, N, 2 + cue words], the
        weight of its loss, and the number of words."""
        targets, weights, n_words = gold
        classes, sources, cues = targets[..., 0], targets[..., 1], targets[..., 2:]
        cross_entropy = nn.functional.cross_entropy
        errors = cross_entropy(self.classes(words).transpose(1, 2), classes, reduction="none")
        is_cued = sources != IGNORED
        cue_scores, source_scores = (each[is_cued] for each in self.pointers(words))
        is_cue = torch.zeros_like(cue_scores).scatter(1, cues[is_cued], 1.0)
        cue_loss = nn.functional.binary_cross_entropy_with_logits(
            cue_scores[:, 1:], is_cue[:, 1:], reduction="sum"
        )
        source_loss = cross_entropy(source_scores, sources[is_cued], reduction="sum")
        scale = self.classes.loss_weight / n_words
        return {
            "": scale * (errors * weights).sum(),
            "cues": scale * POINTER_WEIGHT * (cue_loss + source_loss),
        }

    def cost(self, n_words: int) -> float:
        return 3 * self.classes.cost(n_words) + 10 * n_words**2
