"""Turning each sentence into ids once, and collating those examples into batches."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from sdp_gnn.data_utils.batching.batch import Batch, Counts, FirstPass, integers, join, pad
from sdp_gnn.data_utils.batching.subwords import SubwordSplitter
from sdp_gnn.data_utils.batching.vocabulary import (
    NO_VALUE,
    PAD_ID,
    ROOT_ID,
    UNKNOWN_ID,
    Vocabularies,
)
from sdp_gnn.data_utils.sentence import Sentence

_OPENING, _CLOSING = ("“", "``", '"'), ("”", "''", '"')
_FAMILIES = (
    _OPENING,
    _CLOSING,
    ("‘", "`", "'"),
    ("–", "—", "--"),
    ("…", "..."),
    *zip("()[]{}", ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), strict=True),
)
_FAMILY = {form: family for family in _FAMILIES for form in family if form != "'"}


def respell(forms: Iterable[str], known: Container[str]) -> list[str]:
    """Replace each unknown form with a known spelling of the same thing, if there is one.

    Corpora differ in how they write quotes, apostrophes, dashes and brackets. `known` holds
    lower-case forms.
    """
    respelt, in_quotes = [], False
    for form in forms:
        in_quotes ^= form == '"'
        if form.lower() not in known:
            apostrophes = (form.replace("'", "’"), form.replace("’", "'"))
            others = _OPENING if form == '"' and in_quotes else _FAMILY.get(form, apostrophes)
            form = next((other for other in others if other.lower() in known), form)
        respelt.append(form)
    return respelt


MAX_CHARS = 20  # a longer word is represented by its first and last characters


@dataclass(frozen=True, slots=True)
class Example:
    forms: list[str]
    ids: np.ndarray  # [words + 1, 4]: word, tag, lemma, vector
    size: int  # what batch budgets count: subwords if there is a transformer, or else words
    first_pass: FirstPass | None = None  # its pairs are [edges, 2]: head, dependent
    # These two are filled only for training.
    targets: Mapping[str, np.ndarray] = field(default_factory=dict)  # by the head's name
    n_edges: int = 0

    def __len__(self) -> int:
        return len(self.forms)


class Featurizer:
    def __init__(self, vocabularies: Vocabularies, splitter: SubwordSplitter | None = None) -> None:
        self.vocabularies = vocabularies
        self.splitter = splitter
        self._spell = lru_cache(maxsize=100_000)(self._spelling)

    def example(self, sentence: Sentence, first_pass: FirstPass | None = None) -> Example:
        known = self.vocabularies
        forms = respell(sentence.forms, known.words.ids)
        lowered = [form.lower() for form in forms]
        vector = known.vectors.ids.get
        columns = [
            known.words.encode(lowered),
            known.tags.encode([token.tag or NO_VALUE for token in sentence.tokens]),
            known.lemmas.encode([(token.lemma or NO_VALUE).lower() for token in sentence.tokens]),
            [vector(a) or vector(b, UNKNOWN_ID) for a, b in zip(forms, lowered, strict=True)],
        ]
        return Example(
            forms,
            integers([[ROOT_ID, *column] for column in columns]).T,
            sum(len(self.splitter.split(form)) for form in forms) if self.splitter else len(forms),
            first_pass,
        )

    def batch(self, examples: Sequence[Example]) -> Batch:
        ids = pad([example.ids for example in examples], PAD_ID)
        rows = {"": 0}  # the root and padding get the spelling of the empty string
        spelling_rows = [
            integers([0] + [rows.setdefault(form, len(rows)) for form in example.forms])
            for example in examples
        ]
        n_chars = min(max(*map(len, rows), 1), MAX_CHARS) + 2
        forms, splitter = [example.forms for example in examples], self.splitter
        first_pass = [e.first_pass for e in examples if e.first_pass is not None]
        return Batch(
            lengths=integers([len(example) + 1 for example in examples]),
            words=ids[..., 0],
            tags=ids[..., 1],
            lemmas=ids[..., 2],
            vectors=ids[..., 3],
            spelling_rows=pad(spelling_rows, 0),
            spellings=np.array(list(map(self._spell, rows)))[:, :n_chars],
            subwords=splitter.collate(forms, n_positions=ids.shape[1]) if splitter else None,
            first_pass=_joined(first_pass) if first_pass else None,
        )

    def _spelling(self, form: str) -> np.ndarray:
        """The ids of the characters between two boundary marks, padded to a fixed length.

        The empty string gets a third mark, so that every spelling has at least three ids.
        """
        if len(form) > MAX_CHARS:
            form = form[: MAX_CHARS // 2] + form[-MAX_CHARS // 2 :]
        ids = [ROOT_ID, *(self.vocabularies.chars.encode(form) or [ROOT_ID]), ROOT_ID]
        return integers(ids + [PAD_ID] * (MAX_CHARS + 2 - len(ids)))


def _joined(graphs: Sequence[FirstPass]) -> FirstPass:
    pairs, labels = zip(*graphs, strict=True)
    return FirstPass(join(pairs), np.concatenate(labels))


def count(examples: Sequence[Example], *, per_word: bool) -> Counts:
    """The divisors of the losses. With `per_word`, every loss is divided by the number of words."""
    words = sum(map(len, examples))
    if per_word:
        return Counts(words, words, words)
    edges = sum(example.n_edges for example in examples)
    return Counts(words, sum(len(example) ** 2 for example in examples), max(edges, 1))
