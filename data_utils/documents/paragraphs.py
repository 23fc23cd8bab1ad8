"""Cutting a stream of text into passages of bounded size. The result does not depend on the
pieces in which the stream arrives."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from sdp_gnn.data_utils.documents.segments import Segment, Segmenter
from sdp_gnn.data_utils.sentence import MAX_WORDS

WINDOW = 20_000  # characters that a segmenter sees at once, and so the longest sentence
_LOOK_AHEAD = 500
_LINE_END, _SEPARATOR = re.compile(r"[\n\u2029]"), re.compile("\u2029")
BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+(?=[\r\n])")
_UP_TO_LAST_SPACE = re.compile(r".*\S(?=\s)", re.DOTALL)

_LONGEST_UNPUNCTUATED, _PART = 120, range(12, 48)  # in words
_STOPS = frozenset(",;:")
# In speech, a clause often starts with an opener, unless a binder before it ties it to the last.
_OPENERS = re.compile("and|but|so|then|okay|well|now|i|we|he|she|they")
_BINDERS = re.compile("if|that|unless|whether|when|because|said|says|think|thought|not|n’t")


class Placed(NamedTuple):
    """A sentence in a passage, which starts at the character `offset` of its document."""

    segment: Segment
    passage: str
    offset: int
    line: int  # the document's line on which the sentence starts


def _count_lines(text: str, start: int, end: int) -> int:
    count = text.count("\n", start, end)
    if returns := text.count("\r", start, end):
        count += returns - text.count("\r\n", start, end)
    return count


def split_document(
    pieces: Iterable[str], segmenter: Segmenter, *, by_line: bool = False
) -> Iterator[Placed]:
    """Yield the text's sentences. None crosses U+2029, the paragraph separator. With `by_line`,
    yield each line's as soon as it is read."""
    ending = _LINE_END if by_line else _SEPARATOR
    pending, offset, line, indent = "", 0, 1, 0
    for piece in chain(pieces, [None]):
        pending += "\u2029" if piece is None else piece
        start = 0
        while len(pending) - start > (0 if by_line or piece is None else WINDOW):
            stop = ending.search(pending, start, start + WINDOW)
            if not stop and len(pending) - start < WINDOW:
                break
            # A part that starts inside a line is indented to its column, to keep the line's length.
            text = " " * indent + pending[start : stop.start() if stop else start + WINDOW]
            segments, end = (_split(text, segmenter), len(text)) if stop else _head(text, segmenter)
            origin = start - indent  # the place in `pending` of the text's first character
            for segment in segments:
                first = origin + segment.spans[0][0]
                line, start = line + _count_lines(pending, start, first), first
                yield Placed(segment, text, offset + origin, line)
            done = stop.end() if stop else origin + end
            line, start = line + _count_lines(pending, start, done), done
            column = end - 1 - max(text.rfind("\n", 0, end), text.rfind("\r", 0, end))
            indent = 0 if stop else min(column, _LOOK_AHEAD)
        pending, offset = pending[start:], offset + start


def _split(text: str, segmenter: Segmenter) -> list[Segment]:
    return [part for segment in segmenter.split(text) for part in _cut(segment, text)]


def _head(text: str, segmenter: Segmenter) -> tuple[list[Segment], int]:
    """Split an unfinished text. Returns the sentences that more text would not change, and the
    offset at which the rest begins, which is a blank line between two sentences if there is one."""
    whole_words = _UP_TO_LAST_SPACE.match(text)
    has_late_space = whole_words and whole_words.end() > len(text) - _LOOK_AHEAD
    end = whole_words.end() if whole_words and has_late_space else len(text.removesuffix("\r"))
    segments = _split(text[:end], segmenter)
    n_settled = max(sum(item.spans[-1][1] < end - _LOOK_AHEAD for item in segments[:-1]), 1)
    for n in range(min(n_settled, len(segments) - 1), 0, -1):
        if blank := BLANK_LINE.search(text, segments[n - 1].spans[-1][1], segments[n].spans[0][0]):
            return segments[:n], blank.end()
    if n_settled < len(segments):
        end = segments[n_settled].spans[0][0]
    return segments[:n_settled], end


def _cut(segment: Segment, text: str) -> Iterator[Segment]:
    """Cut a sentence into parts of ordinary length if it is too long to parse, or if it is long and
    unpunctuated like a transcript."""
    forms, spans, multiwords = segment
    if len(forms) <= (MAX_WORDS if _STOPS.intersection(forms[:-1]) else _LONGEST_UNPUNCTUATED):
        yield segment
        return
    inside = {word for first, last in multiwords for word in range(first + 1, last + 1)}

    def fitness(word: int) -> tuple[bool, ...]:
        before, form = forms[word - 1].lower(), forms[word].lower()
        is_tied = _OPENERS.fullmatch(before) or _BINDERS.fullmatch(before)
        opens = bool(_OPENERS.fullmatch(form)) and not is_tied
        space = text[spans[word - 1][1] : spans[word][0]]
        return word not in inside, before in _STOPS, opens, "\n" in space, bool(space)

    start = 0
    while start < len(forms):
        is_last = len(forms) - start <= _PART.stop
        end = len(forms) if is_last else max((start + n for n in _PART), key=fitness)
        own = [(first - start, last - start) for first, last in multiwords if start <= first < end]
        yield Segment(forms[start:end], spans[start:end], own)
        start = end
