"""Weights in a quarter of the space or less, for models that are shipped. They run in float32."""

from collections.abc import Mapping

import torch
from torch import Tensor

SCALES = ":scales"
MIN_BYTE_SIZE = 2**12  # smaller tensors stay as they are
MIN_NIBBLE_SIZE = 2**22  # only embedding tables are this large, and they bear the most noise
GROUP = 16  # 4-bit numbers that share a scale


def compress(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Matrices become int8 with a scale a row, or pairs of 4-bit numbers with a scale a group."""
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.dim() != 2 or weight.numel() < MIN_BYTE_SIZE or not weight.is_floating_point():
            continue
        if weight.numel() >= MIN_NIBBLE_SIZE and weight.shape[1] % GROUP == 0:
            levels, scales = _round(weight.unflatten(1, (-1, GROUP)), top=7)
            nibbles = (levels.flatten(1) + 8).to(torch.uint8)
            stored[name] = nibbles[:, 0::2] << 4 | nibbles[:, 1::2]
        else:
            levels, scales = _round(weight[:, None], top=127)
            stored[name] = levels.flatten(1).to(torch.int8)
        stored[name + SCALES] = scales
    return stored


def expand(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    weights = {name: tensor for name, tensor in stored.items() if not name.endswith(SCALES)}
    for name, levels in weights.items():
        if (scales := stored.get(name + SCALES)) is not None:
            if levels.dtype == torch.uint8:
                levels = torch.stack([levels >> 4, levels & 15], dim=-1).to(torch.int8) - 8
            weights[name] = (levels.view(*scales.shape[:2], -1) * scales.float()).flatten(1)
    return weights


def _round(groups: Tensor, *, top: int) -> tuple[Tensor, Tensor]:
    scales = (groups.abs().amax(-1, keepdim=True) / top).clamp(min=1e-7).half()
    return (groups / scales).round().clamp(-top, top), scales
