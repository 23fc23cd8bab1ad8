"""Writing the predicates of a stream of sentences: a table to read, JSON Lines, or CSV."""

import csv
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.data_utils.formats.streams import STANDARD_STREAM, write_chunks
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.predicates import find_predicates
from sdp_gnn.models.predicates.results import MODIFIER_ROLES, ROLES, Predicate, notes

_EXTENSIONS = {".txt": "table", ".jsonl": "jsonl", ".csv": "csv"}
_SOURCE_COLUMNS = ("file", "line", "sentence_id", "sentence")
_COLUMNS = (
    *_SOURCE_COLUMNS,
    *("lemma", "word", "position", "kind", "frame", "negated", "modals"),
    *ROLES,
    *MODIFIER_ROLES,
    "probability",
)
_FORMULA = re.compile(r"\s*[=+@]|\s*-(?!\d+(\.\d+)?$)|[\t\r]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def predicates_format(path: str | Path, format: str | None = None) -> str:
    """`format` if it is valid, else the extension's. Standard output gets the table."""
    if format is not None and format not in _WRITERS:
        raise unknown_name("format for predicates", format, _WRITERS)
    extension = Path(str(path).lower().removesuffix(".gz")).suffix
    format = format or ("table" if str(path) == STANDARD_STREAM else _EXTENSIONS.get(extension))
    if format is None:
        raise SdpError(f"{path}: end the name with .csv, .jsonl, or .txt for a table.")
    return format


def write_predicates(
    sentences: Iterable[Sentence], path: str | Path = STANDARD_STREAM, *, format: str | None = None
) -> None:
    """Write one row a predicate, atomically, or to standard output for "-"."""
    format = predicates_format(path, format)
    chunks = _WRITERS[format](sentences)
    if format == "csv" and str(path) != STANDARD_STREAM:
        chunks = chain(["\ufeff"], chunks)  # without this mark, Excel does not read UTF-8
    write_chunks(chunks, path)


def _text(sentence: Sentence) -> str:
    return sentence.text or " ".join(sentence.forms)


def _source(sentence: Sentence) -> dict[str, Any]:
    values = (sentence.path, sentence.line, sentence.id, _text(sentence))
    return dict(zip(_SOURCE_COLUMNS, values, strict=True))


def _jsonl(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        source = _source(sentence) | {"offset": sentence.offset}
        record = {"record": sentence.record} if sentence.record else {}
        rows = (source | predicate.to_dict() | record for predicate in find_predicates(sentence))
        yield "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _csv(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The rows wait on disk, since the last record may have a field that the header must name."""
    columns = dict.fromkeys(_COLUMNS)
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for sentence in sentences:
            shared = _source(sentence)
            for name, value in (sentence.record or {}).items():
                is_taken = name in _COLUMNS or name.startswith("record.")
                shared[f"record.{name}" if is_taken else name] = value
            columns |= dict.fromkeys(shared)
            for predicate in find_predicates(sentence):
                print(json.dumps(shared | _cells(predicate)), file=waiting)
        waiting.seek(0)
        yield _csv_line(columns)
        for row in map(json.loads, waiting):
            yield _csv_line(map(row.get, columns))


def _cells(predicate: Predicate) -> dict[str, Any]:
    known = [one.probability for one in predicate.arguments if one.probability is not None]
    return {
        **{name: getattr(predicate, name) for name in ("lemma", "word", "position", "kind")},
        **{role: predicate.text(role) for role in ROLES + MODIFIER_ROLES},
        "frame": predicate.frame,
        "negated": predicate.negated,
        "modals": ", ".join(predicate.modals),
        "probability": round(min(known), 4) if known else None,
    }


def _csv_line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: Any) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _tables(sentences: Iterable[Sentence]) -> Iterator[str]:
    for number, sentence in enumerate(sentences):
        place = f"{sentence.place}: " if sentence.path else ""
        title = _CONTROL.sub(" ", place + _text(sentence))
        yield "\n" * (number > 0) + f"{title}\n{_table(find_predicates(sentence))}\n"


def _table(predicates: list[Predicate]) -> str:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not predicates:
        return "  (no predicates)"
    columns = {
        "predicate": [predicate.lemma + notes(predicate) for predicate in predicates],
        **{role: [predicate.text(role) for predicate in predicates] for role in ROLES},
        "modifiers": ["; ".join(map(repr, predicate.modifiers)) for predicate in predicates],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    table = Table(*(Column(name, overflow="fold") for name in columns), box=None)
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text(_CONTROL.sub(" ", cell)) for cell in row))
    file, width = io.StringIO(), shutil.get_terminal_size((120, 24)).columns - 1
    Console(file=file, width=max(width, 40), color_system=None, force_jupyter=False).print(table)
    return "\n".join(f" {line}".rstrip() for line in file.getvalue().splitlines())


_WRITERS = {"table": _tables, "jsonl": _jsonl, "csv": _csv}
