"""A stream of text as paragraphs of bounded size, however the stream was cut into pieces."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from sdp_gnn.models.segmenter import Segmenter
from sdp_gnn.models.segmenter.base import Segment

WINDOW = 20_000  # characters that a segmenter sees at once, and so the longest sentence
_LOOK_AHEAD = 500
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+(?=[\r\n])")
_UP_TO_LAST_SPACE = re.compile(r".*\S(?=\s)", re.DOTALL)


class Passage(NamedTuple):
    """A stretch of a document, the character and the line at which it starts, and its sentences."""

    text: str
    offset: int
    line: int
    segments: list[Segment]


def count_lines(text: str, start: int, end: int) -> int:
    count = text.count("\n", start, end)
    if returns := text.count("\r", start, end):
        count += returns - text.count("\r\n", start, end)
    return count


def split_document(pieces: Iterable[str], segmenter: Segmenter) -> Iterator[Passage]:
    """Each paragraph as soon as the blank line after it is read, and a long one in parts."""
    pending, offset, line, indent = "", 0, 1, 0
    for piece in chain(pieces, ["\n\n"]):
        searched, start = len(pending.rstrip()), 0
        pending += piece
        while True:
            blank = _BLANK_LINE.search(pending, max(start, searched), start + WINDOW)
            if not blank and len(pending) - start < WINDOW:
                break
            # A part that starts inside a line is indented to its column, to keep the line's length.
            text = " " * indent + pending[start : blank.end() if blank else start + WINDOW]
            segments, end = (segmenter.split(text), len(text)) if blank else _head(text, segmenter)
            if segments:
                yield Passage(text, offset + start - indent, line, segments)
            line += count_lines(text, 0, end)
            start += end - indent
            column = end - 1 - max(text.rfind("\n", 0, end), text.rfind("\r", 0, end))
            indent = 0 if blank else min(column, _LOOK_AHEAD)
        pending, offset = pending[start:], offset + start


def _head(text: str, segmenter: Segmenter) -> tuple[list[Segment], int]:
    """The sentences of an unfinished paragraph that more text would not change, and their end."""
    whole_words = _UP_TO_LAST_SPACE.match(text)
    has_late_space = whole_words and whole_words.end() > len(text) - _LOOK_AHEAD
    end = whole_words.end() if whole_words and has_late_space else len(text.removesuffix("\r"))
    segments = segmenter.split(text[:end])
    n_settled = max(sum(item.spans[-1][1] < end - _LOOK_AHEAD for item in segments[:-1]), 1)
    if n_settled < len(segments):
        end = segments[n_settled].spans[0][0]
    return segments[:n_settled], end


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Each line with its line feed, as soon as that is read."""
    parts: list[str] = []
    for piece in pieces:
        *ended, rest = piece.split("\n")
        for part in ended:
            yield "".join([*parts, part, "\n"])
            parts = []
        if rest:
            parts.append(rest)
    if parts:
        yield "".join(parts)
