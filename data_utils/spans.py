"""Semantic roles as a graph, in the BES scheme of Zhou et al. 2022 (arXiv 2112.02970).

A predicate is a top. An argument of several words is an edge `B-ROLE` from the predicate to its
first word and an edge `E-ROLE` to its last, and an argument of one word is an edge `S-ROLE`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence

ROLES = "roles"  # the layer of this graph, where another graph is `Sentence.edges`
SENSES = "senses"  # the layer of the predicates' rolesets, such as buy.01
BEGIN, END, SINGLE = "B-", "E-", "S-"
_SPAN_LABEL = re.compile(r"[BES]-\S+")


class Span(NamedTuple):
    """An argument of a predicate. Words count from 1, and `end` is the last word."""

    predicate: int
    start: int
    end: int
    label: str
    probability: float | None = None


def has_spans(sentences: Iterable[Sentence]) -> bool:
    """Whether there are edges between words, and all are of this scheme."""
    labels = {edge.label for each in sentences for edge in each.edges if edge.head != ROOT}
    return bool(labels) and all(map(_SPAN_LABEL.fullmatch, labels))


def span_edges(predicates: Iterable[int], spans: Iterable[Span]) -> list[Edge]:
    edges = [Edge(ROOT, predicate, TOP_LABEL) for predicate in predicates]
    for predicate, start, end, label, probability in spans:
        ends = [(start, SINGLE)] if start == end else [(start, BEGIN), (end, END)]
        edges += [Edge(predicate, word, mark + label, probability) for word, mark in ends]
    return sorted(edges, key=lambda edge: (edge.dependent, edge.head))


def find_spans(edges: Iterable[Edge]) -> list[Span]:
    """By predicate, from left to right. An edge that lacks its other end gives no span.

    A span's probability is that of its less likely end.
    """
    spans, opened = [], dict[tuple[int, str], Edge]()
    for edge in sorted(edges, key=lambda edge: (edge.head, edge.dependent)):
        mark, role = edge.label[:2], edge.label[2:]
        if mark == BEGIN:
            opened[edge.head, role] = edge
        elif mark == SINGLE:
            spans.append(Span(edge.head, edge.dependent, edge.dependent, role, edge.probability))
        elif mark == END and (first := opened.pop((edge.head, role), None)):
            known = [each.probability for each in (first, edge) if each.probability is not None]
            spans.append(
                Span(edge.head, first.dependent, edge.dependent, role, min(known, default=None))
            )
    return spans
