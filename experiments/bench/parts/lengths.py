"""Speed and peak memory of each parser and back end, by sentence length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from sdp_gnn.data_utils.graphs.dgl_import import why_not_dgl
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import peak_megabytes, steady_seconds, training_steps
from sdp_gnn.experiments.bench.report import table
from sdp_gnn.experiments.bench.samples import count_tokens, of_length
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.presets import PLAIN_FIRST_PASS
from sdp_gnn.models.devices import CPU_BATCH_MEGABYTES
from sdp_gnn.models.parsers.egnn import EgnnParser
from sdp_gnn.models.parsers.hosdp import HosdpParser
from sdp_gnn.models.parsers.registry import PARSERS

BATCH_TOKENS = 1000
SECONDS = 0.4
CAPTIONS = {
    "train_speed": "Training, tokens a second",
    "parse_speed": "Parsing, tokens a second",
    "train_megabytes": "Training, peak MB of the process",
    "parse_megabytes": "Parsing, peak MB of the process",
}


def run(bench: Bench, *, lengths: Sequence[int], megabytes: float) -> list[str]:
    rows = defaultdict(list)
    for name, subject in subjects(bench):
        network = subject.build().network
        for length in lengths:
            if (cost := network.cost(length, length)) > megabytes:
                rows[name].append(dict.fromkeys(CAPTIONS, f"not run: {cost / 1024:,.1f} GB"))
                continue
            fitting = min(bench.scaled(BATCH_TOKENS) // length, int(CPU_BATCH_MEGABYTES / cost))
            batch = of_length(bench.train, length, n_sentences=max(fitting, 1))
            what = f"lengths/{'/'.join(name)}/{length}"
            rows[name].append(bench.measure(what, measure, subject, batch, SECONDS * bench.scale))
    return [
        table(
            f"{caption}, by words in a sentence:",
            ["parser", "messages by", *(f"{length:,}" for length in lengths)],
            ([*name, *(cell[key] for cell in cells)] for name, cells in rows.items()),
        )
        for key, caption in CAPTIONS.items()
    ]


def subjects(bench: Bench) -> Iterator[tuple[tuple[str, str], Subject]]:
    backends = ["torch"] if why_not_dgl(torch.device("cpu")) else ["dgl", "torch"]
    hosdp = replace(bench.config.hosdp, **PLAIN_FIRST_PASS)  # a withheld one sends no messages
    egnn = replace(bench.config.egnn, matrix_products=True)  # a named back end overrides this
    for parser, kind in PARSERS.items():
        ways = backends if issubclass(kind, HosdpParser | EgnnParser) else ["none"]
        for way in ["products", *ways] if kind is EgnnParser else ways:
            config = replace(bench.config, parser=parser, hosdp=hosdp, egnn=egnn)
            yield (parser, way), bench.untrained(config, backend=way if way in backends else "auto")


def measure(subject: Subject, batch: list[Sentence], duration: float) -> dict[str, float]:
    """Parsing is measured first, since peak memory never falls and training needs more."""
    model, n_tokens = subject.build(), count_tokens(batch)
    parsing = steady_seconds(lambda: model.parse(batch), duration=duration)
    figures = {"parse_speed": n_tokens / parsing, "parse_megabytes": peak_megabytes()}
    [step] = training_steps(model, subject.config.train, [batch])
    training = steady_seconds(step, duration=duration)
    return figures | {"train_speed": n_tokens / training, "train_megabytes": peak_megabytes()}
