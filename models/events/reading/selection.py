"""Which words are predicates, and of what kind."""

from collections.abc import Collection, Iterator, Sequence

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.data_utils.spans import Proposition
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import NOMINAL, DmGraph, kind_of_tag
from sdp_gnn.models.events.reading.roles import is_phrase

_KINDS = ("verb", "adjective", "preposition", "noun")
_KIND_OF_CLASS = {kind: kind for kind in _KINDS} | {"modal": "verb", "adverb": "adjective"}
_DASHES = (",", "–", "—", "-", "--")


class Selection:
    """`events` are the words that have a status, whether or not a graph makes them predicates. It
    is None if the sentence has no layer of statuses, and the clauses then count as its events."""

    def __init__(
        self, graph: DmGraph, propositions: Sequence[Proposition], events: Collection[int] | None
    ) -> None:
        self.graph, self.events = graph, events
        self.propositions = {one.predicate: one for one in propositions}
        self.kinds = {word: kind for word in graph.parents if (kind := self._kind(word))}
        # The roles add event nouns, and words that the graph missed. They add no copula, because
        # the word after it is the predicate.
        in_roles = [one.predicate for one in propositions if any(map(is_phrase, one.spans))]
        in_roles = [word for word in in_roles if graph.words[word] not in english.BE]
        for word in (*in_roles, *(events or ())):
            if word not in self.kinds and any(map(str.isalpha, graph.words[word])):
                self.kinds[word] = self._kind_by_tag(word)
        self.appositions = dict(self._appositions())
        self.kinds |= dict.fromkeys(self.appositions, "apposition")

    def _kind(self, word: int) -> str | None:
        """The kind of predicate that the word is in the graph, or None if it is no predicate."""
        graph, kind = self.graph, self.graph.kinds[word]
        if word in graph.scopes or not (graph.outgoing[word] or kind == "verb"):
            return None
        place = graph.edge(word, "loc")  # as DM attaches "Ana is here" and "Ana is late"
        if place and graph.kinds[place.dependent] in NOMINAL and self._follows_be(word):
            return "adjective"
        if not graph.arguments(word):
            is_verb = kind == "verb" == kind_of_tag(graph.tags[word])  # "Run!" or "it rains"
            return kind if is_verb and self.events is None else None
        if kind in ("preposition", "adverb"):  # only as in "the keys are in the car"
            subject = graph.edge(word, "ARG1")
            if subject is None or graph.kinds[subject.dependent] not in NOMINAL:
                return None
            follows = subject.dependent in graph.children[word] and subject.dependent < word - 1
            if not ((follows and kind == "preposition") or self._follows_be(word)):
                return None
        return _KIND_OF_CLASS.get(kind)

    def _follows_be(self, word: int) -> bool:
        graph = self.graph
        is_possible = not english.BE.isdisjoint(graph.words[:word])  # this saves most scans
        return is_possible and not english.BE.isdisjoint(Clause(graph, word).leading_words())

    def _kind_by_tag(self, word: int) -> str:
        kind = kind_of_tag(self.graph.tags[word]) or self.graph.kinds[word]
        return _KIND_OF_CLASS.get(kind, "noun")

    def _appositions(self) -> Iterator[tuple[int, Edge]]:
        """Each apposition's edge, with the position of the comma or dash between its phrases. Two
        names, as in "Austin, Texas", make no statement and are skipped."""
        graph = self.graph
        for edge in graph.sentence.edges:
            if edge.label == "appos" and edge.head and edge.head != edge.dependent:
                left, right = sorted(edge[:2])
                comma = max(graph.firsts[right], left + 1) - 1
                if comma == left:  # the second phrase is the root of both
                    below = [one for one in graph.children[right] if one > left]
                    comma = min([right, *(graph.firsts[one] for one in below)]) - 1
                while comma > left and graph.is_loose(comma) and graph.words[comma] not in _DASHES:
                    comma -= 1
                are_names = all(graph.tags[word].startswith(("NNP", "PROPN")) for word in edge[:2])
                if comma > left and graph.is_loose(comma) and not are_names:
                    yield comma, edge

    def is_event(self, word: int) -> bool:
        if self.events is not None:
            return word in self.events
        if word in self.propositions or self.kinds[word] in ("verb", "preposition", "apposition"):
            return True
        subject = Clause(self.graph, word).subject()
        is_stated = subject not in (None, *self.graph.ancestors(word))  # not "a car, red and fast"
        return is_stated and self.kinds[word] == "adjective"
