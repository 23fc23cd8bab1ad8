"""Reading and writing a model's folder. A crash while saving leaves the old model or the new
one."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import write_bytes
from sdp_gnn.models.storage.card import write_card
from sdp_gnn.models.storage.files import (
    DESCRIPTION,
    LICENCES,
    NEXT,
    PARTS,
    Stored,
    checksum,
    decode,
    encode,
)


def write_model(folder: Path, stored: Stored) -> None:
    """Write each file as NAME.next, then the description with their checksums, and then rename the
    files. Writing the description is the step that switches to the new model."""
    files = encode(stored)
    description = files.pop(DESCRIPTION)
    for name in [name for name in files if name.startswith(f"{LICENCES}/")]:
        write_bytes(folder / name, files.pop(name))
    listed = (folder / DESCRIPTION).read_bytes() if (folder / DESCRIPTION).exists() else b""
    _settle(folder, listed)
    # Stale files are those that the old model lists and the new one lacks, such as an export of the
    # old weights. Any other file is the user's, and stays.
    stale = [path for name, path in _files(folder) if name not in files and _is_in(listed, path)]
    for name, content in files.items():
        write_bytes(folder / f"{name}{NEXT}", content)
    write_bytes(folder / DESCRIPTION, description)
    for name in files:
        (folder / f"{name}{NEXT}").replace(folder / name)
    for path in stale:
        path.unlink()
        with suppress(OSError):  # this fails if the folder still holds files
            path.parent.rmdir()
    write_card(folder, stored.description)


def read_model(folder: Path) -> Stored:
    if not (folder / DESCRIPTION).is_file():
        raise SdpError(
            f"{folder}: there is no model here ({DESCRIPTION} is missing). Give the folder that "
            "`sdp train --out` wrote, once its first epoch has ended."
        )
    return decode(str(folder), dict(_files(folder)), lambda name: (folder / name).read_bytes())


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for part in (*PARTS, LICENCES):
        for path in [folder / part, folder / f"{part}{NEXT}", *(folder / part).glob("*")]:
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _settle(folder: Path, listed: bytes) -> None:
    """Clear up after an interrupted save: finish it if its description was written, and otherwise
    undo it. `listed` is the content of model.json."""
    for name, path in list(_files(folder)):
        if name.endswith(NEXT):
            path.replace(path.with_suffix("")) if _is_in(listed, path) else path.unlink()


def _is_in(description: bytes, path: Path) -> bool:
    return checksum(path.read_bytes()).encode() in description
