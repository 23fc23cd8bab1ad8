"""A training step of `egnn-pruned` against one of `egnn`, at the paper's width."""

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Batch
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.experiments.bench.bench import Bench
from sdp_gnn.experiments.bench.measuring import Figures, steady_seconds, training_steps
from sdp_gnn.experiments.bench.report import ratio, table
from sdp_gnn.experiments.bench.samples import of_length
from sdp_gnn.experiments.bench.stand_ins import Subject
from sdp_gnn.experiments.settings.presets import build_config

PRESET = "paper"
LENGTHS = (25, 100)
STEP_TOKENS = 500
SECONDS = 2.0


class RandomStates(nn.Module):
    """Takes the encoder's place. Its random states require a gradient, as an encoder's would."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, batch: Batch) -> Tensor:
        return (torch.rand(*batch.words.shape, self.width) - 0.5).requires_grad_()

    def cost(self, n_words: int, n_subwords: int) -> float:
        return n_words * self.width


def run(bench: Bench) -> list[str]:
    rows = []
    for length in LENGTHS:
        n_sentences = max(bench.scaled(STEP_TOKENS) // length, 1)
        batch, times = of_length(bench.train, length, n_sentences=n_sentences), []
        for parser in ("egnn", "egnn-pruned"):
            settings = {"parser": parser}
            config = build_config(settings, preset=PRESET, inputs="basic", representation="dm")
            arguments = (bench.untrained(config), batch, SECONDS * bench.scale)
            figures = bench.measure(f"pruning/{parser}/{length}", measure, *arguments)
            times.append(figures["seconds"])
        rows.append([length, n_sentences, *times, ratio(*times)])
    caption = (
        f"Seconds for a training step without the encoder, with {config.egnn.n_layers} layers of "
        f"width {config.egnn.hidden_width} and {config.egnn.candidates_per_word:g} candidates a "
        "word besides the gold edges:"
    )
    return [table(caption, ["words", "sentences", "egnn", "egnn-pruned", "ratio"], rows)]


def measure(subject: Subject, batch: list[Sentence], duration: float) -> Figures:
    model = subject.build()
    model.network.add_module("encoder", RandomStates(model.network.encoder.output_width))
    warm_up, step = training_steps(model, subject.config.train, [batch[:1], batch])
    warm_up()
    return {"seconds": steady_seconds(step, duration=duration)}
