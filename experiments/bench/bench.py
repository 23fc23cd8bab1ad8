"""What the parts of a benchmark share: the corpus, the options and the results."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn import __version__
from sdp_gnn.experiments.bench.measuring import NEEDS, WORKERS, in_new_process, run_worker
from sdp_gnn.experiments.bench.results import Figures, Results
from sdp_gnn.experiments.bench.samples import count_tokens
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import Settings, build_config
from sdp_gnn.experiments.training.corpus import digest, fit_to_columns, read_split, select_training
from sdp_gnn.experiments.training.materials import Materials
from sdp_gnn.models.storage import folder as storage


@dataclass(kw_only=True)
class Bench:
    train_file: Path
    dev_file: Path
    results: Results
    scratch: Path
    test_files: Sequence[Path] = ()
    preset: str = "cpu"
    settings: Settings = field(default_factory=dict)
    model: Path | None = None
    supar: str | None = None  # the path of a Python that has SuPar
    spacy: str | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        config = build_config(self.settings, preset=self.preset)
        self.fingerprint = fingerprint(self.model) if self.model else None
        train = select_training(read_split(self.train_file, None, role="training"), config)
        dev = read_split(self.dev_file, None, role="dev")
        self.tests = [read_split(path, None, role="test") for path in self.test_files]
        self.config = fit_to_columns(config, {"": train}, {"": dev}, fixed=False)
        self.train, self.dev = train.sentences, [s for s in dev.sentences if len(s)]
        self.materials = Materials(self.config.model(), self.train)
        self.edges_per_word = sum(len(s.edges) for s in self.train) / count_tokens(self.train)
        self._data = (digest(train), digest(dev))

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def untrained(self, config: RunConfig | None = None, *, backend: str = "auto") -> Subject:
        """An untrained model in float32, since SuPar and the reference product use nothing else."""
        config = config or self.config
        config = replace(config, train=replace(config.train, precision="fp32"))
        return Subject(config, self.edges_per_word, self.materials, backend)

    def measure(self, name: str, work: Callable[..., Figures], *arguments: Any) -> Figures:
        """Run `work(*arguments)` in a process of its own, unless its figures are already stored."""
        call = partial(in_new_process, partial(work, *arguments), threads=self.results.threads)
        # Lists of sentences and scratch files follow from the corpus and the scale, which
        # `remember` adds to the conditions.
        conditions = [each for each in arguments if not isinstance(each, list | Path)]
        return self.remember(name, (conditions, __version__), call)

    def remember(self, name: str, conditions: object, measure: Callable[[], Figures]) -> Figures:
        """Call `measure`, unless figures are stored for these conditions, corpus and scale."""
        return self.results.get(name, (conditions, self._data, self.scale), measure)

    def run_supar(self, job: Mapping[str, Any]) -> Figures:
        path = self.scratch / "job.json"
        path.write_text(json.dumps({**job, "threads": self.results.threads}, default=str))
        fault = f"SuPar failed ({{}}). Check any --supar-setting, and that it has {NEEDS['supar']}."
        return run_worker([self.supar, WORKERS / "supar_worker.py", path], {}, fault=fault)


def fingerprint(model: Path) -> str:
    storage.read_model(model)  # a wrong folder should fail before the long work
    parts = (storage.DESCRIPTION, storage.WEIGHTS)
    return hashlib.sha256(b"".join((model / part).read_bytes() for part in parts)).hexdigest()
