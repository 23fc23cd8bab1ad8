"""The figures of SemEval 2016 Task 9's evaluate.py, which compares the heads of each word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sdp_gnn.data_utils.metrics.counts import Matches, Pair, ratio
from sdp_gnn.data_utils.sentence import Edge, Sentence

NO_HEAD = "_"
# Unicode now classes these as punctuation, but the version that the official script used did not.
_SYMBOLS = "§¶⌈⌉⌊⌋"


def semeval2016_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    totals, n_exact = defaultdict[str, Matches](Matches), Counter[str]()
    for pair in pairs:
        for letter, words in word_counts(*pair).items():
            non_local = (word for word in words if word.gold > 1 or word.system > 1)
            totals[letter] += sum(words, Matches())
            totals[f"N{letter}"] += sum(non_local, Matches())
            n_exact[letter] += all(word.gold == word.system == word.correct for word in words)
    figures: dict[str, float] = {}
    for letter in "LU":
        figures |= totals[letter].figures(letter)
        figures[f"{letter}M"] = ratio(n_exact[letter], len(pairs))
        figures |= totals[f"N{letter}"].figures(f"N{letter}")
    return figures


def word_counts(gold: Sentence, system: Sentence) -> dict[str, list[Matches]]:
    """The counts of each word's edges, labelled under L and unlabelled under U."""
    counts: dict[str, list[Matches]] = {"L": [], "U": []}
    for expected, found in zip(_incoming(gold), _incoming(system), strict=True):
        # Of several edges from one head, the script reads only the first.
        labels = {_head(edge): edge.label for edge in reversed(found)}
        n_labelled = sum(labels.get(_head(edge)) == edge.label for edge in expected)
        n_unlabelled = sum(_head(edge) in labels for edge in expected)
        counts["L"].append(Matches(len(expected), len(found), n_labelled))
        counts["U"].append(Matches(len(expected), len(found), n_unlabelled))
    return counts


def counted(sentence: Sentence) -> Sentence:
    """The sentence with exactly the edges that the official script counts."""
    return replace(sentence, edges=tuple(edge for edges in _incoming(sentence) for edge in edges))


def _head(edge: Edge) -> int | None:
    return None if edge.label == NO_HEAD else edge.head


def _incoming(sentence: Sentence) -> list[list[Edge]]:
    """The edges into each word that is not punctuation.

    The official script counts rows, so a word without a head counts as one edge, labelled NO_HEAD.
    """
    incoming: dict[int, list[Edge]] = {
        word: [] for word, form in enumerate(sentence.forms, 1) if not _is_punctuation(form)
    }
    for edge in sentence.edges:
        if edge.dependent in incoming:
            incoming[edge.dependent].append(edge)
    return [edges or [Edge(word, word, NO_HEAD)] for word, edges in incoming.items()]


def _is_punctuation(form: str) -> bool:
    return all(unicodedata.category(c).startswith("P") and c not in _SYMBOLS for c in form)
