"""Finding the words in an MRP text, where only the words in the graph have character spans."""

import re
from collections.abc import Sequence
from itertools import chain

from sdp_gnn.data_utils.codecs.words import CharSpan, find_words, word_spans
from sdp_gnn.data_utils.sentence import Sentence

_SPACED = re.compile(r"\S+")


def all_spans(text: str, anchors: Sequence[tuple[int, CharSpan]]) -> list[CharSpan]:
    """Every word's span, given the (id, span) of the graph's nodes from left to right.

    In DM and PSD a node's id is its position among all the words, so the ids tell how many words
    lie between two nodes. That decides whether such a gap is tokenised or only split at spaces.
    """
    spans: list[CharSpan] = []
    guessed: list[CharSpan] = []
    previous, position = -1, 0
    for identifier, (start, end) in [*anchors, (-1, (len(text), len(text)))]:
        gap = [found.span() for found in _SPACED.finditer(text, position, start)]
        if gap and len(gap) != identifier - previous - 1:
            guessed = guessed or word_spans(text)
            clipped = ((max(left, position), min(right, start)) for left, right in guessed)
            gap = [(left, right) for left, right in clipped if left < right]
        spans += gap
        spans.append((start, end))
        previous, position = identifier, end
    return spans[:-1]


def anchored_text(sentence: Sentence) -> tuple[str, list[CharSpan]]:
    """A text and each word's span in it: the sentence's own text, if its words can be found."""
    if (text := sentence.text) is not None:
        known = [token.span for token in sentence.tokens if token.span]
        spans = [(start - sentence.offset, end - sentence.offset) for start, end in known]
        if len(spans) == len(sentence) and _are_anchors(spans, text):
            return text, spans
        if spans := find_words(sentence.forms, text):
            return text, spans
        # Our tokeniser respells quotes and dashes, so its words may not be found in the text.
        # Tokenising the text again gives their spans.
        spans = word_spans(text)
        if len(spans) == len(sentence):
            return text, spans
    text = " ".join(sentence.forms)
    return text, find_words(sentence.forms, text)


def _are_anchors(spans: list[CharSpan], text: str) -> bool:
    """Whether the spans are non-empty, in order and disjoint, as MRP's anchors must be.

    This fails for the words of a multiword token, which may share one span.
    """
    bounds = [0, *chain.from_iterable(spans), len(text)]
    return bounds == sorted(bounds) and all(start < end for start, end in spans)
