"""The run of words that an argument covers, and its text."""

import re
from collections.abc import Collection, Iterable

from sdp_gnn.data_utils.codecs.words import find_words
from sdp_gnn.data_utils.sentence import Sentence, reach
from sdp_gnn.models.events.reading import english
from sdp_gnn.models.events.reading.graph import NOMINAL, DmGraph

_PAIRS = {"(": ")", "[": "]", "“": "”", "``": "''", "-lrb-": "-rrb-", '"': '"'}
_MARKS = {*_PAIRS, *_PAIRS.values()}
_CLAUSE_OPENERS = english.AUXILIARIES | {"to", "there", "it", "if", "whether"}
# Text with ligatures, entities, broken words or several lines may differ from the parsed words.
_TYPESET = re.compile(r"[ﬀ-ﬆ\xad\f\r\n]|[-‐]\s|  |&#?\w++;")


def extent(
    graph: DmGraph, head: int, roots: Iterable[int], barred: Collection[int], *, is_clause: bool
) -> tuple[int, int]:
    """The first and last word of the phrase around `head`. Its members are the subtrees at `roots`,
    without the subtrees at `barred`.

    The phrase extends across loose words and stops at any other word, so it is always contiguous.
    """
    members = set(reach(roots, lambda word: (c for c in graph.children[word] if c not in barred)))
    ends = []
    for step in (-1, 1):
        end = word = head
        while (word := word + step) in members or graph.is_loose(word):
            end = word if word in members else end
        ends.append(end)
    first, last = ends
    while graph.is_loose(first - 1) and _opens(graph, first - 1, is_clause):
        first -= 1
    if is_clause and particle(graph, head) == last + 1 and last + 1 not in barred:
        last += 1
    return balanced(graph, first, last)


def particle(graph: DmGraph, verb: int) -> int | None:
    """The "up" of "gave it up", which DM records only in the verb's frame."""
    if graph.kinds[verb] != "verb":
        return None
    if "RP" not in graph.tags and english.WORDS["particles"].isdisjoint(graph.words):
        return None
    objects = [e.dependent for e in graph.arguments(verb) if graph.kinds[e.dependent] in NOMINAL]
    passed = set(reach(objects, graph.children.__getitem__))
    word = verb + 1
    while word in passed or graph.tags[word].startswith(("DT", "NN", "PRP")):
        word += 1
    if graph.tags[word] == "RP":
        return None if graph.edge(word, "ARG2") else word
    is_particle = graph.is_loose(word) and graph.words[word] in english.WORDS["particles"]
    return word if is_particle else None


def _opens(graph: DmGraph, word: int, is_clause: bool) -> bool:
    form = graph.words[word]
    if form in english.WORDS["openers"] or graph.frames[word] == "x:e-u":
        return True
    return is_clause and form in _CLAUSE_OPENERS


def balanced(graph: DmGraph, first: int, last: int) -> tuple[int, int]:
    """Widen a phrase to include each bracket or quotation mark whose partner is inside it."""
    if _MARKS.isdisjoint(graph.words[first : last + 1]):
        return first, last

    def is_at(word: int, *marks: str) -> bool:
        return graph.is_loose(word) and graph.words[word] in marks

    for opening, closing in _PAIRS.items():
        inside = graph.words[first : last + 1]
        surplus = inside.count(opening) - inside.count(closing)
        is_odd = opening == closing and inside.count(opening) % 2 == 1
        after = last + 1 + is_at(last + 1, ",", ".", "!", "?")
        if (surplus > 0 or is_odd) and is_at(after, closing):
            return balanced(graph, first, after)
        if (surplus < 0 or is_odd) and is_at(first - 1, opening):
            return balanced(graph, first - 1, last)
    return first, last


class Text:
    """Quotes a sentence's words as its text spells them."""

    def __init__(self, sentence: Sentence) -> None:
        self.forms = sentence.forms
        self.text, self.offset = sentence.text, sentence.offset
        self.spans = [token.span for token in sentence.tokens if token.span]
        if len(self.spans) < len(sentence):
            self.text = self.text or " ".join(self.forms)
            found = find_words(self.forms, self.text)
            self.spans = [(self.offset + start, self.offset + end) for start, end in found]
        elif self.spans and self.spans[-1][1] > self.offset + len(self.text or ""):
            self.text = None  # CoNLL-U collapsed the text's white space, so the spans do not fit it

    def span(self, first: int, last: int) -> tuple[int, int] | None:
        return (self.spans[first - 1][0], self.spans[last - 1][1]) if self.spans else None

    def quote(self, first: int, last: int) -> str:
        span = self.span(first, last)
        quoted = self._characters(*span) if span and span[0] >= self.offset else ""
        if not quoted:
            return " ".join(self.forms[first - 1 : last])
        return self._mended(first, last) if _TYPESET.search(quoted) else quoted

    def whole(self) -> str:
        """The sentence, for people to read."""
        text = self.text or " ".join(self.forms)
        return self.quote(1, len(self.forms)) if _TYPESET.search(text) else text

    def _mended(self, first: int, last: int) -> str:
        """The words as the model read them, without page numbers or a list's other items."""
        parts, done = [], self.spans[first - 1][0]
        for form, (start, end) in zip(
            self.forms[first - 1 : last], self.spans[first - 1 : last], strict=True
        ):
            if start >= done:  # the words of a multiword token may share their span
                word = self._characters(start, end)
                parts += [" " * (start > done), form if _TYPESET.search(word) else word]
            done = end
        return "".join(parts)

    def _characters(self, start: int, end: int) -> str:
        return (self.text or "")[start - self.offset : end - self.offset]
