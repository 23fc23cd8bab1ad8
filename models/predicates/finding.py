"""Which words are predicates, and all that is known of each."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace

from sdp_gnn.data_utils import spans
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.metrics.representations import infer_representation
from sdp_gnn.data_utils.sentence import ROOT, Edge, Sentence
from sdp_gnn.data_utils.spans import Proposition
from sdp_gnn.models.predicates.glossary.labels import is_dm_label
from sdp_gnn.models.predicates.reading import english
from sdp_gnn.models.predicates.reading.arguments import EdgeReader, HeadReader, is_event_noun
from sdp_gnn.models.predicates.reading.clauses import Clauses
from sdp_gnn.models.predicates.reading.graph import NOMINAL, Graph, kind_of_tag
from sdp_gnn.models.predicates.reading.lemmas import lemma, lexicon
from sdp_gnn.models.predicates.reading.propbank import roles_as_dm
from sdp_gnn.models.predicates.reading.roles import RoleReader, is_phrase
from sdp_gnn.models.predicates.reading.universal import as_dm
from sdp_gnn.models.predicates.results import ROLES, Argument, Predicate
from sdp_gnn.models.predicates.status.judge import Judge

_IN_BOTH = ("appos", "compound", "conj", "discourse", "orphan")


def _layers(sentence: Sentence) -> tuple[Graph, list[Proposition] | None]:
    """A graph with DM's edges, and the semantic roles if the sentence has them."""
    if spans.ROLES in sentence.layers:
        return _graph(sentence), spans.propositions(sentence)
    if sentence.layer(spans.SENSES) is None and not spans.has_spans([sentence]):
        return _graph(sentence), None
    roles, edges = spans.propositions(sentence), sentence.layer("dm")
    return _graph(replace(sentence, edges=edges)) if edges else roles_as_dm(sentence, roles), roles


def _graph(sentence: Sentence) -> Graph:
    labels = [e.label for e in sentence.edges if e.head != ROOT and e.label not in _IN_BOTH]
    foreign = [label for label in labels if not is_dm_label(label)]
    if 2 * len(foreign) <= len(labels):
        return Graph(sentence)
    if infer_representation([sentence]) == "ud":
        return as_dm(sentence)
    raise SdpError(
        f"{sentence.place}: predicates are defined for DM, enhanced UD and PropBank, and "
        f"{foreign[0]!r} is a label of none. Parse the words with the bundled model."
    )


class Finder:
    def __init__(self, sentence: Sentence) -> None:
        graph, propositions = _layers(sentence)
        self.graph, self.clauses = graph, Clauses(graph)
        self.has_roles = propositions is not None
        self.propositions = {one.predicate: one for one in propositions or ()}
        self.kinds = {word: kind for word in graph.parents if (kind := self._kind(word))}
        self.kinds |= dict(self._only_in_roles())
        self.appositions = dict(self._appositions())
        self.kinds |= dict.fromkeys(self.appositions, "apposition")
        self.edges = EdgeReader(self.clauses, self.kinds)
        self.heads = HeadReader(self.clauses, self.kinds)
        self.judge = Judge(self.clauses, self.propositions)
        self.found: dict[int, list[Argument]] = {}

    def predicates(self, *, all: bool) -> list[Predicate]:
        listed = {word for word in self.kinds if all or self._is_event(word)}
        return [self._predicate(word, listed) for word in sorted(listed)]

    def _kind(self, word: int) -> str | None:
        """None for a word that is no predicate of the graph."""
        graph, kind = self.graph, self.graph.kinds[word]
        if word in graph.scopes or not (graph.outgoing[word] or kind in ("verb", "noun")):
            return None
        place = graph.edge(word, "loc")  # as DM attaches "Ana is here" and "Ana is late"
        if place and graph.kinds[place.dependent] in NOMINAL and self._follows_be(word):
            return "adjective"
        if not graph.arguments(word):
            is_owned = kind == "noun" and any(e.label == "poss" for e in graph.incoming[word])
            if is_owned and not self.has_roles and is_event_noun(lemma(graph, word)):
                return "noun"
            return "verb" if kind == "verb" and self._is_bare_verb(word) else None
        if kind in ("preposition", "adverb"):  # only as in "the keys are in the car"
            subject = graph.edge(word, "ARG1")
            if subject is None or graph.kinds[subject.dependent] not in NOMINAL:
                return None
            follows = subject.dependent in graph.children[word] and subject.dependent < word - 1
            if (follows and kind == "preposition") or self._follows_be(word):
                return "adjective" if kind == "adverb" else kind
        return {"verb": kind, "modal": "verb", "adjective": kind, "noun": kind}.get(kind)

    def _follows_be(self, word: int) -> bool:
        return self.clauses[word].has(english.BE)

    def _is_bare_verb(self, word: int) -> bool:
        """As in "Run!" or "it rains", but not in "global warming" or "smoking patterns"."""
        graph = self.graph
        is_nominal = graph.edge(word, "compound") or any(
            edge.label in ("BV", "poss", "compound", "mwe")
            or (graph.kinds[edge.head] == "adjective" and edge.head in graph.children[word])
            for edge in graph.incoming[word]
        )
        return kind_of_tag(graph.tags[word]) == "verb" and (word in graph.tops or not is_nominal)

    def _only_in_roles(self) -> Iterator[tuple[int, str]]:
        """Event nouns, and what the graph missed. A copula is left to the word after it."""
        graph = self.graph
        served = {word for one in self.kinds for word in self.clauses[one].auxiliaries}
        for word, one in self.propositions.items():
            is_copula = word in served and graph.words[word] in english.BE
            is_new = word not in self.kinds and any(map(str.isalpha, graph.words[word]))
            if is_new and not is_copula and any(map(is_phrase, one.spans)):
                kind = kind_of_tag(graph.tags[word]) or graph.kinds[word]
                yield word, kind if kind in ("verb", "adjective") else "noun"

    def _appositions(self) -> Iterator[tuple[int, Edge]]:
        """Each by the comma or dash between its phrases. "Austin, Texas" says nothing."""
        graph = self.graph
        for edge in graph.sentence.edges:
            if edge.label == "appos" and edge.head and edge.head != edge.dependent:
                left, right = sorted(edge[:2])
                comma = max(graph.firsts[right], left + 1) - 1
                if comma == left:  # the second phrase is the root of both
                    below = [one for one in graph.children[right] if one > left]
                    comma = min([right, *(graph.firsts[one] for one in below)]) - 1
                while comma > left and graph.is_loose(comma) and graph.words[comma] not in ",–—--":
                    comma -= 1
                are_names = all(graph.tags[word].startswith(("NNP", "PROPN")) for word in edge[:2])
                if comma > left and graph.is_loose(comma) and not are_names:
                    yield comma, edge

    def _is_event(self, word: int) -> bool:
        """Or a statement. "New" and "written" before a noun only describe it."""
        graph, kind = self.graph, self.kinds[word]
        if kind == "noun":
            if not self.has_roles:
                return is_event_noun(lemma(graph, word))
            own = self.propositions[word].spans if word in self.propositions else ()
            return any(span.label[3:].isdecimal() for span in own)
        if kind == "apposition" or word in graph.scopes:  # "need to" shows in the status
            return kind == "apposition"
        clause = self.clauses[word]
        if kind == "verb":
            noun = graph.parents.get(word, ROOT)
            describes = word < noun and graph.kinds[noun] in NOMINAL and not clause.has_subject
            is_preposition = graph.words[word] in english.WORDS["participial_prepositions"]
            return bool(clause.auxiliaries) or not (describes or is_preposition)
        subject = graph.edge(word, "ARG1")
        if subject and subject.dependent == word + 1:  # "is much safer"
            return False
        seen = {word}
        while not clause.has(english.BE) and (link := clause.link) and link.kind == "conjunct":
            if link.host in seen:
                break
            seen.add(link.host)
            clause = self.clauses[link.host]
        return clause.has(english.BE) or kind == "preposition"

    def _predicate(self, word: int, listed: set[int]) -> Predicate:
        graph, token = self.graph, self.graph.sentence.tokens[word - 1]
        if edge := self.appositions.get(word):
            name, stance = "be", self.judge.stance(min(edge[:2])).background()
        else:
            name, stance = lemma(graph, word), self.judge.stance(word)
        phrases = {
            (one.role, one.position): one
            if one.predicate is None or one.predicate in listed
            else replace(one, predicate=None)
            for one in self._phrases(word)
        }
        arguments = [phrases[key] for key in sorted(phrases) if key[0] in ROLES]
        modifiers = [one for one in phrases.values() if one.role not in ROLES]
        return Predicate(
            word=token.form,
            position=word,
            lemma=name,
            kind=self.kinds[word],
            frame=token.frame,
            span=self.edges.text.span(word, word),
            negated=stance.negated,
            modals=() if edge else self.judge.modals(word),
            arguments=tuple(arguments),
            modifiers=tuple(sorted(modifiers, key=lambda one: one.position)),
            status=stance.status,
            cue=self._cue(stance.cue),
            source=self._source(stance.source) if stance.source else None,
            sense=self._sense(word),
            parent=None if edge else self._parent(word, listed),
        )

    def _phrases(self, word: int) -> list[Argument]:
        if word not in self.found:
            own = self.propositions[word].spans if word in self.propositions else ()
            if word in self.appositions:
                self.found[word] = self.edges.apposition(word, self.appositions[word])
            elif own and all(span.label != "ARGM-PRR" for span in own):
                reader = RoleReader(self.edges, word, self._sense(word), self.heads.phrases(word))
                self.found[word] = reader.phrases(own)
            else:  # a light verb leaves its roles to its noun, as in "gave an injection"
                self.found[word] = self.edges.phrases(word)
        return self.found[word]

    def _cue(self, words: Set[int]) -> str | None:
        """Such as "shall not", or "No … may"."""
        tokens = self.graph.sentence.tokens
        parts = ("… " * (one - 1 not in words) + tokens[one - 1].form for one in sorted(words))
        return " ".join(parts).removeprefix("… ") or None

    def _sense(self, word: int) -> str | None:
        """A model makes up a sense such as flew.01 from a wrong lemma."""
        sense = self.propositions[word].sense if word in self.propositions else None
        if sense is None or sense in lexicon().meanings or sense.endswith(".LV"):
            return sense
        return lexicon().senses.get(lemma(self.graph, word).partition(" ")[0], [sense])[0]

    def _source(self, word: int) -> str | None:
        """The doer of a verb or noun of saying, or what follows "according to"."""
        if self.graph.kinds[word] == "preposition":
            edge = self.graph.edge(word, "ARG2")
            return self.edges.argument(word, [edge]).text if edge else None
        phrases = self._phrases(word) if word in self.kinds else []
        doers = [
            _without_aside(one.text)
            for one in phrases
            if one.role == "ARG1" and one.predicate is None
        ]
        return " | ".join(doers) or None

    def _parent(self, word: int, listed: set[int]) -> int | None:
        seen = {word}
        while (link := self.clauses[word].link) and link.host not in seen:
            if link.kind != "conjunct":
                return link.host if link.kind != "relative" and link.host in listed else None
            seen.add(word := link.host)
        return None


def _without_aside(phrase: str) -> str:
    return re.split(r" ?, wh(?:o|ich|ose)\b", phrase)[0]
