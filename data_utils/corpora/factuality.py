"""People's ratings of whether events happened, as sentences with the word layer `factuality`."""

import csv
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from statistics import fmean

from sdp_gnn.data_utils.codecs.jsonl import filled_lines, load_object
from sdp_gnn.data_utils.corpora.files import SPLITS, Output, Written
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import Line, TextFile
from sdp_gnn.data_utils.sentence import Sentence, Token

LAYER = "factuality"
_UPSTREAM_FOLDERS = {"it-happened": "UDS_IH2", "megaveridicality": "MV2/mv2"}
_COLUMNS = ["id", "tokens", "index", "score"]
_TERMS = """\
Whether events happened, as crowd workers rated them: from -3 (surely not) to 3 (surely).

it-happened/       Universal Decompositional Semantics, It Happened v2 (White et al. 2016; Rudinger,
                   White and Van Durme 2018), from decomp.io. CC BY-SA 4.0.
megaveridicality/  MegaVeridicality v2 (White and Rawlins 2018; White et al. 2018), from
                   megaattitude.io, whose archive is reported to carry CC BY-SA 4.0.

The licence: https://creativecommons.org/licenses/by-sa/4.0/
The splits are those of Jiang and de Marneffe (TACL 2021), github.com/njjiang/factuality_bert.
`sdp data factuality` changed the layout alone.
"""

# Its line, its sentence's id and text (words between spaces), its word (from 1) and its score.
_Rating = tuple[int, str, str, int, float]


def build_factuality(source: Path, output: Output) -> Written:
    """Write each corpus that `source` has. Nothing is written until all has been read."""
    files = {
        f"{corpus}/{split}.jsonl": path
        for corpus in _UPSTREAM_FOLDERS
        for split in SPLITS
        if (path := _find(source, corpus, split))
    }
    if not files:
        raise SdpError(
            f"{source}: there are no ratings here. Give a clone of njjiang/factuality_bert, or a "
            "folder that holds it-happened/train.tsv and the like."
        )
    output.check("SOURCE.txt", *files)
    splits = {name: _sentences(path) for name, path in files.items()}
    return output.write(splits, {"SOURCE.txt": _TERMS})


def _find(source: Path, corpus: str, split: str) -> Path | None:
    upstream = f"{_UPSTREAM_FOLDERS[corpus]}/{split}.jsonl"
    names = (f"{corpus}/{split}.tsv", f"{corpus}/{split}.tsv.gz", f"glue_data/{upstream}", upstream)
    return next((source / name for name in names if (source / name).is_file()), None)


def _sentences(path: Path) -> list[Sentence]:
    """Group a file's ratings into sentences. A word that is rated several times gets the mean."""
    lines = list(TextFile(path).lines("Put one rating on each line."))
    read_ratings = _from_json if path.suffix == ".jsonl" else _from_table
    scores: dict[tuple[str, str], dict[int, list[float]]] = {}
    for number, name, text, word, score in read_ratings(path, lines):
        if not 1 <= word <= len(text.split()):
            raise SdpError(
                f"{path}:{number}: word {word} is rated, but the sentence has {len(text.split())}. "
                "Count from 1, and put spaces between the words."
            )
        if not -3 <= score <= 3:
            raise SdpError(f"{path}:{number}: the score is {score}. Give one from -3 to 3.")
        scores.setdefault((name, text), {}).setdefault(word, []).append(score)
    if not scores:
        raise SdpError(f"{path} holds no ratings. Get it again, or remove it.")
    sentences = []
    for (name, text), rated in scores.items():
        sentence = Sentence(tuple(map(Token, text.split())), id=name)
        labels = [fmean(rated[n]) if n in rated else None for n in range(1, len(sentence) + 1)]
        sentences.append(sentence.with_layer(LAYER, labels))
    return sentences


def _from_table(path: Path, lines: list[str]) -> Iterator[_Rating]:
    """Read a TSV file. Quotation marks are ordinary words, unless the header itself is quoted."""
    is_quoted = "".join(lines[:1]).startswith('"')
    reader = csv.reader(lines, "excel-tab", quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_NONE)
    rows = (cells for cells in reader if any(map(str.strip, cells)))
    header = [cell.strip().lower() for cell in next(rows, _COLUMNS)]
    if not set(_COLUMNS) <= set(header):
        raise SdpError(
            f"{path}:{reader.line_num}: the first row must name the columns "
            f"{', '.join(_COLUMNS)}, with tabs between them. Correct it, or remove any title above."
        )
    for cells in rows:
        try:
            name, text, word, score = (cells[header.index(key)].strip() for key in _COLUMNS)
            yield reader.line_num, name, text, int(word), float(score)
        except (IndexError, ValueError):
            raise SdpError(
                f"{path}:{reader.line_num}: the index or the score is missing, or is not a plain "
                "number. Write them like 4 and -2.5, with tabs between the columns."
            ) from None


def _from_json(path: Path, lines: list[str]) -> Iterator[_Rating]:
    for line in filled_lines(starmap(Line, enumerate(lines, start=1))):
        try:
            record = load_object(line)
            name = record.get("uID") or f"ewt-{path.stem}-{record['file_idx'] + 1}"
            for target in record["targets"]:
                word, score = int(target["span1"][0]) + 1, float(target["label"])
                yield line.number, str(name), str(record["text"]), word, score
        except (SdpError, LookupError, TypeError, ValueError):
            raise SdpError(
                f"{path}:{line.number}: this line is not a record in factuality_bert's format. "
                "Clone that repository again."
            ) from None
