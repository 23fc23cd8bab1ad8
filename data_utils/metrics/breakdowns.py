"""Labelled scores by label, by edge length and by sentence length, and confused labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from sdp_gnn.data_utils.errors import unknown_name
from sdp_gnn.data_utils.metrics.counts import Counts
from sdp_gnn.data_utils.metrics.pairing.matching import Matching, match
from sdp_gnn.data_utils.sentence import ROOT, Sentence

Group = tuple[int, str]  # where a range of lengths starts, and the group's name

BREAKDOWNS = ("label", "edge-length", "sentence-length")

_N_CONFUSIONS = 10
_EDGE_LENGTH_LIMITS = (1, 2, 3, 4, 5, 10, 15, 20)
_SENTENCE_LENGTH_LIMITS = (10, 20, 30, 40, 50, 60)


class Row(TypedDict):
    """The labelled edges of one group."""

    group: str
    gold: int
    system: int
    correct: int
    LP: float
    LR: float
    LF: float


def breakdown(gold: Iterable[Sentence], system: Iterable[Sentence], *, by: str) -> list[Row]:
    """A row for each group that has an edge: labels by gold frequency, lengths in rising order.

    `by` is "label", "edge-length" or "sentence-length". Tops have the label `root` and no length.
    """
    check_breakdowns([by])
    return rows_of(match(gold, [system])[0], by)


def check_breakdowns(by: str | Sequence[str]) -> list[str]:
    names = [by] if isinstance(by, str) else list(by)
    for name in names:
        if name not in BREAKDOWNS:
            raise unknown_name("breakdown", name, BREAKDOWNS)
    return names


def rows_of(matching: Matching, by: str) -> list[Row]:
    groups = grouped_counts(matching, by)
    return [_row(group[1], groups[group]) for group in in_order(groups, by)]


def grouped_counts(matching: Matching, by: str) -> defaultdict[Group, Counts]:
    groups: defaultdict[Group, Counts] = defaultdict(Counts)
    for number, (gold, system) in enumerate(matching.items()):
        for item in gold | system:
            in_gold, in_system = item in gold, item in system
            if by == "label":
                group = (0, item.label)
            elif by == "sentence-length":
                group = _range_of(len(matching.pairs[number][0]), _SENTENCE_LENGTH_LIMITS)
            elif item.source == ROOT:
                continue
            elif in_gold or not matching.system_lengths:
                group = _range_of(item.length, _EDGE_LENGTH_LIMITS)
            else:
                group = _range_of(matching.system_lengths[number][item], _EDGE_LENGTH_LIMITS)
            groups[group] += Counts(in_gold, in_system, in_gold and in_system)
    return groups


def in_order(groups: Mapping[Group, Counts], by: str) -> list[Group]:
    return sorted(groups, key=lambda group: (-groups[group].gold if by == "label" else 0, group))


def n_confusions(asked: int | None, by: Sequence[str]) -> int:
    """How many to list. A breakdown by label brings some unasked."""
    return _N_CONFUSIONS * ("label" in by) if asked is None else asked


def swaps(matching: Matching) -> Counter[tuple[str, str]]:
    """How often the system joins the right two words by a wrong label: (gold, predicted)."""
    counts: Counter[tuple[str, str]] = Counter()
    for gold, system in matching.items():
        wrong = defaultdict(list)
        for source, target, label in sorted(system - gold):
            wrong[source, target].append(label)
        for source, target, label in sorted(gold - system):
            if labels := wrong[source, target]:
                counts[label, labels.pop(0)] += 1
    return counts


def _range_of(length: int, limits: tuple[int, ...]) -> Group:
    """Where the range that holds `length` starts, and its name. A self-loop has length 0."""
    start = 0
    for limit in (0, *limits):
        if length <= limit:
            return start, str(limit) if start == limit else f"{start}-{limit}"
        start = limit + 1
    return start, f"{start}+"


def _row(group: str, counts: Counts) -> Row:
    return Row(
        group=group,
        gold=counts.gold,
        system=counts.system,
        correct=counts.correct,
        LP=counts.precision,
        LR=counts.recall,
        LF=counts.f1,
    )
