"""Aligning two tokenisations of one text by their characters, as the CoNLL 2018 and IWPT shared
tasks do, and saying where two texts part."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence

_REMEDY = (
    "Both files must hold the same text, however it is split into words and sentences: "
    "parse the gold file itself, or the text that it was made from."
)
_N_SHOWN = 20
STRETCH = 100  # how many of the sentence starts that both sides share are aligned at once


class Word(NamedTuple):
    """A word and the characters of its token, which all parts of a multiword token share."""

    start: int
    end: int
    form: str
    is_part: bool
    sentence: int  # counts from 0
    position: int


class Layout:
    """Part of a corpus as one string with no spaces, and where each of its pieces lies in that."""

    def __init__(self, corpus: Sequence[Sentence], n_before: int) -> None:
        self.corpus = corpus
        self.n_before = n_before  # sentences in the earlier parts
        self.words: list[Word] = []
        pieces, bounds, end = [], [0], 0
        for number, sentence in enumerate(corpus):
            for form, positions, _ in sentence.written_tokens():
                is_multiword = len(positions) > 1
                pieces.append(_without_spaces(form))
                start, end = end, end + len(pieces[-1])
                for position in positions:
                    own = sentence.tokens[position - 1].form if is_multiword else pieces[-1]
                    self.words.append(Word(start, end, own, is_multiword, number, position))
            bounds.append(end)
        self.text, self.sentences = "".join(pieces), list(pairwise(bounds))
        self.tokens = {(word.start, word.end) for word in self.words}


def stretches(
    gold: Sequence[Sentence], system: Sequence[Sentence]
) -> Iterator[tuple[Layout, Layout]]:
    """Both corpora in parts that hold the same text, since a whole layout takes much memory."""
    ours, theirs = _starts(gold), _starts(system)
    shared = [(number, theirs[start]) for start, number in ours.items() if start in theirs]
    cuts = [(0, 0), *shared[STRETCH::STRETCH], (len(gold), len(system))]
    for (g, s), (next_g, next_s) in pairwise(cuts):
        layouts = Layout(gold[g:next_g], g), Layout(system[s:next_s], s)
        _check_same_text(*layouts)
        yield layouts


def _starts(corpus: Sequence[Sentence]) -> dict[int, int]:
    """By their first character, the sentences whose start no alignment reaches across.

    One that begins with a multiword token is left out, as its region may take in earlier words.
    """
    starts, end = {}, 0
    for number, sentence in enumerate(corpus):
        first = next(sentence.written_tokens(), None)
        if first and len(first.positions) == 1 and _without_spaces(first.form):
            starts[end] = number
        tokens = sentence.written_tokens() if sentence.extras.extra_rows else sentence.tokens
        end += len(_without_spaces("".join([token[0] for token in tokens])))
    return starts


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
    """The shortest stretches of gold and system words, from `g` and `s` on, that cut through no
    multiword token on either side."""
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
    """Pair the words of the longest common subsequence of forms, ignoring case.

    Where there are several, gold words are skipped before system words.
    """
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


def _without_spaces(form: str) -> str:
    if form.isprintable() and " " not in form:
        return form
    return "".join(c for c in form if unicodedata.category(c) != "Zs")


def _check_same_text(gold: Layout, system: Layout) -> None:
    """Raise an error that names the first word at which the two texts differ, if they do."""
    if gold.text == system.text:
        return
    index = next(i for i, (a, b) in enumerate(zip_longest(gold.text, system.text)) if a != b)
    gold_breaks, system_breaks = (
        index == 0 or any(end == index for _, end in side.sentences) for side in (gold, system)
    )
    for shorter, longer, name in ((gold, system, "gold"), (system, gold, "system output")):
        if index == len(shorter.text) and gold_breaks and system_breaks:
            word, count = _word_at(longer, index), shorter.n_before + len(shorter.corpus)
            raise SdpError(
                f"{_name(longer, word)} has no counterpart, because the {name} ends after "
                f"{count} sentence{'s' * (count != 1)}. {_REMEDY}"
            )

    if system_breaks and not gold_breaks:
        found, expected = _word_at(system, index - 1), _word_at(gold, index)
        words = f"word {found.position + 1} is missing here and {_quoted(expected)}"
    else:
        found = _word_at(system, index)
        is_extra = gold_breaks and not system_breaks and found.start == index
        expected = _word_at(gold, index - 1 if is_extra else found.start)
        in_gold = "missing" if is_extra else _quoted(expected)
        words = f"word {found.position} is {_quoted(found)} here and {in_gold}"
    here, there = (side.text[index : index + _N_SHOWN] for side in (system, gold))
    raise SdpError(
        f"{_name(system, found)} differs from the gold at {gold.corpus[expected.sentence].place}: "
        f"{words} in the gold. Spaces aside, the text goes on {here!r} here and {there!r} there. "
        f"{_REMEDY}"
    )


def _word_at(layout: Layout, index: int) -> Word:
    return layout.words[bisect_right(layout.words, index, key=lambda word: word.start) - 1]


def _name(layout: Layout, word: Word) -> str:
    sentence = layout.corpus[word.sentence]
    identifier = f" (id {sentence.id})" if sentence.id else ""
    return f"{sentence.place}: sentence {layout.n_before + word.sentence + 1}{identifier}"


def _quoted(word: Word) -> str:
    return repr(word.form if len(word.form) <= 60 else word.form[:60] + "...")
