"""A process for each measurement, and the time and memory that work takes in it."""

import importlib.util
import json
import logging
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from time import perf_counter
from typing import Any

import torch

from sdp_gnn.data_utils.batching.featurizer import Featurizer
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.formats import read, write
from sdp_gnn.data_utils.graphs.dgl_import import load_dgl
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.settings.config import TrainConfig
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.experiments.training.updates import Updater
from sdp_gnn.models.pipeline.model import Model

Figures = dict[str, Any]

SLOW_SECONDS = 3.0  # work that takes longer than this needs no call to warm up
# The scripts that run the peers, which are SuPar and spaCy, each under a Python of its own.
WORKERS = Path(__file__).with_name("workers")
NEEDS = {"supar": "supar==1.1.4, nltk and dill", "spacy": "spacy and en_core_web_sm"}
_MODULES = {"supar": "supar", "spacy": "en_core_web_sm"}


def in_new_process(work: Callable[[], Figures], *, threads: int) -> Figures:
    """Run `work` in a process forked from one that has only imported the libraries.

    The peak memory of that process therefore owes nothing to earlier measurements.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["sdp_gnn.experiments.bench.preload"])
    with ProcessPoolExecutor(1, context, _prepare, (threads,)) as pool:
        try:
            return pool.submit(work).result()
        except BrokenProcessPool as error:
            raise SdpError(
                "The measurement's process was killed, most likely for lack of memory. Lower "
                "--megabytes or --scale."
            ) from error


def _prepare(threads: int) -> None:
    logging.disable(logging.WARNING)
    torch.set_num_threads(threads)
    torch.manual_seed(1)
    dgl: Any = load_dgl()
    if not isinstance(dgl, str):
        dgl.utils.set_num_threads(threads)


def find_python(peer: str, python: str | None) -> str | None:
    """The Python to run a peer with: `python` once checked, or else this one if it has the peer."""
    module = _MODULES[peer]
    if python is None:
        return sys.executable if importlib.util.find_spec(module) else None
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{module}'))"
    try:
        subprocess.run([python, "-c", probe], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        remedy = f"Give --{peer} a Python that has {NEEDS[peer]}."
        raise SdpError(f"{python} lacks {module}. {remedy}") from error
    return python


def run_worker(command: Sequence[object], env: Mapping[str, str], *, fault: str) -> Figures:
    """Run the command, and return the JSON on the last line of its output.

    If it fails, the error's message is `fault`, with the reason in place of `{}`.
    """
    words, env = list(map(str, command)), os.environ | env
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", env=env)
    if done.returncode:
        reasons = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
        raise SdpError(fault.format(reasons[-1]))
    return json.loads(done.stdout.splitlines()[-1])


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def steady_seconds(work: Callable[[], object], *, duration: float) -> float:
    """The median time of as many calls as fill `duration`. The first counts only if it is slow."""
    first = seconds(work)
    times = [first if first > SLOW_SECONDS else seconds(work)]
    while sum(times) < duration:
        times.append(seconds(work))
    return statistics.median(times)


def parsing_seconds(model: Model, source: Path) -> float:
    """Time what `sdp parse` does once the model is loaded, with nothing cached from before."""
    model.featurizer = Featurizer(model.featurizer.vocabularies, model.featurizer.splitter)
    output = source.with_name(f"parsed-{source.name}")
    return seconds(lambda: write(model.stream(read(source)), output))


def training_steps(
    model: Model, config: TrainConfig, batches: Sequence[Sequence[Sentence]]
) -> list[Callable[[], object]]:
    """For each batch, a function that makes one update as `sdp train` does.

    A parser that reads first-pass graphs is given the gold ones.
    """
    updater = Updater(model, config, n_steps=1000, team=Team())
    reads = model.runtime.reads_first_pass

    def step(batch: Sequence[Sentence]) -> Callable[[], object]:
        examples = model.examples(batch, batch if reads else None, with_gold=True)
        return lambda: updater([examples], step=0)

    return [step(batch) for batch in batches]
