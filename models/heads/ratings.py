"""Heads that give each word a number, such as a rating of whether its event happened."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from sdp_gnn.data_utils.batching.batch import Counts, pad
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.base import Figures, Head, Module
from sdp_gnn.models.heads.words import label_pairs


class RatingHead(Head):
    """Its scores are [sentences, N, 1]. It rates every word, and learns from the rated ones."""

    @classmethod
    def read(cls, sentence: Sentence) -> list[float | None] | None:
        try:
            ratings = [None if x is None else float(x) for x in sentence.layer(cls.kind) or ()]
        except (TypeError, ValueError) as error:
            raise SdpError(
                f"{sentence.place}: the layer '{cls.kind}' holds numbers, but has another value "
                f"here ({error}). Write a number, or leave the word unrated."
            ) from error
        return ratings if any(rating is not None for rating in ratings) else None

    def module(self, config: ModelConfig, input_width: int) -> Module:
        from sdp_gnn.models.layers.output import WordRegressor

        return WordRegressor(config, input_width, 1, self.loss_weight(config))

    def target(self, sentence: Sentence) -> np.ndarray:
        """NaN where a word has no rating."""
        return np.array([None, *(self.read(sentence) or [None] * len(sentence))], dtype=np.float32)

    def gold(self, targets: Sequence[np.ndarray], counts: Counts) -> tuple[np.ndarray, int]:
        return pad(targets, np.nan), counts.words

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        """Pearson's r, and the mean absolute error."""
        pairs = [pair for pair in label_pairs(self, gold, parsed) if None not in pair]
        expected, found = np.array(pairs or [(0, 0)], dtype=float).T
        r = np.corrcoef(expected, found)[0, 1] if expected.std() and found.std() else 0
        return {"r": float(r), "error": float(np.abs(expected - found).mean())}

    def decode(self, sentences: Sequence[Sentence], scores: np.ndarray) -> list[Sentence]:
        ratings = scores[:, 1:, 0].astype(float).round(2).tolist()
        return [
            sentence.with_layer(self.layer, own[: len(sentence)])
            for sentence, own in zip(sentences, ratings, strict=True)
        ]

    @classmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[np.ndarray]) -> tuple[Self, np.ndarray]:
        return heads[0], np.mean(scores, axis=0)


class FactualityHead(RatingHead):
    """From -3, it surely did not happen, to 3. Only a predicate's rating means anything."""

    kind = "factuality"
    weight = 3.0  # few words are rated
