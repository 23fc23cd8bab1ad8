"""A study's folder, in which it replaces only the files that it wrote and nobody has changed."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.files.atomic import write_bytes
from sdp_gnn.experiments.runner.record import LINES
from sdp_gnn.experiments.training.run_folder import read_json, write_json

logger = logging.getLogger(__name__)

REPORT, DATA = "report.html", "tables.json"
TEXTS = (DATA, "tables.md", "tables.tex", LINES, REPORT)
# For each file, the digests with which it is the study's own. It has none if nobody can tell, which
# is so of all the files in a folder that holds a study but not this list.
WRITTEN = "written.json"
REPLACED = "replaced"  # the subfolder that keeps those files when they are replaced


def refuse_foreign(folder: Path, names: Iterable[str] = TEXTS) -> None:
    written = _written(folder)
    for path in (folder / name for name in names):
        own = written.get(path.name)
        if path.exists() and own != [] and _digest(path.read_bytes()) not in (own or ()):
            why = "has changed since the study wrote it" if own else "was not written by a study"
            raise SdpError(
                f"{path} {why}. Move it, choose another --out, or replace it with --force."
            )


def refuse_loss(folder: Path, data: Mapping[str, Any]) -> None:
    """Refuse a write-up that has no scores, or that lacks one where the folder's has it."""
    if not (earlier := _earlier(folder)):
        return
    old, new = _cells(earlier), _cells(data)
    lost = (cell for cell in old if old[cell] and not new.get(cell, any(new.values())))
    if cell := next(lost, None):
        settings = (line for line in earlier["conditions"] if line.startswith("Settings"))
        raise SdpError(
            f"{folder / DATA} has a score of {cell[0]} on {cell[1]}, which would now be missing, "
            "so the tables were left as they are. Give the corpus and settings that made them, "
            f"choose another --out, or replace them with --force. {next(settings, '')}"
        )


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write these files, and delete the study's own figures that are not among them."""
    written = _written(folder)
    paths = (path for path in folder.glob("*") if path.name in written and path.is_file())
    old = {path.name: _digest(path.read_bytes()) for path in paths}
    new = {name: _digest(content) for name, content in files.items()}
    own = {name: digest for name, digest in old.items() if digest in written[name]}
    unknown = [name for name in old if not written[name]]
    if changed := [name for name in unknown if name in new and new[name] != old[name]]:
        kept = next(x for n in count(1) if not (x := folder / REPLACED / str(n)).exists())
        for name in changed:
            write_bytes(kept / name, (folder / name).read_bytes())
        logger.info("Kept the earlier files in %s, in case you had changed them.", kept)
    for name in own.keys() - files:
        (folder / name).unlink()
    # The list comes first and has the old digests too, so that a crash leaves no file disowned.
    digests = {name: sorted({digest, own.get(name, digest)}) for name, digest in new.items()}
    write_json(folder / WRITTEN, {name: [] for name in unknown} | digests)
    for name, content in files.items():
        write_bytes(folder / name, content)


def _written(folder: Path) -> dict[str, list[str]]:
    if (path := folder / WRITTEN).exists():
        return read_json(path, "Delete it, and the study will keep a copy of what it replaces.")
    return {path.name: [] for path in folder.iterdir()} if _earlier(folder) else {}


def _digest(content: bytes) -> str:
    """Line ends do not count, since git changes them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _earlier(folder: Path) -> dict[str, Any]:
    """The folder's tables.json, if a study wrote it."""
    try:
        data = json.loads((folder / DATA).read_bytes())
        return {key: data[key] for key in ("study", "conditions", "tables")}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _cells(data: Mapping[str, Any]) -> dict[tuple[str, str], bool]:
    """Whether each variant has a score on each split."""
    table = data["tables"].get("scores", {"rows": []})
    return {
        (variant, split): cell is not None
        for variant, *cells in table["rows"]
        for split, cell in zip(table["header"][1:], cells, strict=True)
    }
