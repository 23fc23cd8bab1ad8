"""Words as a transformer's subwords, in overlapping windows."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from sdp_gnn.data_utils.batching.batch import Subwords, integers

MAX_PER_WORD = 16


class SubwordSplitter:
    """Wraps a Hugging Face tokenizer. `window` counts the special tokens too."""

    def __init__(self, tokenizer: Any, *, window: int) -> None:
        self.tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._prefix = ids[: special.index(0)]
        self._suffix = ids[len(ids) - special[::-1].index(0) :]
        self._span = window - len(self._prefix) - len(self._suffix)
        self._pad = tokenizer.pad_token_id or 0
        self.split = lru_cache(maxsize=100_000)(self._split)

    def _split(self, form: str) -> list[int]:
        # The space makes byte-level tokenizers, such as RoBERTa's, see the start of a word.
        ids = self.tokenizer(" " + form[:200], add_special_tokens=False)["input_ids"]
        return ids[:MAX_PER_WORD] or [self.tokenizer.unk_token_id or 0]

    def collate(self, sentences: Sequence[Sequence[str]], *, n_positions: int) -> Subwords:
        """Cut the sentences' subwords into windows, and map each subword back to its word.

        A subword that is in several windows takes its state from the one in which it is most
        central.
        """
        windows: list[list[int]] = []
        rows: list[int] = []
        columns: list[int] = []
        targets: list[int] = []
        shares: list[float] = []
        for index, forms in enumerate(sentences):
            ids: list[int] = []
            for position, form in enumerate(forms, start=index * n_positions + 1):
                pieces = self.split(form)
                ids += pieces
                targets += [position] * len(pieces)
                shares += [1 / len(pieces)] * len(pieces)
            for start, owned in overlapping_windows(len(ids), self._span):
                rows += [len(windows)] * len(owned)
                columns += [len(self._prefix) + place - start for place in owned]
                windows.append(self._prefix + ids[start : start + self._span] + self._suffix)
        width = max(map(len, windows))
        return Subwords(
            ids=integers([window + [self._pad] * (width - len(window)) for window in windows]),
            mask=np.arange(width) < integers([[len(window)] for window in windows]),
            sources=integers(rows) * width + integers(columns),
            targets=integers(targets),
            shares=np.array(shares, dtype=np.float32),
        )


def overlapping_windows(length: int, span: int) -> list[tuple[int, range]]:
    """Cover `length` subwords with windows of `span` subwords that overlap by half.

    Returns each window's start, and the positions that are nearer its centre than any other's.
    """
    starts = [*range(0, length - span, max(span // 2, 1)), max(length - span, 0)]
    borders = [(left + right + span) // 2 for left, right in pairwise(starts)]
    owned = [range(first, last) for first, last in pairwise([0, *borders, length])]
    return list(zip(starts, owned, strict=True))
