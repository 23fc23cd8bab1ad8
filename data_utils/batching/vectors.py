"""Pretrained word vectors in the text formats of GloVe and word2vec."""

import logging
import re
from pathlib import Path
from zipfile import is_zipfile

import numpy as np

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.archives import open_archive
from sdp_gnn.data_utils.files.text_file import UNDECODED, TextFile

logger = logging.getLogger(__name__)

_HEADER = re.compile("[0-9]{1,15} [0-9]{1,15}")  # word2vec's: the number of words, and the width
_FORMAT = "GloVe's or word2vec's text format"


def read_vectors(path: str | Path, *, limit: int | None = None) -> tuple[list[str], np.ndarray]:
    """The first `limit` distinct words and their vectors, [words, width].

    `path` may be a zip archive that holds one file. If the archive holds several, name one of them
    as in `glove.zip/name.txt`.
    """
    path, file = Path(path), vectors_file(path)
    if not file.exists() or file.is_dir():
        raise SdpError(
            f"{path}: cannot read the word vectors (no such file). Check `inputs.vectors`."
        )
    if file == path and path.suffix.lower() != ".zip" and not (file.is_file() and is_zipfile(file)):
        return _read(TextFile(path), limit)
    with open_archive(file) as members:
        wanted = list(members) if file == path else [path.relative_to(file).as_posix()]
        if len(wanted) != 1 or wanted[0] not in members:
            choices = ", ".join(f"{file}/{name}" for name in list(members)[:20]) or "(it is empty)"
            raise SdpError(f"{path}: set `inputs.vectors` to one of these files: {choices}.")
        with members[wanted[0]]() as content:
            return _read(TextFile(file / wanted[0], content=content), limit)


def vectors_file(path: str | Path) -> Path:
    """The file on disk that holds the vectors: `glove.zip` for `glove.zip/name.txt`."""
    return next((parent for parent in Path(path).parents if parent.is_file()), Path(path))


def _read(file: TextFile, limit: int | None) -> tuple[list[str], np.ndarray]:
    path, n_missing, width = file.name, 0, None
    vectors: dict[str, np.ndarray] = {}
    garbled: list[int] = []
    for number, line, _ in file.numbered(f"Save the vectors in {_FORMAT}, with a word a line."):
        if len(vectors) == limit:
            break
        if not (cells := list(filter(None, line.rstrip().replace("\t", " ").split(" ")))):
            continue
        if width is None and _HEADER.fullmatch(" ".join(cells)):
            n_missing, width = map(int, cells)
            continue
        width = len(cells) - 1 if width is None else width
        if (vector := _vector(cells, width)) is None:
            raise SdpError(
                f"{path}:{number}: expected a word and {width or 'some'} numbers, separated by "
                f"spaces. Mend the line, or save the vectors in {_FORMAT}."
            )
        word = " ".join(cells[:-width])
        n_missing -= 1
        vectors.setdefault(word, vector)
        if UNDECODED in word:  # word2vec cuts long words in the middle of a character
            garbled.append(number)
        if not line[-1].isspace():
            message = "%s:%d: the last line has no line end. Check that it is not cut short."
            logger.warning(message, path, number)
    if garbled:
        logger.warning(
            "%s:%d: %d word(s) are not UTF-8 and will match nothing. Save the file as UTF-8.",
            *(path, garbled[0], len(garbled)),
        )
    if not vectors:
        raise SdpError(f"{path}: holds no vectors. Give a GloVe or word2vec text file.")
    if n_missing > 0 and len(vectors) != limit:
        raise SdpError(
            f"{path}:{number}: the file ends {n_missing:,} vector(s) short of the count in its "
            "first line. Download or copy it again or, if you shortened it, correct the count."
        )
    return list(vectors), np.stack(list(vectors.values()))


def _vector(cells: list[str], width: int) -> np.ndarray | None:
    if not 0 < width < len(cells):
        return None
    # Some of GloVe's words contain spaces. If a later part of the word is a number, though, the
    # line is more likely to have too many numbers.
    if any(_numbers([cell]) is not None for cell in cells[1:-width]):
        return None
    return _numbers(cells[-width:])


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(cells, dtype=np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
