"""SuPar's accuracy after it has trained for a fixed time."""

from functools import partial

from sdp_gnn.data_utils.errors import check_name
from sdp_gnn.data_utils.formats import read
from sdp_gnn.data_utils.metrics.official import labelled_totals
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures
from sdp_gnn.experiments.bench.report import percent, table
from sdp_gnn.experiments.bench.samples import write_plain
from sdp_gnn.experiments.settings.presets import Settings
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


def run(bench: Bench, *, changes: Settings, minutes: float) -> list[str]:
    supar = measure(bench, changes, minutes)
    curve = [[x["seconds"], x["tokens"], percent(x["dev_lf"])] for x in supar["curve"]]
    files = zip([bench.dev_file, *bench.test_files], supar["scores"], strict=True)
    scores = [[file.name, *(percent(own[key]) for key in SCORES)] for file, own in files]
    settings = ", ".join(f"`{key}={value}`" for key, value in supar["settings"].items())
    caption = f"SuPar with {settings}:"
    return [
        table(caption, ["seconds", "tokens", "dev LF by SuPar's own metric"], curve),
        table("At its best on dev, by our scorer, with tops:", ["file", *SCORES], scores),
    ]


def measure(bench: Bench, changes: Settings, minutes: float) -> Figures:
    """SuPar gets the same inputs as our parser. It cannot run on words alone, so in that case it
    gets their characters too."""
    inputs = bench.config.inputs
    columns = {"tag": inputs.tags, "lemma": inputs.lemmas, "char": inputs.chars != "none"}
    features = [name for name, is_read in columns.items() if is_read] or ["char"]
    training, model = dict(SUPAR_TRAINING), {"feat": features, **SUPAR_MODEL}
    for key, value in changes.items():
        check_name("SuPar setting", key, training | model)
        (training if key in training else model)[key] = value
    job = {"kind": "race", "seconds": 60 * minutes, "model": model, **training}
    conditions = (bench.supar, job, *map(digest, bench.tests))
    figures = bench.remember("race/supar", partial(_train, bench, job), *conditions)
    return figures | {"settings": training | model}


def _train(bench: Bench, job: Settings) -> Figures:
    folder, golds = bench.scratch, [bench.dev, *(test.sentences for test in bench.tests)]
    train = write_plain(bench.train, folder / "train.conllu", with_edges=True)
    dev = write_plain(bench.dev, folder / "dev.conllu", with_edges=True)
    parses = [
        (write_plain(gold, folder / f"{n}.conllu", with_edges=False), folder / f"supar-{n}.conllu")
        for n, gold in enumerate(golds)
    ]
    supar = bench.run_supar({**job, "train": train, "dev": dev, "parses": parses})
    pairs = zip(golds, (read(parsed) for _, parsed in parses), strict=True)
    return supar | {"scores": [labelled_totals(*pair).figures("L") for pair in pairs]}
