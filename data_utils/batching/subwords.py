"""Words as a transformer's subwords, in overlapping windows."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from sdp_gnn.data_utils.batching.batch import Subwords, integers, pad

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
        windows, bounds, words = [], [], []
        sizes: list[int] = []
        for index, forms in enumerate(sentences):
            pieces = list(map(self.split, forms))
            ids = list(chain.from_iterable(pieces))
            sizes += map(len, pieces)
            words.append(index * n_positions + 1 + np.arange(len(forms), dtype=np.int64))
            for start, owned in overlapping_windows(len(ids), self._span):
                windows.append(self._prefix + ids[start : start + self._span] + self._suffix)
                bounds.append([owned.start - start, owned.stop - start, len(windows[-1])])
        firsts, stops, widths = integers(bounds).T[..., None]
        places = np.arange(widths.max()) - len(self._prefix)
        return Subwords(
            ids=pad(list(map(integers, windows)), self._pad),
            mask=np.arange(widths.max()) < widths,
            sources=np.flatnonzero((firsts <= places) & (places < stops)).astype(np.int64),
            targets=np.concatenate(words).repeat(sizes),
            shares=(1 / np.repeat(sizes, sizes)).astype(np.float32),
        )


def overlapping_windows(length: int, span: int) -> list[tuple[int, range]]:
    """Cover `length` subwords with windows of `span` subwords that overlap by half.

    Returns each window's start, and the positions that are nearer its centre than any other's.
    """
    starts = [*range(0, length - span, max(span // 2, 1)), max(length - span, 0)]
    borders = [(left + right + span) // 2 for left, right in pairwise(starts)]
    owned = [range(first, last) for first, last in pairwise([0, *borders, length])]
    return list(zip(starts, owned, strict=True))
