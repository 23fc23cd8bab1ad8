"""JSON Lines and CSV, where one field of each record is text to parse."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats.codecs.blocks import Fault, Parsed
from sdp_gnn.data_utils.formats.codecs.json_objects import (
    InvalidError,
    Record,
    load_object,
    numbered_lines,
)
from sdp_gnn.data_utils.formats.sources.plain_text import parse_plain
from sdp_gnn.data_utils.formats.sources.text_file import TextFile, split_pieces
from sdp_gnn.data_utils.formats.streams import encoding_fault
from sdp_gnn.data_utils.sentence import Sentence

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter

logger = logging.getLogger(__name__)

MAX_RECORD_CHARACTERS = 20_000_000
_MAX_TITLE_LINES = 20
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # in a table of one column, a comma is text
_JSON_START = re.compile(r"""\[?\s*\{\s*("|$)|\[$""")
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)

# A record's first line, and the record or what is wrong with it.
Records = Iterator[tuple[int, Record | str]]


def parse_records(
    file: TextFile, field: str, format: str, segmenter: "Segmenter | None"
) -> Iterator[Parsed]:
    """Sentence 2 of record 7 has the id 7-2. A bad record has a fault, no words and no format."""
    first_empty = n_empty = 0
    for number, (line, record) in enumerate(_records(file, field), start=1):
        try:
            text, others = _split(record, field)
        except InvalidError as error:
            yield Parsed(
                Sentence((), path=file.name, line=line), [Fault(file.name, line, str(error))]
            )
            continue
        if not text.strip():
            first_empty, n_empty = first_empty or line, n_empty + 1
        for sentence, faults in parse_plain(split_pieces(text), file.name, format, segmenter):
            placed = replace(sentence, id=f"{number}-{sentence.id}", line=line, record=dict(others))
            yield Parsed(placed, [fault._replace(line=line) for fault in faults])
    if n_empty:
        message = "%s:%d: %d record(s) have an empty '%s', and give no sentence."
        logger.warning(message, file.name, first_empty, n_empty, field)


def _split(record: Record | str, field: str) -> tuple[str, Record]:
    if isinstance(record, str):
        raise InvalidError(record)
    key = _find(field, record)
    if key is None:
        raise InvalidError(f"this record has no field '{field}'. {_choices(record)}")
    if not isinstance(text := record.pop(key), str):
        found = "null" if text is None else f"{text!r:.30}"
        raise InvalidError(f"the field '{key}' is {found}, not a string. Correct the record.")
    return text, record


def _find(field: str, names: Iterable[str]) -> str | None:
    alike = [name for name in names if name.strip().casefold() == field.strip().casefold()]
    return field if field in alike else next(iter(alike), None)


def _choices(names: Iterable[str]) -> str:
    return f"Give --field one of: {', '.join(name[:40] for name in islice(names, 20))}."


def _records(file: TextFile, field: str) -> Records:
    lines = file.lines("Put each record on a line of its own.", MAX_RECORD_CHARACTERS)
    start = []
    for line in lines:
        start.append(line)
        if first := line.strip(" \t\n\ufeff"):
            is_json = _JSON_START.match(first) or _JSON_NAME.search(file.name)
            rest = chain(start, lines)
            yield from _json_records(rest) if is_json else _table_records(rest, file.name, field)
            return


def _json_records(lines: Iterator[str]) -> Records:
    for number, line in numbered_lines(lines):
        try:
            yield number, load_object(line)
        except InvalidError as error:
            yield number, str(error)


def _table_records(lines: Iterator[str], path: str, field: str) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    n_above, delimiter, header = _find_header(lines, path, field)
    names = _distinct(header)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = n_above + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            problem = f"this record, to line {n_above + rows.line_num}, is not valid CSV ({error})"
            yield line, f'{problem}. Put a cell that holds " in quotes, and double each " in it.'
            continue
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if message := encoding_fault("".join(cells)):
            yield line, message
        elif any(map(str.strip, cells[len(names) :])):
            problem = f"{len(cells)} cells, but the header has {len(names)}"
            yield line, f"{problem}. Put quotes round a cell that holds {delimiter!r}."
        else:
            columns = zip(names, header, cells, strict=False)
            yield line, {name: cell for name, title, cell in columns if title or cell}


def _find_header(lines: Iterator[str], path: str, field: str) -> tuple[int, str, list[str]]:
    """The first line that names the field, with the delimiter that shows it. Titles are above."""
    widest: list[str] = []
    for number, line in enumerate(islice(lines, _MAX_TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            row = [line.lstrip("\ufeff")]
            cells = next(csv.reader(row, delimiter=delimiter, skipinitialspace=True), [])
            if _find(field, cells) is not None:
                if message := encoding_fault(line):
                    raise SdpError(f"{path}:{number}: {message}")
                return number, delimiter if len(cells) > 1 else _NO_DELIMITER, cells
            if len(widest) < 2:
                widest = max(widest, list(filter(None, cells)), key=len)
    raise SdpError(f"{path}:1: no header names a column '{field}'. {_choices(widest)}")


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for column, name in enumerate(map(str.strip, header), start=1):
        names.append(f"{name or 'column'}_{column}" if not name or name in names else name)
    return names
