"""A DM graph, indexed for reading: each word's edges and kind, and a tree of its phrases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from heapq import heappop, heappush
from itertools import takewhile
from operator import itemgetter

from sdp_gnn.data_utils.codecs.words import SUPERSCRIPT_DIGITS
from sdp_gnn.data_utils.sentence import ROOT, Edge, Sentence, reach
from sdp_gnn.models.events.reading.english import MODALS
from sdp_gnn.models.events.results import ROLES

NOMINAL = ("noun", "other")
PHRASAL = (*NOMINAL, "adverb")  # the kinds of word that head no clause

_KIND_OF_FRAME = {
    "modal": r"v_q?modal:",
    "verb": r"v[_:]|ellipsis_ref",
    "adverb": r"a(_[^:]*)?:.-e|neg:|polite:|x:e-u$",
    "adjective": r"a[_:]",
    "preposition": r"p:|x:e-.-.",
    "conjunction": r"c[_:]",
    "other": r"q[_:]|(card|ord|comp|superl|much-many_a|little-few_a|generic_verb):",
    "noun": r".",
}
_KIND_OF_TAG = {
    "modal": r"MD",
    "verb": r"VB|VERB|AUX",
    "adverb": r"RB|RP|WRB|UH|ADV|INTJ",
    "adjective": r"JJ|ADJ",
    "preposition": r"IN|TO|ADP|SCONJ",
    "conjunction": r"CC",
    "noun": r"NN|PRP|WP|NOUN|PROPN|PRON|\$",
    "other": r"CD|P?DT|WDT|NUM|DET",
}
_BY_FRAME, _BY_TAG = (
    re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in table.items()))
    for table in (_KIND_OF_FRAME, _KIND_OF_TAG)
)


@lru_cache(maxsize=1024)
def is_coordination(label: str) -> bool:
    return label == "conj" or (label.startswith("_") and label.endswith("_c"))


@lru_cache(maxsize=1024)
def kind_of_tag(tag: str | None) -> str | None:
    return (found := _BY_TAG.match(tag or "")) and found.lastgroup


@lru_cache(maxsize=4096)
def _kind(frame: str, tag: str) -> str:
    """A word's class, judged by its frame, or else by its tag."""
    by_tag = kind_of_tag(tag)
    if not (found := _BY_FRAME.match(frame)):
        return by_tag or "noun"
    # Adjectives and adverbs have the same frames, so the tag decides. A word that modifies a
    # clause, as in "of course", is an adjective only if it is tagged as one or has no usable tag.
    fitting = ("adjective", None) + ("verb", "noun") * ("e-h" not in frame)
    is_adverb = found.lastgroup == "adjective" and by_tag not in fitting
    return "adverb" if is_adverb else str(found.lastgroup)


@lru_cache(maxsize=4096)
def plain(form: str) -> str:
    """In lower case, with straight apostrophes, and without the mark of a footnote."""
    return (form.rstrip(SUPERSCRIPT_DIGITS) or form).lower().replace("’", "'")


class DmGraph:
    """Lists are indexed by position, with an empty entry before the first word and after the last.

    A loose word has no edge, as "of", "who", auxiliaries and punctuation usually do in DM.
    """

    def __init__(self, sentence: Sentence, kinds: Mapping[int, str] | None = None) -> None:
        self.sentence = sentence
        self.positions = range(1, len(sentence) + 1)
        self.words = ["", *map(plain, sentence.forms), ""]
        self.tags = ["", *[token.tag or "" for token in sentence.tokens], ""]
        self.frames = ["", *[token.frame or "" for token in sentence.tokens], ""]
        self.outgoing: list[list[Edge]] = [[] for _ in self.words]
        self.incoming: list[list[Edge]] = [[] for _ in self.words]
        for edge in sorted(sentence.edges, key=itemgetter(0, 1, 2)):
            if edge.head not in (ROOT, edge.dependent) and edge.label != "orphan":
                self.outgoing[edge.head].append(edge)
                self.incoming[edge.dependent].append(edge)
        self.kinds = list(map(_kind, self.frames, self.tags))
        for word, kind in (kinds or {}).items():
            self.kinds[word] = kind
        self.modals = [
            n for n, x in enumerate(self.words) if x in MODALS or self.kinds[n] == "modal"
        ]
        heads = [word for word in self.positions if self.outgoing[word]]
        self.coordinations = [  # from the last head to the first
            e for word in reversed(heads) for e in self.outgoing[word] if is_coordination(e.label)
        ]
        self.parents = self._tree(heads)
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        self.depths = [0] * len(self.words)
        for word, parent in self.parents.items():
            self.children[parent].append(word)
            self.depths[word] = self.depths[parent] + 1
        self.firsts = list(range(len(self.words)))  # the first word of each subtree
        for word, parent in reversed(self.parents.items()):
            self.firsts[parent] = min(self.firsts[parent], self.firsts[word])
        self.scopes = {word: scope for word in heads if (scope := self._scope(word))}
        self.operators: dict[int, list[int]] = {}  # the inverse of `scopes`
        for word, scope in self.scopes.items():
            self.operators.setdefault(scope.dependent, []).append(word)

    def is_loose(self, word: int) -> bool:
        return word not in self.parents and word in self.positions

    def edge(self, head: int, label: str) -> Edge | None:
        for edge in self.outgoing[head]:
            if edge.label == label:
                return edge
        return None

    def arguments(self, head: int) -> list[Edge]:
        return [edge for edge in self.outgoing[head] if edge.label in ROLES]

    def parts(self, word: int) -> list[int]:
        """The word, with the rest of its multiword expression."""
        return sorted({word, *(e.dependent for e in self.outgoing[word] if e.label == "mwe")})

    def name(self, word: int) -> str:
        if not self.edge(word, "mwe"):
            return self.words[word]
        return " ".join(self.words[part] for part in self.parts(word))

    def ancestors(self, word: int) -> Iterator[int]:
        while word := self.parents.get(word, ROOT):
            yield word

    def downwards(self, word: int) -> list[int]:
        """Follow operators down from a word to the word that they apply to, which comes last. For
        "not" in "could not come", this gives "not", "could" and "come"."""
        found = [word]
        while (edge := self.scopes.get(found[-1])) and edge.dependent not in found:
            found.append(edge.dependent)
        return found

    def upwards(self, predicate: int) -> list[int]:
        """The predicate, then the operators over it."""
        if predicate not in self.operators:
            return [predicate]
        return reach([predicate], lambda word: self.operators.get(word, ()))

    def conjunction(self, edge: Edge) -> str:
        """The conjunction of a coordination edge. The sentence's own "or", "nor", "not" or "&" is
        trusted over the edge's label, which a parser may get wrong."""
        if edge.head < edge.dependent:
            before = range(min(self.firsts[edge.dependent], edge.dependent) - 1, edge.head, -1)
            for word in takewhile(self.is_loose, before):
                is_denial = self.words[word] == "not" and self.kinds[edge.dependent] in NOMINAL
                if is_denial or self.words[word] in ("nor", "or", "&"):
                    return self.words[word]
        return edge.label.removeprefix("_").removesuffix("_c").replace("+", " ")

    def _scope(self, word: int) -> Edge | None:
        """The edge from an operator to what it stands over. None for any other word."""
        if negation := self.edge(word, "neg"):
            return negation
        kind, frame = self.kinds[word], self.frames[word]
        if kind not in ("conjunction", "modal", "adverb", "preposition"):
            return None
        first, second = self.edge(word, "ARG1"), self.edge(word, "ARG2")
        if kind == "conjunction":
            return second
        if first is None or (self.kinds[first.dependent] in NOMINAL and kind != "modal"):
            return None
        if kind == "preposition" and not frame:
            return first if second and self.kinds[second.dependent] not in NOMINAL else None
        return first if kind == "modal" or not frame or "-h" in frame else None

    def _tree(self, heads: list[int]) -> dict[int, int]:
        """Each word's parent in a tree that grows from the top, so that subtrees are phrases.

        Edges are followed forwards while any is left, which places the arguments. Then one is
        followed backwards, to a modifier. A verb or adjective comes last, since it is a relative
        clause only if nothing else leads to it.
        """
        kinds, incoming = self.kinds, self.incoming
        heads = sorted(heads, key=lambda word: (kinds[word] != "verb", len(incoming[word])))
        parents: dict[int, int] = {}
        for root in self.sentence.tops + heads:
            waiting = [(0, 0, 0, root, ROOT)]  # rank, depth, distance, word, parent
            while waiting:
                _, depth, _, word, parent = heappop(waiting)
                if word in parents:
                    continue
                parents[word] = parent
                for _, other, _, _ in self.outgoing[word]:
                    if other not in parents:
                        heappush(waiting, (0, depth + 1, abs(other - word), other, word))
                for other, _, label, _ in incoming[word]:
                    if other not in parents:
                        rank = 2 if label in ROLES and kinds[other] in ("verb", "adjective") else 1
                        heappush(waiting, (rank, depth + 1, abs(other - word), other, word))
        return parents
