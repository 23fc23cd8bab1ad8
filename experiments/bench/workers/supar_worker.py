"""Run one benchmark job on SuPar 1.1.4: `PYTHON supar_worker.py JOB`. Job and output are JSON.

The model, the training step, the evaluation and the prediction are SuPar's. The loop over epochs is
ours, because `Parser.train` cannot stop on a clock.
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, process_time
from typing import Any, Literal

import torch

PARSE_BATCH_TOKENS = 5000


@dataclass(frozen=True, kw_only=True)
class Job:
    """Files are CoNLL-U, with tags in XPOS and edges in DEPS."""

    kind: Literal["speed", "race"]
    parser: Literal["biaffine", "mfvi"]
    train: str
    parses: Sequence[tuple[str, str]]  # the input and the output of each file to parse
    model: dict[str, Any]  # arguments of SuPar's `build`, under SuPar's names
    threads: int
    lr: float = 1e-3
    betas: tuple[float, float] = (0.0, 0.95)
    seed: int = 1
    parse_buckets: Sequence[int] = ()  # speed: each is tried, and the fastest counts
    batches: Sequence[str] = ()  # speed: a file for each training step
    edges_per_word: float = 1.0  # speed: how many edges to predict
    dev: str = ""  # race
    batch_size: int = 1000  # race: tokens
    buckets: int = 32  # race
    seconds: float = 1800.0  # race: time in training steps, without loading and evaluation
    evaluations: int = 5  # race: points on the curve


def build_parser(job: Job, path: Path) -> Any:
    """Make SuPar's parser and its optimiser, with vocabularies from the training file."""
    import supar

    parser_class = {
        "biaffine": supar.BiaffineSemanticDependencyParser,
        "mfvi": supar.VISemanticDependencyParser,
    }[job.parser]
    # Unless the two widths agree, SuPar makes room for pretrained vectors that are not there.
    options = {**job.model, "n_pretrained": job.model["n_embed"], "embed": None}
    parser = parser_class.build(
        str(path), build=True, train=job.train, encoder="lstm", inference="mfvi", **options
    )
    parser.args.update({"clip": 5.0, "update_steps": 1})
    # The fused Adam is faster than the one that SuPar takes, and is the one that we use.
    parser.optimizer = torch.optim.Adam(
        parser.model.parameters(), job.lr, job.betas, 1e-12, fused=torch.__version__ >= "2.4"
    )
    parser.scheduler = torch.optim.lr_scheduler.LambdaLR(parser.optimizer, lambda _: 1.0)
    return parser


def load_batches(parser: Any, path: str, batch_size: int, buckets: int, *, shuffle: bool) -> Any:
    from supar.utils import Dataset

    return Dataset(parser.transform, path).build(batch_size, buckets, shuffle).loader


def mixed_epochs(loader: Any) -> Iterator[Any]:
    """SuPar's own order takes all of a bucket's batches in a row, which hurts a short run."""
    while True:
        batches = list(loader.batch_sampler)
        random.shuffle(batches)
        for indices in batches:
            yield loader.collate_fn([loader.dataset[index] for index in indices])


def predict(parser: Any, job: Job, buckets: int) -> None:
    for source, to in job.parses:
        parser.predict(
            source, pred=to, buckets=buckets, batch_size=PARSE_BATCH_TOKENS, verbose=False
        )
    parser.transform.train()


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def speed(parser: Any, job: Job) -> dict[str, Any]:
    """Seconds for a step on each of the batches, and for parsing from file to file."""

    def decode_chain(_edge_scores: torch.Tensor, label_scores: torch.Tensor) -> torch.Tensor:
        """The edges that our untrained models predict, as [sentences, dependent, head]."""
        has_head = (torch.arange(label_scores.shape[1]) * job.edges_per_word).ceil().diff() > 0
        return label_scores.argmax(-1).masked_fill_(~has_head.diag(-1), -1)

    parser.model.decode = decode_chain
    loaders = [load_batches(parser, path, sys.maxsize, 1, shuffle=False) for path in job.batches]
    parser._train(loaders[0])
    return {
        "training": sum(timed(parser._train, loader) for loader in loaders),
        "parsing": min(timed(predict, parser, job, buckets) for buckets in job.parse_buckets),
    }


def race(parser: Any, job: Job) -> dict[str, Any]:
    """Train for `job.seconds`, and leave the parses of the best model on dev."""
    train = load_batches(parser, job.train, job.batch_size, job.buckets, shuffle=True)
    dev = load_batches(parser, job.dev, PARSE_BATCH_TOKENS, job.buckets, shuffle=False)
    batches, clock = mixed_epochs(train), process_time if job.threads == 1 else perf_counter
    decode, seconds, n_tokens = parser.model.decode, 0.0, 0

    def decode_without_loops(*scores: torch.Tensor) -> torch.Tensor:
        """A self-loop is always wrong, and our parsers cannot predict one either."""
        labels = decode(*scores)
        labels.diagonal(dim1=1, dim2=2).fill_(-1)
        return labels

    def batches_until(deadline: float) -> Iterator[Any]:
        nonlocal seconds, n_tokens
        while seconds < deadline:
            start = clock()
            batch = next(batches)
            yield batch
            seconds += clock() - start
            n_tokens += sum(len(sentence.words) for sentence in batch.sentences)

    parser.model.decode = decode_without_loops
    parser.scheduler = torch.optim.lr_scheduler.LambdaLR(
        parser.optimizer, lambda _: max(1 - seconds / job.seconds, 0)
    )
    curve, best = [], -1.0
    for point in range(1, job.evaluations + 1):
        parser._train(batches_until(job.seconds * point / job.evaluations))
        _, metric = parser._evaluate(dev)
        curve.append({"seconds": seconds, "tokens": n_tokens, "dev_lf": metric.f})
        if metric.f > best:
            best = metric.f
            predict(parser, job, job.buckets)
    return {"curve": curve}


def run(job: Job) -> dict[str, Any]:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # SuPar would take any GPU that it sees
    torch.set_flush_denormal(True)  # first, so that new threads inherit it
    torch.set_num_threads(job.threads)
    torch.manual_seed(job.seed)
    random.seed(job.seed)
    with tempfile.TemporaryDirectory() as folder:
        parser = build_parser(job, Path(folder, "model"))
        figures = race(parser, job) if job.kind == "race" else speed(parser, job)
    return figures | {"parameters": sum(weight.numel() for weight in parser.model.parameters())}


if __name__ == "__main__":
    print(json.dumps(run(Job(**json.loads(sys.argv[1])))))
