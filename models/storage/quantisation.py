"""Weights in a quarter of the space or less, for models that are shipped."""

from collections.abc import Container, Mapping

import numpy as np

SCALES = ":scales"
MIN_BYTE_SIZE = 2**12  # smaller tensors stay as they are
MIN_NIBBLE_SIZE = 2**22  # 4 bits from here on: only embeddings are this large, and they bear it
GROUP = 16  # how many 4-bit numbers share a scale
# The largest level of a matrix in an integer product. Without VNNI instructions, x86 adds two
# products of bytes in 16 bits, and 2 * 255 * 64 is the most that fits.
FACTOR_TOP = 64


def compress(
    weights: Mapping[str, np.ndarray], *, factors: Container[str] = ()
) -> dict[str, np.ndarray]:
    """Round each large matrix to int8 with a scale for each row, or a very large one to 4-bit
    numbers with a scale for each group. A byte holds two, each plus 8, the first in its high half.

    `factors` names the matrices of integer products, which get a smaller range. A matrix that is
    rounded enough already stays as it is.
    """
    stored = dict(weights)
    for name, weight in weights.items():
        must_fit = name in factors and name + SCALES in weights
        if must_fit and (weight.dtype != np.int8 or np.abs(weight).max() > FACTOR_TOP):
            weight = expand({key: weights[key] for key in (name, name + SCALES)})[name]
        if weight.ndim != 2 or weight.size < MIN_BYTE_SIZE or weight.dtype != np.float32:
            continue
        if weight.size >= MIN_NIBBLE_SIZE and weight.shape[1] % GROUP == 0 and name not in factors:
            levels, scales = _round(weight.reshape(len(weight), -1, GROUP), top=7)
            nibbles = (levels.reshape(weight.shape) + 8).astype(np.uint8)
            stored[name] = nibbles[:, 0::2] << 4 | nibbles[:, 1::2]
        else:
            levels, scales = _round(weight[:, None], top=FACTOR_TOP if name in factors else 127)
            stored[name] = levels.reshape(weight.shape).astype(np.int8)
        stored[name + SCALES] = scales
    return stored


def expand(stored: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Turn the rounded matrices that `compress` made back into float32."""
    weights = {name: array for name, array in stored.items() if not name.endswith(SCALES)}
    for name, levels in weights.items():
        if (scales := stored.get(name + SCALES)) is not None:
            if levels.dtype == np.uint8:
                levels = np.stack([levels >> 4, levels & 15], axis=-1).astype(np.int8) - 8
            groups = levels.reshape(*scales.shape[:2], -1) * scales.astype(np.float32)
            weights[name] = groups.reshape(len(groups), -1)
    return weights


def _round(groups: np.ndarray, *, top: int) -> tuple[np.ndarray, np.ndarray]:
    scales = (np.abs(groups).max(-1, keepdims=True) / top).clip(min=1e-7).astype(np.float16)
    return (groups / scales).round().clip(-top, top), scales
