"""Recognising and reading the runs that studies stored in formats 1 and 2.

Those formats named a run by a digest of all its settings, even those that its parser never read,
and kept a record.json in its folder in the store. Format 2 also copied that record, without any
paths, to the study's own folder.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.formats import read
from sdp_gnn.experiments.runner.record import MAKE_AGAIN, RunRecord, mistakes
from sdp_gnn.experiments.runner.run import PREDICTIONS, Run
from sdp_gnn.experiments.runner.study import Settings
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.training.migrations import TRAIN_ABSENT
from sdp_gnn.experiments.training.run_folder import FREE, read_json
from sdp_gnn.models.parsers.registry import parser_class
from sdp_gnn.models.settings import flatten
from sdp_gnn.models.storage.migrations import MODEL_ABSENT, migrate_config

RECORD = "record.json"


def as_meant(settings: Settings, format: int) -> dict[str, Any]:
    """Migrate dotted settings of that format to the current keys and meanings."""
    return flatten(RunConfig()) | migrate_config(settings, format, TRAIN_ABSENT)


def is_old_run(run: Run, name: str, stored: Settings) -> bool:
    """Whether a run of format 1 or 2 with this name and these stored settings is `run`.

    The stored settings cannot simply be compared: a record lacks its paths, and training may have
    fitted settings to the corpus after the run was named. So `run`'s values replace any that
    differ, and the old name is computed from the result. If it matches, the runs are the same.
    """
    meant = as_meant(stored, 1)
    settings = {**stored, **{k: v for k, v in run.decisive.items() if meant.get(k) != v}}
    if not run.decisive.items() <= as_meant(settings, 1).items():
        return False
    # Format 2 left a setting out of a run's name if it had the value that format 1 implied.
    implied = {**MODEL_ABSENT[1], **TRAIN_ABSENT[1]}
    named = {
        k: v for k, v in settings.items() if not k.startswith(FREE) and implied.get(k, ...) != v
    }
    digests = (json.dumps([named, data], sort_keys=True).encode() for data in _old_data(run))
    return name[-12:] in (hashlib.sha256(each).hexdigest()[:12] for each in digests)


def _old_data(run: Run) -> Iterator[dict[str, str]]:
    """Each set of data digests from which the run's old name may have been computed.

    A plug-in's digest was that of its whole file, so every file that may hold it is tried.
    """
    data = run.data | {name: run.corpus.splits[name].old_digest for name in ("train", "dev")}
    yield data
    if "code" in data:
        module = sys.modules.get(parser_class(run.settings["parser"]).__module__)
        for file in filter(None, [*run.choices.code, getattr(module, "__file__", None)]):
            text = decode_source(Path(file).read_bytes())
            yield data | {"code": hashlib.sha256(text.encode()).hexdigest()}


def migrated(run: Run, records: Sequence[RunRecord]) -> Iterator[RunRecord]:
    """The run's records in the current format, best first.

    Of the old ones, the store's comes first, since the parses beside it supply the run's mistakes.
    Then come those among `records`, which hold only counts.
    """
    yield from (record for record in records if "format" in record.fields)
    if (path := run.folder / RECORD).exists():
        record = _migrate(RunRecord(read_json(path, MAKE_AGAIN), {}), run)
        for split in run.corpus.scored:
            own = record.fields["splits"].pop(split.key, None)
            if own and (parses := run.folder / PREDICTIONS / own["parses"]).is_file():
                record.fields["splits"][split.key] = own
                record.arrays |= mistakes(split, list(read(parses)))
        yield record
    yield from (_migrate(record, run) for record in records if "format" not in record.fields)


def _migrate(record: RunRecord, run: Run) -> RunRecord:
    splits, arrays = {}, {}
    for split in run.corpus.scored:
        if figures := record.fields["splits"].get(key := f"{split.name}-{split.old_digest[:12]}"):
            parses = next((path.name for path in run.folder.glob(f"{PREDICTIONS}/{key}.*")), key)
            splits[split.key] = {"parses": parses} | figures
        if key in record.arrays:
            arrays[f"{split.key}/counts"] = record.arrays[key]
    kept = {key: value for key, value in record.fields.items() if key != "digest"}
    # Format 1 scored every epoch, and so kept no list of the scored ones.
    epochs = {"dev_epochs": list(range(1, len(kept["dev_curve"]) + 1))}
    return RunRecord(epochs | kept | run.plan | {"splits": splits}, arrays)
