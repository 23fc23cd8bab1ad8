"""Where a model runs, and in what precision."""

import logging
import os
import threading
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch

from sdp_gnn.data_utils.errors import SdpError, check_name, first_line

# Building a network draws from torch's global generator, so only one thread may do it at a time.
BUILDING = threading.Lock()

logger = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda")
PRECISIONS = ("auto", "fp32", "bf16")
CPU_BATCH_MEGABYTES = 400
CAN_FUSE = torch.__version__ >= "2.4"  # earlier versions have a fused AdamW only on CUDA


def choose_device(name: str) -> torch.device:
    """Under `torchrun`, each process takes the GPU of its local rank."""
    check_name("device", name, DEVICES)
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise SdpError("CUDA was asked for, but torch sees no GPU. Use --device cpu or auto.")
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    if obstacle := why_not_gpu(device):
        problem = f"torch {torch.__version__} cannot compute on the GPU ({obstacle})"
        if name == "cuda":
            raise SdpError(f"{problem}. Install a torch that supports it, or use --device cpu.")
        logger.warning("%s, so the CPU is used.", problem)
        return torch.device("cpu")
    torch.cuda.set_device(device)
    # With TF32, cuDNN rounds an LSTM's inputs to 10 bits. The flag is set for good, because the
    # backward pass reads it too.
    torch.backends.cudnn.allow_tf32 = False
    return device


def why_not_gpu(device: torch.device) -> str | None:
    """The error that a trial computation on this GPU gives, or None if it works. torch also lists
    GPUs that its build has no kernels for."""
    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        return first_line(error)
    return None


def choose_precision(name: str, device: torch.device) -> str:
    """`auto` is bf16 where the hardware has instructions for it."""
    check_name("precision", name, PRECISIONS)
    if name == "bf16" and device.type == "cpu" and not _cpu_runs_bf16():
        raise SdpError("This CPU cannot compute in bf16. Use the precision fp32 or auto.")
    if name != "auto":
        return name
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp32"
    return "bf16" if getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() else "fp32"


def _cpu_runs_bf16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def autocast(precision: str, device: torch.device) -> AbstractContextManager[object]:
    enabled = choose_precision(precision, device) == "bf16"
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)


def to_device(value: Any, device: torch.device) -> Any:
    """Make tensors of an array, or of all the arrays in nested tuples and dicts."""
    if isinstance(value, np.ndarray):
        return torch.from_numpy(value).to(device, non_blocking=True)
    if isinstance(value, dict):
        return {key: to_device(item, device) for key, item in value.items()}
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(to_device(item, device) for item in value)
    return value


def batch_megabytes(device: torch.device) -> float:
    """The default memory budget of one forward and backward pass: on a GPU, a quarter of it all."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory / 2**22
    return CPU_BATCH_MEGABYTES


def to_array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
