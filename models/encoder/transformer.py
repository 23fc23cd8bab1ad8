"""Any Hugging Face encoder, mean-pooled per word."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Self

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Subwords
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.config import InputsConfig

_FLOAT32_ONLY = ("deberta",)  # it masks its attention with a number that bf16 cannot hold


class TransformerWords(nn.Module):
    def __init__(self, network: Any, inputs: InputsConfig) -> None:
        super().__init__()
        width, output_width = network.config.hidden_size, inputs.transformer_width
        self.network = network.requires_grad_(inputs.fine_tune)
        if inputs.frozen_layers is not None:
            _freeze(network, inputs.frozen_layers)
        self.fine_tune = inputs.fine_tune
        self.root = nn.Parameter(torch.randn(width) / 2)
        self.output = nn.Linear(width, output_width) if output_width else nn.Identity()
        self.output_width = output_width or width
        self.floats_per_subword = 24 * width * network.config.num_hidden_layers

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.network.train(mode and self.fine_tune)
        return self

    def forward(self, subwords: Subwords, shape: torch.Size) -> Tensor:
        """The mean of each word's last-layer states. shape: (sentences, N)."""
        is_exact = self.network.config.model_type in _FLOAT32_ONLY
        exact = torch.autocast(self.root.device.type, enabled=False) if is_exact else nullcontext()
        with exact, _without_cudnn_attention():
            states = self.network(input_ids=subwords.ids, attention_mask=subwords.mask.long())[0]
        parts = states.flatten(0, 1).index_select(0, subwords.sources) * subwords.shares[:, None]
        words = parts.new_zeros(shape[0] * shape[1], parts.shape[-1])
        words = words.scatter_add(0, subwords.targets[:, None].expand_as(parts), parts)
        roots = self.root.expand(shape[0], 1, -1)
        return self.output(torch.cat([roots, words.view(shape[0], shape[1], -1)[:, 1:]], dim=1))


@contextmanager
def _without_cudnn_attention() -> Iterator[None]:
    """cuDNN's attention plans anew for each shape, and nearly every batch has a new one.

    The switch is global, so only a thread that turned it off turns it on again. The backward pass
    follows the forward pass's choice.
    """
    if was_on := torch.backends.cuda.cudnn_sdp_enabled():
        torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        if was_on:
            torch.backends.cuda.enable_cudnn_sdp(True)


def _freeze(network: Any, n_layers: int) -> None:
    """Freeze the embeddings and the lowest `n_layers` layers."""
    outside = {n: m for n, m in network.named_modules() if not any(map(str.isdigit, n.split(".")))}
    depth = network.config.num_hidden_layers
    stacks = [m for m in outside.values() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if n_layers and not stacks:
        raise SdpError(
            f"The layers of {network.config.model_type} have no weights of their own to freeze. "
            "Set inputs.frozen_layers=0, or inputs.fine_tune=false."
        )
    embeddings = [m for n, m in outside.items() if "embed" in n or isinstance(m, nn.Embedding)]
    for module in (*embeddings, *(stack[:n_layers] for stack in stacks)):
        module.requires_grad_(False)
