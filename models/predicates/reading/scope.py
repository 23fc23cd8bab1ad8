"""Operators: the negations, modals, adverbs and conjunctions that stand over a predicate.

An edge to a clause ends at its outermost operator: in "said she could not come", `said` points to
`not`, that to `could`, and that to `come`.
"""

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.predicates.reading import english
from sdp_gnn.models.predicates.reading.graph import NOMINAL, Graph, is_coordination, reach


def scope(graph: Graph, word: int) -> Edge | None:
    """The edge from an operator to what it stands over. None for any other word."""
    if negation := graph.edge(word, "neg"):
        return negation
    kind, frame = graph.kinds[word], graph.frames[word]
    first, second = graph.edge(word, "ARG1"), graph.edge(word, "ARG2")
    if kind == "conjunction":
        return second
    if first is None or graph.kinds[first.dependent] in NOMINAL:
        return None
    if kind == "preposition" and not frame:
        return first if second and graph.kinds[second.dependent] not in NOMINAL else None
    is_scopal = kind in ("adverb", "preposition") and (not frame or "-h" in frame)
    return first if kind == "modal" or is_scopal else None


def downwards(graph: Graph, word: int) -> list[int]:
    """The word, the operators under it, and last what they stand over."""
    return reach([word], lambda one: [edge.dependent] if (edge := scope(graph, one)) else [])


def upwards(graph: Graph, predicate: int) -> list[int]:
    """The predicate, then the operators over it."""

    def operators(word: int) -> list[int]:
        return [edge.head for edge in graph.incoming[word] if scope(graph, edge.head) == edge]

    return reach([predicate], operators)


def is_negator(graph: Graph, word: int) -> bool:
    return graph.edge(word, "neg") is not None or graph.name(word) in english.NEVER


def mood(graph: Graph, predicate: int) -> tuple[bool, tuple[str, ...]]:
    """Whether a predicate is negated, and its modals."""
    negated = any(
        edge.label == "_nor_c" or (edge.label in english.DENYING and edge.dependent == word)
        for word in upwards(graph, predicate)
        for edge in graph.incoming[word] + graph.outgoing[word]
    )
    modals = set()
    for verb in reach([predicate], lambda word: _lenders(graph, word)):
        for word in upwards(graph, verb):
            negated |= _negates(graph, word, verb)
            if word == verb or graph.kinds[word] == "modal":
                modals |= {word} - {verb} | {*_auxiliaries(graph, word, english.FUTURE)}
            negated |= any(
                edge.label == "ARG1" and graph.name(edge.head) in english.NEVER
                for edge in graph.incoming[word]
            )
    return negated, tuple(_modal_name(graph, word) for word in sorted(modals))


def _negates(graph: Graph, word: int, predicate: int) -> bool:
    """Not so in "not only sang", "Not surprisingly, she sang" or "sang not because…"."""
    edge = graph.edge(word, "neg")
    if edge is None or graph.words[word + 1] == "only":
        return False
    if edge.dependent == predicate or graph.kinds[edge.dependent] == "modal":
        return True
    return word < predicate and "," not in graph.words[word:predicate]


def _lenders(graph: Graph, verb: int) -> list[int]:
    """The conjunct whose auxiliaries serve this one too, as in "will not sing or dance"."""
    if _auxiliaries(graph, verb, english.AUXILIARIES) or any(
        graph.kinds[word] == "modal" for word in upwards(graph, verb)
    ):
        return []
    own = {edge.dependent for edge in graph.arguments(verb)}
    return [
        edge.head
        for edge in graph.incoming[verb]
        if is_coordination(edge)
        and not edge.label.startswith(("_but", "_yet"))
        and graph.tags[edge.head] == graph.tags[verb] not in ("VBD", "VBZ", "VBP")
        and (
            any(other.dependent in own for other in graph.arguments(edge.head))
            or not (graph.edge(verb, "ARG1") or edge.label == "_and_c")
        )
    ]


def _auxiliaries(graph: Graph, predicate: int, wanted: frozenset[str]) -> list[int]:
    """DM gives tense no edge, so look left, past adverbs and a question's subject."""
    above = set(graph.ancestors(predicate))
    subjects = [e.dependent for e in graph.arguments(predicate) if e.dependent not in above]
    passed = set(reach(subjects, graph.children.__getitem__))
    found = []
    for word in range(predicate - 1, 0, -1):
        is_idle = graph.is_loose(word) or graph.parts(word + 1) == [word, word + 1]
        if is_idle and graph.words[word] in english.AUXILIARIES:
            found.append(word)
        elif word not in passed and graph.kinds[word] != "adverb":
            break
    return [word for word in found if graph.words[word] in wanted]


def is_after_be(graph: Graph, word: int) -> bool:
    return bool(_auxiliaries(graph, word, english.BE))


def _modal_name(graph: Graph, word: int) -> str:
    form = graph.words[word]
    if form in english.MODALS - {"ought"}:
        return english.FULL_FORMS.get(form, form)
    stem = {"has": "have", "had": "have", "needs": "need", "needed": "need"}.get(form, form)
    return f"{stem} to" if graph.words[word + 1] == "to" else stem
