"""Expanding a command's inputs, which may be folders, into a list of files."""

import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sdp_gnn.data_utils.codecs.registry import READERS
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.streams import STANDARD_STREAM, is_folder, walk
from sdp_gnn.data_utils.files.text_file import TextFile
from sdp_gnn.data_utils.formats.detection import BINARY_FORMATS, NO_TEXT, detect, extension

logger = logging.getLogger(__name__)

Paths = str | Path | Iterable[str | Path]

_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|copying|_success)(\.\w+)*", re.IGNORECASE)
_N_NAMED = _N_COMPARED = 10


def list_files(paths: Paths, *, graphs: bool = False) -> list[str]:
    """The files to read. A named file is always read, and a folder gives its data files, sorted.

    With `graphs`, a folder that has annotated files gives only those, and not its texts.
    """
    files: list[str] = []
    for path in map(str, [paths] if isinstance(paths, str | Path) else paths):
        if path != STANDARD_STREAM and not os.path.exists(path):  # noqa: PTH110
            raise SdpError(f"{path}: cannot read (no such file). Give the path of a readable file.")
        files += _data_in(Path(path), graphs) if is_folder(path) else [path]
    if not files:
        raise SdpError("No input was given. Name a file or a folder.")
    return files


def _data_in(folder: Path, graphs: bool) -> list[str]:
    # An empty file may be the output that the shell created for this command. A broken link is
    # reported when it is read.
    files = [x for x in walk(folder) if not x.exists() or (x.is_file() and x.stat().st_size)]
    others = [x for x in files if extension(x) in NO_TEXT or _ABOUT_THE_DATA.fullmatch(x.name)]
    files = _without(files, others, "as they hold no data to parse")
    formats = {path: _format(path) for path in files}
    texts = [path for path in files if formats[path] not in READERS]
    if graphs and len(texts) < len(files):
        files = _without(files, [x for x in texts if formats[x]], "as they hold no graphs")
    else:
        parses = [x for x in files if formats[x] in READERS and _is_parse_of(x, formats[x], texts)]
        files = _without(files, parses, "as they are parses of the text beside them")
    if not files:
        raise SdpError(f"{folder}: this folder holds no files to read. Give another.")
    return list(map(str, files))


def _format(path: Path) -> str:
    try:
        return detect(TextFile(path))
    except SdpError:  # the error is reported when the file is read
        return ""


def _is_parse_of(path: Path, format: str, texts: list[Path]) -> bool:
    """Whether the annotated file `path` seems to be a parse of one of the `texts`.

    It does if the first words of its first sentences occur in a text with the same stem, or in one
    of the first few texts. A PDF or Word file is too slow to open for this, so its stem decides.
    """
    if any(x.stem == path.stem and extension(x)[1:] in BINARY_FORMATS for x in texts):
        return True
    sources = [x for x in texts if x.stem == path.stem] + texts[:_N_COMPARED]
    with suppress(SdpError):
        starts = "".join("".join(islice(TextFile(x).pieces(), 2000)) for x in sources)
        parsed = islice(READERS[format](TextFile(path).numbered(""), str(path)), 3 * bool(sources))
        words = [re.findall(r"\b[A-Za-z]{3,}\b", " ".join(x.forms))[:6] for x, _ in parsed]
        # In the text, markup, escapes and short words may come between these words.
        patterns = [x[0] + "".join(f"(?>.{{0,200}}?{y})" for y in x[1:]) for x in words if x]
        return bool(patterns) and all(re.search(x, starts, re.DOTALL) for x in patterns)
    return False


def _without(files: list[Path], passed: list[Path], reason: str) -> list[Path]:
    if passed:
        more = f" and {len(passed) - _N_NAMED:,} more" * (len(passed) > _N_NAMED)
        names = ", ".join(map(str, passed[:_N_NAMED])) + more
        logger.warning("Skipped these files, %s: %s. To read one, give its name.", reason, names)
    return sorted(set(files) - set(passed))
