"""Semantic roles as a graph, in the BES scheme of Zhou et al. 2022 (arXiv 2112.02970).

A predicate is a top. An argument of several words is an edge `B-ROLE` from the predicate to its
first word and an edge `E-ROLE` to its last, and an argument of one word is an edge `S-ROLE`.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence

ROLES = "roles"  # the layer that holds the roles if `Sentence.edges` holds another graph
SENSES = "senses"  # the layer of the predicates' rolesets, such as buy.01
BEGIN, END, SINGLE = "B-", "E-", "S-"
VERB, CONTINUED = "V", "C-"  # C-ARG1 is a further piece of ARG1, and C-V one of the predicate
SPAN_LABEL = re.compile(r"[BES]-\S+")


class Span(NamedTuple):
    """An argument of a predicate. Words count from 1, and `end` is the last word."""

    predicate: int
    start: int
    end: int
    label: str
    probability: float | None = None


class Proposition(NamedTuple):
    """A predicate, with its sense and its arguments from left to right."""

    predicate: int
    sense: str | None
    spans: list[Span]
    probability: float | None = None


def has_spans(sentences: Iterable[Sentence]) -> bool:
    """Whether there are edges between words, and all of them have B-, E- or S- labels."""
    labels = {edge.label for each in sentences for edge in each.edges if edge.head != ROOT}
    return bool(labels) and all(map(SPAN_LABEL.fullmatch, labels))


def span_edges(predicates: Iterable[int], spans: Iterable[Span]) -> list[Edge]:
    edges = [Edge(ROOT, predicate, TOP_LABEL) for predicate in predicates]
    for predicate, start, end, label, probability in spans:
        ends = [(start, SINGLE)] if start == end else [(start, BEGIN), (end, END)]
        edges += [Edge(predicate, word, mark + label, probability) for word, mark in ends]
    return sorted(edges, key=lambda edge: (edge.dependent, edge.head))


def find_spans(edges: Iterable[Edge]) -> list[Span]:
    """The spans that the edges encode, ordered by predicate and then from left to right.

    A B- or E- edge without its partner gives no span. A span's probability is the lower of its two
    edges' probabilities.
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


def role_edges(sentence: Sentence) -> tuple[Edge, ...]:
    """The edges that hold the semantic roles.

    They are the main graph, unless that has no spans and the sentence has a `roles` layer.
    """
    is_beside = ROLES in sentence.layers and not has_spans([sentence])
    return _layer(sentence, ROLES, Edge, "edges") if is_beside else sentence.edges


def _layer(sentence: Sentence, name: str, kind: Any, contents: str) -> Any:
    if all(isinstance(item, kind) for item in sentence.layers.get(name, ())):
        return sentence.layer(name)
    raise SdpError(f"{sentence.place}: the layer '{name}' is for {contents}. Rename your layer.")


def loose_ends(edges: Sequence[Edge]) -> int:
    """How many edges between words belong to no span."""
    return sum(edge.head != ROOT for edge in edges) - len(span_edges((), find_spans(edges)))


def propositions(sentence: Sentence) -> list[Proposition]:
    """The sentence's predicates with their arguments. Raises SdpError if its graph is not roles."""
    edges = role_edges(sentence)
    for edge in edges:
        if edge.head != ROOT and not SPAN_LABEL.fullmatch(edge.label):
            raise SdpError(
                f"{sentence.place}: this graph is not PropBank's roles, since the label "
                f"{edge.label!r} does not start with B-, E- or S-. Parse with a head that "
                "predicts roles, or write .conllu."
            )
    senses = _layer(sentence, SENSES, str | None, "senses such as buy.01") or [None] * len(sentence)
    tops = {edge.dependent: edge.probability for edge in edges if edge.head == ROOT}
    spans = find_spans(edges)
    return [
        Proposition(
            word, senses[word - 1], [span for span in spans if span[0] == word], tops.get(word)
        )
        for word in sorted({*tops, *(span.predicate for span in spans)})
    ]


def writable_propositions(sentence: Sentence) -> list[Proposition]:
    """Like `propositions`, but raises SdpError for spans that a file could not hold."""
    found = propositions(sentence)
    try:
        for each in found:
            _check(each.predicate, each.spans, len(sentence))
    except SdpError as error:
        raise SdpError(f"{sentence.place}: {error}") from None
    return found


def with_propositions(sentence: Sentence, found: Iterable[Proposition]) -> Sentence:
    """A copy whose edges and senses encode these propositions.

    Errors do not name the file and line, so the caller should add them.
    """
    senses: dict[int, str | None] = {}
    edges = []
    for predicate, sense, spans, probability in found:
        _check(predicate, spans, len(sentence))
        if predicate in senses:
            raise SdpError(f"word {predicate} is listed as a predicate twice. Merge the two.")
        senses[predicate] = sense
        edges += [Edge(ROOT, predicate, TOP_LABEL, probability), *span_edges((), spans)]
    sentence = sentence.with_graph(sorted(edges, key=lambda edge: (edge.dependent, edge.head)))
    if senses and not any(senses.values()):
        return sentence
    return sentence.with_layer(SENSES, map(senses.get, range(1, len(sentence) + 1)))


def _check(predicate: int, spans: list[Span], n_words: int) -> None:
    remedy = f"Give positions from 1 to {n_words}; a span's end is its last word."
    if not 1 <= predicate <= n_words:
        raise SdpError(f"a predicate is at word {predicate}. {remedy}")
    for span in spans:
        if not 1 <= span.start <= span.end <= n_words:
            raise SdpError(f"an argument runs from word {span.start} to {span.end}. {remedy}")
        if not re.fullmatch(r"[^\s()*]+", span.label):
            raise SdpError(f"a role is {span.label!r}. Give a plain name, such as ARG0.")
    for first, second in pairwise(sorted(spans, key=lambda span: span.start)):
        if second.start <= first.end:
            raise SdpError(
                f"{first.label} and {second.label} of the predicate at word {predicate} both hold "
                f"word {second.start}. One predicate's arguments cannot overlap: shorten one."
            )
