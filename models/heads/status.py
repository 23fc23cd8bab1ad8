"""The head that finds events, and gives each its status, cue and source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np

from sdp_gnn.data_utils.batching.batch import IGNORED, Counts, pad
from sdp_gnn.data_utils.metrics.statuses import score_statuses
from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.data_utils.statuses import (
    FACT,
    LABELS,
    NO_EVENT,
    STATUS,
    Stance,
    stances,
    status_edges,
)
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.decoding.edges import softmax
from sdp_gnn.models.heads.base import Figures, Head, Module, mean_by_name

# A word with no label counts as no event, but for less than one that was judged to be none, since
# labellers overlook some.
UNLABELLED_WEIGHT = 0.3
MAX_CUE_WORDS = 3
CUE_ODDS = -1.0  # the log-odds that a cue's likeliest word needs; its other words need 0
FACT_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
_NONE, _FACT = LABELS.index(NO_EVENT), LABELS.index(FACT)


@dataclass(frozen=True)
class StatusHead(Head):
    """Its scores are [sentences, N, labels + N + N]: a word's labels, cue and source."""

    # An event is a fact only if that has this share of the probability of all its statuses.
    fact_threshold: float = 0.5

    kind = STATUS
    weight = 4.0  # few words are events

    @classmethod
    def read(cls, sentence: Sentence) -> list[tuple[int, Stance]]:
        return sorted(stances(sentence).items())

    def module(self, config: ModelConfig, input_width: int) -> Module:
        from sdp_gnn.models.layers.status import StatusScorer

        return StatusScorer(config, input_width, len(LABELS), self.loss_weight(config))

    def target(self, sentence: Sentence) -> np.ndarray:
        """For each word its label, source and cue words. The root fills the places that are left
        over. Only the statuses other than `fact` learn a cue and a source."""
        rows = np.full((len(sentence) + 1, 2 + MAX_CUE_WORDS), ROOT, dtype=np.int64)
        rows[:, :2] = IGNORED
        if sentence.layer(STATUS) is not None:
            rows[1:, 0] = len(LABELS)
        for word, (label, cue, source, _) in self.read(sentence):
            rows[word, 0] = LABELS.index(label)
            if label not in (NO_EVENT, FACT):
                own = [source or ROOT, *cue[:MAX_CUE_WORDS]]
                rows[word, 1 : 1 + len(own)] = own
        return rows

    def gold(
        self, targets: Sequence[np.ndarray], counts: Counts
    ) -> tuple[np.ndarray, np.ndarray, int]:
        rows = pad(targets, IGNORED)
        is_unlabelled = rows[..., 0] == len(LABELS)
        rows[is_unlabelled, 0] = _NONE
        return rows, np.where(is_unlabelled, UNLABELLED_WEIGHT, 1).astype(np.float32), counts.words

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        return score_statuses(gold, parsed) | {"fact_threshold": self.fact_threshold}

    def variants(self, config: ModelConfig) -> list[Self]:
        tried = FACT_THRESHOLDS if config.decoding.fit_threshold else ()
        thresholds = dict.fromkeys([self.fact_threshold, *tried])
        return [replace(self, fact_threshold=threshold) for threshold in thresholds]

    def decode(self, sentences: Sequence[Sentence], scores: np.ndarray) -> list[Sentence]:
        events: list[list[tuple[int, Stance]]] = [[] for _ in sentences]
        for index, word, stance in self._events(scores):
            if 0 < word <= len(sentences[index]):
                events[index].append((word, stance))
        return [
            sentence.with_layer(STATUS, status_edges(own))
            for sentence, own in zip(sentences, events, strict=True)
        ]

    def _events(self, scores: np.ndarray) -> Iterator[tuple[int, int, Stance]]:
        """The sentence, position and stance of each word that is more likely an event than not."""
        chances = softmax(scores[..., : len(LABELS)])
        indices, words = np.nonzero(chances[..., _NONE] < 0.5)
        chances, rows = chances[indices, words], np.arange(len(words))
        is_fact = chances[:, _FACT] >= self.fact_threshold * (1 - chances[:, _NONE])
        others = chances.copy()
        others[:, [_NONE, _FACT]] = -1
        labels = np.where(is_fact, _FACT, others.argmax(-1))
        cues, sources = np.split(scores[indices, words, len(LABELS) :], 2, axis=-1)
        cues[:, ROOT] = cues[rows, words] = -np.inf
        best = np.argsort(-cues, axis=-1)[:, :MAX_CUE_WORDS]
        needed = [CUE_ODDS, *[0] * (best.shape[1] - 1)]
        best[(np.take_along_axis(cues, best, -1) < needed) | is_fact[:, None]] = ROOT
        columns = indices, words, labels, best, sources.argmax(-1) * ~is_fact, chances[rows, labels]
        events = zip(*(column.tolist() for column in columns), strict=True)
        for index, word, label, cue, source, chance in events:
            own = tuple(sorted(filter(None, cue)))
            yield index, word, Stance(LABELS[label], own, source or None, chance)

    @classmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[np.ndarray]) -> tuple[Self, np.ndarray]:
        pooled = np.mean(scores, axis=0)
        chances = [softmax(own[..., : len(LABELS)]) for own in scores]
        pooled[..., : len(LABELS)] = mean_by_name(LABELS, [LABELS] * len(chances), chances)
        return cls(fmean(head.fact_threshold for head in heads)), pooled
