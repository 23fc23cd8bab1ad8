"""Telling DM, PAS, PSD, enhanced UD and PropBank apart, and which labels are core arguments."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence
from sdp_gnn.data_utils.spans import SPAN_LABEL

ORPHAN_LABEL = "orphan"

_PAS_CORE = re.compile(r"verb_ARG[1-4]|prep_ARG[1-3]|(adj|coord)_ARG[12]|(verb|prep|adj)_MOD")
IS_CORE: dict[str, Callable[[str], bool]] = {
    "dm": lambda label: True,
    "pas": lambda label: bool(_PAS_CORE.fullmatch(label)),
    "psd": lambda label: label.endswith("-arg"),
}
REPRESENTATIONS = (*IS_CORE, "ud", "propbank")

# `orphan` and `root` are left out, since converters add them to graphs of every kind.
_UD_RELATIONS = (
    "acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse|"
    "dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|parataxis|punct|"
    "ref|reparandum|vocative|xcomp"
)
_TYPICAL_LABELS = {
    "dm": re.compile(
        r"ARG\d|BV|_\S+_c|appos|comp(_[a-z+]+)?|compound|conj|discourse|loc|manner|measure|mwe|"
        r"neg|of|parenthetical|part|plus|poss|subord|temp|than|times"
    ),
    "pas": re.compile(r"[a-z][a-z_]*_(ARG\d|MOD)"),
    "psd": re.compile(
        r"(ACT|PAT|ADDR|EFF|ORIG|RSTR|APP|LOC|TWHEN|EXT|MANN|RHEM|PREC|CONJ|APPS|DISJ)\b.*"
        r"|[A-Z]+\d?(-arg|\.member)"
    ),
    "ud": re.compile(rf"({_UD_RELATIONS})([:>].*)?"),
    "propbank": SPAN_LABEL,
}
# Any set of upper-case labels is scored by PSD's rules, though it is not called PSD.
_UPPER_CASE = re.compile(r"(?!BV$)[A-Z]{2,}(\.member|-arg)?|DIR\d(-arg)?")


def infer_representation(sentences: Iterable[Sentence]) -> str:
    """The representation whose scoring rules suit these graphs.

    Unknown labels get DM's rules, which treat every label alike.
    """
    labels = _labels(sentences)
    n_upper_case = sum(count for label, count in labels.items() if _UPPER_CASE.fullmatch(label))
    return "psd" if 2 * n_upper_case > labels.total() else _majority(labels) or "dm"


def known_representation(sentences: Iterable[Sentence]) -> str | None:
    """The one of `REPRESENTATIONS` that most edges are typical of, or None for other labels."""
    return _majority(_labels(sentences))


def shown_representation(sentence: Sentence) -> str | None:
    """The representation that one graph shows, by the labels that no other has."""
    typical = (_typical_of(edge.label) for edge in sentence.edges)
    votes = Counter(names[0] for names in typical if len(names) == 1)
    return max(votes, key=votes.__getitem__, default=None)


@lru_cache(maxsize=1024)
def _typical_of(label: str) -> list[str]:
    return [name for name, typical in _TYPICAL_LABELS.items() if typical.fullmatch(label)]


def _labels(sentences: Iterable[Sentence]) -> Counter[str]:
    edges = (edge for sentence in sentences for edge in sentence.edges)
    return Counter(edge.label for edge in edges if edge.head != ROOT and edge.label != ORPHAN_LABEL)


def _majority(labels: Counter[str]) -> str | None:
    votes = dict.fromkeys(REPRESENTATIONS, 0)
    for label, count in labels.items():
        for name in _typical_of(label):
            votes[name] += count
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] > labels.total() else None


def has_converter_orphans(sentence: Sentence) -> bool:
    """Whether the graph has `orphan` edges and is not UD."""
    return ORPHAN_LABEL in [edge.label for edge in sentence.edges] and not _is_ud(sentence)


def without_orphans(sentence: Sentence) -> Sentence:
    """Remove the `orphan` edges and the invented root edges. A UD graph is left unchanged."""
    if _is_ud(sentence):
        return sentence
    edges = (edge for edge in sentence.edges if edge.head != ROOT and edge.label != ORPHAN_LABEL)
    return replace(sentence, edges=tuple(edges))


def with_orphans(sentence: Sentence) -> Sentence:
    """The graph as the converter would give it."""
    edges = [edge for edge in sentence.edges if edge.head != ROOT]
    dependents = {edge.dependent for edge in edges}
    headless = [word for word in range(1, len(sentence) + 1) if word not in dependents]
    edges += [Edge(ROOT, word, TOP_LABEL) for word in headless[:1]]
    edges += [Edge(headless[0], word, ORPHAN_LABEL) for word in headless[1:]]
    return replace(sentence, edges=tuple(edges))


def _is_ud(sentence: Sentence) -> bool:
    return (
        bool(sentence.extras.empty_node_edges)
        or shown_representation(sentence) == "ud"
        or any(token.features for token in sentence.tokens)
    )
