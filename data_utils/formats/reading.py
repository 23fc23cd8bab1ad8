"""Reading files of any format, folders and records as one stream of sentences."""

import logging
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from sdp_gnn.data_utils.codecs.blocks import EMPTY, Fault, Parsed
from sdp_gnn.data_utils.codecs.registry import READERS
from sdp_gnn.data_utils.documents import markup
from sdp_gnn.data_utils.documents.leftovers import split_field
from sdp_gnn.data_utils.documents.records import ShortFields, read_records
from sdp_gnn.data_utils.documents.segments import Segmenter
from sdp_gnn.data_utils.documents.sentences import split
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, display_name
from sdp_gnn.data_utils.files.text_file import UNDECODED, TextFile
from sdp_gnn.data_utils.formalisms import has_converter_orphans
from sdp_gnn.data_utils.formats.detection import (
    BINARY_FORMATS,
    FIELD_FORMATS,
    JSON,
    MARKUP_FORMATS,
    TABLE,
    TEXT_FORMATS,
    detect,
    extension,
)
from sdp_gnn.data_utils.formats.folders import Paths, list_files
from sdp_gnn.data_utils.sentence import Sentence, Token

logger = logging.getLogger(__name__)

INPUT_FORMATS = (*READERS, *TEXT_FORMATS)
_MAX_WARNINGS = 5
_JSON_FORMATS = ("mrp", "jsonl", "propbank", JSON)
_READ_AS_TOKENS = (
    "%s: read as tokens (a sentence a line, with spaces between its words). Give --format text for "
    "running text, or --format lines for a sentence a line."
)
_HAS_ORPHANS = (
    "%s: this file has `orphan` edges that a converter invented for headless words. They are easy "
    "to predict and inflate scores by several points. `sdp score --without-orphans` scores without "
    "them."
)


def read(
    path: Paths,
    *,
    format: str | None = None,
    skip_invalid: bool = False,
    salvage: bool = False,
    segmenter: Segmenter | None = None,
) -> "Reader":
    """Stream the sentences of a file, of standard input for "-", or of a folder's graphs.

    An invalid sentence raises SdpError. With `skip_invalid`, it is counted and left out instead.
    With `salvage` as well, its legible words are kept without their graph, so that the output stays
    aligned with the input. Plain text is split by `segmenter`, or by the bundled English one.
    """
    return Reader(path, format, skip_invalid, salvage, segmenter, graphs=True)


@dataclass(repr=False, eq=False)
class Reader(Iterator[Sentence]):
    """Like `read`, for a job's texts and records. `skip_invalid` also skips a damaged file.

    With `field`, the inputs are JSON Lines or tables, and `format` says how to read the text in
    that field. The other fields become each sentence's `record`. If `keep` is given, long fields
    are left out of the record unless `keep` names them.

    With `by_line`, each line's sentences are yielded before the next line is read, as a terminal
    needs.

    `format` becomes the first file's format, and `n_skipped` counts the invalid sentences so far.
    Iterate over `with_faults` instead to get every sentence, valid or not, with its faults.
    """

    paths: Paths
    format: str | None = None
    skip_invalid: bool = False
    salvage: bool = False
    segmenter: Segmenter | None = None
    field: str | None = None
    keep: Collection[str] | None = None
    by_line: bool = False
    graphs: bool = False  # whether a folder gives only its graphs, and no file may be skipped

    def __post_init__(self) -> None:
        if self.field is not None and self.format not in (None, *FIELD_FORMATS):
            raise SdpError(f"With --field, --format must be one of: {', '.join(FIELD_FORMATS)}.")
        check_name("format", self.format, INPUT_FORMATS, optional=True)
        self.given_format, self.files = self.format, list_files(self.paths, graphs=self.graphs)
        self.by_line |= STANDARD_STREAM in self.files and sys.stdin.isatty()
        self.n_skipped = self.n_records = self.n_empty_records = self.n_bad_records = 0
        self.left_out: Counter[str] = Counter()  # words of documents, by the reason
        self._failures: list[SdpError] = []
        self._has_words = False
        self._short_fields = None if self.keep is None else ShortFields(self.keep)
        opened = self._each_opened()
        if (first := next(opened, None)) is None:
            raise self._failures[0]
        self.format = first[1]
        self.with_faults = self._parsed(chain([first], opened))
        self._sentences = self._valid()

    def __next__(self) -> Sentence:
        return next(self._sentences)

    def report(self, more: str = "") -> None:
        """Log what was read, skipped and left out. `more` is appended to the counts of records."""
        if self._short_fields:
            self._short_fields.report()
        if self._failures:
            logger.warning(f"Files skipped in whole or in part: {len(self._failures):,}.")
        if self.n_records:
            counts = f"{self.n_records:,} read, {self.n_empty_records:,} empty"
            logger.info(f"Records: {counts}, {self.n_bad_records:,} skipped{more}.")
        if kinds := [f"{n:,} {kind}" for kind, n in self.left_out.most_common() if n]:
            logger.info(f"Words left out: {', '.join(kinds)}.")

    def _each_opened(self) -> Iterator[tuple[str, str, Iterator[Parsed]]]:
        for path in self.files:
            try:
                yield path, *self._open(TextFile(path))
            except SdpError as error:
                self._fail(error)

    def _fail(self, error: SdpError) -> None:
        if self.graphs or not self.skip_invalid:
            raise error
        self._failures.append(error)
        if len(self.files) > 1 or self._has_words:  # otherwise this error is raised shortly
            logger.warning("%s The rest of this file is skipped.", error)

    def _open(self, file: TextFile) -> tuple[str, Iterator[Parsed]]:
        format = self.given_format
        if self.field or not format or extension(file.name)[1:] in BINARY_FORMATS:
            format = detect(file, by_line=self.by_line)
        if format in BINARY_FORMATS or (format in MARKUP_FORMATS and not self.field):
            return format, self._split(markup.opened(file, format, self.left_out), {})
        if self.field or format in (TABLE, JSON):
            reading, is_json = self.given_format or "text", format in _JSON_FORMATS
            records = read_records(file, self.field or "text", reading, is_json=is_json)
            return reading, chain.from_iterable(map(self._split_record, records))
        remedy = "If it is running text, give --format text, which takes lines of any length."
        if format in _JSON_FORMATS:
            remedy = "Put each sentence on a line, as `jq -c '.[]'` does."
        next(file.first_lines(1), None)  # raises now if the file cannot be opened
        if format in READERS:
            return format, READERS[format](file.numbered(remedy), file.name)
        if format == "tokens" and not self.given_format:
            logger.info(_READ_AS_TOKENS, file.name)
        pieces = file.pieces() if format == "text" else file.whole_lines(remedy)
        document = Document(pieces, format, file.name, by_line=self.by_line)
        return format, self._split(document, file.faults)

    def _split(self, document: Document, faults: dict[int, str]) -> Iterator[Parsed]:
        """The sentences of a file's text, each with the faults of the lines that it stands on."""
        for sentence in split(markup.without_markup(document, self.left_out), self.segmenter):
            text, own = sentence.text or "", []
            if faults and UNDECODED in text:
                lines = enumerate(text.split("\n"), start=sentence.line or 1)
                own = [n for n, line in lines if n in faults and UNDECODED in line]
            yield Parsed(sentence, [Fault(sentence.path or "", n, faults[n]) for n in own])

    def _split_record(self, record: Document | Fault) -> Iterable[Parsed]:
        """A damaged record gives one sentence, which has no words and no format."""
        self.n_records += 1
        if isinstance(record, Fault):
            self.n_bad_records += 1
            return [Parsed(Sentence((), path=record.path, line=record.line), [record])]
        text = markup.without_markup(record, self.left_out)
        self.n_empty_records += not any(map(str.strip, text.pieces))
        if text.record and self._short_fields:
            text = text._replace(record=self._short_fields(text.record))
        if record.format == "text":
            return (Parsed(each, []) for each in split_field(text, self.segmenter, self.left_out))
        return (Parsed(each, []) for each in split(text, self.segmenter))

    def _parsed(self, files: Iterator[tuple[str, str, Iterator[Parsed]]]) -> Iterator[Parsed]:
        names, ids, has_orphans = set[str](), set[str](), False
        for path, format, parsed in files:
            if len(self.files) > 1:
                parsed = _with_unique_ids(parsed, _unused(_stem(path), names), format, ids)
            try:
                for item in parsed:
                    self._has_words |= bool(item.sentence.tokens)
                    if not has_orphans and (has_orphans := has_converter_orphans(item.sentence)):
                        logger.warning(_HAS_ORPHANS, item.sentence.place)
                    yield item
            except SdpError as error:
                self._fail(error)
        if self._failures and not self._has_words:
            raise self._failures[0]

    def _valid(self) -> Iterator[Sentence]:
        for sentence, faults in self.with_faults:
            if not faults:
                yield sentence
                continue
            if not self.skip_invalid:
                raise SdpError(
                    f"{faults[0]} `sdp check` lists every fault, and most commands can carry on "
                    "past them with --skip-invalid."
                )
            self.n_skipped += 1
            if self.n_skipped <= _MAX_WARNINGS:
                logger.warning("%s", faults[0])
            if self.salvage and sentence.format:
                yield replace(sentence, tokens=sentence.tokens or (Token(EMPTY),))
        if n := self.n_skipped:
            is_salvaged = self.salvage and not self.n_bad_records
            action = "kept only the words of" if is_salvaged else "skipped"
            what = f"{n:,} invalid {'record' if self.n_bad_records else 'sentence'}{'s' * (n > 1)}"
            logger.warning("In all, %s %s. `sdp check` lists every fault.", action, what)


read_all = Reader


def _with_unique_ids(
    parsed: Iterator[Parsed], name: str, format: str, seen: set[str]
) -> Iterator[Parsed]:
    """Make ids unique across files.

    An id gets its file's name as a prefix if it has occurred before, or if the input had no ids and
    the sentences were merely numbered.
    """
    for number, (sentence, faults) in enumerate(parsed, start=1):
        own, new = sentence.id, f"{name}-{sentence.id or number}"
        if format not in TEXT_FORMATS or new in seen:
            is_kept = format not in TEXT_FORMATS and own not in seen
            new = _unused(own if own and is_kept else new, seen)
        yield Parsed(sentence if new == own else replace(sentence, id=new), faults)


def _stem(path: str) -> str:
    stem = Path(display_name(path).encode(errors="replace").decode().removesuffix(".gz")).stem
    return re.sub(r"[\s/<>-]+", "_", stem).strip("_") or "file"


def _unused(name: str, used: set[str]) -> str:
    candidates = chain([name], (f"{name}.{number}" for number in count(len(used) + 1)))
    used.add(chosen := next(candidate for candidate in candidates if candidate not in used))
    return chosen
