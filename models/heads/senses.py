"""A predicate's PropBank roleset, such as buy.01, chosen among those of its lemma."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Self

import numpy as np

from sdp_gnn.data_utils.batching.rolesets import read_rolesets
from sdp_gnn.data_utils.batching.vocabulary import union
from sdp_gnn.data_utils.sentence import ROOT, Label, Sentence, Token
from sdp_gnn.data_utils.spans import SENSES
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.heads.base import Figures
from sdp_gnn.models.heads.lemmas import LemmaHead
from sdp_gnn.models.heads.words import WordHead, label_pairs


@dataclass(frozen=True)
class SenseHead(WordHead):
    """It labels the tops of its graph. Its classes are the senses of the ambiguous lemmas."""

    senses: dict[str, list[str]] = field(default_factory=dict)  # each lemma's, commonest first
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)  # by sense, then role
    # The corpus's lemma of each inflected form. A lemma head that is shared with DM may give
    # another, such as "is" for "is".
    lemmas: dict[str, str] = field(default_factory=dict)

    kind = SENSES
    is_shared = False
    weight = 2.0  # raised, because few words have more than one sense to learn from

    @property
    def needs(self) -> tuple[str, ...]:
        return self.graph, LemmaHead.kind

    @classmethod
    def fit(cls, config: ModelConfig, sentences: Sequence[Sentence], start: Self | None) -> Self:
        old = start or cls([])
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        spellings = Counter[tuple[str, str]]()
        for token, sense in cls._labelled(sentences):
            seen[_lemma(token)][sense] += 1
            spellings[token.form.lower(), _lemma(token)] += 1
        senses, meanings = dict(old.senses), dict(old.meanings)
        for lemma, counts in seen.items():
            senses[lemma] = union(
                (sense for sense, _ in counts.most_common()), senses.get(lemma, ())
            )
        classes = union(old.classes, *(senses[lemma] for lemma in seen if senses[lemma][1:]))
        if config.outputs.rolesets:
            rolesets = read_rolesets(config.outputs.rolesets)
            meanings |= {roleset.name: roleset.meanings for roleset in rolesets}
            # A lemma that the corpus lacks gets the first roleset that is named after it, or else
            # the first that lists it as an alias.
            listed = [(word, each.name) for each in rolesets for word, _ in each.words]
            for word, name in sorted(listed, key=lambda x: (x[1].rpartition(".")[0] != x[0], x[1])):
                senses.setdefault(word.lower(), [name])
        by_count = sorted(spellings, key=spellings.__getitem__)
        lemmas = old.lemmas | {form: lemma for form, lemma in by_count if form not in senses}
        return cls(classes or next(iter(senses.values()))[:1], senses, meanings, lemmas)

    def known_share(self, sentences: Sequence[Sentence]) -> float:
        lemmas = (_lemma(token) for token, _ in self._labelled(sentences))
        return fmean([lemma in self.senses for lemma in lemmas] or [1])

    def choose(self, sentence: Sentence, best: list[str], scores: np.ndarray) -> Iterable[Label]:
        labels: list[Label] = [None] * len(sentence)
        for word in (e.dependent - 1 for e in sentence.layer(self.graph) or () if e.head == ROOT):
            token = sentence.tokens[word]
            form = token.form.lower()
            own = self.senses.get(_lemma(token)) or self.senses.get(self.lemmas.get(form, form))
            if scored := [sense for sense in own or () if sense in self.ids]:
                labels[word] = scored[scores[word, [self.ids[x] for x in scored]].argmax()]
            else:
                labels[word] = own[0] if own else f"{_lemma(token)}.01"
        return labels

    def score(self, gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> Figures:
        """The accuracy over the gold predicates that the parser found."""
        right = [a == b for a, b in label_pairs(self, gold, parsed) if a and b]
        return {"accuracy": fmean(right or [0])}

    @classmethod
    def _labelled(cls, sentences: Sequence[Sentence]) -> Iterator[tuple[Token, str]]:
        for sentence in sentences:
            pairs = zip(sentence.tokens, cls.classes_of(sentence), strict=True)
            yield from ((token, sense) for token, sense in pairs if sense)


def _lemma(token: Token) -> str:
    return (token.lemma or token.form).lower()
