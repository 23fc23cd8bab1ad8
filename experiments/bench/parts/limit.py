"""How near our default comes to the speed of one large matrix product."""

import warnings
from collections.abc import Callable
from functools import partial

import torch
from torch.utils.flop_counter import FlopCounterMode

from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures, seconds, steady_seconds, training_steps
from sdp_gnn.experiments.bench.report import table
from sdp_gnn.experiments.bench.samples import count_tokens, sample, typical_batches
from sdp_gnn.experiments.bench.stand_ins import Subject

MATRIX_SIDE = 2048
N_BATCHES = 8
PARSE_TOKENS = 20_000


def run(bench: Bench) -> list[str]:
    batch_tokens = bench.scaled(bench.config.train.batch_tokens)
    batches = typical_batches(bench.train, batch_tokens=batch_tokens, n_batches=N_BATCHES)
    text = sample(bench.dev, bench.scaled(PARSE_TOKENS))
    limit = bench.measure("limit/product", product, bench.scaled(MATRIX_SIDE))["flops_per_second"]
    tasks = {
        "training": bench.measure("limit/train", train, bench.untrained(bench.config), batches),
        "parsing": bench.measure("limit/parse", parse, bench.default, text),
    }
    rows = []
    for task, figures in tasks.items():
        flops, speed = figures["flops"] / figures["tokens"], figures["tokens"] / figures["seconds"]
        rate = flops * speed
        rows.append([task, flops / 1e6, speed, rate / 1e9, limit / 1e9, f"{rate / limit:.0%}"])
    header = ["task", "MFLOP a token", "tokens a second", "GFLOP/s", "large product", "share"]
    return [table(f"Our default in float32 (parsing: {bench.default_name}):", header, rows)]


def count_flops(work: Callable[[], object]) -> int:
    """Count the operations of matrix products. oneDNN is off, so that an LSTM runs as products."""
    counter = FlopCounterMode(display=False)
    with warnings.catch_warnings(action="ignore"), torch.backends.mkldnn.flags(False), counter:
        work()
    return counter.get_total_flops()


def product(side: int) -> Figures:
    left, right, out = torch.rand(3, side, side)
    fastest = min(seconds(partial(torch.mm, left, right, out=out)) for _ in range(8))
    return {"flops_per_second": 2 * side**3 / fastest}


def train(subject: Subject, batches: list[list[Sentence]]) -> Figures:
    steps = training_steps(subject.build(), subject.config.train, batches)
    return _measure(lambda: [step() for step in steps], sum(map(count_tokens, batches)))


def parse(subject: Subject, text: list[Sentence]) -> Figures:
    return _measure(partial(subject.build().parse, text), count_tokens(text))


def _measure(work: Callable[[], object], n_tokens: int) -> Figures:
    elapsed = steady_seconds(work, duration=0)
    return {"tokens": n_tokens, "seconds": elapsed, "flops": count_flops(work)}
