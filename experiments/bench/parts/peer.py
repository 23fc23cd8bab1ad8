"""Our parsers against SuPar's: at equal sizes, and our default from file to file."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import parse_file, seconds, training_steps
from sdp_gnn.experiments.bench.results import Figures, ratio, table
from sdp_gnn.experiments.bench.samples import count_tokens, sample, typical_batches, write_plain
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import build_config
from sdp_gnn.experiments.training.materials import Materials

EMBEDDING, N_LAYERS, LSTM, MLP, SECOND_ORDER = 100, 3, 400, 600, 150
MIN_COUNT = 7
VOCABULARY_TOKENS = 60_000
BATCH_TOKENS = 1000
N_BATCHES = 4
PARSE_TOKENS = 8000
SUPAR_BUCKETS = (8, 24)  # SuPar's default, and a number that pads less; the faster one counts


def run(bench: Bench) -> list[str]:
    corpus = sample(bench.train, bench.scaled(VOCABULARY_TOKENS))
    batches = typical_batches(corpus, batch_tokens=bench.scaled(BATCH_TOKENS), n_batches=N_BATCHES)
    text = sample(bench.dev, bench.scaled(PARSE_TOKENS))
    source = write_plain(text, bench.scratch / "text.conllu", with_edges=False)
    materials = Materials(our_config("biaffine").model(), corpus)
    n_tokens = {"training": sum(map(count_tokens, batches)), "parsing": count_tokens(text)}

    def row(name: str, task: str, ours: Figures, theirs: Figures) -> list[object]:
        n = n_tokens[task]
        beside = [n / theirs[task], ratio(theirs[task], ours[task])] if theirs else ["-", "-"]
        return [name, task, n / ours[task], *beside]

    rows, supar = [], {}
    for parser in ("biaffine", "mfvi"):
        subject = replace(bench.untrained(our_config(parser)), materials=materials)
        ours = bench.measure(f"peer/ours/{parser}", measure, subject, batches, source)
        job = supar_job(parser, bench.edges_per_word)
        if bench.supar:
            work = partial(_measure_supar, bench, job, [corpus, *batches], source)
            supar = bench.remember(f"peer/supar/{parser}", job, work)
        rows += [row(f"{parser}, equal sizes", t, ours, supar) for t in n_tokens]
    default = replace(bench.untrained(), folder=bench.model, fingerprint=bench.fingerprint)
    ours = bench.measure("peer/ours/default", measure, default, [], source)
    name = "our trained model" if bench.model else "our default, untrained"
    rows.append(row(f"{name}; SuPar's mfvi", "parsing", ours, supar))
    caption = f"Tokens a second. Equal sizes are a BiLSTM of {N_LAYERS}x{LSTM} and MLPs of {MLP}:"
    return [table(caption, ["parsers", "task", "ours", "SuPar", "ratio"], rows)]


def our_config(parser: str) -> RunConfig:
    settings = {
        "parser": parser,
        "inputs": {"width": EMBEDDING, "tag_width": EMBEDDING, "min_count": MIN_COUNT},
        "encoder": {"n_layers": N_LAYERS, "hidden_width": LSTM},
        "scorer": {"edge_width": MLP, "label_width": MLP},
        "second_order": {"width": SECOND_ORDER, "n_iterations": 3},
    }
    return build_config(settings, preset="paper", inputs="basic")


def supar_job(parser: str, edges_per_word: float) -> dict[str, Any]:
    model = {
        "feat": ["tag"],
        "min_freq": MIN_COUNT,
        "n_embed": EMBEDDING,
        "n_feat_embed": EMBEDDING,
        "n_lstm_layers": N_LAYERS,
        "n_lstm_hidden": LSTM,
        "n_edge_mlp": MLP,
        "n_label_mlp": MLP,
        "n_pair_mlp": SECOND_ORDER,
        "max_iter": 3,
    }
    options = {"edges_per_word": edges_per_word, "parse_buckets": SUPAR_BUCKETS}
    return {"kind": "speed", "parser": parser, "model": model, **options}


def measure(subject: Subject, batches: list[list[Sentence]], source: Path) -> Figures:
    """Time the model as SuPar is timed: one step warms up, and the faster of two parses counts."""
    model, figures = subject.build(), {}
    if batches:
        steps = training_steps(model, subject.config.train, batches)
        steps[0]()
        figures["training"] = sum(map(seconds, steps))
    figures["parsing"] = min(seconds(partial(parse_file, model, source)) for _ in SUPAR_BUCKETS)
    return figures | {"parameters": sum(weight.numel() for weight in model.network.parameters())}


def _measure_supar(
    bench: Bench, job: dict[str, Any], graphs: list[list[Sentence]], source: Path
) -> Figures:
    train, *batches = (
        write_plain(sentences, bench.scratch / f"graphs-{number}.conllu", with_edges=True)
        for number, sentences in enumerate(graphs)
    )
    parses = [(source, bench.scratch / f"supar-{job['parser']}.conllu")]
    return bench.run_supar(job | {"train": train, "batches": batches, "parses": parses})
