"""Tracing a torch function to an ONNX graph, splitting a graph in two, and serialising it."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping
from copy import copy, deepcopy
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from sdp_gnn.models.devices import to_device
from sdp_gnn.models.runtimes.exported import graph_array
from sdp_gnn.models.storage.files import WEIGHTS
from sdp_gnn.models.storage.manifest import LEVELS

OPSET = 20  # the first that has a Gelu operator
Tensors = dict[str, Tensor]
Function = Callable[[Tensors], Tensors]


def trace(network: nn.Module, function: Function, sample: dict[str, np.ndarray]) -> onnx.ModelProto:
    """Trace a function of the network. Every axis of an input may vary, and the weights become
    inputs too, under the names that they are saved with."""
    inputs, content = to_device(sample, torch.device("cpu")), io.BytesIO()
    module: Any = copy(network)  # it shares the weights
    module.forward = lambda *x: tuple(function(dict(zip(inputs, x, strict=True))).values())
    # The tracer warns about every size that it may have made a constant. `checking` tests for that.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            content,  # type: ignore[arg-type]
            dynamo=False,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
            opset_version=OPSET,
            input_names=list(inputs),
            output_names=list(function(inputs)),
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in range(tensor.dim())}
                for name, tensor in inputs.items()
            },
        )
    model = onnx.load_from_string(content.getvalue())
    for value in model.graph.output:
        value.type.tensor_type.ClearField("shape")
    return model


def split(model: onnx.ModelProto, *, early: set[str], late: str) -> tuple[onnx.ModelProto, ...]:
    """Split a graph in two: the part that needs only the `early` inputs, and the part that needs
    the `late` one. The first graph also outputs every value that the second takes from it."""
    graph = model.graph
    waiting = descendants(graph, {late})
    ready = descendants(graph, early) - waiting - early
    used = (name for node in graph.node if waiting.intersection(node.output) for name in node.input)
    types = {
        value.name: value for value in onnx.shape_inference.infer_shapes(model).graph.value_info
    }
    passed = [
        helper.make_tensor_value_info(name, types[name].type.tensor_type.elem_type, None)
        for name in sorted(ready.intersection(used) & types.keys())
    ]
    first, second = deepcopy(model), deepcopy(model)
    refill(first.graph.output, [*(v for v in graph.output if v.name not in waiting), *passed])
    refill(second.graph.output, [value for value in graph.output if value.name in waiting])
    second.graph.input.extend(passed)
    return first, second


def finish(model: onnx.ModelProto, weights: Mapping[str, np.ndarray]) -> tuple[bytes, list[str]]:
    """Drop the nodes that no output needs, and mark the weights as external data. Returns the
    serialised graph and the names of the weights that it must be given."""
    graph = model.graph
    given = {value.name for value in graph.input}
    _merge_twins(graph, given)
    needed, nodes = {value.name for value in graph.output}, []
    for node in reversed(graph.node):
        if needed.intersection(node.output) - given:
            needed.update(name for each in _with_body(node) for name in each.input if name)
            node.ClearField("name")
            nodes.append(node)
    refill(graph.node, nodes[::-1])
    names = sorted(name for name in needed if name.removesuffix(LEVELS) in weights)
    for name in names:
        array = graph_array(name, weights)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = graph.initializer.add(name=name, data_type=kind, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=WEIGHTS)
    refill(graph.input, [value for value in graph.input if value.name in needed - set(names)])
    graph.ClearField("value_info")
    return model.SerializeToString(), names


def _merge_twins(graph: onnx.GraphProto, given: set[str]) -> None:
    """Make nodes read from the first of several equal ones, since every node slows loading."""
    firsts: dict[Any, onnx.NodeProto] = {}
    names: dict[str, str] = {}
    for node in graph.node:
        for each in _with_body(node):
            each.input[:] = [x if not x or x in given else names.get(x, x) for x in each.input]
        key = node.op_type, *node.input, *(each.SerializeToString() for each in node.attribute)
        names.update(zip(node.output, firsts.setdefault(key, node).output, strict=True))


def _with_body(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    return [node, *(inner for attribute in node.attribute for inner in attribute.g.node)]


def descendants(graph: onnx.GraphProto, names: set[str]) -> set[str]:
    found = set(names)
    for node in graph.node:
        if found.intersection(node.input):
            found.update(node.output)
    return found


def refill(field: Any, items: Iterable[Any]) -> None:
    copies = deepcopy(list(items))
    del field[:]
    field.extend(copies)
