"""What is counted in a sentence, and precision, recall and F1 from the counts."""

from collections.abc import Hashable
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from sdp_gnn.data_utils.sentence import ROOT, TOP_LABEL, Sentence
from sdp_gnn.data_utils.spans import CONTINUED, VERB, find_spans

Pieces = tuple[tuple[int, int], ...]  # the first and last word of each piece of an argument


class Item(NamedTuple):
    """What LF counts: an edge or a top, or in PropBank a predicate's argument."""

    source: int
    target: int | Pieces
    label: str

    @property
    def pieces(self) -> Pieces:
        """The target as pieces of an argument. An edge's dependent is one piece of one word."""
        return ((self.target, self.target),) if isinstance(self.target, int) else self.target

    @property
    def ends(self) -> tuple[int, ...]:
        """The target word or, for an argument, the first and last word of each piece."""
        return (self.target,) if isinstance(self.target, int) else sum(self.target, ())

    @property
    def length(self) -> int:
        """The distance from the source to the target word, or to an argument's nearest end."""
        return min(abs(self.source - word) for word in self.ends)


Pair = tuple[Sentence, Sentence]  # gold, system
ItemPair = tuple[set[Item], set[Item]]


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


class Matches(NamedTuple):
    """Items in the gold, in the system's output, and in both. Adding them micro-averages."""

    gold: int = 0
    system: int = 0
    correct: int = 0

    @classmethod
    def of(cls, gold: AbstractSet[Hashable], system: AbstractSet[Hashable]) -> "Matches":
        return cls(len(gold), len(system), len(gold & system))

    def __add__(self, other: "Matches") -> "Matches":  # type: ignore[override]
        return Matches(
            self.gold + other.gold, self.system + other.system, self.correct + other.correct
        )

    @property
    def precision(self) -> float:
        return ratio(self.correct, self.system)

    @property
    def recall(self) -> float:
        return ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.correct, self.gold + self.system)

    def figures(self, prefix: str) -> dict[str, float]:
        return {f"{prefix}P": self.precision, f"{prefix}R": self.recall, f"{prefix}F": self.f1}

    def named(self, name: str) -> dict[str, Any]:
        counts = {"correct": self.correct, "gold": self.gold, "system": self.system}
        return {name: self.f1, f"{name}_counts": counts}


def scored_items(sentence: Sentence, *, spans: bool) -> set[Item]:
    return _arguments(sentence) if spans else labelled_edges(sentence)


def labelled_edges(sentence: Sentence) -> set[Item]:
    """The edges and tops as items.

    Formats label tops differently, so all tops get the same label. The exception is a path through
    a collapsed empty node, such as `root>nsubj`.
    """
    return {
        Item(source, dependent, TOP_LABEL if source == ROOT and ">" not in label else label)
        for source, dependent, label, _ in sentence.edges
    }


def _arguments(sentence: Sentence) -> set[Item]:
    """The sentence's arguments as srl-eval counts them.

    A span labelled C-X continues the last X before it, or counts as an X if there is none. The
    predicate's own span, V, is not an argument.
    """
    arguments: list[tuple[int, list[tuple[int, int]], str]] = []
    latest: dict[tuple[int, str], list[tuple[int, int]]] = {}
    for predicate, start, end, label, _ in find_spans(sentence.edges):
        role = label.removeprefix(CONTINUED)
        if role == label or (predicate, role) not in latest:
            latest[predicate, role] = []
            arguments.append((predicate, latest[predicate, role], role))
        latest[predicate, role].append((start, end))
    return {Item(word, tuple(pieces), role) for word, pieces, role in arguments if role != VERB}
