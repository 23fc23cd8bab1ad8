import pytest
import torch

from sdp_gnn.models.config import EncoderConfig
from sdp_gnn.models.encoder.bilstm import BiLstm
from sdp_gnn.models.encoder.convolution import Convolutions

CONFIG = EncoderConfig(hidden_width=3, n_layers=2, dropout=0.0)


def test_each_sentence_of_a_batch_gets_torchs_depthwise_convolution():
    torch.manual_seed(0)
    network, inputs, lengths = Convolutions(5, CONFIG), torch.randn(3, 11, 5), [11, 1, 4]
    for layer in network.layers:
        torch.nn.init.normal_(layer.kernel)
    for found, states, length in zip(
        network(inputs, torch.tensor(lengths)), inputs, lengths, strict=True
    ):
        expected = states[:length]
        for layer in network.layers:
            mixed = torch.conv1d(
                layer.values(expected).T, layer.kernel.T[:, None], padding=3, groups=6
            )
            expected = layer.gates(expected).sigmoid() * mixed.T.tanh()
        torch.testing.assert_close(found[:length], expected)


@pytest.mark.parametrize("seed", range(3))
def test_it_can_start_near_a_bilstm(seed):
    torch.manual_seed(seed)
    config = EncoderConfig(hidden_width=16, n_layers=1, dropout=0.0)
    lstm, network = BiLstm(32, config), Convolutions(32, config)
    batch = torch.randn(8, 12, 32), torch.full([8], 12)
    network.start_from(lstm)
    assert (network(*batch) - lstm(*batch)).square().sum() < 0.7 * lstm(*batch).square().sum()
