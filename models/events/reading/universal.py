"""An enhanced UD graph, redrawn with DM's edges so that both are read in the same way."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sdp_gnn.data_utils.enhanced import UdGraph, relation_of
from sdp_gnn.data_utils.sentence import ROOT, Edge, Sentence
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.graph import DmGraph, kind_of_tag, plain

_CORE = ("nsubj", "csubj", "obj", "iobj", "ccomp", "xcomp")
_NOMINAL_LABELS = {"det": "BV", "nmod": "poss", "appos": "appos"}
_WITHOUT_EDGE = ("punct", "case", "mark", "cc", "cop", "expl", "ref", "root")


def as_dm(sentence: Sentence) -> DmGraph:
    converter = _Converter(sentence)
    edges = [new for edge in converter.edges for new in converter.redrawn(edge)]
    particles = {edge.dependent for edge in sentence.edges if edge.label == "compound:prt"}
    tokens = tuple(
        token._replace(tag="RP") if word in particles else token
        for word, token in enumerate(sentence.tokens, start=1)
    )
    return DmGraph(replace(sentence, tokens=tokens, edges=tuple(edges)), converter.kinds)


class _Converter(UdGraph):
    def __init__(self, sentence: Sentence) -> None:
        super().__init__(sentence)
        self.edges = [edge for edge in sentence.edges if not self._is_propagated(edge)]
        self.kinds = {word: self._kind(word) for word in self.tokens}
        # The word that heads each clause: "is" in "is a doctor", and "in" in "is in Rome".
        self.clause = {word: word for word in (ROOT, *self.tokens)}
        for word in self.tokens:
            copula, case = self._copula(word), self._marker(word, "case")
            if copula and self.kinds[word] != "adjective":
                self.clause[word] = case or copula
                self.kinds[case or copula] = "preposition" if case else "verb"

    def redrawn(self, edge: Edge) -> Iterator[Edge]:
        head, word, label, probability = edge
        relation, clause, inner = relation_of(label), self.clause[head], self.clause[word]
        form = plain(self.tokens[word].form)
        link = partial(Edge, probability=probability)
        if head == ROOT:
            yield link(ROOT, inner, label)
        elif label.endswith(":outer") and (copula := self._child(head, "cop")):
            self.kinds[copula] = "verb"  # "the trouble is that it leaks"
            yield from (link(copula, inner, "ARG1"), link(copula, clause, "ARG2"))
        elif relation in _CORE or label == "obl:agent":
            if self.kinds[clause] != "noun" or not self.heads(head, "conj"):
                yield link(clause, inner, self._role(edge))
        elif relation == "cop" and clause != head and word == self._copula(head):
            yield link(clause, head, "ARG2")
        elif relation in ("advmod", "aux") and self._is_not(word):
            yield link(word, clause, "neg")
        elif relation == "aux":
            if form in english.MODALS and self.tokens[word].lemma != "have":
                self.kinds[word] = "modal"
                yield link(word, clause, "ARG1")
        elif relation == "advmod":
            self.kinds[word] = "adverb"
            yield link(word, clause, "ARG1")
        elif relation == "amod":
            yield link(word, head, "ARG2" if self.tokens[word].tag == "VBN" else "ARG1")
        elif relation == "conj":
            conjunction = self._child(word, "cc")
            name = f"_{plain(self.tokens[conjunction].form)}_c" if conjunction else "conj"
            is_clause = inner != word or self.kinds[word] == "verb"
            yield link(clause if is_clause else head, inner, name)
        elif relation == "fixed":
            yield link(head, word, "mwe")
        elif relation in ("obl", "nmod", "advcl") and label != "nmod:poss":
            target = head if relation == "nmod" else clause
            marker = self._marker(word, "mark" if relation == "advcl" else "case")
            if marker and marker != inner:
                self.kinds[marker] = "preposition"
                yield from (link(marker, target, "ARG1"), Edge(marker, inner, "ARG2"))
            else:
                labels = {"obl": "loc", "advcl": "subord", "nmod": "compound"}
                yield link(inner, target, labels[relation])
        elif relation == "acl":
            yield self._adnominal(edge)
        elif relation not in _WITHOUT_EDGE and label != "compound:prt":
            is_aside = relation in ("parataxis", "discourse", "vocative", "aux", "dep")
            name = "parenthetical" if is_aside else _NOMINAL_LABELS.get(relation, "compound")
            yield link(inner, clause if is_aside else head, name)

    def _adnominal(self, edge: Edge) -> Edge:
        """A participle's noun is its argument, and "the plan to go" has one of its own."""
        noun, verb = edge.head, self.clause[edge.dependent]
        if "relcl" not in edge.label and self._child(edge.dependent, "mark"):
            return Edge(noun, verb, "ARG1", edge.probability)
        roles = {"VBG": "ARG1", "VBN": "ARG2"} if edge.label == "acl" else {}
        label = roles.get(self.tokens[verb].tag or "", "compound")
        return Edge(verb, noun, label, edge.probability)

    def _role(self, edge: Edge) -> str:
        """Roles as in the active voice. An object is ARG2 before any other complement is."""
        is_passive = any(":pass" in other.label for other in self.outgoing[edge.head]) or (
            self.tokens[edge.head].tag == "VBN"
            and self.heads(edge.head, "xcomp")
            and not self._child(edge.head, "aux")
        )
        order = ["obj", "nsubj", "csubj"] if is_passive else ["obj"]
        order += ["iobj", "ccomp", "xcomp"]
        if (own := relation_of(edge.label)) not in order:
            return "ARG1"
        present = [relation for relation in order if self._child(edge.head, relation)]
        return f"ARG{min(4, 2 + present.index(own))}"

    def _is_propagated(self, edge: Edge) -> bool:
        """Whether the edge to a later conjunct only repeats the edge to the first."""
        head, word, label, _ = edge
        earlier = (first for first in self.heads(word, "conj") if first < word)
        return any(first in self.dependents(head, relation_of(label)) for first in earlier)

    def _child(self, word: int, relation: str) -> int | None:
        found = self.dependents(word, relation)
        return found[0] if found else None

    def _copula(self, word: int) -> int | None:
        """The word's own copula, not that of an outer subject."""
        copulas = [edge.dependent for edge in self.outgoing[word] if edge.label == "cop"]
        n_outer = any(edge.label.endswith(":outer") for edge in self.outgoing[word])
        return max(copulas) if len(copulas) > n_outer else None

    def _marker(self, word: int, relation: str) -> int | None:
        marker = self._child(word, relation)
        return marker if marker and self.tokens[marker].tag != "POS" else None

    def _is_not(self, word: int) -> bool:
        token = self.tokens[word]
        return plain(token.form) in english.NOT or "Polarity=Neg" in (token.features or "")

    def _kind(self, word: int) -> str:
        token = self.tokens[word]
        kind = kind_of_tag(token.upos) or kind_of_tag(token.tag)
        if self._copula(word):
            is_bare = not self.dependents(word, "det", "case")
            return "adjective" if kind == "adjective" or (not kind and is_bare) else "noun"
        if kind not in ("adjective", "noun") and self.dependents(word, *_CORE):
            return "verb"
        if self.heads(word, "nsubj", "obj", "iobj", "obl", "nmod"):
            return "noun"
        if not kind and self.heads(word, "amod"):
            return "adjective"
        return kind or "noun"
