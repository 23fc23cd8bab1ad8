"""Labelled scores by label, length and construction, and confused labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sdp_gnn.data_utils.errors import check_name
from sdp_gnn.data_utils.metrics.constructions import CONSTRUCTIONS, Constructions
from sdp_gnn.data_utils.metrics.counts import Item, ItemPair, Matches
from sdp_gnn.data_utils.metrics.pairing.matching import Matching, match
from sdp_gnn.data_utils.sentence import ROOT, Sentence

Group = tuple[int, str]  # a sort key, such as the start of a range of lengths, and the group's name
Row = dict[str, Any]  # a group's name, its three counts, and LP, LR and LF

BREAKDOWNS = ("label", "edge-length", "sentence-length", "construction")
SENTENCE_LENGTH_LIMITS = (10, 20, 30, 40, 50, 60)

_N_CONFUSIONS = 10
_EDGE_LENGTH_LIMITS = (1, 2, 3, 4, 5, 10, 15, 20)


def breakdown(gold: Iterable[Sentence], system: Iterable[Sentence], *, by: str) -> list[Row]:
    """A row for each group that has an edge: labels by gold frequency, lengths in rising order.

    `by` is one of BREAKDOWNS. Tops have the label `root` and no length.
    """
    check_breakdowns([by])
    return rows_of(match(gold, [system])[0], by)


def check_breakdowns(by: str | Sequence[str]) -> list[str]:
    names = [by] if isinstance(by, str) else list(by)
    for name in names:
        check_name("breakdown", name, BREAKDOWNS)
    return names


def rows_of(matching: Matching, by: str) -> list[Row]:
    groups: defaultdict[Group, Matches] = defaultdict(Matches)
    for number, pair in enumerate(matching.items()):
        for group, items in grouped(matching, number, pair, by).items():
            groups[group] += Matches.of(items & pair[0], items & pair[1])
    order = in_order({group: counts.gold for group, counts in groups.items()}, by)
    return [{"group": x[1], **groups[x]._asdict(), **groups[x].figures("L")} for x in order]


def grouped(matching: Matching, number: int, pair: ItemPair, by: str) -> dict[Group, set[Item]]:
    """Sort one sentence's gold and system items into the groups of the breakdown `by`.

    An item can be in several groups when they are constructions.
    """
    gold, items = pair[0], pair[0] | pair[1]
    if by == "sentence-length":
        length = len(matching.pairs[number][0])
        return {range_of(length, SENTENCE_LENGTH_LIMITS): items} if items else {}
    groups = defaultdict(set)
    constructions = Constructions(gold if by == "construction" else ())
    for item in items:
        if by == "label":
            groups[0, item.label].add(item)
        elif by == "construction":
            for name in constructions.of(item):
                groups[CONSTRUCTIONS.index(name), name].add(item)
        elif item.source != ROOT:
            is_aligned = item in gold or not matching.system_lengths
            length = item.length if is_aligned else matching.system_lengths[number][item]
            groups[range_of(length, _EDGE_LENGTH_LIMITS)].add(item)
    return groups


def in_order(n_gold: Mapping[Group, int], by: str) -> list[Group]:
    return sorted(n_gold, key=lambda group: (-n_gold[group] if by == "label" else 0, group))


def confusions_of(
    sides: Mapping[str, Sequence[Matching]], asked: int | None, by: Sequence[str]
) -> dict[str, list[Row]]:
    """The section of the scores that counts how often each side joins the right two words by a
    wrong label. Unless a number of rows is `asked` for, only a breakdown by label has it."""
    if not (limit := _N_CONFUSIONS * ("label" in by) if asked is None else asked):
        return {}
    counts = {}
    for name, side in sides.items():
        pairs = (pair for matching in side for pair in matching.items())
        counts[name] = Counter((x.label, label) for pair in pairs for x, label in swapped(*pair))
    rows = [
        {"gold": key[0], "predicted": key[1]} | {name: own[key] for name, own in counts.items()}
        for key, _ in sum(counts.values(), Counter[tuple[str, str]]()).most_common(limit)
    ]
    return {"confusions": rows}


def swapped(gold: set[Item], system: set[Item]) -> Iterator[tuple[Item, str]]:
    """Each gold item of a sentence that the system has under another label, with that label."""
    wrong = defaultdict(list)
    for source, target, label in sorted(system - gold):
        wrong[source, target].append(label)
    for item in sorted(gold - system):
        if labels := wrong[item.source, item.target]:
            yield item, labels.pop(0)


def range_of(length: int, limits: tuple[int, ...]) -> Group:
    """Where the range that holds `length` starts, and its name. A self-loop has length 0."""
    start = 0
    for limit in (0, *limits):
        if length <= limit:
            return start, str(limit) if start == limit else f"{start}-{limit}"
        start = limit + 1
    return start, f"{start}+"
