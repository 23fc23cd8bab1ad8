"""The edges that the converter `semstr` invents so that every word has a head.

It drops the tops, makes the first headless word the root, and hangs every other headless word
on that one by an `orphan` edge. UD's own `orphan` relation, for ellipsis, is another matter.
"""

from dataclasses import replace

from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Edge, Sentence

ORPHAN_LABEL = "orphan"
# Common in UD, and absent from DM, PAS and PSD.
_UD_LABELS = frozenset({"punct", "nsubj", "parataxis", "obl", "obj", "case", "det", "cc", "advcl"})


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
        or any(edge.label.partition(":")[0] in _UD_LABELS for edge in sentence.edges)
        or any(token.features for token in sentence.tokens)
    )


def orphan_warning(sentence: Sentence) -> str:
    return (
        f"{sentence.place}: this file has `orphan` edges that a converter invented for headless "
        "words. They are easy to predict and inflate scores by several points. "
        "`sdp score --without-orphans` scores without them."
    )
