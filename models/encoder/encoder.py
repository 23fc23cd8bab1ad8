"""HOSDP's equations 2 and 3, which are also E-GNN's word representations."""

from typing import Any

import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Batch
from sdp_gnn.data_utils.batching.vocabulary import Vocabularies
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.encoder.bilstm import BiLstm
from sdp_gnn.models.encoder.characters import CharCnn, CharLstm
from sdp_gnn.models.encoder.convolution import Convolutions
from sdp_gnn.models.encoder.transformer import TransformerWords
from sdp_gnn.models.layers.basic import SharedDropout

EMBEDDING_SCALE = 5.0


class Embedding(nn.Embedding):
    """Starts small and is scaled up, so that a rare word learns much from its few updates."""

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=0.02)

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids) * EMBEDDING_SCALE


class FrozenVectors(nn.Module):
    def __init__(self, table: Tensor, *, output_width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(table, requires_grad=False)
        self.output = nn.Linear(table.shape[1], output_width, bias=False)

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(nn.functional.embedding(ids, self.table))


class Encoder(nn.Module):
    def __init__(
        self,
        config: ModelConfig,
        vocabularies: Vocabularies,
        vectors: Tensor | None,
        transformer: Any,
    ) -> None:
        super().__init__()
        inputs, layers = config.inputs, config.encoder
        self.lookups = nn.ModuleDict()  # each is named after the field of a batch that it reads
        self.chars: nn.Module | None = None
        self.transformer: TransformerWords | None = None
        width = 0
        for name in ("words", "tags", "lemmas"):
            if getattr(inputs, name):
                size = inputs.tag_width if name == "tags" else inputs.width
                self.lookups[name] = Embedding(len(getattr(vocabularies, name)), size)
                width += size
        if vectors is not None:
            self.lookups["vectors"] = FrozenVectors(vectors, output_width=inputs.width)
            width += inputs.width
        if inputs.chars != "none":
            self.chars = {"cnn": CharCnn, "lstm": CharLstm}[inputs.chars](
                n_chars=len(vocabularies.chars),
                char_width=inputs.char_width,
                output_width=inputs.width,
            )
            width += inputs.width
        if transformer is not None:
            self.transformer = TransformerWords(transformer, inputs)
            width += self.transformer.output_width
        if not width:
            raise SdpError("The model would have no input. Turn one on, as in inputs.words=true.")
        self.input_dropout = SharedDropout(inputs.dropout, shared_axis=-1)
        self.feature_dropout = SharedDropout(inputs.dropout, shared_axis=1)
        context = (BiLstm if layers.kind == "lstm" else Convolutions)(width, layers)
        self.add_module(layers.kind, context)
        self._kind, self.output_width = layers.kind, context.output_width
        self._floats_per_word = 4 * width + 24 * layers.hidden_width * layers.n_layers

    def forward(self, batch: Batch) -> Tensor:
        """[sentences, N, output_width]"""
        parts = [lookup(getattr(batch, name)) for name, lookup in self.lookups.items()]
        if self.chars is not None:
            parts.append(nn.functional.embedding(batch.spelling_rows, self.chars(batch.spellings)))
        # Dropping a whole input of a word teaches the model to manage with its other inputs.
        parts = [self.input_dropout(part) for part in parts]
        if self.transformer is not None:
            parts.append(self.feature_dropout(self.transformer(batch.subwords, batch.words.shape)))
        inputs = torch.cat(parts, dim=-1)  # (2) x = e_word ⊕ e_feat
        return self.get_submodule(self._kind)(inputs, batch.lengths)  # (3) O = BiLSTM(X)

    def cost(self, n_words: int, n_subwords: int) -> float:
        """Roughly how many numbers a sentence keeps in memory for the backward pass."""
        per_subword = self.transformer.floats_per_subword if self.transformer else 0
        return (n_words + 1) * self._floats_per_word + n_subwords * per_subword
