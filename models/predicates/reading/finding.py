"""Reading the predicates off a DM graph."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.predicates.reading import circumstances, english, scope
from sdp_gnn.models.predicates.reading.graph import Graph, is_coordination
from sdp_gnn.models.predicates.reading.heads import place_subject, predicate_kind
from sdp_gnn.models.predicates.reading.lemmas import lemma
from sdp_gnn.models.predicates.reading.phrases import Text, extent
from sdp_gnn.models.predicates.results import Argument, Predicate

_ROLE_OF_LABEL = {"temp": "when", "manner": "how", "subord": "other"}
_MARKERS = circumstances.PREPOSITIONS | {"that"}


class Finder:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.text = Text(graph.sentence)
        self.heads = {word: kind for word in graph.parents if (kind := predicate_kind(graph, word))}

    def predicates(self) -> list[Predicate]:
        return [self._predicate(word) for word in sorted(self.heads)]

    def _predicate(self, word: int) -> Predicate:
        graph, token = self.graph, self.graph.sentence.tokens[word - 1]
        negated, modals = scope.mood(graph, word)
        arguments = {}
        subject = place_subject(graph, word)
        for edge in [subject] if subject else graph.arguments(word):
            for path in self._conjuncts(edge):
                argument = self._argument(word, path)
                if argument.position != word:  # a parser's cycle can lead back
                    arguments[argument.role, argument.position] = argument
                negated |= path[-1].label == "_nor_c"
        modifiers = {modifier.position: modifier for modifier in self._modifiers(word)}
        return Predicate(
            word=token.form,
            position=word,
            lemma=lemma(graph, word),
            kind=self.heads[word],
            frame=token.frame,
            span=self.text.span(word, word),
            negated=negated,
            modals=modals,
            arguments=tuple(arguments[key] for key in sorted(arguments)),
            modifiers=tuple(modifiers[key] for key in sorted(modifiers) if key != word),
        )

    def _splits(self, word: int) -> list[Edge]:
        """The edges to the conjuncts after a word. "Marks & Spencer" is one name."""
        return [
            edge
            for one in scope.downwards(self.graph, word)
            for edge in self.graph.outgoing[one]
            if is_coordination(edge)
            and edge.label not in english.UNSPLIT
            and "&" not in self.graph.words[edge.head : edge.dependent]
        ]

    def _conjuncts(self, edge: Edge) -> list[list[Edge]]:
        """The path to each conjunct of an argument. DM's edge reaches only the first."""
        # In "red wine and cheese" and "wine that I like and cheese", the cheese is not meant.
        is_inside = edge.dependent in self.graph.ancestors(edge.head)
        paths, seen = [[edge]], {edge.head, edge.dependent}
        for path in paths:
            for split in self._splits(path[-1].dependent):
                if split.dependent not in seen and not (is_inside and edge.head < split.dependent):
                    seen.add(split.dependent)
                    paths.append([*path, split])
        return paths

    def _argument(self, predicate: int, path: list[Edge]) -> Argument:
        graph, start = self.graph, path[-1].dependent
        conjuncts = {edge.dependent for edge in self._splits(start)}
        roots, role = scope.downwards(graph, start), path[0].label
        is_preposition = graph.kinds[roots[-1]] == "preposition" and roots[-1] not in self.heads
        if is_preposition and (complement := graph.edge(roots[-1], "ARG2")):  # "put it on the mat"
            marker = graph.name(roots[-1])
            roots += scope.downwards(graph, complement.dependent)
            phrase = self._phrase(predicate, role, roots, [*path, complement], conjuncts)
            return replace(phrase, marker=marker)
        return self._phrase(predicate, role, roots, path, conjuncts)

    def _modifiers(self, predicate: int) -> Iterator[Argument]:
        graph = self.graph
        kinds = ["preposition"] if graph.kinds[predicate] == "noun" else ["preposition", "adverb"]
        for target in scope.upwards(graph, predicate):
            for edge in graph.incoming[target]:
                word = edge.head
                is_adjunct = edge.label == "ARG1" and graph.kinds[word] in kinds
                if is_adjunct and not (word in self.heads or scope.is_negator(graph, word)):
                    yield self._modifier(predicate, edge, graph.edge(word, "ARG2"))
                elif edge.label in ("loc", *_ROLE_OF_LABEL):
                    yield self._modifier(predicate, edge, None)

    def _modifier(self, predicate: int, edge: Edge, complement: Edge | None) -> Argument:
        graph = self.graph
        if complement is None:
            role = _ROLE_OF_LABEL.get(edge.label) or circumstances.word_role(
                graph.name(edge.head), graph.frames[edge.head]
            )
            if role == "other" and edge.label == "loc" and edge.head in graph.ancestors(predicate):
                role = "where"  # "the town where I live"
            return replace(self._phrase(predicate, role, [edge.head], [edge]), marker=None)
        roots = scope.downwards(graph, complement.dependent)
        marker, head = graph.name(edge.head), roots[-1]
        is_clause = graph.kinds[head] not in ("noun", "other", "adverb")
        if is_clause:
            role = circumstances.clause_role(marker, graph.words[head])
        else:
            verb = lemma(graph, predicate)
            role = circumstances.phrase_role(marker, graph.words[head], graph.frames[head], verb)
        # What hangs from a conjunction belongs to the whole sentence, as "But" in "But if…".
        barred = set(graph.children[edge.head] if is_clause else ()) - {*graph.parts(edge.head)}
        if roots[0] not in graph.ancestors(edge.head):  # not so in "the pen with which I write"
            roots.insert(0, edge.head)
        phrase = self._phrase(predicate, role, roots, [edge, complement], barred)
        return replace(phrase, marker=marker)

    def _phrase(
        self,
        predicate: int,
        role: str,
        roots: list[int],
        path: list[Edge],
        barred: set[int] | None = None,
    ) -> Argument:
        """The phrase under `roots`, whose last is its head, less the predicate's own branch."""
        graph, head = self.graph, roots[-1]
        roots = [root for root in roots if root != predicate]
        barred = {predicate, *graph.ancestors(predicate), *(barred or ())}
        is_clause = self.heads.get(head, "noun") != "noun"
        if is_clause:  # the tree gives a shared argument to only one of its predicates
            taken = barred.union(graph.ancestors(head))
            taken.update(edge.dependent for edge in graph.arguments(predicate))
            roots += [e.dependent for e in graph.arguments(head) if e.dependent not in taken]
        first, last = extent(graph, head, roots, barred, is_clause=is_clause)
        if predicate < head and head in graph.ancestors(predicate) and not is_clause:
            last = head  # "red" in "a red car on the road" says nothing of the road
        before = graph.words[first - 1]
        probabilities = [edge.probability for edge in path if edge.probability is not None]
        return Argument(
            role=role,
            word=graph.sentence.tokens[head - 1].form,
            position=head,
            text=self.text.quote(first, last),
            span=self.text.span(first, last),
            probability=prod(probabilities) if probabilities else None,
            marker=before if graph.is_loose(first - 1) and before in _MARKERS else None,
            predicate=head if is_clause else None,
        )
