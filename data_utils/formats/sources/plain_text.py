"""Handing a file's plain text to the segmenter."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from sdp_gnn.data_utils.formats.codecs import text
from sdp_gnn.data_utils.formats.codecs.blocks import Parsed
from sdp_gnn.data_utils.formats.codecs.conllu_spans import joined_to_next, shifted_row
from sdp_gnn.data_utils.formats.sources.text_file import PAUSE_SECONDS, TextFile

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter

LONG_LINE_REMEDY = "If it is running text, give --format text, which takes lines of any length."
_MAY_END = re.compile(r"""(^|[.?!…。！？।؟]["'”’)\]]*)\s*\n""")


def parse_file(file: TextFile, format: str, segmenter: "Segmenter | None") -> Iterator[Parsed]:
    if format != "text":
        return parse_plain(file.lines(LONG_LINE_REMEDY), file.name, format, segmenter)
    if file.is_live:
        return _parse_turns(file, segmenter)
    return parse_plain(file.pieces(), file.name, format, segmenter)


def parse_plain(
    pieces: Iterable[str], path: str, format: str, segmenter: "Segmenter | None"
) -> Iterator[Parsed]:
    if format == "tokens":
        return text.splitting().parse_tokens(pieces, path)
    if format == "lines":
        return text.splitting().parse_lines(pieces, path, segmenter)
    return _parse_running(pieces, path, segmenter)


def _parse_running(
    pieces: Iterable[str], path: str, segmenter: "Segmenter | None"
) -> Iterator[Parsed]:
    """Looks at the character after each sentence, which the segmenter has read by then."""
    recent: deque[tuple[int, str]] = deque()  # pieces with their offsets

    def remembered() -> Iterator[str]:
        offset = 0
        for piece in pieces:
            if piece.strip():
                recent.append((offset, piece))
            offset += len(piece)
            yield piece

    for sentence, faults in text.splitting().parse_raw(remembered(), path, segmenter):
        end = sentence.offset + len(sentence.text or "")
        while recent and recent[0][0] + len(recent[0][1]) <= end:
            recent.popleft()
        offset, piece = recent[0] if recent else (0, "")
        is_joined = piece and offset <= end and not piece[end - offset].isspace()
        yield Parsed(joined_to_next(sentence) if is_joined else sentence, faults)


def _parse_turns(file: TextFile, segmenter: "Segmenter | None") -> Iterator[Parsed]:
    """A segmenter reads on to see whether a sentence continues, which on a pipe may be never.
    So a turn ends with each typed line, and with a pause after a paragraph or a full stop."""
    pieces = file.pieces()
    n_sentences = n_lines = n_characters = 0

    def turn(first: str) -> Iterator[str]:
        nonlocal n_lines, n_characters
        for piece in chain([first], pieces):
            is_whole = piece.endswith("\n")
            n_lines, n_characters = n_lines + is_whole, n_characters + len(piece)
            yield piece
            if is_whole and file.is_terminal:
                return
            if _MAY_END.search(piece[-20:]) and not file.has_more(PAUSE_SECONDS):
                return

    for first in pieces:
        lines, offset = n_lines, n_characters
        for parsed in _parse_running(turn(first), file.name, segmenter):
            n_sentences += 1
            yield _shifted(parsed, str(n_sentences), lines, offset) if offset else parsed


def _shifted(parsed: Parsed, identifier: str, lines: int, offset: int) -> Parsed:
    sentence = parsed.sentence
    moved = replace(
        sentence,
        id=identifier,
        line=(sentence.line or 1) + lines,
        offset=sentence.offset + offset,
        tokens=tuple(
            token._replace(span=token.span and (token.span[0] + offset, token.span[1] + offset))
            for token in sentence.tokens
        ),
        extra_rows=tuple((n, shifted_row(row, offset)) for n, row in sentence.extras.extra_rows),
    )
    return Parsed(moved, [fault._replace(line=fault.line + lines) for fault in parsed.faults])
