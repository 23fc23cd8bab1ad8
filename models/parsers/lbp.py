"""Loopy belief propagation, in log-odds."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from sdp_gnn.models.parsers.second_order import Factors, SecondOrderParser


def factor_scores(factors: Factors, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """sib[i, j, k], cop[j, i, k] and grd[i, j, k]. Where there is no factor the score is zero,
    which makes its message zero."""

    def trilinear(first: Tensor, second: Tensor, third: Tensor) -> Tensor:
        products = (first[:, :, None] * second[:, None]).flatten(1, 2)
        return (products @ third.mT).unflatten(1, mask.shape[1:])

    def sharing_a_row(edges: Tensor) -> Tensor:
        return edges[..., None] & edges[:, :, None] & distinct

    distinct = ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
    chains = mask[..., None] & mask[:, None] & distinct[:, None]
    sib = trilinear(factors.sib_head, factors.sib_dependent, factors.sib_dependent)
    cop = trilinear(factors.cop_dependent, factors.cop_head, factors.cop_head)
    grd = trilinear(factors.grd_top, factors.grd_middle, factors.grd_bottom)
    return sib * sharing_a_row(mask), cop * sharing_a_row(mask.mT), grd * chains


def belief_propagation(
    unary: Tensor, sib: Tensor, cop: Tensor, grd: Tensor, *, n_iterations: int
) -> Tensor:
    """c = b(f) - M(e → f);  M(f → e) = softplus(c + s) - softplus(c);  b(e) = u(e) + Σ M(f → e)"""

    def message(cavity: Tensor, score: Tensor) -> Tensor:
        return softplus(cavity + score) - softplus(cavity)

    beliefs = unary
    by_sib = by_cop = upward = downward = unary.new_zeros(1, 1, 1, 1)
    for _ in range(n_iterations):
        by_sib = message(beliefs[:, :, None] - by_sib.mT, sib)  # (i, k) to (i, j)
        by_cop = message(beliefs.mT[:, :, None] - by_cop.mT, cop)  # (k, j) to (i, j)
        upward, downward = (
            message(beliefs[:, None] - downward, grd),  # (j, k) to (i, j)
            message(beliefs[..., None] - upward, grd),  # (i, j) to (j, k)
        )
        beliefs = unary + by_sib.sum(-1) + by_cop.sum(-1).mT + upward.sum(-1) + downward.sum(1)
    return beliefs


class LbpParser(SecondOrderParser):
    windowed = True
    unread = ("hosdp.", "egnn.")

    def infer(self, unary: Tensor, factors: Factors, mask: Tensor) -> Tensor:
        scores = factor_scores(factors, mask)
        return belief_propagation(unary, *scores, n_iterations=self.n_iterations)

    def cost(self, n_words: int) -> float:
        cubes = (10 + 8 * self.n_iterations) * n_words**3
        return super().cost(n_words) + 3 * self.width * n_words**2 + cubes
