"""Which format a file has, by its first lines, and which format an output should get."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats.codecs import brackets, conll2016, conllu, conllu_plus, sdp
from sdp_gnn.data_utils.formats.codecs.blocks import EMPTY, is_header, read_blocks
from sdp_gnn.data_utils.formats.codecs.json_objects import InvalidError, load_object
from sdp_gnn.data_utils.formats.reading_choice import choose_reading
from sdp_gnn.data_utils.formats.sources.text_file import PIECE_CHARACTERS
from sdp_gnn.data_utils.formats.streams import display_name

TEXT_FORMATS = ("text", "lines", "tokens")
_EXTENSIONS = {
    ".sdp": "sdp",
    ".conllu": "conllu",
    ".conll": "conllu",
    ".mrp": "mrp",
    ".conllup": "conllup",
    ".jsonl": "jsonl",
    ".props": "props",
    **dict.fromkeys((".gold_conll", ".v4_gold_conll", ".gold_skel"), "conll2012"),
}
_SHARED_EXTENSION = {
    "sdp2014": ".sdp",
    "conll2016": ".conll",
    "mrp": ".jsonl",
    "propbank": ".jsonl",
    "conll2005": ".conll",
    "conll2012": ".conll",
}

# Rows are known even when spaces, commas or semicolons have replaced their tabs.
_ROW = re.compile(r"\d+([-.]\d+)?\t[^\t]*\t|.*\t_\t")
_SDP_ROW = re.compile(r"""\S*\d\W.*[\s,;|]["']?[-+]["']?[\s,;|]+["']?[-+]["']?([\s,;|]|$)""")
_ROW_START = re.compile(r'"?\d+(?:[-.]\d+)?"?([\s,;|])')
_SURE_ROW = re.compile(r".*\t([-+]\t[-+]|_\t_)(\t|$)")
_JSON_LINE = re.compile(r"""\[?\s*\{\s*(["']\w+["']\s*:|$)|.*"(nodes|anchors|framework)"\s*:""")
_MRP_KEYS = {"input", "nodes", "framework", "flavor"}
_OWN_TOKENS = re.compile(r'"tokens"\s*:\s*\[\s*(\]|\{[^{}]*"form")')
_INNER_TAB = re.compile(r".*\S\t+\S")
_LIST_ITEM = re.compile(r"(\(?\w{1,3}[.)]|[^\w\s])\t[^\t]*$")


def detect(sample: list[str], path: str | Path) -> str:
    """Whatever looks like annotation is never called text, so that its damage gets reported."""
    lines = [line.strip().lstrip("\ufeff")[:1000] for line in sample]
    content = [line for line in lines if line]
    named = _EXTENSIONS.get(_extension(path))
    if not content:  # no header is the 2014 way, so an empty .sdp file converts to an empty one
        return "sdp2014" if named == "sdp" else named or "text"
    if found := named if named in brackets.FORMATS else brackets.detect(content[0]):
        return found
    if any(map(is_header, content)):
        return "sdp2014" if "2014" in next(filter(is_header, content)) else "sdp"
    if conllu_plus.declared_columns(content[:20]) not in (None, conllu_plus.STANDARD):
        return "conllup"
    rows = [line for line in content if line[0] != "#"][:200]
    if _is_json(rows, named):
        return _json_format(sample, path)
    if _share(_SDP_ROW, rows) >= 0.3:
        return _sdp_version(sample)
    is_table = _share(_ROW, rows) >= 0.3 or sum(map(_is_conll_row, rows)) > 0.3 * len(rows)
    if is_table or _share(_SURE_ROW, rows or content) > 0 or _are_numbered_words(rows):
        return _tabular_format(sample, named)
    if conllu.named_comments(content).get("sent_id"):
        return "conllu"
    if re.fullmatch(r"#\d{8}", content[0]):
        return "sdp"
    if named == "jsonl":  # by its name, JSON Lines may be ours, MRP, or no JSON at all
        named = None
    if not named and _share(_INNER_TAB, rows) > 0.8 and _share(_LIST_ITEM, rows) < 0.5:
        raise SdpError(
            f"{display_name(path)}:{lines.index(rows[0]) + 1}: these columns are of no known "
            "format. Write a sentence a line with spaces between its words, or give --format. "
            "For a table with a column of text, give --field."
        )
    has_paragraph_lines = any(len(piece) == PIECE_CHARACTERS for piece in sample)
    return named or ("text" if has_paragraph_lines else choose_reading(sample))


def output_format(path: str | Path, read_format: str | None) -> str:
    """The format that the extension names or else the one read, with CoNLL-U for text."""
    extension = _extension(path)
    if read_format is not None and _SHARED_EXTENSION.get(read_format) == extension:
        return read_format
    if extension in _EXTENSIONS:
        return _EXTENSIONS[extension]
    return "conllu" if read_format in (None, *TEXT_FORMATS) else str(read_format)


def names_format(path: str | Path) -> bool:
    return _extension(path) in _EXTENSIONS


def _extension(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def _share(pattern: re.Pattern[str], rows: list[str]) -> float:
    return sum(pattern.match(row[:300]) is not None for row in rows) / max(len(rows), 1)


def _are_numbered_words(rows: list[str]) -> bool:
    """Rows like `1 The the DT`: a count from 1, with equally many fields after it."""
    table = [row.split() or [""] for row in rows[:3]]
    is_counted = [cells[0] for cells in table] == ["1", "2", "3"]
    if not is_counted or not all(len(c) == len(table[0]) > 3 and c[3].isupper() for c in table):
        return False
    return any(cells[2].lower() in (EMPTY, cells[1].lower()) for cells in table)


def _is_conll_row(row: str) -> bool:
    """An id, FEATS and HEAD in their places, whatever separates the cells."""
    found = _ROW_START.match(row)
    cells = row.replace('"', "").split(found[1].strip() or None) if found else []
    if len(cells) < conll2016.SHORT_WIDTH:
        return False
    features, head = cells[5].strip(), cells[6].strip()
    return (features == EMPTY or "=" in features) and (head == EMPTY or head.isdecimal())


def _is_json(rows: list[str], named: str | None) -> bool:
    share = _share(_JSON_LINE, rows)
    starts_json = any(_JSON_LINE.match("".join(rows[:n_rows])) for n_rows in (1, 2))
    return starts_json or share >= 0.5 or (named == "jsonl" and share > 0)


def _json_format(sample: list[str], path: str | Path) -> str:
    """The first object that can be read tells. Records of text need a field to be named."""
    fields: list[str] = []
    for line in "".join(sample).split("\n"):
        try:
            record = load_object(line.strip("\ufeff"))
        except InvalidError:
            continue
        if _MRP_KEYS & record.keys():
            return "mrp"
        if {"words", "predicates"} <= record.keys():
            return "propbank"
        if _OWN_TOKENS.search(line):
            return "jsonl"
        fields = fields or [key for key, value in record.items() if isinstance(value, str)]
    if fields:
        raise SdpError(
            f"{display_name(path)}:1: these records are neither MRP nor sentences. Name the field "
            f"that holds their text with --field, one of: {', '.join(fields[:20])}."
        )
    start = "".join(sample)
    return "jsonl" if _OWN_TOKENS.search(start) and '"input"' not in start else "mrp"


def _tables(sample: list[str]) -> list[list[list[str]]]:
    return [[row.split("\t") for row in block.rows] for block in read_blocks(sample, "")]


def _sdp_version(sample: list[str]) -> str:
    """With no header, the columns besides the predicates' tell: six in 2014, seven in 2015."""
    tables = filter(None, _tables(sample))
    votes = Counter(len(table[0]) - sdp.count_predicates(table) for table in tables)
    return max(sdp.FIXED_WIDTH, key=lambda format: votes[sdp.FIXED_WIDTH[format]])


def _tabular_format(sample: list[str], named: str | None) -> str:
    tables = _tables(sample)
    rows = [cells for table in tables for cells in table]
    widths = Counter(map(len, rows))
    usual_width = max(widths, key=widths.__getitem__, default=0)
    if usual_width == sdp.UNANNOTATED_WIDTH or (named == "sdp" and usual_width != conllu.WIDTH):
        return "sdp"
    full = [cells for cells in rows if len(cells) >= conll2016.SHORT_WIDTH]
    if any(cells[8:9] not in ([], [EMPTY]) for cells in full):
        return "conllu"
    repeats = any(a[:2] == b[:2] and a[6:8] != b[6:8] and b[0] != "1" for a, b in pairwise(full))
    has_root = any(cells[6:8] == ["0", conll2016.ROOT_LABEL] for cells in full)
    return "conll2016" if repeats or has_root else "conllu"
