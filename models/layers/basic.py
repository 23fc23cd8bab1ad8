"""Dropout, the one-layer MLP, and helpers that index tensors by word pair."""

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.graphs.graph import endpoints

LEAKY_SLOPE = 0.1


class SharedDropout(nn.Module):
    """Dropout whose mask is the same all along one axis."""

    def __init__(self, rate: float, *, shared_axis: int) -> None:
        super().__init__()
        self.rate = rate
        self.shared_axis = shared_axis

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return inputs
        ones = torch.ones_like(inputs.narrow(self.shared_axis, 0, 1))
        return inputs * nn.functional.dropout(ones, self.rate)


class Mlp(nn.Module):
    """For word states, [sentences, N, width]. A sentence's words share one dropout mask."""

    def __init__(self, input_width: int, output_width: int, *, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, output_width)
        self.dropout = SharedDropout(dropout, shared_axis=1)
        nn.init.xavier_uniform_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)

    def forward(self, states: Tensor) -> Tensor:
        return self.dropout(nn.functional.leaky_relu(self.linear(states), LEAKY_SLOPE))


def select_ends(heads: Tensor, dependents: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
    """The head's and the dependent's vector for each pair. Takes two [sentences, N, width] and
    [pairs, 3], and returns two [pairs, width]."""
    head_rows, dependent_rows = endpoints(pairs, heads.shape[1])
    return (
        heads.flatten(0, 1).index_select(0, head_rows),
        dependents.flatten(0, 1).index_select(0, dependent_rows),
    )


def at_pairs(grid: Tensor, pairs: Tensor) -> Tensor:
    """The entries of [sentences, head, dependent, ...] at [pairs, 3]."""
    n_positions = grid.shape[1]
    rows = (pairs[:, 0] * n_positions + pairs[:, 1]) * n_positions + pairs[:, 2]
    return grid.flatten(0, 2).index_select(0, rows)


def put_pairs(grid: Tensor, pairs: Tensor, values: Tensor | float) -> Tensor:
    """A copy of [sentences, head, dependent] with these values at [pairs, 3]."""
    values = torch.as_tensor(values, dtype=grid.dtype, device=grid.device)
    return grid.index_put((pairs[:, 0], pairs[:, 1], pairs[:, 2]), values)
