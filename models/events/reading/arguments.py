"""A predicate's arguments and modifiers, as the edges of a DM graph give them."""

from collections.abc import Set
from math import prod
from typing import Any, NamedTuple

from sdp_gnn.data_utils.sentence import Edge
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.circumstances import bare_role, marked_role
from sdp_gnn.models.events.reading.clauses import Clause
from sdp_gnn.models.events.reading.graph import NOMINAL, PHRASAL, DmGraph
from sdp_gnn.models.events.reading.lemmas import lemma
from sdp_gnn.models.events.reading.phrases import Text, extent
from sdp_gnn.models.events.reading.selection import Selection
from sdp_gnn.models.events.results import ROLES, Argument

MARKERS = english.PREPOSITIONS | {"that"}


class Sketch(NamedTuple):
    """A phrase whose extent is not yet worked out. It is made of the subtrees at `roots`, without
    those at `barred`. Its head, at `position`, is the last root, and `path` leads to it."""

    role: str
    position: int
    roots: list[int]
    path: list[Edge]
    barred: Set[int]
    marker: str | None = None


def _splitting_edges(graph: DmGraph) -> dict[int, list[Edge]]:
    """The coordination edges at which an argument is split into several, keyed by their head.
    Phrases such as "tea, milk or jam" and "Holt & Sons" name one thing, and stay whole."""
    found: dict[int, list[Edge]] = {}
    joined = set()
    for edge in graph.coordinations:
        is_listed = edge.label == "conj" and edge.dependent in joined
        if is_listed or graph.conjunction(edge) in english.WORDS["joining"]:
            joined.add(edge.head)
        else:
            found.setdefault(edge.head, []).append(edge)
    return found


class EdgeReader:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.graph, self.kinds = selection, selection.graph, selection.kinds
        self.text = Text(self.graph.sentence)
        self._splits = _splitting_edges(self.graph)

    def phrases(self, word: int) -> list[Argument]:
        return [self.phrase(word, one) for one in self.sketches(word)]

    def sketches(self, word: int) -> list[Sketch]:
        found = [self.argument(path) for e in self._edges(word) for path in self._conjuncts(e)]
        edges = Clause(self.graph, word).modifiers()
        found += [self._modifier(word, edge) for edge in edges if self._is_shown(word, edge)]
        return [one for one in found if one.position != word]  # a cycle leads back

    def splits(self, word: int) -> list[Edge]:
        """The edges to the conjuncts after a word."""
        if not self._splits:
            return []
        return [edge for one in self.graph.downwards(word) for edge in self._splits.get(one, ())]

    def is_denied(self, edge: Edge) -> bool:
        return self.graph.conjunction(edge) in english.WORDS["denying"]

    def _edges(self, word: int) -> list[Edge]:
        graph = self.graph
        edges = graph.arguments(word)
        if self.kinds[word] == "noun":
            is_event = word in self.selection.stances or word in self.selection.spans
            return self._nominal_edges(word, edges) if is_event else edges
        if not edges and (place := graph.edge(word, "loc")) and self.kinds[word] == "adjective":
            return [place._replace(label="ARG1")]  # "Ana is here"
        if self.kinds[word] == "verb" and not (clause := Clause(graph, word)).is_finite():
            role = "ARG2" if clause.is_passive() else "ARG1"
            controller = None if graph.edge(word, role) else self._controller(clause)
            if controller and all(edge.dependent != controller for edge in edges):
                edges.append(Edge(word, controller, role))
        return edges

    def _nominal_edges(self, noun: int, edges: list[Edge]) -> list[Edge]:
        """A noun's argument edges, renumbered as a verb's would be. In "Alder's sale of tea", DM
        makes the tea ARG1, whereas our ARG1 is the doer, Alder."""
        graph = self.graph
        incoming = graph.incoming[noun]
        agents = (graph.edge(e.head, "ARG2") for e in incoming if graph.words[e.head] == "by")
        doers = [edge._replace(head=noun, label="ARG1") for edge in agents if edge]
        role = "ARG2" if doers else "ARG1"
        doers += [Edge(noun, e.head, role, e.probability) for e in incoming if e.label == "poss"]
        return [e._replace(label="ARG2") if e.label == "ARG1" else e for e in edges] + doers

    def _controller(self, clause: Clause) -> int | None:
        """The understood subject of a gerund, participle or infinitive for which DM gives none."""
        graph, link = self.graph, clause.link()
        if link is None or link.kind == "conjunct":
            return None
        is_infinitive, label = graph.tags[clause.word] == "VB", link.edge and link.edge.label
        if graph.kinds[link.host] in NOMINAL:  # "their wish to stay"
            owners = (edge.head for edge in graph.incoming[link.host] if edge.label == "poss")
            return next(owners, None) if is_infinitive else None
        is_blamed = link.edge and graph.words[link.edge.head] == "for"  # "fined them for speeding"
        if (is_blamed or label == "ARG3") and (other := graph.edge(link.host, "ARG2")):
            return other.dependent
        is_free = label == "ARG1" or lemma(graph, link.host) in english.WORDS["uncontrolling"]
        if link.kind == "complement" and is_free:
            return None
        # The subject of a passive is no doer in "was cut to save money" or "are banned: smoking".
        host = Clause(graph, link.host)
        is_item = clause.word == link.host + 1 or ":" in graph.words[link.host : clause.word]
        if (is_infinitive or is_item) and host.is_passive():
            return None
        subject = host.subject()
        return subject if subject and graph.kinds[subject] in NOMINAL else None

    def _conjuncts(self, edge: Edge) -> list[list[Edge]]:
        """The path of edges to each conjunct of an argument. DM's own edge reaches only the
        first."""
        paths, seen = [[edge]], {edge.head, edge.dependent}
        for path in paths:
            for split in self.splits(path[-1].dependent):
                # In "red wine and cheese" and "wine that I like and cheese", the predicate applies
                # only to the wine.
                is_inside = edge.dependent in self.graph.ancestors(edge.head)
                is_beyond = is_inside and edge.head < split.dependent
                if not (split.dependent in seen or is_beyond or self.is_denied(split)):
                    seen.add(split.dependent)
                    paths.append([*path, split])
        return paths

    def argument(self, path: list[Edge]) -> Sketch:
        graph, start = self.graph, path[-1].dependent
        conjuncts = {edge.dependent for edge in self.splits(start)}
        roots, role = graph.downwards(start), path[0].label
        is_preposition = graph.kinds[roots[-1]] == "preposition" and roots[-1] not in self.kinds
        if is_preposition and (complement := graph.edge(roots[-1], "ARG2")):  # "put it on the mat"
            marker = graph.name(roots[-1])
            roots += graph.downwards(complement.dependent)
            return Sketch(role, roots[-1], roots, [*path, complement], conjuncts, marker)
        return Sketch(role, roots[-1], roots, path, conjuncts)

    def _is_shown(self, predicate: int, edge: Edge) -> bool:
        """Whether the edge's head is listed among the predicate's modifiers."""
        graph, word = self.graph, edge.head
        if edge.label != "ARG1":
            return not (word == 1 and graph.words[word][:1].isdigit())  # an item's number
        if word in self.kinds or graph.edge(word, "neg") or graph.name(word) in english.NEVER:
            return False
        is_taken = graph.kinds[word] == "adverb" or graph.words[word] in ("by", "of")
        return not (is_taken and self.kinds[predicate] == "noun")

    def _modifier(self, predicate: int, edge: Edge) -> Sketch:
        graph = self.graph
        if edge.label != "ARG1" or not (complement := graph.edge(edge.head, "ARG2")):
            return Sketch(bare_role(graph, predicate, edge), edge.head, [edge.head], [edge], set())
        roots = graph.downwards(complement.dependent)
        marker, head = graph.name(edge.head), roots[-1]
        is_clause = graph.kinds[head] not in PHRASAL
        # Other words that hang from a conjunction, such as "But" in "But if…", belong to the whole
        # sentence and not to this phrase.
        barred = set(graph.children[edge.head] if is_clause else ()) - {*graph.parts(edge.head)}
        if roots[0] not in graph.ancestors(edge.head):  # not so in "the pen with which I write"
            roots.insert(0, edge.head)
        role = marked_role(graph, predicate, marker, head)
        return Sketch(role, head, roots, [edge, complement], barred, marker)

    def phrase(self, predicate: int, sketch: Sketch) -> Argument:
        """The sketched phrase, without the branch that holds the predicate."""
        graph, (role, head, roots, path, barred, marker) = self.graph, sketch
        roots = [root for root in roots if root != predicate]
        barred = {predicate, *graph.ancestors(predicate), *barred}
        is_clause = self.is_clause(head)
        if is_clause:  # the tree gives a shared argument to only one of its predicates
            taken = barred.union(graph.ancestors(head))
            taken.update(edge.dependent for edge in graph.arguments(predicate))
            roots += [e.dependent for e in graph.arguments(head) if e.dependent not in taken]
        first, last = extent(graph, head, roots, barred, is_clause=is_clause)
        if predicate < head and head in graph.ancestors(predicate) and not is_clause:
            last = head  # "red" in "a red car on the road" says nothing of the road
        before = graph.words[first - 1]
        # Only a phrase after the predicate can have a marker. In "said that Ana left", "that"
        # belongs to "said" and does not mark the subject of "left".
        is_marked = predicate < first and graph.is_loose(first - 1) and before in MARKERS
        is_marked &= role in ROLES
        probabilities = [edge.probability for edge in path if edge.probability is not None]
        probability = prod(probabilities) if probabilities else None
        marker = marker or (before if is_marked else None)
        return self.quoted(role, head, first, last, probability=probability, marker=marker)

    def is_clause(self, head: int) -> bool:
        return self.kinds.get(head, "noun") not in ("noun", "apposition")

    def quoted(self, role: str, head: int, first: int, last: int, **fields: Any) -> Argument:
        return Argument(
            role=role,
            word=self.graph.sentence.tokens[head - 1].form,
            position=head,
            text=self.text.quote(first, last),
            span=self.text.span(first, last),
            predicate=head if head in self.selection.listed and self.is_clause(head) else None,
            **fields,
        )

    def apposition(self, comma: int, edge: Edge) -> list[Argument]:
        """The phrases on either side of the comma, without any relative clause of the whole."""
        graph, found = self.graph, []
        # A name becomes ARG1 even where it comes second, as in "our cook, Ana".
        heads = sorted(edge[:2], key=lambda word: (not graph.tags[word].startswith("NNP"), word))
        for role, head in zip(("ARG1", "ARG2"), heads, strict=True):
            outside = {edge.head, edge.dependent, *graph.ancestors(head)} - {head}
            outside.update(
                one
                for one in graph.children[head]
                if (one < comma) != (head < comma) or (one > head and graph.words[head + 1] == ",")
            )
            first, last = extent(graph, head, [head], outside, is_clause=False)
            ends = (first, min(last, comma - 1)) if head < comma else (max(first, comma + 1), last)
            found.append(self.quoted(role, head, *ends, probability=edge.probability))
        return found
