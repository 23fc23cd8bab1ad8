"""A run's folder: locking it, and starting, resuming or replacing the run that it holds."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from sdp_gnn.data_utils.errors import SdpError, reporting_damage
from sdp_gnn.data_utils.files.atomic import remove_partial_files, write_bytes, write_text
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.tracking.tracker import METRICS
from sdp_gnn.experiments.training.checkpoint import CHECKPOINT
from sdp_gnn.experiments.training.migrations import TRAIN_ABSENT
from sdp_gnn.models.settings import flatten
from sdp_gnn.models.storage import folder as storage
from sdp_gnn.models.storage.card import CARD
from sdp_gnn.models.storage.files import EXPORTED, FORMAT
from sdp_gnn.models.storage.manifest import MANIFEST
from sdp_gnn.models.storage.migrations import migrate_config

RUN = "run.json"
RESULT = "result.json"
STAGES = "stages"
REPLACEMENT = "replacement"  # the subfolder where --force trains, until the new run has finished
# The files that a run writes. Any others in the folder are the user's. RESULT marks a finished run
# and is removed first, so that a half-deleted run never looks finished.
OWN = (RESULT, *storage.PARTS, CHECKPOINT, STAGES, METRICS, RUN)
# Settings that leave the weights as they are, and so may change on resuming.
FREE = ("wandb.", "train.checkpoint_seconds")
_START_AGAIN = "Restore it, or start again with --force."


class Begun(NamedTuple):
    """A run that is to be resumed, as its run.json describes it."""

    folder: Path
    settings: dict[str, Any]  # under dotted keys, and migrated to the current format
    recorded: dict[str, Any]  # the same settings as they were stored
    preset: str | None
    data: dict[str, str]  # the digests of what it learns from
    is_current: bool  # false for formats 1 and 2, which computed those digests in another way

    def as_migrated(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Replace each value that is the same as the recorded one by its migrated value.

        So the command that began a run still resumes it after a value has changed its meaning.
        """
        same = (key for key in self.recorded if settings.get(key, ...) == self.recorded[key])
        return {**settings, **{key: self.settings[key] for key in same}}


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        raise SdpError(
            f"{folder}: another process is training here. Choose another --out."
        ) from error
    except OSError as error:
        raise SdpError(
            f"{folder}: cannot write ({error.strerror}). Choose another --out."
        ) from error
    with lock:
        yield


def find_begun(folder: Path) -> Begun | None:
    """The run to resume, if any. An unfinished `--force` run comes before the one it replaces."""
    place = next((each for each in (folder / REPLACEMENT, folder) if (each / RUN).exists()), None)
    if place is None:
        if (folder / storage.DESCRIPTION).exists():
            raise SdpError(
                f"{folder} holds a model, and no run to resume. To train it further, give "
                f"--init {folder} and another --out."
            )
        return None
    stored = read_json(place / RUN)
    with reporting_damage(place / RUN, _START_AGAIN):
        if (format := stored["format"]) > FORMAT:
            raise SdpError(f"{folder}: the run has format {format}. Upgrade sdp-gnn.")
        recorded, data = flatten(stored["config"]), stored.get("data", {})
        settings = migrate_config(recorded, format, TRAIN_ABSENT)
    return Begun(place, settings, recorded, stored.get("preset"), data, format >= 3)


def start_run(
    folder: Path, config: RunConfig, preset: str, data: Mapping[str, str], *, force: bool
) -> Path:
    """Write run.json for a new run, and return the folder to train in.

    If `folder` holds a model, that is a subfolder, and the model stays until `replace_run`.
    """
    existing = _own_paths(folder)
    if existing and not {folder / RUN, folder / storage.DESCRIPTION} & set(existing):
        raise SdpError(
            f"{folder} holds {existing[0].name}, which is part of no run, and a run would replace "
            "it. Move it, or choose another --out."
        )
    if existing and not force:
        raise SdpError(
            f"{folder} already holds {existing[0].name}. Use --resume to go on with a run there, "
            "--force to replace it, or another --out."
        )
    place = folder / REPLACEMENT if (folder / storage.DESCRIPTION).exists() else folder
    if place != folder and any(place.glob("[!.]*")) and not _own_paths(place):
        raise SdpError(f"{place} is part of no run, and --force needs that name. Move it.")
    _remove(_own_paths(place))
    _remove_partial_files(place)
    record = {"format": FORMAT, "preset": preset, "config": asdict(config), "data": dict(data)}
    write_json(place / RUN, record)
    return place


def resume_run(begun: Begun, config: RunConfig, preset: str, data: Mapping[str, str]) -> Path:
    """Check that the begun run has these settings and data, and return the folder to train in."""
    before = begun.settings
    changes = [
        f"{key} was {before.get(key)} and is now {value}"
        for key, value in begun.as_migrated(flatten(config)).items()
        if before.get(key) != value and not key.startswith(FREE)
    ]
    if begun.preset not in (None, preset):
        changes.insert(0, f"the preset was {begun.preset} and is now {preset}")
    changes += [
        f"the {k} data differ" for k in {**begun.data, **data} if begun.data.get(k) != data.get(k)
    ]
    if changes:
        other = "choose another --out"
        if begun.folder.name == REPLACEMENT:
            other = "delete that folder to go back to the run that --force was to replace"
        raise SdpError(
            f"{begun.folder} holds another run: {'; '.join(changes[:6])}. Resume with the first "
            f"command's arguments, or {other}."
        )
    _remove_partial_files(begun.folder)
    return begun.folder


def replace_run(folder: Path) -> None:
    """Move a finished `--force` run into the old run's place.

    If this is interrupted, `--resume` completes it.
    """
    new = folder / REPLACEMENT
    _remove_partial_files(folder)
    _remove([folder / name for name in (RESULT, CHECKPOINT, STAGES)])
    storage.write_model(folder, storage.read_model(new))
    if (new / STAGES).exists():
        shutil.copytree(new / STAGES, folder / STAGES)
    for name in (METRICS, RUN, RESULT):
        write_bytes(folder / name, (new / name).read_bytes())
    for path in list(new.glob("wandb/*")):
        (folder / "wandb").mkdir(exist_ok=True)
        _remove([folder / "wandb" / path.name])
        path.replace(folder / "wandb" / path.name)
    _remove([new / RUN, new])


def protect_inputs(folder: Path, inputs: Iterable[str | Path | None]) -> None:
    """A run must not replace the models and files that it learns from."""
    own = [path.resolve() for path in (*_own_paths(folder), folder / REPLACEMENT)]
    for name in filter(None, inputs):
        path = Path(name).resolve()
        if path == folder.resolve() or any(map(path.is_relative_to, own)):
            raise SdpError(
                f"{name} is an input, and a run in {folder} would replace it. Choose another --out."
            )


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path, remedy: str = _START_AGAIN) -> dict[str, Any]:
    with reporting_damage(path, remedy):
        return dict(json.loads(path.read_bytes()))


def _own_paths(folder: Path) -> list[Path]:
    """The paths that a run has written here. onnx/ counts only if it has our manifest, since other
    tools write a folder of that name too."""
    marks = {name: folder / name for name in OWN} | {EXPORTED: folder / EXPORTED / MANIFEST}
    return [folder / name for name, mark in marks.items() if mark.exists()]


def _remove_partial_files(folder: Path) -> None:
    for name in (*OWN, *(part + storage.NEXT for part in storage.PARTS), CARD):
        remove_partial_files(folder / name)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
