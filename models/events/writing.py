"""Writing the predicates of a stream of sentences: a table to read, JSON Lines, or CSV."""

import csv
import io
import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.codecs.jsonl import dump_object
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, write_chunks
from sdp_gnn.data_utils.formats.detection import extension
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.data_utils.statuses import STATUSES
from sdp_gnn.models.events.finding import Finder
from sdp_gnn.models.events.reading import phrases
from sdp_gnn.models.events.results import MODIFIER_ROLES, ROLES, Predicate

_EXTENSIONS = {".txt": "table", ".jsonl": "jsonl", ".csv": "csv"}
_COLUMNS = (
    *("lemma", "status", *ROLES, *MODIFIER_ROLES, "cue", "source", "negated", "modals", "sentence"),
    *("file", "line", "sentence_id", "row", "parent_row"),
    *("word", "position", "kind", "sense", "frame", "meanings"),
    *("probability", "status_probability"),
)
_FORMULA = re.compile(r"\s*+[-=+@]|[\t\r]")
_NUMBER = re.compile(r" *+[-+][$€£¥]?(?=[.,]?\d)[\d.,'\xa0\u202f]++(?:[eE][-+]?\d++)?%? *+")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

Found = tuple[Sentence, list[Predicate]]


def predicates_format(path: str | Path, format: str | None = None) -> str:
    """The format to write: `format` if it is given, and otherwise the one that the path's extension
    names. Standard output gets the table."""
    check_name("format for predicates", format, _WRITERS, optional=True)
    named = "table" if str(path) == STANDARD_STREAM else _EXTENSIONS.get(extension(path))
    if (format := format or named) is None:
        raise SdpError(f"{path}: end the name with .csv, .jsonl, or .txt for a table.")
    return format


def statuses(names: Iterable[str]) -> set[str]:
    """Parse and check the statuses in option values such as "fact" or "Required, forbidden"."""
    found = {part.lower() for name in names for part in name.replace(",", " ").split() or [name]}
    for name in sorted(found):
        check_name("status", name, STATUSES)
    return found


def write_predicates(
    sentences: Iterable[Sentence],
    path: str | Path = STANDARD_STREAM,
    *,
    format: str | None = None,
    all: bool = False,
    status: Collection[str] = (),
    overwrite: bool = True,
) -> int:
    """Write one row for each predicate to a file, atomically, or to standard output for "-".

    The sentences must be complete, as a `Completer` gives them. With `status`, only predicates that
    have one of those statuses are written, and sentences without any are skipped. Returns the
    number of input records, such as the rows of a CSV file, that had a predicate.
    """
    n_records, latest = 0, None

    def found() -> Iterator[Found]:
        nonlocal n_records, latest
        for sentence in sentences:
            every = Finder(sentence, all=all).predicates()
            record = sentence.path, (sentence.id or "").rpartition("-")[0]
            if every and sentence.record is not None and record != latest:
                n_records, latest = n_records + 1, record
            kept = [one for one in every if not status or one.status in status]
            if kept or not status:
                yield sentence, kept

    format = predicates_format(path, format)
    chunks = _WRITERS[format](found())
    if format == "csv" and str(path) != STANDARD_STREAM:
        chunks = chain(["\ufeff"], chunks)  # without this mark, Excel does not read UTF-8
    write_chunks(chunks, path, overwrite=overwrite)
    return n_records


def _place(sentence: Sentence, text: str) -> dict[str, Any]:
    place = {"file": sentence.path, "line": sentence.line, "sentence_id": sentence.id}
    return place | {"sentence": text} | ({"page": sentence.page} if sentence.page else {})


def _jsonl(found: Iterable[Found]) -> Iterator[str]:
    for sentence, predicates in found:
        # Spans index the original text, so it is written without mending its typesetting.
        text = sentence.text or " ".join(sentence.forms)
        place = _place(sentence, text) | {"offset": sentence.offset}
        record = {"record": sentence.record} if sentence.record else {}
        yield "".join(dump_object(place | one.to_dict() | record) for one in predicates)


def _csv(found: Iterable[Found]) -> Iterator[str]:
    """The rows wait in a temporary file, because the header must name every field of the input
    records, and the last record may bring a new one."""
    columns, numbers = dict.fromkeys(_COLUMNS, ""), count(1)
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for sentence, predicates in found:
            fields = _place(sentence, phrases.Text(sentence).whole())
            for name, value in (sentence.record or {}).items():
                is_taken = name in _COLUMNS or name.startswith("record.")
                fields[f"record.{name}" if is_taken else name] = value
            columns |= dict.fromkeys(fields, "")
            shared = columns | {name: _cell(value) for name, value in fields.items()}
            rows = {predicate.position: next(numbers) for predicate in predicates}
            lines = [_csv_line((shared | _cells(one, rows)).values()) for one in predicates]
            print(json.dumps([len(columns), lines]), file=waiting)
        waiting.seek(0)
        yield _csv_line(map(_cell, columns)) + "\r\n"
        for n_columns, lines in map(json.loads, waiting):
            yield "".join(line + "," * (len(columns) - n_columns) + "\r\n" for line in lines)


def _cells(predicate: Predicate, rows: Mapping[int, int]) -> dict[str, str]:
    """The cells that the predicate fills. `rows` has the row of each predicate's position."""
    own = predicate.arguments + predicate.modifiers
    known = [one.probability for one in predicate.arguments if one.probability is not None]
    chance = predicate.status_probability
    values = vars(predicate) | {one.role: predicate.text(one.role) for one in own}
    values |= {
        "row": rows[predicate.position],
        "parent_row": rows.get(predicate.parent or 0),
        "meanings": " | ".join(f"{one.meaning}: {one.text}" for one in own if one.meaning),
        "modals": ", ".join(predicate.modals),
        "probability": round(min(known), 4) if known else None,
        "status_probability": chance and round(chance, 4),
    }
    return {name: _cell(value) for name in _COLUMNS if (value := values.get(name)) is not None}


def _csv_line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _cell(value: Any) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if isinstance(value, (bool, int, float)):
        return str(value).lower()
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _tables(found: Iterable[Found]) -> Iterator[str]:
    for number, (sentence, predicates) in enumerate(found):
        place = f"{sentence.place}: " if sentence.path else ""
        title = _CONTROL.sub(" ", place + phrases.Text(sentence).whole())
        yield "\n" * (number > 0) + f"{title}\n{_table(predicates)}\n"


def _status(predicate: Predicate) -> str:
    """The status and its cue, such as "reported, negated (denied)". A fact shows no cue."""
    is_hidden = predicate.negated and predicate.status not in ("untrue", "forbidden")
    cue = f" ({predicate.cue})" if predicate.cue and predicate.status != "fact" else ""
    return ", ".join(filter(None, [predicate.status, "negated" * is_hidden])) + cue


def _table(predicates: list[Predicate]) -> str:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not predicates:
        return "  (no predicates)"
    columns = {
        "predicate": [predicate.lemma for predicate in predicates],
        "status": [_status(predicate) for predicate in predicates],
        **{role: [predicate.text(role) for predicate in predicates] for role in ROLES},
        "modifiers": ["; ".join(map(repr, predicate.modifiers)) for predicate in predicates],
        "source": [predicate.source or "" for predicate in predicates],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    table = Table(*(Column(name, overflow="fold") for name in columns), box=None)
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(Text(_CONTROL.sub(" ", cell)) for cell in row))
    file, width = io.StringIO(), shutil.get_terminal_size((120, 24)).columns - 1
    Console(file=file, width=max(width, 40), color_system=None, force_jupyter=False).print(table)
    return "\n".join(f" {line}".rstrip() for line in file.getvalue().splitlines())


_WRITERS = {"table": _tables, "jsonl": _jsonl, "csv": _csv}
