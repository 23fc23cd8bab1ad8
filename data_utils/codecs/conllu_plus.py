"""CoNLL-U Plus: any columns in any order, as a `# global.columns` line declares them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sdp_gnn.data_utils.codecs import conllu
from sdp_gnn.data_utils.codecs.blocks import EMPTY, Block, Parsed, read_tables, with_source
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line
from sdp_gnn.data_utils.sentence import Sentence

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)", re.IGNORECASE)


def declared_columns(comments: Iterable[str]) -> tuple[str, ...] | None:
    found = next(filter(None, map(_DECLARATION.match, comments)), None)
    return found and tuple(x.upper() if x.upper() in STANDARD else x for x in found[1].split())


def parse(lines: Iterable[Line], path: str) -> Iterator[Parsed]:
    columns: tuple[str, ...] = STANDARD
    for block in read_tables(lines, path, "conllu"):
        columns = declared_columns(block.comments) or columns
        block.comments = [line for line in block.comments if not _DECLARATION.match(line)]
        if "FORM" not in columns or len(set(columns)) < len(columns):
            raise SdpError(
                f"{path}:{block.line}: global.columns lacks FORM or repeats a name. Correct it."
            )
        if block.rows or block.comments:
            yield _parse_block(block, columns)


def _parse_block(block: Block, columns: tuple[str, ...]) -> Parsed:
    block.check_width(len(columns), f"global.columns names {len(columns)}")
    rows = [
        {"ID": str(number)} | dict(zip(columns, cells, strict=False))
        for number, cells in enumerate(block.table, start=1)
    ]
    block.table = [[row.get(name) or EMPTY for name in STANDARD] for row in rows]
    block.rows = list(map("\t".join, block.table))
    sentence, faults = conllu.parse_block(block)
    others = [name for name in columns if name not in STANDARD]
    is_aligned = len(rows) == len(sentence) + len(sentence.extras.extra_rows)
    cells = tuple(tuple(row.get(name) or EMPTY for name in others) for row in rows)
    plus = sentence.with_extras(columns=columns, extra_cells=cells if others and is_aligned else ())
    return with_source(plus, sentence.extras.source, faults)


def render_all(sentences: Iterable[Sentence], probabilities: bool) -> Iterator[str]:
    """Yield the text of a file, whose columns are decided by the first sentence.

    They are the columns that it was read with, plus any standard ones that it now needs.
    """
    columns: Sequence[str] = ()
    for number, sentence in enumerate(sentences, start=1):
        text = sentence.extras.source if sentence.format == "conllu" else None
        lines = (text or conllu.render(sentence, number, probabilities)).split("\n")[:-2]
        comments = [x for x in lines if x.startswith("#") and not _DECLARATION.match(x)]
        rows = _rows(sentence, [line for line in lines if not line.startswith("#")])
        filled = {name for row in rows for name, cell in row.items() if cell != EMPTY} - {"ID"}
        if not columns:
            own = sentence.extras.columns or STANDARD
            needed = filled if text else filled | {"ID", "DEPS", "MISC"}
            columns = [*own, *(name for name in STANDARD if name in needed and name not in own)]
            yield f"# global.columns = {' '.join(columns)}\n"
        if unplaced := filled.difference(columns):
            raise SdpError(
                f"{sentence.place}: the first sentence had no column {min(unplaced)}, and one file "
                "has one set of columns. Write these sentences apart, or write .jsonl."
            )
        table = ("\t".join(row.get(name, EMPTY) for name in columns) for row in rows)
        yield "\n".join([*comments, *table, "\n"])


def _rows(sentence: Sentence, lines: list[str]) -> list[dict[str, str]]:
    rows = [dict(zip(STANDARD, line.split("\t"), strict=True)) for line in lines]
    if not sentence.extras.extra_cells:
        return rows
    others = [name for name in sentence.extras.columns if name not in STANDARD]
    if len(sentence.extras.extra_cells) != len(rows):
        raise SdpError(
            f"{sentence.place}: the words no longer match the cells of {', '.join(others)}. "
            "Change `extras.extra_cells` with them, or write .conllu."
        )
    cells = (dict(zip(others, own, strict=False)) for own in sentence.extras.extra_cells)
    return [row | own for row, own in zip(rows, cells, strict=True)]
