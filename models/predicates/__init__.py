"""Who did what to whom, and whether it happened: the predicates of a parsed sentence."""

from dataclasses import replace

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.representations import infer_representation
from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.data_utils.spans import ROLES, SENSES, has_spans, propositions
from sdp_gnn.models.predicates.glossary import explain
from sdp_gnn.models.predicates.glossary.labels import is_dm_label
from sdp_gnn.models.predicates.reading.finding import Finder
from sdp_gnn.models.predicates.reading.graph import Graph
from sdp_gnn.models.predicates.reading.propbank import roles_as_dm
from sdp_gnn.models.predicates.reading.universal import as_dm
from sdp_gnn.models.predicates.results import Argument, Predicate

__all__ = ["Argument", "Predicate", "explain", "find_predicates"]

_IN_BOTH = ("appos", "compound", "conj", "discourse", "orphan")


def find_predicates(sentence: Sentence, *, all: bool = False) -> list[Predicate]:
    """The sentence's events and statements, in the order of their words. `all` adds the other
    predicates, such as "new" in "new staff"."""
    if ROLES in sentence.layers:
        return Finder(_graph(sentence), propositions(sentence)).predicates(all=all)
    if sentence.layer(SENSES) is None and not has_spans([sentence]):
        return Finder(_graph(sentence), None).predicates(all=all)
    roles, edges = propositions(sentence), sentence.layer("dm")
    graph = _graph(replace(sentence, edges=edges)) if edges else roles_as_dm(sentence, roles)
    return Finder(graph, roles).predicates(all=all)


def _graph(sentence: Sentence) -> Graph:
    labels = [e.label for e in sentence.edges if e.head != ROOT and e.label not in _IN_BOTH]
    foreign = [label for label in labels if not is_dm_label(label)]
    if 2 * len(foreign) <= len(labels):
        return Graph(sentence)
    if infer_representation([sentence]) == "ud":
        return as_dm(sentence)
    raise SdpError(
        f"{sentence.place}: predicates are defined for DM, enhanced UD and PropBank, and "
        f"{foreign[0]!r} is a label of none. Parse the words with the bundled model."
    )
