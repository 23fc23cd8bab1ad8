"""The rules that output graphs must obey, and the greedy repairs that enforce them.

A repair changes one sentence's boolean matrix `edges`, [head, dependent], in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sdp_gnn.data_utils.batching.vocabulary import pair_labels
from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.models.config import DecodingConfig


def break_cycles(edges: np.ndarray, logits: np.ndarray) -> None:
    """Go through the edges from the likeliest down, and drop each that would close a cycle."""
    suspects = np.argwhere(edges & _paths(edges).T)
    reaches = np.eye(len(edges), dtype=bool)
    for head, dependent in suspects[np.argsort(-logits[tuple(suspects.T)], kind="stable")]:
        if reaches[dependent, head]:
            edges[head, dependent] = False
        elif not reaches[head, dependent]:
            reaches[reaches[:, head]] |= reaches[dependent]


def connect(edges: np.ndarray, logits: np.ndarray, *, one_top: bool) -> None:
    """Make every word reachable from the root. Each strongly connected part that no edge enters
    gets its likeliest incoming edge, among those that close no cycle."""
    paths = _paths(edges)
    # A word's part is unentered if the word leads back to every word that leads to it.
    unentered = ~(paths & ~paths.T).any(axis=0)
    firsts = set(paths[:, unentered].argmax(axis=0).tolist()) - {ROOT}
    parts = [np.flatnonzero(paths[:, first]) for first in firsts]
    for part in sorted(parts, key=lambda words: (-logits[:, words].max(), words[0])):
        below = _below(edges, part[0])
        scores = logits[:, part]
        scores[below] = -np.inf
        if one_top and edges[ROOT].any():
            if below.sum() < len(edges) - 1:
                scores[ROOT] = -np.inf
            else:  # the part is above all other words, so the top moves to it
                edges[ROOT] = False
        head, member = np.unravel_index(scores.argmax(), scores.shape)
        edges[head, part[member]] = True


def _paths(edges: np.ndarray) -> np.ndarray:
    """[from, to]: whether a path joins two words, by Warshall's algorithm. A word reaches
    itself."""
    paths = edges | np.eye(len(edges), dtype=bool)
    for middle in np.flatnonzero(edges.any(axis=0) & edges.any(axis=1)):
        paths[paths[:, middle]] |= paths[middle]
    return paths


def _below(edges: np.ndarray, word: int) -> np.ndarray:
    """A mask of the word and of all that it leads to."""
    below = found = np.arange(len(edges)) == word
    while (found := edges[found].any(axis=0) & ~below).any():
        below = below | found
    return below


@dataclass(frozen=True)
class Rules:
    acyclic: bool = False
    reachable: bool = False  # whether every word must have a path from the root
    tops: str = "any"  # or "one", or "at-most-one"

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> "Rules":
        """The strictest rules that all these sentences obey."""
        # Empty nodes are not among the edges, so a graph that has some may wrongly look
        # disconnected.
        whole = [
            sentence for sentence in sentences if not sentence.extras.empty_node_edges
        ] or sentences
        pairs = np.array(
            [(index, *pair) for index, s in enumerate(whole) for pair in pair_labels(s)], dtype=int
        ).reshape(-1, 3)
        lengths = np.array([len(sentence) + 1 for sentence in whole])
        n_tops = {len(set(sentence.tops)) for sentence in whole}
        tops = "one" if n_tops == {1} else "at-most-one" if n_tops <= {0, 1} else "any"
        acyclic = not len(with_cycles(pairs, lengths))
        return cls(acyclic, not len(with_unreachable_words(pairs, lengths)), tops)

    @classmethod
    def loosest(cls, *each: "Rules") -> "Rules":
        """The strictest rules that allow every graph which any of the given rules allow."""
        return cls(
            acyclic=all(rules.acyclic for rules in each),
            reachable=all(rules.reachable for rules in each),
            tops=max((rules.tops for rules in each), key=("one", "at-most-one", "any").index),
        )

    def overridden(self, config: DecodingConfig) -> "Rules":
        return Rules(
            acyclic=self.acyclic if config.acyclic is None else config.acyclic,
            reachable=self.reachable if config.reachable is None else config.reachable,
            tops=self.tops if config.tops == "auto" else config.tops,
        )


def with_cycles(pairs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of the sentences that have a cycle. pairs: [edges, 3]. Lengths include the
    root."""
    _, edges = _as_one_graph(pairs, lengths)
    while True:  # peel off edges that no edge leads to or follows: they are on no cycle
        leaves, enters = (np.bincount(ends, minlength=lengths.sum()) > 0 for ends in edges)
        inner = enters[edges[0]] & leaves[edges[1]]
        if inner.all():
            return _sentences_of(leaves, lengths)
        edges = edges[:, inner]


def with_unreachable_words(pairs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of the sentences that have a word with no path from the root."""
    roots, edges = _as_one_graph(pairs, lengths)
    unreached, found = np.ones(lengths.sum(), dtype=bool), roots
    while len(found):
        unreached[found] = False
        edges = edges[:, unreached[edges[1]]]
        found = edges[1, ~unreached[edges[0]]]
    return _sentences_of(unreached, lengths)


def _as_one_graph(pairs: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roots and the edges, [2, edges], with the nodes of all sentences in one numbering."""
    starts = np.cumsum(lengths) - lengths
    return starts + ROOT, starts[pairs[:, 0]] + pairs[:, 1:].T


def _sentences_of(nodes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.bincount(np.repeat(np.arange(len(lengths)), lengths)[nodes]))
