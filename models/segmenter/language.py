"""Recognising text that is plainly not English, so that an English model can skip it."""

import logging
import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.segmenter.word_list import is_english

logger = logging.getLogger(__name__)

# Words that are common in English and rare in other languages.
_COMMON = (
    "the and of that with this you your it its she they his their our from have were been not "
    "would should shall could which what who there did does didn doesn isn wasn don"
)
_ENGLISH = frozenset(_COMMON.split())
_QUOTATION = r"[“«„\"][^“”«»\"]{0,500}+[”»“\"]|(?<!\S)[‘'][^‘]{0,500}?[’'](?!\w)"
_CODE = r"(?<!\S)\S*(?:[\d@/_=]|[a-z]\.[a-z])\S*"  # numbers, addresses and the names of files
_ASIDE = re.compile(rf"{_QUOTATION}|{_CODE}")
# Chinese, Japanese and Thai have no spaces, and a few characters count as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,4}|[^\W\d_][^\s!-@\[-`\u2010-\u206f]*")
# A foreign sentence has this many unknown words, and is at most this likely to be English.
_ALONE, _AMONG_FOREIGN = (2, 0.0003), (1, 0.01)
_THROUGHOUT = 0.8  # the share of foreign sentences that makes a text foreign nearly throughout
_SAMPLE = 1_000  # the characters by which a whole text is judged


def english_only(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Replace each sentence that is not English by an empty one, which a model skips."""
    if foreign := not_english(sentences):
        logger.warning(
            "%s: %d sentence(s) from here on are not English, and this model is for English. "
            "They get no graph and no predicates. Use a model that was trained on their language.",
            sentences[min(foreign)].place,
            len(foreign),
        )
    return [Sentence(()) if n in foreign else each for n, each in enumerate(sentences)]


def not_english(sentences: Sequence[Sentence], *, suspected: Container[int] = ()) -> set[int]:
    """The indices of the sentences that are not English. Less evidence is needed in a text that
    begins in another language, and at the indices that are `suspected`. In a text that is foreign
    nearly throughout, a sentence needs evidence that it is English."""
    found: set[int] = set()
    for indices in _texts(sentences):
        own = {n: sentences[n].text or " ".join(sentences[n].forms) for n in indices}
        is_foreign = len(own) > 1 and _is_foreign(" ".join(own.values())[:_SAMPLE], *_ALONE)
        limits = {n: _AMONG_FOREIGN if is_foreign or n in suspected else _ALONE for n in indices}
        foreign = {n for n, text in own.items() if _is_foreign(text, *limits[n])}
        if len(foreign) >= _THROUGHOUT * len(own):
            foreign |= {n for n in own.keys() - foreign if not _is_plainly_english(own[n])}
        found |= foreign
    return found


def _texts(sentences: Sequence[Sentence]) -> Iterator[range]:
    """Group the sentences' indices by text, which is a file or a record. Where no file is named, or
    it has records, an offset that does not rise starts a new text."""
    start = 0
    for index, (last, sentence) in enumerate(pairwise(sentences), start=1):
        is_file = sentence.path is not None and sentence.record is None
        if sentence.path != last.path or (sentence.offset <= last.offset and not is_file):
            yield range(start, index)
            start = index
    yield range(start, len(sentences))


def _is_plainly_english(text: str) -> bool:
    words = _WORD.findall(_ASIDE.sub(" ", text).lower())
    known = sum(map(is_english, words))
    return known > max(2, 2 * len(words) / 3) or (known == len(words) == 2)


def _is_foreign(text: str, least_unknown: int, most_chance: float) -> bool:
    """The word list is misled by jargon, and the identifier by names, so both must agree."""
    text = _ASIDE.sub(" ", text)
    found = _WORD.findall(text.lower() if text.isupper() else text)
    words = [word for word in found if not word[0].isupper()]  # a capital marks a name
    if 5 * sum(word in _ENGLISH for word in words) >= len(words):
        return False  # most English returns here, without loading the word list
    if sum(not is_english(word) for word in words) < max(least_unknown, len(words) / 3):
        return False
    return bool(dict(_identifier().rank(text))["en"] <= most_chance)


@cache
def _identifier() -> Any:
    """It takes half a second and 80 MB to load, which ordinary English never pays."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
