"""The two papers' graphs as DGL heterographs, for layers of your own."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor

from sdp_gnn.data_utils.batching.vocabulary import pair_labels
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.graphs import edge_graph as edges
from sdp_gnn.data_utils.graphs.dgl_import import why_not_dgl
from sdp_gnn.data_utils.graphs.graph import Graph, Relation
from sdp_gnn.data_utils.sentence import Sentence

MAX_COMPLETE_WORDS = 200  # a complete edge graph has 4 n³ links


@runtime_checkable
class Encoded(Protocol):
    """The encoder's output, `Words`, as a protocol, because this package cannot import `models`."""

    @property
    def states(self) -> Tensor: ...
    @property
    def lengths(self) -> Tensor: ...


Source = Sentence | Iterable[Sentence] | Encoded


def word_graph(
    source: Source, pairs: Tensor | None = None, *, labels: Sequence[str] | None = None
) -> Any:
    """HOSDP's graph, with a `word` node for each position, including the root.

    In the relation `heads` a word receives messages from its heads, and in `dependents` from its
    dependents. `pairs` is [edges, 3]: sentence, head and dependent. By default it holds the
    sentences' own edges. If `source` is a parser's `Words`, padding gets nodes too, so that the
    nodes match the rows of `states.flatten(0, 1)`. For sentences, the edges of both relations have
    a gold `label`, as the nodes of `edge_graph` do.
    """
    sentences, sizes = _unpacked(source, pairs)
    pairs = _own_pairs(sentences) if pairs is None else pairs
    if isinstance(source, Encoded):
        sizes = torch.full_like(sizes, source.states.shape[1])
    pairs = pairs[pairs[:, 0].argsort(stable=True)]
    roots = sizes.cumsum(0) - sizes  # the first node of each sentence
    heads, dependents = (roots[pairs[:, 0]] + pairs[:, end] for end in (1, 2))
    relations = {"heads": Relation(heads, dependents), "dependents": Relation(dependents, heads)}
    sentence = torch.repeat_interleave(sizes)
    position = torch.arange(len(sentence), device=sizes.device) - roots[sentence]
    graph = Graph("word", len(sentence), relations)
    heterograph = _batched(graph, len(sizes), sentence=sentence, position=position)
    if sentences:
        heterograph.label_names, gold = _gold(sentences, pairs, labels)
        heterograph.edata["label"] = dict.fromkeys(relations, gold)
    return heterograph


def edge_graph(
    source: Source,
    pairs: Tensor | None = None,
    *,
    complete: bool = True,
    relations: Sequence[str] = edges.EDGE_RELATIONS,
    labels: Sequence[str] | None = None,
) -> Any:
    """E-GNN's graph, with a `pair` node for each row of `pairs`.

    `pairs` is [nodes, 3]: sentence, head and dependent. By default it holds all pairs of positions
    or, with `complete=False`, the sentences' own edges. `relations` names the built-in or
    registered relations that join the nodes.

    For sentences, each node has a gold `label`, which is an index into the graph's `label_names`.
    Those are None, for a pair that is no edge, and then `labels`, which by default are the
    sentences' own. So give `labels` if you batch graphs from several calls.
    """
    sentences, lengths = _unpacked(source, pairs)
    n_positions = int(lengths.max())
    if pairs is None and not complete:
        pairs = _own_pairs(sentences)
    if pairs is None:
        if n_positions - 1 > MAX_COMPLETE_WORDS:
            raise SdpError(
                f"A complete edge graph takes sentences of up to {MAX_COMPLETE_WORDS} words, and "
                f"one has {n_positions - 1}. Give the pairs, or complete=False."
            )
        real = torch.arange(n_positions, device=lengths.device) < lengths[:, None]
        pairs = (real[:, :, None] & real[:, None]).nonzero()
    if (pairs[:, 0].diff() < 0).any():
        raise SdpError("The pairs are not in the order of their sentences. Sort them by column 0.")
    sentence, head, dependent = pairs.unbind(1)
    graph = edges.edge_graph(pairs, n_positions=n_positions, relations=relations)
    heterograph = _batched(graph, len(lengths), sentence=sentence, head=head, dependent=dependent)
    if sentences:
        heterograph.label_names, heterograph.ndata["label"] = _gold(sentences, pairs, labels)
    return heterograph


def _unpacked(source: Source, pairs: Tensor | None) -> tuple[list[Sentence], Tensor]:
    """The sentences, of which `Words` hold none, and their lengths with the root.

    For sentences, it also checks that the pairs fit.
    """
    if isinstance(source, Encoded):
        return [], source.lengths
    if not (sentences := [source] if isinstance(source, Sentence) else list(source)):
        raise SdpError("A graph needs a sentence. Give one or more.")
    device = None if pairs is None else pairs.device
    lengths = torch.tensor([len(sentence) + 1 for sentence in sentences], device=device)
    if pairs is not None and not (
        pairs.shape[1:] == (3,)
        and ((pairs >= 0) & (pairs[:, :1] < len(lengths))).all()
        and (pairs[:, 1:] < lengths[pairs[:, :1]]).all()
    ):
        raise SdpError("The pairs do not fit the words. Give rows of sentence, head and dependent.")
    return sentences, lengths


def _own_pairs(sentences: list[Sentence]) -> Tensor:
    if not sentences:
        raise SdpError("A parser's `Words` hold no edges to build a graph from. Pass `pairs`.")
    rows = [(index, *pair) for index, s in enumerate(sentences) for pair in sorted(pair_labels(s))]
    return torch.tensor(rows, dtype=torch.long).view(-1, 3)


def _gold(
    sentences: list[Sentence], pairs: Tensor, labels: Sequence[str] | None
) -> tuple[list[str | None], Tensor]:
    """The names of the classes, and each pair's gold class."""
    gold = {(i, *x): name for i, s in enumerate(sentences) for x, name in pair_labels(s).items()}
    names = [None, *(sorted(set(gold.values())) if labels is None else labels)]
    numbers = {name: number for number, name in enumerate(names)}
    for (index, _, _), name in gold.items():
        if name not in numbers:
            raise SdpError(f"{sentences[index].place}: `labels` lacks {name!r}. Add it.")
    found = [numbers[gold.get(tuple(row))] for row in pairs.tolist()]
    return names, torch.tensor(found, dtype=torch.long, device=pairs.device)


def _batched(graph: Graph, n_sentences: int, **columns: Tensor) -> Any:
    """The DGL graph, with `columns` as its node data and each sentence's numbers of nodes and
    edges, which `dgl.unbatch` and DGL's readouts need."""
    sentence = columns["sentence"]
    if obstacle := why_not_dgl(sentence.device):
        raise SdpError(f"This graph needs DGL, but {obstacle}. `sdp doctor` says more.")
    heterograph = graph.to_dgl()
    heterograph.ndata.update({name: column.contiguous() for name, column in columns.items()})
    heterograph.set_batch_num_nodes(sentence.bincount(minlength=n_sentences))
    heterograph.set_batch_num_edges(
        {
            kind: sentence[graph.relations[kind[1]].targets].bincount(minlength=n_sentences)
            for kind in heterograph.canonical_etypes
        }
    )
    return heterograph
