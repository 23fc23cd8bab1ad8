"""A head that gives each word one class."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import ClassVar, Self

import numpy as np

from sdp_gnn.data_utils.batching.batch import IGNORED, Counts, integers, pad
from sdp_gnn.data_utils.batching.vocabulary import NO_VALUE, frequent, union
from sdp_gnn.data_utils.sentence import Label, Sentence
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.decoding.edges import softmax
from sdp_gnn.models.heads.base import Figures, Head, Module, mean_by_name, overlap


@dataclass(frozen=True)
class WordHead(Head):
    """Its scores are [sentences, N, classes]."""

    classes: list[str]
    # Whether "no label" is a class to learn. Otherwise unlabelled words are left out of the loss.
    learns_blanks: ClassVar[bool] = False

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.classes)}

    @classmethod
    def classes_of(cls, sentence: Sentence) -> list[str]:
        """Each word's gold class."""
        labels = cls.read(sentence) or [None] * len(sentence)
        return [NO_VALUE if label is None else str(label) for label in labels]

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        return any(any(cls.classes_of(sentence)) for sentence in sentences)

    def is_in(self, sentences: Sequence[Sentence]) -> bool:
        """A layer that has no label on any word counts as absent."""
        return any(any(self.classes_of(sentence)) for sentence in sentences)

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        """Each word's label, from its best class and the scores, [words, classes]."""
        return (name or None for name in best)

    @classmethod
    def min_count(cls, config: ModelConfig, n_words: int) -> int:
        """How often a class must occur to be learned. Words of rarer classes are left out of the
        loss."""
        return 1

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        names = [n for each in sentences for n in cls.classes_of(each) if n or cls.learns_blanks]
        found = frequent(names, cls.min_count(config, len(names))) or frequent(names)
        return replace(start, classes=union(start.classes, found)) if start else cls(found)

    def known_share(self, sentences: Sequence[Sentence]) -> float:
        names = (name for sentence in sentences for name in self.classes_of(sentence))
        return fmean([name in self.ids for name in names if name != NO_VALUE] or [1])

    def agrees_with(self, other: Self) -> bool:
        return overlap(self.classes, other.classes)

    def module(self, config: ModelConfig, input_width: int) -> Module:
        from sdp_gnn.models.layers.output import WordClassifier

        return WordClassifier(config, input_width, len(self.classes), self.loss_weight(config))

    def target(self, sentence: Sentence) -> np.ndarray:
        """A sentence with no label at all is left out of the loss, so that corpora with and without
        this layer can be mixed."""
        names = self.classes_of(sentence)
        ids = self.ids if any(names) else {}
        return integers([IGNORED, *(ids.get(name, IGNORED) for name in names)])

    def gold(self, targets: Sequence[np.ndarray], counts: Counts) -> tuple[np.ndarray, int]:
        return pad(targets, IGNORED), counts.words

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        pairs = label_pairs(self, gold, parsed)
        right = [str(a) == str(b) for a, b in pairs if a is not None or self.learns_blanks]
        return {"accuracy": fmean(right or [0])}

    def decode(self, sentences: Sequence[Sentence], scores: np.ndarray) -> list[Sentence]:
        decoded = []
        best = scores[:, 1:].argmax(-1).tolist()
        for sentence, ids, own in zip(sentences, best, scores[:, 1:], strict=True):
            names = [self.classes[index] for index in ids[: len(sentence)]]
            labels = self.choose(sentence, names, own[: len(sentence)])
            decoded.append(sentence.with_layer(self.layer, labels))
        return decoded

    @classmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[np.ndarray]) -> tuple[Self, np.ndarray]:
        each = [head.classes for head in heads]
        pooled = replace(heads[0], classes=union(*each))
        return pooled, mean_by_name(pooled.classes, each, [softmax(own) for own in scores])


def label_pairs(
    head: Head, gold: Sequence[Sentence], parsed: Sequence[Sentence]
) -> Iterator[tuple[Label, Label]]:
    """Each word's gold and predicted label, in the sentences that have the gold layer."""
    for expected, found in zip(gold, parsed, strict=True):
        if labels := head.read(expected):
            yield from zip(labels, found.layer(head.layer) or [None] * len(found), strict=True)
