"""A document's sentences: of running text, a sentence a line, or tokenised lines."""

import re
from collections.abc import Iterator

from sdp_gnn.data_utils.codecs.blocks import EMPTY
from sdp_gnn.data_utils.codecs.conllu_spans import NO_SPACE
from sdp_gnn.data_utils.documents.paragraphs import Placed, split_document
from sdp_gnn.data_utils.documents.segments import Segment, Segmenter
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.sentence import Sentence, Token

_TOKEN = re.compile(r"[^\s\ufeff]+")


def sentences_from_text(text: str, *, segmenter: Segmenter | None = None) -> list[Sentence]:
    """Split and tokenise text, English by default. A token's `span` is its place in `text`."""
    return list(split(Document([text]), segmenter))


def split(document: Document, segmenter: Segmenter | None = None) -> Iterator[Sentence]:
    """Split a document into sentences. Their ids count from 1, except in the format `lines`, where
    the id is the line number."""
    if document.format != "tokens":
        from sdp_gnn.models.segmenter import english_segmenter  # slow to import

        segmenter = segmenter or english_segmenter()
    if segmenter and document.format == "text":
        found = split_document(document.pieces, segmenter, by_line=document.by_line)
    else:
        found = _lines(document, segmenter if document.format == "lines" else None)
    for number, placed in enumerate(found, start=1):
        yield _sentence(document, placed, placed.line if document.format == "lines" else number)


def _lines(document: Document, segmenter: Segmenter | None) -> Iterator[Placed]:
    """One sentence for each line that has words. With no segmenter, spaces part the words."""
    offset = 0
    for line, text in enumerate(document.pieces, start=1):
        forms: list[str] = []
        spans, multiwords = [], []
        if segmenter is None:
            forms, spans = _TOKEN.findall(text), [found.span() for found in _TOKEN.finditer(text)]
        for part, _, start, _ in split_document([text], segmenter) if segmenter else ():
            multiwords += [(len(forms) + a, len(forms) + b) for a, b in part.multiwords]
            spans += [(start + left, start + right) for left, right in part.spans]
            forms += part.forms
        if forms:
            yield Placed(Segment(forms, spans, multiwords), text, offset, line)
        offset += len(text)


def _sentence(document: Document, placed: Placed, number: int) -> Sentence:
    (forms, spans, multiwords), whole, offset, line = placed
    start, end = spans[0][0], spans[-1][1]
    tokens = [
        Token(form, None, None, None, (offset + left, offset + right))
        for form, (left, right) in zip(forms, spans, strict=True)
    ]
    ends_in_multiword = any(last + 1 == len(tokens) for _, last in multiwords)
    if whole[end : end + 1].strip() and not ends_in_multiword:  # the next sentence follows directly
        tokens[-1] = tokens[-1]._replace(misc=NO_SPACE)
    sentence = Sentence(
        tuple(tokens),
        id=f"{document.id_prefix}{number}",
        path=document.path,
        line=document.file_line(line),
        page=document.page(line) if document.page else None,
        format=document.format,
        text=whole[start:end],
        offset=offset + start,
        record=None if document.record is None else dict(document.record),
    )
    return sentence.with_extras(extra_rows=tuple(_range_rows(placed))) if multiwords else sentence


def _range_rows(placed: Placed) -> Iterator[tuple[int, str]]:
    """CoNLL-U's row for each multiword token, with the number of words before it."""
    (_, spans, multiwords), passage, offset, _ = placed
    for first, last in multiwords:
        start, end = spans[first][0], spans[last][1]
        touches = bool(passage[end : end + 1].strip())
        misc = f"{'SpaceAfter=No|' * touches}TokenRange={offset + start}:{offset + end}"
        form = " ".join(passage[start:end].split())
        yield first, "\t".join([f"{first + 1}-{last + 1}", form, *[EMPTY] * 7, misc])
