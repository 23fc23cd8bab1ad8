import pytest
import torch

from sdp_gnn.data_utils.batching.vocabulary import PAD_ID
from sdp_gnn.models.encoder.characters import CharCnn, CharLstm
from tests.models.layers import plain
from tests.models.layers.checking import assert_same, on_each_device, randomised


def trigrams(model, spelling):
    vectors = [model.trigrams.embedding.weight[char] for char in spelling if char != PAD_ID]
    return [torch.cat(vectors[start : start + 3]) for start in range(len(vectors) - 2)]


def lstm(model, spelling):
    weights = model.lstm
    h = c = torch.zeros(weights.hidden_size, dtype=torch.float64)
    for x in trigrams(model, spelling):
        gates = weights.weight_ih_l0 @ x + weights.weight_hh_l0 @ h
        i, f, g, o = (gates + weights.bias_ih_l0 + weights.bias_hh_l0).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
    return plain.linear(model.output, h)


def cnn(model, spelling):
    responses = [plain.linear(model.filters, x).tanh() for x in trigrams(model, spelling)]
    return torch.stack(responses).amax(0)


@on_each_device
@pytest.mark.parametrize(("kind", "formula"), [(CharLstm, lstm), (CharCnn, cnn)])
@pytest.mark.parametrize(
    "words",
    [[[2, 2, 2]], [[2, 3, 2], [2, 4, 5, 6, 1, 3, 2], [2, 5, 5, 5, 5, 2], [2, 6, 4, 2]]],
    ids=["one-trigram", "padded"],
)
def test_a_word_is_read_three_characters_at_a_time(words, kind, formula, device, monkeypatch):
    monkeypatch.setattr("sdp_gnn.models.encoder.characters.GROUP", 3)

    def slow(model, spellings):
        return torch.stack([formula(model, spelling) for spelling in spellings.tolist()])

    width = max(map(len, words))
    spellings = torch.tensor([word + [PAD_ID] * (width - len(word)) for word in words])
    model = randomised(kind(n_chars=7, char_width=2, output_width=5))
    assert_same(kind.forward, slow, model, spellings, device=device)
