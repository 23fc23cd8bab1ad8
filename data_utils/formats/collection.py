"""Several files, a folder or a file of records, read as one stream."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats.codecs.blocks import Parsed, readable
from sdp_gnn.data_utils.formats.detection import TEXT_FORMATS
from sdp_gnn.data_utils.formats.reading import Reader, Scan, scan
from sdp_gnn.data_utils.formats.sources.records import parse_records
from sdp_gnn.data_utils.formats.sources.text_file import TextFile
from sdp_gnn.data_utils.formats.streams import STANDARD_STREAM, display_name

if TYPE_CHECKING:
    from sdp_gnn.models.segmenter import Segmenter

logger = logging.getLogger(__name__)

Paths = str | Path | Iterable[str | Path]


def read_all(
    paths: Paths,
    *,
    format: str | None = None,
    field: str | None = None,
    skip_invalid: bool = False,
    salvage: bool = False,
    segmenter: "Segmenter | None" = None,
) -> Reader:
    """As `read`, for files and folders in turn. The reader's `format` is the first file's.

    With `field`, they are JSON Lines or CSV, and `format` says how to read that field's text. The
    other fields become each sentence's `record`.
    """
    files, stalled = list_files(paths), Event()
    found = scan_all(files, format, field, segmenter, skip_invalid=skip_invalid, stalled=stalled)
    return Reader(found, files, stalled, skip_invalid=skip_invalid, salvage=salvage)


def list_files(paths: Paths) -> list[str]:
    """A folder stands for the files under it, in the order of their paths, hidden ones aside."""
    files: list[str] = []
    for path in map(str, [paths] if isinstance(paths, str | Path) else paths):
        if path == STANDARD_STREAM:
            files.append(path)
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            if not (inside := sorted(_files_under(Path(path)))):
                raise SdpError(f"{path}: this folder holds no files. Give another.")
            files += map(str, inside)
        elif os.path.exists(path):  # noqa: PTH110
            files.append(path)
        else:
            raise SdpError(f"{path}: cannot read (no such file). Give the path of a readable file.")
    if not files:
        raise SdpError("No input was given. Name a file or a folder.")
    return files


def scan_all(
    files: list[str],
    format: str | None,
    field: str | None,
    segmenter: "Segmenter | None" = None,
    *,
    skip_invalid: bool = False,
    stalled: Event | None = None,
) -> Scan:
    """The first file's format, and every sentence with its faults. One file is open at a time."""
    if field is not None and format not in (None, *TEXT_FORMATS):
        raise SdpError(
            f"A field holds plain text. Give --format one of: {', '.join(TEXT_FORMATS)}."
        )
    announced: set[str] = set()

    def open_file(path: str) -> Scan:
        if field is None:
            return scan(path, format, segmenter, stalled=stalled, announced=announced)
        file, reading = TextFile(path, stalled=stalled), format or "text"
        return Scan(reading, parse_records(file, field, reading, segmenter))

    if len(files) == 1:
        return open_file(files[0])
    opened = _readable(files, open_file, skip_invalid)
    if (first := next(opened, None)) is None:
        raise SdpError(f"None of the {len(files)} files can be read. Mend them, or give others.")
    return Scan(first[1].format, _with_unique_ids(chain([first], opened)))


def _files_under(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in ("__MACOSX", "Thumbs.db", "desktop.ini"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)


def _readable(
    files: list[str], open_file: Callable[[str], Scan], skip_invalid: bool
) -> Iterator[tuple[str, Scan]]:
    for path in files:
        try:
            found = open_file(path)
            first = next(found.parsed, None) if skip_invalid else None
        except SdpError as error:
            if not skip_invalid:
                raise
            logger.warning("%s This file is skipped.", error)
        else:
            yield path, Scan(found.format, chain([first] if first else [], found.parsed))


def _with_unique_ids(scans: Iterable[tuple[str, Scan]]) -> Iterator[Parsed]:
    """An id that we number, or that has occurred before, starts with its file's name."""
    names: set[str] = set()
    seen: set[str] = set()
    for path, (format, parsed) in scans:
        stem = Path(readable(display_name(path)).removesuffix(".gz")).stem
        name = _unused(re.sub(r"[\s/<>-]+", "_", stem).strip("_") or "file", names)
        for number, (sentence, faults) in enumerate(parsed, start=1):
            identifier = f"{name}-{sentence.id or number}"
            if format not in TEXT_FORMATS:
                is_own = sentence.id and sentence.id not in seen
                identifier = _unused(str(sentence.id) if is_own else identifier, seen)
            elif identifier in seen:
                identifier = _unused(identifier, seen)
            is_kept = identifier == sentence.id
            yield Parsed(sentence if is_kept else replace(sentence, id=identifier), faults)


def _unused(name: str, used: set[str]) -> str:
    candidates = chain([name], (f"{name}.{number}" for number in count(len(used) + 1)))
    used.add(chosen := next(candidate for candidate in candidates if candidate not in used))
    return chosen
