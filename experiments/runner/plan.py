"""Planning a study's runs from its variants and the user's choices."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.batching.vectors import vectors_file
from sdp_gnn.data_utils.errors import SdpError, unknown_name
from sdp_gnn.experiments.runner.corpora import Corpus
from sdp_gnn.experiments.runner.run import Choices, Run, code_digests
from sdp_gnn.experiments.runner.study import Settings, Study
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import build_config, keys_read
from sdp_gnn.experiments.tracking.session import STUDY_TAG
from sdp_gnn.experiments.training.run_folder import FREE
from sdp_gnn.models.network import vanilla_config
from sdp_gnn.models.parsers.registry import parser_class
from sdp_gnn.models.settings import flatten


def with_parsers(study: Study, names: Sequence[str]) -> Study:
    """Add as a variant each parser or plug-in that `--only` names and the study lacks."""
    more = {name: {"parser": name} for name in names if name not in study.variants}
    for name in more:
        try:
            parser_class(name)
        except SdpError as error:
            unknown = unknown_name(f"variant of {study.name}", name, study.variants)
            raise SdpError(f"{unknown} A plug-in parser needs its --code FILE.py.") from error
    return replace(study, variants={**study.variants, **more})


def plan_runs(study: Study, corpora: Sequence[Corpus], choices: Choices) -> list[Run]:
    """The runs are ordered by seed, so that a study that is cut short has all its variants."""
    _file_digest.cache_clear()  # each plan reads the files once, as they are now
    variants = [name for name in study.variants if name in choices.only or not choices.only]
    by_seed = [_runs(study, variant, corpus, choices) for corpus in corpora for variant in variants]
    return [run for runs in zip(*by_seed, strict=True) for run in runs]


def by_priority(study: Study, runs: Sequence[Run]) -> list[Run]:
    """Ensembles come last, when their members have been trained."""
    ranks = {variant: rank for rank, variant in enumerate(study.priority)}
    return sorted(runs, key=lambda run: (bool(run.members), ranks.get(run.variant, len(ranks))))


def refuse_unread(study: Study, runs: Sequence[Run], stated: Settings) -> None:
    """Refuse a setting that the command line changes and that no variant reads.

    The variants that `--only` leaves out count too, so the same settings serve every part of a
    study.
    """
    corpus, choices = runs[0].corpus, runs[0].choices
    read = {key for run in runs for key in run.decisive}
    given = {k: v for k, v in flatten(stated).items() if not k.startswith(FREE)}
    for variant in study.variants:
        if given.keys() <= read:
            return
        with suppress(SdpError):  # a fault matters only in a variant that is to be run
            read.update(keys_read(_configure(study, corpus, choices, variant), alone=True))
    usual = flatten(_configure(study, corpus, replace(choices, settings={})))
    if changed := [key for key in given if key not in read and given[key] != usual.get(key)]:
        raise SdpError(f"No variant of {study.name} reads {changed[0]}. Leave it out.")


def _configure(study: Study, corpus: Corpus, choices: Choices, variant: str = "") -> RunConfig:
    defaults, own = study.layers(variant) if variant else ([study.defaults], {})
    build = partial(
        build_config,
        *defaults,
        preset=choices.preset,
        inputs=choices.inputs,
        representation=corpus.representation,
    )
    if not study.adds_transformer:
        others = {k: v for k, v in flatten(choices.settings).items() if k != "inputs.transformer"}
        if not (config := build(others, own)).inputs.transformer:
            return config
    return build(choices.settings, own)


def _runs(study: Study, variant: str, corpus: Corpus, choices: Choices) -> Iterator[Run]:
    config = _configure(study, corpus, choices, variant)
    if study.from_text:
        _check_text(study, config, corpus)
    runs = _seeds(study, variant, config, corpus, choices)
    if (member := study.variants[variant].get("ensemble_of")) is None:
        return runs
    # Pair each seed with the next, and the last with the first. A lone seed gets a partner.
    members = list(_runs(study, member, corpus, replace(choices, n_seeds=max(choices.n_seeds, 2))))
    return map(_ensemble, runs, pairwise([*members, members[0]]))


def _ensemble(run: Run, members: Sequence[Run]) -> Run:
    data = run.data | {"ensemble with seed": str(members[1].seed)}
    return replace(run, name=_name(run.decisive, data), data=data, vanilla=None, members=members)


def _seeds(
    study: Study, variant: str, config: RunConfig, corpus: Corpus, choices: Choices
) -> Iterator[Run]:
    shared = flatten(config)
    keys = [key for key in keys_read(config, alone=True) if not key.startswith(FREE)]
    data = _data(config, corpus) | code_digests({key: shared[key] for key in keys}, corpus)
    first = replace(config, parser="biaffine", plugin={}) if vanilla_config(config) else None
    vanillas = _seeds(study, "biaffine", first, corpus, choices) if first else repeat(None)
    tags = [*config.wandb.tags, STUDY_TAG + study.name]
    for seed in range(config.train.seed, config.train.seed + choices.n_seeds):
        settings = shared | {
            "train.seed": seed,
            "wandb.group": config.wandb.group or study.name,
            "wandb.name": f"{variant} on {corpus.name}",
            "wandb.tags": [*tags, variant, corpus.name, f"seed-{seed}"],
        }
        decisive = {key: settings[key] for key in keys}
        yield Run(
            *(variant, corpus, _name(decisive, data), settings, decisive, data, choices),
            reads_gold=parser_class(config.parser).reads_first_pass(config) and not first,
            from_text=study.from_text,
            vanilla=next(vanillas),
        )


def _name(decisive: Settings, data: Settings) -> str:
    digest = hashlib.sha256(json.dumps([decisive, data], sort_keys=True).encode()).hexdigest()
    return f"{decisive['parser']}-{digest[:12]}"


def _check_text(study: Study, config: RunConfig, corpus: Corpus) -> None:
    if config.inputs.tags or config.inputs.lemmas:
        raise SdpError(
            f"{study.name} parses raw text, which has no tags or lemmas to read. "
            "Set inputs.tags=false inputs.lemmas=false."
        )
    for split in corpus.scored:
        _ = split.text  # raises for a missing file now, and not after hours of training


def _data(config: RunConfig, corpus: Corpus) -> dict[str, Any]:
    data = {name: corpus.splits[name].digest for name in ("train", "dev")}
    if config.inputs.vectors:
        data["vectors"] = _file_digest(vectors_file(config.inputs.vectors), "inputs.vectors")
    if config.outputs.rolesets:
        data["rolesets"] = _file_digest(Path(config.outputs.rolesets), "outputs.rolesets")
    return data


@cache
def _file_digest(path: Path, setting: str) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SdpError(f"{path}: cannot read ({error.strerror}). Mend {setting}.") from error
