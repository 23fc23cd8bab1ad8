"""A predicate's modal verbs, from its clause and from its semantic roles."""

from collections.abc import Iterable

from sdp_gnn.data_utils.spans import Span
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import DmGraph


def modals(graph: DmGraph, predicate: int, spans: Iterable[Span]) -> tuple[str, ...]:
    """Such as "can" and "have to", in their order. A clause without any takes those in the roles,
    which is how "dance" gets its "will" in "will sing and dance"."""
    if not (possible := set(graph.modals)):
        return ()
    clause = Clause(graph, predicate)
    if graph.tags[predicate] == "VBN" and english.HAVE.isdisjoint(clause.leading_words()):
        possible = {word for word in possible if graph.words[word] != "'d"}  # it stands for "had"
    own = possible & {*clause.lead(), *clause.operators[1:]}
    found = own or possible & {span.start for span in spans if span.label == "ARGM-MOD"}
    return tuple(_name(graph, word) for word in sorted(found))


def _name(graph: DmGraph, word: int) -> str:
    form = graph.words[word]
    if form in english.MODALS - {"ought"}:
        return english.FULL_FORMS.get(form, form)
    stem = {"has": "have", "had": "have", "needs": "need", "needed": "need"}.get(form, form)
    return f"{stem} to" if graph.words[word + 1] == "to" else stem
