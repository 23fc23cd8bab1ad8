"""PropBank in the formats of CoNLL 2005 and 2012, where each predicate has a column in which
brackets mark its arguments.

`props` has only a column of the predicates' lemmas before those columns. `conll2005` starts with
the words, and may have other columns before the lemmas. `conll2012` is the layout of OntoNotes, or
that of PropBank's own release.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, Parsed, read_blocks, with_source
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line
from sdp_gnn.data_utils.sentence import Extras, Sentence, Token
from sdp_gnn.data_utils.spans import (
    CONTINUED,
    VERB,
    Proposition,
    Span,
    with_propositions,
    writable_propositions,
)

FORMATS = ("props", "conll2005", "conll2012")
NONE = "-"
_BEGIN_DOCUMENT, _END_DOCUMENT = "#begin document", "#end document"
_RELEASE_WIDTH, _ONTONOTES_WIDTH = 8, 12  # without the arguments
_NO_SENSE = "XX"

_CELL = re.compile(r"(?:\(([^()*]+))?\*([^()*]*\))?")
_SENSE = re.compile(r"-|\d+|XX|LV|YY", re.IGNORECASE)
_SHORT_ROLE = re.compile(r"^((?:[RC]-)*)A(?=\d|A$|M$|M-)")  # CoNLL 2005's A0 and AM-TMP
_LONG_ROLE = re.compile(r"^((?:[RC]-)*)ARG(?=\d|A$|M$|M-)")
_ROW_2012 = re.compile(r"(?!1 )\S+ \d+ 0 \S+ \S+ (-|\S*\*\S*) \S+ \S+( |$)")

Cells = list[list[str]]


class _Layout(NamedTuple):
    """The indices of the columns. `arguments` covers one column for each predicate."""

    arguments: slice
    lemma: int
    sense: int | None = None
    form: int | None = None
    tag: int | None = None


class BracketError(Exception):
    """A fault in the brackets. Its arguments are the row, counted from 0, and the message."""


def detect(row: str) -> str | None:
    """The format that a file's first line shows, if it is one of these."""
    cells = row[:1000].split()
    row = " ".join(cells)
    if row.lower().startswith(_BEGIN_DOCUMENT) or _ROW_2012.match(row):
        return "conll2012"
    if len(set(cells)) < 2 or not (cells[-1] == NONE or _CELL.fullmatch(cells[-1])):
        return None
    fixed = cells[: _layout([cells], "conll2005").lemma + 1]
    has_bracket = any(re.match(r"\([A-Z][^*]*\*", cell) for cell in cells[1:])
    # A row with no bracket must be that of a word that is not a predicate, with - as its lemma.
    # SDP's first row may end in - too, but it begins with 1.
    is_plain = fixed[-1] == NONE and (fixed != cells or (cells[-2] == NONE and cells[0] != "1"))
    if not has_bracket and not is_plain:
        return None
    return "props" if len(fixed) == 1 else "conll2005"


def parse(lines: Iterable[Line], path: str, *, format: str) -> Iterator[Parsed]:
    # Whether roles are abbreviated, as A0 is. A sentence with no roles follows the previous one.
    is_short = format != "conll2012"
    blocks = chain(read_blocks(lines, path, format), [Block(path, format)])
    for block, following in pairwise(blocks):
        # The comment `#end document` belongs to the sentence before it.
        while following.comments and _is_end(following.comments[0]):
            block.comments.append(following.comments.pop(0))
            following.line = following.first_row_line - len(following.comments)
        if roles := re.findall(r"\((?:[RC]-)*A(RG)?[\dM]", "".join(block.rows)):
            is_short = not any(roles)
        if block.rows:
            yield _parse_block(block, format, is_short)


def _is_end(line: str) -> bool:
    return line.lower().split() == _END_DOCUMENT.split()


def _layout(table: Cells, format: str) -> _Layout:
    columns = list(zip(*table, strict=False))
    are_brackets = [any("*" in cell and cell[0] in "(*" for cell in column) for column in columns]
    if format == "conll2012":
        is_release = len(columns) <= _RELEASE_WIDTH or are_brackets[_RELEASE_WIDTH]
        arguments = slice(_RELEASE_WIDTH, None) if is_release else slice(_ONTONOTES_WIDTH - 1, -1)
        return _Layout(arguments, lemma=6, sense=7, form=3, tag=4)
    lemma = max((n for n, is_one in enumerate(are_brackets) if not is_one), default=0)
    has_sense = lemma > 1 and all(map(_SENSE.fullmatch, columns[lemma - 1]))
    tag = next((n for n in range(1, lemma - has_sense) if not are_brackets[n]), None)
    sense = lemma - 1 if has_sense else None
    return _Layout(slice(lemma + 1, None), lemma, sense, 0 if lemma else None, tag)


def _parse_block(block: Block, format: str, is_short: bool) -> Parsed:
    table = [row.split() or [NONE] for row in block.rows]
    widths = list(map(len, table))
    width = max(max(widths, key=widths.count), _RELEASE_WIDTH * (format == "conll2012"))
    for row in (row for row, own in enumerate(widths) if own != width):
        found = f"{widths[row]} column{'s' * (widths[row] != 1)}, but there should be {width}"
        block.fault(row, f"{found}. Mend the row, or put a blank line between the sentences.")
    table = [(cells + [NONE] * width)[:width] for cells in table]
    layout = _layout(table, format)
    tokens = tuple(_token(cells, layout) for cells in table)
    sentence = Sentence(tokens, path=block.path, line=block.line, format=format)
    try:
        if not block.faults:
            sentence = with_propositions(sentence, _propositions(table, layout, format))
    except BracketError as error:
        block.fault(*error.args)
    if block.faults:
        return Parsed(sentence, sorted(block.faults))
    for cells in table:
        del cells[layout.arguments]
    comments = tuple(map(str.lstrip, block.comments))
    extras = Extras(comments, bracket_rows=tuple(map(tuple, table)), has_short_roles=is_short)
    return with_source(replace(sentence, extras=extras), _text(comments, block.rows), [])


def _token(cells: list[str], layout: _Layout) -> Token:
    """The row's word. It gets no lemma, which would tell a model which words are predicates."""
    tag = None if layout.tag is None or cells[layout.tag] == NONE else cells[layout.tag]
    return Token(EMPTY if layout.form is None else cells[layout.form], tag=tag)


def _propositions(table: Cells, layout: _Layout, format: str) -> Iterator[Proposition]:
    columns = list(map(read_column, zip(*(row[layout.arguments] for row in table), strict=True)))
    marker = layout.sense if layout.sense and format == "conll2012" else layout.lemma
    marked = [word for word, cells in enumerate(table, start=1) if cells[marker] != NONE]
    verbs = [next((x for x, _, role in column if role == VERB), None) for column in columns]
    if format == "conll2012" and len(marked) < len({*filter(None, verbs)}) == len(columns):
        marked = list(filter(None, verbs))  # OntoNotes leaves some predicates without a sense
    if len(marked) != len(columns):
        raise BracketError(
            0,
            f"column {marker + 1} marks {len(marked)} predicates, but {len(columns)} columns have "
            "arguments. Give each predicate one such column, or remove a blank line that cuts "
            "the sentence.",
        )
    for word, column in zip(marked, columns, strict=True):
        spans = []
        for start, end, role in column:
            pieces = [(start, end)]
            if role.removeprefix(CONTINUED) == VERB:
                role = CONTINUED + VERB
                pieces = [(start, word - 1), (word + 1, end)] if start <= word <= end else pieces
            role = _SHORT_ROLE.sub(r"\1ARG", role)
            spans += [Span(word, first, last, role) for first, last in pieces if first <= last]
        yield Proposition(word, _sense(table[word - 1], layout), spans)


def read_column(cells: Sequence[str]) -> list[tuple[int, int, str]]:
    """The first word, last word and role of each pair of brackets. Words count from 1."""
    spans, opened = [], None
    for row, cell in enumerate(cells):
        found = _CELL.fullmatch(cell)
        if (opened and cell[0] == "(") or cell.count("(") > 1:
            message = "this bracket opens inside another. One predicate's arguments cannot overlap"
            raise BracketError(row, f"{message}: close the first, or remove one.")
        if not found:
            remedy = "Write *, with (ROLE before it where a span begins and ) after it at its end"
            raise BracketError(row, f"an argument's cell is {cell[:30]!r}. {remedy}.")
        opened = (row, found[1]) if found[1] else opened
        if found[2]:
            if not opened:
                raise BracketError(row, "this bracket closes no span. Open one, or remove it.")
            spans.append((opened[0] + 1, row + 1, opened[1]))
            opened = None
    if opened:
        raise BracketError(opened[0], f"({opened[1]} is never closed. Add ) at its last word.")
    return spans


def _sense(cells: Sequence[str], layout: _Layout) -> str | None:
    lemma, sense = cells[layout.lemma], NONE if layout.sense is None else cells[layout.sense]
    if sense in (NONE, _NO_SENSE):
        stem, _, number = lemma.rpartition(".")
        return lemma if stem and _SENSE.fullmatch(number) else None
    return sense if "." in sense else f"{lemma}.{sense}"


def render(sentence: Sentence, number: int, probabilities: bool, *, format: str) -> str:
    found = writable_propositions(sentence)
    table, comments = _fixed_columns(sentence, number, format)
    layout = _layout(table, format)
    is_release = format == "conll2012" and len(table[0]) == _RELEASE_WIDTH
    senses = {each.predicate: each.sense for each in found}
    for word, (cells, token) in enumerate(zip(table, sentence.tokens, strict=True), start=1):
        was_predicate = cells[layout.sense or layout.lemma] != NONE or format != "conll2012"
        if word in senses:
            _mark(cells, layout, token, senses[word], is_release)
        elif was_predicate:  # OntoNotes has lemmas on other words too
            cells[layout.lemma] = cells[layout.sense or layout.lemma] = NONE
        for column, cell in ((layout.form, token.form), (layout.tag, token.tag or NONE)):
            if column is not None:
                cells[column] = cell
    extras = sentence.extras
    is_short = extras.has_short_roles if extras.bracket_rows else format == "conll2005"
    columns = [_column(each, len(sentence), is_short and format != "conll2012") for each in found]
    for row, cells in enumerate(table):
        cells[layout.arguments] = [column[row] for column in columns]
    if any(cell.split() != [cell] for cells in table for cell in cells):
        raise SdpError(
            f"{sentence.place}: a word, tag or sense is empty or holds a space, which this "
            "format does not allow. Change it, or write .jsonl."
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return _text(comments, ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table])


def _fixed_columns(sentence: Sentence, number: int, format: str) -> tuple[Cells, Sequence[str]]:
    """The columns other than the arguments, and the comments.

    They are the original ones if the sentence was read in this format, and otherwise placeholders.
    """
    rows = [list(cells) for cells in sentence.extras.bracket_rows]
    if len(rows) == len(sentence) and sentence.format in FORMATS:
        if sentence.format == format:
            return rows, sentence.extras.comments
        if format == "props":  # srl-eval needs the same lemma on each predicate as in the gold file
            lemma = _layout(rows, sentence.format).lemma
            return [[cells[lemma]] for cells in rows], ()
    if format != "conll2012":
        row = [NONE] if format == "props" else [EMPTY, EMPTY, NONE, NONE]  # word, tag, sense, lemma
        return [list(row) for _ in sentence.tokens], ()
    name = "_".join((sentence.id or str(number)).lstrip("#").split())
    table = [[name, "0", str(n), *"--*----*-"] for n in range(len(sentence))]
    return table, (f"{_BEGIN_DOCUMENT} ({name}); part 000", _END_DOCUMENT)


def _mark(
    cells: list[str], layout: _Layout, token: Token, sense: str | None, is_release: bool
) -> None:
    """Give a predicate its lemma and sense, unless its row has them."""
    stem, _, number = (sense or "").rpartition(".")
    lemma = stem or sense or token.lemma or token.form.lower()
    if lemma == NONE or ("*" in lemma and lemma[0] in "(*"):  # it would read as none, or a bracket
        lemma = EMPTY
    is_marked = cells[layout.lemma] != NONE
    if layout.sense is None:
        cells[layout.lemma] = cells[layout.lemma] if is_marked else lemma
    elif not is_marked or cells[layout.sense] == NONE or _sense(cells, layout) != sense:
        cells[layout.lemma] = lemma
        cells[layout.sense] = f"{stem}." * is_release + number if stem else _NO_SENSE


def _column(proposition: Proposition, n_words: int, is_short: bool) -> list[str]:
    word = first = last = proposition.predicate
    spans = []
    for _, start, end, role, _ in proposition.spans:
        if role == CONTINUED + VERB and (end == word - 1 or start == word + 1):
            first, last = min(first, start), max(last, end)
        else:
            spans.append((start, end, _LONG_ROLE.sub(r"\1A", role) if is_short else role))
    if not any(start <= word <= end for start, end, _ in spans):
        spans.append((first, last, VERB))
    cells = ["*"] * n_words
    for start, end, role in spans:
        cells[start - 1] = f"({role}*"
        cells[end - 1] += ")"
    return cells


def _text(comments: Sequence[str], rows: Sequence[str]) -> str:
    before = [line for line in comments if not _is_end(line)]
    return "\n".join([*before, *rows, "", *filter(_is_end, comments), ""])
