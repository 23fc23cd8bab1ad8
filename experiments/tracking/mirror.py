"""Mirroring a run in W&B."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from experiments.tracking.tracker import Record
from experiments.training.config import RunConfig
from experiments.training.evaluation import Split


class Mirror:
    def log(self, record: Record) -> None:
        """Called with each line of metrics.jsonl."""

    def conclude(self, result: Record, dev: Split) -> None:
        """Called once the best model is in the run folder."""


@contextmanager
def mirror_run(folder: Path, config: RunConfig) -> Iterator[Mirror]:
    yield Mirror()
