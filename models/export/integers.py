"""Rewriting a graph to compute directly with the rounded weights that a model stores, and to avoid
the operators that ONNX Runtime computes one number at a time."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sdp_gnn.models.export.editing import descendants, refill
from sdp_gnn.models.storage.manifest import LEVELS
from sdp_gnn.models.storage.quantisation import MIN_BYTE_SIZE, SCALES

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operators
ZERO = 128  # the unsigned byte that stands for 0
TINY = 1e-10  # the peak of a row of zeros
MIN_OWN_FACTOR = 2**15  # outside the transformer, a smaller matrix is as fast in floats
_SUMS = ("MatMul", "Einsum", "Softmax", "LogSoftmax", "ReduceSum", "ReduceMean", "ReduceLogSumExp")


def find_factors(
    model: onnx.ModelProto, weights: Mapping[str, np.ndarray], *, is_padded: bool = False
) -> set[str]:
    """The matrices of the linear layers that are to be multiplied in integers.

    In a graph that `is_padded`, the last bits of a sum over words depend on the batch. Rounding
    would magnify that, so the layers that follow such a sum stay in floats.
    """
    layers = _linear_layers(model.graph)
    sums = (node for node in model.graph.node if is_padded and node.op_type in _SUMS)
    inexact = descendants(model.graph, {node.output[0] for node in sums} - layers.keys())
    names = {name for _, name in layers.values() if name in weights}
    names -= {name for inputs, name in layers.values() if inputs in inexact}
    least = MIN_OWN_FACTOR if is_padded else MIN_BYTE_SIZE
    return {name for name in names if weights[name].size >= least}


def use_integers(
    model: onnx.ModelProto, weights: Mapping[str, np.ndarray], factors: Container[str]
) -> None:
    """Multiply by the matrices in `factors` in 8-bit integers, and make each rounded embedding
    table expand only the rows that are looked up."""
    layers, writer = _linear_layers(model.graph), _Writer(weights)
    sources = {node.output[0]: node.input[0] for node in model.graph.node if node.input}
    for node in model.graph.node:
        inputs, name = layers.get(node.output[0], ("", ""))
        indices = sources.get(node.input[1], "") if node.input[1:] else ""
        takes_rows = node.op_type == "Gather" and not any(axis.i for axis in node.attribute)
        if name in factors:
            writer.product(inputs, name, output=node.output[0])
        elif takes_rows and node.input[0] + SCALES in weights:
            writer.lookup(node.input[1], node.input[0], output=node.output[0])
        elif node.op_type == "ScatterElements" and sources.get(indices) == "targets":
            # The sum of each word's subwords, a row at a time.
            operands = node.input[0], indices, sources[node.input[2]]
            writer.add("ScatterND", *operands, reduction="add", output=node.output[0])
        else:
            writer.nodes.append(node)
    refill(model.graph.node, writer.nodes)
    model.opset_import.append(helper.make_opsetid(MICROSOFT, 1))


def _linear_layers(graph: onnx.GraphProto) -> dict[str, tuple[str, str]]:
    """For each product x W' with a transposed W, map its output's name to the names of x and W."""
    turned = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Transpose"}
    return {
        node.output[0]: (node.input[0], turned[node.input[1]])
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in turned
    }


class _Writer:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []

    def product(self, inputs: str, name: str, *, output: str) -> None:
        """x W' = s (round(x / s) W'). Each row of x has its own scale s, so no row affects
        another."""
        add, constant = self.add, self.constant
        rows = add("Flatten", inputs, axis=-1)
        high, low = (add(f"Reduce{x}", rows, constant([1]), keepdims=0) for x in ("Max", "Min"))
        peaks = add("Max", high, add("Neg", low), constant(TINY, "float32"))  # Abs would copy x
        steps = add("Div", peaks, constant(127, "float32"))
        zeros = add("Expand", constant(ZERO, "uint8"), add("Shape", steps))
        levels = add("QuantizeLinear", rows, steps, zeros, axis=0)
        shape = add("Concat", add("Shape", inputs, end=-1), constant([-1]), axis=0)
        levels, steps = add("Reshape", levels, shape), add("Reshape", steps, shape)
        scales = add("Reshape", self.floats(name + SCALES), constant([-1]))
        operands = levels, add("Transpose", name + LEVELS), steps, scales, constant(ZERO, "uint8")
        # The operator's own bias is of no use: it is added before the rows' scales are applied.
        add("MatMulIntegerToFloat", *operands, domain=MICROSOFT, output=output)

    def lookup(self, ids: str, name: str, *, output: str) -> None:
        add, constant = self.add, self.constant
        levels = add("Gather", name + LEVELS, ids)
        if self.weights[name].dtype == np.uint8:
            nibbles = np.stack(np.divmod(np.arange(256), 16), axis=1) - 8
            levels = add("Cast", levels, to=TensorProto.INT32)
            levels = add("Gather", constant(nibbles, "int8"), levels)
        n_groups, shape = self.weights[name + SCALES].shape[1], add("Shape", ids)
        groups = add("Reshape", levels, add("Concat", shape, constant([n_groups, -1]), axis=0))
        rows = add("Mul", self.floats(groups), self.floats(add("Gather", name + SCALES, ids)))
        add("Reshape", rows, add("Concat", shape, constant([-1]), axis=0), output=output)

    def floats(self, name: str) -> str:
        return self.add("Cast", name, to=TensorProto.FLOAT)

    def constant(self, value: Any, dtype: str = "int64") -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(value, dtype=dtype)))

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"integers/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
