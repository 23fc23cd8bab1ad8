"""A transformer's graph, which needs no mask, because the ONNX runtime never pads a window."""

from typing import Any

import onnx
import torch
from torch import Tensor, nn

from sdp_gnn.data_utils.batching.batch import Subwords
from sdp_gnn.models.export.editing import Tensors, trace
from sdp_gnn.models.runtimes.exported import packed_windows


def trace_transformer(owner: nn.Module, network: Any, sample: Subwords) -> onnx.ModelProto:
    """BERT takes all the windows of a batch at once, and so reads its weights once. Any other
    family takes the windows of one width at a time."""
    config = network.config
    is_absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    is_bert = config.model_type == "bert" and is_absolute and not config.is_decoder

    def run(inputs: Tensors) -> Tensors:
        states = _bert(network, **inputs) if is_bert else network(input_ids=inputs["ids"])[0]
        return {"subword_states": states}

    return trace(owner, run, packed_windows(sample)[0] if is_bert else {"ids": sample.ids})


def _bert(network: Any, ids: Tensor, positions: Tensor, groups: Tensor) -> Tensor:
    tables = network.embeddings
    states = tables.word_embeddings(ids) + tables.token_type_embeddings.weight[0]
    states = tables.LayerNorm(states + tables.position_embeddings(positions))[None]
    for layer in network.encoder.layer:
        own = layer.attention.self
        # The keys' bias would add the same to all of a query's scores, and cancel in the softmax.
        keys, size = nn.functional.linear(states, own.key.weight), own.attention_head_size
        mixed = _attend(own.query(states), keys, own.value(states), groups, size)
        states = layer.feed_forward_chunk(layer.attention.output(mixed, states))
    return states


@torch.jit.script_if_tracing  # a trace would unroll the loop
def _attend(queries: Tensor, keys: Tensor, values: Tensor, groups: Tensor, size: int) -> Tensor:
    """Attention within each window, among [1, subwords, heads * size]."""
    mixed, scale = [], size**-0.5
    for index in range(groups.size(0)):
        start, end, width = groups[index].unbind()
        rows = torch.arange(int(start), int(end))
        q = queries.index_select(1, rows).view(int(width), -1, size)  # windows * heads in between
        k, v = keys.index_select(1, rows).view_as(q), values.index_select(1, rows).view_as(q)
        weights = (q.transpose(0, 1) @ k.permute(1, 2, 0) * scale).softmax(-1)
        mixed.append((weights @ v.transpose(0, 1)).transpose(0, 1).reshape(-1))
    return torch.cat(mixed).view_as(values)
