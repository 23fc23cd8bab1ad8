"""Finding the runs that have been begun or finished.

A stored run is recognised by its migrated settings and the digests of its data, and never by its
name alone. So it is still found after a release has added a setting, or has stopped reading one.
"""

import json
import logging
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sdp_gnn.data_utils.errors import SdpError, reporting_damage
from sdp_gnn.experiments.runner import migrations
from sdp_gnn.experiments.runner.migrations import as_meant
from sdp_gnn.experiments.runner.record import LINES, MAKE_AGAIN, RUNS, RunRecord
from sdp_gnn.experiments.runner.run import HIDDEN, PLAN, PREDICTIONS, Run, without_paths
from sdp_gnn.experiments.runner.study import Study
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import keys_read
from sdp_gnn.experiments.training.run_folder import RUN, read_json
from sdp_gnn.models.settings import fill, flatten
from sdp_gnn.models.storage.files import FORMAT

logger = logging.getLogger(__name__)

NO_MODELS = "no models"  # the state of an ensemble whose finished members have left the store
_NAME = "*-" + "[0-9a-f]" * 12


class _Begun(NamedTuple):
    name: str
    settings: dict[str, Any]
    data: dict[str, str] | None  # None for formats 1 and 2, whose `settings` are not migrated
    format: int  # 2 stands for 1 too

    def is_same(self, run: Run) -> bool:
        if self.data is None:
            return not run.members and migrations.is_old_run(run, self.name, self.settings)
        return (
            self.data == run.data and without_paths(run.decisive).items() <= self.settings.items()
        )


@dataclass
class Archive:
    """Looks for runs in the store, in the study's folder `out`, and in the folders beside `out`."""

    store: Path
    out: Path
    _records: dict[tuple[str, str], RunRecord] = field(default_factory=dict)

    def renamed(self, run: Run) -> Run:
        """The run and those that it builds on, each under its stored name if it has one."""
        vanilla = run.vanilla and self.renamed(run.vanilla)
        name, members = self._stored_name(run) or run.name, list(map(self.renamed, run.members))
        return replace(run, name=name, vanilla=vanilla, members=members)

    def check_settings(self, study: Study, runs: Sequence[Run], *, refuse: bool) -> None:
        """Warn of stored runs that differ from new ones only in settings that nobody has stated.

        A default may have changed since an earlier release made such a run. If that is one of the
        study's own, it is an error with `refuse`, so that no study starts again by accident.
        """
        own_names = {path.stem for path in self.out.glob(f"{RUNS}/*.json")} | self._listed.keys()
        found = []  # for each new run, the stored one that is most like it
        for run in (run for run in runs if not run.members and not self._stored_name(run)):
            alike = []
            for begun, changes in self._alike(study, run):
                is_own = begun.name in own_names
                if is_own or begun.format < FORMAT:
                    alike.append(((not is_own, begun.format == FORMAT), changes))
            found += sorted(alike, key=lambda each: (each[0], len(each[1])))[:1]
        if not found:
            return
        best = min(rank for rank, _ in found)
        changes = {k: v for rank, own in found if rank == best for k, v in own.items()}
        words = shlex.join(f"{key}={_typed(value)}" for key, value in changes.items())
        message = f"There are stored runs with other settings. To go on with them, add {words}"
        if refuse and not any(best):
            raise SdpError(f"{self.out}: {message}, or else --force to train new ones.")
        logger.warning("%s.", message)

    def state(self, run: Run, *, retrain: bool = False) -> str:
        if self.parses(run) if retrain else self.record(run):
            return "finished"
        is_lost = any(each.state() != "to parse" and self.record(each) for each in run.members)
        return NO_MODELS if is_lost and not retrain else run.state()

    def possible(self, ensembles: Sequence[Run], *, retrain: bool) -> list[Run]:
        """The ensembles for which no finished run would have to be trained again unasked."""
        lost = [run for run in ensembles if self.state(run, retrain=retrain) == NO_MODELS]
        for variant, member in dict.fromkeys((x.variant, x.members[0].variant) for x in lost):
            logger.warning(
                "%s needs models of %s that are no longer in the store. To train them again, add "
                "--retrain --only %s,%s.",
                *(variant, member, member, variant),
            )
        return [run for run in ensembles if not any(run is each for each in lost)]

    def record(self, run: Run) -> RunRecord | None:
        """The run's record, if it has been scored on all the corpus's splits as they are now."""
        key = run.name, run.corpus.name
        if key not in self._records:
            stored = [RunRecord.read(path) for path in record_files(self.out, run.name)]
            whole = (each for each in migrations.migrated(run, stored) if _is_whole(each, run))
            if record := next(whole, None):
                self._records[key] = record
        return self._records.get(key)

    def parses(self, run: Run) -> dict[str, Path]:
        """For each split, the file with the run's parses. It is empty if the store lacks one."""
        if not (record := self.record(run)):
            return {}
        figures, folder = record.fields["splits"], run.folder / PREDICTIONS
        paths = {split.name: folder / figures[split.key]["parses"] for split in run.corpus.scored}
        return paths if all(map(Path.is_file, paths.values())) else {}

    def keep(self, run: Run) -> None:
        """Copy a record from the store, where earlier formats kept it, to the study's folder."""
        if not record_files(self.out, run.name) and (record := self.record(run)):
            record.write(run.record_path)

    @cached_property
    def _begun(self) -> dict[tuple[str, int], list[_Begun]]:
        """All stored runs by parser and seed. Records come before the store's folders."""
        files = [(path.stem, path) for path in record_files(self.out, _NAME)]
        for folder in sorted(self.store.glob(_NAME)):
            paths = (folder / name for name in (PLAN, migrations.RECORD, RUN))
            files += [(folder.name, path) for path in paths if path.exists()][:1]
        begun = defaultdict(list)
        for name, path in files:
            with reporting_damage(path, MAKE_AGAIN):
                if each := _read_begun(name, path):
                    begun[each.settings["parser"], each.settings["train.seed"]].append(each)
        return begun

    @cached_property
    def _listed(self) -> dict[str, str]:
        """The variant that each run stood for in the last write-up."""
        return {line["run"]: line["variant"] for line in listed_runs(self.out)}

    def _stored_name(self, run: Run) -> str | None:
        stored = self._begun.get((run.settings["parser"], run.seed), ())
        return next((begun.name for begun in stored if begun.is_same(run)), None)

    def _alike(self, study: Study, run: Run) -> Iterator[tuple[_Begun, dict[str, Any]]]:
        """The stored runs that the user's further settings could turn this one into, with those."""
        variants = {name: without_paths(flatten(study.layers(name)[1])) for name in study.variants}
        stated = variants[run.variant].keys() | flatten(run.choices.settings)
        wanted = without_paths(run.decisive)
        for begun in self._begun.get((run.settings["parser"], run.seed), ()):
            meant = without_paths(begun.settings if begun.data else as_meant(begun.settings, 1))
            changes = {key: meant.get(key) for key in wanted if meant.get(key) != wanted[key]}
            is_other_variant = self._listed.get(begun.name) != run.variant and any(
                own.keys() & changes and own.items() <= meant.items() for own in variants.values()
            )
            can_be_typed = not stated & changes.keys() and HIDDEN not in str(changes)
            if (
                can_be_typed
                and not is_other_variant
                and begun.is_same(replace(run, decisive=run.decisive | changes))
            ):
                read = keys_read(fill(RunConfig, run.decisive | changes))
                yield begun, {key: changes[key] for key in read if key in changes}


def _read_begun(name: str, path: Path) -> _Begun | None:
    stored = read_json(path, MAKE_AGAIN)
    format = stored["format"] if path.name == RUN else stored.get("format", 2)
    if format > FORMAT:
        raise SdpError(f"{path}: the run has format {format}. Upgrade sdp-gnn.")
    if path.name == RUN:  # since format 3, a study's runs have a plan.json too
        return _Begun(name, flatten(stored["config"]), None, 2) if format <= 2 else None
    if format <= 2:
        return _Begun(name, stored["settings"], None, 2)
    return _Begun(name, as_meant(stored["settings"], format), stored["data"], format)


def _is_whole(record: RunRecord, run: Run) -> bool:
    splits = record.fields["splits"]
    return all(
        split.key in splits
        and (not run.from_text or splits[split.key].get("text") == split.text[1])
        for split in run.corpus.scored
    )


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def listed_runs(out: Path) -> list[dict[str, Any]]:
    """The runs of the folder's last write-up. There are none if the file is not a study's."""
    try:
        lines = map(json.loads, (out / LINES).read_bytes().splitlines())
        return [line for line in lines if {"variant", "seed", "run"} <= line.keys()]
    except (OSError, ValueError, AttributeError):
        return []


def record_files(out: Path, name: str) -> list[Path]:
    """The records in `out`, and then those beside it, that match a run's name or a glob."""
    out, pattern = out.resolve(), f"{RUNS}/{name}.json"
    paths = dict.fromkeys([*sorted(out.glob(pattern)), *sorted(out.parent.glob(f"*/{pattern}"))])
    return [path for path in paths if path.with_suffix(".npz").exists()]
