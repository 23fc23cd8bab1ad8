"""A gated depthwise convolution, which is faster than a BiLSTM and sees only nearby words."""

from typing import Any

import torch
from torch import Tensor, nn

from sdp_gnn.models.config import EncoderConfig
from sdp_gnn.models.layers.basic import SharedDropout

REACH = 3  # how many words a layer sees on each side


class GatedConvolution(nn.Module):
    """h_i = σ(G x_i) ∘ tanh(Σ_k w_k ∘ V x_(i+k)), which has the form of an LSTM's output."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.values = nn.Linear(input_width, width)  # V
        self.gates = nn.Linear(input_width, width)  # G
        self.kernel = nn.Parameter(torch.zeros(2 * REACH + 1, width))  # w
        nn.init.ones_(self.kernel[REACH])

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self._convolve(self.values(inputs) * mask).tanh() * self.gates(inputs).sigmoid()

    def _convolve(self, values: Tensor) -> Tensor:
        if torch.jit.is_tracing():  # ONNX Runtime is fast on images, so each sentence is a row
            image, kernel = values[None].permute(0, 3, 1, 2), self.kernel.T[:, None, None]
            sums = nn.functional.conv2d(image, kernel, padding=(0, REACH), groups=len(kernel))
            return sums.permute(0, 2, 3, 1)[0]
        values = nn.functional.pad(values, (0, 0, REACH, REACH))
        terms = [values[:, k : k - 2 * REACH or None] * own for k, own in enumerate(self.kernel)]
        return sum(terms[1:], terms[0])


class Convolutions(nn.Module):
    """It has the arguments and the output width of `BiLstm`."""

    def __init__(self, input_width: int, config: EncoderConfig) -> None:
        super().__init__()
        widths = [input_width] + [2 * config.hidden_width] * config.n_layers
        self.output_width = widths.pop()
        self.layers = nn.ModuleList(GatedConvolution(width, self.output_width) for width in widths)
        self.dropout = SharedDropout(config.dropout, shared_axis=1)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        mask = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        for layer in self.layers:
            states = self.dropout(layer(states, mask[..., None]))
        return states

    @torch.no_grad()
    def start_from(self, lstm: Any) -> None:
        """Come near a `BiLstm`: take its cells' inputs as the values and its output gates as the
        gates, and let each half of the kernel fade in the direction that its LSTM comes from."""
        fading = nn.functional.pad(0.2 * 0.4 ** torch.arange(REACH + 1), (REACH, 0))
        layers: Any = self.layers
        for layer, *both in zip(layers, lstm.forwards, lstm.backwards, strict=True):
            for linear, gate in ((layer.values, 2), (layer.gates, 3)):
                weights = [own.weight_ih_l0.chunk(4)[gate] for own in both]
                biases = [(own.bias_ih_l0 + own.bias_hh_l0).chunk(4)[gate] for own in both]
                linear.load_state_dict({"weight": torch.cat(weights), "bias": torch.cat(biases)})
            halves = torch.stack([fading.flip(0), fading], dim=1)
            layer.kernel.copy_(halves.repeat_interleave(self.output_width // 2, dim=1))
