"""Passing messages over a graph: by DGL, or by plain torch where DGL cannot.

Both work in float32 at least: DGL's softmax is wrong in bfloat16 on a CPU. They use no operation
that autocast lowers, so the inputs' precision holds.
"""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.data_utils.graphs.dgl_import import load_dgl, why_not_dgl
from sdp_gnn.data_utils.graphs.graph import Graph, Relation

logger = logging.getLogger(__name__)

MAX_MESSAGE_FLOATS = 2**24


def full_precision(tensor: Tensor) -> Tensor:
    # Skip a conversion that changes nothing: an ONNX export would keep it, and copy the tensor.
    dtype = torch.promote_types(tensor.dtype, torch.float32)
    return tensor if tensor.dtype == dtype else tensor.to(dtype)


class Messenger:
    """The operations in plain torch. Node tensors are [nodes, ..., width], and scores and weights
    are [edges, ..., 1]."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def dot(self, relation: str, sources: Tensor, targets: Tensor) -> Tensor:
        """For each edge, the inner product of its two ends."""
        starts, ends = self.graph.relations[relation]
        products = [
            (_rows(sources, starts[part]) * _rows(targets, ends[part])).sum(-1, keepdim=True)
            for part in _parts(len(starts), sources)
        ]
        return torch.cat(products)

    def add(self, relation: str, sources: Tensor, targets: Tensor) -> Tensor:
        """For each edge, the sum of its two ends."""
        starts, ends = self.graph.relations[relation]
        return _rows(sources, starts) + _rows(targets, ends)

    def softmax(self, relation: str, scores: Tensor) -> Tensor:
        """Normalise over each node's incoming edges of this relation alone."""
        ends, scores = self.graph.relations[relation].targets, full_precision(scores)
        zeros = scores.new_zeros(self.graph.n_nodes, *scores.shape[1:])
        index = ends.view(-1, *[1] * (scores.dim() - 1)).expand_as(scores)
        peaks = zeros.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
        powers = (scores - _rows(peaks, ends)).exp()
        return powers / _rows(zeros.index_add(0, ends, powers), ends)

    def sum(self, relation: str, values: Tensor, weights: Tensor | None = None) -> Tensor:
        """For each node, the weighted sum of its neighbours' values; zero if it has none."""
        starts, ends = self.graph.relations[relation]
        total = torch.zeros_like(full_precision(values), memory_format=torch.contiguous_format)
        for part in _parts(len(starts), values):
            messages = _rows(values, starts[part])
            weighted = messages if weights is None else messages * weights[part]
            total.index_add_(0, ends[part], weighted)
        return total


class DglMessenger(Messenger):
    """The same operations in DGL's kernels."""

    def __init__(self, graph: Graph, heterograph: Any = None) -> None:
        """`heterograph` is the same graph in DGL, if the caller has it already."""
        super().__init__(graph)
        dgl: Any = load_dgl()
        if heterograph is None and graph.relations:
            heterograph = graph.to_dgl()
        self._ops = dgl.ops
        # A softmax over the whole heterograph would normalise across relations.
        self._slices = {name: heterograph[name] for name in graph.relations}

    def dot(self, relation: str, sources: Tensor, targets: Tensor) -> Tensor:
        return self._run(self._ops.u_dot_v, relation, sources, targets)

    def add(self, relation: str, sources: Tensor, targets: Tensor) -> Tensor:
        return self._run(self._ops.u_add_v, relation, sources, targets)

    def softmax(self, relation: str, scores: Tensor) -> Tensor:
        return self._run(self._ops.edge_softmax, relation, scores) if len(scores) else scores

    def sum(self, relation: str, values: Tensor, weights: Tensor | None = None) -> Tensor:
        if weights is None:
            return self._run(self._ops.copy_u_sum, relation, values)
        return self._run(self._ops.u_mul_e_sum, relation, values, weights)

    def _run(self, operation: Any, relation: str, *tensors: Tensor) -> Tensor:
        with torch.autocast(tensors[0].device.type, enabled=False):
            return operation(self._slices[relation], *map(full_precision, tensors))


def _rows(tensor: Tensor, index: Tensor) -> Tensor:
    return full_precision(tensor).index_select(0, index)


def _parts(n_edges: int, nodes: Tensor) -> Iterator[slice]:
    """Cut the edges into slices whose messages fit in memory. No edges give one empty slice."""
    step = max(MAX_MESSAGE_FLOATS // nodes.shape[1:].numel(), 1)
    return (slice(start, start + step) for start in range(0, max(n_edges, 1), step))


def messenger_for(graph: Any, relations: Sequence[str]) -> Messenger:
    """The messenger over these relations of a DGL heterograph. A parser passes its own messenger,
    which also works where DGL does not."""
    if isinstance(graph, Messenger):
        return graph
    if missing := [name for name in relations if name not in graph.etypes]:
        raise SdpError(
            f"The graph has no relation '{missing[0]}', only {', '.join(graph.etypes)}. Name the "
            "layer's relations with relations=[...]."
        )
    ends = (graph.to_canonical_etype(name)[::2] for name in relations)
    kind, *others = sorted({end for both in ends for end in both}) or graph.ntypes[:1]
    if others:
        raise SdpError(f"The relations join {kind} and {others[0]} nodes. Give those of one type.")
    edges = {name: Relation(*graph.edges(etype=name)) for name in relations}
    return DglMessenger(Graph(kind, graph.num_nodes(kind), edges), graph)


MESSENGERS: dict[str, type[Messenger]] = {"dgl": DglMessenger, "torch": Messenger}
KERNELS = ("auto", *MESSENGERS)


@cache
def choose_kernel(name: str, device: torch.device) -> str:
    """`auto` is DGL wherever the installed DGL supports the device."""
    if name == "onnx":
        raise SdpError(
            "The ONNX back end only parses. Train with --backend auto, and then run `sdp export`."
        )
    check_name("back end", name, KERNELS)
    if name == "torch":
        return name
    obstacle = why_not_dgl(device)
    if obstacle is None:
        return "dgl"
    if name == "dgl":
        raise SdpError(f"The DGL back end was asked for, but {obstacle}. Use --backend auto.")
    logger.info("Messages pass by the torch back end, since %s.", obstacle)
    return "torch"
