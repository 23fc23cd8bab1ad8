"""JSON Lines and tables, where one field of each record is text to parse."""

import io
import json
import logging
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from sdp_gnn.data_utils.codecs import jsonl
from sdp_gnn.data_utils.codecs.blocks import Fault
from sdp_gnn.data_utils.codecs.jsonl import Record
from sdp_gnn.data_utils.documents import tables
from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line, TextFile

logger = logging.getLogger(__name__)

SHORT_FIELD = 500  # characters
_ABSENT: Any = object()


def record_lines(file: TextFile) -> Iterator[Line]:
    return file.numbered("Put each record on a line of its own.", tables.MAX_RECORD_CHARACTERS)


def read_records(
    file: TextFile, field: str, format: str, *, is_json: bool
) -> Iterator[Document | Fault]:
    """Yield each record's text as a Document, or its Fault if it is damaged."""
    lines, path = record_lines(file), file.name
    records = _json_records(lines) if is_json else tables.table_records(lines, path, field)
    has_field, names, first_fault = not is_json, dict[str, None](), None
    for number, (line, record) in enumerate(records, start=1):
        text, others = (None, {}) if isinstance(record, str) else _take(record, field)
        if isinstance(record, str) or isinstance(text, dict | list):
            fault = Fault(path, line, record if isinstance(record, str) else _no_text(field, text))
            first_fault = first_fault or fault
            yield fault
            continue
        has_field |= text is not _ABSENT
        if not has_field and len(names) < 100:
            names |= dict.fromkeys(_names(record))
        content = "" if text in (None, _ABSENT) else str(text).replace("\0", " ")
        pieces = io.StringIO(content, newline="\n").readlines()
        yield Document(pieces, format, path, partial(_always, line), others, f"{number}-")
    if not has_field and (first_fault or names):
        raise tables.no_such_field(path, field, names) if names else SdpError(str(first_fault))


class ShortFields:
    """Drops a record's long fields, except those in `names`.

    The record is repeated with every sentence or row of the output, where long fields add up.
    """

    def __init__(self, names: Collection[str]) -> None:
        names = [names] if isinstance(names, str) else names
        self.names = [name.strip() for several in names for name in several.split(",")]
        self.unseen, self.left_out = dict.fromkeys(self.names), dict[str, None]()

    def __call__(self, record: Record) -> Record:
        kept = {key: value for key, value in record.items() if _size(value) <= SHORT_FIELD}
        for name in self.names:
            if (value := _take(record, name)[0]) is not _ABSENT:
                kept[_find(name, record) or name] = value
                self.unseen.pop(name, None)
        self.left_out |= {key: None for key in record if key not in kept}
        return kept

    def report(self) -> None:
        if self.left_out:
            message = (
                "These fields were left out where they had more than %d characters: %s. "
                "Add --keep NAME to copy one whatever its length."
            )
            logger.warning(message, SHORT_FIELD, ", ".join(list(self.left_out)[:20]))
        if self.unseen:
            names = ", ".join(self.unseen)
            logger.warning("--keep names fields that no record has: %s. Check the spelling.", names)


def _always(line: int, _: int) -> int:
    return line


def _size(value: Any) -> int:
    return len(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _json_records(lines: Iterator[Line]) -> tables.Records:
    for line in jsonl.filled_lines(lines):
        try:
            yield line.number, jsonl.load_object(line)
        except SdpError as error:
            yield line.number, str(error)


def _take(record: Record, field: str) -> tuple[Any, Record]:
    """The field's value, and the record without it. `a.b` is the field b of the object a."""
    if (key := _find(field, record)) is not None:
        return record[key], {name: value for name, value in record.items() if name != key}
    outer, _, inner = field.partition(".")
    if inner and (key := _find(outer, record)) is not None and isinstance(record[key], dict):
        value, rest = _take(record[key], inner)
        return value, record | {key: rest}
    return _ABSENT, record


def _find(field: str, record: Record) -> str | None:
    alike = (name for name in record if name.strip().casefold() == field.strip().casefold())
    return field if field in record else next(alike, None)


def _names(record: Record) -> Iterator[str]:
    for name, value in record.items():
        yield from (f"{name}.{x}" for x in _names(value)) if isinstance(value, dict) else [name]


def _no_text(field: str, value: Any) -> str:
    if isinstance(value, dict):
        choices = ", ".join(_names({field: value}))[:300]
        return f"the field '{field}' is an object. Give --field one of: {choices}."
    return f"the field '{field}' is a list, not a text. Join its items into one string."
