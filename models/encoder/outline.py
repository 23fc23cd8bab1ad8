"""A transformer's outline: its configuration and tokenizer, without weights or torch."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sdp_gnn.data_utils.batching.subwords import SubwordSplitter

CONFIG, TOKENIZER, TOKENIZER_CONFIG = "config.json", "tokenizer.json", "tokenizer_config.json"
OFFLINE = {"local_files_only": True, "trust_remote_code": False}


@dataclass(frozen=True)
class Outline:
    files: Mapping[str, bytes]  # as `save_pretrained` wrote them

    @cached_property
    def config(self) -> dict[str, Any]:
        return json.loads(self.files[CONFIG])

    @cached_property
    def tokenizer(self) -> Any:
        if TOKENIZER in self.files:
            return _Tokenizer(self.files)
        # Without a vocabulary, `transformers` makes a tokenizer to which every word is unknown.
        if not any(name.endswith((".model", ".txt", ".codes")) for name in self.files):
            raise ValueError(f"{TOKENIZER} is missing")
        with self.as_folder() as folder:
            return import_transformers().AutoTokenizer.from_pretrained(folder, **OFFLINE)

    def splitter(self, window: int) -> SubwordSplitter:
        # RoBERTa's position table has two rows that it cannot use.
        sizes = (self.config.get(key) for key in ("max_position_embeddings", "n_positions"))
        positions = [size - 2 for size in sizes if size and size > 0]
        return SubwordSplitter(
            self.tokenizer, window=min(window, *positions, self.tokenizer.model_max_length)
        )

    @contextmanager
    def as_folder(self) -> Iterator[str]:
        with TemporaryDirectory() as folder:
            for name, content in self.files.items():
                Path(folder, name).write_bytes(content)
            yield folder


class _Tokenizer:
    """What `SubwordSplitter` uses of a Hugging Face tokenizer, without importing `transformers`."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        from tokenizers import Tokenizer

        settings = json.loads(files[TOKENIZER_CONFIG])
        self._tokenizer = tokenizer = Tokenizer.from_buffer(files[TOKENIZER])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = bool(settings.get("split_special_tokens"))
        self.model_max_length = settings["model_max_length"]
        self.pad_token_id, self.unk_token_id = (
            tokenizer.token_to_id(str(settings.get(name))) for name in ("pad_token", "unk_token")
        )

    def __call__(self, text: str, *, add_special_tokens: bool = True, **_: Any) -> dict[str, Any]:
        encoding = self._tokenizer.encode(text, add_special_tokens=add_special_tokens)
        return {"input_ids": encoding.ids, "special_tokens_mask": encoding.special_tokens_mask}


def import_transformers() -> Any:
    os.environ.setdefault("USE_TF", "0")  # conda's DGL brings TensorFlow, which need not load
    import transformers  # imported here because it takes seconds, and many models do not need it

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
