"""The likeliest well-formed spans of each predicate, from the scores of their ends."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from sdp_gnn.data_utils.batching.batch import integers
from sdp_gnn.data_utils.sentence import ROOT, Edge
from sdp_gnn.data_utils.spans import BEGIN, END, SINGLE, Span, span_edges
from sdp_gnn.models.decoding.edges import log_odds, possible_logits, sigmoid, softmax

# A pair whose log-odds are this far below the threshold is not considered as the end of a span.
REACH = 6.0
MAX_ENDS = 32  # only this many of a predicate's likeliest span ends are considered


def choose_spans(
    logits: np.ndarray,
    lengths: np.ndarray,
    label_scores: Callable[[np.ndarray], np.ndarray],
    labels: Sequence[str],
    *,
    threshold: float,
) -> list[list[Edge]]:
    """The edges of each sentence's best spans.

    The gain of a span's end is the log-odds of its labelled edge against no edge, less the log-odds
    of the threshold. Each predicate keeps the spans whose gains have the largest sum.
    """
    logits = possible_logits(logits, lengths)
    margins = logits - log_odds(threshold)
    is_predicate = margins[:, ROOT] > 0
    near = (margins > -REACH) & is_predicate[:, :, None]
    for row in map(tuple, np.argwhere(near.sum(-1) > MAX_ENDS)):
        near[row][np.argsort(-margins[row], kind="stable")[MAX_ENDS:]] = False
    pairs = np.argwhere(near).astype(np.int64)
    spans: list[list[Span]] = [[] for _ in lengths]
    if len(pairs):
        roles, columns = _by_mark(tuple(labels))
        chances = softmax(label_scores(pairs).astype(np.float32))
        # The last column stands for the labels that training never had.
        chances = np.column_stack([chances, np.zeros_like(chances[:, 0])])
        gains = np.log(chances.take(columns, 1) + 1e-30) + margins[tuple(pairs.T)][:, None, None]
        ends, sureness = pairs.tolist(), sigmoid(logits[tuple(pairs.T)]).tolist()
        for first, last, role in _best_spans(_gaining_spans(pairs, gains)):
            (index, predicate, start), (*_, end) = ends[first], ends[last]
            probability = min(sureness[first], sureness[last])
            spans[index].append(Span(predicate, start, end, roles[role], probability))
    graphs = []
    for own_spans, tops, chances in zip(spans, is_predicate, sigmoid(logits[:, ROOT]), strict=True):
        edges = span_edges(np.flatnonzero(tops).tolist(), own_spans)
        graphs.append(
            [e if e.head else e._replace(probability=float(chances[e.dependent])) for e in edges]
        )
    return graphs


@lru_cache(maxsize=16)
def _by_mark(labels: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
    """The roles, and the number of each label as [3, roles], which is -1 if there is none."""
    marks, ids = (BEGIN, END, SINGLE), {label: index for index, label in enumerate(labels)}
    roles = list(dict.fromkeys(label[2:] for label in labels if label.startswith(marks)))
    return roles, integers([[ids.get(mark + role, -1) for role in roles] for mark in marks])


def _gaining_spans(pairs: np.ndarray, gains: np.ndarray) -> Iterable[tuple[int, int, int, float]]:
    """The spans that have a gain, ordered by their last end. Each has the rows of its two ends, its
    best role and its gain.

    gains: [pairs, 3, roles], for a word that begins a span, ends one, or is a whole span.
    """
    sides = np.column_stack([pairs[:, :2], pairs[:, 2] > pairs[:, 1]])
    side = np.diff(sides, axis=0, prepend=0).any(1).cumsum()  # no span passes its predicate
    earlier = np.arange(len(pairs))[:, None] - np.arange(MAX_ENDS)[::-1]
    lasts, columns = np.nonzero(earlier >= side.searchsorted(side)[:, None])
    firsts = earlier[lasts, columns]
    both = gains[firsts, 0] + gains[lasts, 1]
    both[firsts == lasts] = gains[:, 2]
    spans = firsts, lasts, both.argmax(-1), both.max(-1)
    return zip(*(column[spans[-1] > 0].tolist() for column in spans), strict=True)


def _best_spans(spans: Iterable[tuple[int, int, int, float]]) -> list[tuple[int, int, int]]:
    """The spans that gain most without overlapping, by dynamic programming."""
    best: list[tuple[float, list[tuple[int, int, int]]]] = [(0.0, [])]  # over the first k rows
    for first, last, role, gain in spans:
        best += [best[-1]] * (last + 2 - len(best))
        total, chosen = best[first]
        if total + gain > best[-1][0]:
            best[-1] = total + gain, [*chosen, (first, last, role)]
    return best[-1][1]
