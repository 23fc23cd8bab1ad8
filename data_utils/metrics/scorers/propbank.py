"""The figures of CoNLL 2005's srl-eval, for a system that has to find its predicates."""

from collections import defaultdict
from collections.abc import Sequence

from sdp_gnn.data_utils.metrics.counts import Item, ItemPair, Pair, ratio, total
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.spans import SENSES


def propbank_scores(pairs: Sequence[Pair], items: Sequence[ItemPair]) -> dict[str, dict]:
    unlabelled = [({x[:2] for x in gold}, {x[:2] for x in system}) for gold, system in items]
    predicates = [(_senses(gold), _senses(system)) for gold, system in pairs]
    found = total((gold.keys(), system.keys()) for gold, system in predicates)
    n_perfect = 0
    for (gold, system), sides in zip(predicates, items, strict=True):
        expected, given = map(_by_predicate, sides)
        n_perfect += sum(expected[word] == given[word] for word in gold.keys() & system.keys())
    spans = total(items).figures("L") | total(unlabelled).figures("U")
    return {
        "spans": spans | {"perfect": ratio(n_perfect, found.gold)},
        "predicates": found.figures("") | _sense_accuracy(predicates),
    }


def _senses(sentence: Sentence) -> dict[int, str | None]:
    """Map each predicate's position to its sense, or to None if it has none."""
    senses = sentence.layer(SENSES) or [None] * len(sentence)
    return {word: senses[word - 1] for word in {*sentence.tops, *sentence.predicate_positions}}


def _by_predicate(items: set[Item]) -> defaultdict[int, set[Item]]:
    grouped = defaultdict(set)
    for item in items:
        grouped[item.source].add(item)
    return grouped


def _sense_accuracy(predicates: Sequence[tuple[dict, dict]]) -> dict[str, float]:
    """The accuracy of senses on the gold predicates that were found. Empty if a file has none."""
    if not all(any(any(pair[side].values()) for pair in predicates) for side in (0, 1)):
        return {}
    are_right = [
        sense == system[word]
        for gold, system in predicates
        for word, sense in gold.items()
        if sense and word in system
    ]
    return {"sense_accuracy": ratio(sum(are_right), len(are_right))}
