"""A variant's parses or models, found by its name in a study's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.runner.archive import listed_runs, record_files
from sdp_gnn.experiments.runner.corpora import SplitFile
from sdp_gnn.experiments.runner.record import LINES, RunRecord
from sdp_gnn.experiments.runner.run import PREDICTIONS
from sdp_gnn.experiments.training.run_folder import RESULT


@dataclass
class StoredStudy:
    """Of a variant's runs, it takes the one with `seed`, or else the first."""

    folder: Path
    store: Path
    seed: int | None = None

    def parses(self, variant: str, gold: Path) -> list[Sentence] | None:
        """The variant's parses of this file, if that is a split on which the study scored it."""
        split = SplitFile("dev", gold)
        for run in self._runs(variant):
            for record in map(RunRecord.read, record_files(self.folder, run["run"])):
                for key, figures in record.fields["splits"].items():
                    split.name = key.rpartition("-")[0]  # the file's digest decides, not its name
                    if key != split.key:  # as in all records of format 2, which name no parses
                        continue
                    path = self.store / run["run"] / PREDICTIONS / figures["parses"]
                    if path.is_file() or record.has_graphs(split):
                        return list(read(path)) if path.is_file() else record.graphs(split)
        return None

    def models(self, variant: str) -> Sequence[Path]:
        """The variant's model on the study's first corpus, or the two of an ensemble."""
        run = self._runs(variant)[0]
        folders = [self.store / name for name in run.get("members", [run["run"]])]
        for folder in (folder for folder in folders if not (folder / RESULT).exists()):
            raise SdpError(
                f"{folder}: no model of '{variant}', and no stored parses of these sentences. "
                "Give the study's --store, or run the study again with --retrain."
            )
        return folders

    def _runs(self, variant: str) -> list[dict[str, Any]]:
        path, runs = self.folder / LINES, listed_runs(self.folder)
        if not (variants := dict.fromkeys(run["variant"] for run in runs)):
            raise SdpError(f"{path} lists no run. Run the study's command, with --retrain.")
        check_name(f"finished variant of {self.folder}", variant, variants)
        if own := [x for x in runs if x["variant"] == variant and self.seed in (None, x["seed"])]:
            return own
        raise SdpError(f"{path}: {variant} has no run with seed {self.seed}. Give another --seed.")
