"""Our parsers against SuPar's: at equal sizes, and our default from file to file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures, parsing_seconds, seconds, training_steps
from sdp_gnn.experiments.bench.report import ratio, table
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
        if bench.supar:
            theirs = partial(measure_supar, bench, parser, [corpus, *batches], source)
            supar = bench.remember(f"peer/supar/{parser}", theirs, bench.supar)
        rows += [row(f"{parser}, equal sizes", t, ours, supar) for t in n_tokens]
    ours = bench.measure("peer/ours/default", measure, bench.default, [], source)
    rows.append(row(f"{bench.default_name}; SuPar's mfvi", "parsing", ours, supar))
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


def measure(subject: Subject, batches: list[list[Sentence]], source: Path) -> Figures:
    """Time the model as SuPar is timed: one step warms up, and the faster of two parses counts."""
    model, figures = subject.build(), {}
    if batches:
        steps = training_steps(model, subject.config.train, batches)
        steps[0]()
        figures["training"] = sum(map(seconds, steps))
    return figures | {"parsing": min(parsing_seconds(model, source) for _ in SUPAR_BUCKETS)}


def measure_supar(bench: Bench, parser: str, graphs: list[list[Sentence]], source: Path) -> Figures:
    """`graphs` has the sentences for the vocabularies, and then those of each training step."""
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
    train, *batches = (
        write_plain(sentences, bench.scratch / f"graphs-{number}.conllu", with_edges=True)
        for number, sentences in enumerate(graphs)
    )
    parses = [(source, bench.scratch / f"supar-{parser}.conllu")]
    files = {"train": train, "batches": batches, "parses": parses}
    options = {"edges_per_word": bench.edges_per_word, "parse_buckets": SUPAR_BUCKETS}
    return bench.run_supar({"kind": "speed", "parser": parser, "model": model, **files, **options})
