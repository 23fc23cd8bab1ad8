"""Putting each predicate together from its phrases, its status and its sense."""

import re
from collections.abc import Sequence

from sdp_gnn.data_utils.formalisms import known_representation
from sdp_gnn.data_utils.sentence import Edge, Sentence
from sdp_gnn.models.events.completion import UD, completed
from sdp_gnn.models.events.reading.arguments import EdgeReader
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import DmGraph
from sdp_gnn.models.events.reading.lemmas import lemma, lexicon
from sdp_gnn.models.events.reading.roles import RoleReader
from sdp_gnn.models.events.reading.selection import Selection
from sdp_gnn.models.events.reading.universal import as_dm
from sdp_gnn.models.events.results import ROLES, Argument, Predicate


def find_predicates(sentence: Sentence, *, all: bool = False) -> list[Predicate]:
    [whole] = completed([sentence])
    return Finder(whole, all=all).predicates()


class Finder:
    """Reads a sentence that `completed` has passed."""

    def __init__(self, sentence: Sentence, *, all: bool = False) -> None:
        is_ud = known_representation([sentence]) == UD
        self.graph = as_dm(sentence) if is_ud else DmGraph(sentence)
        self.selection = Selection(self.graph, all=all)
        self.edges = EdgeReader(self.selection)
        self.found: dict[int, list[Argument]] = {}

    def predicates(self) -> list[Predicate]:
        return [self._predicate(word) for word in sorted(self.selection.listed)]

    def _predicate(self, word: int) -> Predicate:
        graph, selection = self.graph, self.selection
        token, spans = graph.sentence.tokens[word - 1], selection.spans.get(word, ())
        is_apposition, stance = word in selection.appositions, selection.stances.get(word)
        phrases = {(one.role, one.position): one for one in self._phrases(word)}
        arguments = [phrases[key] for key in sorted(phrases) if key[0] in ROLES]
        modifiers = [one for one in phrases.values() if one.role not in ROLES]
        return Predicate(
            word=token.form,
            position=word,
            lemma="be" if is_apposition else lemma(graph, word),
            kind=selection.kinds[word],
            frame=token.frame,
            span=self.edges.text.span(word, word),
            negated=stance.negated if stance else Clause(graph, word).is_negated(),
            modals=() if is_apposition else Clause(graph, word).modals(spans),
            arguments=tuple(arguments),
            modifiers=tuple(sorted(modifiers, key=lambda one: one.position)),
            status=stance.status if stance else None,
            cue=self._cue(stance.cue) if stance and stance.cue else None,
            source=self._source(stance.source, word) if stance and stance.source else None,
            sense=self._sense(word),
            parent=None if is_apposition else self._parent(word),
            status_probability=stance.probability if stance else None,
        )

    def _phrases(self, word: int) -> list[Argument]:
        if word not in self.found:
            own = self.selection.spans.get(word)
            if edge := self.selection.appositions.get(word):
                self.found[word] = self.edges.apposition(word, edge)
            elif own and all(span.label != "ARGM-PRR" for span in own):
                self.found[word] = RoleReader(self.edges, word, self._sense(word)).phrases(own)
            else:  # a light verb leaves its roles to its noun, as in "gave an injection"
                self.found[word] = self.edges.phrases(word)
        return self.found[word]

    def _cue(self, words: Sequence[int]) -> str:
        """The words that decide a status, with "…" for a gap, as in "shall not" or "No … may"."""
        firsts, lasts = ([one for one in words if one + step not in words] for step in (-1, 1))
        return " … ".join(map(self.edges.text.quote, firsts, lasts))

    def _sense(self, word: int) -> str | None:
        """The predicate's PropBank sense. A wrong lemma makes a model invent a sense such as
        flew.01, which is replaced by the commonest sense of the corrected lemma."""
        sense = self.selection.senses.get(word)
        if sense is None or sense in lexicon().meanings or not sense.endswith(".01"):
            return sense
        return lexicon().senses.get(lemma(self.graph, word).partition(" ")[0], [sense])[0]

    def _source(self, word: int, event: int) -> str:
        """The phrase that a word heads: the doer of the nearest event of which it is one, with any
        conjuncts, or else the words that depend on it."""
        events = self.selection.stances.keys() & self.selection.kinds
        for other in sorted(events, key=lambda other: abs(other - word)):
            doers = [one for one in self._phrases(other) if one.role == "ARG1"]
            if any(one.position == word for one in doers):
                return " | ".join(_without_aside(one.text) for one in doers)
        sketch = self.edges.argument([Edge(event, word, "ARG1")])
        return _without_aside(self.edges.phrase(event, sketch).text)

    def _parent(self, word: int) -> int | None:
        seen = {word}
        while (link := Clause(self.graph, word).link()) and link.host not in seen:
            if link.kind != "conjunct":
                return link.host if link.host in self.selection.listed else None
            seen.add(word := link.host)
        return None


def _without_aside(phrase: str) -> str:
    return re.split(r" ?[,(] ?wh(?:o|ich|ose)\b", phrase)[0]
