"""Who did what to whom: the predicates of a DM or enhanced UD graph, with their arguments."""

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.representations import infer_representation
from sdp_gnn.data_utils.sentence import ROOT, Sentence
from sdp_gnn.models.predicates.glossary import explain
from sdp_gnn.models.predicates.glossary.labels import is_dm_label
from sdp_gnn.models.predicates.reading.finding import Finder
from sdp_gnn.models.predicates.reading.graph import Graph
from sdp_gnn.models.predicates.reading.universal import as_dm
from sdp_gnn.models.predicates.results import Argument, Predicate

__all__ = ["Argument", "Predicate", "explain", "find_predicates"]

_IN_BOTH = ("appos", "compound", "conj", "discourse", "orphan")


def find_predicates(sentence: Sentence) -> list[Predicate]:
    """The sentence's predicates, in the order of their words."""
    labels = [e.label for e in sentence.edges if e.head != ROOT and e.label not in _IN_BOTH]
    foreign = [label for label in labels if not is_dm_label(label)]
    if 2 * len(foreign) <= len(labels):
        return Finder(Graph(sentence)).predicates()
    if infer_representation([sentence]) == "ud":
        return Finder(as_dm(sentence)).predicates()
    raise SdpError(
        f"{sentence.place}: predicates are defined for DM and enhanced UD, and {foreign[0]!r} is a "
        "label of neither. Parse the words with a DM model, such as the bundled one."
    )
