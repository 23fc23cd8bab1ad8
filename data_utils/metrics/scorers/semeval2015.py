"""The figures of the SemEval 2015 Task 18 scorer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from sdp_gnn.data_utils.formalisms import IS_CORE
from sdp_gnn.data_utils.metrics.counts import Matches, Pair, labelled_edges, ratio
from sdp_gnn.data_utils.sentence import ROOT, Sentence


def semeval_scores(pairs: Sequence[Pair], representation: str) -> dict[str, dict[str, float]]:
    totals, n_exact = defaultdict[str, Matches](Matches), Counter[str]()
    for pair in pairs:
        gold, system = (_items(sentence, IS_CORE[representation]) for sentence in pair)
        for name, expected in gold.items():
            totals[name] += Matches.of(expected, system[name])
            n_exact[name] += expected == system[name]
    scores: dict[str, dict[str, float]] = {"with_tops": {}, "without_tops": {}}
    for half, figures in scores.items():
        for letter in "LU":
            figures |= totals[f"{letter} {half}"].figures(letter)
            figures[f"{letter}M"] = ratio(n_exact[f"{letter} {half}"], len(pairs))
        figures |= totals["P"].figures("P")
        if representation != "pas":  # PAS has no frames
            figures |= totals["F"].figures("F")
    return scores


def _items(sentence: Sentence, is_core: Callable[[str], bool]) -> dict[str, set]:
    """What each figure counts in one sentence."""
    frames, edges = _frames(sentence, is_core), labelled_edges(sentence)
    between_words = {edge for edge in edges if edge.source != ROOT}
    return {
        "L with_tops": edges,
        "U with_tops": {edge[:2] for edge in edges},
        "L without_tops": between_words,
        "U without_tops": {edge[:2] for edge in between_words},
        "P": {frame[:2] for frame in frames},
        "F": frames,
    }


def _frames(sentence: Sentence, is_core: Callable[[str], bool]) -> set[tuple]:
    """(position, core arguments, frame) for each verbal predicate, even one with no arguments."""
    arguments = defaultdict(set)
    for edge in sentence.edges:
        if is_core(edge.label):
            arguments[edge.head].add((edge.dependent, edge.label))
    return {
        (position, frozenset(arguments[position]), token.frame)
        for position in sentence.predicate_positions
        if ((token := sentence.tokens[position - 1]).tag or "").startswith("V")
    }
