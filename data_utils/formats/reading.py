"""Reading any format as a stream of sentences."""

import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.formats.codecs.blocks import EMPTY, Parsed
from sdp_gnn.data_utils.formats.codecs.registry import PARSERS
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS, detect
from sdp_gnn.data_utils.formats.orphans import has_converter_orphans
from sdp_gnn.data_utils.formats.sources.plain_text import LONG_LINE_REMEDY, parse_file
from sdp_gnn.data_utils.formats.sources.text_file import TextFile
from sdp_gnn.data_utils.formats.streams import STANDARD_STREAM, display_name
from sdp_gnn.data_utils.sentence import Sentence, Token

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter

logger = logging.getLogger(__name__)

INPUT_FORMATS = (*PARSERS, *TEXT_FORMATS)
_MAX_WARNINGS = 5
_READINGS = {
    "text": "running text",
    "lines": "a sentence a line",
    "tokens": "a sentence a line, with spaces between its words",
}


class Scan(NamedTuple):
    """A file's format, and each of its sentences with its faults."""

    format: str
    parsed: Iterator[Parsed]


class Reader:
    """An iterator over sentences, with their `format` and the `n_skipped` so far."""

    def __init__(
        self,
        found: Scan,
        paths: Sequence[str | Path],
        stalled: Event,
        *,
        skip_invalid: bool,
        salvage: bool,
    ) -> None:
        self.format = found.format
        self.n_skipped = 0
        self.by_line = STANDARD_STREAM in paths and sys.stdin.isatty()
        name = display_name(paths[0]) if len(paths) == 1 else f"{len(paths):,} files"
        self._sentences = self._read(found.parsed, name, skip_invalid, salvage)

    def __iter__(self) -> Iterator[Sentence]:
        return self

    def __next__(self) -> Sentence:
        return next(self._sentences)

    def _read(
        self, parsed: Iterator[Parsed], name: str, skip_invalid: bool, salvage: bool
    ) -> Iterator[Sentence]:
        has_warned, n_salvaged, kind = False, 0, "sentence"
        for sentence, faults in parsed:
            if not faults:
                if not has_warned and has_converter_orphans(sentence):
                    has_warned = True
                    logger.warning(orphan_warning(sentence))
                yield sentence
                continue
            if not skip_invalid:
                raise SdpError(
                    f"{faults[0]} `sdp check` lists every fault, and --skip-invalid carries on."
                )
            self.n_skipped += 1
            kind = kind if sentence.format else "record"
            if self.n_skipped <= _MAX_WARNINGS:
                logger.warning("%s", faults[0])
            if salvage and sentence.format:
                n_salvaged += 1
                yield replace(sentence, tokens=sentence.tokens or (Token(EMPTY),))
        if self.n_skipped:
            action = "kept only the words of" if n_salvaged == self.n_skipped else "skipped"
            count = f"{self.n_skipped:,} invalid {kind}{'s' * (self.n_skipped > 1)}"
            logger.warning("%s: %s %s. `sdp check` lists every fault.", name, action, count)


def read(
    path: str | Path,
    *,
    format: str | None = None,
    skip_invalid: bool = False,
    salvage: bool = False,
    segmenter: "Segmenter | None" = None,
) -> Reader:
    """Stream the sentences of a file, or of standard input for "-". The content tells the format.

    An invalid sentence raises SdpError, unless `skip_invalid` is set. It is then counted and left
    out or, with `salvage`, reduced to its legible words, so that output stays aligned with input.
    Plain text is split by `segmenter`, or by the bundled English one.
    """
    stalled = Event()
    found = scan(path, format, segmenter, stalled=stalled)
    return Reader(found, [path], stalled, skip_invalid=skip_invalid, salvage=salvage)


def scan(
    path: str | Path,
    format: str | None,
    segmenter: "Segmenter | None" = None,
    *,
    stalled: Event | None = None,
    announced: set[str] | None = None,
) -> Scan:
    """A guess about plain text is logged, unless it is among those `announced` for other files."""
    if format is not None and format not in INPUT_FORMATS:
        raise unknown_name("format", format, INPUT_FORMATS)
    file = TextFile(path, stalled=stalled)
    if format is None:
        sample = file.sample()
        format = detect(sample, path)
        if format in TEXT_FORMATS and any(map(str.strip, sample)):
            format = "text" if file.is_terminal else format  # one typed line is no sample
            _announce(file.name, format, set() if announced is None else announced)
    if format in TEXT_FORMATS:
        return Scan(format, parse_file(file, format, segmenter))
    is_json = format in ("mrp", "jsonl", "propbank")
    remedy = "Put each sentence on a line, as `jq -c '.[]'` does." if is_json else LONG_LINE_REMEDY
    return Scan(format, PARSERS[format](file.lines(remedy), file.name))


def _announce(name: str, format: str, announced: set[str]) -> None:
    others = [f"--format {other} for {_READINGS[other]}" for other in _READINGS if other != format]
    is_table = name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    if is_table:
        others = ["--field with the name of the column that holds the text"]
    if (choices := ", or ".join(others)) not in announced:
        announced.add(choices)
        message = f"{name}: read as {format} ({_READINGS[format]}). Give {choices}."
        logger.log(logging.WARNING if is_table else logging.INFO, message)


def orphan_warning(sentence: Sentence) -> str:
    return (
        f"{sentence.place}: this file has `orphan` edges that a converter invented for headless "
        "words. They are easy to predict and inflate scores by several points. "
        "`sdp score --without-orphans` scores without them."
    )
