"""The rows of CSV and TSV, as spreadsheets save them and as scripts write them."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice, pairwise, takewhile, tee
from typing import Any, NamedTuple

from sdp_gnn.data_utils.codecs.jsonl import Record
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line

logger = logging.getLogger(__name__)

MAX_RECORD_CHARACTERS = 20_000_000
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x00"  # in a table of one column, a comma is text
_HEADER_LINES = 30  # the header is looked for in this many lines, since a title may precede it
_SAMPLE_CHARACTERS = 1_000_000  # the quoting is chosen for this much of a table at a time
_MANY_LINES = 10
_QUOTING = 'Put a cell that holds " in quotes, and double each " in it.'

Dialect = dict[str, Any]  # arguments of `csv.reader`
_QUOTED: Dialect = {"strict": True}
_SPACED: Dialect = {"strict": True, "skipinitialspace": True}  # as in `1, "Yes, go."`
_UNQUOTED: Dialect = {"quoting": csv.QUOTE_NONE}

# Each record's first line number, and the record or a message that says what is wrong with it.
Records = Iterator[tuple[int, Record | str]]


class _Row(NamedTuple):
    last_line: int
    delimiter: str
    cells: list[str]


def table_records(lines: Iterator[Line], path: str, field: str) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    [lines] = tee(lines, 1)  # so that a copy can look ahead
    top = list(islice(copy(lines), _HEADER_LINES))
    if not any(line.text.strip() for line in top):
        return
    n_above, delimiter, header = _find_header(top, path, field)
    names, folded = _distinct(header), list(map(_fold, header))
    # With a header such as `id, text, by`, the spaces after the commas are stripped from the cells.
    # The text field keeps its own, because character spans count from the start of its cell.
    pads = [" " * (title[:1] == " " and _fold(title) != _fold(field)) for title in header]
    for line, cells in _Table(path, delimiter, header).rows(islice(lines, n_above, None)):
        if isinstance(cells, str):
            yield line, cells
        elif _is_blank(cells) or (_fold(cells[0]) == folded[0] and [*map(_fold, cells)] == folded):
            continue
        elif not _is_blank(cells[len(names) :]):
            problem = f"{len(cells)} cells, but the header has {len(names)}"
            yield line, f"{problem}. Put quotes round a cell that holds {delimiter!r}."
        else:
            columns = zip(names, header, pads, cells, strict=False)
            yield line, {name: x.lstrip(pad) for name, title, pad, x in columns if title or x}


def no_such_field(path: str, field: str, names: Iterable[str]) -> SdpError:
    choices = ", ".join(" ".join(name.split())[:40] for name in islice(names, 30))
    return SdpError(
        f"{path}:1: no record has the field '{field}'. Give --field one of: {choices}. "
        "If this is prose, give --format text and no --field."
    )


class _Table:
    """The rows under a header. They are read as CSV defines, unless another way fits it better.

    There may be spaces before the quotes. Or a script may have written TSV with no quoting, in
    which a quotation mark is ordinary text.
    """

    def __init__(self, path: str, delimiter: str, header: list[str]) -> None:
        self.path, self.delimiter, self.width = path, delimiter, len(header)
        self.may_be_unquoted = delimiter in ("\t", _NO_DELIMITER)
        self.usual = _SPACED if any(title[:1] == " " for title in header[1:]) else _QUOTED

    def rows(self, lines: Iterator[Line]) -> Iterator[tuple[int, list[str] | str]]:
        """Yield each row's line number, with its cells or an error message.

        After a stray quotation mark only that line is lost, and reading goes on with the next.
        """
        [lines] = tee(lines, 1)
        dialect, chosen_until = _QUOTED, 0
        while line := next(copy(lines), None):
            cells: list[str] | str = self._plain(line)
            n_lines = 1
            if '"' in line.text and dialect is not _UNQUOTED:
                if line.number > chosen_until:
                    dialect, chosen_until = self._choose(lines)
                try:
                    cells = next(reader := self._reader(lines, dialect))
                    n_lines = reader.line_num
                except csv.Error as error:
                    if not self.may_be_unquoted:
                        cells = f"this record is not valid CSV ({error}). {_QUOTING}"
            own = list(islice(lines, n_lines))
            if n_lines >= _MANY_LINES and self.width > 1 and self._are_rows(own):
                message = "%s:%d: a quoted cell takes in %d lines that look like rows. If so: %s"
                logger.warning(message, self.path, line.number, n_lines, _QUOTING)
            yield line.number, next((each.fault for each in own if each.fault), cells)

    def _choose(self, lines: Iterator[Line]) -> tuple[Dialect, int]:
        """The dialect of the next lines, and the number of the last line that it was chosen for."""
        sample, size = [], 0
        for line in copy(lines):
            sample.append(line)
            if (size := size + len(line.text)) > _SAMPLE_CHARACTERS:
                break
        dialects = [self.usual, _QUOTED, _SPACED]
        if self.may_be_unquoted:
            dialects.insert(0 if self._are_counted(sample, lines) else 2, _UNQUOTED)
        if not self._misfit(lines, dialects[0], len(sample)):  # most tables need only this pass
            return dialects[0], sample[-1].number
        return min(dialects, key=lambda x: self._misfit(lines, x, len(sample))), sample[-1].number

    def _misfit(self, lines: Iterator[Line], dialect: Dialect, n_lines: int) -> int:
        """A row that is too short counts once, and one that is too wide or unreadable twice."""
        reader, total = self._reader(lines, dialect), 0
        while reader.line_num < n_lines:
            try:
                if not _is_blank(cells := next(reader)):
                    total += (len(cells) != self.width) + (len(cells) > self.width)
            except csv.Error:
                total += 2
        return total

    def _are_rows(self, lines: list[Line]) -> bool:
        return all(len(x) == self.width or _is_blank(x) for x in map(self._plain, lines))

    def _are_counted(self, sample: list[Line], lines: Iterator[Line]) -> bool:
        """Whether the lines are numbered one by one, and quoting would join some. Such a file is
        valid both as quoted and as unquoted TSV, and only its numbers tell which it is."""
        numbers = [self._plain(line)[0] for line in sample if line.text.strip()]
        if len(numbers) < 3 or not all(x.isdecimal() and len(x) < 20 for x in numbers):
            return False
        rows = islice(self._reader(lines, {}), len(sample))
        is_joined = any("\n" in cell for cells in rows for cell in cells)
        return is_joined and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))

    def _plain(self, line: Line) -> list[str]:
        return line.text.removesuffix("\n").split(self.delimiter)

    def _reader(self, lines: Iterator[Line], dialect: Dialect) -> Any:
        return csv.reader((x.text for x in copy(lines)), delimiter=self.delimiter, **dialect)


def _find_header(top: list[Line], path: str, field: str) -> _Row:
    """The first row that has `field` as a cell. A title may have that name too, so a row that
    stands over a table of its own width is preferred."""
    rows = []
    for delimiter in _DELIMITERS:
        reader = csv.reader((line.text for line in top), delimiter=delimiter)
        rows += [_Row(reader.line_num, delimiter, cells) for cells in reader]
    rows.sort(key=lambda row: (row.last_line, -len(row.cells)))
    named = [x for x in rows if _fold(field) in map(_fold, x.cells) and not _is_data(x, rows)]
    # A later row that has the name after a space is prose with commas in it.
    named[1:] = [x for x in named[1:] if f" {field}".lower() not in map(str.lower, x.cells)]
    header = max(named, key=lambda row: _heads_a_table(row, rows), default=None)
    line = top[header.last_line - 1 if header else 0]
    if line.fault:
        raise SdpError(f"{path}:{line.number}: {line.fault}")
    if not header:
        filled = [list(filter(None, row.cells)) for row in rows]
        raise no_such_field(path, field, next((x for x in filled if len(x) > 1), [line.text]))
    return header if len(header.cells) > 1 else header._replace(delimiter=_NO_DELIMITER)


def _heads_a_table(row: _Row, rows: list[_Row]) -> bool:
    """Whether it has more than a title's one cell, and most rows below are as wide as it is."""
    below = [x for x in rows if x.last_line > row.last_line and x.delimiter == row.delimiter]
    fits = [len(x.cells) == len(row.cells) for x in below if not _is_blank(x.cells)]
    return not _is_blank(row.cells[1:]) and 2 * sum(fits) > len(fits)


def _is_data(row: _Row, rows: list[_Row]) -> bool:
    """Whether the row is data, because a likely header of the same width stands above it.

    A data row can contain the field's name, as when a column `type` has the value `text`.
    """
    number, delimiter, cells = row
    above = [own for n, used, own in reversed(rows) if n < number and used == delimiter]
    return len(cells) > 1 and any(
        len(own) == len(cells)
        and all(re.fullmatch(r"[^\W\d].*", cell) for cell in own[1:])
        and any(own[:-1])
        for own in takewhile(any, above)
    )


def _is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def _fold(cell: str) -> str:
    return cell.strip(' "').casefold()


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for column, title in enumerate(header, start=1):
        name = title.strip(' "' if title.startswith(' "') else " ")
        names[f"{name or 'column'}_{column}" if not name or name in names else name] = None
    return list(names)
