"""Run one benchmark job on SuPar 1.1.4: `PYTHON supar_worker.py JOB.json` prints one JSON line.

SuPar lives in an environment of its own, so this script imports nothing of ours. The model, the
training step, the evaluation and the prediction are SuPar's, unmodified. Only the loop over
epochs is replaced, because `Parser.train` cannot stop on a clock and also scores a test file.

The keys of a job are the fields of `Job`. Files are CoNLL-U, with tags in XPOS and edges in DEPS.
"""

from __future__ import annotations

import json
import os
import random
import resource
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

import torch


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to measure, on which files, with which settings."""

    kind: Literal["speed", "race"]
    parser: Literal["biaffine", "mfvi"]
    train: str
    dev: str  # parsed by both kinds, and needs gold edges only in a race
    output: str  # receives the predictions for `dev`
    model: dict[str, Any]  # arguments of SuPar's `build`, under SuPar's names
    threads: int
    batch_size: int  # tokens
    buckets: int
    parse_batch_size: int
    parse_buckets: int
    lr: float
    betas: tuple[float, float]
    eps: float = 1e-12
    weight_decay: float = 0.0
    clip: float = 5.0
    final_lr_ratio: float | None = None  # exponential decay to this ratio; None is linear to zero
    mix_buckets: bool = False  # SuPar's own order takes all of a bucket's batches in a row
    flush_denormal: bool = True
    seed: int = 1
    seconds: float = 1800.0  # race: time in training steps, without loading and evaluation
    evaluations: int = 10  # race: points on the curve
    warmup_batches: int = 2  # speed: steps before the clock starts
    repeats: int = 3  # speed: parses of `dev`, of which the fastest counts


def build_parser(job: Job, path: Path) -> Any:
    """Make SuPar's parser and its optimiser, with vocabularies from the training file."""
    import supar

    parser_class = {
        "biaffine": supar.BiaffineSemanticDependencyParser,
        "mfvi": supar.VISemanticDependencyParser,
    }[job.parser]
    # Unless the two widths agree, SuPar makes room for pretrained vectors that are not there.
    width = job.model.get("n_embed", 100)
    options = {**job.model, "n_embed": width, "n_pretrained": width, "embed": None}
    parser = parser_class.build(
        str(path), build=True, train=job.train, encoder="lstm", inference="mfvi", **options
    )
    parser.args.update({"clip": job.clip, "update_steps": 1})
    parser.optimizer = torch.optim.Adam(
        parser.model.parameters(), job.lr, job.betas, job.eps, job.weight_decay
    )
    parser.scheduler = torch.optim.lr_scheduler.LambdaLR(parser.optimizer, lambda _: 1.0)
    return parser


def load_batches(parser: Any, path: str, batch_size: int, buckets: int, *, shuffle: bool) -> Any:
    """Return SuPar's data loader over a file with gold edges."""
    from supar.utils import Dataset

    parser.transform.train()
    return Dataset(parser.transform, path).build(batch_size, buckets, shuffle).loader


def one_epoch(loader: Any, job: Job) -> Iterator[Any]:
    batches = list(loader.batch_sampler)
    if job.mix_buckets:
        random.shuffle(batches)
    for indices in batches:
        yield loader.collate_fn([loader.dataset[index] for index in indices])


def endless_epochs(loader: Any, job: Job) -> Iterator[Any]:
    while True:
        yield from one_epoch(loader, job)


def count_tokens(sentences: Iterable[Any]) -> int:
    """Count words, without SuPar's root and padding."""
    return sum(len(sentence.words) for sentence in sentences)


def predict(parser: Any, job: Job) -> int:
    """Parse the dev file into the output file, and return its number of tokens."""
    dataset = parser.predict(
        job.dev,
        pred=job.output,
        buckets=job.parse_buckets,
        batch_size=job.parse_batch_size,
        verbose=False,
    )
    parser.transform.train()
    return count_tokens(dataset.sentences)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def speed(parser: Any, job: Job, path: Path) -> dict[str, Any]:
    """Time one epoch of training, then parsing from file to file."""
    loader = load_batches(parser, job.train, job.batch_size, job.buckets, shuffle=True)
    parser._train(islice(endless_epochs(loader, job), job.warmup_batches))
    start = perf_counter()
    parser._train(one_epoch(loader, job))
    train_seconds = perf_counter() - start
    parser.save(str(path))

    start = perf_counter()
    parser = type(parser).load(str(path))
    load_seconds = perf_counter() - start
    times = []
    for _ in range(job.repeats):
        start = perf_counter()
        tokens = predict(parser, job)
        times.append(perf_counter() - start)
    return {
        "train_tokens_per_second": count_tokens(loader.dataset.sentences) / train_seconds,
        "parse_tokens_per_second": tokens / min(times),
        "parse_with_loading_tokens_per_second": tokens / (load_seconds + min(times)),
        "load_seconds": load_seconds,
    }


def race(parser: Any, job: Job) -> dict[str, Any]:
    """Train for `job.seconds`, and leave the best dev predictions in the output file."""
    train = load_batches(parser, job.train, job.batch_size, job.buckets, shuffle=True)
    dev = load_batches(parser, job.dev, job.parse_batch_size, job.parse_buckets, shuffle=False)
    batches = endless_epochs(train, job)
    seconds, tokens = 0.0, 0

    def batches_until(deadline: float) -> Iterator[Any]:
        nonlocal seconds, tokens
        while seconds < deadline:
            start = perf_counter()
            batch = next(batches)
            yield batch
            seconds += perf_counter() - start
            tokens += count_tokens(batch.sentences)

    def lr_ratio(_step: int) -> float:
        progress = min(seconds / job.seconds, 1.0)
        return 1 - progress if job.final_lr_ratio is None else job.final_lr_ratio**progress

    parser.scheduler = torch.optim.lr_scheduler.LambdaLR(parser.optimizer, lr_ratio)
    curve, best = [], -1.0
    for point in range(1, job.evaluations + 1):
        parser._train(batches_until(job.seconds * point / job.evaluations))
        _, metric = parser._evaluate(dev)
        curve.append({"seconds": seconds, "tokens": tokens, "dev_lf": metric.f})
        if metric.f > best:
            best = metric.f
            predict(parser, job)
    return {"dev_lf": best, "curve": curve, "train_tokens_per_second": tokens / seconds}


def run(job: Job) -> dict[str, Any]:
    # SuPar's checkpoints are pickles. The only one that is loaded here was just written here.
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # SuPar would take any GPU that it sees
    torch.set_flush_denormal(job.flush_denormal)  # first, so that new threads inherit it
    torch.set_num_threads(job.threads)
    torch.manual_seed(job.seed)
    random.seed(job.seed)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        parser = build_parser(job, path)
        figures = race(parser, job) if job.kind == "race" else speed(parser, job, path)
    return {
        **figures,
        "parameters": sum(weight.numel() for weight in parser.model.parameters()),
        "peak_megabytes": peak_megabytes(),
        "torch": torch.__version__,
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(json.dumps(run(Job(**json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))))))
