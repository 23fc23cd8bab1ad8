"""The interface of a runtime, and the choice between ONNX and torch, made without importing
either."""

import ctypes
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sdp_gnn.data_utils.batching.batch import Batch
from sdp_gnn.data_utils.errors import SdpError, check_name
from sdp_gnn.models.description import Description
from sdp_gnn.models.storage.files import Stored

BACKENDS = ("auto", "onnx", "dgl", "torch")


class Placement(NamedTuple):
    """Where and how the user asked a model to run. The back end `onnx` means ONNX Runtime, while
    `dgl` and `torch` both run the network in torch and differ in what passes its messages."""

    device: str = "auto"
    backend: str = "auto"
    precision: str = "fp32"


class Runtime(Protocol):
    placement: Placement
    reads_first_pass: bool  # whether it refines the graphs of its own vanilla parser or of a file
    is_windowed: bool  # whether it scores a long sentence a window at a time
    uses_one_thread: bool  # whether a batch takes one thread, so that several should run at once

    def predict(self, batch: Batch, names: Sequence[str]) -> dict[str, Any]:
        """The scores of these heads, from one pass of the encoder. No other head runs."""

    def share(self, n_words: int, n_subwords: int) -> float:
        """The fraction of a batch that one sentence of this size takes up."""

    def stored(self, description: Description) -> Stored: ...


def takes_onnx(placement: Placement, *, is_exported: bool, place: str) -> bool:
    """Whether to run in ONNX Runtime. `auto` does so for an exported model in fp32 on a CPU."""
    device, backend, precision = placement
    check_name("back end", backend, BACKENDS)
    suits = device in ("auto", "cpu") and precision in ("auto", "fp32")
    if backend != "onnx":
        return backend == "auto" and is_exported and suits and (device == "cpu" or not has_gpu())
    if not is_exported:
        raise SdpError(f"{place} has no ONNX runtime. Run `sdp export`, or use --backend auto.")
    if not suits:
        raise SdpError(
            f"The ONNX back end does not run with the device {device} and the precision "
            f"{precision}. Leave those out, or use --backend auto."
        )
    return True


def has_gpu() -> bool:
    """Whether torch was built with CUDA and can compute on a GPU. torch is slow to import, so it is
    imported only if the driver reports a GPU."""
    spec = find_spec("torch")
    if not (spec and spec.origin and any(Path(spec.origin).parent.glob("lib/*torch_cuda*"))):
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if driver.cuInit(0) != 0:  # it fails where no GPU is visible
        return False
    from sdp_gnn.models.devices import choose_device

    return choose_device("auto").type == "cuda"
