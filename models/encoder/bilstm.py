"""A BiLSTM over padded sentences."""

import torch
from torch import Tensor, nn

from sdp_gnn.models.config import EncoderConfig
from sdp_gnn.models.layers.basic import SharedDropout
from sdp_gnn.models.layers.message_passing import full_precision


def run_lstm(lstm: nn.Module, inputs: Tensor) -> Tensor:
    """Run in float32 on CUDA, where autocast would choose float16 and lose small gradients."""
    if not inputs.is_cuda:
        return lstm(inputs)[0]
    with torch.autocast("cuda", enabled=False):
        return lstm(full_precision(inputs))[0]


class BiLstm(nn.Module):
    """Computes the same as `nn.LSTM` on a packed sequence, which has no fused kernel on a CPU.

    The backward direction reads each sentence reversed in place, so that in both directions the
    padding comes last and affects no word.
    """

    def __init__(self, input_width: int, config: EncoderConfig) -> None:
        super().__init__()
        widths = [input_width] + [2 * config.hidden_width] * config.n_layers
        self.output_width = widths.pop()
        self.forwards = nn.ModuleList(nn.LSTM(width, config.hidden_width) for width in widths)
        self.backwards = nn.ModuleList(nn.LSTM(width, config.hidden_width) for width in widths)
        self.dropout = SharedDropout(config.dropout, shared_axis=0)
        for name, parameter in self.named_parameters():
            if "weight" in name:
                nn.init.xavier_uniform_(parameter, gain=2.0 if "_ih_" in name else 1.0)
            else:
                nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """inputs: [sentences, N, width]; lengths: [sentences]."""
        n_sentences, n_positions, _ = inputs.shape
        steps = torch.arange(n_positions, device=inputs.device)[:, None]
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)
        rows = (mirrored * n_sentences + torch.arange(n_sentences, device=inputs.device)).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, rows).view_as(states)

        states = inputs.transpose(0, 1).contiguous()
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            both = [run_lstm(forward, states), reverse(run_lstm(backward, reverse(states)))]
            states = self.dropout(torch.cat(both, dim=-1))
        return states.transpose(0, 1).contiguous()
