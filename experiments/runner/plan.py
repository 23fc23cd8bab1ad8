"""From a study and the user's choices to runs, each named by a digest of its config and data."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.batching.vectors import vectors_file
from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.experiments.runner.corpora import Corpus
from sdp_gnn.experiments.runner.job import Job
from sdp_gnn.experiments.runner.study import Settings, Study
from sdp_gnn.experiments.training.config import RunConfig
from sdp_gnn.experiments.training.presets import build_config, unread_settings
from sdp_gnn.experiments.training.run_folder import FREE
from sdp_gnn.models.network import vanilla_config
from sdp_gnn.models.parsers import parser_class
from sdp_gnn.models.parsers.plugins import source_digest
from sdp_gnn.models.settings import flatten


@dataclass(frozen=True)
class Choices:
    """What the user asks for. It applies to all variants alike."""

    store: Path
    preset: str = "cpu"
    inputs: str | None = None
    settings: Settings = field(default_factory=dict)
    n_seeds: int = 3
    only: Sequence[str] = ()
    code: Sequence[Path] = ()  # the files that may register parsers
    device: str = "auto"
    backend: str = "auto"


@dataclass(frozen=True)
class Run:
    variant: str
    corpus: Corpus
    seed: int
    job: Job

    def __str__(self) -> str:
        return f"{self.variant} on {self.corpus.name}, seed {self.seed}"


def plan_runs(study: Study, corpora: Sequence[Corpus], choices: Choices) -> list[Run]:
    """Seed by seed, so that a study that is cut short still compares all its variants."""
    for name in choices.only:
        if name not in study.variants:
            raise unknown_name(f"variant of {study.name}", name, study.variants)
    variants = [name for name in study.variants if name in choices.only or not choices.only]
    by_seed = [_seeds(study, name, corpus, choices) for corpus in corpora for name in variants]
    return [run for runs in zip(*by_seed, strict=True) for run in runs]


def by_priority(study: Study, runs: Sequence[Run]) -> list[Run]:
    ranks = {variant: rank for rank, variant in enumerate(study.priority)}
    return sorted(runs, key=lambda run: ranks.get(run.variant, len(ranks)))


def _seeds(study: Study, variant: str, corpus: Corpus, choices: Choices) -> Iterator[Run]:
    def configure(*own: Settings) -> RunConfig:
        return build_config(
            *(study.defaults, choices.settings, *own),
            preset=choices.preset,
            inputs=choices.inputs,
            representation=corpus.representation,
        )

    def seeded(config: RunConfig, name: str, seed: int) -> RunConfig:
        wandb = replace(
            config.wandb,
            group=config.wandb.group or study.name,
            name=f"{name} on {corpus.name}",
            tags=[*config.wandb.tags, name, corpus.name, f"seed-{seed}"],
        )
        return replace(config, train=replace(config.train, seed=seed), wandb=wandb)

    config, first = configure(study.variants[variant]), None
    if study.from_text and (config.inputs.tags or config.inputs.lemmas):
        raise SdpError(
            f"{study.name} parses raw text, which has no tags or lemmas to read. "
            "Set inputs.tags=false inputs.lemmas=false."
        )
    if vanilla_config(config):
        # A biaffine parser reads no hosdp.* setting, so without them it is the study's own.
        own = flatten(study.variants[variant])
        shared = {key: value for key, value in own.items() if not key.startswith("hosdp.")}
        first = configure(shared, {"parser": "biaffine"})
    for seed in range(config.train.seed, config.train.seed + choices.n_seeds):
        vanilla = _job(seeded(first, "biaffine", seed), corpus, choices, None) if first else None
        job = _job(seeded(config, variant, seed), corpus, choices, vanilla)
        if study.from_text:
            job = replace(job, texts={split.key: split.text for split in corpus.scored})
        yield Run(variant, corpus, seed, job)


def _job(config: RunConfig, corpus: Corpus, choices: Choices, vanilla: Job | None) -> Job:
    unread = unread_settings(config)
    settings = {key: value for key, value in flatten(asdict(config)).items() if key not in unread}
    data = {name: corpus.splits[name].digest for name in ("train", "dev")}
    if config.inputs.vectors:
        data["vectors"] = _file_digest(vectors_file(config.inputs.vectors))
    if source := source_digest(config.parser):
        data["code"] = source
    decisive = {key: value for key, value in settings.items() if not key.startswith(FREE)}
    digest = _digest(decisive, data)
    return Job(
        folder=str(choices.store.resolve() / f"{config.parser}-{digest[:12]}"),
        digest=digest,
        settings=settings,
        data=data,
        train=str(corpus.splits["train"].path),
        dev=str(corpus.splits["dev"].path),
        scored={split.key: str(split.path) for split in corpus.scored},
        vanilla=vanilla,
        reads_gold=parser_class(config.parser).reads_first_pass(config) and not vanilla,
        code=[str(path.resolve()) for path in choices.code if source],
        device=choices.device,
        backend=choices.backend,
    )


def _digest(*parts: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    try:
        status = path.stat()
        return _content_digest(path.resolve(), (status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise SdpError(f"{path}: cannot read ({error.strerror}). Mend inputs.vectors.") from error


@cache
def _content_digest(path: Path, version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
