"""Enhanced UD labels without their lexical part.

In `obl:because_of` or `conj:and`, the subtype only repeats a function word of the sentence. Such a
subtype is called a marker. A parser learns `obl:<marker>` instead, and the marker is restored
afterwards from the function words in the predicted graph.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from sdp_gnn.data_utils.sentence import Edge, Sentence, reach, tree_edges

PLACEHOLDER = "<marker>"

# The relations that UD lexicalises, and the relations by which their function words attach.
_MARKED_BY = {
    "obl": ("case", "mark"),
    "nmod": ("case", "mark"),
    "acl": ("mark", "case"),
    "advcl": ("mark", "case"),
    "conj": ("cc",),
}
# A subtype counts as a marker if it repeats a function word on at least this share of its edges.
# The `poss` of `nmod:poss` never does.
_MIN_SPELT_SHARE = 0.25
_IN_LABELS = ("Ll", "Lm", "Lo", "Mc", "Me", "Mn")  # the Unicode categories that UD allows in labels

Phrase = tuple[int, ...]  # the positions of a function word and of its `fixed` dependents


@dataclass(frozen=True)
class LabelLexicon:
    """Which subtypes are markers, and which marker the function words at an edge stand for."""

    markers: frozenset[str]
    # From a lower-case phrase to its marker. Where an edge has several phrases, the key joins them
    # with tabs.
    marker_of: Mapping[str, str]
    # For each phrase, the smoothed share of cases in which it gave the marker when its edge had
    # other phrases too.
    reliability: Mapping[str, float]

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> "LabelLexicon | None":
        """Learn from gold graphs. None if their labels are not lexicalised."""
        examples = [example for sentence in sentences for example in _examples(sentence)]
        seen = Counter(subtype for subtype, _, _ in examples)
        spelt = Counter(subtype for subtype, _, source in examples if source is not None)
        markers = frozenset(s for s in spelt if spelt[s] >= _MIN_SPELT_SHARE * seen[s])
        if not markers:
            return None

        votes: dict[str, Counter[str]] = defaultdict(Counter)
        contests: Counter[str] = Counter()
        wins: Counter[str] = Counter()
        for marker, phrases, source in examples:
            if marker not in markers or not phrases:
                continue
            votes["\t".join(phrases)][marker] += 1
            if len(phrases) > 1 and source is not None:
                votes[source][marker] += 1
                contests.update(phrases)
                wins[source] += 1
        return cls(
            markers,
            marker_of={key: counts.most_common(1)[0][0] for key, counts in votes.items()},
            reliability={phrase: (wins[phrase] + 1) / (n + 2) for phrase, n in contests.items()},
        )

    def strip(self, sentence: Sentence) -> Sentence:
        """The sentence with the placeholder in place of each marker."""
        return _relabelled(sentence, lambda edge: self._stripped(edge.label))

    def restore(self, sentence: Sentence) -> Sentence:
        """The sentence with each placeholder filled, or dropped if no function word is attached.

        Only the word forms and the edges are read.
        """
        graph = _Graph(sentence)

        def restored(edge: Edge) -> str:
            if PLACEHOLDER not in edge.label:
                return edge.label
            marker = self._marker([graph.text(phrase) for phrase in graph.phrases(edge)])
            return edge.label.replace(f":{PLACEHOLDER}", f":{marker}" if marker else "")

        return _relabelled(sentence, restored)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"markers": sorted(self.markers)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "LabelLexicon":
        return cls(frozenset(saved["markers"]), saved["marker_of"], saved["reliability"])

    def _stripped(self, label: str) -> str:
        for subtype in _subtypes(label):
            if subtype in self.markers:
                parts = label.split(":")
                parts[parts.index(subtype, 1)] = PLACEHOLDER
                return ":".join(parts)
        return label

    def _marker(self, phrases: list[str]) -> str | None:
        if not phrases:
            return None
        if (together := "\t".join(phrases)) in self.marker_of:
            return self.marker_of[together]
        best = max(reversed(phrases), key=lambda phrase: self.reliability.get(phrase, 0.5))
        if best in self.marker_of:
            return self.marker_of[best]
        is_words = all(unicodedata.category(c) in _IN_LABELS for c in best.replace(" ", ""))
        return "_".join(best.split()) if is_words else None


def without_empty_nodes(sentence: Sentence) -> Sentence:
    """Replace each edge from an empty node with its dependent's edge in the basic tree."""
    if not sentence.extras.empty_node_edges:
        return sentence
    orphans = {word for _, word, _ in sentence.extras.empty_node_edges}
    joined = {edge[:2] for edge in sentence.edges}
    added = [e for e in tree_edges(sentence) if e.dependent in orphans and e[:2] not in joined]
    return sentence.with_graph([*sentence.edges, *added])


class UdGraph:
    """An enhanced graph, indexed by position. A relation is a label without its subtypes."""

    def __init__(self, sentence: Sentence) -> None:
        self.tokens = dict(enumerate(sentence.tokens, start=1))
        self.outgoing: dict[int, list[Edge]] = defaultdict(list)
        self.incoming: dict[int, list[Edge]] = defaultdict(list)
        for edge in sentence.edges:
            self.outgoing[edge.head].append(edge)
            self.incoming[edge.dependent].append(edge)

    def dependents(self, head: int, *relations: str) -> list[int]:
        edges = self.outgoing[head]
        return sorted({edge.dependent for edge in edges if relation_of(edge.label) in relations})

    def heads(self, word: int, *relations: str) -> list[int]:
        return [edge.head for edge in self.incoming[word] if relation_of(edge.label) in relations]


class _Graph(UdGraph):
    """Finds the function words that may have given an edge its marker."""

    def text(self, phrase: Phrase) -> str:
        return " ".join(self.tokens[position].form.lower() for position in phrase)

    def spellings(self, phrase: Phrase) -> set[str]:
        """The markers that the phrase spells, by its forms or by its lemmas."""
        tokens = [self.tokens[position] for position in phrase]
        lemmas = " ".join(token.lemma or token.form for token in tokens).lower()
        return {text.replace(" ", "_") for text in (self.text(phrase), lemmas)}

    def phrases(self, edge: Edge) -> list[Phrase]:
        """The function words of the nearest word that has any, in sentence order."""
        relations = _MARKED_BY.get(relation_of(edge.label), ())
        for word in self._bearers(edge):
            if found := self.dependents(word, *relations):
                return [(start, *self.dependents(start, "fixed")) for start in found]
        return []

    def _bearers(self, edge: Edge) -> Iterator[int]:
        """The words to which the edge's function word may be attached, the likeliest first."""
        word = edge.dependent
        if relation_of(edge.label) == "conj":  # "A, B and C": B takes the conjunction of C
            conjuncts = self.dependents(edge.head, "conj")
            yield from (other for other in conjuncts if other >= word)
            yield from (other for other in reversed(conjuncts) if other < word)
            return
        # "the house in which I live": the edge from "live" goes to "house", "in" hangs on "which"
        yield from (p for p in self.dependents(word, "ref") if self._is_inside(edge.head, word))
        yield word
        # "in A and B": B takes the preposition of A
        yield from self.heads(word, "conj")

    def _is_inside(self, word: int, noun: int) -> bool:
        """Whether `word` lies in a relative clause on `noun`."""

        def below(head: int) -> list[int]:
            return [e.dependent for e in self.outgoing[head] if head != noun or ":relcl" in e.label]

        return word in reach([noun], below)


def relation_of(label: str) -> str:
    return label.partition(":")[0]


def _subtypes(label: str) -> list[str]:
    """The label's subtypes that may be markers. A path such as `conj:and>obj` has none."""
    relation, *subtypes = label.split(":")
    return subtypes if relation in _MARKED_BY and ">" not in label else []


def _examples(sentence: Sentence) -> Iterator[tuple[str, list[str], str | None]]:
    """For each subtype on an edge: the subtype, the edge's phrases, and the phrase that the subtype
    repeats, or None if it repeats none."""
    edges = [edge for edge in sentence.edges if _subtypes(edge.label)]
    if not edges:
        return
    graph = _Graph(sentence)
    for edge in edges:
        phrases = graph.phrases(edge)
        for subtype in _subtypes(edge.label):
            sources = (graph.text(p) for p in phrases if subtype in graph.spellings(p))
            yield subtype, [graph.text(phrase) for phrase in phrases], next(sources, None)


def _relabelled(sentence: Sentence, label_of: Callable[[Edge], str]) -> Sentence:
    """Give each edge the label `label_of(edge)`. Of edges that become equal, the first is kept."""
    edges: dict[tuple[int, int, str], Edge] = {}
    for edge in sentence.edges:
        label = label_of(edge)
        edges.setdefault((edge.head, edge.dependent, label), edge._replace(label=label))
    return replace(sentence, edges=tuple(edges.values()))
