"""Exporting a model as separate graphs for the transformer, the rest of the encoder and each
head."""

from functools import partial
from typing import Any

import numpy as np
import onnx
import torch

from sdp_gnn.data_utils.batching.batch import Batch, EdgeScores, Subwords
from sdp_gnn.data_utils.errors import SdpError, first_line
from sdp_gnn.models.config import ModelConfig
from sdp_gnn.models.devices import to_device
from sdp_gnn.models.export.checking import SAMPLE, check, sample_batch
from sdp_gnn.models.export.editing import Tensors, finish, split, trace
from sdp_gnn.models.export.integers import find_factors, use_integers
from sdp_gnn.models.export.transformer import trace_transformer
from sdp_gnn.models.layers.output import OutputLayer, Words
from sdp_gnn.models.network import Network
from sdp_gnn.models.pipeline.model import Model
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.storage.files import Stored
from sdp_gnn.models.storage.manifest import ENCODER, MANIFEST, TRANSFORMER, Manifest, encoder_inputs
from sdp_gnn.models.storage.quantisation import compress, expand

MIN_TORCH = "2.6"
EXPORTABLE = ("biaffine", "egnn-pruned")
MAX_CANDIDATES_PER_WORD = 8  # the export's attention is dense: 268 MB a matrix at 1,024 words


def export(stored: Stored, *, place: str) -> Stored:
    """Round the model's weights, add its ONNX graphs, and check their scores against torch's."""
    if torch.__version__ < MIN_TORCH:
        raise SdpError(
            f"Exporting needs torch {MIN_TORCH} or later. Upgrade it, or export elsewhere."
        )
    if stored.description.graphs and (obstacle := _obstacle(stored.description.config)):
        raise SdpError(
            f"{place}: {obstacle}. Use the model without exporting it, or as the --teacher of one "
            "that can be exported."
        )
    model = Model.restore(stored._replace(exported={}), Placement("cpu", "torch"), place=place)
    try:
        graphs, heads = _trace(model.network.eval(), sample_batch(model, SAMPLE))
    except RuntimeError as error:
        reason = first_line(error)[:200]
        raise SdpError(
            f"{place}: ONNX cannot express this model ({reason}). Use it without exporting it."
        ) from error
    floats = expand(stored.weights)
    each = (find_factors(own, floats, is_padded=x != TRANSFORMER) for x, own in graphs.items())
    factors = sorted(set().union(*each))
    weights = compress(stored.weights, factors=factors)
    files, manifest = {}, Manifest({}, heads, factors)
    for name, graph in graphs.items():
        use_integers(graph, weights, factors)
        files[name], manifest.weights[name] = finish(graph, weights)
    exported = Stored(stored.description, weights, files | {MANIFEST: manifest.to_bytes()})
    check(exported, place=place)
    return exported


def _obstacle(config: ModelConfig) -> str | None:
    if config.parser not in EXPORTABLE:
        return f"the parser {config.parser} cannot be exported, only {' and '.join(EXPORTABLE)}"
    if own := config.plugin_relations:
        return f"the relation '{own[0]}' is a plug-in, and only E-GNN's own four can be exported"
    if config.parser == "egnn-pruned" and config.egnn.candidates_per_word > MAX_CANDIDATES_PER_WORD:
        return f"an export takes only egnn.candidates_per_word up to {MAX_CANDIDATES_PER_WORD}"
    return None


def _trace(
    network: Network, batch: Batch
) -> tuple[dict[str, onnx.ModelProto], dict[str, list[str]]]:
    """The graphs by file name, and each head's file names. The network is unusable afterwards."""
    graphs, heads, inputs = {}, {}, encoder_inputs(batch)
    with torch.no_grad():
        if network.encoder.transformer and batch.subwords:
            own, ids = network.encoder.transformer.network, inputs["ids"]
            graphs[TRANSFORMER] = trace_transformer(network, own, batch.subwords)
            inputs["subword_states"] = np.zeros((*ids.shape, own.config.hidden_size), np.float32)
        graphs[ENCODER] = trace(network, partial(_encode, network), inputs)
        states = _encode(network, to_device(inputs, network.device))["states"].numpy()
    words = {"states": states, "lengths": batch.lengths}
    pairs = np.array([[0, 0, 1], [0, 1, 2], [1, 2, 1], [1, 1, 2], [1, 0, 2]], dtype=np.int64)
    for index, name in enumerate(network.heads):
        layer = network.output(name)
        graph = trace(network, partial(_predict, layer), words | {"pairs": pairs})
        has_labels = any(output.name == "labels" for output in graph.graph.output)
        parts = split(graph, early=set(words), late="pairs") if has_labels else [graph]
        heads[name] = [f"head-{index}.onnx", f"head-{index}-labels.onnx"][: len(parts)]
        graphs.update(zip(heads[name], parts, strict=True))
    return graphs, heads


def _encode(network: Network, inputs: Tensors) -> Tensors:
    fields: dict[str, Any] = {name: inputs.get(name) for name in Batch._fields}
    fields["subwords"] = Subwords(*map(inputs.get, Subwords._fields))
    if words := network.encoder.transformer:  # it has a graph of its own
        words.network.forward = lambda **_: (inputs["subword_states"],)
    return {"states": network.encoder(Batch(**fields))}


def _predict(layer: OutputLayer, inputs: Tensors) -> Tensors:
    scores = layer.predict(Words(inputs["states"], inputs["lengths"]))
    if not isinstance(scores, EdgeScores):
        return {"scores": scores}
    outputs = scores._asdict() | {"labels": scores.labels(inputs["pairs"])}
    return {name: tensor for name, tensor in outputs.items() if tensor is not None}
