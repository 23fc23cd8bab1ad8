"""One run of a study: training it in the store, parsing with it, and writing its record."""

import hashlib
import logging
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import torch
from filelock import BaseFileLock, FileLock, Timeout

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.formats.detection import extension
from sdp_gnn.data_utils.metrics import headline, score
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.runner.corpora import Corpus, SplitFile
from sdp_gnn.experiments.runner.record import MAKE_AGAIN, RUNS, RunRecord, mistakes
from sdp_gnn.experiments.runner.study import Settings
from sdp_gnn.experiments.tracking.tracker import MAIN_STAGE, read_metrics
from sdp_gnn.experiments.training.run import train
from sdp_gnn.experiments.training.run_folder import FREE, RESULT, RUN, read_json, write_json
from sdp_gnn.models.heads.registry import PLUGIN_HEADS
from sdp_gnn.models.parsers.registry import source_digest
from sdp_gnn.models.pipeline.annotator import Annotator
from sdp_gnn.models.pipeline.loading import load
from sdp_gnn.models.storage.files import FORMAT

logger = logging.getLogger(__name__)

PLAN = "plan.json"  # says which run a folder of the store holds
PREDICTIONS = "predictions"
HIDDEN = "sha256:"  # begins the digest that stands for a path in a record
WAITING = "Waiting for another process, which is working on %s."
_LOCK = ".job.lock"
_WARM_UP_SENTENCES = 8


@dataclass(frozen=True)
class Choices:
    """What the user asks for. It applies to all variants alike."""

    store: Path
    out: Path
    preset: str = "cpu"
    inputs: str | None = None
    settings: Settings = field(default_factory=dict)
    n_seeds: int = 3
    only: Sequence[str] = ()
    code: Sequence[Path] = ()  # the files that may register plug-ins
    device: str = "auto"
    backend: str = "auto"


@dataclass(frozen=True)
class Run:
    """One variant with one seed on one corpus.

    Two runs are the same if they agree in `decisive` and `data`. `name` only says where the run is
    kept. An ensemble has no model of its own, and has the seed, the settings and the training curve
    of the first of its `members`.
    """

    variant: str
    corpus: Corpus
    name: str
    settings: dict[str, Any]  # all settings, under dotted keys
    decisive: dict[str, Any]  # the settings that affect the weights
    data: dict[str, str]  # digests of the corpus, word vectors, rolesets and plug-in code
    choices: Choices
    reads_gold: bool  # whether its first-pass graphs are the gold ones
    from_text: bool
    vanilla: "Run | None" = None  # the biaffine run that it takes as its first pass
    members: Sequence["Run"] = ()  # the runs of which it is an ensemble

    def __str__(self) -> str:
        return f"{self.variant} on {self.corpus.name}, seed {self.seed}"

    @property
    def seed(self) -> int:
        return self.settings["train.seed"]

    @property
    def folder(self) -> Path:
        return self.choices.store / self.name

    @property
    def record_path(self) -> Path:
        return self.choices.out / RUNS / f"{self.name}.json"

    @property
    def plan(self) -> dict[str, Any]:
        """What identifies the run on disk: its plan.json, and the first fields of its record."""
        stated = {key: value for key, value in self.settings.items() if not key.startswith(FREE)}
        return {"format": FORMAT, "data": self.data, "settings": without_paths(stated)}

    @property
    def models(self) -> list[Path]:
        return [run.folder for run in self.members or [self]]

    def state(self) -> str:
        """What is left to do, judging only by the store."""
        for folder in self.models:
            if not (folder / RESULT).exists():
                return "to resume" if (folder / RUN).exists() else "to train"
        return "to parse"

    def result(self) -> dict[str, Any]:
        return read_json(self.folder / RESULT, MAKE_AGAIN)

    def is_locked(self) -> bool:
        try:
            with FileLock(self.folder / _LOCK, timeout=0):
                return False
        except Timeout:
            return True

    def finish(self) -> None:
        """Train, parse and write the record. If another process has this run, wait for it first."""
        code = code_digests(self.decisive, self.corpus)
        if code != {key: value for key, value in self.data.items() if key.endswith("code")}:
            raise SdpError("A plug-in's source has changed since the study began. Start it again.")
        with self._locked():
            self._train()
            record = self._begin_record()
            model = load(self.models, device=self.choices.device, backend=self.choices.backend)
            for split in self.corpus.scored:
                self._evaluate(model, split, record)
            record.write(self.record_path)

    def _locked(self) -> BaseFileLock:
        if self.is_locked():
            logger.info(WAITING, self.folder)
        return FileLock(self.folder / _LOCK)

    def _train_first(self, role: str) -> dict[str, Any]:
        """Train the model, if it is not trained, for another run that needs it in that role."""
        if self.state() != "to parse":
            logger.info("First training %s, in %s", role, self.name)
            with self._locked():
                self._train()
        return self.result()

    def _train(self) -> None:
        write_json(self.folder / PLAN, self.plan)
        if self.members:
            results = [member._train_first("a member of the ensemble") for member in self.members]
            totals = {key: sum(each[key] for each in results) for key in ("parameters", "seconds")}
            # The members' dev scores are not the ensemble's, which are among the record's splits.
            write_json(self.folder / RESULT, results[0] | totals | {"dev": {}})
        if self.state() == "to parse":
            return
        vanilla = self.vanilla
        if vanilla and self.state() == "to train":
            vanilla._train_first("its vanilla parser")
        files = self.corpus.splits["train"].path, self.corpus.splits["dev"].path
        train(
            *files,
            self.folder,
            settings=self.decisive | {k: v for k, v in self.settings.items() if k.startswith(FREE)},
            first_pass=files if self.reads_gold else None,
            vanilla=vanilla.folder if vanilla and vanilla.state() == "to parse" else None,
            resume=True,
            device=self.choices.device,
            backend=self.choices.backend,
        )

    def _begin_record(self) -> RunRecord:
        """Start a record. If this model has one, its scores on other test files are kept."""
        result = self.result()
        if self.record_path.exists() and self.record_path.with_suffix(".npz").exists():
            record = RunRecord.read(self.record_path)
            if "format" in record.fields and record.fields["seconds"] == result["seconds"]:
                return record
        return RunRecord(self.plan | result | self._training_figures() | {"splits": {}}, {})

    def _training_figures(self) -> dict[str, Any]:
        if self.members:
            figures = [member._training_figures() for member in self.members]
            speed = 1 / sum(1 / each["tokens_per_second"] for each in figures)
            names = [member.name for member in self.members]
            return figures[0] | {"tokens_per_second": speed, "members": names}
        epochs = [line for line in read_metrics(self.folder) if line["stage"] == MAIN_STAGE]
        return {
            "threads": torch.get_num_threads(),
            "tokens_per_second": median(line["train/tokens_per_second"] for line in epochs),
            "dev_curve": [line["dev/LF"] for line in epochs],
            "dev_epochs": [line["epoch"] for line in epochs],
        }

    def _evaluate(self, model: Annotator, split: SplitFile, record: RunRecord) -> None:
        def parse(sentences: Sequence[Sentence]) -> list[Sentence]:
            first_pass = sentences if self.reads_gold else None
            return list(model.stream(sentences, first_pass=first_pass, skip_invalid=True))

        gold = split.sentences
        parse(gold[:_WARM_UP_SENTENCES])
        started = time.perf_counter()
        system = parse(gold)
        seconds = time.perf_counter() - started
        write(system, path := self.folder / PREDICTIONS / f"{split.key}{extension(split.path)}.gz")
        scores = score(gold, system, by=["sentence-length", "edge-length"])
        figures = {
            "parses": path.name,
            "LF": headline(scores),
            "scores": scores,
            "tokens_per_second": sum(map(len, gold)) / seconds,
        }
        for by, rows in scores.pop("breakdowns").items():
            figures[by] = {r["group"]: [r["gold"], r["system"], r["correct"]] for r in rows}
        if self.from_text:
            file, figures["text"] = split.text
            sentences = read(file, format="text", segmenter=model.segmenter)
            from_text = list(model.stream(sentences, skip_invalid=True))
            write(from_text, path.with_name(f"{split.key}-from-text.conllu.gz"))
            figures["from_text"] = score(gold, from_text, by_span=True)
        record.fields["splits"][split.key] = figures
        record.arrays |= mistakes(split, system)


def code_digests(settings: Settings, corpus: Corpus) -> dict[str, str]:
    """Digests of the code of a run's plug-ins: its parser, its relations and its heads."""
    parser = source_digest(settings["parser"], settings.get("egnn.relations", ()))
    heads = {
        f"{head.kind} code": PLUGIN_HEADS.digest(name)
        for name, head in PLUGIN_HEADS.load().items()
        if head.digest(corpus.splits["train"].sentences)
    }
    return heads | ({"code": parser} if parser else {})


def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each value that may be a path by its digest, so that records can be shared."""
    return {
        key: f"{HIDDEN}{hashlib.sha256(ascii(value).encode()).hexdigest()[:16]}"
        if re.search(r"[/\\]", str(value))
        else value
        for key, value in settings.items()
    }
