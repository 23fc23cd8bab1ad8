"""Which words are predicates."""

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.predicates.reading import scope
from sdp_gnn.models.predicates.reading.graph import NOMINAL, Graph, kind_of_tag


def predicate_kind(graph: Graph, word: int) -> str | None:
    """None for a word that is no predicate."""
    kind = graph.kinds[word]
    if scope.scope(graph, word):
        return None
    if place_subject(graph, word):
        return "adjective"
    if not graph.arguments(word):
        return "verb" if _is_bare_verb(graph, word) else None
    if kind in ("preposition", "adverb"):  # only as in "the keys are in the car"
        subject = graph.edge(word, "ARG1")
        if subject is None or graph.kinds[subject.dependent] not in NOMINAL:
            return None
        follows = subject.dependent in graph.children[word] and subject.dependent < word - 1
        if scope.is_after_be(graph, graph.parts(word)[0]) or (follows and kind == "preposition"):
            return "adjective" if kind == "adverb" else kind
    return {"verb": kind, "modal": "verb", "adjective": kind, "noun": kind}.get(kind)


def place_subject(graph: Graph, word: int) -> Edge | None:
    """The subject of "Ana is here" or "Ana is late", which DM attaches by `loc`."""
    edge = graph.edge(word, "loc")
    if edge and graph.kinds[edge.dependent] in NOMINAL and scope.is_after_be(graph, word):
        return edge._replace(label="ARG1")
    return None


def _is_bare_verb(graph: Graph, word: int) -> bool:
    """As in "Run!" or "it rains", but not in "global warming" or "smoking patterns"."""
    is_nominal = graph.edge(word, "compound") or any(
        edge.label in ("BV", "poss", "compound", "mwe")
        or (graph.kinds[edge.head] == "adjective" and edge.head in graph.children[word])
        for edge in graph.incoming[word]
    )
    is_verb = graph.kinds[word] == "verb" == kind_of_tag(graph.tags[word])
    return is_verb and (word in graph.tops or not is_nominal)
