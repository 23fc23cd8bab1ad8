"""What the parts of a benchmark share: the corpus, the options and the ways to measure."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.experiments.bench.measuring import NEEDS, WORKERS, Figures, in_new_process, run_worker
from sdp_gnn.experiments.bench.samples import count_tokens
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.training.corpus import fit_to_columns, read_split, select_training
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.models.storage.folder import read_model

logger = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Bench:
    config: RunConfig
    train_file: Path
    dev_file: Path
    scratch: Path
    threads: int
    test_files: Sequence[Path] = ()
    model: Path | None = None
    supar: str | None = None  # the path of a Python that has SuPar
    spacy: str | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        if self.model:
            read_model(self.model)  # a wrong folder should fail before the long work
        train = select_training(read_split(self.train_file, None, role="training"), self.config)
        dev = read_split(self.dev_file, None, role="dev")
        self.tests = [read_split(path, None, role="test").sentences for path in self.test_files]
        self.config = fit_to_columns(self.config, {"": train}, {"": dev}, fixed=False)
        self.train, self.dev = train.sentences, [s for s in dev.sentences if len(s)]
        self.materials = Materials(self.config.model(), self.train)
        self.edges_per_word = sum(len(s.edges) for s in self.train) / count_tokens(self.train)

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def untrained(self, config: RunConfig, *, backend: str = "auto") -> Subject:
        """An untrained model in float32, since SuPar and the reference product use nothing else."""
        config = replace(config, train=replace(config.train, precision="fp32"))
        return Subject(config, self.edges_per_word, self.materials, backend)

    def measure(self, name: str, work: Callable[..., Figures], *arguments: object) -> Figures:
        logger.info("Measuring %s", name)
        return in_new_process(partial(work, *arguments), threads=self.threads)

    def run_supar(self, job: Mapping[str, Any]) -> Figures:
        logger.info("Measuring SuPar's %s", job["parser"])
        as_json = json.dumps({**job, "threads": self.threads}, default=str)
        fault = f"SuPar failed ({{}}). Check any --supar-setting, and that it has {NEEDS['supar']}."
        return run_worker([self.supar, WORKERS / "supar_worker.py", as_json], {}, fault=fault)
