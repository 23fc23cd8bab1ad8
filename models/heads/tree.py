"""UD's basic tree: the columns HEAD and DEPREL."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Self

import numpy as np

from sdp_gnn.data_utils.batching.batch import EdgeScores, integers, join
from sdp_gnn.data_utils.batching.vocabulary import frequent, union
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, UNSPECIFIED, Edge, Sentence, tree_edges
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.decoding.edges import softmax
from sdp_gnn.models.decoding.spanning_tree import best_tree
from sdp_gnn.models.heads.base import EdgeHead, Figures, Module, mean_by_name


class TreeHead(EdgeHead):
    """Its logits are log P(head | dependent). Its first label is that of the top, which no other
    edge may take."""

    kind = "tree"

    @classmethod
    def read(cls, sentence: Sentence) -> list[Edge]:
        return tree_edges(sentence)

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        return config.outputs.universal and any(map(tree_edges, sentences))

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        old = start.labels if start else [TOP_LABEL, UNSPECIFIED]
        return cls(union(old, frequent(_word_labels(sentences))))

    def known_share(self, sentences: Sequence[Sentence]) -> float:
        return fmean([label in self.ids for label in _word_labels(sentences)] or [1])

    def module(self, config: ModelConfig, input_width: int) -> Module:
        from sdp_gnn.models.layers.biaffine import TreeScorer

        return TreeScorer(config, input_width, len(self.labels), self.loss_weight(config))

    def target(self, sentence: Sentence) -> np.ndarray:
        """A word with no HEAD is left out."""
        rows = [
            (source, word, 0 if source == ROOT else self.ids.get(label, self.ids[UNSPECIFIED]))
            for source, word, label, _ in tree_edges(sentence)
        ]
        return integers(rows).reshape(-1, 3)

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        right = []
        for expected, found in zip(gold, parsed, strict=True):
            edges = set(tree_edges(found))
            right += [edge in edges for edge in tree_edges(expected)]
        return {"LAS": fmean(right or [0])}

    def decode(self, sentences: Sequence[Sentence], scores: EdgeScores) -> list[Sentence]:
        """The input's HEAD and DEPREL stay, and the tree is built around them."""
        pairs = join(list(map(_tree, sentences, scores.logits)))
        best = np.where(pairs[:, 1] == ROOT, 0, 1 + scores.labels(pairs)[:, 1:].argmax(-1))
        edges = zip(pairs[:, 1].tolist(), best.tolist(), strict=True)
        decoded = []
        for sentence in sentences:
            tokens = tuple(
                token._replace(
                    tree_head=token.tree_head or str(source),
                    tree_label=token.tree_label or self.labels[label],
                )
                for token, (source, label) in zip(sentence.tokens, edges, strict=False)
            )
            decoded.append(replace(sentence, tokens=tokens))
        return decoded

    @classmethod
    def pool(cls, heads: Sequence[Self], scores: Sequence[EdgeScores]) -> tuple[Self, EdgeScores]:
        each = [head.labels for head in heads]
        pooled = cls(union(*each))

        def labels(pairs: np.ndarray) -> np.ndarray:
            return mean_by_name(pooled.labels, each, [softmax(own.labels(pairs)) for own in scores])

        total = np.logaddexp.reduce([own.logits for own in scores])
        return pooled, EdgeScores(total - np.log(len(scores)), labels)


def _tree(sentence: Sentence, logits: np.ndarray) -> np.ndarray:
    """The best tree as [words, 2] of head and dependent. A large bonus keeps the input's edges."""
    size = len(sentence) + 1
    scores = np.nan_to_num(logits[:size, :size]).astype(float)
    bonus = size * np.ptp(scores) + 1
    for source, word, *_ in tree_edges(sentence):
        scores[source, word] += bonus
    return np.column_stack([best_tree(scores), np.arange(1, size)])


def _word_labels(sentences: Sequence[Sentence]) -> list[str]:
    return [edge.label for each in sentences for edge in tree_edges(each) if edge.head != ROOT]
