"""Running an exported model in ONNX Runtime, without torch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import onnxruntime as ort

from sdp_gnn.data_utils.batching.batch import Batch, EdgeScores, Subwords, integers
from sdp_gnn.data_utils.errors import reporting_damage
from sdp_gnn.models.description import Description
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.storage.files import Stored
from sdp_gnn.models.storage.manifest import ENCODER, LEVELS, TRANSFORMER, Manifest, encoder_inputs
from sdp_gnn.models.storage.quantisation import SCALES, compress, expand

Arrays = dict[str, np.ndarray]

FATAL = 4  # the log level: errors need no printing, since they are raised too
BATCH_SUBWORDS = 512  # more is hardly faster, and takes more memory
BATCH_PAIRS = 2**15
_REMEDY = "Its ONNX runtime does not load. Copy the model again, or retrain it."


@cache
def _register_arena() -> None:
    """One pool of memory for all graphs. A pool for each would hold each one's largest batch, and
    with none, the thousands of tensors in a batch fragment the heap and slow a parse."""
    arena, kind = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, ort.OrtMemType.DEFAULT
    memory = ort.OrtMemoryInfo("Cpu", arena, 0, kind)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))


class Session:
    """One ONNX graph. It runs only in the caller's thread, so threads may share it and it survives
    a fork."""

    def __init__(self, graph: bytes, names: Iterable[str], weights: Arrays) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = FATAL
        if b"Conv" not in graph:  # the last level is slow to apply, and helps only convolutions
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        _register_arena()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
        # A graph can name files for ONNX Runtime to read. They must lie under this path, which can
        # hold none, so a downloaded model cannot read the user's files.
        folder = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(folder, os.devnull)
        wrap = ort.OrtValue.ortvalue_from_numpy
        if values := {name: wrap(graph_array(name, weights)) for name in names}:
            options.add_external_initializers(list(values), list(values.values()))
        self._session = ort.InferenceSession(
            graph,
            options,
            ["CPUExecutionProvider"],
            enable_fallback=False,
            disabled_optimizers=["BiasGeluFusion"],  # the bias and GELU are faster unfused
        )
        self.inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        """Run the graph. Arrays that are not among its inputs are ignored."""
        options = ort.RunOptions()
        # The pool would keep the memory that a very long sentence took.
        if np.max(arrays.get("lengths", 0)) ** 2 > BATCH_PAIRS:
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        inputs = {name: arrays[name] for name in self.inputs}
        results = self._session.run(self._outputs, inputs, options)
        return dict(zip(self._outputs, results, strict=True))


def graph_array(name: str, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """The array that a graph takes under this name."""
    if name + SCALES in weights:
        return expand({key: weights[key] for key in (name, name + SCALES)})[name]
    return weights[name.removesuffix(LEVELS)]


class OnnxRuntime:
    reads_first_pass = is_windowed = False
    uses_one_thread = True

    def __init__(self, stored: Stored, placement: Placement, *, place: str) -> None:
        self.placement, self._stored, self._place = placement, stored, place
        self._heads: dict[str, list[Session]] = {}  # each is loaded when it is first asked for
        with reporting_damage(place, _REMEDY):
            self._manifest = manifest = Manifest.of(stored.exported)
            self._weights = compress(stored.weights, factors=manifest.factors)
            self._encoder = self._session(ENCODER)
            has_transformer = TRANSFORMER in manifest.weights
            self._transformer = self._session(TRANSFORMER) if has_transformer else None

    def _head(self, name: str) -> list[Session]:
        if name not in self._heads:
            with reporting_damage(self._place, _REMEDY):
                self._heads[name] = list(map(self._session, self._manifest.heads[name]))
        return self._heads[name]

    def _session(self, file: str) -> Session:
        return Session(self._stored.exported[file], self._manifest.weights[file], self._weights)

    def predict(self, batch: Batch, names: Sequence[str]) -> dict[str, Any]:
        inputs = encoder_inputs(batch)
        if self._transformer and batch.subwords:
            inputs |= _subword_states(self._transformer, batch.subwords)
        words = self._encoder(inputs) | {"lengths": batch.lengths}
        return {name: head_scores(words, *self._head(name)) for name in names}

    def share(self, n_words: int, n_subwords: int) -> float:
        return max(n_subwords / BATCH_SUBWORDS, n_words**2 / BATCH_PAIRS)

    def stored(self, description: Description) -> Stored:
        return self._stored._replace(description=description)


def head_scores(words: Arrays, graph: Session, labels: Session | None = None) -> Any:
    """What the head's layer predicts: an array, or `EdgeScores`."""
    found = graph(words)
    if labels is None:
        return found["scores"]
    return EdgeScores(
        found["logits"],
        lambda pairs: labels(words | found | {"pairs": pairs})["labels"],
        found.get("candidates"),
    )


def packed_windows(subwords: Subwords) -> tuple[Arrays, np.ndarray]:
    """The windows without their padding, and the place there of each of `subwords.sources`.

    The windows of one width make a group: a start, an end and that width. A group has all its
    windows' first subwords, then their second ones, and so on.
    """
    windows, positions = np.argwhere(subwords.mask).astype(np.int64).T
    widths = subwords.mask.sum(1)[windows]
    order = np.lexsort((positions, widths))
    widths, starts, sizes = np.unique(widths[order], return_index=True, return_counts=True)
    packed = {
        "ids": subwords.ids[subwords.mask][order],
        "positions": positions[order],
        "groups": integers([starts, starts + sizes, widths]).T,
    }
    return packed, order.argsort()[subwords.mask.cumsum()[subwords.sources] - 1]


def _subword_states(transformer: Session, subwords: Subwords) -> Arrays:
    """Run the windows without padding. Padding would change the last bits of a state, and after
    rounding to 8 bits a parse could then depend on its batch."""
    packed, sources = packed_windows(subwords)
    if "groups" in transformer.inputs:
        states = transformer(packed)["subword_states"]
    else:  # it takes one group at a time
        groups = (packed["ids"][a:b].reshape(width, -1).T for a, b, width in packed["groups"])
        each = (transformer({"ids": ids})["subword_states"] for ids in groups)
        states = np.vstack([np.concatenate(own.swapaxes(0, 1)) for own in each])[None]
    return {"subword_states": states, "sources": sources}
