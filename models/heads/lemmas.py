"""A lemma as an edit of its word, so that one class serves all words that inflect alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Self
from unicodedata import is_normalized, normalize

import numpy as np

from sdp_gnn.data_utils.batching.vocabulary import NO_VALUE
from sdp_gnn.data_utils.columns import has_column
from sdp_gnn.data_utils.rolesets import read_rolesets
from sdp_gnn.data_utils.sentence import Label, Sentence, Token
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.columns import TagHead
from sdp_gnn.models.heads.words import WordHead

KNOWN_BONUS = 6.0  # a known lemma wins unless another edit's log-probability leads by this much
_JOINER = "\t"  # no word holds a tab
_CASINGS: dict[str, Callable[[str], str]] = {
    "keep": str,
    "lower": str.lower,
    "title": str.capitalize,
}


@dataclass(frozen=True)
class LemmaHead(WordHead):
    """A word's part of speech here is the first letter of its tag, as V is in VBD and VERB."""

    lexicon: dict[str, list[str]] = field(default_factory=dict)  # lemmas, by part of speech
    exceptions: dict[str, str] = field(default_factory=dict)  # of the words that no class fits

    kind = "lemmas"
    min_count = 2
    learns_blanks = True

    @property
    def needs(self) -> tuple[str, ...]:
        return (TagHead.kind,)

    @classmethod
    def is_wanted(cls, config: ModelConfig, sentences: Sequence[Sentence]) -> bool:
        return config.outputs.lemmas and not config.inputs.lemmas and has_column(sentences, "lemma")

    @classmethod
    def classes_of(cls, sentence: Sentence) -> list[str]:
        return [find_edit(token.form, token.lemma) for token in sentence.tokens]

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        head = super().fit(config, sentences, start)
        lexicon = defaultdict(set, {part: set(own) for part, own in head.lexicon.items()})
        exceptions, regular = dict(head.exceptions), set()
        for token in (token for sentence in sentences for token in sentence.tokens):
            if token.lemma:
                lexicon[_part(token)].add(token.lemma.lower())
                if find_edit(token.form, token.lemma) in head.ids:
                    regular.add(_key(token))
                else:
                    exceptions[_key(token)] = token.lemma
        for roleset in read_rolesets(config.outputs.rolesets) if config.outputs.rolesets else ():
            for word, part in roleset.words:
                lexicon[part.upper()].add(word.lower())
        return replace(
            head,
            lexicon={part: sorted(lexicon[part]) for part in sorted(lexicon)},
            exceptions={key: lemma for key, lemma in exceptions.items() if key not in regular},
        )

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        """A lemma in the input stays."""
        for index, (token, edit) in enumerate(zip(sentence.tokens, best, strict=True)):
            lemma = token.lemma or self.exceptions.get(_key(token))
            if lemma is None:
                lemma, known = apply_edit(edit, token.form), self._known.get(_part(token), set())
                if lemma is None or (lemma and known and lemma.lower() not in known):
                    lemma = self._search(token.form, scores[index], known)
            yield lemma or None

    def _search(self, form: str, scores: np.ndarray, known: set[str]) -> str:
        """The likeliest edit that fits the word, unless a close one gives a known lemma."""
        first, floor = None, -np.inf
        for index in np.argsort(-scores):
            if scores[index] < floor:
                break
            if lemma := apply_edit(self.classes[index], form):
                if lemma.lower() in known or not known:
                    return lemma
                if first is None:
                    first, floor = lemma, scores[index] - KNOWN_BONUS
        return first or form

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        """A word without a tag may be any part of speech."""
        known = {part: set(lemmas) for part, lemmas in self.lexicon.items()}
        return known | {NO_VALUE: set().union(*known.values())}


def _part(token: Token) -> str:
    return (token.tag or NO_VALUE)[:1]


def _key(token: Token) -> str:
    return f"{_part(token)} {token.form}"


@lru_cache(maxsize=100_000)
def find_edit(form: str, lemma: str | None) -> str:
    """A casing, then the old and the new prefix, then the old and the new suffix.

    A word in lower case counts as lowered, so that "Dogs" and "dogs" share their class.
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
