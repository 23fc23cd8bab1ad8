"""SuPar's accuracy after it has trained for a fixed time."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from sdp_gnn.data_utils.errors import unknown_name
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.metrics.official import labelled_totals
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.results import Figures, table
from sdp_gnn.experiments.bench.samples import write_plain
from sdp_gnn.experiments.training.corpus import digest

SCORES = ("LP", "LR", "LF")
# These settings were chosen on dev, for twelve minutes on one core. See results/supar.
SUPAR_MODEL = {
    "min_freq": 3,
    "n_embed": 100,
    "n_feat_embed": 50,
    "n_char_embed": 32,
    "n_char_hidden": 64,
    "n_lstm_layers": 2,
    "n_lstm_hidden": 128,
    "n_edge_mlp": 128,
    "n_label_mlp": 32,
    "n_pair_mlp": 32,
    "embed_dropout": 0.05,
    "encoder_dropout": 0.05,
    "edge_mlp_dropout": 0.0,
    "label_mlp_dropout": 0.0,
    "interpolation": 0.025,
}
SUPAR_TRAINING = {
    "parser": "biaffine",
    "batch_size": 700,
    "buckets": 32,
    "lr": 0.006,
    "betas": [0.9, 0.95],
    "seed": 1,
    "evaluations": 5,
}


def run(bench: Bench, *, changes: Mapping[str, Any], minutes: float) -> list[str]:
    job: dict[str, Any] = supar_job(bench, changes) | {"seconds": 60 * minutes}
    conditions = (job, [digest(test) for test in bench.tests]) if bench.tests else job
    supar = bench.remember("race/supar", conditions, partial(_train_supar, bench, job))
    settings = {key: job[key] for key in SUPAR_TRAINING} | job["model"]
    caption = f"SuPar with {', '.join(f'`{key}={value}`' for key, value in settings.items())}:"
    curve = [[x["seconds"], x["tokens"], f"{100 * x['dev_lf']:.2f}"] for x in supar["curve"]]
    scores = [[x["file"], *(f"{100 * x[key]:.2f}" for key in SCORES)] for x in supar["scores"]]
    return [
        table(caption, ["seconds", "tokens", "dev LF by SuPar's own metric"], curve),
        table("At its best on dev, by our scorer, with tops:", ["file", *SCORES], scores),
    ]


def supar_job(bench: Bench, changes: Mapping[str, Any]) -> dict[str, Any]:
    """SuPar gets the same inputs as our parser. It cannot run on words alone, so in that case it
    gets their characters too."""
    inputs = bench.config.inputs
    columns = (
        ["tag"] * inputs.tags + ["lemma"] * inputs.lemmas + ["char"] * (inputs.chars != "none")
    )
    model, job = {"feat": columns or ["char"], **SUPAR_MODEL}, dict(SUPAR_TRAINING)
    for key, value in changes.items():
        if key not in model | job:
            raise unknown_name("SuPar setting", key, model | job)
        (job if key in job else model)[key] = value
    return job | {"kind": "race", "model": model}


def _train_supar(bench: Bench, job: dict[str, Any]) -> Figures:
    folder, golds = bench.scratch, [bench.dev, *(test.sentences for test in bench.tests)]
    train = write_plain(bench.train, folder / "train.conllu", with_edges=True)
    dev = write_plain(bench.dev, folder / "dev.conllu", with_edges=True)
    parses = [
        (write_plain(gold, folder / f"{n}.conllu", with_edges=False), folder / f"supar-{n}.conllu")
        for n, gold in enumerate(golds)
    ]
    figures = bench.run_supar(job | {"train": train, "dev": dev, "parses": parses})
    files = [bench.dev_file, *bench.test_files]
    scores = [
        {"file": file.name, **labelled_totals(gold, read(parsed)).figures("L")}
        for file, gold, (_, parsed) in zip(files, golds, parses, strict=True)
    ]
    return figures | {"settings": job, "scores": scores}
