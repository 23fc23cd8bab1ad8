"""Words against characters. MRP anchors only the graph's words, and leaves the rest as text."""

import re
from collections.abc import Sequence
from itertools import chain

from sdp_gnn.data_utils.formats.codecs.words import Span, word_spans
from sdp_gnn.data_utils.sentence import Sentence


def all_spans(text: str, anchors: Sequence[tuple[int, Span]]) -> list[Span]:
    """Every word's span, given the (id, span) of the anchored words in their order.

    DM's and PSD's ids are positions among all the words, so they say how many a gap holds.
    """
    guessed = word_spans(text)
    spans: list[Span] = []
    previous, position = -1, 0
    for identifier, (start, end) in [*anchors, (-1, (len(text), len(text)))]:
        if text[position:start].strip():
            clipped = ((max(left, position), min(right, start)) for left, right in guessed)
            gap = [(left, right) for left, right in clipped if left < right]
            spaced = [
                (position + found.start(), position + found.end())
                for found in re.finditer(r"\S+", text[position:start])
            ]
            spans += spaced if len(spaced) == identifier - previous - 1 != len(gap) else gap
        spans.append((start, end))
        previous, position = identifier, end
    return spans[:-1]


def anchored_text(sentence: Sentence) -> tuple[str, list[Span]]:
    """A text and each word's span in it: the sentence's own text, if its words can be found."""
    if (text := sentence.text) is not None:
        known = [token.span for token in sentence.tokens if token.span]
        spans = [(start - sentence.offset, end - sentence.offset) for start, end in known]
        if len(spans) == len(sentence) and _are_anchors(spans, text):
            return text, spans
        if spans := _find(sentence.forms, text):
            return text, spans
        spans = word_spans(text)  # words that we cut and respelt are cut the same way again
        if len(spans) == len(sentence):
            return text, spans
    text = " ".join(sentence.forms)
    spans, start = [], 0
    for form in sentence.forms:
        spans.append((start, start + len(form)))
        start += len(form) + 1
    return text, spans


def _are_anchors(spans: list[Span], text: str) -> bool:
    """The words of a multiword token may share a span, but two nodes cannot."""
    bounds = [0, *chain.from_iterable(spans), len(text)]
    return bounds == sorted(bounds) and all(start < end for start, end in spans)


def _find(forms: list[str], text: str) -> list[Span]:
    spans, position = [], 0
    for form in forms:
        start = text.find(form, position)
        if start < 0 or text[position:start].strip():
            return []
        position = start + len(form)
        spans.append((start, position))
    return spans
