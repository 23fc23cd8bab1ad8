"""From a study and the user's choices to its runs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.batching.vectors import vectors_file
from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.experiments.runner.corpora import Corpus
from sdp_gnn.experiments.runner.migrations import as_meant, earlier_defaults
from sdp_gnn.experiments.runner.run import Choices, Run, code_digests
from sdp_gnn.experiments.runner.study import Settings, Study
from sdp_gnn.experiments.training.config import RunConfig
from sdp_gnn.experiments.training.presets import build_config, unread_settings
from sdp_gnn.experiments.training.run_folder import FREE
from sdp_gnn.models.network import vanilla_config
from sdp_gnn.models.parsers import parser_class
from sdp_gnn.models.settings import flatten

# A study's run has one corpus and no teacher.
_UNREAD = ("outputs.share", "train.exclude_gold", "train.teach_corpora")


def with_parsers(study: Study, names: Sequence[str]) -> Study:
    """Any parser, a plug-in too, becomes a variant when `--only` names it."""
    more = {name: {"parser": name} for name in names if name not in study.variants}
    for name in more:
        try:
            parser_class(name)
        except SdpError as error:
            unknown = unknown_name(f"variant of {study.name}", name, study.variants)
            raise SdpError(f"{unknown} A plug-in parser needs its --code FILE.py.") from error
    return replace(study, variants={**study.variants, **more})


def plan_runs(study: Study, corpora: Sequence[Corpus], choices: Choices) -> list[Run]:
    """Seed by seed, so that a study that is cut short still compares all its variants."""
    variants = [name for name in study.variants if name in choices.only or not choices.only]
    by_seed = [_seeds(study, name, corpus, choices) for corpus in corpora for name in variants]
    return [run for runs in zip(*by_seed, strict=True) for run in runs]


def by_priority(study: Study, runs: Sequence[Run]) -> list[Run]:
    ranks = {variant: rank for rank, variant in enumerate(study.priority)}
    return sorted(runs, key=lambda run: ranks.get(run.variant, len(ranks)))


def refuse_unread(study: Study, corpus: Corpus, choices: Choices) -> None:
    """All variants count, so that one command serves every part that `--only` picks."""
    usual = flatten(asdict(_configure(study, corpus, replace(choices, settings={}))))
    asked = flatten(choices.settings)
    unread = [key for key in asked if asked[key] != usual.get(key) and not key.startswith(FREE)]
    for own in study.variants.values():
        if not unread:
            return
        read = _decisive_keys(_configure(study, corpus, choices, own))
        unread = [key for key in unread if key not in read]
    if unread and study.variants:
        raise SdpError(f"No variant of {study.name} reads {unread[0]}. Leave it out.")


def _configure(study: Study, corpus: Corpus, choices: Choices, *own: Settings) -> RunConfig:
    earlier = earlier_defaults(choices.defaults, choices.preset)
    return build_config(
        *(earlier, study.defaults, choices.settings, *own),
        preset=choices.preset,
        inputs=choices.inputs,
        representation=corpus.representation,
    )


def _seeds(study: Study, variant: str, corpus: Corpus, choices: Choices) -> Iterator[Run]:
    def plan(config: RunConfig, variant: str, seed: int, vanilla: Run | None) -> Run:
        wandb = replace(
            config.wandb,
            group=config.wandb.group or study.name,
            name=f"{variant} on {corpus.name}",
            tags=[*config.wandb.tags, variant, corpus.name, f"seed-{seed}"],
        )
        config = replace(config, train=replace(config.train, seed=seed), wandb=wandb)
        settings = as_meant(flatten(asdict(config)), choices.defaults)
        decisive = {key: settings[key] for key in _decisive_keys(config)}
        data = _data(config, corpus) | code_digests(decisive, corpus)
        digest = hashlib.sha256(json.dumps([decisive, data], sort_keys=True).encode()).hexdigest()
        return Run(
            *(variant, corpus, f"{config.parser}-{digest[:12]}", settings, decisive, data, choices),
            vanilla=vanilla,
            reads_gold=parser_class(config.parser).reads_first_pass(config) and not vanilla,
            from_text=study.from_text,
        )

    config, first = _configure(study, corpus, choices, study.variants[variant]), None
    if study.from_text:
        _check_text(study, config, corpus)
    if vanilla_config(config):
        first = replace(config, parser="biaffine", plugin={})
    for seed in range(config.train.seed, config.train.seed + choices.n_seeds):
        yield plan(config, variant, seed, first and plan(first, "biaffine", seed, None))


def _decisive_keys(config: RunConfig) -> list[str]:
    unread = {*unread_settings(config), *_UNREAD}
    unread |= set() if config.train.augment else {"train.augment_kinds"}
    return [
        key for key in flatten(asdict(config)) if key not in unread and not key.startswith(FREE)
    ]


def _check_text(study: Study, config: RunConfig, corpus: Corpus) -> None:
    if config.inputs.tags or config.inputs.lemmas:
        raise SdpError(
            f"{study.name} parses raw text, which has no tags or lemmas to read. "
            "Set inputs.tags=false inputs.lemmas=false."
        )
    for split in corpus.scored:
        _ = split.text  # a missing file is refused before the training


def _data(config: RunConfig, corpus: Corpus) -> dict[str, Any]:
    data = {name: corpus.splits[name].digest for name in ("train", "dev")}
    if config.inputs.vectors:
        data["vectors"] = _file_digest(vectors_file(config.inputs.vectors), "inputs.vectors")
    if config.outputs.rolesets:
        data["rolesets"] = _file_digest(Path(config.outputs.rolesets), "outputs.rolesets")
    return data


def _file_digest(path: Path, setting: str) -> str:
    try:
        status = path.stat()
        return _content_digest(path.resolve(), (status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise SdpError(f"{path}: cannot read ({error.strerror}). Mend {setting}.") from error


@cache
def _content_digest(path: Path, version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
