"""Detecting an input's format from its name and first lines, and choosing an output's format."""

import re
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from sdp_gnn.data_utils.codecs import brackets, conll2016, conllu, conllu_plus, sdp
from sdp_gnn.data_utils.codecs.blocks import EMPTY, is_header, read_tables
from sdp_gnn.data_utils.codecs.jsonl import load_object
from sdp_gnn.data_utils.documents.records import record_lines
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile

MARKUP_FORMATS = ("html", "markdown")
FIELD_FORMATS = ("text", "lines", "tokens", *MARKUP_FORMATS)  # what a record's text may be
BINARY_FORMATS = ("pdf", "docx")
TEXT_FORMATS = (*FIELD_FORMATS, *BINARY_FORMATS)
TABLE, JSON = "table", "json"  # records, one field of which is text

WRITTEN = {
    ".sdp": "sdp",
    ".conllu": "conllu",
    ".conll": "conllu",
    ".mrp": "mrp",
    ".conllup": "conllup",
    ".jsonl": "jsonl",
    ".props": "props",
    **dict.fromkeys([".gold_conll", ".v4_gold_conll", ".gold_skel"], "conll2012"),
}
_SHARED_EXTENSION = {
    "sdp2014": ".sdp",
    **dict.fromkeys(["conll2005", "conll2012", "conll2016"], ".conll"),
    **dict.fromkeys(["mrp", "propbank"], ".jsonl"),
}
_ONLY_READ = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys([".csv", ".tsv"], TABLE),
    **dict.fromkeys([".json", ".ndjson"], JSON),
}
# .psd is not listed, because here it is more likely to mean PSD graphs than a Photoshop picture.
_NO_TEXT = (
    ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic .ico .svg .mp3 .wav .m4a .mp4 .mov .css .js "
    ".avif .jfif .eps .flac .ogg .webm .avi .mkv "
    ".doc .odt .rtf .epub .xls .xlsx .ods .ppt .pptx .parquet .npy .pkl .db .sqlite "
    ".zip .tar .tgz .bz2 .xz .zst .7z .rar .woff .woff2 .ttf .py .ipynb .sh"
)
NO_TEXT = frozenset(_NO_TEXT.split())

_FIRST_LINES = 2000  # detection looks no further into a file than this
_TITLE_LINES = 10
_WORD_ID = re.compile(r"\d+([-.]\d+)?")
_JSON_START = re.compile(r"""\[?\s*\{\s*(["']|$)|\[$""")
_HTML_START = re.compile(r"<(!doctype html|html)\b", re.IGNORECASE)
# A table's header: short names with a delimiter between them. Prose would have a space after each
# delimiter.
_COLUMN_NAMES = re.compile(r"""(?:"?[^\W\d][\w -]{0,30}"?)?(?:[,;\t|]"?[^\W\d][\w -]{0,30}"?)+""")
_TABLE_ROW = re.compile(r"""(?i)(^|[,;|\t])"?text"?[,;|\t]\S|[,;|\t]"?text"?$|\S\t\S[^\t]*\t\S""")
_DETACHED_STOP = re.compile(r"\S [.。]( [)\]”’\"']+)*$")
# Signs of untokenised text: a sentence that ends inside the line, or punctuation or a clitic that
# is still attached to its word.
_PROSE = re.compile(r"""(\s|[a-z]{4})[.?!]\s+[\w.]|\w[,;:?!)”"](\s|$)|\wn['’]t\b|\w['’]s\b""")


def detect(file: TextFile, *, by_line: bool = False) -> str:
    """The file's format. It only looks ahead, so the file can still be read from its start.

    Annotated formats are recognised by their content, even if the extension suggests another.
    """
    if (end := extension(file.name)) in NO_TEXT:
        raise SdpError(
            f"{file.name}: a {end} file cannot be read. Save it as .docx, text or CSV, "
            "or unpack it if it is an archive."
        )
    named = WRITTEN.get(end) or _ONLY_READ.get(end)
    if named in (*MARKUP_FORMATS, *BINARY_FORMATS):
        return named
    comments, row = _start(file)
    if row.startswith("%PDF-"):
        return "pdf"
    if header := next(filter(is_header, comments), None):
        return "sdp2014" if "2014" in header else "sdp"
    if conllu_plus.declared_columns(comments) not in (None, conllu_plus.STANDARD):
        return "conllup"
    if named in brackets.FORMATS:
        return named
    if named not in (TABLE, JSON) and (found := brackets.detect([*comments, row][0])):
        return found
    if _JSON_START.match(row) or (row and named in ("mrp", "jsonl", JSON)):
        return _json_format(file, named)
    family = _family(row, named) or named
    # The first row may be a title or a damaged line, so look for annotated rows below it.
    if not family and not by_line:
        below = (x.text for x in file.first_lines(_TITLE_LINES) if "\t" in x.text)
        family = next(filter(None, (_family(x.strip(), "text") for x in below)), None)
    if conllu.named_comments(comments).get("sent_id"):
        family = "conllu"
    elif comments and re.fullmatch(r"#\d{8}", comments[0]):
        family = family or "sdp"
    if family in ("sdp", "conllu"):
        return _version(family, file)
    return family or _text_format(row, by_line)


def output_format(path: str | Path, read_format: str | None) -> str:
    """The format that the extension names, or else the input's. Plain text becomes CoNLL-U."""
    end = extension(path)
    if end in _ONLY_READ or end in NO_TEXT:
        raise SdpError(
            f"{path}: graphs are not written as {end}. End the name with .conllu, .sdp, .mrp or "
            ".jsonl, or give --to. `sdp extract` writes a table of events as .csv."
        )
    if read_format is not None and _SHARED_EXTENSION.get(read_format) == end:
        return read_format
    as_read = "conllu" if read_format is None or read_format in TEXT_FORMATS else read_format
    return WRITTEN.get(end, as_read)


def extension(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def _start(file: TextFile) -> tuple[list[str], str]:
    """The comments at the top, and the first row after them."""
    comments = []
    for _, text, _ in file.first_lines(_FIRST_LINES):
        if (line := text.strip())[:1] == "#":
            comments.append(line)
        elif line:
            return comments, line[:5000]
    return comments, ""


def _family(row: str, named: str | None) -> str | None:
    """Whether the row looks like "sdp" or "conllu", or None if it looks like neither.

    A row is recognised even if it has lost its tabs, so that the reader reports the damage instead
    of parsing the row as text.
    """
    has_tabs = "\t" in row
    cells = [cell.strip(' "') for cell in re.split("\t" if has_tabs else r"[\s,;|]+", row)]
    if not has_tabs and not _WORD_ID.fullmatch(cells[0]):
        return None
    if len(cells) > 5 and {cells[4], cells[5]} <= {*sdp.FLAGS}:
        return "sdp"
    has_head = len(cells) >= conll2016.SHORT_WIDTH and re.fullmatch(r"\d+|_", cells[6])
    if has_head and (cells[5] == EMPTY or "=" in cells[5]):
        return "conllu"
    if named or not has_tabs:
        return None
    if len(cells) == sdp.UNANNOTATED_WIDTH and re.fullmatch(r"1(\t\S+){3}", row):
        return "sdp"
    return "sdp" if {*sdp.FLAGS} & {*cells[3:]} else "conllu" if EMPTY in cells else None


def _version(family: str, file: TextFile) -> str:
    """Tell SDP 2014 from 2015, or CoNLL-U from SemEval-2016 CoNLL, by the first sentence.

    SDP 2014 has six fixed columns, and SDP 2015 has seven.
    """
    blocks = read_tables(file.first_lines(_FIRST_LINES), file.name, family)
    table = next((block.table for block in blocks), [])
    if family == "sdp":
        n_fixed = len(table[0]) - sdp.count_predicates(table) if table else None
        return "sdp2014" if n_fixed in (None, sdp.FIXED_WIDTH["sdp2014"]) else "sdp"
    if any(cells[8:9] not in ([], [EMPTY]) for cells in table):
        return "conllu"
    repeats = any(a[:2] == b[:2] and a[6:8] != b[6:8] for a, b in pairwise(table))
    has_root = any(cells[6:8] == ["0", conll2016.ROOT_LABEL] for cells in table)
    return "conll2016" if repeats or has_root else "conllu"


def _json_format(file: TextFile, named: str | None) -> str:
    """Tell the JSON formats apart by the keys of the first object that can be read."""
    for line in islice(record_lines(file.ahead()), 20):
        with suppress(SdpError):
            record = load_object(line)
            is_mrp_input = {"id", "input"} <= record.keys() and "text" not in record
            if is_mrp_input or {"input", "nodes"} <= record.keys() or named == "mrp":
                return "mrp"
            if {"words", "predicates"} <= record.keys():
                return "propbank"
            match record.get("tokens"):
                case [{"form": _}, *_]:
                    return "jsonl"
            return "jsonl" if record.get("tokens") == [] and "edges" in record else JSON
    return "mrp" if named == "mrp" else JSON


def _text_format(row: str, by_line: bool) -> str:
    if _HTML_START.match(row):
        return "html"
    if _COLUMN_NAMES.fullmatch(row) or _TABLE_ROW.search(row):
        return TABLE
    is_tokenised = _DETACHED_STOP.search(row) and not _PROSE.search(row)
    # A single line typed at a terminal is too little evidence that the input is tokenised.
    return "tokens" if is_tokenised and not by_line else "text"
