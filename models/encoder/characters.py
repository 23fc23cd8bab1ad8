"""A word's vector from its characters, read three at a time."""

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.vocabulary import PAD_ID
from sdp_gnn.models.encoder.bilstm import run_lstm
from sdp_gnn.models.layers.neighbourhoods import FAR

GROUP = 256  # words


class Trigrams(nn.Module):
    def __init__(self, *, n_chars: int, char_width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(n_chars, char_width)

    def forward(self, spellings: Tensor) -> tuple[Tensor, Tensor]:
        """[words, characters] to [words, trigrams, 3 * width], and which trigrams are real."""
        trigrams = torch.stack([spellings[:, :-2], spellings[:, 1:-1], spellings[:, 2:]], dim=-1)
        return self.embedding(trigrams).flatten(2), spellings[:, 2:] != PAD_ID


class CharLstm(nn.Module):
    """HOSDP, section 4.2: a one-way LSTM whose last state is transformed linearly."""

    def __init__(self, *, n_chars: int, char_width: int, output_width: int) -> None:
        super().__init__()
        self.trigrams = Trigrams(n_chars=n_chars, char_width=char_width)
        self.lstm = nn.LSTM(3 * char_width, 4 * char_width, batch_first=True)
        self.output = nn.Linear(4 * char_width, output_width)

    def forward(self, spellings: Tensor) -> Tensor:
        if torch.jit.is_tracing():
            return self._read(spellings)
        # Most words are short, so reading those of like length together halves the work.
        lengths, order = (spellings != PAD_ID).sum(1).sort()
        groups = zip(spellings[order].split(GROUP), lengths.cpu().split(GROUP), strict=True)
        return torch.cat([self._read(own[:, : n[-1]]) for own, n in groups])[order.argsort()]

    def _read(self, spellings: Tensor) -> Tensor:
        trigrams, real = self.trigrams(spellings)
        states = run_lstm(self.lstm, trigrams)
        last = (real.sum(1) - 1).view(-1, 1, 1).expand(-1, 1, states.shape[-1])
        return self.output(states.gather(1, last).squeeze(1))


class CharCnn(nn.Module):
    """A convolution and max pooling over the same trigrams, at a fraction of the LSTM's cost."""

    def __init__(self, *, n_chars: int, char_width: int, output_width: int) -> None:
        super().__init__()
        self.trigrams = Trigrams(n_chars=n_chars, char_width=char_width)
        self.filters = nn.Linear(3 * char_width, output_width)

    def forward(self, spellings: Tensor) -> Tensor:
        if torch.jit.is_tracing():
            return self._by_tables(spellings)
        trigrams, real = self.trigrams(spellings)
        # Padding repeats the first trigram, which leaves the maximum as it is.
        responses = self.filters(torch.where(real[..., None], trigrams, trigrams[:, :1]))
        pooled = nn.functional.max_pool2d(
            responses.unsqueeze(1).permute(0, 3, 1, 2), (1, responses.shape[1])
        )
        return pooled.flatten(1).tanh()

    def _by_tables(self, spellings: Tensor) -> Tensor:
        """For an export, which makes a table of each character's responses at each of its three
        places in a trigram when it loads."""
        table = self.trigrams.embedding.weight
        first, second, third = (table @ own.T for own in self.filters.weight.chunk(3, dim=1))
        third = third + (torch.arange(len(table)) == PAD_ID)[:, None] * FAR
        responses = first[spellings[:, :-2]] + second[spellings[:, 1:-1]] + third[spellings[:, 2:]]
        return (responses.amax(1) + self.filters.bias).tanh()
