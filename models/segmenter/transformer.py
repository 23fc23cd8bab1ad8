"""A segmenter that also asks a fine-tuned transformer where sentences end."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from sdp_gnn.models.config import InputsConfig
from sdp_gnn.models.devices import BUILDING, to_array, to_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.encoder.pretrained import blank
from sdp_gnn.models.encoder.transformer import TransformerWords
from sdp_gnn.models.segmenter.base import Arrays, pack, unpack
from sdp_gnn.models.segmenter.features import SPACED, TOUCHING, Atoms, is_full_line
from sdp_gnn.models.segmenter.learned import JOIN, SENTENCE_END, WORD_END, LearnedSegmenter

WINDOW = 256  # subwords
_SHARE = 0.85  # the transformer's share in the mixed log-odds, chosen on EWT's dev text


class EndScorer(nn.Module):
    def __init__(self, transformer: Any, outline: Outline) -> None:
        super().__init__()
        self.outline, self.splitter = outline, outline.splitter(WINDOW)
        self.words = TransformerWords(transformer, InputsConfig(frozen_layers=0))
        self.output = nn.Linear(2 * self.words.output_width, 1)

    def forward(self, paragraphs: Sequence[Sequence[str]]) -> Tensor:
        """The log-odds that a sentence ends between two atoms, [paragraphs, atoms - 1]."""
        shape = torch.Size((len(paragraphs), max(map(len, paragraphs)) + 1))
        subwords = self.splitter.collate(paragraphs, n_positions=shape[1])
        states = self.words(to_device(subwords, self.output.weight.device), shape)[:, 1:]
        return self.output(torch.cat([states[:, :-1], states[:, 1:]], dim=-1)).squeeze(-1).float()


class TransformerSegmenter(LearnedSegmenter):
    """It always runs on the CPU. Its file holds `small`, which is the file of a segmenter without a
    transformer, and the transformer's weights in half precision."""

    def __init__(self, small: bytes, scorer: EndScorer) -> None:
        super().__init__(*unpack(small))
        self.small, self.scorer = small, scorer.cpu().eval()

    def __reduce__(self) -> tuple[Any, ...]:
        return TransformerSegmenter, (self.small, self.scorer)

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        def part(name: str) -> Arrays:
            parts = ((*key.partition("/"), array) for key, array in arrays.items())
            return {rest: array for top, _, rest, array in parts if top == name}

        outline = Outline({name: array.tobytes() for name, array in part("files").items()})
        with BUILDING, torch.random.fork_rng(devices=[]):
            scorer = EndScorer(blank(outline), outline)
        scorer.load_state_dict(to_device(part("weights"), torch.device("cpu")))
        return cls(arrays["small"].tobytes(), scorer)

    def to_bytes(self) -> bytes:
        files = {f"files/{name}": content for name, content in self.scorer.outline.files.items()}
        files["small"] = self.small
        arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        for name, weight in self.scorer.state_dict().items():
            half = weight.half() if weight.is_floating_point() else weight
            arrays[f"weights/{name}"] = to_array(half.contiguous())
        return pack({"kind": "transformer"}, arrays)

    @torch.no_grad()
    def _classes(self, atoms: Atoms, scores: np.ndarray) -> np.ndarray:
        """The transformer has no say inside a word, nor at a line that ends early, because it does
        not see line ends."""
        classes = super()._classes(atoms, scores)
        if len(classes) > 1:
            own = scores[:-1, SENTENCE_END] - scores[:-1, WORD_END]
            odds = _SHARE * to_array(self.scorer([atoms.forms])[0]) + (1 - _SHARE) * own
            is_plain = [gap in (TOUCHING, SPACED) or is_full_line(gap) for gap in atoms.gaps]
            gaps = np.flatnonzero((classes != JOIN) & is_plain)
            classes[gaps] = np.where(odds[gaps] > 0, SENTENCE_END, WORD_END)
        return classes
