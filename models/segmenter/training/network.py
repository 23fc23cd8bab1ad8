"""The segmenter's network in torch, for training. Its numpy twin does the splitting."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sdp_gnn.models.segmenter.base import Arrays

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
    """All its chance comes from `random`, so torch's own generator is left as it was."""

    def __init__(
        self,
        n_features: int,
        n_outputs: int,
        *,
        width: int,
        dropout: float,
        random: np.random.Generator,
    ) -> None:
        super().__init__()
        self.table = _normal(random, 0.05, n_features + 1, FEATURE_WIDTH)
        self.table.data[0] = 0
        self.input = Dense(FEATURE_WIDTH, width, random)
        self.layers = nn.ModuleList(Dense(3 * width, width, random) for _ in DILATIONS)
        self.output = Dense(width, n_outputs, random)
        # Drawing dropout's masks afresh would take as long as the products, so they are reused.
        keeps = random.random((_NOISE_ROWS, width), np.float32) >= dropout
        self.noise, self.random = torch.from_numpy(keeps / np.float32(1 - dropout)), random

    def forward(self, features: Tensor, is_atom: Tensor) -> Tensor:
        """[rows, features], [rows] -> [rows, outputs]. Rows that are no atom part paragraphs."""
        n, mask = len(features), is_atom[:, None].float()
        summed = functional.embedding_bag(features, self.table, mode="sum", padding_idx=0)
        hidden = self.input(summed) * mask
        for dilation, layer in zip(DILATIONS, self.layers, strict=True):
            padded = functional.pad(self._drop(hidden), (0, 0, dilation, dilation))
            window = torch.cat([padded[k * dilation : k * dilation + n] for k in range(3)], dim=1)
            hidden = torch.addcmul(hidden, layer(window).relu(), mask)
        return self.output(self._drop(hidden))

    def _drop(self, hidden: Tensor) -> Tensor:
        if not self.training:
            return hidden
        start = self.random.integers(_NOISE_ROWS - len(hidden))
        return hidden * self.noise[start : start + len(hidden)]

    def export(self, n_outputs: int) -> Arrays:
        """The weights of the first outputs in half precision, with the table in bytes."""
        weights = {name: weight.detach().numpy() for name, weight in self.named_parameters()}
        for name in ("output.weight", "output.bias"):
            weights[name] = weights[name][..., :n_outputs]
        table = weights.pop("table")
        weights["table.scale"] = scale = np.abs(table).max(1, keepdims=True).clip(0.01) / 127
        arrays = {name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}
        return {**arrays, "table": np.rint(table / scale).astype(np.int8)}


def _normal(random: np.random.Generator, deviation: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(random.standard_normal(shape, np.float32) * deviation))
