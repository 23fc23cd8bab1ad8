"""The system's graphs, renumbered to lie over the gold's sentences and words."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from sdp_gnn.data_utils.metrics.counts import Item, scored_items
from sdp_gnn.data_utils.metrics.pairing.characters import Layout, Word
from sdp_gnn.data_utils.sentence import ROOT, Edge, Sentence, Token
from sdp_gnn.data_utils.spans import SENSES

Address = tuple[int, int]  # sentence, position
# The system's items, renumbered to the gold's positions, each with its length before renumbering.
Lengths = dict[Item, int]


@dataclass
class Projection:
    """What the system says about one gold sentence."""

    system: Sequence[Sentence]
    tokens: list[Token]
    positions: dict[Address, int] = field(default_factory=dict)  # of the system's words
    edges: list[Edge] = field(default_factory=list)
    lengths: Lengths = field(default_factory=dict)
    bare_predicates: list[int] = field(default_factory=list)

    def position(self, number: int, word: int) -> int:
        """The position in this gold sentence of a word of the system's sentence `number`.

        A word that is not aligned with one here is appended, so that no gold edge can match its
        edges.
        """
        if word != ROOT and (number, word) not in self.positions:
            self.tokens.append(self.system[number].tokens[word - 1])
            self.positions[number, word] = len(self.tokens)
        return self.positions.get((number, word), ROOT)

    def sentence(self) -> Sentence:
        tokens, senses = list(self.tokens), [None] * len(self.tokens)
        for (number, word), position in self.positions.items():
            tokens[position - 1] = self.system[number].tokens[word - 1]
            if own := self.system[number].layer(SENSES):
                senses[position - 1] = own[word - 1]
        graph = Sentence(tuple(tokens), tuple(self.edges)).with_layer(SENSES, senses)
        return graph.with_extras(bare_predicates=tuple(self.bare_predicates))


def project(
    gold: Layout, system: Layout, aligned: Iterable[tuple[Word, Word]], *, spans: bool
) -> list[Projection]:
    """What the system says about each gold sentence. An edge goes to the one that holds its head,
    so that a predication stays whole."""
    projections = [Projection(system.corpus, list(sentence.tokens)) for sentence in gold.corpus]
    starts = [start for start, _ in gold.sentences]
    homes = {
        (word.sentence, word.position): projections[bisect_right(starts, word.start) - 1]
        for word in system.words
    }
    for expected, found in aligned:
        home = homes[found.sentence, found.position] = projections[expected.sentence]
        home.positions[found.sentence, found.position] = expected.position

    for number, sentence in enumerate(system.corpus):
        for head, dependent, label, _ in sentence.edges:
            home = homes[number, dependent if head == ROOT else head]
            ends = home.position(number, head), home.position(number, dependent)
            home.edges.append(Edge(*ends, label))
        for item in scored_items(sentence, spans=spans):
            source, target, label = item
            home = homes[number, item.ends[0] if source == ROOT else source]
            moved = partial(home.position, number)
            if isinstance(target, int):
                target = moved(target)
            else:
                target = tuple((moved(start), moved(end)) for start, end in target)
            home.lengths[Item(moved(source), target, label)] = item.length
        for word in sentence.extras.bare_predicates:
            home = homes[number, word]
            home.bare_predicates.append(home.position(number, word))
    return projections
