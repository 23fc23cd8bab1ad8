"""Written paragraphs as the network's inputs and targets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sdp_gnn.data_utils.batching.batch import IGNORED
from sdp_gnn.data_utils.codecs.words import CharSpan
from sdp_gnn.models.segmenter.expansions import Expansion
from sdp_gnn.models.segmenter.features import TOUCHING, Atoms, FeatureIndex, Gap, atom_features
from sdp_gnn.models.segmenter.layout import layout_features
from sdp_gnn.models.segmenter.learned import FURNITURE, JOIN, SENTENCE_END, WORD_END
from sdp_gnn.models.segmenter.training.gold import Paragraph

N_TARGETS = 4  # the gap, the expansion, and the tag and relation as auxiliary targets
_MOST_FEATURES, _MOST_EXPANSIONS, _MOST_LABELS = 20_000, 300, 60

_expansion = lru_cache(1 << 14)(Expansion.between)


class Answer(NamedTuple):
    gap: int
    expansion: Expansion | None = None
    tag: str | None = None
    relation: str | None = None


def answers(paragraph: Paragraph, text: str, atoms: list[CharSpan]) -> Iterator[Answer]:
    """The gold answer for each atom. Where a word ends inside an atom, an expansion splits it."""
    ends = {end: index for index, (_, end) in enumerate(atoms)}
    done, position, start = 0, 0, 0
    words: tuple[str, ...] = ()
    for line in paragraph:
        for token in line:
            end = position + len(token.text)
            position = end + len(token.space)
            words += token.words or (token.text,)
            if (index := ends.get(end)) is None:
                continue
            expansion = _expansion(text[start:end], words, bool(token.words)) if words[1:] else None
            if index > done:
                yield from [Answer(JOIN)] * (index - done)
            gap = SENTENCE_END if token is line[-1] else WORD_END
            gap = FURNITURE if token.is_furniture else gap
            yield Answer(gap, expansion, token.tag, token.relation)
            done, start, words = index + 1, position, ()
    yield from [Answer(JOIN)] * (len(atoms) - done)


class Inventory:
    """The features and classes that occur often enough in a sample of the training text."""

    def __init__(self, sample: list[tuple[Paragraph, str]], layouts: bool) -> None:
        self.layouts = layouts
        forms, gaps, found = Counter[str](), Counter[Gap](), Counter[Answer]()
        spaced, features = Counter[tuple[str, str]](), Counter[str]()
        for paragraph, text in sample:
            atoms, truth = self._read(paragraph, text)
            forms.update(atoms.forms)
            gaps.update(atoms.gaps)
            joins = (n for n, answer in enumerate(truth[:-1]) if answer.gap == JOIN)
            spaced.update(atoms.shapes(n) for n in joins if atoms.gaps[n] is not TOUCHING)
            found.update(truth)
        for gap, count in gaps.items():
            features.update(dict.fromkeys(gap, 2 * count))
        for form, count in forms.items():
            features.update(dict.fromkeys(atom_features(form), count))
        self.n_atoms = forms.total()
        self.index = FeatureIndex(_commonest(features, _MOST_FEATURES))
        self.spaced = sorted(_commonest(spaced, _MOST_LABELS))
        self.expansions = _classes((x.expansion for x in found.elements()), _MOST_EXPANSIONS, 1)
        self.tags = _classes((x.tag for x in found.elements()), _MOST_LABELS)
        self.relations = _classes((x.relation for x in found.elements()), _MOST_LABELS)

    def encode(self, paragraph: Paragraph, text: str) -> np.ndarray:
        """[atoms, features + targets]"""
        atoms, truth = self._read(paragraph, text)
        gaps = [answer.gap for answer in truth]
        expansions = [self.expansions.get(answer.expansion, 0) for answer in truth]
        tags = [self.tags.get(answer.tag, IGNORED) for answer in truth]
        relations = [self.relations.get(answer.relation, IGNORED) for answer in truth]
        targets = np.array([gaps, expansions, tags, relations], np.int32)
        return np.hstack([self.index(atoms), targets.T])

    def _read(self, paragraph: Paragraph, text: str) -> tuple[Atoms, list[Answer]]:
        atoms = Atoms(text, layout_features(text)[0] if self.layouts else None)
        return atoms, list(answers(paragraph, text, atoms.spans))


def _commonest(counts: Counter[Any], limit: int) -> list[Any]:
    return [item for item, count in counts.most_common(limit) if item and count > 1]


def _classes(seen: Iterable[Any], limit: int, start: int = 0) -> dict[Any, int]:
    return {item: number for number, item in enumerate(_commonest(Counter(seen), limit), start)}
