"""A lemma as an edit of its word, so that one class serves all words that inflect alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Self
from unicodedata import is_normalized, normalize

import numpy as np

from sdp_gnn.data_utils.batching.rolesets import read_rolesets
from sdp_gnn.data_utils.batching.vocabulary import NO_VALUE, union
from sdp_gnn.data_utils.sentence import Label, Sentence
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.columns import ColumnHead, TagHead

MIN_SHARE = 0.1  # uses rarer than this share of the commonest count as annotation errors
KNOWN_BONUS = 10.0  # a known lemma wins unless another edit's log-probability leads by this much
MAX_TRIED = 32  # the search for a known lemma tries this many of the likeliest edits
REMEMBERED = 20_000  # so many results of `_lemma` are kept
_JOINER = "\t"  # no word holds a tab
_CASINGS: dict[str, Callable[[str], str]] = {
    "keep": str,
    "lower": str.lower,
    "title": str.capitalize,
}


@dataclass(frozen=True)
class LemmaHead(ColumnHead):
    """A word's part of speech here is the first letter of its tag, as V is in VBD and VERB."""

    lexicon: dict[str, list[str]] = field(default_factory=dict)  # lemmas, by part of speech
    # The lemmas of each inflected word of the corpus, commonest first and joined by tabs.
    inflections: dict[str, str] = field(default_factory=dict)

    kind = "lemmas"
    needs = (TagHead.kind,)

    @classmethod
    def classes_of(cls, sentence: Sentence) -> list[str]:
        return [find_edit(token.form, token.lemma) for token in sentence.tokens]

    @classmethod
    def min_count(cls, config: ModelConfig, n_words: int) -> int:
        return max(2, int(config.outputs.edit_share * n_words))

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        head = super().fit(config, sentences, start)
        lexicon = defaultdict(set, {part: set(own) for part, own in head.lexicon.items()})
        by_word: defaultdict[str, Counter[str]] = defaultdict(Counter)
        parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for token in (token for sentence in sentences for token in sentence.tokens):
            if token.lemma:
                by_word[_key(token.form, token.tag)][token.lemma.lower()] += 1
                parts[token.lemma.lower()][_part(token.tag)] += 1
        for lemma, counts in parts.items():
            for part in _usual(counts):
                lexicon[part].add(lemma)
        inflections = dict(head.inflections)
        for key, counts in by_word.items():
            lemmas = union(_usual(counts), filter(None, inflections.get(key, "").split(_JOINER)))
            if lemmas != [key.partition(" ")[2]]:
                inflections[key] = _JOINER.join(lemmas)
        for roleset in read_rolesets(config.outputs.rolesets) if config.outputs.rolesets else ():
            for word, part in roleset.words:
                lexicon[part.upper()].add(word.lower())
        known = {part: sorted(lexicon[part]) for part in sorted(lexicon)}
        return replace(head, lexicon=known, inflections=inflections)

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        """A word that has a lemma in the input keeps it."""
        for word, (token, edit) in enumerate(zip(sentence.tokens, best, strict=True)):
            key = token.form, token.tag, edit
            lemma = token.lemma or self._memory.get(key)
            if lemma is None and (lemma := self._lemma(*key)) and len(self._memory) < REMEMBERED:
                self._memory[key] = lemma
            if lemma is None:
                known = self._known_as(token.tag)
                lemma = _with_prefix(
                    token.form, self._search(token.form, scores[word], known), known
                )
            yield lemma or None

    @cached_property
    def _memory(self) -> dict[tuple[str, str | None, str], str]:
        return {}

    def _lemma(self, form: str, tag: str | None, edit: str) -> str | None:
        """The lemma that the edit gives, or None if other edits are to be tried.

        A word from the training corpus gets one of the lemmas that it had there, unless the
        predicted lemma has a capital and so looks like a name.
        """
        lemma, known = apply_edit(edit, form), self._known_as(tag)
        if (seen := self.inflections.get(_key(form, tag))) and (not lemma or lemma.islower()):
            lemmas = seen.split(_JOINER)
            lemma = lemma if lemma in lemmas else lemmas[0]
        elif lemma and known and lemma.lower() not in known:
            return None
        return lemma and _with_prefix(form, lemma, known)

    def _known_as(self, tag: str | None) -> set[str]:
        return self._known.get(_part(tag) if tag else None, set())

    def _search(self, form: str, scores: np.ndarray, known: set[str]) -> str:
        """Apply the likeliest edit that fits the word, unless a slightly less likely one gives a
        known lemma."""
        first, floor = None, -np.inf
        for index in np.argsort(-scores)[:MAX_TRIED]:
            if scores[index] < floor:
                break
            if lemma := apply_edit(self.classes[index], form):
                if lemma.lower() in known or not known:
                    return lemma
                if first is None:
                    first, floor = lemma, scores[index] - KNOWN_BONUS
        return first or form

    @cached_property
    def _known(self) -> dict[str | None, set[str]]:
        """The lemmas by part of speech. A word without a tag, under None, may be any."""
        parts = {part: set(lemmas) for part, lemmas in self.lexicon.items()}
        return parts | {None: set().union(*parts.values())}


def _with_prefix(form: str, lemma: str, known: set[str]) -> str:
    """Put back a prefix that the lemma lost, if the result is a known lemma. DM's lemma of
    "unlocked" is "lock", which means the opposite.

    events/reading/lemmas.py has a similar rule with a fixed list of prefixes, because it also
    serves graphs from DM files, which come without a model's lexicon.
    """
    if (word := form.lower()).startswith(lemma[:-1].lower()):
        return lemma
    starts = (at for at in range(1, len(word) - len(lemma) + 2) if word[at:][:1] == lemma[0])
    return next((word[:at] + lemma for at in starts if word[:at] + lemma in known), lemma)


def _usual(counts: Counter[str]) -> list[str]:
    least = MIN_SHARE * max(counts.values())
    return [item for item, count in counts.most_common() if count >= least]


def _part(tag: str | None) -> str:
    return (tag or NO_VALUE)[:1]


def _key(form: str, tag: str | None) -> str:
    return f"{_part(tag)} {form.lower()}"


@lru_cache(maxsize=100_000)
def find_edit(form: str, lemma: str | None) -> str:
    """The shortest edit from a word to its lemma: a casing, the old and the new prefix, and the old
    and the new suffix, joined by tabs.

    The casing `lower` wins a tie, so that "Dogs" and "dogs" share a class.
    """
    if lemma is None:
        return NO_VALUE
    edits: list[tuple[int, int, str]] = []
    for casing in ("lower", "keep", "title"):
        cased = _CASINGS[casing](form)
        old, new, size = SequenceMatcher(None, cased, lemma, False).find_longest_match()
        ends = (cased[:old], lemma[:new], cased[old + size :], lemma[new + size :])
        edits.append((sum(map(len, ends)), len(edits), _JOINER.join([casing, *ends])))
    return min(edits)[2]


@lru_cache(maxsize=100_000)
def apply_edit(edit: str, form: str) -> str | None:
    """The lemma, or None if the word lacks the ends that the edit takes off."""
    if edit == NO_VALUE:
        return NO_VALUE
    casing, old_prefix, new_prefix, old_suffix, new_suffix = edit.split(_JOINER)
    cased = _CASINGS[casing](form)
    rest = cased.removeprefix(old_prefix)
    if not (cased.startswith(old_prefix) and rest.endswith(old_suffix)):
        return None
    # The cuts may leave a space at an end, or an accent beside a letter that it composes with.
    lemma = " ".join((new_prefix + rest.removesuffix(old_suffix) + new_suffix).split())
    return (normalize("NFC", lemma) if is_normalized("NFC", form) else lemma) or None
