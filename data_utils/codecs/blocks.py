"""What the formats share: a sentence's lines, the faults found in them, and cells."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line
from sdp_gnn.data_utils.sentence import Edge, Sentence, Token

EMPTY = "_"
_BLANK = " \t\n\x1a"
_PADDING = re.compile(r"(?<=[^\t ]) ++(?=\t)|(?<=\t) ++(?=[^\t ])")
_QUOTED_ID = re.compile(r'"\d+"\t')
_QUOTED = "a spreadsheet has put quotes round the cells. Export with no quoting."
_SEPARATORS = {"spaces": r"\s+", "commas": ",", "semicolons": ";"}
_HEADERS = ("#SDP2015", "#SDP2014")
_WITHOUT_COMMENTS = ("props", "conll2005")  # where a row may begin with the word #


class Fault(NamedTuple):
    """Something wrong with a file, and its remedy."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Parsed(NamedTuple):
    """A sentence and its faults. If it has any, the sentence holds only what could be read."""

    sentence: Sentence
    faults: list[Fault]


Parse = Callable[[Iterable[Line], str], Iterator[Parsed]]  # from a file's lines and its name


@dataclass(slots=True)
class Block:
    """The comments and rows of one sentence. `table` has the cells of each row."""

    path: str
    format: str
    line: int = 0
    first_row_line: int = 0
    comments: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def fault(self, row: int, message: str) -> None:
        self.faults.append(Fault(self.path, self.first_row_line + row, message))

    def check_width(self, width: int, reason: str) -> None:
        """Report rows that have another number of columns, or an empty one."""
        for row, cells in enumerate(self.table):
            if '"' in cells[0] and _QUOTED_ID.match(self.rows[row]):
                self.fault(row, _QUOTED)
            if len(cells) == width:
                if "" in cells:
                    self.fault(row, f"column {cells.index('') + 1} is empty. Write _ there.")
            elif len(cells) < width and (separator := _other_separator(self.rows[row], width)):
                self.fault(row, f"columns are separated by {separator}. Put one tab between them.")
            else:
                remedy = "Restore what is missing" if len(cells) < width else "Remove the extras"
                found = f"{len(cells)} tab-separated column{'s' * (len(cells) != 1)}"
                self.fault(row, f"{found}, but {reason}. {remedy}; an empty column is _.")

    def misnumbered(self, row: int, found: str, expected: int) -> int:
        """Report a wrong id, and return the number from which the later rows count on."""
        remedy = "Put a blank line between sentences" if found == "1" else "Number the words from 1"
        if row == 0 and found.isdecimal() and found != "0":
            remedy += ", or remove the blank line if it cuts a sentence"
        self.fault(row, f"the id is {found[:20]!r} but should be {expected}. {remedy}.")
        return int(found) if found.isdecimal() and len(found) < 9 else expected

    def finish(self, tokens: Iterable[Token], edges: Iterable[Edge], **fields: Any) -> Parsed:
        """The sentence. If the block has faults, it gets no graph and no layers."""
        fields |= {"path": self.path, "line": self.line, "format": self.format}
        sentence = Sentence(tuple(tokens), tuple(edges), **fields)
        if self.faults:
            self.faults.sort(key=lambda fault: fault.line)
            return Parsed(replace(sentence.with_graph(()), layers={}), self.faults)
        return with_source(sentence, "\n".join([*self.comments, *self.rows, "\n"]), [])

    def salvage(self, tag_columns: tuple[int, ...], identifier: str | None) -> Parsed:
        """A sentence with whatever words can be read from this damaged block."""
        tokens, previous = [], None
        for row in self.rows:
            cells = row.split("\t") if "\t" in row else row.split()
            if len(cells) > 1 and cells[0].isdecimal() and cells[0] != previous:
                previous = cells[0]
                values = [value(cell.strip() or EMPTY) for cell in cells] + [None] * 3
                tag = next(filter(None, (values[column] for column in tag_columns)), None)
                tokens.append(Token(values[1] or EMPTY, values[2], tag))
        return self.finish(tokens, (), id=identifier)


def read_blocks(lines: Iterable[Line], path: str, format: str) -> Iterator[Block]:
    """Cut lines into sentences, which end at a blank line or a comment. SDP headers are skipped."""
    block = Block(path, format)
    for number, line, fault in lines:
        first = line.lstrip(_BLANK)[:1]
        is_comment = first == "#" and format not in _WITHOUT_COMMENTS
        if block.rows and (is_comment or not first):
            yield block
            block = Block(path, format)
        if not first or (is_comment and is_header(line.strip(_BLANK))):
            continue
        if fault:
            block.faults.append(Fault(path, number, fault))
        if not block.rows:
            block.line, block.first_row_line = block.line or number, number
        (block.comments if is_comment else block.rows).append(line.rstrip("\n"))
    if block.line:
        yield block


def read_tables(lines: Iterable[Line], path: str, format: str) -> Iterator[Block]:
    """Like `read_blocks`, for cells with tabs between them. The spaces round a cell are dropped."""
    for block in read_blocks(lines, path, format):
        block.comments = [line.strip(_BLANK) for line in block.comments]
        rows = [row.strip(_BLANK) for row in block.rows]
        block.rows = [_PADDING.sub("", row) if " " in row else row for row in rows]
        block.table = [row.split("\t") for row in block.rows]
        if not rows:
            remedy = "Remove it, or restore the end of the file"
            block.fault(0, f"no words follow this comment. {remedy}.")
        yield block


def _other_separator(row: str, width: int) -> str | None:
    return next((name for name, x in _SEPARATORS.items() if len(re.split(x, row)) >= width), None)


def is_header(line: str) -> bool:
    return len(line) < 20 and line.replace(" ", "").upper() in _HEADERS


def with_source(sentence: Sentence, source: str | None, faults: list[Fault]) -> Parsed:
    """Attach the sentence's text in its file. It is set in place, since a copy would drop it."""
    object.__setattr__(sentence, "extras", replace(sentence.extras, source=source))
    return Parsed(sentence, faults)


def value(cell: str) -> str | None:
    return None if cell == EMPTY else cell


def probability(text: str) -> float | None:
    """A number from 0 to 1, or None if the text is anything else."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None


def check_labels(sentence: Sentence, no_edge: str = "") -> None:
    """Refuse a label that would be read back as no edge."""
    for edge in sentence.edges:
        if edge.label.strip(" ") in ("", no_edge):
            raise SdpError(
                f"{sentence.place}: the edge from word {edge.head} to word {edge.dependent} has "
                f"the label {edge.label!r}, which in this format means no edge. Rename the label, "
                "or write .jsonl."
            )


def join_rows(
    sentence: Sentence, comments: list[str], rows: list[str], width: int, no_edge: str = EMPTY
) -> str:
    """Join comments and rows into a sentence's text.

    These formats have no escapes, so an empty cell, or a tab or line break in one, raises SdpError.
    So does a label that is `no_edge`.
    """
    check_labels(sentence, no_edge)
    text = "\n".join(rows)
    is_sound = text.count("\t") == len(rows) * (width - 1) and "\t\t" not in text
    text = "\n".join([*comments, text, "\n"])
    if not is_sound or "\r" in text or text.count("\n") != len(comments) + len(rows) + 1:
        raise SdpError(
            f"{sentence.place}: a word, tag, label or id is empty or holds a tab or a line break, "
            "which this format does not allow. Change it, or write .jsonl."
        )
    return text
