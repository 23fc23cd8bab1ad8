"""Running the network in torch, which also trains it."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch

from sdp_gnn.data_utils.batching.batch import Batch
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.description import Description
from sdp_gnn.models.devices import (
    BUILDING,
    autocast,
    batch_megabytes,
    choose_device,
    choose_precision,
    to_array,
    to_device,
)
from sdp_gnn.models.encoder.pretrained import blank
from sdp_gnn.models.layers.message_passing import choose_kernel
from sdp_gnn.models.network import Network
from sdp_gnn.models.parsers.registry import PARSERS, check_code
from sdp_gnn.models.runtimes.base import Placement
from sdp_gnn.models.storage.files import Stored, damaged
from sdp_gnn.models.storage.quantisation import expand

VECTOR_TABLE = "encoder.lookups.vectors.table"


class TorchRuntime:
    uses_one_thread = False  # torch spreads each product over its own threads

    def __init__(self, network: Network, description: Description, placement: Placement) -> None:
        self.placement = placement
        self.device = choose_device(placement.device)
        self.precision = choose_precision(placement.precision, self.device)
        if placement.backend != "auto":
            choose_kernel(placement.backend, self.device)
        self.network = network.to(self.device)
        if self.device.type == "cpu" and (words := network.encoder.transformer):
            # The fused kernel's backward pass is several times slower on sentences in bf16.
            words.network.set_attn_implementation("eager")
        for name in network.heads:
            network.output(name).kernel = placement.backend
        parsers = network.parsers.values()
        self.reads_first_pass = any(own.reads_first_pass(description.config) for own in parsers)
        self.is_windowed = any(own.windowed for own in parsers)
        self._source: Stored | None = None  # the exported model that it was loaded from, if any
        self._megabytes = batch_megabytes(self.device)

    @classmethod
    def restore(cls, stored: Stored, placement: Placement, *, place: str) -> Self:
        """Build the network and load its weights. `place` names the model in error messages."""
        description = stored.description
        try:
            check_code(description.config)
        except SdpError as error:
            raise SdpError(f"{place}: the model needs code that has not run. {error}") from None
        weights = {name: torch.from_numpy(array) for name, array in expand(stored.weights).items()}
        try:
            # Loading leaves the caller's random state alone.
            with BUILDING, torch.random.fork_rng(devices=[]):
                transformer = description.outline and blank(description.outline)
                vectors = weights.get(VECTOR_TABLE)
                network = Network(description, vectors=vectors, transformer=transformer)
            network.load_state_dict(weights)
        except (RuntimeError, AttributeError, TypeError, ValueError) as error:
            if (parser := description.config.parser) not in PARSERS:
                raise SdpError(
                    f"{place}: the weights do not fit the plug-in '{parser}' ({error}). Use the "
                    "version of its code that trained this model."
                ) from error
            raise damaged(place, f"its weights do not fit its description: {error}") from error
        runtime = cls(network, description, placement)
        runtime._source = stored if stored.exported else None
        return runtime

    def predict(self, batch: Batch, names: Sequence[str]) -> dict[str, Any]:
        return self.on_arrays(self.network.eval().predict)(batch, names)

    def share(self, n_words: int, n_subwords: int) -> float:
        return self.network.cost(n_words, n_subwords) / self._megabytes

    def stored(self, description: Description) -> Stored:
        """The model as it would be saved. Its ONNX graphs are kept only if no weight has changed
        since they were loaded."""
        weights = {name: to_array(weight) for name, weight in self.network.state_dict().items()}
        if self._source is not None:
            old = expand(self._source.weights)
            if all(np.array_equal(old.get(name, ()), weight) for name, weight in weights.items()):
                return self._source._replace(description=description)
        return Stored(description, weights, {})

    def on_arrays(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a torch function to take and return numpy arrays. Functions among its results, such
        as `EdgeScores.labels`, are wrapped too."""

        def convert(value: Any) -> Any:
            if isinstance(value, torch.Tensor):
                return to_array(value)
            if isinstance(value, dict):
                return {key: convert(item) for key, item in value.items()}
            if isinstance(value, tuple):
                return type(value)(*map(convert, value))
            return self.on_arrays(value) if callable(value) else value

        def run(*arguments: Any) -> Any:
            with torch.no_grad(), autocast(self.precision, self.device):
                return convert(function(*to_device(arguments, self.device)))

        return run
