"""Text with no annotation: running, a sentence a line, or tokenised with a sentence a line."""

from collections.abc import Iterable, Iterator

from sdp_gnn.data_utils.formats.codecs.blocks import EMPTY, Fault, Parsed, readable
from sdp_gnn.data_utils.formats.streams import encoding_fault
from sdp_gnn.data_utils.sentence import Sentence, Token
from sdp_gnn.models.segmenter import Segmenter, english_segmenter
from sdp_gnn.models.segmenter.base import Segment
from sdp_gnn.models.segmenter.paragraphs import (
    WINDOW,
    count_lines,
    split_document,
    whole_lines,
)


def parse_raw(
    lines: Iterable[str], path: str | None, segmenter: Segmenter | None = None
) -> Iterator[Parsed]:
    """Running text, in pieces that may end anywhere."""
    number = 0
    for text, offset, line, segments in split_document(lines, segmenter or english_segmenter()):
        counted = 0
        for segment in segments:
            start = segment.spans[0][0]
            number, line, counted = number + 1, line + count_lines(text, counted, start), start
            yield _sentence(segment, text, offset, number, path, line, "text")


def parse_lines(
    lines: Iterable[str], path: str | None, segmenter: Segmenter | None = None
) -> Iterator[Parsed]:
    """A sentence for each line that has words, with the line's number as its id."""
    segmenter, offset = segmenter or english_segmenter(), 0
    for line, text in enumerate(whole_lines(lines), start=1):
        if segment := _one_sentence(text, segmenter):
            yield _sentence(segment, text, offset, line, path, line, "lines")
        offset += len(text)


def parse_tokens(lines: Iterable[str], path: str) -> Iterator[Parsed]:
    number = 0
    for line, text in enumerate(whole_lines(lines), start=1):
        message = encoding_fault(text)
        words = (readable(text) if message else text).removeprefix("\ufeff").split()
        if words:
            number += 1
            sentence = Sentence(tuple(map(Token, words)), (), str(number), path, line, "tokens")
            yield Parsed(sentence, [Fault(path, line, message)] if message else [])


def _one_sentence(text: str, segmenter: Segmenter) -> Segment | None:
    if len(text) < WINDOW:
        parts = [(0, segment) for segment in segmenter.split(text)]
    else:
        passages = split_document([text], segmenter)
        parts = [(passage.offset, item) for passage in passages for item in passage.segments]
    if len(parts) == 1 and parts[0][0] == 0:
        return parts[0][1]
    forms: list[str] = []
    spans, multiwords = [], []
    for offset, part in parts:
        multiwords += [(len(forms) + first, len(forms) + last) for first, last in part.multiwords]
        spans += [(offset + start, offset + end) for start, end in part.spans]
        forms += part.forms
    return Segment(forms, spans, multiwords) if forms else None


def _sentence(
    segment: Segment,
    passage: str,
    offset: int,
    number: int,
    path: str | None,
    line: int,
    format: str,
) -> Parsed:
    """A segment of the passage that starts at character `offset` of its document."""
    forms, spans, _ = segment
    start = spans[0][0]
    text, faults = passage[start : spans[-1][1]], []
    if encoding_fault(text):
        messages = enumerate(map(encoding_fault, text.split("\n")), start=line)
        faults = [Fault(path or "", place, message) for place, message in messages if message]
        passage, text, forms = readable(passage), readable(text), list(map(readable, forms))
    tokens = [
        Token(form, None, None, None, (offset + left, offset + right))
        for form, (left, right) in zip(forms, spans, strict=True)
    ]
    rows = tuple(_range_rows(segment, passage, offset)) if segment.multiwords else ()
    sentence = Sentence(tuple(tokens), (), str(number), path, line, format, text, offset + start)
    return Parsed(sentence.with_extras(extra_rows=rows) if rows else sentence, faults)


def _range_rows(segment: Segment, passage: str, offset: int) -> Iterator[tuple[int, str]]:
    """CoNLL-U's row for each multiword token, with the number of words before it."""
    spans = segment.spans
    for first, last in segment.multiwords:
        start, end = spans[first][0], spans[last][1]
        touches = last + 1 < len(spans) and spans[last + 1][0] == end
        misc = f"{'SpaceAfter=No|' * touches}TokenRange={offset + start}:{offset + end}"
        form = " ".join(passage[start:end].split())
        yield first, "\t".join([f"{first + 1}-{last + 1}", form, *[EMPTY] * 7, misc])
