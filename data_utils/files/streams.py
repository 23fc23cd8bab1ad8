"""Standard streams, and checking and writing output files."""

import gzip
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import atomic_path

STANDARD_STREAM = "-"

_LITTER = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini")


def display_name(path: str | Path) -> str:
    return "<stdin>" if str(path) == STANDARD_STREAM else str(path)


def is_folder(path: str | Path) -> bool:
    # `Path.is_dir` would raise an error on a name that is too long.
    return str(path) != STANDARD_STREAM and os.path.isdir(path)  # noqa: PTH112


def use_utf8_output() -> None:
    """Make standard output the same in every locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def write_chunks(chunks: Iterable[str], path: str | Path, *, overwrite: bool = True) -> None:
    """Write UTF-8, gzipped if the name ends in .gz. A file appears whole or not at all."""
    if str(path) == STANDARD_STREAM:
        use_utf8_output()
        for chunk in chunks:
            sys.stdout.write(chunk)
            sys.stdout.flush()  # the program that writes our input may be waiting for this output
        return
    with atomic_path(path, overwrite=overwrite) as scratch, ExitStack() as stack:
        file: Any = stack.enter_context(scratch.open("wb"))
        is_pipe = not file.seekable()
        # The gzip header gets no name and no time, so that equal text gives equal bytes.
        if str(path).lower().endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        for chunk in chunks:
            file.write(chunk.encode())
            if is_pipe:
                file.flush()


def check_output(output: str | Path, *inputs: str | Path, force: bool = False) -> None:
    """Raise SdpError if writing to `output` could destroy something.

    The output must not be an input or lie in an input folder, whatever links lead there, and may
    exist only with `force`.
    """
    is_printed, real = str(output) == STANDARD_STREAM, Path(os.path.realpath(output))
    if not is_printed and is_folder(real):
        raise SdpError(f"{output} is a folder. Name a file in it.")
    existing = _identity(output if is_printed else real, sys.stdout)
    for source in inputs:
        for path in chain([source], walk(Path(source)) if is_folder(source) else ()):
            is_same = existing and existing == _identity(path, sys.stdin)
            if is_same and is_printed:
                raise SdpError(f"Standard output goes into the input {source}. Send it elsewhere.")
            if is_same:
                also = "" if str(path) == str(output) else f" {display_name(path)}"
                raise SdpError(
                    f"{output} is also the input{also}. Choose another name for the output."
                )
            if not is_printed and Path(os.path.realpath(path)) in real.parents:
                raise SdpError(f"{output} is part of the input {path}. Put the output elsewhere.")
    if existing and not is_printed and not force:
        raise SdpError(f"{output} exists. Choose another name, or overwrite it with --force.")


def walk(folder: Path, seen: set[Path] | None = None) -> Iterator[Path]:
    """The files and folders at any depth, except hidden ones and editors' backups. Links are
    followed, but no folder is visited twice."""
    seen = set() if seen is None else seen
    if (real := folder.resolve()) not in seen:
        seen.add(real)
        for path in sorted(folder.iterdir()):
            if not _LITTER.fullmatch(path.name):
                yield path
                yield from walk(path, seen) if path.is_dir() else ()


def _identity(path: str | Path, standard: TextIO) -> tuple[int, int] | None:
    """The device and inode of a regular file. The path "-" means the stream `standard`."""
    try:
        found = os.fstat(standard.fileno()) if str(path) == STANDARD_STREAM else Path(path).stat()
    except (OSError, ValueError):
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None
