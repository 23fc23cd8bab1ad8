"""What ten times the corpus costs."""

from functools import partial
from pathlib import Path

from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures, parsing_seconds, peak_megabytes, seconds
from sdp_gnn.experiments.bench.report import ratio, table
from sdp_gnn.experiments.bench.samples import count_tokens, sample, write_plain
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.config import RunConfig
from sdp_gnn.experiments.settings.presets import keys_read
from sdp_gnn.experiments.training.run import train
from sdp_gnn.models.pipeline.inputs import CHUNK_WORDS
from sdp_gnn.models.settings import flatten

FACTOR = 10
PARSE_TOKENS = CHUNK_WORDS  # below one chunk, memory still grows with the input
TRAIN_TOKENS = 10_000


def run(bench: Bench) -> list[str]:
    text = sample(bench.train, bench.scaled(PARSE_TOKENS))
    graphs = sample(bench.train, bench.scaled(TRAIN_TOKENS))
    parsing, training = [], []
    for n in (1, FACTOR):
        source = write_plain(text * n, bench.scratch / "text.conllu", with_edges=False)
        parsing.append(bench.measure(f"scaling/parse/{n}", parse, bench.default, source))
        arguments = (bench.config, graphs, n, bench.scratch / f"run-{n}")
        training.append(bench.measure(f"scaling/train/{n}", train_an_epoch, *arguments))
    rows = [
        [name, count_tokens(corpus), one[key], ten[key], ratio(ten[key], one[key])]
        for name, corpus, (one, ten), key in (
            ("parsing, seconds", text, parsing, "seconds"),
            ("parsing, peak MB", text, parsing, "megabytes"),
            ("training, seconds", graphs, training, "seconds"),
        )
    ]
    caption = f"Parsing from file to file ({bench.default_name}), and an epoch of training:"
    return [table(caption, ["what", "tokens", "once", f"{FACTOR} times", "ratio"], rows)]


def parse(subject: Subject, source: Path) -> Figures:
    return {"seconds": parsing_seconds(subject.build(), source), "megabytes": peak_megabytes()}


def train_an_epoch(config: RunConfig, graphs: list[Sentence], n_copies: int, out: Path) -> Figures:
    """Time all that `sdp train` does in an epoch, except reading files. Dev is one sentence."""
    epoch = {"train.epochs": 1, "train.max_steps": None, "train.max_sentences": None}
    read = keys_read(config)
    settings = {key: value for key, value in flatten(config).items() if key in read}
    settings |= epoch | {"train.segmenter": "none", "wandb.mode": "disabled"}
    dev = [next(sentence for sentence in graphs if sentence.edges)]
    work = partial(train, graphs * n_copies, dev, out, settings=settings, device="cpu", force=True)
    return {"seconds": seconds(work)}
