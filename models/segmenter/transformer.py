"""A segmenter that also asks a fine-tuned transformer where sentences end."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.documents.segments import Segment
from sdp_gnn.models.config import InputsConfig
from sdp_gnn.models.devices import BUILDING, to_array, to_device
from sdp_gnn.models.encoder.outline import Outline
from sdp_gnn.models.encoder.pretrained import blank
from sdp_gnn.models.encoder.transformer import TransformerWords
from sdp_gnn.models.segmenter.base import Arrays, pack, unpack
from sdp_gnn.models.segmenter.learned import LearnedSegmenter

WINDOW = 256  # subwords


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


class TransformerSegmenter:
    """It always runs on the CPU. Its file holds the small segmenter's file, and the transformer's
    weights in half precision."""

    def __init__(self, small: LearnedSegmenter, scorer: EndScorer) -> None:
        self.small, self.scorer = small, scorer.cpu().eval()
        self.is_verbatim = small.is_verbatim

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        def part(name: str) -> Arrays:
            parts = ((*key.partition("/"), array) for key, array in arrays.items())
            return {rest: array for top, _, rest, array in parts if top == name}

        outline = Outline({name: array.tobytes() for name, array in part("files").items()})
        with BUILDING, torch.random.fork_rng(devices=[]):
            scorer = EndScorer(blank(outline), outline)
        scorer.load_state_dict(to_device(part("weights"), torch.device("cpu")))
        return cls(LearnedSegmenter(*unpack(arrays["small"].tobytes())), scorer)

    def to_bytes(self) -> bytes:
        files = {f"files/{name}": content for name, content in self.scorer.outline.files.items()}
        files["small"] = self.small.to_bytes()
        arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        for name, weight in self.scorer.state_dict().items():
            half = weight.half() if weight.is_floating_point() else weight
            arrays[f"weights/{name}"] = to_array(half.contiguous())
        return pack({"kind": "transformer"}, arrays)

    def split(self, text: str) -> list[Segment]:
        return self.small.split(text, advice=self._advise)

    def _advise(self, atoms: list[str]) -> np.ndarray:
        with torch.no_grad():
            return to_array(self.scorer([atoms])[0])
