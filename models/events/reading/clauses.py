"""A predicate's clause: its subject, its modifiers, and the function words that lead up to it.

Operators are the negations, modals, adverbs and conjunctions that stand over a predicate. An edge
to a clause ends at its outermost operator: in "said she could not come", `said` points to `not`,
that to `could`, and that to `come`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sdp_gnn.data_utils.sentence import ROOT, Edge, reach
from sdp_gnn.data_utils.spans import Span
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.graph import NOMINAL, DmGraph, is_coordination
from sdp_gnn.models.events.results import ROLES

_TENSED_AUXILIARIES = english.AUXILIARIES - {"be", "been", "being", "having", "getting"}
_BOUNDARIES = english.word_set("and or but nor that which who whom if whether unless ; &")


class Link(NamedTuple):
    """How a word hangs from its `host`: as a conjunct, a complement or an adjunct."""

    kind: str
    host: int
    edge: Edge | None = None  # from the host, or from the preposition or conjunction between them


class Clause:
    def __init__(self, graph: DmGraph, word: int) -> None:
        self.graph, self.word = graph, word
        self.operators = graph.upwards(word)

    def is_negated(self) -> bool:
        return any(self.graph.edge(word, "neg") for word in self.operators[1:])

    def is_finite(self) -> bool:
        if self.graph.tags[self.word] in ("VBD", "VBZ", "VBP"):
            return True
        words = list(self.leading_words())
        return words[-1:] != ["to"] and not _TENSED_AUXILIARIES.isdisjoint(words)

    def is_passive(self) -> bool:
        """A participle is often tagged as a past tense, which shows if it follows "be"."""
        tag = self.graph.tags[self.word]
        if tag not in ("VBN", "VBD"):
            return False
        nearest = next((form for form in self.leading_words() if form in english.AUXILIARIES), "")
        return nearest not in english.HAVE if tag == "VBN" else nearest in english.BE

    def modals(self, roles: Iterable[Span]) -> tuple[str, ...]:
        """Such as "can" and "have to", in their order. A clause without any takes those in the
        roles, which is how "dance" gets its "will" in "will sing and dance"."""
        graph = self.graph
        if not (possible := set(graph.modals)):
            return ()
        if graph.tags[self.word] == "VBN" and english.HAVE.isdisjoint(self.leading_words()):
            possible = {word for word in possible if graph.words[word] != "'d"}  # it means "had"
        own = possible & {*self.lead(), *self.operators[1:]}
        found = own or possible & {span.start for span in roles if span.label == "ARGM-MOD"}
        return tuple(_modal(*graph.words[word : word + 2]) for word in sorted(found))

    def subject(self) -> int | None:
        """The nearest argument on the predicate's left. Its complements are searched too, since in
        "it seems to leak" DM attaches "it" only to "leak"."""
        graph = self.graph

        def complements(word: int) -> list[int]:
            found = (graph.downwards(edge.dependent)[-1] for edge in graph.arguments(word))
            return [one for one in found if one > self.word and graph.kinds[one] not in NOMINAL]

        for verb in reach([self.word], complements):
            if before := [e.dependent for e in graph.arguments(verb) if e.dependent < self.word]:
                return max(before)
        return None

    def modifiers(self) -> list[Edge]:
        """The edges from adverbs, prepositions and conjunctions to the predicate."""
        return [
            edge
            for word in self.operators
            for edge in self.graph.incoming[word]
            if edge.label in ("loc", "temp", "manner", "subord")
            or (edge.label == "ARG1" and self.graph.kinds[edge.head] in ("preposition", "adverb"))
        ]

    def link(self) -> Link | None:
        """How the clause hangs from another word, or None for a main or relative clause."""
        graph = self.graph
        for word in self.operators:
            if edge := graph.edge(word, "subord"):
                return Link("adjunct", graph.downwards(edge.dependent)[-1])
        # In DM a participle, as in "left smiling", heads its main clause and receives the edges
        # that are meant for that clause.
        tops = self.operators + [e.head for e in self.modifiers() if e.label == "subord"]
        edges = [e for top in tops for e in graph.incoming[top] if e.head not in tops]
        edges.sort(key=lambda edge: graph.parents[edge.dependent] != edge.head)
        return next(filter(None, map(self._link, edges)), None)

    def _link(self, edge: Edge) -> Link | None:
        graph, source = self.graph, edge.head
        if is_coordination(edge.label):
            return Link("conjunct", graph.downwards(source)[-1], edge)
        if edge.label not in (*ROLES, "than"):
            return None
        if edge.dependent in graph.ancestors(source):
            # The source modifies this word. But in "firms that failed to pay", the tree puts
            # "failed" under "pay" too, although "pay" is its complement.
            is_over = graph.kinds[source] == "verb" or edge.label == "ARG2"
            if not ("to" in self.leading_words() or (is_over and self.is_finite())):
                return None
        is_adjective = graph.frames[source].startswith("a") and edge.label != "ARG1"  # "about to"
        is_governor = is_adjective or graph.kinds[source] in ("verb", "adjective", "noun")
        if edge.label != "than" and is_governor:
            return Link("complement", source, edge)
        others = [e for e in graph.outgoing[source] if e != edge and e.label != "mwe"]
        if edge.label == "ARG1" or not others:
            return None
        kind = "conjunct" if graph.words[source] == "nor" else "adjunct"
        return Link(kind, graph.downwards(others[0].dependent)[-1], edge)

    def leading_words(self) -> Iterator[str]:
        return (self.graph.words[word] for word in self.lead())

    def lead(self) -> Iterator[int]:
        """The function words before the predicate, nearest first. DM has no edges for tense, "will"
        or "to", so we scan left for them, and skip the predicate's own phrases."""
        graph, word, boundaries = self.graph, self.word - 1, _BOUNDARIES
        while word and graph.words[word] not in boundaries:
            if self._is_function_word(word):
                yield word
                if graph.words[word] == "to" and word - 1 not in self.operators:  # not "have to"
                    return
                word -= 1
            elif phrase := self._phrase_around(word):
                word = min(word, graph.firsts[phrase]) - 1
                if graph.kinds[phrase] in NOMINAL:  # a comma before the subject ends another clause
                    boundaries |= {",", ":"}
            else:
                return

    def _is_function_word(self, word: int) -> bool:
        graph = self.graph
        if graph.words[word] in english.MODALS and graph.tags[word] in ("MD", ""):
            return True
        if graph.is_loose(word):
            return graph.words[word] != "of" and graph.tags[word] != "POS"
        if word in self.operators:
            return graph.kinds[word] != "preposition"
        # "Do not" and "no longer" are one node each.
        whole = next((e.head for e in graph.incoming[word] if e.label == "mwe"), word)
        is_own = whole in self.operators or graph.parents[whole] in self.operators
        return is_own and graph.kinds[whole] == "adverb"

    def _phrase_around(self, word: int) -> int:
        """The head of the predicate's phrase that contains this word, or ROOT if none does."""
        parents = self.graph.parents
        while word != ROOT and parents.get(word) not in self.operators:
            word = parents.get(word, ROOT)
        return word


def _modal(form: str, following: str) -> str:
    if form in english.MODALS - {"ought"}:
        return english.FULL_FORMS.get(form, form)
    stem = {"has": "have", "had": "have", "needs": "need", "needed": "need"}.get(form, form)
    return f"{stem} to" if following == "to" else stem
