"""Training the segmenter's network in torch. `learned.Network` runs the result in numpy."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sdp_gnn.data_utils.batching.batch import IGNORED
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.devices import CAN_FUSE
from sdp_gnn.models.segmenter.base import Arrays
from sdp_gnn.models.segmenter.features import N_ATOM_FEATURES, N_FEATURES
from sdp_gnn.models.segmenter.learned import N_GAP_CLASSES, LearnedSegmenter
from sdp_gnn.models.segmenter.training.examples import N_TARGETS, Inventory
from sdp_gnn.models.segmenter.training.gold import Paragraph, paragraphs_of
from sdp_gnn.models.segmenter.training.layout import vary

_ATOMS_SEEN, _MOST_EPOCHS = 7_000_000, 40
_SMALLEST_BATCH, _LARGEST_BATCH = 256, 2048
_LEARNING_RATE, _WARM_UP, _WEIGHT_DECAY = 5e-3, 0.05, 0.05
_DROPOUT, _FEATURE_DROPOUT = 0.15, 0.1
_LOSS_WEIGHTS = (1.0, 1.0, 0.05, 0.05)
DILATIONS = (1, 2, 4, 1)
FEATURE_WIDTH = 64
_NOISE_ROWS = 1 << 13


class Dense(nn.Module):
    def __init__(self, n_inputs: int, n_outputs: int, random: np.random.Generator) -> None:
        super().__init__()
        self.weight = _normal(random, 0.5 * n_inputs**-0.5, n_inputs, n_outputs)
        self.bias = nn.Parameter(torch.zeros(n_outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)


class TrainingNetwork(nn.Module):
    """Initial weights and dropout draw on `random` alone, so torch's generator is left
    untouched."""

    def __init__(
        self, n_features: int, n_outputs: int, *, width: int, random: np.random.Generator
    ) -> None:
        super().__init__()
        self.table = _normal(random, 0.05, n_features + 1, FEATURE_WIDTH)
        self.table.data[0] = 0
        self.input = Dense(FEATURE_WIDTH, width, random)
        self.layers = nn.ModuleList(Dense(3 * width, width, random) for _ in DILATIONS)
        self.output = Dense(width, n_outputs, random)
        # Drawing dropout's masks afresh would take as long as the products, so they are reused.
        keeps = random.random((_NOISE_ROWS, width), np.float32) >= _DROPOUT
        self.noise, self.random = torch.from_numpy(keeps / np.float32(1 - _DROPOUT)), random

    def forward(self, features: Tensor, is_atom: Tensor) -> Tensor:
        """[rows, features], [rows] -> [rows, outputs]. Rows that are not atoms separate
        paragraphs."""
        n, mask = len(features), is_atom[:, None].float()
        summed = functional.embedding_bag(features, self.table, mode="sum", padding_idx=0)
        hidden = self.input(summed) * mask
        for dilation, layer in zip(DILATIONS, self.layers, strict=True):
            padded = functional.pad(self._drop(hidden), (0, 0, dilation, dilation))
            window = torch.cat([padded[k * dilation : k * dilation + n] for k in range(3)], dim=1)
            hidden = torch.addcmul(hidden, layer(window).relu(), mask)
        return self.output(self._drop(hidden))

    def _drop(self, hidden: Tensor) -> Tensor:
        start = self.random.integers(_NOISE_ROWS - len(hidden))
        return hidden * self.noise[start : start + len(hidden)]

    def export(self, n_outputs: int) -> Arrays:
        """The weights to save, in half precision, with the feature table in int8. Only the first
        `n_outputs` outputs are kept, since the rest serve only training."""
        weights = {name: weight.detach().numpy() for name, weight in self.named_parameters()}
        for name in ("output.weight", "output.bias"):
            weights[name] = weights[name][..., :n_outputs]
        table = weights.pop("table")
        weights["table.scale"] = scale = np.abs(table).max(1, keepdims=True).clip(0.01) / 127
        arrays = {name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}
        return {**arrays, "table": np.rint(table / scale).astype(np.int8)}


def _normal(random: np.random.Generator, deviation: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(random.standard_normal(shape, np.float32) * deviation))


def train_segmenter(
    train: Sequence[Sentence], *, seed: int, epochs: int | None = None
) -> LearnedSegmenter:
    paragraphs = paragraphs_of(train, Random(seed))
    if not paragraphs:
        raise SdpError("A segmenter needs sentences to learn from. Give a file that has some.")
    return fit(partial(vary, paragraphs), seed=seed, epochs=epochs)


def fit(
    draw: Callable[[Random], list[tuple[Paragraph, str]]],
    *,
    seed: int,
    epochs: int | None,
    is_english: bool = False,
    width: int = 96,
) -> LearnedSegmenter:
    """Train on the texts that `draw` gives for each epoch, each with its sentences. With
    `is_english`, they are whole documents, and the segmenter spells words as the DM corpora do."""
    random, generator = Random(seed), np.random.default_rng(abs(seed))
    texts = draw(random)
    inventory = Inventory(texts, layouts=is_english)
    epochs = epochs or min(math.ceil(_ATOMS_SEEN / inventory.n_atoms), _MOST_EPOCHS)
    batch_size = min(max(inventory.n_atoms // 20, _SMALLEST_BATCH), _LARGEST_BATCH)
    sizes = [N_GAP_CLASSES + is_english, len(inventory.expansions) + 1]
    sizes += [len(inventory.tags) or 1, len(inventory.relations) or 1]
    n_features = len(inventory.index.rows)
    network = TrainingNetwork(n_features, sum(sizes), width=width, random=generator)
    optimizer = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=CAN_FUSE
    )
    for epoch in range(epochs):
        texts = draw(random) if epoch else texts
        random.shuffle(texts)
        batches = _batches([inventory.encode(*item) for item in texts], batch_size)
        for step, rows in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            factor = min(progress / _WARM_UP, 1 - progress)
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * factor
            optimizer.zero_grad()
            _loss(network, rows, sizes, generator).backward()
            optimizer.step()
    header = {
        "kind": "learned",
        "dilations": DILATIONS,
        "respell": is_english,
        "layouts": is_english,
        "spaced": inventory.spaced,
        "expansions": list(inventory.expansions),
        "features": list(inventory.index.rows),
    }
    return LearnedSegmenter(header, network.export(sum(sizes[:2])))


def _batches(paragraphs: list[np.ndarray], size: int) -> list[np.ndarray]:
    """Join the paragraphs end to end and cut them into batches. Empty rows between paragraphs keep
    a convolution from reaching across."""
    between = np.array([[0] * N_FEATURES + [IGNORED] * N_TARGETS] * max(DILATIONS), dtype=np.int32)
    rows = np.concatenate([part for paragraph in paragraphs for part in (paragraph, between)])
    return np.array_split(rows, math.ceil(len(rows) / size))


def _loss(
    network: TrainingNetwork, rows: np.ndarray, sizes: list[int], random: np.random.Generator
) -> torch.Tensor:
    features, targets = rows[:, :N_FEATURES].copy(), torch.from_numpy(rows[:, N_FEATURES:]).long()
    lexical = features[:, : N_ATOM_FEATURES - 1]  # the shape is never unknown
    lexical[random.random(lexical.shape) < _FEATURE_DROPOUT] = 0
    outputs = network(torch.from_numpy(features), targets[:, 0] != IGNORED).split(sizes, dim=1)
    losses = [
        weight * functional.cross_entropy(scores, target, ignore_index=IGNORED, reduction="sum")
        for weight, scores, target in zip(_LOSS_WEIGHTS, outputs, targets.T, strict=True)
    ]
    return torch.stack(losses).sum() / len(rows)
