"""How long to train and at what rate, and one update of the weights."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from sdp_gnn.data_utils.batching.batch import Counts
from sdp_gnn.data_utils.batching.budget import by_length, pack
from sdp_gnn.data_utils.batching.featurizer import Example, count
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import GRAPH
from sdp_gnn.experiments.settings.config import TrainConfig
from sdp_gnn.experiments.training.processes import Team
from sdp_gnn.models.description import DEFAULT_TASK
from sdp_gnn.models.devices import CAN_FUSE, autocast, batch_megabytes, to_device
from sdp_gnn.models.layers.output import Losses
from sdp_gnn.models.pipeline.model import Model

LARGE_CORPUS = 200_000  # words
LARGE_CORPUS_EPOCHS, MAX_EPOCHS = 8, 200
FINE_TUNING_SHARE, MAX_FINE_TUNING_EPOCHS = 0.25, 30
MAX_EVALUATIONS = 20


def fit_schedule(config: TrainConfig, n_words: int, *, fine_tuning: bool) -> TrainConfig:
    """Choose the number of epochs, unless the user has: a small corpus needs many more."""
    if config.epochs is not None:
        return config
    epochs = min(LARGE_CORPUS_EPOCHS * max(LARGE_CORPUS / n_words, 1) ** 0.8, MAX_EPOCHS)
    if fine_tuning:
        epochs = min(FINE_TUNING_SHARE * epochs, MAX_FINE_TUNING_EPOCHS)
    every = config.evaluate_every or math.ceil(epochs / MAX_EVALUATIONS)
    return replace(config, epochs=round(epochs), evaluate_every=every if every > 1 else None)


def rate_factor(step: int, *, n_steps: int, config: TrainConfig) -> float:
    """A linear rise over the warm-up, then a linear fall to zero or an exponential decay."""
    n_warmup = config.warmup * n_steps
    if step + 1 <= n_warmup:
        return (step + 1) / n_warmup
    if config.schedule == "exponential":
        return config.decay_rate ** (step / config.decay_steps)
    return min((n_steps - step) / (n_steps - n_warmup), 1)


TRANSFORMER_PREFIX = "encoder.transformer.network."


class NotFiniteError(SdpError):
    """Training has diverged. The loop adds the place and the remedy to the message."""


class Updater:
    def __init__(
        self,
        model: Model,
        config: TrainConfig,
        *,
        n_steps: int,
        team: Team,
        imitated: nn.Module | None = None,
    ) -> None:
        self.model, self.config, self.team, self.imitated = model, config, team, imitated
        self.device = model.network.device
        self.rate_factor = partial(rate_factor, n_steps=n_steps, config=config)
        self.parameters = {n: p for n, p in model.network.named_parameters() if p.requires_grad}
        pretrained = [p for n, p in self.parameters.items() if n.startswith(TRANSFORMER_PREFIX)]
        fresh = [p for n, p in self.parameters.items() if not n.startswith(TRANSFORMER_PREFIX)]
        self.optimizer = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[config.optimizer](
            [
                {"params": fresh, "peak": config.learning_rate},
                {"params": pretrained, "peak": config.transformer_learning_rate},
            ],
            betas=(config.beta1, config.beta2),
            eps=config.epsilon,
            weight_decay=config.weight_decay,
            fused=CAN_FUSE or self.device.type == "cuda",
        )
        self.module: nn.Module = model.network
        if team.size > 1:
            self.module = DistributedDataParallel(model.network, find_unused_parameters=True)
        self._unsynchronised = getattr(self.module, "no_sync", nullcontext)

    def __call__(self, batches: Sequence[Sequence[Example]], *, step: int) -> dict[str, float]:
        """Learn from all the batches as if they were one, and return the losses."""
        # With a seed for each step, a resumed run draws the same dropout as an unbroken one.
        torch.manual_seed(hash((self.config.seed, step, self.team.rank)) % 2**32)
        losses = self.accumulate_gradients(batches)
        norm = nn.utils.clip_grad_norm_(self.parameters.values(), self.config.clip or math.inf)
        values = self.team.total(torch.stack([*losses.values(), norm])).tolist()
        if not all(map(math.isfinite, values)):
            raise NotFiniteError("the loss or its gradient is not finite")
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * self.rate_factor(step)
        self.optimizer.step()
        return dict(zip(losses, values, strict=False))

    def accumulate_gradients(self, batches: Sequence[Sequence[Example]]) -> dict[str, torch.Tensor]:
        self.module.train()
        for part in () if self.config.encoder_dropout else self.model.network.encoder.modules():
            part.training = isinstance(part, nn.LSTM)  # which on CUDA has no gradient otherwise
        self.optimizer.zero_grad()
        counts = self._counts(batches)
        pieces = [piece for batch in batches for piece in self._own_pieces(batch)]
        totals: dict[str, torch.Tensor] = {}
        for number, (piece, weight) in enumerate(pieces, start=1):
            with nullcontext() if number == len(pieces) else self._unsynchronised():
                losses = self._losses(self.module, piece, counts)
                (weight * self.team.size * torch.stack([*losses.values()]).sum()).backward()
            for name, loss in losses.items():
                totals[_short(name)] = totals.get(_short(name), 0) + weight * loss.detach()
        return totals

    @torch.no_grad()
    def measure(self, tasks: Sequence[Sequence[Example]]) -> dict[str, float]:
        """The losses on each task's examples taken together, without dropout or learning."""
        network, counts, totals = self.model.network.eval(), self._counts(tasks), dict[str, float]()
        for examples in tasks:
            for piece in self._pieces(examples, by_length(examples, range(len(examples)))):
                for name, loss in self._losses(network, piece, counts).items():
                    totals[_short(name)] = totals.get(_short(name), 0.0) + loss.item()
        return totals

    def _counts(self, batches: Sequence[Sequence[Example]]) -> Counts:
        everything = [example for batch in batches for example in batch]
        return count(everything, per_word=self.config.loss_mean == "words")

    def _losses(self, module: nn.Module, piece: Sequence[Example], counts: Counts) -> Losses:
        heads = self.model.description.heads
        gold = {
            name: heads[name].gold([example.targets[name] for example in piece], counts)
            for name in piece[0].targets
        }
        batch, gold = to_device((self.model.featurizer.batch(piece), gold), self.device)
        with autocast(self.config.precision, self.device):
            imitated = self.imitated and (self.imitated(batch), self.config.imitate / counts.words)
            return module(batch, gold, imitated)

    def _pieces(self, examples: Sequence[Example], order: Iterable[int]) -> list[list[Example]]:
        """The examples in this order, cut into pieces that fit the memory budget."""
        budget = self.config.batch_megabytes or batch_megabytes(self.device)
        runs = pack(examples, order, cost=self.model.network.cost, budget=budget)
        return [[examples[index] for index in run] for run in runs]

    def _own_pieces(self, batch: Sequence[Example]) -> list[tuple[list[Example], int]]:
        """This process's pieces, each with the weight of its loss: 1, or 0 for a filler."""
        pieces = self._pieces(batch, range(self.team.rank, len(batch), self.team.size))
        # A process with nothing to do must still take part in averaging the gradients.
        return [(piece, 1) for piece in pieces] or [([batch[0]], 0)]


def _short(loss: str) -> str:
    """Shorten a loss's name TASK/KIND/PART for the log, as in `edge`, `frames` or `dm_edge`.

    The default task and the kind `graph` are left out.
    """
    return "_".join(part for part in loss.split("/") if part not in (DEFAULT_TASK, GRAPH, ""))
