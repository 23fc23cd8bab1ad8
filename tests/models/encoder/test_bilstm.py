import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sdp_gnn.models.config import EncoderConfig
from sdp_gnn.models.encoder.bilstm import BiLstm
from tests.models.layers.checking import assert_same, noise, on_each_device, randomised


def on_words(states, lengths):
    return torch.cat([words[:length] for words, length in zip(states, lengths, strict=True)])


def packed_lstm(ours, inputs, lengths):
    weights = {
        name.replace("l0", f"l{depth}{suffix}"): weight
        for suffix, layers in (("", ours.forwards), ("_reverse", ours.backwards))
        for depth, layer in enumerate(layers)
        for name, weight in layer.named_parameters()
    }
    lstm = nn.LSTM(4, 3, num_layers=len(ours.forwards), bidirectional=True).double()
    packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    states, _ = torch.func.functional_call(lstm, weights, (packed,), strict=True)
    return on_words(pad_packed_sequence(states, batch_first=True)[0], lengths)


@on_each_device
@pytest.mark.parametrize("n_layers", [1, 3])
@pytest.mark.parametrize("lengths", [[1], [3, 3, 3], [2, 5, 1, 4]], ids=str)
def test_it_equals_torchs_bidirectional_lstm_on_a_packed_sequence(lengths, n_layers, device):
    def fast(ours, inputs, lengths):
        return on_words(ours(inputs, lengths), lengths)

    ours = randomised(BiLstm(4, EncoderConfig(hidden_width=3, n_layers=n_layers, dropout=0)))
    inputs = noise(len(lengths), max(lengths), 4)
    assert ours.output_width == 6
    assert_same(fast, packed_lstm, ours, inputs, torch.tensor(lengths), device=device)


def test_with_no_layers_it_passes_its_inputs_on():
    ours, inputs = BiLstm(4, EncoderConfig(hidden_width=3, n_layers=0, dropout=0.5)), noise(2, 3, 4)
    assert ours.output_width == 4
    assert torch.equal(ours(inputs, torch.tensor([3, 2])), inputs)


def test_a_sentences_words_share_one_dropout_mask():
    torch.manual_seed(0)
    ours = BiLstm(4, EncoderConfig(hidden_width=20, n_layers=1, dropout=0.5)).double()
    dropped = ours(noise(2, 3, 4), torch.tensor([3, 3])) == 0
    assert (dropped == dropped[:, :1]).all()
    assert (dropped[0] != dropped[1]).any()
