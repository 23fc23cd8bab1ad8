"""The files in a tar or zip archive, and finding files in one or in a folder."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import DamagedFileError, SdpError

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error)


@contextmanager
def open_archive(path: Path) -> Iterator[dict[str, Callable[[], Any]]]:
    """Yield a mapping from the path of each file in the archive to a function that opens it.

    The links in a tar archive are left out.
    """
    try:
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                yield {each.name: partial(tar.extractfile, each) for each in tar if each.isfile()}
        else:
            with zipfile.ZipFile(path) as zipped:
                names = {name.replace("\\", "/"): name for name in zipped.namelist()}
                yield {
                    name: partial(zipped.open, own)
                    for name, own in names.items()
                    if not name.endswith("/") and not name.startswith("__MACOSX/")  # macOS metadata
                }
    except (*_DAMAGE, EOFError) as error:
        raise DamagedFileError(
            f"{path}: not a whole tar or zip archive. Download it again, or give "
            "the folder that it unpacks to."
        ) from error
    # `zipfile` raises this for a password, or for a compression method such as deflate64.
    except RuntimeError as error:
        raise SdpError(
            f"{path}: Python cannot unpack this archive ({error}). Unpack it with another tool, "
            "and give the unpacked folder."
        ) from error


def read_files(source: Path, *patterns: str) -> dict[Path, bytes]:
    """The content of each file that matches a pattern, at any depth of a folder or an archive."""

    def is_wanted(path: Path) -> bool:
        return any(map(path.match, patterns))

    if not source.exists():
        raise SdpError(f"{source}: no such file or folder. Check the path.")
    if source.is_dir():
        paths = filter(is_wanted, source.resolve().rglob("*"))
        return {path: path.read_bytes() for path in paths if path.is_file()}
    with open_archive(source) as members:
        return {
            source / name: own().read() for name, own in members.items() if is_wanted(Path(name))
        }
