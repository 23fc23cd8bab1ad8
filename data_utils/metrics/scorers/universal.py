"""ELAS and EULAS, as eval.py of Universal Dependencies counts them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from sdp_gnn.data_utils.metrics.counts import Matches, Pair
from sdp_gnn.data_utils.sentence import Sentence


def universal_scores(pairs: Sequence[Pair]) -> dict[str, Any]:
    elas = sum((_counts(*pair, view=str) for pair in pairs), Matches())
    eulas = sum((_counts(*pair, view=_without_subtypes) for pair in pairs), Matches())
    return elas.named("ELAS") | eulas.named("EULAS")


def _without_subtypes(label: str) -> str:
    """Drop the subtypes, at every step of a path through empty nodes: conj:and>obj is conj>obj."""
    return ">".join(step.partition(":")[0] for step in label.split(">"))


def _counts(gold: Sentence, system: Sentence, view: Callable[[str], str]) -> Matches:
    expected, found = (
        Counter((edge.head, edge.dependent, view(edge.label)) for edge in sentence.edges)
        for sentence in (gold, system)
    )
    # eval.py counts every matching pair of a gold and a system edge. If `view` makes two parallel
    # edges equal on both sides, that gives four correct edges.
    correct = sum(count * found[edge] for edge, count in expected.items())
    return Matches(expected.total(), found.total(), correct)
