"""Aligning two tokenisations of one text, as the CoNLL 2018 and IWPT shared tasks do."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from sdp_gnn.data_utils.metrics.counts import Counts
from sdp_gnn.data_utils.sentence import Sentence

Span = tuple[int, int]


class Word(NamedTuple):
    """A word and the characters of its token, which all parts of a multiword token share."""

    start: int
    end: int
    form: str
    is_part: bool
    sentence: int  # counts from 0
    position: int


@dataclass(frozen=True)
class Layout:
    """A corpus as one string with no spaces, and where each of its pieces lies in that."""

    corpus: Sequence[Sentence]
    text: str
    sentences: list[Span]
    tokens: list[Span]
    words: list[Word]

    @classmethod
    def of(cls, corpus: Sequence[Sentence]) -> "Layout":
        pieces, words, bounds, end = [], [], [0], 0
        for number, sentence in enumerate(corpus):
            for form, positions, is_multiword in _tokens(sentence):
                pieces.append(_without_spaces(form))
                start, end = end, end + len(pieces[-1])
                for position in positions:
                    own = sentence.tokens[position - 1].form if is_multiword else pieces[-1]
                    words.append(Word(start, end, own, is_multiword, number, position))
            bounds.append(end)
        tokens = list(pairwise(accumulate(map(len, pieces), initial=0)))
        return cls(corpus, "".join(pieces), list(pairwise(bounds)), tokens, words)


def segmentation_counts(gold: Layout, system: Layout, n_aligned: int) -> dict[str, Counts]:
    return {
        "Tokens": Counts.of(set(gold.tokens), set(system.tokens)),
        "Sentences": Counts.of(set(gold.sentences), set(system.sentences)),
        "Words": Counts(len(gold.words), len(system.words), n_aligned),
    }


def aligned_words(gold: Sequence[Word], system: Sequence[Word]) -> Iterator[tuple[Word, Word]]:
    """Words with the same span or, around multiword tokens, with the same form."""
    g = s = 0
    while g < len(gold) and s < len(system):
        expected, found = gold[g], system[s]
        if expected.is_part or found.is_part:
            in_gold, in_system = _multiword_region(gold, system, g, s)
            yield from _common_subsequence(gold[in_gold], system[in_system])
            g, s = in_gold.stop, in_system.stop
        elif (expected.start, expected.end) == (found.start, found.end):
            yield expected, found
            g, s = g + 1, s + 1
        elif expected.start <= found.start:
            g += 1
        else:
            s += 1


def _multiword_region(
    gold: Sequence[Word], system: Sequence[Word], g: int, s: int
) -> tuple[slice, slice]:
    """The fewest words from `g` and `s` on, out of which no multiword token sticks."""
    opening = gold[g] if gold[g].is_part else system[s]
    end = opening.end
    # A plain word that began before the multiword token lies outside the region.
    first_g, first_s = (
        index + (not word.is_part and word.start < opening.start)
        for index, word in ((g, gold[g]), (s, system[s]))
    )

    def is_inside(word: Word) -> bool:
        return word.start < end if word.is_part else word.end <= end

    g, s = first_g, first_s
    while any(map(is_inside, upcoming := [*gold[g : g + 1], *system[s : s + 1]])):
        word = min(upcoming, key=lambda word: word.start)  # the gold's, in a tie
        if g < len(gold) and word is gold[g]:
            g += 1
        else:
            s += 1
        if word.is_part:
            end = max(end, word.end)
    return slice(first_g, g), slice(first_s, s)


def _common_subsequence(
    gold: Sequence[Word], system: Sequence[Word]
) -> Iterator[tuple[Word, Word]]:
    """The longest one, ignoring case. In a tie the gold's word is the one passed over."""
    same = [[a.form.lower() == b.form.lower() for b in system] for a in gold]
    longest = [[0] * (len(system) + 1) for _ in range(len(gold) + 1)]  # in gold[g:], system[s:]
    for g in reversed(range(len(gold))):
        for s in reversed(range(len(system))):
            longest[g][s] = max(
                longest[g + 1][s + 1] + same[g][s], longest[g + 1][s], longest[g][s + 1]
            )
    g = s = 0
    while g < len(gold) and s < len(system):
        if same[g][s]:
            yield gold[g], system[s]
            g, s = g + 1, s + 1
        elif longest[g + 1][s] == longest[g][s]:
            g += 1
        else:
            s += 1


def _tokens(sentence: Sentence) -> Iterator[tuple[str, range, bool]]:
    """Each token's form, the positions of its words, and whether it has a row of its own."""
    multiwords = {}
    for n_words_before, row in sentence.extras.extra_rows:
        identifier, form, *_ = row.split("\t")
        if last := identifier.partition("-")[2]:
            multiwords[n_words_before + 1] = form, min(int(last), len(sentence))
    first = 1
    while first <= len(sentence):
        form, last_word = multiwords.get(first, (sentence.tokens[first - 1].form, first))
        positions = range(first, max(first, last_word) + 1)
        yield form, positions, first in multiwords
        first = positions.stop


def _without_spaces(form: str) -> str:
    if form.isalnum():
        return form
    return "".join(c for c in form if unicodedata.category(c) != "Zs")
