"""Grouping sentences of similar length under a budget."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from sdp_gnn.data_utils.batching.featurizer import Example
from sdp_gnn.data_utils.sentence import MAX_WORDS

# The cost of one sentence, given the number of words and the `size` that it is padded to.
Cost = Callable[[int, int], float]


def pack(
    examples: Sequence[Example], order: Iterable[int], *, cost: Cost, budget: float
) -> list[list[int]]:
    """Cut `order` into consecutive batches whose cost, padding included, is within the budget.

    An example that exceeds the budget by itself gets a batch of its own.
    """
    runs: list[list[int]] = []
    n_words = size = 0
    for index in order:
        example = examples[index]
        n_words, size = max(n_words, len(example)), max(size, example.size)
        if runs and (len(runs[-1]) + 1) * cost(n_words, size) <= budget:
            runs[-1].append(index)
        else:
            runs.append([index])
            n_words, size = len(example), example.size
    return runs


def by_length(examples: Sequence[Example], indices: Iterable[int]) -> list[int]:
    return sorted(indices, key=lambda index: (examples[index].size, len(examples[index])))


def parsing_batches(examples: Sequence[Example], *, share: Cost) -> list[list[int]]:
    """Batches without the examples that are empty or too long. `share` is a fraction of a batch."""
    parsable = (index for index, example in enumerate(examples) if 0 < len(example) <= MAX_WORDS)
    return pack(examples, by_length(examples, parsable), cost=share, budget=1)


def shuffled_batches(examples: Sequence[Example], *, n_tokens: int, seed: str) -> list[list[int]]:
    """An epoch's batches. The seed changes their members and order, but never their number."""
    random = Random(seed)
    order = by_length(examples, random.sample(range(len(examples)), len(examples)))
    batches = pack(examples, order, cost=lambda _, size: size, budget=n_tokens)
    random.shuffle(batches)
    return batches
