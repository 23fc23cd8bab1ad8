"""Which words are predicates, and of what kind."""

from collections.abc import Iterator

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.data_utils.spans import ROLES, Span, propositions
from sdp_gnn.data_utils.statuses import NO_EVENT, STATUS, stances
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import NOMINAL, DmGraph, kind_of_tag

_KINDS = ("verb", "adjective", "preposition", "noun")
_KIND_OF_CLASS = {kind: kind for kind in _KINDS} | {"modal": "verb", "adverb": "adjective"}
_DASHES = (",", "–", "—", "-", "--")
# These labels give no phrase: relative pronouns, modals and negations (which the status covers),
# words such as "however", the parts of light verbs, and the predicate itself.
_NO_PHRASE = ("R-", "ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB", "ARGM-PRR", "V")


def is_phrase(span: Span) -> bool:
    return not span.label.removeprefix("C-").startswith(_NO_PHRASE)


class Selection:
    """A word that has a status is an event, whether or not the graph makes it a predicate. If the
    sentence has no layer of statuses, its clauses count as its events. The events are `listed`,
    and with `all` so is every other predicate."""

    def __init__(self, graph: DmGraph, *, all: bool) -> None:
        sentence = graph.sentence
        self.graph, self.has_statuses = graph, STATUS in sentence.layers
        self.stances = {word: x for word, x in stances(sentence).items() if x.label != NO_EVENT}
        roles = propositions(sentence) if ROLES in sentence.layers else []
        self.spans = {one.predicate: one.spans for one in roles}
        self.senses = {one.predicate: one.sense for one in roles}
        self.kinds = {word: kind for word in graph.parents if (kind := self._kind(word))}
        # The roles add event nouns, and words that the graph missed. They add no copula, because
        # the word after it is the predicate.
        in_roles = [one.predicate for one in roles if any(map(is_phrase, one.spans))]
        in_roles = [word for word in in_roles if graph.words[word] not in english.BE]
        for word in (*in_roles, *self.stances):
            if word not in self.kinds and any(map(str.isalpha, graph.words[word])):
                kind = kind_of_tag(graph.tags[word]) or graph.kinds[word]
                self.kinds[word] = _KIND_OF_CLASS.get(kind, "noun")
        self.appositions = dict(self._appositions())
        self.kinds |= dict.fromkeys(self.appositions, "apposition")
        self.listed = {word for word in self.kinds if all or self._is_event(word)}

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
            return kind if is_verb and not self.has_statuses else None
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

    def _is_event(self, word: int) -> bool:
        if self.has_statuses:
            return word in self.stances
        if word in self.spans or self.kinds[word] in ("verb", "preposition", "apposition"):
            return True
        subject = Clause(self.graph, word).subject()
        is_stated = subject not in (None, *self.graph.ancestors(word))  # not "a car, red and fast"
        return is_stated and self.kinds[word] == "adjective"
