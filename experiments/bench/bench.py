"""What the parts of a benchmark share: the corpus, the options and the ways to measure."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.experiments.bench.measuring import NEEDS, WORKERS, Figures, in_new_process, run_worker
from sdp_gnn.experiments.bench.report import describe_machine
from sdp_gnn.experiments.bench.results import Results
from sdp_gnn.experiments.bench.samples import count_tokens
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.training.corpus import digest, fit_to_columns, read_split, select_training
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.models.storage.files import DESCRIPTION, encode
from sdp_gnn.models.storage.folder import read_model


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
    results: Results = field(default_factory=Results)

    def __post_init__(self) -> None:
        # A model's description holds the checksums of its other files.
        model = self.model and encode(read_model(self.model))[DESCRIPTION]
        train = select_training(read_split(self.train_file, None, role="training"), self.config)
        dev = read_split(self.dev_file, None, role="dev")
        self.tests = [read_split(path, None, role="test") for path in self.test_files]
        self.config = fit_to_columns(self.config, {"": train}, {"": dev}, fixed=False)
        self.train, self.dev = train.sentences, [s for s in dev.sentences if len(s)]
        self.materials = Materials(self.config.model(), self.train)
        self.edges_per_word = sum(len(s.edges) for s in self.train) / count_tokens(self.train)
        data = [digest(split) for split in (train, dev)]
        self._conditions = (describe_machine(), self.threads, self.scale, self.config, model, data)
        self.default = replace(self.untrained(self.config), folder=self.model)
        self.default_name = "our trained model" if self.model else "our default, untrained"

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def untrained(self, config: RunConfig, *, backend: str = "auto") -> Subject:
        """An untrained model in float32, since SuPar and the reference product use nothing else."""
        config = replace(config, train=replace(config.train, precision="fp32"))
        return Subject(config, self.edges_per_word, self.materials, backend)

    def measure(self, name: str, work: Callable[..., Figures], *arguments: object) -> Figures:
        """Run `work` in a process of its own. `name` must tell its arguments from any others."""
        call = partial(in_new_process, partial(work, *arguments), threads=self.threads)
        return self.remember(name, call)

    def remember(self, name: str, measure: Callable[[], Figures], *conditions: object) -> Figures:
        """Call `measure`, unless figures are stored for this benchmark and these conditions."""
        return self.results.get(name, (self._conditions, conditions), measure)

    def run_supar(self, job: Mapping[str, Any]) -> Figures:
        as_json = json.dumps({**job, "threads": self.threads}, default=str)
        fault = f"SuPar failed ({{}}). Check any --supar-setting, and that it has {NEEDS['supar']}."
        return run_worker([self.supar, WORKERS / "supar_worker.py", as_json], {}, fault=fault)
