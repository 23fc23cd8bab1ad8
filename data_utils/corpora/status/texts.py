"""Finding sentences by their ids, in clones of the public repositories or in any other text."""

import csv
import html
import io
import logging
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from sdp_gnn.data_utils.corpora.status.labels import sentence_id
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.data_utils.formats.detection import extension

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 600  # no labelled sentence is longer
# A folder that has such files is a clone, and nothing else in it is read.
_IN_CLONES = (
    "data/CUAD_v1/full_contract_txt/**/*.txt",
    "annotations/xml_files/*.nxml",
    "Main-Dataset/MTS-Dialog-*.csv",
    "data/train/*.raw.txt",
    "Texts-SeparatedByReadingLevel/*/*.txt",
    "data/[12][0-9][0-9][0-9]_*_[dr].txt",
    "src/epub/text/*.xhtml",
)
# Where one sentence may end and the next begin: at a line's end, at a space that does not lead
# from a word to one in lower case, and after a stop that lacks its space.
_BOUNDARY = re.compile(r"^|$|\n|(?<!\w) | (?![a-z])|(?<=[.?!:—])(?=[^\W\d])")
_INVISIBLE = re.compile("[\u2060\ufeff]")


def find_texts(sources: Iterable[Path], ids: Collection[str]) -> dict[str, str]:
    """The sentences that have these ids, by id."""
    files = []
    for source in sources:
        if not (own := list(_files(source)) if source.is_dir() else [source]):
            raise SdpError(
                f"{source} holds no .txt or .conllu files. Give a clone of a repository that "
                "data_utils/corpora/status/README.md lists, or name the files of text."
            )
        files += own
    spans = (
        span for path in files for paragraph in _paragraphs(path) for span in _spans(paragraph)
    )
    return {key: span for span in spans if (key := sentence_id(span)) in ids}


def _files(folder: Path) -> Iterator[Path]:
    if cloned := [path for pattern in _IN_CLONES for path in sorted(folder.glob(pattern))]:
        yield from cloned
        return
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir():
            yield from _files(path)
        elif extension(path) in (".txt", ".conllu"):
            yield path


def _paragraphs(path: Path) -> list[str]:
    file = TextFile(path)
    text, suffix = _INVISIBLE.sub("", "".join(file.pieces())), extension(path)
    if file.faults:  # the file's other sentences can still be found
        logger.warning("%s:%d: %s", file.name, *min(file.faults.items()))
    if suffix == ".conllu":
        return re.findall(r"^# *text *=(.*)", text, re.MULTILINE)
    if suffix == ".csv":
        try:
            return [cell for row in csv.reader(io.StringIO(text), strict=True) for cell in row]
        except csv.Error as error:
            raise SdpError(f"{path}: cannot read the table ({error}). Save it as text.") from None
    if suffix == ".nxml":
        text = "".join(re.findall(r"<abstract[ >].*?</abstract>", text, re.DOTALL))
    if suffix in (".nxml", ".xhtml"):
        paragraphs = re.findall(r"<p[ >].*?</p>", text, re.DOTALL)
        return [html.unescape(re.sub("<[^>]+>", "", each)) for each in paragraphs]
    return re.split(r"\n\s*\n", text)


def _spans(paragraph: str) -> Iterator[str]:
    """Every stretch that could be a sentence, so that no segmenter has to find the same ones."""
    lines = "\n".join(" ".join(words) for words in map(str.split, paragraph.splitlines()) if words)
    boundaries = [found.span() for found in _BOUNDARY.finditer(lines)]
    text, ends = lines.replace("\n", " "), [end for end, _ in boundaries]
    for after, (_, start) in enumerate(boundaries, start=1):
        for end in ends[after : bisect_right(ends, start + MAX_CHARACTERS)]:
            yield text[start:end]
