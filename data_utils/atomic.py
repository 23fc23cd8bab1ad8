"""Writing a file so that a crash leaves either the old content or the new."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sdp_gnn.data_utils.errors import SdpError

_SCRATCH = ".partial-{tag}-{name}"
_NAME_LENGTH = 50  # of the part that a longer name takes over, to stay within a system's 255 bytes


@contextmanager
def atomic_path(path: str | Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which becomes `path` if the block succeeds.

    Without `overwrite`, a file that is at `path` by then stays, and the error says where ours is.
    """
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
            yield target
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        tag, name = secrets.token_hex(4), target.name[-_NAME_LENGTH:]
        scratch = target.with_name(_SCRATCH.format(tag=tag, name=name))
        try:
            scratch.touch(exist_ok=False)
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            try:
                if not overwrite:  # unlike a hard link, this claims the name on any file system
                    target.touch(exist_ok=False)
            except FileExistsError:
                kept = scratch.replace(target.with_name(f"new-{tag}-{name}"))
                raise SdpError(
                    f"{path}: a file of this name appeared meanwhile, and was left as it is. "
                    f"The result is in {kept}."
                ) from None
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SdpError(
            f"{path}: cannot write ({error.strerror or error}). Any earlier version is intact. "
            "Free some space or choose another place, and try again."
        ) from error


def write_bytes(path: str | Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode())


def remove_partial_files(path: Path) -> None:
    """Delete what killed writers left of a file, or in a folder, that nobody is writing now."""
    beside = _SCRATCH.format(tag="*", name=glob.escape(path.name[-_NAME_LENGTH:]))
    for scratch in [*path.parent.glob(beside), *path.rglob(_SCRATCH.format(tag="*", name="*"))]:
        scratch.unlink(missing_ok=True)
