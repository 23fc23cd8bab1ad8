"""A batch of sentences as arrays. N is the longest sentence's length plus one, for the root."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sdp_gnn.data_utils.sentence import Sentence

Array = Any  # a numpy array, or a tensor once the batch has been handed to a torch network

IGNORED = -100  # a target that `cross_entropy` ignores


class Subwords(NamedTuple):
    ids: Array  # [windows, width]
    mask: Array  # [windows, width], false on padding
    sources: Array  # [subwords], where each one's state is in the flattened windows
    targets: Array  # [subwords], where its word is in the flattened batch
    shares: Array  # [subwords], 1 / the number of subwords in its word


class FirstPass(NamedTuple):
    """The edges of another parser, which HOSDP refines."""

    pairs: Array  # [edges, 3]: sentence, head, dependent
    labels: Array  # [edges]; a label that the head does not know has the number after its last

    def take(self, rows: Array) -> "FirstPass":
        return FirstPass(*(column[rows] for column in self))


class Batch(NamedTuple):
    """What a parser may read. It holds no gold annotation, so no parse can depend on that."""

    lengths: Array  # [sentences], with the root
    words: Array  # [sentences, N]; the next four fields have this shape too
    tags: Array
    lemmas: Array
    vectors: Array
    spelling_rows: Array
    spellings: Array  # [distinct forms, characters]
    subwords: Subwords | None
    first_pass: FirstPass | None


class Counts(NamedTuple):
    """The numbers by which summed losses are divided.

    They count a whole update, so that splitting it into several batches does not change the loss.
    """

    words: int
    pairs: int
    edges: int


class Gold(NamedTuple):
    """The edges that a parser should find."""

    pairs: Array  # [edges, 3]: sentence, head, dependent
    labels: Array  # [edges]
    counts: Counts


def integers(values: Sequence[Any]) -> np.ndarray:
    """An int64 array. Torch and ONNX need that type, which is not numpy's default everywhere."""
    return np.array(values, dtype=np.int64)


def pad(arrays: Sequence[np.ndarray], value: float) -> np.ndarray:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    padded = np.full(shape, value, dtype=arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded


def join(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Concatenate one table for each sentence, adding the sentence's index as the first column."""
    sentences = np.repeat(np.arange(len(tables), dtype=np.int64), [len(t) for t in tables])
    return np.column_stack([sentences, np.concatenate(tables)])


class EdgeScores(NamedTuple):
    logits: Array  # [sentences, head, dependent]: the log-odds of an edge
    labels: Callable[[Array], Array]  # from [pairs, 3] to scores, [pairs, labels]
    candidates: Array | None = None  # [pairs, 3], if the parser looks at only some


class Split(NamedTuple):
    """Gold sentences, with their first-pass graphs where a parser is given those."""

    sentences: Sequence[Sentence]
    first_pass: Sequence[Sentence] | None = None

    def take(self, indices: Sequence[int]) -> "Split":
        first_pass = self.first_pass and [self.first_pass[index] for index in indices]
        return Split([self.sentences[index] for index in indices], first_pass)
