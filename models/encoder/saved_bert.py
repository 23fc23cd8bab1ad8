"""Running a saved model's BERT without `transformers`, whose import would double the start-up.

The parameters have that library's names. This is for parsing alone, and so has no dropout.
"""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor, nn

CONFIG, TOKENIZER, TOKENIZER_CONFIG = "config.json", "tokenizer.json", "tokenizer_config.json"


def is_plain_bert(folder: Path) -> bool:
    config = json.loads((folder / CONFIG).read_bytes())
    return (
        (config["model_type"], config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and (folder / TOKENIZER).exists()
    )


class Residual(nn.Module):
    def __init__(self, input_width: int, width: int, *, epsilon: float) -> None:
        super().__init__()
        self.dense = nn.Linear(input_width, width)
        self.LayerNorm = nn.LayerNorm(width, epsilon)

    def forward(self, inputs: Tensor, states: Tensor) -> Tensor:
        return self.LayerNorm(self.dense(inputs) + states)


class BertLayer(nn.Module):
    def __init__(self, *, width: int, inner_width: int, n_heads: int, epsilon: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        sides = nn.ModuleDict({name: nn.Linear(width, width) for name in ("query", "key", "value")})
        self.attention = nn.ModuleDict(
            {"self": sides, "output": Residual(width, width, epsilon=epsilon)}
        )
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, inner_width)})
        self.output = Residual(inner_width, width, epsilon=epsilon)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: [windows, subwords, width]; mask: [windows, subwords]."""
        queries, keys, values = (
            side(states).unflatten(-1, (self.n_heads, -1)).transpose(1, 2)
            for side in self.attention["self"].children()
        )
        mixed = nn.functional.scaled_dot_product_attention(
            queries, keys, values, mask[:, None, None]
        )
        states = self.attention["output"](mixed.transpose(1, 2).flatten(2), states)
        return self.output(nn.functional.gelu(self.intermediate["dense"](states)), states)


class SavedBert(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.config = config = SimpleNamespace(**json.loads((folder / CONFIG).read_bytes()))
        width, epsilon = config.hidden_size, config.layer_norm_eps
        self.embeddings = nn.ModuleDict(
            {
                "word_embeddings": nn.Embedding(config.vocab_size, width),
                "position_embeddings": nn.Embedding(config.max_position_embeddings, width),
                "token_type_embeddings": nn.Embedding(config.type_vocab_size, width),
                "LayerNorm": nn.LayerNorm(width, epsilon),
            }
        )
        sizes = {"inner_width": config.intermediate_size, "n_heads": config.num_attention_heads}
        layers = [
            BertLayer(width=width, epsilon=epsilon, **sizes)
            for _ in range(config.num_hidden_layers)
        ]
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(layers)})

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        words, positions, types, norm = self.embeddings.values()
        places = positions.get_parameter("weight")[: input_ids.shape[1]]
        states = norm(words(input_ids) + types.get_parameter("weight")[0] + places)
        for layer in self.encoder["layer"].children():
            states = layer(states, attention_mask)
        return (states,)


class SavedTokenizer:
    """The part of a Hugging Face tokenizer that `SubwordSplitter` uses."""

    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / TOKENIZER_CONFIG).read_bytes())
        self._tokenizer = tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.model_max_length = settings["model_max_length"]
        self.pad_token_id, self.unk_token_id = (
            tokenizer.token_to_id(str(settings.get(name))) for name in ("pad_token", "unk_token")
        )

    def __call__(self, text: str, *, add_special_tokens: bool = True, **_: Any) -> dict[str, Any]:
        encoding = self._tokenizer.encode(text, add_special_tokens=add_special_tokens)
        return {"input_ids": encoding.ids, "special_tokens_mask": encoding.special_tokens_mask}
