"""The edges that the converter `semstr` invents so that every word has a head.

It drops the tops, and hangs each headless word on a `root` edge if the word heads something, and
otherwise on an `orphan` edge. UD's own `orphan` relation, for ellipsis, is another matter.
"""

from dataclasses import replace

from data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence

ORPHAN_LABEL = "orphan"
_UD_LABELS = frozenset({"conj", "punct", "nsubj", "parataxis", "obl", "obj", "case", "det", "cc"})


def has_converter_orphans(sentence: Sentence) -> bool:
    """Whether there are `orphan` edges, each a leaf's only edge, in a graph that is not UD."""
    orphans = [edge.dependent for edge in sentence.edges if edge.label == ORPHAN_LABEL]
    if not orphans:
        return False
    real = [edge for edge in sentence.edges if edge.label != ORPHAN_LABEL]
    return set(orphans).isdisjoint(word for edge in real for word in edge[:2]) and not _is_ud(
        sentence
    )


def without_orphans(sentence: Sentence) -> Sentence:
    """The graph with no `orphan` edges, nor root edges, which the converter also invents."""
    if _is_ud(sentence):
        return sentence
    edges = (edge for edge in sentence.edges if edge.head != ROOT and edge.label != ORPHAN_LABEL)
    return replace(sentence, edges=tuple(edges))


def with_orphans(sentence: Sentence) -> Sentence:
    """The graph as the converter would give it, with a head for every word."""
    edges = [edge for edge in sentence.edges if edge.head != ROOT]
    heads, dependents = {edge.head for edge in edges}, {edge.dependent for edge in edges}
    headless = [word for word in range(1, len(sentence) + 1) if word not in dependents]
    roots = [word for word in headless if word in heads] or headless[:1]
    edges += [Edge(ROOT, word, TOP_LABEL) for word in roots]
    edges += [Edge(roots[0], word, ORPHAN_LABEL) for word in headless if word not in roots]
    return replace(sentence, edges=tuple(edges))


def _is_ud(sentence: Sentence) -> bool:
    labels = {edge.label.partition(":")[0] for edge in sentence.edges}
    return bool(sentence.empty_node_edges) or not (_UD_LABELS - {"conj"}).isdisjoint(labels)
