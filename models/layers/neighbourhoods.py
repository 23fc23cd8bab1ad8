"""Attention from word pairs to their neighbours: over an edge graph, or as matrix products.

Queries, keys and values are [pairs, width]. Each kind of neighbourhood lays out the weights in its
own way, so pass them only to its own `mix`.
"""

import torch
from torch import Tensor
from torch.nn.functional import embedding

from sdp_gnn.data_utils.graphs.edge_graph import DEPENDENT, HEAD, SHARED_ENDS
from sdp_gnn.models.layers.message_passing import Messenger, full_precision

FAR = -1e30  # masks a score; unlike -inf, it gives no NaN if a whole row is masked
# Scores are raised to at most this far below the best, where they still add nothing to a sum. ONNX
# Runtime's softmax turns much lower ones into denormal numbers, which are slow on Intel CPUs.
NEGLIGIBLE = 50.0


class GraphNeighbourhood:
    """Attention among any set of pairs, by message passing over their edge graph."""

    def __init__(self, messenger: Messenger) -> None:
        self.messenger = messenger

    def weights(self, relation: str, queries: Tensor, keys: Tensor) -> Tensor:
        """α: the softmax of query · key over each pair's neighbours in one relation."""
        return self.messenger.softmax(relation, self.messenger.dot(relation, keys, queries))

    def mix(self, relation: str, weights: Tensor, values: Tensor) -> Tensor:
        """Σ α · value"""
        return self.messenger.sum(relation, values, weights)


class CandidateNeighbourhood:
    """Attention among any set of pairs, as dense masked attention within each sentence. Exports use
    it, because ONNX can express it.

    pairs: [pairs, 3], sorted by sentence. K is the most pairs that a sentence has.
    """

    def __init__(self, pairs: Tensor, word_mask: Tensor, *, include_self: bool) -> None:
        n_sentences, n_positions = word_mask.shape
        sentences = torch.arange(n_sentences)[:, None]
        counts = (pairs[:, 0] == sentences).long().sum(1, keepdim=True)
        places = torch.arange(counts.max())  # type: ignore[call-overload]
        real = places < counts  # [sentences, K]
        self._slots = (counts.cumsum(0) - counts + places) * real  # their rows in `pairs`
        self._rows = real.flatten().nonzero()[:, 0]
        ends = {end: pairs[:, 1 + end][self._slots] for end in (HEAD, DEPENDENT)}
        self._pivots = {end: sentences * n_positions + words for end, words in ends.items()}
        # [sentences * N, K]: 1 where the word is that end of the pair
        self._meets = {
            end: (words.masked_fill(~real, -1)[:, None] == torch.arange(n_positions)[:, None])
            .flatten(0, 1)
            .float()
            for end, words in ends.items()
        }
        self._itself = (places[:, None] != places).float() * FAR if include_self else None

    def weights(self, relation: str, queries: Tensor, keys: Tensor) -> Tensor:
        own, other = SHARED_ENDS[relation]
        mask = embedding(self._pivots[own], (1 - self._meets[other]) * FAR)  # [sentences, K, K]
        if self._itself is not None:
            mask = torch.maximum(mask, self._itself)
        scores = queries[self._slots] @ keys[self._slots].transpose(1, 2) + mask
        return scores.maximum((scores.amax(-1) - NEGLIGIBLE)[..., None]).softmax(-1)

    def mix(self, relation: str, weights: Tensor, values: Tensor) -> Tensor:
        own, other = SHARED_ENDS[relation]
        mixed = weights @ values[self._slots]
        if own != other and self._itself is None:  # a pair may have no neighbour
            mixed = mixed * embedding(self._pivots[own], self._meets[other].amax(1, keepdim=True))
        return mixed.flatten(0, 1).index_select(0, self._rows)


class CompleteNeighbourhood:
    """Attention among all pairs, flattened from [sentences, head, dependent], with no edge graph.

    The pairs that meet at a pivot word are its row, where it is the head, or its column. So each
    relation is ordinary attention from a row or column to a row or column, batched over pivots.
    """

    def __init__(self, word_mask: Tensor, *, include_self: bool) -> None:
        self._padding = ~word_mask[:, None, None, :]
        self._shape = (*word_mask.shape, word_mask.shape[1])
        self._include_self = include_self

    def weights(self, relation: str, queries: Tensor, keys: Tensor) -> Tensor:
        own, other = SHARED_ENDS[relation]
        queries = self._by_pivot(queries, own)
        with torch.autocast(queries.device.type, enabled=False):
            scores = queries @ self._by_pivot(keys, other).mT  # [sentences, pivot, N, N]
        scores = scores.masked_fill(self._padding, -torch.inf)
        if self._include_self and own != other:
            itself = (queries * self._by_pivot(keys, own)).sum(-1)
            # A pair (i, i) is among its neighbours already.
            diagonal = torch.eye(self._shape[1], dtype=torch.bool, device=scores.device)
            scores = torch.cat([scores, itself.masked_fill(diagonal, -torch.inf)[..., None]], -1)
        return scores.softmax(-1)

    def mix(self, relation: str, weights: Tensor, values: Tensor) -> Tensor:
        own, other = SHARED_ENDS[relation]
        n_positions = self._shape[1]
        with torch.autocast(values.device.type, enabled=False):
            mixed = weights[..., :n_positions] @ self._by_pivot(values, other)
        if weights.shape[-1] > n_positions:
            mixed = mixed + weights[..., n_positions:] * self._by_pivot(values, own)
        return (mixed.transpose(1, 2) if own == DEPENDENT else mixed).flatten(0, 2)

    def _by_pivot(self, pairs: Tensor, end: int) -> Tensor:
        grid = full_precision(pairs).unflatten(0, self._shape)
        return grid.transpose(1, 2) if end == DEPENDENT else grid


Neighbourhood = GraphNeighbourhood | CandidateNeighbourhood | CompleteNeighbourhood
