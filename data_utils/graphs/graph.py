"""A graph with one kind of node and several relations, and HOSDP's graph of words."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

from torch import Tensor

from sdp_gnn.data_utils.graphs.dgl_import import load_dgl

WORD_RELATIONS = ("heads", "dependents")


class Relation(NamedTuple):
    """Messages go from `sources[e]` to `targets[e]`."""

    sources: Tensor
    targets: Tensor


class Graph(NamedTuple):
    node_type: str
    n_nodes: int
    relations: dict[str, Relation]

    def to_dgl(self) -> Any:
        """The same graph as a DGL heterograph, on the same device."""
        dgl, node = load_dgl(), self.node_type
        if not isinstance(dgl, ModuleType):
            raise ImportError(dgl)
        edges = {(node, name, node): tuple(ends) for name, ends in self.relations.items()}
        return dgl.heterograph(edges, num_nodes_dict={node: self.n_nodes})


def endpoints(pairs: Tensor, n_positions: int) -> tuple[Tensor, Tensor]:
    """Where the heads and dependents of `pairs`, [pairs, 3], are in the flattened batch."""
    offsets = pairs[:, 0] * n_positions
    return offsets + pairs[:, 1], offsets + pairs[:, 2]


def word_graph(
    pairs: Tensor, *, n_sentences: int, n_positions: int, relations: Sequence[str] = WORD_RELATIONS
) -> Graph:
    """A graph with a node for each position, joined by the edges of a first-pass parse.

    In the relation `heads` a word receives messages from its heads, and in `dependents` from its
    dependents. `pairs` is [edges, 3]: sentence, head and dependent.
    """
    heads, dependents = endpoints(pairs, n_positions)
    both = {"heads": Relation(heads, dependents), "dependents": Relation(dependents, heads)}
    return Graph("word", n_sentences * n_positions, {name: both[name] for name in relations})
